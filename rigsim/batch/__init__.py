"""Many scenes in one set of arrays."""
