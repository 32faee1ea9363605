"""Making a rig from a file."""
