"""A ray, or a ball that moves along one, against a single shape. Directions are unit vectors.

What starts inside a shape hits it at a distance of 0.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.geometry import NODE_ROWS
from rigsim.kernels.data.tables import BOX, CAPSULE, HULL, PLANE
from rigsim.kernels.data.tuning import LEAST_AREA
from rigsim.kernels.dynamics.scalar_vectors import (
    ORIGIN,
    UNIT,
    Axes,
    Vec3d,
    add,
    along,
    cross,
    dot,
    length_of,
    row_of,
    scaled,
    sign,
    sub,
)
from rigsim.kernels.jit.decorators import lane_kernel, lowest_bit, scalar_kernel
from rigsim.kernels.lanes.core import Lanes, Mask, backend, bits, maximum, minimum
from rigsim.kernels.lanes.vectors import Vec3
from rigsim.kernels.spatial.frames import ROUNDING, half_size_of
from rigsim.kernels.spatial.tree import Boxes, corners_from

Hit: TypeAlias = tuple[float, Vec3d, int]
"""The distance, the normal, and which triangle it was."""
MISS: Hit = (np.inf, ORIGIN, -1)
_WATERTIGHT = 1e-9
"""m: how far past its edges a triangle is hit, so that no ray slips between two."""


@scalar_kernel
def _nearer(a: Hit, b: Hit) -> Hit:
    return b if b[0] < a[0] else a


@scalar_kernel
def _at_rod(origin: Vec3d, direction: Vec3d, axis: Vec3d, half_length: float, radius: float) -> Hit:
    """The rod is centred on (0, 0, 0). Meet its endless cylinder, and then the cap if that was past an end."""
    start, rate = along(origin, axis, -dot(origin, axis)), along(direction, axis, -dot(direction, axis))
    for is_cap in (False, True):
        closing, outside = -dot(start, rate), dot(start, start) - radius * radius
        room = closing * closing - dot(rate, rate) * outside
        if outside >= 0.0 and (closing <= 0.0 or room < 0.0):
            return MISS
        distance = 0.0 if outside < 0.0 else outside / (closing + np.sqrt(room))
        place = dot(along(origin, direction, distance), axis)
        if is_cap or abs(place) <= half_length:
            return distance, scaled(along(start, rate, distance), 1.0 / radius), -1
        start, rate = along(origin, axis, -sign(place) * half_length), direction
    return MISS


@scalar_kernel
def _cut(hit: Hit, last: float, normal: Vec3d, height: float, rate: float) -> tuple[Hit, float]:
    """Cut a ray's part inside a convex solid, from `hit` to `last`, to one more of its planes."""
    if rate < 0.0:
        return ((-height / rate, normal, -1) if -height / rate >= hit[0] else hit), last
    return hit, -1.0 if height >= 0.0 else min(last, -height / rate) if rate > 0.0 else last


@scalar_kernel
def _at_cuboid(origin: Vec3d, direction: Vec3d, half: Vec3d) -> Hit:
    hit, last = (0.0, ORIGIN, -1), np.inf
    for face in range(6):
        normal = scaled(UNIT[face % 3], 1.0 if face < 3 else -1.0)
        hit, last = _cut(hit, last, normal, dot(normal, origin) - half[face % 3], dot(normal, direction))
    return hit if hit[0] <= last else MISS


@scalar_kernel
def _at_box(origin: Vec3d, direction: Vec3d, half: Vec3d, radius: float) -> Hit:
    """A box with round edges is three cuboids and twelve rods."""
    hit = MISS
    for k in range(3 if radius > 0.0 else 1):
        hit = _nearer(hit, _at_cuboid(origin, direction, along(half, UNIT[k], radius)))
        for edge in range(4 if radius > 0.0 else 0):
            i, j = (k + 1) % 3, (k + 2) % 3
            start = along(origin, UNIT[i], half[i] if edge & 1 else -half[i])
            start = along(start, UNIT[j], half[j] if edge & 2 else -half[j])
            hit = _nearer(hit, _at_rod(start, direction, UNIT[k], half[k], radius))
    return hit


@scalar_kernel
def _at_planes(w: Arrays, surface: Any, origin: Vec3d, direction: Vec3d) -> Hit:
    hit, last = (0.0, ORIGIN, -1), np.inf
    for row in range(surface.first_plane, surface.last_plane):
        normal = row_of(w.hull_planes, row)
        hit, last = _cut(hit, last, normal, dot(normal, origin) - w.hull_planes[row, 3], dot(normal, direction))
    return hit if hit[0] <= last else MISS


@scalar_kernel
def _at_triangle(corners: Axes, direction: Vec3d, radius: float) -> Hit:
    """The ray starts at (0, 0, 0)."""
    normal = cross(sub(corners[1], corners[0]), sub(corners[2], corners[0]))
    area = length_of(normal)
    if area < LEAST_AREA:
        return MISS
    normal = scaled(normal, 1.0 / area)
    height, rate = -dot(normal, corners[0]), dot(normal, direction)
    side = sign(height) if height != 0.0 else -sign(rate)
    if abs(height) >= radius and side * rate >= 0.0:
        return MISS
    distance = 0.0 if abs(height) < radius else (abs(height) - radius) / abs(rate)
    point, hit, is_inside = scaled(direction, distance), MISS, True
    for k in range(3):
        edge = sub(corners[(k + 1) % 3], corners[k])
        size = length_of(edge)
        is_inside &= dot(cross(edge, sub(point, corners[k])), normal) >= -_WATERTIGHT * size
        if radius > 0.0:
            start = scaled(add(corners[k], corners[(k + 1) % 3]), -0.5)
            hit = _nearer(hit, _at_rod(start, direction, scaled(edge, 1.0 / size), 0.5 * size, radius))
    return (distance, scaled(normal, side), -1) if is_inside else hit


def entries(boxes: Boxes, origin: Vec3, slowness: Vec3, padding: Lanes, most: Lanes) -> tuple[Lanes, Mask]:
    """Return where a ray enters each of eight boxes, and whether it does."""
    low = (boxes.low - Vec3(*(part + padding for part in origin))).each_times(slowness)
    high = (boxes.high - Vec3(*(part - padding for part in origin))).each_times(slowness)
    near, far = Vec3(*map(minimum, low, high)).largest(), Vec3(*map(maximum, low, high))
    last = minimum(minimum(far.x, far.y), far.z)
    return near, (near <= last) & (last >= 0.0) & (near <= most)


@scalar_kernel
def slowness_of(direction: Vec3d) -> Vec3d:
    x, y, z = direction
    return sign(x) / max(abs(x), 1e-20), sign(y) / max(abs(y), 1e-20), sign(z) / max(abs(z), 1e-20)


@lane_kernel
def _nodes_entered(
    w: Arrays, row: int, x: Lanes, y: Lanes, z: Lanes, sx: Lanes, sy: Lanes, sz: Lanes, padding: Lanes, most: Lanes
) -> int:
    near, is_entered = entries(Boxes.at(w.tree_bounds, row), Vec3(x, y, z), Vec3(sx, sy, sz), padding, most)
    backend().store(w.child_entries, 0, near)
    return bits(is_entered)


@scalar_kernel
def cast_at_surface(w: Arrays, surface: Any, origin: Vec3d, direction: Vec3d, radius: float, most: float) -> Hit:
    """Walk the tree, nearest node first. Of triangles that are hit at one distance, the lowest counts."""
    (x, y, z), (sx, sy, sz), hit = origin, slowness_of(direction), MISS
    padding = radius + ROUNDING * (max(abs(x), abs(y), abs(z)) + surface.extent + radius)
    w.tree_stack[0], w.stack_entries[0], waiting = 0, 0.0, 1
    while waiting:
        waiting -= 1
        if np.float64(w.stack_entries[waiting]) > most:
            continue
        node, first = surface.first_node + w.tree_stack[waiting], waiting
        link, entered = w.tree_links[node], _nodes_entered(w, node * NODE_ROWS, x, y, z, sx, sy, sz, padding, most)
        while entered:
            lane = lowest_bit(entered)
            entered &= entered - 1
            if link < 0:
                triangle: Any = np.int64(w.tree_leaves[surface.first_leaf + ~link + lane])
                distance, normal, _ = _at_triangle(corners_from(w, surface, triangle, origin), direction, radius)
                if distance <= most and (distance < hit[0] or triangle < hit[2]):
                    hit, most = (distance, normal, triangle), distance
                continue
            place, entry = waiting, w.child_entries[0, lane]
            while place > first and w.stack_entries[place - 1] < entry:
                w.tree_stack[place], w.stack_entries[place] = w.tree_stack[place - 1], w.stack_entries[place - 1]
                place -= 1
            w.tree_stack[place], w.stack_entries[place] = link + lane, entry
            waiting += 1
    return hit


@scalar_kernel
def cast_at_shape(w: Arrays, number: int, origin: Vec3d, direction: Vec3d, radius: float, most: float) -> Hit:
    """Cast at a shape in its own frame, no farther than `most`."""
    shape, hit = w.shapes[number], MISS
    if shape.type == PLANE:
        hit, last = _cut((0.0, ORIGIN, -1), np.inf, UNIT[2], origin[2] - radius, direction[2])
        hit = hit if hit[0] <= last else MISS
    elif shape.type == CAPSULE:
        hit = _at_rod(origin, direction, UNIT[0], np.float64(shape.half_length), np.float64(shape.radius) + radius)
    elif shape.type == BOX:
        hit = _at_box(origin, direction, half_size_of(shape), radius)
    else:
        if shape.type == HULL:
            hit = _at_planes(w, w.surfaces[shape.surface], origin, direction)
        if shape.type != HULL or radius > 0.0:
            hit = _nearer(hit, cast_at_surface(w, w.surfaces[shape.surface], origin, direction, radius, most))
    if hit[0] > most:
        return MISS
    return (0.0, scaled(direction, -1.0), hit[2]) if hit[0] == 0.0 and dot(hit[1], hit[1]) < 0.999 else hit
