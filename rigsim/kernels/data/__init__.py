"""Every record layout, every array and every constant."""
