"""Setting up the constraint that helps a root in this frame."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import ASSIST_KIND
from rigsim.kernels.dynamics.scalar_rotations import Quat4d, inverse, put_quat, quat4d, times
from rigsim.kernels.dynamics.scalar_vectors import Vec3d, put
from rigsim.kernels.jit.decorators import scalar_kernel


@scalar_kernel
def help_root(w: Arrays, number: int, share: float, attitude: Quat4d, spin: Vec3d) -> Any:
    """Give the root a share of its caps, and an attitude to turn to. The caller fills in the rest of the record."""
    playback, figure = w.playbacks[number], w.figures[number]
    springs = w.springs[playback.cluster]
    springs.kind, springs.body, springs.character = w.behaviours[ASSIST_KIND], playback.root, number
    springs.max_force, springs.max_torque = figure.max_force * share, figure.max_torque * share
    put_quat(springs.rotation, times(attitude, inverse(quat4d(w.body_figures[playback.root].to_attitude))))
    put(springs.spin, spin)
    return springs
