"""Putting bodies where something else says that they are, between two steps."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array, Like
from rigsim.world.packing.state import WorldState
from rigsim.world.packing.templates import body_states


class MassFrames(NamedTuple):
    """Centres of mass (..., bodies, 3) and principal axes (..., bodies, 4), in float64."""

    centres: Array
    turns: Array


def mass_frames(state: WorldState, rows: Array, positions: Array, rotations: Array) -> MassFrames:
    """Return the mass frames of some bodies, given their authored frames."""
    masses = state.arrays.masses[rows]
    turns = r.unit(r.multiply(rotations, r.inverse(masses["orientation"])))
    return MassFrames(positions - r.rotate(turns, masses["origin"]), turns)


def present_frames(state: WorldState) -> MassFrames:
    bodies = state.arrays.bodies
    return MassFrames(bodies["position"].astype(float) + bodies["position_rest"], bodies["rotation"].astype(float))


def reshaped(state: WorldState, other: WorldState) -> Array:
    """Return the bodies whose mass frames lie otherwise in two worlds. An edit to a shape may turn one right round."""
    frames = ["origin", "orientation"]
    return np.flatnonzero(state.arrays.masses[frames] != other.arrays.masses[frames])


def frames_like(state: WorldState, other: WorldState) -> MassFrames:
    """Return the mass frames in which a world's bodies would stand as those of another do."""
    centres, turns = present_frames(other)
    if len(rows := reshaped(state, other)):
        masses = other.arrays.masses[rows]
        origins = centres[rows] + r.rotate(turns[rows], masses["origin"])
        centres[rows], turns[rows] = mass_frames(state, rows, origins, r.multiply(turns[rows], masses["orientation"]))
    return MassFrames(centres, turns)


def place_bodies(state: WorldState, rows: Array | slice, frames: MassFrames, velocities: Like, spins: Like) -> None:
    """Give some bodies a mass frame and speeds each."""
    centres, turns, velocities, spins = map(r.parts, (*frames, velocities, spins))
    placed = body_states(Vec3(*centres), Quat(*turns), Vec3(*velocities), Vec3(*spins))
    for field in ("position", "position_rest", "rotation", "velocity", "spin"):
        state.arrays.bodies[field][rows] = placed[field]


@contextlib.contextmanager
def posed(state: WorldState, frames: MassFrames) -> Iterator[None]:
    """Hold every body still in a mass frame, to be measured, and then put all back."""
    own = state.arrays.bodies.copy()
    place_bodies(state, slice(None), frames, np.zeros(3), np.zeros(3))
    try:
        yield
    finally:
        state.arrays.bodies[:] = own
