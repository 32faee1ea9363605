"""Bodies, shapes and mass."""
