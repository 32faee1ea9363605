"""Where shapes are, and what lies in a box or along a ray."""
