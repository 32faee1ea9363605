"""Reading YAML and JSON, and validating values, with their positions. It knows no physics."""
