"""Cutting polygons into triangles, whether they are convex or not."""

import numpy as np

from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_CORNERS_AT_ONCE = 1 << 16
_FANS_TRIED = 8


def triangulate(vertices: Array, corners: Array, counts: Array) -> Array:
    """Return the triangles (n, 3) of polygons, in their order and with their winding.

    `corners` has the vertices of one polygon after another, and `counts` how many each has, which is three or more.
    """
    if len(corners) == 3 * len(counts):
        return corners.reshape(-1, 3)
    starts = np.cumsum(counts) - counts
    triangles = np.empty((len(corners) - 2 * len(counts), 3), np.int32)
    for size in np.unique(counts).tolist():
        alike = np.flatnonzero(counts == size)
        for run in np.array_split(alike, min(len(alike), 1 + len(alike) * size // _CORNERS_AT_ONCE)):
            polygons = corners[starts[run, None] + np.arange(size)]
            if size > 3:
                polygons = polygons[np.arange(len(run))[:, None, None], _cuts(vertices[polygons])]
            triangles[(starts[run] - 2 * run)[:, None] + np.arange(size - 2)] = polygons.reshape(len(run), -1, 3)
    return triangles


def _fan_areas(points: Array, apex: int) -> Array:
    spokes = np.roll(points, -apex, axis=1)[:, 1:] - points[:, apex, None]
    return r.cross(spokes[:, :-1], spokes[:, 1:])


def _cuts(points: Array) -> Array:
    """Return which corners make each triangle of polygons (n, size, 3). A fan will do if none of it faces backward."""
    size = points.shape[1]
    fan = np.stack([np.zeros(size - 2, int), np.arange(1, size - 1), np.arange(2, size)], axis=1)
    cuts, areas = np.tile(fan, (len(points), 1, 1)), _fan_areas(points, 0)
    normals = np.cumsum(areas, axis=1)[:, -1:]
    left = np.flatnonzero((r.dot(areas, normals) <= 0).any(axis=(1, 2)) & normals.any(axis=(1, 2)))
    for apex in range(1, min(size, _FANS_TRIED)):
        fits = (r.dot(_fan_areas(points[left], apex), normals[left]) > 0).all(axis=(1, 2))
        cuts[left[fits]], left = (fan + apex) % size, left[~fits]
    for row in left:
        axis = int(np.argmax(abs(normals[row, 0])))
        across = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normals[row, 0, axis] > 0 else -1]
        cuts[row] = _clip_ears(points[row][:, across])
    return cuts


def _clip_ears(flat: Array) -> list[tuple[int, int, int]]:
    """Cut up an anticlockwise polygon (n, 2), by taking off corners that hold no other corner."""
    x, y = flat.T.tolist()
    before, after = np.roll(np.arange(len(flat)), 1).tolist(), np.roll(np.arange(len(flat)), -1).tolist()

    def turn(b: int) -> float:
        a, c = before[b], after[b]
        return float((x[b] - x[a]) * (y[c] - y[a]) - (y[b] - y[a]) * (x[c] - x[a]))

    is_reflex = np.array([turn(corner) <= 0 for corner in range(len(flat))])

    def is_empty(a: int, b: int, c: int) -> bool:
        us, vs = flat[is_reflex].T
        for start, end in ((c, a), (a, b), (b, c)):
            is_inside = (x[end] - x[start]) * (vs - y[start]) >= (y[end] - y[start]) * (us - x[start])
            is_inside &= (us != x[start]) | (vs != y[start])  # The bridge to a hole passes a point twice.
            if not is_inside.any():
                return True
            us, vs = us[is_inside], vs[is_inside]
        return False

    triangles: list[tuple[int, int, int]] = []
    corner = misses = 0
    while (remaining := len(flat) - len(triangles)) > 2:
        a, c, area = before[corner], after[corner], turn(corner)
        is_spike = area == 0 and (x[a] - x[corner]) * (x[c] - x[corner]) + (y[a] - y[corner]) * (y[c] - y[corner]) >= 0
        # A polygon that crosses itself may have no ear, and then any corner has to do.
        is_stuck = misses > remaining
        if is_stuck or is_spike or (area > 0 and is_empty(a, corner, c)):
            triangles.append((a, corner, c))
            after[a], before[c] = c, a
            is_reflex[[a, corner, c]] = turn(a) <= 0, False, turn(c) <= 0
            corner, misses = after[c], misses if is_stuck else 0
        else:
            corner, misses = c, misses + 1
    return triangles
