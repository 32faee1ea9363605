"""The contacts of a box with a capsule, another box or the ground. All work is in the frame of box B."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rigsim.kernels.collision.broad_phase import frame_time
from rigsim.kernels.collision.contact_cache import add_contact
from rigsim.kernels.collision.narrow_phase import ROW_A, ROW_B, SHAPE_A, SHAPE_B
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import GROUND
from rigsim.kernels.data.tuning import BOX_SLOP, PARALLEL_EDGES, SECOND_FACE_SLOP, SPECULATIVE_MARGIN, TUMBLING_REACH
from rigsim.kernels.dynamics.constraint import BALL_BOX, BOX_EDGE, BOX_FACE, FLOOR
from rigsim.kernels.dynamics.scalar_vectors import (
    ORIGIN,
    UNIT,
    Axes,
    Vec3d,
    along,
    axes_of,
    cross,
    dot,
    into,
    narrowed,
    sign,
    vec3d,
    width_along,
)
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.frames import half_size_of

_CORNERS = 16
"""`polygon` has two halves of this many rows: x, y, z and a feature number."""


class BoxPair(NamedTuple):
    """Shape A as box B sees it."""

    shape_a: int
    shape_b: int
    centre: Vec3d
    axes: Axes
    travel: Vec3d
    """A's displacement over the frame."""
    half_a: Vec3d
    half_b: Vec3d
    reach: float
    """How near A's surface, or its axis if it is a capsule, must come."""


@scalar_kernel
def _pair_of(w: Arrays, lane: int, swapped: bool) -> BoxPair:
    i, j = (
        w.pending_pairs[SHAPE_B if swapped else SHAPE_A, lane],
        w.pending_pairs[SHAPE_A if swapped else SHAPE_B, lane],
    )
    a = w.world_shapes[w.pending_pairs[ROW_B if swapped else ROW_A, lane]]
    b = w.world_shapes[w.pending_pairs[ROW_A if swapped else ROW_B, lane]]
    frame, (x, y, z), time = axes_of(b.rotation), axes_of(a.rotation), frame_time(w)
    return BoxPair(
        i,
        j,
        into(frame, along(vec3d(a.centre), vec3d(b.centre), -1.0)),
        (into(frame, x), into(frame, y), into(frame, z)),
        into(frame, along(ORIGIN, along(vec3d(a.velocity), vec3d(b.velocity), -1.0), time)),
        half_size_of(w.shapes[i]),
        half_size_of(w.shapes[j]),
        w.speculative_distance[0] + a.radius + time * (np.float64(a.rotational_speed) + b.rotational_speed),
    )


@scalar_kernel
def _add(w: Arrays, m: BoxPair, kind: int, feature: int, point: Vec3d, direction: Vec3d, extent: float) -> None:
    contact = add_contact(w, kind, m.shape_a, m.shape_b, feature)
    contact.extent = extent
    for k in range(3):
        contact.point[k], contact.direction[k] = point[k], direction[k]


@scalar_kernel
def _passes(m: BoxPair, between: Vec3d, size: Vec3d, half_length: float) -> bool:
    """Say whether a piece of the capsule's axis, `between` away from a box of that half `size`, comes within reach."""
    span = (0.0, 1.0)
    for k in range(3):
        span = narrowed(span, between[k], m.travel[k], size[k] + abs(m.axes[0][k]) * half_length + m.reach)
    return span[0] <= span[1]


@scalar_kernel
def _capsule_and_box(w: Arrays, m: BoxPair) -> None:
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
def _separating_axis(m: BoxPair, number: int) -> tuple[Vec3d, float]:
    """Return one of the 15 axes (B's faces, A's faces, then pairs of edges) and the two boxes' width along it."""
    if number < 6:
        axis = UNIT[number] if number < 3 else m.axes[number - 3]
    else:
        axis = cross(m.axes[number // 3 - 2], UNIT[number % 3])
        length = np.sqrt(dot(axis, axis))
        if length < PARALLEL_EDGES:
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
def _nearest_face(m: BoxPair, face: int, side: float) -> tuple[int, float]:
    """Return the axis and the side of A's face that is turned most squarely to a face of B."""
    facing = 0
    for k in range(1, 3):
        if abs(m.axes[k][face]) > abs(m.axes[facing][face]):
            facing = k
    return facing, -side * sign(m.axes[facing][face])


@scalar_kernel
def _face_contacts(w: Arrays, m: BoxPair, face: int, time: float) -> None:
    """Clip A's nearest face to a face of B, as they will stand at that share of the frame."""
    centre = along(m.centre, m.travel, time)
    side = sign(centre[face])
    facing, towards = _nearest_face(m, face, side)
    i, j = (facing + 1) % 3, (facing + 2) % 3
    middle = along(centre, m.axes[facing], towards * m.half_a[facing])
    for corner in range(4):
        point = along(middle, m.axes[i], m.half_a[i] if corner in (1, 2) else -m.half_a[i])
        point = along(point, m.axes[j], m.half_a[j] if corner >= 2 else -m.half_a[j])
        w.polygon[corner, 0], w.polygon[corner, 1], w.polygon[corner, 2] = point
        w.polygon[corner, 3] = corner
    count = 4
    for plane in range(4):
        k = (face + 1 + plane // 2) % 3
        count = _clip(w, count, plane, k, m.half_b[k] + BOX_SLOP)
    for corner in range(count):
        point = w.polygon[corner, 0], w.polygon[corner, 1], w.polygon[corner, 2]
        if side * point[face] - m.half_b[face] < m.reach + abs(m.travel[face]):
            feature = int(w.polygon[corner, 3]) + 16 * (face + 3 * facing)
            own = into(m.axes, along(point, centre, -1.0))
            _add(w, m, BOX_FACE, feature, own, along(ORIGIN, UNIT[face], side), m.half_b[face])


@scalar_kernel
def _edge_contact(w: Arrays, m: BoxPair, number: int, time: float) -> None:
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
def _corner_contacts(w: Arrays, m: BoxPair, taken: int) -> None:
    """Add those of A's corners that may swing round onto the face of B that is turned to them.

    `taken` is the face of B that already has the contacts of A's nearest face, if any.
    """
    face, widest = 0, -np.inf
    for k in range(3):
        gap = abs(m.centre[k]) - _separating_axis(m, k)[1]
        if gap > widest:
            face, widest = k, gap
    side = sign(m.centre[face])
    facing, towards = _nearest_face(m, face, side)
    for corner in range(8):
        own, point = ORIGIN, m.centre
        for k in range(3):
            step = m.half_a[k] if corner >> k & 1 else -m.half_a[k]
            own, point = along(own, UNIT[k], step), along(point, m.axes[k], step)
        span = narrowed((0.0, 1.0), point[face], m.travel[face], m.half_b[face] + m.reach)
        for k in ((face + 1) % 3, (face + 2) % 3):
            span = span if abs(point[k] + 0.5 * m.travel[k]) < m.half_b[k] - BOX_SLOP else (1.0, 0.0)
        if span[0] <= span[1] and not (face == taken and sign(own[facing]) == towards):
            _add(w, m, BOX_FACE, 512 + 8 * face + corner, own, along(ORIGIN, UNIT[face], side), m.half_b[face])


@scalar_kernel
def _box_and_box(w: Arrays, m: BoxPair, lane: int) -> None:
    """Find when in the frame the boxes first meet, or else pass closest, and take the contacts of that moment."""
    near = hit = (0.0, 1.0)
    for number in range(15):
        axis, width = _separating_axis(m, number)
        start, rate = dot(axis, m.centre), dot(axis, m.travel)
        near, hit = narrowed(near, start, rate, width + m.reach), narrowed(hit, start, rate, width - BOX_SLOP)
    if near[0] > near[1]:
        return
    time = hit[0] if hit[0] <= hit[1] else 0.5 * (near[0] + near[1])
    centre, best, widest = along(m.centre, m.travel, time), 0, -np.inf
    for number in range(15):
        axis, width = _separating_axis(m, number)
        gap = abs(dot(axis, centre)) - width - (0.0 if number < 3 else SECOND_FACE_SLOP if number < 6 else BOX_SLOP)
        if gap > widest:
            best, widest = number, gap
    if best < 6:
        _face_contacts(w, _pair_of(w, lane, best >= 3), best % 3, time)
    else:
        _edge_contact(w, m, best, time)
    if m.reach > TUMBLING_REACH * min(min(m.half_a), min(m.half_b)) + SPECULATIVE_MARGIN:
        _corner_contacts(w, m, best)
        _corner_contacts(w, _pair_of(w, lane, True), best - 3)


@scalar_kernel
def collide_capsule_box(w: Arrays, lane: int, swapped: int) -> int:
    _capsule_and_box(w, _pair_of(w, lane, swapped > 0))
    return 0


@scalar_kernel
def collide_box_box(w: Arrays, lane: int, _: int) -> int:
    _box_and_box(w, _pair_of(w, lane, False), lane)
    return 0


@scalar_kernel
def collide_box_plane(w: Arrays, lane: int, _: int) -> int:
    """Add a contact for each of the box's four edges along its X."""
    index = w.pending_pairs[SHAPE_A, lane]
    shape = w.shapes[index]
    for edge in range(4):
        contact = add_contact(w, FLOOR, index, GROUND, edge)
        contact.point[1] = -shape.half_width if edge & 1 else shape.half_width
        contact.point[2] = -shape.half_height if edge & 2 else shape.half_height
    return 0
