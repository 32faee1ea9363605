"""The contacts of a box or hull with a hull, a box, or the triangles of a mesh."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.collision.faceted.clipping import (
    Reference,
    offer_crossing,
    offer_overlap,
    point_over,
    put_wall,
    raise_walls,
)
from rigsim.kernels.collision.faceted.facets import fold_facet, is_past_faces, place_facet, wall_of
from rigsim.kernels.collision.faceted.reduction import add_supports, set_tilts
from rigsim.kernels.collision.faceted.separation import (
    EDGES,
    FACE_OF_A,
    FACE_OF_B,
    Axis,
    Convex,
    meeting,
    place_convex,
    place_triangle,
)
from rigsim.kernels.collision.faceted.sides import side_of, way_out
from rigsim.kernels.collision.faceted.vicinity import find_near
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import HULL
from rigsim.kernels.data.tuning import BOX_SLOP, GRAZING_COSINE, HIDDEN_DEPTH, LEAST_GIVE, SAME_SIDE_COSINE
from rigsim.kernels.dynamics.scalar_vectors import (
    ORIGIN,
    UNIT,
    Vec3d,
    dot,
    into,
    length_of,
    out_of,
    row_of,
    rows_of,
    scaled,
    sign,
    vec3d,
)
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.frames import frame_of, half_size_of


@scalar_kernel
def inner_radius_of(w: Arrays, number: int) -> float:
    shape = w.shapes[number]
    return w.surfaces[shape.surface].inner_radius if shape.type == HULL else min(half_size_of(shape))


@scalar_kernel
def _place_a(w: Arrays, m: Any) -> Convex:
    shape, (x, y, z), frame = w.shapes[m.shape_a], frame_of(w, m.shape_a)[1], rows_of(m.frame)
    axes = into(frame, x), into(frame, y), into(frame, z)
    middle = vec3d(w.surfaces[shape.surface].middle) if shape.type == HULL else ORIGIN
    set_tilts(m, inner_radius_of(w, m.shape_a))
    return place_convex(w, m.shape_a, scaled(out_of(axes, middle), -1.0), axes, 0, 0)


@scalar_kernel
def _offer_axis(w: Arrays, m: Any, a: Convex, b: Convex, axis: Axis, shift: Vec3d, deepest: float) -> None:
    if axis.kind == EDGES:
        offer_crossing(w, m, a, b, axis, shift, deepest)
        return
    is_of_a = axis.kind == FACE_OF_A
    shape, other = (a, b) if is_of_a else (b, a)
    walls = raise_walls(w, shape, axis.row, 0, BOX_SLOP)
    offer_overlap(
        w, m, Reference(axis.row, walls, is_of_a, scaled(shift, -1.0 if is_of_a else 1.0), deepest), shape, other
    )


@scalar_kernel
def collide_convex(w: Arrays, m: Any) -> None:
    a = _place_a(w, m)
    b = place_convex(w, m.shape_b, scaled(vec3d(m.origin), -1.0), UNIT, a.last_corner, a.last_plane)
    is_near, axis, shift, apart = meeting(w, m, a, b)
    if is_near:
        _offer_axis(w, m, a, b, axis, shift, min(apart, 0.0) - HIDDEN_DEPTH)
        add_supports(w, m, 0.0)


@scalar_kernel
def _is_on_ridge(facet: Any, normal: Vec3d) -> bool:
    """Say whether a direction is a normal of one of a facet's sharp edges, or of a corner that such an edge has."""
    heights = into(rows_of(facet.corners), normal)
    for k in range(3):
        is_foremost = max(heights[k], heights[(k + 1) % 3]) >= heights[(k + 2) % 3] - LEAST_GIVE
        if facet.is_sharp[k] and is_foremost and is_past_faces(facet, k, normal):
            return True
    return False


@scalar_kernel
def _offer_triangle(w: Arrays, m: Any, a: Convex, facet: Any) -> None:
    """A triangle pushes along its own normal. It pushes in another direction only from a sharp edge.

    A is clipped to it where they meet, and also where A is now, as something else may stop it on its way.
    """
    b = place_triangle(w, facet, a.last_corner, a.last_plane)
    is_near, axis, shift, apart = meeting(w, m, a, b)
    if not is_near:
        return
    (is_over, point), leaning = point_over(w, a, facet), dot(vec3d(facet.normal), axis.normal)
    facet.side = way_out(w, m, facet, point) if is_over else 0.0
    is_across, is_facing = facet.side != 0.0, abs(leaning) > SAME_SIDE_COSINE and not (is_over and apart < 0.0)
    if not is_across:
        facet.side = sign(leaning) if is_facing else side_of(facet, point if is_over else ORIGIN)
    fold_facet(w, m, facet, ORIGIN, m.reach, BOX_SLOP, HIDDEN_DEPTH)
    deepest = min(apart, 0.0) - HIDDEN_DEPTH
    is_on_ridge = axis.kind != FACE_OF_B and not is_across and _is_on_ridge(facet, axis.normal)
    is_grazing = abs(axis.gap) <= BOX_SLOP and abs(leaning) < GRAZING_COSINE and not is_across
    if is_on_ridge:
        _offer_axis(w, m, a, b, axis, shift, deepest)
    elif is_grazing:
        return
    for k in range(3):
        facet.give[k] = min(facet.give[k], -2.0 * BOX_SLOP) if is_grazing else facet.give[k]
        outward, level = wall_of(facet, k)
        put_wall(w, k, outward, level)
    plane = b.first_plane + (1 if facet.side < 0.0 else 0)
    if length_of(shift) > 0.0:
        offer_overlap(w, m, Reference(plane, 3, False, shift, deepest), b, a)
    is_sunk = is_across or (is_over and apart < -BOX_SLOP)
    offer_overlap(w, m, Reference(plane, 3, False, ORIGIN, -np.inf if is_sunk else deepest), b, a)


@scalar_kernel
def collide_polytope(w: Arrays, m: Any) -> None:
    a, low, high = _place_a(w, m), ORIGIN, ORIGIN
    for corner in range(a.last_corner):
        x, y, z = row_of(w.corners, corner)
        low, high = (
            (min(low[0], x), min(low[1], y), min(low[2], z)),
            (max(high[0], x), max(high[1], y), max(high[2], z)),
        )
    for place in range(find_near(w, m, low, high)):
        if place_facet(w, m, w.facets[0], w.found[place]):
            _offer_triangle(w, m, a, w.facets[0])
    add_supports(w, m, 0.0)
