"""Other people's formats: BVH, FBX, glTF and MJCF, in and out."""
