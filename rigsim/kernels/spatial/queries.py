"""Questions put to a whole world between frames: what some rays hit, and where the floor is."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.geometry import NODE_ROWS
from rigsim.kernels.data.tables import GROUND
from rigsim.kernels.data.tuning import HUGE
from rigsim.kernels.dynamics.scalar_vectors import DOWNWARDS, UNIT, Vec3d, along, into, out_of, put, sub, vec3d
from rigsim.kernels.jit.decorators import lane_kernel, lowest_bit, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH, Lanes, bits
from rigsim.kernels.lanes.vectors import Vec3
from rigsim.kernels.spatial.frames import ROUNDING, bounds_of, frame_of
from rigsim.kernels.spatial.rays import cast_at_shape, entries, slowness_of
from rigsim.kernels.spatial.scenery import next_leaf
from rigsim.kernels.spatial.tree import Boxes

Found = tuple[float, Vec3d, Any]
"""A distance, a normal and a body. For a miss, the distance is infinite and the body −1."""
NOTHING: Found = (np.inf, (0.0, 0.0, 0.0), -1)


def rows_of_boxes(shapes: int) -> int:
    """Return how long `shape_boxes` must be: it has a node for every 8 shapes, and then one for every 64."""
    return NODE_ROWS * (WIDTH + 1) * -(-shapes // WIDTH**2)


@scalar_kernel
def _cast(w: Arrays, shape: int, origin: Vec3d, direction: Vec3d, radius: float, most: float, best: Found) -> Found:
    position, axes = frame_of(w, shape)
    start, most = into(axes, sub(origin, position)), min(most, best[0])
    distance, normal, _ = cast_at_shape(w, shape, start, into(axes, direction), radius, most)
    return (distance, out_of(axes, normal), np.int64(w.shapes[shape].body)) if distance < best[0] else best


@scalar_kernel
def cast_at_scenery(w: Arrays, scene_id: int, origin: Vec3d, direction: Vec3d, radius: float, most: float) -> Found:
    """Return the first static or kinematic body, other than a character's, that a ray or a ball meets."""
    tree, (x, y, z), (a, b, c) = w.scenery_trees[scene_id], origin, along(origin, direction, min(most, HUGE))
    low = min(x, a) - radius, min(y, b) - radius, min(z, c) - radius
    high = max(x, a) + radius, max(y, b) + radius, max(z, c) + radius
    best, best_shape, leaf = NOTHING, 0, next_leaf(w, tree, 0, low, high)
    while leaf:
        shape = int(w.scenery[tree.first_node + leaf].shape_row)
        found = _cast(w, shape, origin, direction, radius, min(most, best[0]), NOTHING)
        if found[0] < best[0] or (found[0] == best[0] and shape < best_shape):
            best, best_shape = found, shape
        leaf = next_leaf(w, tree, leaf, low, high)
    return best


@scalar_kernel
def floor_beneath(w: Arrays, scene_id: int, point: Vec3d, down: Vec3d, most: float) -> Found:
    """Return the ground, or the scenery, that lies first along a unit vector from a point."""
    ground = NOTHING
    if w.options[0].has_ground and (point[2] <= 0.0 or down[2] < 0.0):
        distance = -point[2] / down[2] if point[2] > 0.0 else 0.0
        ground = (distance, UNIT[2], np.int64(0)) if distance <= most else NOTHING
    if not len(w.scenery):
        return ground
    found = cast_at_scenery(w, scene_id, point, down, 0.0, min(most, ground[0]))
    return found if found[0] < ground[0] else ground


@scalar_kernel
def _enclose(w: Arrays, box: int, axis: int, low: float, high: float) -> None:
    row, lane = box // WIDTH * NODE_ROWS + axis, box % WIDTH
    if not w.shape_boxes[row, lane] < low:
        w.shape_boxes[row, lane] = low
    if not w.shape_boxes[row + 3, lane] > high:
        w.shape_boxes[row + 3, lane] = high


@scalar_kernel
def _bound_shapes(w: Arrays, groups: int) -> None:
    """Fill `shape_boxes`, which begins as not a number, for the bodies that are not ignored."""
    for number in range(GROUND + 1, len(w.shapes)):
        for axis in range(0 if w.is_ignored[w.shapes[number].body] else 3):
            low, high = bounds_of(w, number, axis)
            for box in (number, groups * WIDTH * WIDTH + number // WIDTH):
                _enclose(w, box, axis, low, high)


@lane_kernel
def _entered(
    w: Arrays, row: int, x: Lanes, y: Lanes, z: Lanes, sx: Lanes, sy: Lanes, sz: Lanes, padding: Lanes, most: Lanes
) -> int:
    return bits(entries(Boxes.at(w.shape_boxes, row), Vec3(x, y, z), Vec3(sx, sy, sz), padding, most)[1])


@scalar_kernel
def _cast_ray(w: Arrays, ray: Any, groups: int) -> Found:
    origin, direction, best = vec3d(ray.origin), vec3d(ray.direction), NOTHING
    if w.options[0].has_ground and not w.is_ignored[0]:
        best = _cast(w, GROUND, origin, direction, ray.radius, ray.most, best)
    (x, y, z), (sx, sy, sz) = origin, slowness_of(direction)
    padding = ray.radius + ROUNDING * (max(abs(x), abs(y), abs(z)) + ray.radius)
    for group in range(groups):
        nodes = _entered(w, (groups * WIDTH + group) * NODE_ROWS, x, y, z, sx, sy, sz, padding, min(ray.most, best[0]))
        while nodes:
            node = group * WIDTH + lowest_bit(nodes)
            nodes &= nodes - 1
            shapes = _entered(w, node * NODE_ROWS, x, y, z, sx, sy, sz, padding, min(ray.most, best[0]))
            while shapes:
                best = _cast(w, node * WIDTH + lowest_bit(shapes), origin, direction, ray.radius, ray.most, best)
                shapes &= shapes - 1
    return best


@scalar_kernel
def cast_rays(w: Arrays, _: int, __: int) -> int:
    """Answer each of `rays`. Of shapes that are hit at one distance, the first counts."""
    groups = len(w.shape_boxes) // (NODE_ROWS * (WIDTH + 1))
    _bound_shapes(w, groups)
    for ray in w.rays:
        ray.distance, normal, ray.body = _cast_ray(w, ray, groups)
        put(ray.normal, normal)
    return 0


@scalar_kernel
def find_floors(w: Arrays, scene_id: int, _: int) -> int:
    """Let each of `rays` fall on the ground or a scene's scenery. A ball of no radius is a ray."""
    for ray in w.rays:
        origin = vec3d(ray.origin)
        ground = _cast(w, GROUND, origin, DOWNWARDS, ray.radius, HUGE, NOTHING) if w.options[0].has_ground else NOTHING
        ray.distance = min(ground[0], cast_at_scenery(w, scene_id, origin, DOWNWARDS, ray.radius, ground[0])[0])
    return 0
