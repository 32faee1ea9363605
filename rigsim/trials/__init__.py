"""Measures, expectations and sweeps: testing a ragdoll like code."""
