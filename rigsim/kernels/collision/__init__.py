"""Finding, once a frame, what may touch during that frame."""
