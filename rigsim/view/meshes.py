"""Triangle meshes. Each function keeps its results, and a mesh is known by its identity."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import product
from math import ceil, pi, tau

import numpy as np

from rigsim.maths.arrays import Array
from rigsim.view.transforms import X, Y, Z

_KEPT = 4096


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Array
    faces: Array
    flat: bool = False
    is_sheet: bool = False
    """Whether it is seen from both sides."""
    is_exact: bool = False
    """Whether its vertices are in metres, and so must not be rounded."""


def merged(meshes: Iterable[Mesh]) -> Mesh:
    parts = list(meshes)
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    faces = [part.faces + start for part, start in zip(parts, starts, strict=False)]
    return Mesh(np.concatenate([part.vertices for part in parts]), np.concatenate(faces))


def _skin(rings: Array) -> Mesh:
    """Join rings of points, shaped (rings, sides, 3), into a surface."""
    grid = np.arange(rings.size // 3).reshape(rings.shape[:2])
    a, b, c, d = grid[:-1], np.roll(grid, -1, 1)[:-1], np.roll(grid, -1, 1)[1:], grid[1:]
    return Mesh(rings.reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3))


def _lathe(outline: Array | list[tuple[float, float]], sides: int) -> Mesh:
    """Turn an outline of (x, radius) about X."""
    x, radius = np.transpose(outline)[..., None, None]
    turn = np.linspace(0, tau, sides, endpoint=False)[:, None]
    return _skin(x * X + radius * (np.cos(turn) * Y + np.sin(turn) * Z))


@lru_cache(_KEPT)
def capsule(half_length: float, sides: int = 24) -> Mesh:
    """Along X, with a radius of 1."""
    turn = np.linspace(0, pi / 2, sides // 4 + 1)
    cap = np.stack([half_length + np.sin(turn), np.cos(turn)], -1)
    return _lathe(np.concatenate([cap[::-1] * (-1, 1), cap[0 if half_length else 1 :]]), sides)


def bead() -> Mesh:
    return capsule(0.0, 12)


@cache
def cube() -> Mesh:
    """From −1 to 1."""
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    faces = np.array(sides)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return Mesh(np.array(list(product((-1.0, 1.0), repeat=3))), faces, flat=True)


@cache
def diamond() -> Mesh:
    return replace(_lathe([(-1, 0), (0, 1), (1, 0)], 4), flat=True)


@cache
def rod() -> Mesh:
    """From the origin to X, with a radius of 1."""
    return _lathe([(0, 0), (0, 1), (0, 1), (1, 1), (1, 1), (1, 0)], 8)


@cache
def pointer(axis: int, tip: str) -> Mesh:
    """From the origin to 1 along an axis, ending in an `arrow`, a `ball` or a `block`."""
    shaft = _lathe([(0, 0.018), (0.9, 0.018)], 6)
    if tip == "arrow":
        end = _lathe([(0.78, 0), (0.78, 0.065), (1, 0)], 8)
    else:
        shape = bead() if tip == "ball" else cube()
        end = Mesh(shape.vertices * 0.055 + 0.95 * X, shape.faces)
    whole = merged([shaft, end])
    return Mesh(np.roll(whole.vertices, axis, 1), whole.faces)


def wire(path: Array, radius: float) -> Mesh:
    """Return a tube along a path whose points are apart from each other and never head for the origin."""
    ahead = np.gradient(path, axis=0)
    side = np.cross(ahead, path)
    up = np.cross(ahead, side)
    side, up = (part[:, None] / np.maximum(np.linalg.norm(part, axis=1), 1e-12)[:, None, None] for part in (side, up))
    turn = np.linspace(0, tau, 5, endpoint=False)[:, None]
    return _skin(path[:, None] + radius * (np.cos(turn) * side + np.sin(turn) * up))


def fan(path: Array) -> Mesh:
    """Return the surface between the origin and a path."""
    rim = np.arange(1, len(path))
    return Mesh(np.concatenate([np.zeros((1, 3)), path]), np.stack([0 * rim, rim, rim + 1], -1), is_sheet=True)


@lru_cache(_KEPT)
def coil(length: float) -> Mesh:
    """A spring along X, with a radius of 1."""
    along = np.linspace(0, 1, 200)[:, None]
    radius, turn = np.clip(12 * np.minimum(along, 1 - along), 0.01, 1), 12 * tau * along
    return wire(length * along * X + radius * (np.cos(turn) * Y + np.sin(turn) * Z), 0.16)


def angles(low: float, high: float) -> Array:
    """Return angles across a range, as a column. A range of over a turn gives one turn."""
    low, high = (-pi, pi) if high - low >= tau else (low, high)
    return np.linspace(low, high, 2 + ceil((high - low) * 8))[:, None]
