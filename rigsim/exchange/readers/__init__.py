"""Reading the skeletons, skins and motion in BVH and glTF files."""
