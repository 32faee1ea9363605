"""The running world and its live objects."""
