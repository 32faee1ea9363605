"""Contact constraints, eight at a time."""
