"""The legs under a clip: each is bent so that its foot meets its own floor, and clears it while it swings."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from rigsim.kernels.data.animation import ON_FLOOR
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import ANKLE, ASSISTED, HIP, KNEE
from rigsim.kernels.dynamics.scalar_rotations import (
    Quat4d,
    blended,
    from_turn,
    heading_of,
    inverse,
    put_quat,
    quat4d,
    rotate,
    shortest_arc,
    times,
    turn_between,
    turn_of,
    turned,
)
from rigsim.kernels.dynamics.scalar_vectors import (
    ORIGIN,
    Vec3d,
    add,
    along,
    dot,
    length_of,
    put,
    put_row,
    row_of,
    scaled,
    sub,
    vec3d,
)
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.course import stumble_of, travelling
from rigsim.kernels.reflexes.limbs import (
    Bends,
    bend_for,
    bones_of,
    corner,
    longest_leg,
    pitched,
    shortest_leg,
    swung_round,
    target_for,
)
from rigsim.kernels.reflexes.senses import find_floor
from rigsim.kernels.reflexes.shaping import LEFT, UP, capped, clamped, flat, mixed

Pose: TypeAlias = tuple[Vec3d, Quat4d]
_LEVEL = 1e-4
"""m: a floor that is nearer than this to the clip's own changes nothing."""


@scalar_kernel
def _ankle_of(w: Arrays, number: int, side: int, root: Pose, hip: Quat4d, knee: Quat4d) -> tuple[Vec3d, Vec3d]:
    """Return where some bends put a hip, and the way from there to the ankle."""
    thigh, shin = bones_of(w, number, side)
    start = add(root[0], rotate(root[1], vec3d(w.joint_figures[w.figures[number].legs[side, HIP]].anchor_b)))
    return start, rotate(times(root[1], hip), add(thigh, rotate(knee, shin)))


@scalar_kernel
def _reach(w: Arrays, number: int, side: int, root: Pose, bends: Bends, ankle: Vec3d, foot: Quat4d) -> Bends:
    """Change a leg's bends as little as puts its foot in a place."""
    (thigh, shin), (start, line) = bones_of(w, number, side), _ankle_of(w, number, side, root, bends[0], bends[1])
    upper, lower, wanted = length_of(thigh), length_of(shin), sub(ankle, start)
    span = min(length_of(wanted), max(length_of(line), longest_leg(w, number, side)))
    span = max(span, shortest_leg(w, number, side))
    change = times(pitched(-corner(upper, lower, span), 1.0), pitched(-corner(upper, lower, length_of(line)), -1.0))
    knee = times(change, bends[1])
    whole = times(shortest_arc(_ankle_of(w, number, side, root, bends[0], knee)[1], wanted), times(root[1], bends[0]))
    return times(inverse(root[1]), whole), knee, times(inverse(times(whole, knee)), foot)


@scalar_kernel
def _look_down(w: Arrays, number: int, side: int, ankle: Vec3d, foot: Quat4d, onward: Vec3d) -> tuple[float, Vec3d]:
    """Return by how much the floor is above the clip's own at an ankle, and the turn from that one's normal to its.

    It is the higher of those under the heel and ahead of the toe, each continued as a plane.
    """
    reaction, soles, senses, k = w.reactions[number], w.figures[number].soles, w.senses[0], w.tunings[number]
    up = rotate(quat4d(w.root_aims[number].facing), UP)
    is_looking = w.clocks[number].footing == ON_FLOOR and not w.playbacks[number].climbs and up[2] > 0.5
    level = senses.clip_floor - dot(flat(sub(ankle, vec3d(senses.clip_root))), up) / max(up[2], 0.5)
    height, slope = -np.inf, up
    for offset in (rotate(foot, (soles[side, 0], 0.0, 0.0)), add(rotate(foot, (soles[side, 1], 0.0, 0.0)), onward)):
        if is_looking:
            x, y, _ = add(ankle, offset)
            floor, normal = find_floor(w, number, (x, y, level), 0.5 * k.metre, 0.5 * k.metre)
            floor += dot(flat(offset), normal) / normal[2]
            height, slope = (floor, normal) if floor > height else (height, slope)
    share = min(k.tread_rate * w.frame_seconds[0], 1.0) if reaction.is_treading else 1.0
    reaction.floors[side] += ((height if height > -np.inf else level) - reaction.floors[side]) * share
    put_row(reaction.slopes, side, mixed(row_of(reaction.slopes, side), turn_of(shortest_arc(up, slope)), share))
    return reaction.floors[side] - level, row_of(reaction.slopes, side)


@scalar_kernel
def _aimed_from(w: Arrays, number: int, dip: float, swinging: float) -> Pose:
    """Return the root's pose that a leg is solved from.

    From where the root should be, a standing leg pushes it there. From where it is, a swinging foot keeps its path.
    """
    senses, body, k, seconds = w.senses[0], w.bodies[w.playbacks[number].root], w.tunings[number], w.frame_seconds[0]
    wanted, standing = along(vec3d(senses.clip_root), UP, -dip), (1.0 - swinging) * travelling(w, number)
    moving = sub(vec3d(body.velocity), vec3d(w.reactions[number].support_velocity))
    error = sub(along(vec3d(senses.root), moving, seconds), wanted)
    sinking = senses.velocity[2] - senses.clip_velocity[2]
    height = error[2] * (k.swing_height * swinging - k.push * standing) - sinking * k.push_damping * standing
    place = along(along(wanted, flat(error), k.stance_truth * standing + k.swing_truth * swinging), UP, height)
    attitude = turned(quat4d(senses.attitude), scaled(vec3d(body.spin), seconds))
    return place, blended(quat4d(senses.clip_attitude), attitude, k.stance_turn * standing + k.swing_turn * swinging)


@scalar_kernel
def _time_swing(w: Arrays, number: int, side: int, footfall: Vec3d) -> Vec3d:
    """Follow how far a foot counts as swinging, and return its velocity in the clip. One that slips back is planted."""
    reaction, k, onward = w.reactions[number], w.tunings[number], flat(vec3d(w.senses[0].clip_velocity))
    moved = sub(footfall, row_of(reaction.footfalls, side)) if reaction.is_treading else ORIGIN
    velocity = capped(along(onward, flat(moved), w.frame_rate[0]), 8.0 * k.metre / k.second)
    put_row(reaction.footfalls, side, footfall)
    backwards = max(-dot(velocity, onward), 0.0) / max(length_of(onward), 0.3 * k.metre / k.second)
    speed = length_of(velocity) - 2.0 * backwards - k.swing_share * length_of(onward)
    swinging = clamped((speed - k.swing_speed) / k.swing_range, 0.0, 1.0)
    reaction.swinging[side] += (swinging - reaction.swinging[side]) * min(k.swing_rate * w.frame_seconds[0], 1.0)
    return velocity


@scalar_kernel
def _footing(w: Arrays, number: int, side: int, velocity: Vec3d) -> Vec3d:
    """Return how far from the clip a foot goes: back against its sliding, or up and to where the body stumbles."""
    reaction, k, seconds = w.reactions[number], w.tunings[number], w.frame_seconds[0]
    swinging, held = reaction.swinging[side], row_of(reaction.holds, side) if reaction.is_treading else ORIGIN
    held = scaled(held, 1.0 - min((1.0 / k.second + k.release * swinging) * seconds, 1.0))
    held = capped(along(held, velocity, -k.grip * (1.0 - swinging) * seconds), 0.25 * k.metre)
    put_row(reaction.holds, side, held)
    return along(held, along(capped(scaled(stumble_of(w), k.catch), 0.3 * k.metre), UP, k.clearance), swinging)


@scalar_kernel
def _limp(w: Arrays, number: int, side: int, root: Pose, ankle: Vec3d, foot: Quat4d) -> Pose:
    """A leg whose knee cannot bend enough swings round outwards, with its toes up."""
    figure, reaction, k = w.figures[number], w.reactions[number], w.tunings[number]
    hip = add(root[0], rotate(root[1], vec3d(w.joint_figures[figure.legs[side, HIP]].anchor_b)))
    line, room = sub(ankle, hip), w.senses[0].hips[side, 2] - reaction.floors[side] - figure.soles[side, 3] - k.limp
    share = clamped((shortest_leg(w, number, side) - length_of(line)) / (0.02 * k.metre), 0.0, 1.0)
    share *= min(2.0 * reaction.swinging[side], 1.0)
    if share == 0.0:
        return ankle, foot
    lifted = times(heading_of(foot), from_turn(scaled(LEFT, -0.25)))
    return add(hip, mixed(line, swung_round(w, number, side, line, room), share)), blended(foot, lifted, share)


@scalar_kernel
def _tread(w: Arrays, number: int, side: int, dip: float) -> None:
    figure, reaction, senses, k = w.figures[number], w.reactions[number], w.senses[0], w.tunings[number]
    legs, root = figure.legs, (vec3d(senses.clip_root), quat4d(senses.clip_attitude))
    hip = bend_for(w, legs[side, HIP], quat4d(w.joint_aims[legs[side, HIP]].aim))
    knee = bend_for(w, legs[side, KNEE], quat4d(w.joint_aims[legs[side, KNEE]].aim))
    bends = hip, knee, bend_for(w, legs[side, ANKLE], quat4d(w.joint_aims[legs[side, ANKLE]].aim))
    start, line = _ankle_of(w, number, side, root, hip, knee)
    ankle, foot = add(start, line), times(times(root[1], hip), times(knee, bends[2]))
    velocity = _time_swing(w, number, side, sub(ankle, root[0]))
    swinging = reaction.swinging[side]
    if figure.has & ASSISTED:
        root, ankle = _aimed_from(w, number, dip, swinging), add(ankle, _footing(w, number, side, velocity))
        foot = times(foot, from_turn(scaled(LEFT, -k.swing_toe * swinging)))
    place, ahead = mixed(row_of(senses.ankles, side), ankle, swinging), scaled(velocity, k.foresight * swinging)
    rise, slope = _look_down(w, number, side, place, foot, ahead)
    is_level = not figure.has & ASSISTED and abs(rise) + length_of(slope) * k.metre < _LEVEL
    ankle = along(ankle, UP, rise)
    if figure.has & ASSISTED:
        ankle, foot = _limp(w, number, side, root, ankle, foot)
    bent = _reach(w, number, side, root, bends, ankle, turned(foot, slope))
    for index in range(3):
        joint, row = legs[side, index], 3 * side + index
        turn = ORIGIN if is_level else turn_between(quat4d(w.joint_aims[joint].aim), target_for(w, joint, bent[index]))
        before, drive = row_of(reaction.bends, row) if reaction.is_treading else turn, w.drives[joint]
        put_row(reaction.bends, row, turn)
        if dot(turn, turn) + dot(before, before) > 0.0:
            put_quat(drive.rotation, turned(quat4d(drive.rotation), before))
            put(drive.spin, add(vec3d(drive.spin), capped(scaled(sub(turn, before), w.frame_rate[0]), 15.0 / k.second)))


@scalar_kernel
def dip_of(w: Arrays, number: int) -> float:
    """Return how much lower than in its clip an assisted root goes, so that the lower foot reaches its floor."""
    reaction, k = w.reactions[number], w.tunings[number]
    return float(k.settle + k.dip * abs(reaction.floors[0] - reaction.floors[1]) if reaction.is_treading else 0.0)


@scalar_kernel
def tread(w: Arrays, number: int, dip: float) -> None:
    for side in range(2):
        _tread(w, number, side, dip)
    reaction, fading = w.reactions[number], w.frame_seconds[0] / w.tunings[number].second
    reaction.striding = max(reaction.striding - fading, reaction.swinging[0], reaction.swinging[1])
    reaction.is_treading = 1
