"""Pictures of a run. A history holds its frames, a draw list is one frame as meshes, and a renderer shows that."""
