"""Sampling a packed clip, one track at a time."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.dynamics.scalar_rotations import Quat4d, quat4d, turned
from rigsim.kernels.dynamics.scalar_vectors import scaled, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel


@scalar_kernel
def key_at(w: Arrays, first_key: int, last_key: int, time: float) -> int:
    """Return the last key of a run that is not after a time."""
    index, beyond = np.int64(first_key), np.int64(last_key)
    while beyond - index > 1:
        middle = (index + beyond) // 2
        index, beyond = (middle, beyond) if w.keys[middle].time <= time else (index, middle)
    return int(index)


@scalar_kernel
def rotation_at(w: Arrays, track: int, since_key: float) -> Quat4d:
    return turned(quat4d(w.tracks[track].rotation), scaled(vec3d(w.tracks[track].spin), since_key))
