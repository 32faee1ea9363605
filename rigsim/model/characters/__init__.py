"""Rigs, slots, overrides and clips."""
