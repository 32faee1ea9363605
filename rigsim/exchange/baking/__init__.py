"""Writing a recording for other programs."""
