"""Many frames at once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths.arrays import Array

X, Y, Z = np.eye(3)
UNTURNED = np.array([0.0, 0.0, 0.0, 1.0])


def joined(parts: Vec3 | Quat) -> Array:
    return np.stack(np.broadcast_arrays(*parts), -1)


def about(axis: Array, angles: ArrayLike) -> Array:
    """Return the turns by some angles about a unit axis."""
    half = np.asarray(angles)[..., None] / 2
    return np.concatenate([axis * np.sin(half), np.cos(half)], -1)


def inverse(rotations: Array) -> Array:
    return joined(Quat(*rotations.T).inverse())


@dataclass(frozen=True)
class Frames:
    position: Array
    """(frames, 3)"""
    rotation: Array
    """(frames, 4)"""

    @classmethod
    def at(cls, points: Array) -> Frames:
        return cls(points, np.tile(UNTURNED, (len(points), 1)))

    @classmethod
    def facing(cls, points: Array, directions: Array) -> Frames:
        """Return frames whose X axes lie along some vectors."""
        x, y, z = directions.T
        turns = np.stack([0 * x, -z, y, x + np.linalg.norm(directions, axis=1)], -1)
        turns[np.linalg.norm(turns, axis=1) < 1e-9] = 0, 0, 1, 0
        return cls(points, turns / np.linalg.norm(turns, axis=1, keepdims=True))

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, rows: Any) -> Frames:
        return Frames(self.position[rows], self.rotation[rows])

    def direction(self, local: Array) -> Array:
        return joined(Quat(*self.rotation.T).rotate(Vec3(*local.T)))

    def moved(self, local: Array) -> Frames:
        return Frames(self.position + self.direction(local), self.rotation)

    def turned(self, local: Array) -> Frames:
        return Frames(self.position, joined(Quat(*self.rotation.T) * Quat(*local.T)))
