"""One step, and what is read after it."""
