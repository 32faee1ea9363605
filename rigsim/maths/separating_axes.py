"""How deeply convex things overlap: the least overlap of their shadows on any axis that could part them.

A depth is exact if it is positive. Otherwise the two are apart, by at least that much.
"""

from math import prod
from typing import NamedTuple

import numpy as np

from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_PARALLEL = 1e-12
_AT_ONCE = 1 << 18
"""How many products are worked out together, which bounds the memory."""
_TRIANGLE_EDGES = np.array([[side, (side + 1) % 3, face, 2 + side] for side in range(3) for face in range(2)])


class Convex(NamedTuple):
    vertices: Array
    normals: Array
    """Of the faces, outward."""
    edges: Array
    """Two vertices and two faces each."""

    @staticmethod
    def triangle(corners: Array) -> "Convex":
        """Return a triangle as a prism of no height, so that each edge has two faces that are not opposite."""
        sides = np.roll(corners, -1, axis=0) - corners
        normal = r.unit(r.cross(sides[0], sides[1]))
        return Convex(corners, np.array([normal, -normal, *r.unit(r.cross(sides, normal))]), _TRIANGLE_EDGES)

    @property
    def starts(self) -> Array:
        return np.asarray(self.vertices[self.edges[:, 0]])

    @property
    def spans(self) -> Array:
        return np.asarray(self.vertices[self.edges[:, 1]] - self.starts)


def _products(a: Array, b: Array) -> Array:
    """Return the dot product of each of (..., m, 3) with each of (..., n, 3). BLAS would differ between machines."""
    p, q = a[..., :, None, :], b[..., None, :, :]
    return np.asarray(p[..., 0] * q[..., 0] + p[..., 1] * q[..., 1] + p[..., 2] * q[..., 2])


def _shadows(axes: Array, points: Array) -> tuple[Array, Array]:
    along = _products(points, axes)
    return along.min(axis=-2), along.max(axis=-2)


def _least_overlap(axes: Array, a: Array, b: Array) -> Array:
    """Return the least overlap of two sets of points (..., n, 3) on axes (..., k, 3). An axis of 0 does not count."""
    least = np.full(np.broadcast_shapes(axes.shape[:-2], a.shape[:-2], b.shape[:-2]), np.inf)
    step = max(1, _AT_ONCE // max(prod(axes.shape[:-2]) * a.shape[-2], least.size * b.shape[-2]))
    for first in range(0, axes.shape[-2], step):
        some = axes[..., first : first + step, :]
        (low_a, high_a), (low_b, high_b), lengths = _shadows(some, a), _shadows(some, b), r.length(some)[..., 0]
        shared = np.minimum(high_a - low_b, high_b - low_a)
        amounts = np.where(lengths > _PARALLEL, shared / np.maximum(lengths, _PARALLEL), np.inf)
        least = np.minimum(least, amounts.min(axis=-1))
    return least


def segment_gaps(segment: Array, starts: Array, spans: Array) -> Array:
    """Return the shortest vector from each edge to a segment."""
    span, between = segment[1] - segment[0], segment[0] - starts
    own, theirs = np.maximum(r.dot(span, span), 1e-30), np.maximum(r.dot(spans, spans), 1e-30)
    both, on_own, on_theirs = r.dot(span, spans), r.dot(span, between), r.dot(spans, between)
    along = np.clip((both * on_theirs - on_own * theirs) / np.maximum(own * theirs - both * both, 1e-60), 0, 1)
    across = np.clip((both * along + on_theirs) / theirs, 0, 1)
    return np.asarray(between + np.clip((both * across - on_own) / own, 0, 1) * span - across * spans)


def _capsule_axes(segment: Array, normals: Array, starts: Array, spans: Array) -> Array:
    crossed = r.cross(r.unit(segment[1] - segment[0]), r.unit(spans))
    return np.concatenate([normals, crossed, segment_gaps(segment, starts, spans)], axis=-2)


def capsule_depth(segment: Array, radius: float, convex: Convex) -> float:
    axes = _capsule_axes(segment, convex.normals, convex.starts, convex.spans)
    return float(_least_overlap(axes, segment, convex.vertices)) + radius


def _edge_axes(a: Convex, b: Convex) -> Array:
    """Return the cross products of the edges that make a face of the Minkowski difference: their Gauss arcs cross."""
    (a1, a2), (b1, b2) = a.edges[:, 2:].T, b.edges[:, 2:].T
    across_a = _products(r.cross(a.normals[a2], a.normals[a1]), -b.normals)
    across_b = _products(a.normals, r.cross(b.normals[b2], b.normals[b1]))
    found, step, (own, theirs) = [], max(1, _AT_ONCE // len(b1)), (r.unit(a.spans), r.unit(b.spans))
    for rows in (slice(first, first + step) for first in range(0, len(a1), step)):
        c, d, e, f = across_a[rows][:, b1], across_a[rows][:, b2], across_b[a1[rows]], across_b[a2[rows]]
        pairs = np.nonzero((c * d < 0) & (e * f < 0) & (c * f > 0))
        found.append(r.cross(own[rows][pairs[0]], theirs[pairs[1]]))
    return np.concatenate(found)


def convex_depth(a: Convex, b: Convex) -> float:
    depth = float(_least_overlap(np.concatenate([a.normals, b.normals]), a.vertices, b.vertices))
    return depth if depth <= 0 else min(depth, float(_least_overlap(_edge_axes(a, b), a.vertices, b.vertices)))


def _with_area(corners: Array) -> tuple[Array, Array, Array]:
    """Return the corners (n, 3, 3), sides and normals (n, 1, 3) of those triangles (3, n, 3) that have any area."""
    points = np.moveaxis(corners, 0, 1)
    sides = np.roll(points, -1, axis=1) - points
    normals = r.cross(r.unit(sides[:, :1]), r.unit(sides[:, 1:2]))
    kept = r.length(normals).ravel() > _PARALLEL
    return points[kept], sides[kept], normals[kept]


def capsule_in_triangles(segment: Array, radius: float, corners: Array, least: float) -> float:
    """Return the greatest depth in any one of some triangles (3, n, 3), or `least` if that is more."""
    points, sides, normals = _with_area(corners)
    if not len(points):
        return least
    depths = _least_overlap(_capsule_axes(segment, normals, points, sides), segment, points) + radius
    return max(least, float(depths.max()))


def convex_in_triangles(convex: Convex, corners: Array, least: float) -> float:
    """As `capsule_in_triangles`. Faces alone give a bound, which spares most triangles the test of their edges."""
    points, _, normals = _with_area(corners)
    if not len(points):
        return least
    most = _least_overlap(normals, convex.vertices, points)
    if (deep := most > least).any():
        most[deep] = np.minimum(most[deep], _least_overlap(convex.normals, convex.vertices, points[deep]))
    for row in np.argsort(-most):
        if most[row] <= least + 1e-9:
            break
        edges = _least_overlap(_edge_axes(Convex.triangle(points[row]), convex), convex.vertices, points[row])
        least = max(least, min(float(most[row]), float(edges)))
    return least
