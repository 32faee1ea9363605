"""Tools that read files without simulating."""
