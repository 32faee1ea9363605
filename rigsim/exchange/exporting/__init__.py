"""Writing a rig for other engines: as glTF, UsdPhysics or MJCF."""
