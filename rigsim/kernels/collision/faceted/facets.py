"""A triangle near shape A: which of its edges A may touch, and how far past each its face counts."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.collision.faceted.folds import UNWELDED, local_fold, own_fold
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tuning import (
    CRACK_FOLD,
    EDGE_GATE,
    FACE_SPREAD,
    FLAT_FOLD,
    LEAST_AREA,
    LEAST_GIVE,
    SEAM_WIDTH,
    SHARP_FOLD,
)
from rigsim.kernels.dynamics.scalar_vectors import (
    Vec3d,
    add,
    along,
    cross,
    dot,
    length_of,
    nearest_places,
    put,
    put_row,
    row_of,
    scaled,
    sub,
    unit,
    vec3d,
)
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.tree import corners_from


@scalar_kernel
def _is_past(outward: Vec3d, corner: Vec3d, half: Vec3d, room: float) -> bool:
    """Say whether a rod is outside a wall by more than the root of `room`. The wall's normal has any length."""
    beyond = -dot(outward, corner) - abs(dot(outward, half))
    return beyond > 0.0 and beyond * beyond > room * dot(outward, outward)


@scalar_kernel
def _place_edge(m: Any, facet: Any, k: int, start: Vec3d, span: Vec3d) -> None:
    size, axis, near = length_of(span), vec3d(m.axis), m.radius + m.reach
    direction, middle = scaled(span, 1.0 / size), along(start, span, 0.5)
    outward = cross(direction, vec3d(facet.normal))
    put_row(facet.corners, k, start)
    put_row(facet.along, k, direction)
    put_row(facet.outward, k, outward)
    on_rod, on_edge = nearest_places(scaled(middle, -1.0), axis, m.half_length, direction, 0.5 * size)
    between = sub(scaled(axis, on_rod), along(middle, direction, on_edge))
    place, width = -dot(direction, start), abs(dot(direction, axis)) * m.half_length + near
    facet.low[k] = max(place - width, 0.0)
    facet.high[k] = min(place + width, size if dot(between, between) <= near * near else -1.0)


@scalar_kernel
def place_facet(w: Arrays, m: Any, facet: Any, triangle: int) -> bool:
    """Fill in a triangle and its edges, unless it has no area, or is plainly out of reach of A's rod."""
    a, b, c = corners_from(w, w.surfaces[w.shapes[m.shape_b].surface], triangle, vec3d(m.origin))
    ab, bc, ca, half, near = sub(b, a), sub(c, b), sub(a, c), scaled(vec3d(m.axis), m.half_length), m.radius + m.reach
    normal = cross(ca, ab)
    size, height = dot(normal, normal), max(abs(dot(normal, a)) - abs(dot(normal, half)), 0.0)
    if size < LEAST_AREA * LEAST_AREA:
        return False
    room = near * near - height * height / size
    is_past = _is_past(cross(ab, normal), a, half, room) | _is_past(cross(bc, normal), b, half, room)
    if (room < 0.0) | is_past | _is_past(cross(ca, normal), c, half, room):
        return False
    facet.triangle = triangle
    put(facet.normal, unit(normal))
    _place_edge(m, facet, 0, a, ab)
    _place_edge(m, facet, 1, b, bc)
    _place_edge(m, facet, 2, c, ca)
    return True


@scalar_kernel
def centroid_of(facet: Any) -> Vec3d:
    return scaled(add(add(row_of(facet.corners, 0), row_of(facet.corners, 1)), row_of(facet.corners, 2)), 1.0 / 3.0)


@scalar_kernel
def is_in_reach(facet: Any, edge: int) -> bool:
    return bool(facet.low[edge] <= facet.high[edge])


@scalar_kernel
def fold_facet(w: Arrays, m: Any, facet: Any, inner: Vec3d, height: float, ahead: float, hidden: float) -> None:
    """Fill in what lies beyond each edge, on the facet's `side`.

    `inner` is a point inside the part of A that is near it.
    A may be `height` above the face when it needs it. It looks `ahead` into a hollow that it is in, and gives up a
    strip `hidden` wide along one that it is outside of.
    """
    up, facet.is_enclosed = scaled(vec3d(facet.normal), facet.side), 1
    for k in range(3):
        facet.give[k], facet.is_sharp[k] = LEAST_GIVE, 0
        if not is_in_reach(facet, k):
            continue
        start, direction, outward = row_of(facet.corners, k), row_of(facet.along, k), row_of(facet.outward, k)
        fold = own_fold(w, m.shape_b, facet.triangle, k, facet.side)
        if fold == UNWELDED or fold < -SHARP_FOLD:
            first, last = along(start, direction, facet.low[k]), along(start, direction, facet.high[k])
            fold = local_fold(w, m, fold, first, last, outward, up)
            facet.give[k] += SEAM_WIDTH if fold >= -SHARP_FOLD else 0.0
        cosine, sine = 1.0 - fold * fold, 2.0 * fold  # times 1 + fold²
        if fold < -SHARP_FOLD:
            facet.is_enclosed, facet.is_sharp[k] = 0, 1
            put_row(facet.onward, k, scaled(along(scaled(outward, cosine), up, sine), 1.0 / (1.0 + fold * fold)))
        elif fold < -FLAT_FOLD:
            facet.is_enclosed = 0
            facet.give[k] += FACE_SPREAD * height
        elif fold > FLAT_FOLD:
            is_outside = fold > CRACK_FOLD or dot(along(scaled(up, cosine), outward, -sine), sub(start, inner)) > 0.0
            facet.is_enclosed = 0 if is_outside else facet.is_enclosed
            facet.give[k] = -hidden if is_outside and fold > SHARP_FOLD else facet.give[k] + ahead


@scalar_kernel
def is_past_faces(facet: Any, edge: int, direction: Vec3d) -> bool:
    """Say whether a direction from a sharp edge leans over neither of its faces."""
    return min(dot(direction, row_of(facet.outward, edge)), -dot(direction, row_of(facet.onward, edge))) > -EDGE_GATE


@scalar_kernel
def wall_of(facet: Any, edge: int) -> tuple[Vec3d, float]:
    """Return the normal and level of one wall of the prism in which a face counts."""
    outward = row_of(facet.outward, edge)
    return outward, dot(outward, row_of(facet.corners, edge)) + facet.give[edge]
