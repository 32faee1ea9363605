"""Finding the humanoid in a skeleton: which bone is which, and how each lies."""
