"""How deep each body is in whatever it pressed on, as a frame ends.

It is measured between whole shapes, except that a mesh or hull has only the depths of its contacts.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import CAPSULE, GROUND, HULL
from rigsim.kernels.dynamics.constraint import MESH_FACE
from rigsim.kernels.dynamics.scalar_vectors import (
    UNIT,
    Axes,
    Vec3d,
    along,
    cross,
    dot,
    into,
    nearest_places,
    row_of,
    width_along,
)
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.frames import box_frame_of, frame_of, half_size_of

_Solid: TypeAlias = tuple[Vec3d, Axes, Vec3d, float]
"""A shape in the world: its centre, axes, half size and radius."""
_GOLDEN = 0.6180339887498949


@scalar_kernel
def _solid(w: Arrays, number: int) -> _Solid:
    centre, axes = box_frame_of(w, number)
    return centre, axes, half_size_of(w.shapes[number]), np.float64(w.shapes[number].radius)


@scalar_kernel
def _from_box(point: Vec3d, half: Vec3d) -> Any:
    """Return the distance to a point from a box about the origin; negative inside."""
    x, y, z = abs(point[0]) - half[0], abs(point[1]) - half[1], abs(point[2]) - half[2]
    outside = max(x, 0.0), max(y, 0.0), max(z, 0.0)
    return np.sqrt(dot(outside, outside)) + min(max(x, y, z), 0.0)


@scalar_kernel
def _capsule_depth(a: _Solid, b: _Solid) -> Any:
    """Find the point of A's segment that is nearest to B's core: a segment, or a box."""
    centre, axis, half = into(b[1], along(a[0], b[0], -1.0)), into(b[1], a[1][0]), a[2][0]
    if b[3] > 0.0:
        place, _ = nearest_places(centre, axis, half, UNIT[0], b[2][0])
        return a[3] + b[3] - _from_box(along(centre, axis, place), b[2])
    near, far, best = -half, half, (2.0 * _GOLDEN - 1.0) * half
    least = _from_box(along(centre, axis, best), b[2])
    for _ in range(24):  # a golden-section search, as the distance to a box is convex along a line
        other = far + (near - far) * _GOLDEN
        distance = _from_box(along(centre, axis, other), b[2])
        if distance < least:
            near, far, best, least = near, best, other, distance
        else:
            near, far = far, other
    return a[3] - least


@scalar_kernel
def _overlap_along(a: _Solid, b: _Solid, axis: Vec3d) -> Any:
    size = np.sqrt(dot(axis, axis))
    overlap = width_along(a[1], a[2], axis) + width_along(b[1], b[2], axis) - abs(dot(axis, along(a[0], b[0], -1.0)))
    return overlap / size if size > 1e-6 else np.inf


@scalar_kernel
def _depth_of_hull(w: Arrays, number: int) -> Any:
    """Return how far its lowest corner is under the ground."""
    surface, (position, (x, y, z)), lowest = w.surfaces[w.shapes[number].surface], frame_of(w, number), np.inf
    for row in range(surface.first_vertex, surface.last_vertex):
        lowest = min(lowest, dot((x[2], y[2], z[2]), row_of(w.vertices, row)))
    return -lowest - position[2]


@scalar_kernel
def _depth(w: Arrays, shape_a: int, shape_b: int) -> Any:
    if w.shapes[shape_a].type == HULL:
        return _depth_of_hull(w, shape_a)
    a = _solid(w, shape_a)
    if shape_b == GROUND:
        return width_along(a[1], a[2], (0.0, 0.0, 1.0)) + a[3] - a[0][2]
    b = _solid(w, shape_b)
    if w.shapes[shape_a].type == CAPSULE:
        return _capsule_depth(a, b)
    if w.shapes[shape_b].type == CAPSULE:
        return _capsule_depth(b, a)
    least = np.inf
    for i in range(3):  # two boxes: the least overlap along any separating axis
        least = min(least, _overlap_along(a, b, a[1][i]), _overlap_along(a, b, b[1][i]))
        for j in range(3):
            least = min(least, _overlap_along(a, b, cross(a[1][i], b[1][j])))
    return least


@scalar_kernel
def measure_depths(w: Arrays) -> None:
    """Fill each gauge's `depth`."""
    for gauge in w.gauges:
        gauge.depth = 0.0
    shape_a = shape_b = -1
    for cluster in w.clusters:
        for place in range(cluster.first_cached, cluster.first_cached + cluster.cached):
            contact = w.cache[place]
            if contact.shape_a != shape_a or contact.shape_b != shape_b or contact.kind >= MESH_FACE:
                shape_a, shape_b = contact.shape_a, contact.shape_b
                depth = np.float64(contact.extent) if contact.kind >= MESH_FACE else _depth(w, shape_a, shape_b)
                for shape in (shape_a, shape_b):
                    gauge = w.gauges[w.shapes[shape].body]
                    gauge.depth = max(gauge.depth, depth)
