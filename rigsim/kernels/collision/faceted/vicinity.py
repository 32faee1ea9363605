"""Finding the triangles near a shape. A character's shapes lie together, so one walk of the tree serves them all.

The triangles round the cluster are kept as planes, and each rod dismisses them eight at a time. That only saves
time: a rod's contacts are with the triangles that it can reach, however they were found.
"""

from __future__ import annotations

from typing import Any

from rigsim.kernels.collision.broad_phase import sort
from rigsim.kernels.collision.contact_cache import cluster_of
from rigsim.kernels.collision.narrow_phase import first_lanes
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tuning import LEAST_VICINITY_SHAPES
from rigsim.kernels.dynamics.scalar_vectors import (
    UNIT,
    Vec3d,
    add,
    along,
    into,
    length_of,
    put,
    rows_of,
    scaled,
    sub,
    vec3d,
    width_along,
)
from rigsim.kernels.jit.decorators import lane_kernel, lowest_bit, prefetch, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH, Lanes, bits, maximum, select
from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import ZERO, Vec3
from rigsim.kernels.spatial.tree import corners_from, find_triangles

_ONES = (1.0, 1.0, 1.0)
_ROUNDING = 1e-5


class Prisms(Record):
    """Eight triangles about the middle of the vicinity, each inside a slab and three walls."""

    a = Field(Vec3)
    b = Field(Vec3)
    c = Field(Vec3)
    normal = Field(Vec3)
    bottom = Field(float)
    top = Field(float)
    wall_0 = Field(Vec3)
    wall_1 = Field(Vec3)
    wall_2 = Field(Vec3)
    wall_levels = Field(Vec3)


_ROWS = Prisms.size


@scalar_kernel
def find_near(w: Arrays, m: Any, low: Vec3d, high: Vec3d) -> int:
    """Fill `found`, in the mesh's own order, with the triangles that may be in reach of a box. Return how many."""
    origin, surface = vec3d(m.origin), w.surfaces[w.shapes[m.shape_b].surface]
    low, high = along(add(origin, low), _ONES, -m.reach), along(add(origin, high), _ONES, m.reach)
    count = find_triangles(w, surface, low, high, len(w.found))
    sort(w.found, 0, count)
    return count


@lane_kernel
def _enclose(w: Arrays, row: int) -> None:
    """A sliver's directions are inexact, so each level is taken from all three corners."""
    p = Prisms.at(w.prisms, row)
    a, b, c = p.a, p.b, p.c

    def direction_of(v: Vec3) -> Vec3:
        return select(v.dot(v) > 1e-30, v * (1.0 / v.length()), ZERO)

    def level_of(v: Vec3) -> Lanes:
        return Vec3(v.dot(a), v.dot(b), v.dot(c)).largest()

    p.normal = normal = direction_of((b - a).cross(c - a))
    p.wall_0, p.wall_1, p.wall_2 = walls = [direction_of(edge.cross(normal)) for edge in (b - a, c - b, a - c)]
    p.bottom, p.top, p.wall_levels = -level_of(-normal), level_of(normal), Vec3(*map(level_of, walls))


@scalar_kernel
def _survey(w: Arrays, m: Any, vicinity: Any) -> None:
    """Move the vicinity to the box round A's cluster. It is left empty if that holds too many triangles."""
    cluster, (x, y, z) = cluster_of(w, m.shape_a), rows_of(m.frame)
    half = along(scaled(sub(vec3d(cluster.high), vec3d(cluster.low)), 0.5), _ONES, 1.1 * m.reach)
    centre = scaled(add(vec3d(cluster.low), vec3d(cluster.high)), 0.5)
    centre = add(vec3d(m.origin), into((x, y, z), sub(centre, vec3d(m.middle))))
    half = width_along(UNIT, half, x), width_along(UNIT, half, y), width_along(UNIT, half, z)
    surface, vicinity.surface = w.surfaces[w.shapes[m.shape_b].surface], w.shapes[m.shape_b].surface
    vicinity.count = find_triangles(w, surface, sub(centre, half), add(centre, half), len(w.nearby))
    put(vicinity.centre, centre)
    put(vicinity.half, half)
    count = vicinity.count if vicinity.count <= len(w.nearby) else 0
    for place in range(count):
        row = surface.first_triangle + w.found[place]
        prefetch(w.triangles, 3 * row, 3 * row + 1)
        prefetch(w.folds, 6 * row, 6 * row + 1)
    sort(w.found, 0, count)
    for place in range(count):
        corners, row, lane = corners_from(w, surface, w.found[place], centre), (place >> 3) * _ROWS, place & 7
        w.nearby[place] = w.found[place]
        for k in range(3):
            w.prisms[row + 3 * k, lane], w.prisms[row + 3 * k + 1, lane], w.prisms[row + 3 * k + 2, lane] = corners[k]
    for first in range(0, count, WIDTH):
        _enclose(w, (first >> 3) * _ROWS)


@scalar_kernel
def _holds(vicinity: Any, surface: int, centre: Vec3d, half: Vec3d) -> bool:
    holds = vicinity.surface == surface
    for k in range(3):
        holds &= abs(centre[k] - vicinity.centre[k]) + half[k] <= vicinity.half[k]
    return bool(holds)


@lane_kernel
def _reached(w: Arrays, row: int, x: Lanes, y: Lanes, z: Lanes, hx: Lanes, hy: Lanes, hz: Lanes, near: Lanes) -> int:
    p, centre, half, beyond = Prisms.at(w.prisms, row), Vec3(x, y, z), Vec3(hx, hy, hz), 0.0
    middle = p.normal.dot(centre)
    height = maximum(maximum(middle - p.top, p.bottom - middle) - abs(p.normal.dot(half)), 0.0)
    for wall, level in zip((p.wall_0, p.wall_1, p.wall_2), p.wall_levels, strict=True):
        beyond = maximum(wall.dot(centre) - level - abs(wall.dot(half)), beyond)
    return bits(height * height + beyond * beyond <= near * near)


@scalar_kernel
def find_near_rod(w: Arrays, m: Any) -> int:
    """Fill `found`, in the mesh's own order, with the triangles that may be in reach of A's rod. Return how many."""
    (hx, hy, hz), vicinity, surface = scaled(vec3d(m.axis), m.half_length), w.vicinity[0], w.shapes[m.shape_b].surface
    corner, a, b = (
        along((abs(hx), abs(hy), abs(hz)), _ONES, m.radius),
        cluster_of(w, m.shape_a),
        cluster_of(w, m.shape_b),
    )
    is_held = _holds(vicinity, surface, vec3d(m.origin), along(corner, _ONES, m.reach))
    if not is_held and a.last_shape - m.shape_a >= LEAST_VICINITY_SHAPES and b.last_shape - b.first_shape == 1:
        _survey(w, m, vicinity)
        is_held = _holds(vicinity, surface, vec3d(m.origin), along(corner, _ONES, m.reach))
    if not is_held or vicinity.count > len(w.nearby):
        return find_near(w, m, scaled(corner, -1.0), corner)
    (x, y, z), count = sub(vec3d(m.origin), vec3d(vicinity.centre)), 0
    near = m.radius + m.reach + _ROUNDING * length_of(vec3d(vicinity.half))
    for first in range(0, vicinity.count, WIDTH):
        reached = _reached(w, (first >> 3) * _ROWS, x, y, z, hx, hy, hz, near)
        reached &= first_lanes(int(vicinity.count) - first)
        while reached:
            w.found[count] = w.nearby[first + lowest_bit(reached)]
            reached, count = reached & reached - 1, count + 1
    return count
