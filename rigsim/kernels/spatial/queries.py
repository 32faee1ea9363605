"""Questions put to a whole world between frames: what some rays hit, and where the floor is."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.geometry import NODE_ROWS
from rigsim.kernels.data.tables import DYNAMIC, GROUND
from rigsim.kernels.dynamics.scalar_vectors import UNIT, Vec3d, into, out_of, put, sub, vec3d, width_along
from rigsim.kernels.jit.decorators import lane_kernel, lowest_bit, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH, Lanes, bits
from rigsim.kernels.lanes.vectors import Vec3
from rigsim.kernels.spatial.frames import box_frame_of, frame_of, half_size_of
from rigsim.kernels.spatial.rays import ROUNDING, cast_at_shape, entries, slowness_of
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
def floor_beneath(w: Arrays, scene_id: int, point: Vec3d, down: Vec3d, most: float) -> Found:
    """Return the ground, or the static or kinematic body, that lies first along a unit vector from a point."""
    best = _cast(w, GROUND, point, down, 0.0, most, NOTHING) if w.options[0].has_ground else NOTHING
    for cluster in w.clusters:
        if cluster.motion != DYNAMIC and cluster.scene_id == scene_id:
            for shape in range(cluster.first_shape, cluster.last_shape):
                best = _cast(w, shape, point, down, 0.0, most, best)
    return best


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
        shape = w.shapes[number]
        if not w.is_ignored[shape.body]:
            centre, axes = box_frame_of(w, number)
            for axis in range(3):
                reach = width_along(axes, half_size_of(shape), UNIT[axis]) + np.float64(shape.radius)
                reach += ROUNDING * (reach + abs(centre[0]) + abs(centre[1]) + abs(centre[2]))
                for box in (number, groups * WIDTH * WIDTH + number // WIDTH):
                    _enclose(w, box, axis, centre[axis] - reach, centre[axis] + reach)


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
