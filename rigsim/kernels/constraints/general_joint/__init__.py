"""The general joint, eight at a time."""
