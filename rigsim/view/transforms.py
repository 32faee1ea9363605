"""Many frames at once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array, inverse

X, Y, Z = np.eye(3)
UNTURNED = np.array([0.0, 0.0, 0.0, 1.0])
_UNITS = np.eye(4)
_PRODUCT = r.multiply(_UNITS[:, None], _UNITS).reshape(16, 4)
_MATRIX = r.multiply(_UNITS[:, None, None], _UNITS[:3], inverse(_UNITS)[:, None])[..., :3].reshape(16, 9)
"""What each pair of components adds to a product of two rotations, and to one rotation's matrix.

A frame draws many short arrays, so the count of NumPy calls is what costs. These tables make each operation a few.
"""


def _pairs(a: Array, b: Array) -> Array:
    pairs: Array = np.multiply(a[..., :, None], b[..., None, :], dtype=float).reshape(-1, 16)
    return pairs


def about(axis: Array, angles: ArrayLike) -> Array:
    """Return the turns by some angles about a unit axis."""
    half = np.asarray(angles)[..., None] / 2
    return np.concatenate([axis * np.sin(half), np.cos(half)], -1)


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
        axes = (_pairs(self.rotation, self.rotation) @ _MATRIX).reshape(-1, 3, 3)
        turned: Array = (local[..., None, :] @ axes)[:, 0]
        return turned

    def moved(self, local: Array) -> Frames:
        return Frames(self.position + self.direction(local), self.rotation)

    def turned(self, local: Array) -> Frames:
        return Frames(self.position, _pairs(self.rotation, local) @ _PRODUCT)
