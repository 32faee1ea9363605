"""The points at which a convex polytope may touch a face of another: the corners of their overlap, seen square on."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rigsim.kernels.collision.faceted.facets import centroid_of
from rigsim.kernels.collision.faceted.reduction import offer
from rigsim.kernels.collision.faceted.separation import Axis, Convex, ends_of
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.dynamics.scalar_vectors import (
    ORIGIN,
    Vec3d,
    add,
    along,
    below,
    cross,
    dot,
    length_of,
    nearest_places,
    put_row,
    row_of,
    scaled,
    sub,
    unit,
    vec3d,
)
from rigsim.kernels.jit.decorators import scalar_kernel


class Reference(NamedTuple):
    """A face, with its walls at the start of `walls`."""

    plane: int
    walls: int
    is_of_a: bool
    shift: Vec3d
    """Of the other shape, to where it meets this face."""
    deepest: float
    """A point that is now farther behind the face than this is not coming through it."""


@scalar_kernel
def put_wall(w: Arrays, row: int, normal: Vec3d, level: float) -> None:
    put_row(w.walls, row, normal)
    w.walls[row, 3] = level


@scalar_kernel
def _side_of(w: Arrays, shape: Convex, edge: int, plane: int) -> int:
    """Return 1 if an edge goes anticlockwise round a face, −1 if clockwise, and 0 if it is not the face's."""
    face = plane - shape.first_plane
    return 1 if w.hull_edges[edge, 2] == face else -1 if w.hull_edges[edge, 3] == face else 0


@scalar_kernel
def raise_walls(w: Arrays, shape: Convex, plane: int, first: int, give: float) -> int:
    """Write the walls of the prism on a face to `walls`, from a row, and return the row after."""
    for edge in range(shape.first_edge, shape.last_edge):
        side = _side_of(w, shape, edge, plane)
        if side:
            start, end = ends_of(w, shape, edge)
            outward = scaled(unit(cross(sub(end, start), row_of(w.planes, plane))), float(side))
            put_wall(w, first, outward, dot(outward, start) + give)
            first += 1
    return first


@scalar_kernel
def _offer(w: Arrays, m: Any, face: Reference, point: Vec3d) -> None:
    """Offer a point of the other shape, as it is now."""
    normal = row_of(w.planes, face.plane)
    height = dot(normal, point) - w.planes[face.plane, 3]
    if face.deepest <= height < m.reach:
        if face.is_of_a:
            offer(w, m, along(point, normal, -height), scaled(normal, -1.0), height)
        else:
            offer(w, m, point, normal, height)


@scalar_kernel
def _is_within(w: Arrays, first: int, last: int, point: Vec3d) -> bool:
    is_within = True
    for wall in range(first, last):
        is_within = is_within and dot(row_of(w.walls, wall), point) <= w.walls[wall, 3]
    return is_within


@scalar_kernel
def _offer_edges(w: Arrays, m: Any, face: Reference, other: Convex) -> None:
    """Offer the other's corners that are over the face, and the points at which its edges leave it."""
    normal = row_of(w.planes, face.plane)
    highest = w.planes[face.plane, 3] + m.reach
    for corner in range(other.first_corner, other.last_corner):
        point = row_of(w.corners, corner)
        if dot(normal, point) < highest and _is_within(w, 0, face.walls, add(point, face.shift)):
            _offer(w, m, face, point)
    for edge in range(other.first_edge, other.last_edge):
        (start, end), span = ends_of(w, other, edge), (0.0, 1.0)
        if min(dot(normal, start), dot(normal, end)) < highest:
            for wall in range(face.walls):
                outward = row_of(w.walls, wall)
                span = below(
                    span, dot(outward, add(start, face.shift)) - w.walls[wall, 3], dot(outward, sub(end, start))
                )
            for share in span:
                if span[0] <= span[1] and 0.0 < share < 1.0:
                    _offer(w, m, face, along(start, sub(end, start), share))


@scalar_kernel
def offer_overlap(w: Arrays, m: Any, face: Reference, shape: Convex, other: Convex) -> None:
    """Offer the other's points over a shape's face, and those of its nearest face over that face's corners."""
    _offer_edges(w, m, face, other)
    normal, facing, rate = row_of(w.planes, face.plane), other.first_plane, np.inf
    for row in range(other.first_plane, other.last_plane):
        if dot(row_of(w.planes, row), normal) < rate:
            facing, rate = row, dot(row_of(w.planes, row), normal)
    last = raise_walls(w, other, facing, face.walls, 0.0)
    for edge in range(shape.first_edge, shape.last_edge if rate < -1e-3 else 0):
        side = _side_of(w, shape, edge, face.plane)
        if side:
            corner = ends_of(w, shape, edge)[0 if side > 0 else 1]
            point = sub(corner, face.shift)
            point = along(point, normal, (w.planes[facing, 3] - dot(row_of(w.planes, facing), point)) / rate)
            if _is_within(w, face.walls, last, point) and _is_within(w, 0, face.walls, corner):
                _offer(w, m, face, point)


@scalar_kernel
def point_over(w: Arrays, a: Convex, facet: Any) -> tuple[bool, Vec3d]:
    """Return whether any of a polytope is over or under a triangle, and a point well within that part."""
    total, count = ORIGIN, 0
    for edge in range(a.first_edge, a.last_edge):
        (start, end), span = ends_of(w, a, edge), (0.0, 1.0)
        for k in range(3):
            outward = row_of(facet.outward, k)
            span = below(span, dot(outward, sub(start, row_of(facet.corners, k))), dot(outward, sub(end, start)))
        if span[0] <= span[1]:
            total, count = add(total, along(start, sub(end, start), 0.5 * (span[0] + span[1]))), count + 1
    if count:
        return True, scaled(total, 1.0 / count)
    centroid, normal, span = centroid_of(facet), vec3d(facet.normal), (-np.inf, np.inf)
    for row in range(a.first_plane, a.last_plane):
        span = below(span, dot(row_of(w.planes, row), centroid) - w.planes[row, 3], dot(row_of(w.planes, row), normal))
    return span[0] <= span[1], along(centroid, normal, 0.5 * (span[0] + span[1]))


@scalar_kernel
def offer_crossing(w: Arrays, m: Any, a: Convex, b: Convex, axis: Axis, shift: Vec3d, deepest: float) -> None:
    """Offer the point of A's edge that is nearest to B's."""
    (first, last), (start, end) = ends_of(w, a, axis.row), ends_of(w, b, axis.other_row)
    middle, along_a, along_b = scaled(add(first, last), 0.5), sub(last, first), sub(end, start)
    between = sub(add(middle, shift), scaled(add(start, end), 0.5))
    place, _ = nearest_places(between, unit(along_a), 0.5 * length_of(along_a), unit(along_b), 0.5 * length_of(along_b))
    point = along(middle, unit(along_a), place)
    if dot(axis.normal, sub(point, start)) >= deepest:
        offer(w, m, point, axis.normal, dot(axis.normal, sub(point, start)))
