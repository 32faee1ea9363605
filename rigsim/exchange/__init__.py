"""Other people's formats: BVH, glTF and MJCF, in and out."""
