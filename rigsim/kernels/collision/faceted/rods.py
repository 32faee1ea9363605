"""The contacts of a capsule or sphere with the triangles of a mesh or hull.

Each triangle and sharp edge in reach gets a contact that is measured again in every substep, and applies only while
the rod is over it. Where the surface is flat or hollow, the rod's two ends and the planes are enough.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.collision.broad_phase import frame_time
from rigsim.kernels.collision.faceted.creases import add_creases, note_crease
from rigsim.kernels.collision.faceted.facets import (
    centroid_of,
    fold_facet,
    is_in_reach,
    is_past_faces,
    place_facet,
    wall_of,
)
from rigsim.kernels.collision.faceted.pairing import add_faceted_contact, add_point, on_a, put_plane
from rigsim.kernels.collision.faceted.reduction import add_supports, offer, set_tilts
from rigsim.kernels.collision.faceted.sides import side_of, way_out
from rigsim.kernels.collision.faceted.vicinity import find_near_rod
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import Constants
from rigsim.kernels.data.tuning import FEW_FACETS, LEAST_GIVE, MOST_FACETS
from rigsim.kernels.dynamics.constraint import MESH_FACE
from rigsim.kernels.dynamics.scalar_vectors import (
    ORIGIN,
    Vec3d,
    add,
    along,
    below,
    dot,
    into,
    length_of,
    nearest_places,
    put,
    row_of,
    rows_of,
    scaled,
    sub,
    unit,
    vec3d,
)
from rigsim.kernels.jit.decorators import scalar_kernel

_SUBSTEP = Constants.substep.start


@scalar_kernel
def _part_over(m: Any, facet: Any, shift: Vec3d) -> tuple[float, float]:
    """Return between which places along it the rod, if it were shifted, is in a facet's prism."""
    span = (-m.half_length, m.half_length)
    for k in range(3):
        outward, level = wall_of(facet, k)
        span = below(span, dot(outward, shift) - level, dot(outward, vec3d(m.axis)))
    return span


@scalar_kernel
def _fill(w: Arrays, m: Any, facet: Any, triangle: int, is_forced: bool) -> tuple[bool, bool]:
    """Return whether a triangle is in reach, and whether the rod's axis goes through it.

    Its side is that of the part of the rod that is over it. If `is_forced`, that part may be buried.
    """
    if not place_facet(w, m, facet, triangle):
        return False, False
    put(facet.give, ORIGIN)
    normal, (low, high) = vec3d(facet.normal), _part_over(m, facet, ORIGIN)
    height, slope = -dot(normal, row_of(facet.corners, 0)), dot(normal, vec3d(m.axis))
    one, other = height + low * slope, height + high * slope
    is_pierced = low <= high and one * other < 0.0
    is_under_rod = is_pierced or (low <= high and min(abs(one), abs(other)) < m.radius + m.reach)
    if not (is_under_rod or is_in_reach(facet, 0) or is_in_reach(facet, 1) or is_in_reach(facet, 2)):
        return False, False
    nearest = min(max(dot(vec3d(m.axis), centroid_of(facet)), -m.half_length), m.half_length)
    point = scaled(vec3d(m.axis), 0.5 * (low + high) if low <= high else nearest)
    facet.side = (way_out(w, m, facet, point) if is_forced else 0.0) or side_of(facet, point)
    ahead = m.reach * np.float64(w.constants[_SUBSTEP, 0]) / frame_time(w)
    fold_facet(w, m, facet, point, m.radius + ahead, ahead, 0.0)
    return True, is_pierced


@scalar_kernel
def _add_face(w: Arrays, m: Any, facet: Any, is_forced: bool) -> None:
    contact, normal = w.face_contacts[add_faceted_contact(w, m, MESH_FACE, facet.triangle)], vec3d(facet.normal)
    put(contact.centre, on_a(m, ORIGIN))
    put(contact.half, into(rows_of(m.axes), scaled(vec3d(m.axis), m.half_length)))
    contact.radius, contact.side = m.radius, facet.side if is_forced else 0.0
    contact.level = put_plane(m, contact.normal, normal, dot(normal, row_of(facet.corners, 0)))
    for k in range(3):
        outward, level = wall_of(facet, k)
        field = contact.wall_0 if k == 0 else contact.wall_1 if k == 1 else contact.wall_2
        contact.wall_levels[k] = put_plane(m, field, outward, level)


@scalar_kernel
def _offer_part(w: Arrays, m: Any, facet: Any, span: tuple[float, float]) -> None:
    up = scaled(vec3d(facet.normal), facet.side)
    for end in range(0 if span[0] > span[1] else 1 if span[0] == span[1] else 2):
        point = scaled(vec3d(m.axis), span[end])
        height = dot(up, sub(point, row_of(facet.corners, 0)))
        if height < m.radius + m.reach:
            offer(w, m, point, up, height)


@scalar_kernel
def _offer_edge(w: Arrays, m: Any, facet: Any, edge: int) -> None:
    direction, axis, half = row_of(facet.along, edge), vec3d(m.axis), 0.5 * (facet.high[edge] - facet.low[edge])
    middle = along(row_of(facet.corners, edge), direction, facet.low[edge] + half)
    on_rod, on_edge = nearest_places(scaled(middle, -1.0), axis, m.half_length, direction, half)
    between = sub(scaled(axis, on_rod), along(middle, direction, on_edge))
    if length_of(between) > LEAST_GIVE and is_past_faces(facet, edge, unit(between)):
        offer(w, m, scaled(axis, on_rod), unit(between), length_of(between))


@scalar_kernel
def _offer_facet(w: Arrays, m: Any, facet: Any) -> None:
    """Offer the part of the rod that is over a facet now, and the part that is when it meets the facet's plane."""
    up, travel = scaled(vec3d(facet.normal), facet.side), vec3d(m.travel)
    gap = -dot(up, row_of(facet.corners, 0)) - abs(dot(up, vec3d(m.axis))) * m.half_length - m.radius
    _offer_part(w, m, facet, _part_over(m, facet, ORIGIN))
    if 0.0 < gap < -dot(up, travel):
        _offer_part(w, m, facet, _part_over(m, facet, scaled(travel, -gap / dot(up, travel))))


@scalar_kernel
def _survey(w: Arrays, m: Any, count: int, is_forced: bool) -> tuple[int, bool, bool]:
    """Keep in `found` the triangles in reach, and the first of them in `facets`.

    Return how many, whether the rod goes through one, and whether all are enclosed.
    """
    kept, is_pierced, is_enclosed = 0, False, True
    for place in range(count):
        facet = w.facets[min(kept, MOST_FACETS)]
        is_near, goes_through = _fill(w, m, facet, w.found[place], is_forced)
        if is_near:
            w.found[kept] = w.found[place]
            kept, is_pierced, is_enclosed = kept + 1, is_pierced or goes_through, is_enclosed and facet.is_enclosed > 0
    return kept, is_pierced, is_enclosed


@scalar_kernel
def collide_rod(w: Arrays, m: Any) -> None:
    """A rod whose axis is through the surface leaves by the side that its middle is on."""
    count, is_pierced, is_enclosed = _survey(w, m, find_near_rod(w, m), False)
    if is_pierced:
        count, _, is_enclosed = _survey(w, m, count, True)
    set_tilts(m, m.radius)
    m.creases, most = 0, MOST_FACETS if m.reach > m.radius else FEW_FACETS
    for place in range(count):
        facet = w.facets[min(place, MOST_FACETS)]
        if place >= MOST_FACETS:
            _fill(w, m, facet, w.found[place], is_pierced)
        if is_enclosed and count > 2:  # For fewer, the faces are as cheap.
            _offer_part(w, m, facet, (-m.half_length, m.half_length))
        elif count > most:
            _offer_facet(w, m, facet)
        else:
            _add_face(w, m, facet, is_pierced)
        for k in range(0 if is_pierced else 3):
            if facet.is_sharp[k] and m.creases < most:
                note_crease(w, m, facet, k)
            elif facet.is_sharp[k]:
                _offer_edge(w, m, facet, k)
    add_creases(w, m)
    add_supports(w, m, m.radius)


@scalar_kernel
def leave_hull(w: Arrays, m: Any) -> bool:
    """If the rod's axis is inside hull B, send it out by the nearest face, and return True."""
    surface, axis = w.surfaces[w.shapes[m.shape_b].surface], vec3d(m.axis)
    inside, face, least = (-m.half_length, m.half_length), 0, np.inf
    for row in range(surface.first_plane, surface.last_plane):
        normal = row_of(w.hull_planes, row)
        height, slope = dot(normal, vec3d(m.origin)) - w.hull_planes[row, 3], dot(normal, axis)
        inside = below(inside, height, slope)
        if inside[0] > inside[1]:
            return False
        if abs(slope) * m.half_length - height < least:
            face, least = row, abs(slope) * m.half_length - height
    normal = row_of(w.hull_planes, face)
    for end in range(2 if m.half_length > 0.0 else 1):
        point = scaled(axis, inside[end])
        add_point(
            w, m, -1 - end, point, m.radius, normal, dot(normal, add(point, vec3d(m.origin))) - w.hull_planes[face, 3]
        )
    return True
