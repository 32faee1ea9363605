"""The narrow phase: which shapes of two clusters may touch in this frame. Margins grow with speed."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.collision.broad_phase import frame_time
from rigsim.kernels.collision.contact_cache import add_contact
from rigsim.kernels.constraints.contacts.manifolds import direction_of, nearest_on_segments
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC, GROUND, PLANE, BodyState, Shape, WorldShape
from rigsim.kernels.data.tuning import DYNAMIC_MARGIN_SCALE, HUGE, SPECULATIVE_MARGIN
from rigsim.kernels.dynamics.colouring import add_solver_bodies
from rigsim.kernels.dynamics.constraint import CAPSULES, FLOOR, constants
from rigsim.kernels.jit.decorators import call, lane_kernel, lowest_bit, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH, Lanes, bits, consecutive, lookup, maximum, minimum, rows_at, select
from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Vec3
from rigsim.maths.arrays import Array

ROW_A, ROW_B, SHAPE_A, SHAPE_B = range(4)
"""The rows of `pending_pairs`: pairs that wait for a closer look, by their rows of `world_shapes` and `shapes`."""
_MASK_BITS = 56
"""How many of a cluster's shapes have a bit in `self_collision_mask`."""


def mask_self_collisions(w: Arrays, bodies: Array, others: Array) -> None:
    """Give each body a bit for each shape of its own cluster that it never touches, from the excluded pairs.

    Most shapes that overlap in a character are such neighbours, and so they are dismissed eight at a time.
    """
    clusters, owners = w.body_topology["cluster"], w.shapes["body"][1:]
    places = np.arange(1, len(w.shapes)) - w.clusters["first_shape"][clusters[owners]]
    own, within = np.zeros(len(w.bodies), np.int64), clusters[bodies] == clusters[others]
    np.bitwise_or.at(own, owners[places < _MASK_BITS], np.int64(1) << places[places < _MASK_BITS])
    w.self_collision_mask = own.copy()
    np.bitwise_or.at(w.self_collision_mask, bodies[within], own[others[within]])


def own_shapes_mask(count: int) -> int:
    """Return the mask of a body that is a cluster by itself."""
    return (1 << min(count, _MASK_BITS)) - 1


class _Swept(Record):
    """Eight shapes' boxes around their paths through the frame. It is eight words, so shape i is lane i % 8."""

    low = Field(Vec3)
    high = Field(Vec3)
    bottom = Field(float, "m", "the height of the lowest point now")


@lane_kernel
def _place_batch(w: Arrays, first: int, last: int, row: int) -> None:
    rows, time = consecutive(first, last), constants(w).frame_time
    shape, body = Shape.gather(w.shapes, rows), BodyState.gather(w.bodies, lookup(w.shapes, "body", rows))
    arm, rotation = body.rotation.rotate(shape.centre), body.rotation * shape.rotation
    axes, half_size = rotation.axes(), Vec3(shape.half_length, shape.half_width, shape.half_height)
    rotational_speed = select(
        shape.radius > 0.0,
        body.spin.cross(axes.x).length() * shape.half_length,
        body.spin.length() * half_size.length(),
    )
    curving = body.spin.dot(body.spin) * arm.length() * (0.5 * time)  # of the centre's path
    rotational_speed = rotational_speed + curving
    centre, velocity = body.position + arm, body.velocity + body.spin.cross(arm)
    WorldShape(
        centre=centre,
        radius=shape.radius,
        axis=axes.x,
        half_length=shape.half_length,
        velocity=velocity,
        rotational_speed=rotational_speed,
        rotation=rotation,
    ).scatter(w.world_shapes, consecutive(row))
    swept, reach, skin = _Swept.at(w.shape_bounds, row), axes.reach(half_size), shape.radius + rotational_speed * time
    swept.low = centre + Vec3(*(minimum(v * time, 0.0) - (r + skin) for v, r in zip(velocity, reach, strict=True)))
    swept.high = centre + Vec3(*(maximum(v * time, 0.0) + (r + skin) for v, r in zip(velocity, reach, strict=True)))
    swept.bottom = centre.z - (reach.z + shape.radius)


@scalar_kernel
def place_shapes(w: Arrays, number: int) -> None:
    """Add a cluster to the group and find where its shapes are, unless that is done."""
    add_solver_bodies(w, number)
    rows, cluster, counts = w.cluster_rows[number], w.clusters[number], w.counts[0]
    if rows.shape_row < 0:
        rows.shape_row = counts.shapes
        for first in range(cluster.first_shape, cluster.last_shape, WIDTH):
            _place_batch(w, first, cluster.last_shape - 1, counts.shapes)
            counts.shapes += WIDTH
        for axis in range(3):
            low, high = np.float32(HUGE), np.float32(-HUGE)
            for row in range(rows.shape_row + axis, counts.shapes, WIDTH):
                for lane in range(WIDTH):
                    low, high = min(low, w.shape_bounds[row, lane]), max(high, w.shape_bounds[row + 3, lane])
            rows.low[axis], rows.high[axis] = low, high


@lane_kernel
def _overlapping(w: Arrays, row: int, lane: int, others: int, speculative_distance: Lanes) -> int:
    one, many = _Swept.at(w.shape_bounds, row, lane), _Swept.at(w.shape_bounds, others)
    return bits(maximum((one.low - many.high).largest(), (many.low - one.high).largest()) < speculative_distance)


@lane_kernel
def _within(w: Arrays, row: int, x0: Lanes, y0: Lanes, z0: Lanes, x1: Lanes, y1: Lanes, z1: Lanes, by: Lanes) -> int:
    swept = _Swept.at(w.shape_bounds, row)
    return bits(maximum((swept.low - Vec3(x1, y1, z1)).largest(), (Vec3(x0, y0, z0) - swept.high).largest()) < by)


@lane_kernel
def _lower_than(w: Arrays, row: int, height: Lanes) -> int:
    return bits(_Swept.at(w.shape_bounds, row).bottom < height)


@lane_kernel
def _capsules_near(w: Arrays, speculative_distance: Lanes) -> int:
    """Return a bit for each pending pair that may touch, and above those eight, for each that is likely to."""
    a, b = (WorldShape.gather(w.world_shapes, rows_at(w.pending_pairs, row)) for row in (ROW_A, ROW_B))
    normal, length = direction_of(
        nearest_on_segments(a.centre - b.centre, a.axis, a.half_length, b.axis, b.half_length)[1]
    )
    gap, closing, time = length - (a.radius + b.radius), (b.velocity - a.velocity).dot(normal), constants(w).frame_time
    fastest = maximum(closing + (a.rotational_speed + b.rotational_speed), 0.0)
    return bits(gap < speculative_distance + fastest * time) + bits(gap < closing * time) * (1 << WIDTH)


@scalar_kernel
def _add_pending(w: Arrays, count: int, speculative_distance: float) -> None:
    found = _capsules_near(w, speculative_distance)
    near, likely = found & first_lanes(count), found >> WIDTH
    while near:
        lane, constraint = lowest_bit(near), w.constraints[w.counts[0].constraints]
        near &= near - 1
        add_contact(w, CAPSULES, w.pending_pairs[SHAPE_A, lane], w.pending_pairs[SHAPE_B, lane], 0)
        constraint.hint |= likely >> lane & 1


@scalar_kernel
def is_excluded(w: Arrays, body: int, other: int) -> bool:
    topology, found = w.body_topology[body], body == other
    for place in range(topology.first_excluded, topology.last_excluded):
        found |= w.excluded[place] == other
    return found


@scalar_kernel
def first_lanes(count: int) -> int:
    return (1 << min(count, WIDTH)) - 1


@scalar_kernel
def _speculative_distance(w: Arrays, i: int, j: int) -> float:
    """Return how far apart two shapes may be, beyond what their present velocities close, and get a contact."""
    a, b = w.clusters[i], w.clusters[j]
    if b.motion != DYNAMIC:
        return np.float64(a.margin)
    return SPECULATIVE_MARGIN + DYNAMIC_MARGIN_SCALE * frame_time(w) * np.float64(max(a.speed, b.speed))


@scalar_kernel
def _overlapping_run(w: Arrays, row: int, lane: int, first: int, count: int, speculative_distance: float) -> int:
    """Return a bit for each of a run of placed shapes whose box meets that of one."""
    found = 0
    for other in range(0, count, WIDTH):
        found |= _overlapping(w, row, lane, first + other, speculative_distance) << other
    return found & (1 << count) - 1


@scalar_kernel
def _near_cluster(w: Arrays, row: int, number: int, speculative_distance: float) -> int:
    """Return a bit for each of eight placed shapes whose box meets that of a placed cluster."""
    low, high = w.cluster_rows[number].low, w.cluster_rows[number].high
    return _within(w, row, low[0], low[1], low[2], high[0], high[1], high[2], speculative_distance)


@scalar_kernel
def collide_clusters(w: Arrays, i: int, j: int) -> None:
    """Add the contacts of a placed cluster with another, or with itself."""
    place_shapes(w, j)
    a, b, speculative_distance, waiting = w.clusters[i], w.clusters[j], _speculative_distance(w, i, j), 0
    row_a, row_b = w.cluster_rows[i].shape_row, w.cluster_rows[j].shape_row
    count_a, count_b = a.last_shape - a.first_shape, b.last_shape - b.first_shape
    near = 0
    for block in range(0, count_b, WIDTH):
        near |= _near_cluster(w, row_b + block, i, speculative_distance)
    for block in range(0, count_a if near else 0, WIDTH):
        ours = _near_cluster(w, row_a + block, j, speculative_distance) & first_lanes(count_a - block)
        while ours:
            lane = lowest_bit(ours)
            ours &= ours - 1
            shape_a = a.first_shape + block + lane
            for span in range(block // _MASK_BITS * _MASK_BITS if i == j else 0, count_b, _MASK_BITS):
                count, is_masked = int(min(count_b - span, _MASK_BITS)), i == j and span == 0
                theirs = _overlapping_run(w, row_a + block, lane, row_b + span, count, speculative_distance)
                theirs &= -1 << int(max(block + lane + 1 - span, 0)) if i == j else -1
                theirs &= ~int(w.self_collision_mask[w.shapes[shape_a].body]) if is_masked else -1
                while theirs:
                    place = span + lowest_bit(theirs)
                    theirs &= theirs - 1
                    shape_b = b.first_shape + place
                    if not is_masked and is_excluded(w, w.shapes[shape_a].body, w.shapes[shape_b].body):
                        continue
                    w.pending_pairs[ROW_A, waiting] = row_a + block + lane
                    w.pending_pairs[ROW_B, waiting] = row_b + place
                    w.pending_pairs[SHAPE_A, waiting], w.pending_pairs[SHAPE_B, waiting] = shape_a, shape_b
                    type_a, type_b = w.shapes[shape_a].type, w.shapes[shape_b].type
                    if w.pair_functions[type_a, type_b]:
                        w.speculative_distance[0] = speculative_distance
                        call(w.pair_functions[type_a, type_b], w, waiting, int(type_a > type_b))
                        continue
                    waiting += 1
                    if waiting == WIDTH:
                        _add_pending(w, waiting, speculative_distance)
                        waiting = 0
    if waiting:
        _add_pending(w, waiting, speculative_distance)


@scalar_kernel
def collide_ground(w: Arrays, number: int) -> None:
    """Add a placed cluster's contacts with the ground."""
    cluster = w.clusters[number]
    count = cluster.last_shape - cluster.first_shape
    height = np.float64(cluster.margin)
    for block in range(0, count, WIDTH):
        low = _lower_than(w, w.cluster_rows[number].shape_row + block, height) & first_lanes(count - block)
        while low:
            index = cluster.first_shape + block + lowest_bit(low)
            low &= low - 1
            address = w.pair_functions[w.shapes[index].type, PLANE]
            if address:
                w.pending_pairs[SHAPE_A, 0] = index
                call(address, w, 0, 0)
            else:
                add_contact(w, FLOOR, index, GROUND, 0)
