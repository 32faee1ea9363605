"""Float64 vectors and quaternions that give the same bits everywhere."""
