"""Recordings, comparing them, and naming the first difference. Reading one never loads the solver."""
