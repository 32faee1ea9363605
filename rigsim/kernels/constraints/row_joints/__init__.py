"""Joints that are built from rows: every type but the skeleton's. A law gives the rows, and the rest is shared."""
