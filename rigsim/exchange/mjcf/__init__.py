"""Making a rig from a MuJoCo model."""
