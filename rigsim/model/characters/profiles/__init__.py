"""Changing a rig key by key: reading the changes, choosing what they apply to, mirroring and merging them."""
