"""Sharing a frame's work among threads."""
