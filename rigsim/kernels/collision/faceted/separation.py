"""Two convex polytopes in the pairing's frame, and the axis that best separates them.

A box is the cube, scaled. A triangle has three corners, three edges and two faces.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rigsim.kernels.collision.faceted.facets import centroid_of
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.geometry import CUBE
from rigsim.kernels.data.tables import HULL
from rigsim.kernels.data.tuning import BOX_SLOP, LEAST_GIVE, MOST_ADVANCES, PARALLEL_EDGES, SECOND_FACE_SLOP
from rigsim.kernels.dynamics.scalar_vectors import (
    ORIGIN,
    Axes,
    Vec3d,
    add,
    along,
    cross,
    dot,
    length_of,
    out_of,
    put_row,
    row_of,
    scaled,
    sub,
    unit,
    vec3d,
)
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.frames import half_size_of

FACE_OF_B, FACE_OF_A, EDGES = range(3)


class Convex(NamedTuple):
    """Its runs of `corners`, `planes` and `hull_edges`."""

    first_corner: int
    last_corner: int
    first_plane: int
    last_plane: int
    first_edge: int
    last_edge: int
    middle: Vec3d


class Axis(NamedTuple):
    gap: float
    normal: Vec3d
    """From B to A."""
    kind: int
    row: int
    """The face's plane, or A's edge."""
    other_row: int
    """B's edge."""


@scalar_kernel
def place_convex(w: Arrays, number: int, position: Vec3d, axes: Axes, corner: int, plane: int) -> Convex:
    """Write a box or hull, whose own frame is as given, to `corners` and `planes` from those rows."""
    shape = w.shapes[number]
    surface = w.surfaces[shape.surface if shape.type == HULL else CUBE]
    x, y, z = (1.0, 1.0, 1.0) if shape.type == HULL else half_size_of(shape)
    corners, planes = surface.last_vertex - surface.first_vertex, surface.last_plane - surface.first_plane
    for k in range(corners):
        own = row_of(w.vertices, surface.first_vertex + k)
        put_row(w.corners, corner + k, add(position, out_of(axes, (own[0] * x, own[1] * y, own[2] * z))))
    for k in range(planes):
        own, level = row_of(w.hull_planes, surface.first_plane + k), w.hull_planes[surface.first_plane + k, 3]
        normal = out_of(axes, own)
        level = level if shape.type == HULL else abs(dot(own, (x, y, z)))
        put_row(w.planes, plane + k, normal)
        w.planes[plane + k, 3] = level + dot(normal, position)
    middle = add(position, out_of(axes, vec3d(surface.middle)))
    return Convex(corner, corner + corners, plane, plane + planes, surface.first_edge, surface.last_edge, middle)


@scalar_kernel
def place_triangle(w: Arrays, facet: Any, corner: int, plane: int) -> Convex:
    for k in range(3):
        put_row(w.corners, corner + k, row_of(facet.corners, k))
    for k in range(2):
        normal = scaled(vec3d(facet.normal), -1.0 if k else 1.0)
        put_row(w.planes, plane + k, normal)
        w.planes[plane + k, 3] = dot(normal, row_of(facet.corners, 0))
    return Convex(corner, corner + 3, plane, plane + 2, 0, 3, centroid_of(facet))


@scalar_kernel
def ends_of(w: Arrays, shape: Convex, edge: int) -> tuple[Vec3d, Vec3d]:
    first = shape.first_corner
    return row_of(w.corners, first + w.hull_edges[edge, 0]), row_of(w.corners, first + w.hull_edges[edge, 1])


@scalar_kernel
def _normals_of(w: Arrays, shape: Convex, edge: int) -> tuple[Vec3d, Vec3d]:
    first = shape.first_plane
    return row_of(w.planes, first + w.hull_edges[edge, 2]), row_of(w.planes, first + w.hull_edges[edge, 3])


@scalar_kernel
def _best_face(w: Arrays, shape: Convex, other: Convex, shift: Vec3d) -> tuple[float, int]:
    """Return the widest gap to the other, shifted, from any face, and that face."""
    widest, face, lowest = -np.inf, shape.first_plane, other.first_corner
    for row in range(shape.first_plane, shape.last_plane):
        normal = row_of(w.planes, row)
        level = w.planes[row, 3] - dot(normal, shift)
        gap = dot(normal, row_of(w.corners, lowest)) - level
        for corner in range(other.first_corner, other.last_corner):
            if gap <= widest:
                break
            height = dot(normal, row_of(w.corners, corner)) - level
            if height < gap:
                gap, lowest = height, corner
        if gap > widest:
            widest, face = gap, row
    return widest, face


@scalar_kernel
def _faces(w: Arrays, shape: Convex, edge: int, point: Vec3d) -> bool:
    """Say whether a point is in front of one of an edge's faces. If not, the edge separates nothing that holds it."""
    (left, right), between = _normals_of(w, shape, edge), sub(point, ends_of(w, shape, edge)[0])
    return max(dot(left, between), dot(right, between)) > -BOX_SLOP


@scalar_kernel
def _best_edges(w: Arrays, a: Convex, b: Convex, shift: Vec3d, best: Axis, to_beat: float) -> Axis:
    """Two edges give an axis only if their arcs of normals cross."""
    count = 0
    for edge in range(a.first_edge, a.last_edge):
        if _faces(w, a, edge, sub(b.middle, shift)):
            w.near_edges[count] = edge
            count += 1
    for other in range(b.first_edge, b.last_edge):
        if not _faces(w, b, other, add(a.middle, shift)):
            continue
        (start, end), (left, right) = ends_of(w, b, other), _normals_of(w, b, other)
        along_b = unit(sub(end, start))
        away = add(add(left, right), cross(along_b, sub(left, right)))
        for place in range(count):
            edge = w.near_edges[place]
            one, two = _normals_of(w, a, edge)
            if dot(one, along_b) * dot(two, along_b) >= 0.0:
                continue
            first, last = ends_of(w, a, edge)
            along_a = sub(last, first)
            normal = cross(along_a, along_b)
            if dot(left, along_a) * dot(right, along_a) >= 0.0 or length_of(normal) < PARALLEL_EDGES * length_of(
                along_a
            ):
                continue
            normal = scaled(unit(normal), -1.0 if dot(normal, add(one, two)) > 0.0 else 1.0)
            gap = dot(normal, sub(add(first, shift), start))
            if gap > to_beat and dot(normal, away) > 0.0:
                best, to_beat = Axis(gap, normal, EDGES, edge, other), gap
    return best


@scalar_kernel
def _best_axis(w: Arrays, a: Convex, b: Convex, shift: Vec3d, reach: float) -> Axis:
    """Faces are preferred to edges, and B's to A's, so that the choice is steady. Any gap over `reach` will do."""
    gap, face = _best_face(w, b, a, shift)
    best = Axis(gap, row_of(w.planes, face), FACE_OF_B, face, 0)
    if gap > reach:
        return best
    gap, face = _best_face(w, a, b, scaled(shift, -1.0))
    if gap > best.gap + SECOND_FACE_SLOP:
        best = Axis(gap, scaled(row_of(w.planes, face), -1.0), FACE_OF_A, face, 0)
    return best if gap > reach else _best_edges(w, a, b, shift, best, best.gap + BOX_SLOP)


@scalar_kernel
def meeting(w: Arrays, m: Any, a: Convex, b: Convex) -> tuple[bool, Axis, Vec3d, float]:
    """Move A along its travel to each plane that it would cross, until it meets B or crosses none.

    Return whether they need contacts, the axis then, A's shift, and how far apart they are now.
    """
    travel, shift, time = vec3d(m.travel), ORIGIN, 0.0
    axis, last = _best_axis(w, a, b, shift, m.reach), 1.0 + BOX_SLOP / max(length_of(travel), BOX_SLOP)
    apart = axis.gap
    if apart > m.reach:
        return False, axis, shift, apart
    for _ in range(MOST_ADVANCES):
        closing = -dot(axis.normal, travel)
        if axis.gap < -0.5 * BOX_SLOP or time >= 1.0 or closing * (1.0 - time) <= max(axis.gap, 0.0) + LEAST_GIVE:
            break
        time = min(time + (axis.gap + BOX_SLOP) / closing, last)
        shift = along(ORIGIN, travel, time)
        axis = _best_axis(w, a, b, shift, np.inf)
    has_passed = time > 0.0 and axis.gap > BOX_SLOP and dot(axis.normal, travel) >= 0.0
    return not has_passed, axis, shift, apart
