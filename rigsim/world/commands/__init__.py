"""The changes that can be made to a running world, and their handlers."""
