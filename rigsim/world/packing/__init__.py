"""Turning definitions into arrays, and keeping the two in step."""
