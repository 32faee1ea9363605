"""Running a scene with many values."""
