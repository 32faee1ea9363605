"""Joint definitions."""
