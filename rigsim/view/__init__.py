"""Pictures of a run. A film holds its frames, a sketch is one frame as meshes, and a stage shows that in viser."""
