"""The contacts of meshes, height fields and hulls."""
