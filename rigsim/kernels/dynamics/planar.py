"""Two dimensions. Bodies there can turn only about Y, by their inertia; this takes away any speed along Y."""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import Motion
from rigsim.kernels.jit.decorators import lane_kernel, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH, consecutive
from rigsim.kernels.lanes.vectors import Vec3


@lane_kernel
def _flatten_batch(w: Arrays, first: int, last: int) -> None:
    rows = consecutive(first, last)
    motion = Motion.gather(w.motions, rows)
    velocity, spin = Vec3(motion.velocity.x, 0.0, motion.velocity.z), Vec3(0.0, motion.spin.y, 0.0)
    Motion(velocity=velocity, spin=spin).scatter(w.motions, rows)


@scalar_kernel
def keep_in_plane(w: Arrays) -> None:
    for first in range(1, w.counts[0].bodies if w.options[0].is_planar else 0, WIDTH):
        _flatten_batch(w, first, w.counts[0].bodies - 1)
