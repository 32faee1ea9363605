"""Finding the triangles of a mesh that are near a box, without compiled code."""

from collections.abc import Iterator

import numpy as np

from rigsim.maths.arrays import Array, Like

_FAN = 32
_RUN = 512 * _FAN
"""How many triangles are worked on at once, which bounds the memory."""
_SPREAD = (
    (32, 0x001F00000000FFFF),
    (16, 0x001F0000FF0000FF),
    (8, 0x100F00F00F00F00F),
    (4, 0x10C30C30C30C30C3),
    (2, 0x1249249249249249),
)
"""The shifts and masks that put two zeros between each of 21 bits."""


def runs(vertices: Array, triangles: Array, length: int = _RUN) -> Iterator[Array]:
    """Yield the corners (3, n, 3) of a run of triangles at a time."""
    for first in range(0, len(triangles), length):
        yield vertices.take(triangles[first : first + length].T, axis=0)


def _morton_codes(shares: Array) -> Array:
    bits = (shares * ((1 << 21) - 1)).astype(np.int64)
    for shift, mask in _SPREAD:
        bits = (bits | bits << shift) & mask
    return np.asarray(bits[:, 0] | bits[:, 1] << 1 | bits[:, 2] << 2)


def _grouped(low: Array, high: Array) -> tuple[Array, Array]:
    starts = np.arange(0, len(low), _FAN)
    return np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)


class TriangleTree:
    """A wide BVH: the triangles in Morton order, under boxes round ever longer runs of them."""

    def __init__(self, vertices: Array, triangles: Array) -> None:
        low, size = vertices.min(axis=0), np.ptp(vertices, axis=0).max()
        codes = [_morton_codes((corners - low).mean(axis=0) / size) for corners in runs(vertices, triangles)]
        self._vertices, self._triangles = vertices, triangles[np.argsort(np.concatenate(codes), kind="stable")]
        leaves = [_grouped(corners.min(axis=0), corners.max(axis=0)) for corners in runs(vertices, self._triangles)]
        self._levels = [(np.concatenate([low for low, _ in leaves]), np.concatenate([high for _, high in leaves]))]
        while len(self._levels[0][0]) > _FAN:
            self._levels.insert(0, _grouped(*self._levels[0]))

    def near(self, low: Like, high: Like, length: int = _RUN) -> Iterator[Array]:
        """Yield the corners (3, n, 3) of the triangles whose bounds meet a box, at most `length` at a time."""
        rows = np.arange(_FAN)
        for lows, highs in self._levels:
            rows = rows[rows < len(lows)]
            rows = rows[((lows[rows] <= high) & (highs[rows] >= low)).all(axis=1)]
            rows = (rows[:, None] * _FAN + np.arange(_FAN)).ravel()
        for corners in runs(self._vertices, self._triangles[rows[rows < len(self._triangles)]], length):
            if (meets := ((corners.min(axis=0) <= high) & (corners.max(axis=0) >= low)).all(axis=1)).any():
                yield corners[:, meets]
