"""The convex hull of some points, by Quickhull.

Which side of a face a point lies on is decided in whole numbers, on a fine grid, so the hull is the same everywhere.
"""

from collections import Counter
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from rigsim.maths import arrays as r
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array

_GRID = 1 << 19
"""Steps across the points' bounds. A determinant of three differences then fits 64 bits."""
_FLAT = 8.0
"""A point within this many steps of a face lies in it."""

_Triangle = tuple[int, int, int]


class FlatError(ValueError):
    """The points enclose no volume."""


class Polytope(NamedTuple):
    vertices: Array
    """The corners. The first few are the most extreme."""
    planes: Array
    """Each face's outward normal and level. Triangles in one plane are one face."""
    edges: Array
    """Two vertices, the face that they go anticlockwise round, and the other face."""
    triangles: Array
    """Anticlockwise, seen from outside."""
    rows: Array
    """Which of the given points each vertex is."""
    left_out: float
    """How far outside the farthest point is, if there were too many corners to keep; otherwise 0."""


def _heights(grid: Array, triangle: _Triangle, rows: Array | list[int]) -> Array:
    """Return how many steps above a triangle some points are. The sign is exact."""
    a, b, c = (tuple(grid[row].tolist()) for row in triangle)
    normal = g.cross(g.sub(b, a), g.sub(c, a))
    return np.asarray(((grid[rows] - a) * normal).sum(axis=1) / max(g.norm(normal), 1.0))


def _sides(triangle: _Triangle) -> list[tuple[int, int]]:
    a, b, c = triangle
    return [(a, b), (b, c), (c, a)]


def _tetrahedron(grid: Array) -> list[_Triangle]:
    a = int(np.lexsort(grid.T)[0])
    b = int(np.argmax(r.dot(grid - grid[a], grid - grid[a])))
    c = int(np.argmax(r.length(r.cross(grid - grid[a], grid[b] - grid[a]))))
    heights = _heights(grid, (a, b, c), np.arange(len(grid)))
    d = int(np.argmax(abs(heights)))
    if abs(heights[d]) <= 4 * _FLAT:
        raise FlatError
    b, c = (c, b) if heights[d] > 0 else (b, c)
    return [(a, b, c), (b, a, d), (c, b, d), (a, c, d)]


def _grow(grid: Array, most: int) -> tuple[dict[tuple[int, int], _Triangle], list[int], Array]:
    """Add the farthest point until none is outside. Return each edge's triangle, the points added, and those left."""
    owners: dict[tuple[int, int], _Triangle] = {}
    outside: dict[_Triangle, Array] = {}
    farthest: list[tuple[float, int, _Triangle]] = []

    def add(triangles: list[_Triangle], rows: Array) -> None:
        for triangle in triangles:
            owners.update(dict.fromkeys(_sides(triangle), triangle))
            heights = _heights(grid, triangle, rows)
            outside[triangle] = rows[heights > _FLAT / 2]
            if len(outside[triangle]):
                heappush(farthest, (-float(heights.max()), int(rows[np.argmax(heights)]), triangle))
                rows = rows[heights <= _FLAT / 2]

    first = _tetrahedron(grid)
    add(first, np.arange(len(grid)))
    added = [*first[0], first[1][2]]
    while farthest and len(added) < most:
        _, point, triangle = heappop(farthest)
        if triangle not in outside:
            continue
        seen, horizon = [triangle], []
        for visible in seen:
            for a, b in _sides(visible):
                if owners[b, a] not in seen:
                    if _heights(grid, owners[b, a], [point])[0] >= 0:
                        seen.append(owners[b, a])
                    else:
                        horizon.append((a, b, point))
        for side in (side for visible in seen for side in _sides(visible)):
            del owners[side]
        add(horizon, np.sort(np.concatenate([outside.pop(visible) for visible in seen])))
        added.append(point)
    return owners, added, np.concatenate(list(outside.values()))


def _faces(grid: Array, owners: dict[tuple[int, int], _Triangle]) -> dict[_Triangle, _Triangle]:
    """Return, for each triangle, the largest one in whose plane it lies."""
    triangles = sorted(set(owners.values()))
    a, b, c = np.moveaxis(grid[np.array(triangles)], 1, 0)
    faces: dict[_Triangle, _Triangle] = {}
    for seed in (triangles[row] for row in np.argsort(-r.length(r.cross(b - a, c - a))[:, 0], kind="stable")):
        region = [] if seed in faces else [seed]
        faces.setdefault(seed, seed)
        for other in (owners[end, start] for triangle in region for start, end in _sides(triangle)):
            if other not in faces and abs(_heights(grid, seed, list(other))).max() <= _FLAT:
                faces[other] = seed
                region.append(other)
    return faces


def convex_hull(points: Array, most: int) -> Polytope:
    """Return the hull of (n, 3) points, or of those that stand out farthest if it has over `most` corners."""
    low, size = points.min(axis=0), np.ptp(points, axis=0)
    if not size.all():
        raise FlatError
    grid = np.rint((points - low) / size * _GRID).astype(np.int64)
    owners, added, left = _grow(grid, most)
    faces = _faces(grid, owners)
    meeting = Counter(a for (a, b), triangle in owners.items() if faces[triangle] != faces[owners[b, a]])
    rows = np.array([row for row in added if meeting[row] > 2])
    if len(rows) < len({a for a, _ in owners}):  # some lie along an edge or in a face
        hull = convex_hull(points[rows], most)
        hull = hull._replace(rows=rows[hull.rows])
    else:
        number = np.zeros(len(points), np.int32)
        number[rows] = np.arange(len(rows))
        seeds = {seed: place for place, seed in enumerate(dict.fromkeys(faces.values()))}
        a, b, c = np.moveaxis(points[np.array(list(seeds))], 1, 0)
        normals = r.unit(r.cross(b - a, c - a)) + 0.0
        levels = r.dot(normals[:, None], points[rows]).max(axis=1)
        edges = [
            (number[start], number[end], seeds[faces[triangle]], seeds[faces[owners[end, start]]])
            for (start, end), triangle in sorted(owners.items())
            if start < end and faces[triangle] != faces[owners[end, start]]
        ]
        triangles = number[np.array(sorted(faces))]
        hull = Polytope(points[rows], np.c_[normals, levels], np.array(edges, np.int32), triangles, rows, 0.0)
    beyond = (float(r.dot(points[left], plane[:3]).max() - plane[3]) for plane in hull.planes if len(left))
    return hull._replace(left_out=max(beyond, default=0.0))
