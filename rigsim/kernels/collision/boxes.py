"""The contacts of a box with a capsule or another box. All work is in the frame of box B."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rigsim.kernels.collision.broad_phase import frame_time
from rigsim.kernels.collision.contact_cache import add_contact
from rigsim.kernels.collision.narrow_phase import PLACED_A, PLACED_B, SHAPE_A, SHAPE_B
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.dynamics.constraint import BALL_BOX, BOX_EDGE, BOX_FACE
from rigsim.kernels.dynamics.scalar_vectors import (
    ORIGIN,
    UNIT,
    Axes,
    Triple,
    along,
    axes_of,
    cross,
    dot,
    into,
    narrowed,
    sign,
    triple,
    width_along,
)
from rigsim.kernels.jit.decorators import scalar_kernel

_SLOP = 1e-3
"""m: overlaps this thin are not hits, so a box slides over a seam and equal boxes stack on four corners."""
_CORNERS = 16
"""`polygon` has two halves of this many rows: x, y, z and a feature number."""


class Meeting(NamedTuple):
    """Shape A as box B sees it."""

    shape_a: int
    shape_b: int
    centre: Triple
    axes: Axes
    travel: Triple
    """A's displacement over the frame."""
    half_a: Triple
    half_b: Triple
    reach: float
    """How near A's surface, or its axis if it is a capsule, must come."""


@scalar_kernel
def _half_size(shape: Any) -> Triple:
    return np.float64(shape.half_length), np.float64(shape.half_width), np.float64(shape.half_height)


@scalar_kernel
def _meeting(w: Arrays, lane: int, swapped: bool) -> Meeting:
    i, j = w.pending[SHAPE_B if swapped else SHAPE_A, lane], w.pending[SHAPE_A if swapped else SHAPE_B, lane]
    a = w.placed[w.pending[PLACED_B if swapped else PLACED_A, lane]]
    b = w.placed[w.pending[PLACED_A if swapped else PLACED_B, lane]]
    frame, (x, y, z), time = axes_of(b.rotation), axes_of(a.rotation), frame_time(w)
    return Meeting(
        i,
        j,
        into(frame, along(triple(a.centre), triple(b.centre), -1.0)),
        (into(frame, x), into(frame, y), into(frame, z)),
        into(frame, along(ORIGIN, along(triple(a.velocity), triple(b.velocity), -1.0), time)),
        _half_size(w.shapes[i]),
        _half_size(w.shapes[j]),
        w.allowance[0] + a.radius + time * (np.float64(a.swirl) + b.swirl),
    )


@scalar_kernel
def _add(w: Arrays, m: Meeting, kind: int, feature: int, point: Triple, direction: Triple, extent: float) -> None:
    contact = add_contact(w, kind, m.shape_a, m.shape_b, feature)
    contact.extent = extent
    for k in range(3):
        contact.point[k], contact.direction[k] = point[k], direction[k]


@scalar_kernel
def _passes(m: Meeting, between: Triple, size: Triple, half_length: float) -> bool:
    """Say whether a piece of the capsule's axis, `between` away from a box of that half `size`, comes within reach."""
    span = (0.0, 1.0)
    for k in range(3):
        span = narrowed(span, between[k], m.travel[k], size[k] + abs(m.axes[0][k]) * half_length + m.reach)
    return span[0] <= span[1]


@scalar_kernel
def _capsule_and_box(w: Arrays, m: Meeting) -> None:
    """The nearest point to a box is at an end of the capsule or on an edge of the box."""
    axis, half, inside = m.axes[0], m.half_a[0], (-m.half_a[0], m.half_a[0])
    for k in range(3):
        inside = narrowed(inside, m.centre[k], axis[k], m.half_b[k])
    if half > 0.0 and inside[0] <= inside[1]:  # so deep that edges would hold it in: leave by the nearest face
        face, least = 0, np.inf
        for k in range(3):
            depth = m.half_b[k] - abs(m.centre[k]) + abs(axis[k]) * half
            if depth < least:
                face, least = k, depth
        normal = along(ORIGIN, UNIT[face], sign(m.centre[face]))
        for end in range(2):
            _add(w, m, BOX_FACE, end, (inside[end], 0.0, 0.0), normal, m.half_b[face])
        return
    for end in range(2 if half > 0.0 else 1):
        place = half if end else -half
        if _passes(m, along(m.centre, axis, place), m.half_b, 0.0):
            _add(w, m, BALL_BOX, end, (place, 0.0, 0.0), ORIGIN, 0.0)
    for edge in range(12 if half > 0.0 else 0):
        k, i, j = edge // 4, (edge // 4 + 1) % 3, (edge // 4 + 2) % 3
        middle = along(ORIGIN, UNIT[i], -m.half_b[i] if edge & 1 else m.half_b[i])
        middle = along(middle, UNIT[j], -m.half_b[j] if edge & 2 else m.half_b[j])
        if _passes(m, along(m.centre, middle, -1.0), along(ORIGIN, UNIT[k], m.half_b[k]), half):
            _add(w, m, BOX_EDGE, edge, middle, UNIT[k], m.half_b[k])


@scalar_kernel
def _separating_axis(m: Meeting, number: int) -> tuple[Triple, float]:
    """Return one of the 15 axes (B's faces, A's faces, then pairs of edges) and the two boxes' width along it."""
    if number < 6:
        axis = UNIT[number] if number < 3 else m.axes[number - 3]
    else:
        axis = cross(m.axes[number // 3 - 2], UNIT[number % 3])
        length = np.sqrt(dot(axis, axis))
        if length < 1e-2:
            return ORIGIN, np.inf
        axis = along(ORIGIN, axis, 1.0 / length)
    return axis, width_along(m.axes, m.half_a, axis) + width_along(UNIT, m.half_b, axis)


@scalar_kernel
def _clip(w: Arrays, count: int, plane: int, k: int, bound: float) -> int:
    """Cut the polygon to ±coordinate k ≤ bound, from one half of `polygon` into the other."""
    source, target, side, kept = plane % 2 * _CORNERS, (plane + 1) % 2 * _CORNERS, 1.0 if plane % 2 else -1.0, 0
    for corner in range(count):
        one, other = source + corner, source + (corner + 1) % count
        beyond, next_beyond = side * w.polygon[one, k] - bound, side * w.polygon[other, k] - bound
        if beyond <= 0.0:
            for column in range(4):
                w.polygon[target + kept, column] = w.polygon[one, column]
            kept += 1
        if (beyond <= 0.0) != (next_beyond <= 0.0):
            share = beyond / (beyond - next_beyond)
            for column in range(3):
                start = w.polygon[one, column]
                w.polygon[target + kept, column] = start + share * (w.polygon[other, column] - start)
            w.polygon[target + kept, 3] = 4 + 2 * plane + (1 if beyond > 0.0 else 0)
            kept += 1
    return kept


@scalar_kernel
def _face_contacts(w: Arrays, m: Meeting, face: int, time: float) -> None:
    """Clip A's nearest face to a face of B, as they will stand at that share of the frame."""
    centre = along(m.centre, m.travel, time)
    side, facing = sign(centre[face]), 0
    for k in range(1, 3):
        if abs(m.axes[k][face]) > abs(m.axes[facing][face]):
            facing = k
    i, j = (facing + 1) % 3, (facing + 2) % 3
    middle = along(centre, m.axes[facing], -side * sign(m.axes[facing][face]) * m.half_a[facing])
    for corner in range(4):
        point = along(middle, m.axes[i], m.half_a[i] if corner in (1, 2) else -m.half_a[i])
        point = along(point, m.axes[j], m.half_a[j] if corner >= 2 else -m.half_a[j])
        w.polygon[corner, 0], w.polygon[corner, 1], w.polygon[corner, 2] = point
        w.polygon[corner, 3] = corner
    count = 4
    for plane in range(4):
        k = (face + 1 + plane // 2) % 3
        count = _clip(w, count, plane, k, m.half_b[k] + _SLOP)
    for corner in range(count):
        point = w.polygon[corner, 0], w.polygon[corner, 1], w.polygon[corner, 2]
        if side * point[face] - m.half_b[face] < m.reach + abs(m.travel[face]):
            feature = int(w.polygon[corner, 3]) + 16 * (face + 3 * facing)
            own = into(m.axes, along(point, centre, -1.0))
            _add(w, m, BOX_FACE, feature, own, along(ORIGIN, UNIT[face], side), m.half_b[face])


@scalar_kernel
def _edge_contact(w: Arrays, m: Meeting, number: int, time: float) -> None:
    centre, (normal, _) = along(m.centre, m.travel, time), _separating_axis(m, number)
    normal, i, j = along(ORIGIN, normal, sign(dot(normal, centre))), number // 3 - 2, number % 3
    own, between = ORIGIN, centre
    for k in range(3):
        if k != i:
            step = -sign(dot(m.axes[k], normal)) * m.half_a[k]
            own, between = along(own, UNIT[k], step), along(between, m.axes[k], step)
        if k != j:
            between = along(between, UNIT[k], -sign(normal[k]) * m.half_b[k])
    cosine = m.axes[i][j]
    place = (cosine * between[j] - dot(m.axes[i], between)) / (1.0 - cosine * cosine)
    own = along(own, UNIT[i], min(max(place, -m.half_a[i]), m.half_a[i]))
    _add(w, m, BOX_FACE, 256 + number, own, normal, width_along(UNIT, m.half_b, normal))


@scalar_kernel
def _box_and_box(w: Arrays, m: Meeting, lane: int) -> None:
    """Find when in the frame the boxes first meet, or else pass closest, and take the contacts of that moment."""
    near = hit = (0.0, 1.0)
    for number in range(15):
        axis, width = _separating_axis(m, number)
        start, rate = dot(axis, m.centre), dot(axis, m.travel)
        near, hit = narrowed(near, start, rate, width + m.reach), narrowed(hit, start, rate, width - _SLOP)
    if near[0] > near[1]:
        return
    time = hit[0] if hit[0] <= hit[1] else 0.5 * (near[0] + near[1])
    centre, best, widest = along(m.centre, m.travel, time), 0, -np.inf
    for number in range(15):
        axis, width = _separating_axis(m, number)
        gap = abs(dot(axis, centre)) - width - (0.0 if number < 3 else 0.25 * _SLOP if number < 6 else _SLOP)
        if gap > widest:
            best, widest = number, gap
    if best < 6:
        _face_contacts(w, _meeting(w, lane, best >= 3), best % 3, time)
    else:
        _edge_contact(w, m, best, time)


@scalar_kernel
def collide_boxes(w: Arrays, lane: int, _: int) -> int:
    """Add the contacts of the pair in one lane of `pending`, of which at least one shape is a box."""
    m = _meeting(w, lane, w.shapes[w.pending[SHAPE_B, lane]].is_box == 0)
    if w.shapes[m.shape_a].is_box:
        _box_and_box(w, m, lane)
    else:
        _capsule_and_box(w, m)
    return 0
