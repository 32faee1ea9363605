"""The solver: arrays in, arrays out. docs/architecture.md is the tour."""

SOLVER_REVISION = 14
"""Raised by every change that moves a bit of any result."""
