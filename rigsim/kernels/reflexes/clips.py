"""Sampling a packed clip, one track at a time."""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.dynamics.scalar_rotations import Quat4d, quat4d, turn_between, turned
from rigsim.kernels.dynamics.scalar_vectors import length_of, scaled, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.limbs import present_target
from rigsim.kernels.spatial.root_path import key_at


@scalar_kernel
def track_at(w: Arrays, number: int, time: float) -> tuple[int, float]:
    """Return the first track of a character's own clip at a time, and the time since that key."""
    playback = w.playbacks[number]
    index, rows = key_at(w, playback.first_key, playback.last_key, time), playback.last_joint - playback.first_joint + 1
    return playback.first_track + (index - playback.first_key) * rows, time - w.keys[index].time


@scalar_kernel
def rotation_at(w: Arrays, track: int, since_key: float) -> Quat4d:
    return turned(quat4d(w.tracks[track].rotation), scaled(vec3d(w.tracks[track].spin), since_key))


@scalar_kernel
def angle_from(w: Arrays, number: int, joint: int, track: int, since_key: float) -> float:
    """Return how far a joint is from where a moment of a clip has it. `track` is that moment's first."""
    keyed = rotation_at(w, track + joint - w.playbacks[number].first_joint, since_key)
    return float(length_of(turn_between(present_target(w, joint), keyed)))
