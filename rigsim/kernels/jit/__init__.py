"""Turning kernels into machine code with Numba, caching it, and calling it."""
