"""Measures, expectations and the standard trials: testing a ragdoll like code."""
