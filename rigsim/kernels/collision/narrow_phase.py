"""The narrow phase: which shapes of two clusters may touch in this frame. Margins grow with speed."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.collision.broad_phase import frame_time, whip_reach
from rigsim.kernels.collision.contact_cache import add_contact
from rigsim.kernels.constraints.contacts.manifolds import direction_of, nearest_on_segments
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC, GROUND, BodyState, Placed, Shape
from rigsim.kernels.data.tuning import FRANTIC_SPEED, MARGIN, SURPRISE
from rigsim.kernels.dynamics.colouring import seat_bodies
from rigsim.kernels.dynamics.constraint import CAPSULES, FLOOR, constants
from rigsim.kernels.jit.decorators import call, lane_kernel, lowest_bit, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH, Array, Lanes, bits, consecutive, lookup, maximum, minimum, rows_at, select
from rigsim.kernels.lanes.records import Word, Words
from rigsim.kernels.lanes.vectors import Vec3

BOXES = 0
"""The row of `stages` that holds the entry for pairs with a box."""
PLACED_A, PLACED_B, SHAPE_A, SHAPE_B = range(4)
"""The rows of `pending`: pairs that wait for a closer look."""
_BARRED = 56
"""How many of a cluster's shapes have a bit in `barred`."""


def bar_shapes(w: Arrays, bodies: Array, others: Array) -> None:
    """Give each body a bit for each shape of its own cluster that it never touches, from the excluded pairs.

    Most shapes that overlap in a character are such neighbours, and so they are dismissed eight at a time.
    """
    clusters, owners = w.body_links["cluster"], w.shapes["body"][1:]
    places = np.arange(1, len(w.shapes)) - w.clusters["first_shape"][clusters[owners]]
    own, within = np.zeros(len(w.bodies), np.int64), clusters[bodies] == clusters[others]
    np.bitwise_or.at(own, owners[places < _BARRED], np.int64(1) << places[places < _BARRED])
    w.barred = own.copy()
    np.bitwise_or.at(w.barred, bodies[within], own[others[within]])


class _Swept(Words):
    """Eight shapes' boxes around their paths through the frame. It is eight words, so shape i is lane i % 8."""

    low = Word(Vec3)
    high = Word(Vec3)
    bottom = Word(float, "m", "the height of the lowest point now")


_LOW, _HIGH, _BOTTOM = _Swept.low.start, _Swept.high.start, _Swept.bottom.start


@lane_kernel
def _place_batch(w: Arrays, first: int, last: int, row: int) -> None:
    rows, time = consecutive(first, last), constants(w).frame_time
    shape, body = Shape.gather(w.shapes, rows), BodyState.gather(w.bodies, lookup(w.shapes, "body", rows))
    arm, rotation = body.rotation.rotate(shape.centre), body.rotation * shape.rotation
    axes, half_size = rotation.axes(), Vec3(shape.half_length, shape.half_width, shape.half_height)
    swirl = select(
        shape.radius > 0.0,
        body.spin.cross(axes.x).length() * shape.half_length,
        body.spin.length() * half_size.length(),
    )
    swirl = swirl + body.spin.dot(body.spin) * arm.length() * (0.5 * time)  # the centre's path is curved
    centre, velocity = body.position + arm, body.velocity + body.spin.cross(arm)
    Placed(
        centre=centre,
        radius=shape.radius,
        axis=axes.x,
        half_length=shape.half_length,
        velocity=velocity,
        swirl=swirl,
        rotation=rotation,
    ).scatter(w.placed, consecutive(row))
    swept, reach, skin = _Swept.at(w.shape_bounds, row), axes.reach(half_size), shape.radius + swirl * time
    swept.low = centre + Vec3(*(minimum(v * time, 0.0) - (r + skin) for v, r in zip(velocity, reach, strict=True)))
    swept.high = centre + Vec3(*(maximum(v * time, 0.0) + (r + skin) for v, r in zip(velocity, reach, strict=True)))
    swept.bottom = centre.z - (reach.z + shape.radius)


@scalar_kernel
def place_shapes(w: Arrays, number: int) -> None:
    """Seat a cluster and find where its shapes are, unless that is done."""
    seat_bodies(w, number)
    seat, cluster, tally = w.seats[number], w.clusters[number], w.tally[0]
    if seat.placed < 0:
        seat.placed = tally.shapes
        for first in range(cluster.first_shape, cluster.last_shape, WIDTH):
            _place_batch(w, first, cluster.last_shape - 1, tally.shapes)
            tally.shapes += WIDTH


@lane_kernel
def _overlapping(w: Arrays, row: int, lane: int, others: int, allowance: Lanes) -> int:
    one, many = _Swept.at(w.shape_bounds, row, lane), _Swept.at(w.shape_bounds, others)
    return bits(maximum((one.low - many.high).largest(), (many.low - one.high).largest()) < allowance)


@lane_kernel
def _within(w: Arrays, row: int, x0: Lanes, y0: Lanes, z0: Lanes, x1: Lanes, y1: Lanes, z1: Lanes, by: Lanes) -> int:
    swept = _Swept.at(w.shape_bounds, row)
    return bits(maximum((swept.low - Vec3(x1, y1, z1)).largest(), (Vec3(x0, y0, z0) - swept.high).largest()) < by)


@lane_kernel
def _lower_than(w: Arrays, row: int, height: Lanes) -> int:
    return bits(_Swept.at(w.shape_bounds, row).bottom < height)


@lane_kernel
def _capsules_near(w: Arrays, allowance: Lanes) -> int:
    a, b = (Placed.gather(w.placed, rows_at(w.pending, row)) for row in (PLACED_A, PLACED_B))
    normal, length = direction_of(
        nearest_on_segments(a.centre - b.centre, a.axis, a.half_length, b.axis, b.half_length)[1]
    )
    closing = maximum((b.velocity - a.velocity).dot(normal) + (a.swirl + b.swirl), 0.0)
    return bits(length - (a.radius + b.radius) < allowance + closing * constants(w).frame_time)


@scalar_kernel
def _add_pending(w: Arrays, count: int, allowance: float) -> None:
    near = _capsules_near(w, allowance) & ((1 << count) - 1)
    while near:
        lane = lowest_bit(near)
        near &= near - 1
        add_contact(w, CAPSULES, w.pending[SHAPE_A, lane], w.pending[SHAPE_B, lane], 0)


@scalar_kernel
def _excluded(w: Arrays, body: int, other: int) -> bool:
    links, found = w.body_links[body], body == other
    for place in range(links.first_excluded, links.last_excluded):
        found |= w.excluded[place] == other
    return found


@scalar_kernel
def _first_lanes(count: int) -> int:
    return (1 << min(count, WIDTH)) - 1


@scalar_kernel
def _allowance(w: Arrays, i: int, j: int) -> float:
    """Return how far apart two shapes may be, beyond what their present velocities close, and still be candidates."""
    a, b = w.clusters[i], w.clusters[j]
    if b.motion != DYNAMIC:
        return MARGIN + whip_reach(w, a)
    return MARGIN + SURPRISE * frame_time(w) * np.float64(max(a.speed, b.speed))


@scalar_kernel
def _overlapping_run(w: Arrays, row: int, lane: int, first: int, count: int, allowance: float) -> int:
    """Return a bit for each of a run of placed shapes whose box meets that of one."""
    found = 0
    for other in range(0, count, WIDTH):
        found |= _overlapping(w, row, lane, first + other, allowance) << other
    return found & (1 << count) - 1


@scalar_kernel
def collide_clusters(w: Arrays, i: int, j: int) -> None:
    """Add the contacts between two placed clusters, or those within one."""
    a, b, allowance, waiting = w.clusters[i], w.clusters[j], _allowance(w, i, j), 0
    row_a, row_b = w.seats[i].placed, w.seats[j].placed
    count_a, count_b = a.last_shape - a.first_shape, b.last_shape - b.first_shape
    for block in range(0, count_a, WIDTH):
        low, high, by = b.low, b.high, allowance + np.float64(b.reach)
        ours = _within(w, row_a + block, low[0], low[1], low[2], high[0], high[1], high[2], by)
        ours &= _first_lanes(count_a - block)
        while ours:
            lane = lowest_bit(ours)
            ours &= ours - 1
            shape_a = a.first_shape + block + lane
            for span in range(block // _BARRED * _BARRED if i == j else 0, count_b, _BARRED):
                count, is_barred = int(min(count_b - span, _BARRED)), i == j and span == 0
                theirs = _overlapping_run(w, row_a + block, lane, row_b + span, count, allowance)
                theirs &= -1 << int(max(block + lane + 1 - span, 0)) if i == j else -1
                theirs &= ~int(w.barred[w.shapes[shape_a].body]) if is_barred else -1
                while theirs:
                    place = span + lowest_bit(theirs)
                    theirs &= theirs - 1
                    shape_b = b.first_shape + place
                    if not is_barred and _excluded(w, w.shapes[shape_a].body, w.shapes[shape_b].body):
                        continue
                    w.pending[PLACED_A, waiting], w.pending[PLACED_B, waiting] = row_a + block + lane, row_b + place
                    w.pending[SHAPE_A, waiting], w.pending[SHAPE_B, waiting] = shape_a, shape_b
                    if w.shapes[shape_a].is_box or w.shapes[shape_b].is_box:
                        w.allowance[0] = allowance
                        call(w.stages[BOXES], w, waiting, 0)
                        continue
                    waiting += 1
                    if waiting == WIDTH:
                        _add_pending(w, waiting, allowance)
                        waiting = 0
    if waiting:
        _add_pending(w, waiting, allowance)


@scalar_kernel
def collide_ground(w: Arrays, number: int) -> None:
    """Add a placed cluster's contacts with the ground: one to a capsule, and four to a box."""
    cluster = w.clusters[number]
    count = cluster.last_shape - cluster.first_shape
    height = np.inf if cluster.risk > FRANTIC_SPEED else MARGIN + whip_reach(w, cluster)
    for block in range(0, count, WIDTH):
        low = _lower_than(w, w.seats[number].placed + block, height) & _first_lanes(count - block)
        while low:
            index = cluster.first_shape + block + lowest_bit(low)
            low &= low - 1
            shape = w.shapes[index]
            for edge in range(4 if shape.is_box else 1):
                contact = add_contact(w, FLOOR, index, GROUND, edge)
                contact.point[1] = -shape.half_width if edge & 1 else shape.half_width
                contact.point[2] = -shape.half_height if edge & 2 else shape.half_height
