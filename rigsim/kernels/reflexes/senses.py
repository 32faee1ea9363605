"""What a character knows as a frame begins: its motion as a whole, its clip, its feet, and the floor."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import ANKLE, HIP
from rigsim.kernels.dynamics.scalar_rotations import heading_of, put_quat, quat4d, rotate, shortest_arc, times
from rigsim.kernels.dynamics.scalar_vectors import (
    DOWNWARDS,
    ORIGIN,
    Vec3d,
    add,
    along,
    cross,
    dot,
    length_of,
    put,
    put_row,
    row_of,
    scaled,
    sub,
    unit,
    vec3d,
)
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.clips import rotation_at, track_at
from rigsim.kernels.reflexes.limbs import attitude_of, centre_of, place_of
from rigsim.kernels.reflexes.shaping import AHEAD, LEFT, UP, clamped, flat, mixed
from rigsim.kernels.spatial.footing import sole_level
from rigsim.kernels.spatial.queries import floor_beneath
from rigsim.kernels.spatial.root_path import key_of, offset_of

_STEEPEST = 0.6
"""The least Z of the normal of a floor that a sole is laid along."""


@scalar_kernel
def find_floor(w: Arrays, number: int, point: Vec3d, above: float, below: float) -> tuple[float, Vec3d]:
    """Return the height and normal of the floor, from so far above a point to so far below. With none, −∞."""
    scene = w.clusters[w.playbacks[number].cluster].scene_id
    distance, normal, _ = floor_beneath(w, scene, along(point, UP, above), DOWNWARDS, above + below)
    if distance == 0.0:  # inside a wall
        return -np.inf, UP
    return point[2] + above - distance, normal if normal[2] > _STEEPEST else UP


@scalar_kernel
def floor_for_sole(
    w: Arrays, number: int, middle: Vec3d, half: Vec3d, above: float, below: float
) -> tuple[float, Vec3d]:
    """Return the plane that a sole would lie in. It bridges bumps; and over an edge, it rests on the upper side."""
    heel, heel_normal = find_floor(w, number, sub(middle, half), above, below)
    toe, toe_normal = find_floor(w, number, add(middle, half), above, below)
    if not abs(toe - heel) < 1.3 * length_of(half):
        height, normal, end = (toe, toe_normal, 1.0) if toe > heel else (heel, heel_normal, -1.0)
        return height + end * dot(half, normal) / normal[2], normal
    lengthwise, normal = unit(along(half, UP, 0.5 * (toe - heel))), add(heel_normal, toe_normal)
    return 0.5 * (heel + toe), unit(along(normal, lengthwise, -dot(normal, lengthwise)))


@scalar_kernel
def sense_clip(w: Arrays, number: int) -> None:
    playback, clock, root, senses = w.playbacks[number], w.clocks[number], w.root_aims[number], w.senses[0]
    track, since_key = track_at(w, number, clock.time)
    track, key = track + playback.last_joint - playback.first_joint, w.keys[key_of(w, number)]
    facing, speed = quat4d(root.facing), playback.speed * (1.0 - clock.drag)
    put_quat(senses.posed, rotation_at(w, track, since_key))
    attitude, offset = times(facing, quat4d(senses.posed)), add(offset_of(w, number), vec3d(playback.origin))
    arm, spin = rotate(attitude, vec3d(root.arm)), rotate(facing, scaled(vec3d(w.tracks[track].spin), speed))
    put(senses.clip_root, add(add(vec3d(clock.anchor), rotate(facing, offset)), arm))
    put(senses.clip_velocity, add(rotate(facing, scaled(vec3d(key.velocity), speed)), cross(spin, arm)))
    senses.clip_velocity[2] += clock.climb
    put(senses.clip_spin, spin)
    put_quat(senses.clip_attitude, attitude)
    senses.clip_height, senses.clip_floor = offset[2] + arm[2] - playback.sole, sole_level(w, number) - clock.hover


@scalar_kernel
def _sense_foot(w: Arrays, number: int, side: int) -> None:
    """`clearances` gets the height of the sole's lower end, in the floor's plane under its middle."""
    figure, senses, k = w.figures[number], w.senses[0], w.tunings[number]
    heel, toe, depth = figure.soles[side, 0], figure.soles[side, 1], figure.soles[side, 3]
    ankle = place_of(w, figure.legs[side, ANKLE])
    attitude = attitude_of(w, w.joint_figures[figure.legs[side, ANKLE]].child)
    ahead = unit(cross(rotate(attitude, LEFT), UP))
    sole = along(ankle, ahead, heel + (toe - heel) * k.sole_middle)
    floor, normal = floor_for_sole(w, number, sole, scaled(ahead, 0.4 * (toe - heel)), 0.25 * k.metre, 0.6 * k.metre)
    lowest = np.inf
    for end in (heel, toe):
        lowest = min(lowest, dot(sub(add(ankle, rotate(attitude, (end, 0.0, -depth))), flat(sole)), normal) / normal[2])
    put_row(senses.hips, side, place_of(w, figure.legs[side, HIP]))
    put_row(senses.ankles, side, ankle)
    put_row(senses.soles, side, flat(sole))
    put_row(senses.aheads, side, ahead)
    put_row(senses.normals, side, normal)
    senses.floors[side], senses.clearances[side] = max(floor, lowest - 0.6 * k.metre), lowest


@scalar_kernel
def _sense_feet(w: Arrays, number: int) -> None:
    """A foot that touches something well above its floor is on an edge, or on a body that is taken to be level."""
    reaction, senses, level = w.reactions[number], w.senses[0], np.inf
    for side in range(2):
        _sense_foot(w, number, side)
        if (
            reaction.is_touching[side]
            and senses.clearances[side] - senses.floors[side] > 0.03 * w.tunings[number].metre
        ):
            level = min(level, senses.clearances[side])
            senses.floors[side] = senses.clearances[side]
            put_row(senses.normals, side, UP)
    if reaction.is_grounded:
        reaction.is_raised = 0
    elif level < np.inf:
        reaction.is_raised, reaction.raised_level = 1, level
    for side in range(2):
        if reaction.is_raised and senses.floors[side] < reaction.raised_level:
            senses.floors[side] = min(reaction.raised_level, senses.clearances[side])
            put_row(senses.normals, side, UP)
        senses.clearances[side] -= senses.floors[side]


@scalar_kernel
def on_sole(w: Arrays, number: int, side: int, point: Vec3d, boldness: float) -> Vec3d:
    """Return the nearest point to another that a foot can press on.

    With a `boldness` of 1 the sole counts as larger than it is. Asking for that rocks the foot and swings the trunk,
    which helps for a moment.
    """
    soles, senses, k = w.figures[number].soles, w.senses[0], w.tunings[number]
    middle, ahead = row_of(senses.soles, side), row_of(senses.aheads, side)
    length = (soles[side, 1] - soles[side, 0]) * (k.sure_length + (k.sole_length - k.sure_length) * boldness)
    left, width = cross(UP, ahead), soles[side, 2] * (1.0 + (k.sole_width - 1.0) * boldness)
    forward, sideways = dot(sub(point, middle), ahead), dot(sub(point, middle), left)
    return along(along(middle, ahead, clamped(forward, -length, length)), left, clamped(sideways, -width, width))


@scalar_kernel
def support_for(w: Arrays, number: int, point: Vec3d, boldness: float) -> tuple[float, Vec3d, Vec3d]:
    """Return the nearest that both feet can press to a point: the right one's share, and where each presses."""
    left, right, share = row_of(w.senses[0].soles, 0), row_of(w.senses[0].soles, 1), 0.5
    for rounds_left in range(3, -1, -1):  # Each moves both feet's points by what is still missing.
        span = sub(right, left)
        share = clamped(dot(sub(point, left), span) / (dot(span, span) + 1e-12), 0.0, 1.0)
        missing = sub(point, mixed(left, right, share))
        if not rounds_left or (rounds_left < 3 and dot(missing, missing) < 1e-10):
            break
        left = on_sole(w, number, 0, add(left, missing), boldness)
        right = on_sole(w, number, 1, add(right, missing), boldness)
    return share, left, right


@scalar_kernel
def beyond_support(w: Arrays, number: int, boldness: float) -> Vec3d:
    """Return the way from the support to the capture point."""
    share, left, right = support_for(w, number, vec3d(w.senses[0].capture), boldness)
    return sub(vec3d(w.senses[0].capture), mixed(left, right, share))


@scalar_kernel
def _sense_whole(w: Arrays, root: int) -> Vec3d:
    """Find the centre of mass and its velocity, and return the angular momentum about it for each kilogram."""
    senses, origin, body = w.senses[0], centre_of(w, root), root
    mass, moment, momentum, turning = 0.0, ORIGIN, ORIGIN, ORIGIN
    while body:
        own, arm, velocity = w.members[body].mass, sub(centre_of(w, body), origin), vec3d(w.bodies[body].velocity)
        mass, moment, momentum = mass + own, along(moment, arm, own), along(momentum, velocity, own)
        turning, body = along(turning, cross(arm, velocity), own), w.members[body].next
    senses.mass, share = mass, 1.0 / max(mass, 1e-30)
    put(senses.centre, along(origin, moment, share))
    put(senses.velocity, scaled(momentum, share))
    return scaled(along(turning, cross(moment, momentum), -share), share)


@scalar_kernel
def sense(w: Arrays, number: int) -> None:
    """Fill `senses`. The capture point is where the centre of pressure would have to be, for the body to stop."""
    figure, reaction, playback, senses = w.figures[number], w.reactions[number], w.playbacks[number], w.senses[0]
    cluster, k = w.clusters[playback.cluster], w.tunings[number]
    turning = _sense_whole(w, playback.root)
    centre, velocity = vec3d(senses.centre), sub(vec3d(senses.velocity), vec3d(reaction.support_velocity))
    put(senses.velocity, velocity)
    put(senses.root, centre_of(w, playback.root))
    put_quat(senses.attitude, attitude_of(w, playback.root))
    sense_clip(w, number)
    senses.gravity = max(-np.float64(w.scene_parameters[cluster.scene_id].gravity[2]), 1e-3)
    senses.height = figure.hip_height
    if figure.has_legs:
        _sense_feet(w, number)
        stance = 0.5 if not reaction.swing else 2.0 - reaction.swing
        senses.height = centre[2] - senses.floors[0] - (senses.floors[1] - senses.floors[0]) * stance
    height = max(senses.height, 0.4 * k.metre)
    senses.omega = np.sqrt(senses.gravity / height)
    capture = flat(along(centre, along(velocity, cross(turning, UP), k.spin_share / height), 1.0 / senses.omega))
    put(senses.capture, capture)
    if figure.has_legs:
        put(senses.excess, beyond_support(w, number, 1.0))
        put_quat(
            senses.facing, heading_of(shortest_arc(AHEAD, add(row_of(senses.aheads, 0), row_of(senses.aheads, 1))))
        )
