"""Integration, the constraint interface and graph colouring."""
