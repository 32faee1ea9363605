"""Reading the skeletons, skins and motion in BVH, FBX and glTF files."""
