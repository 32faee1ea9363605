"""A file's motion as clips for a rig, and against that rig's limits."""
