"""Once a frame, between animation and the solver: what characters do by themselves."""
