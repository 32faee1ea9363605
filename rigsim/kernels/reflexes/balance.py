"""Standing by joint torques alone.

A leg that bears weight is aimed from where its hip is, but with the height and tilt that the pelvis should have, so
its drives' springs hold only those. The push that is wanted from the floor is added to each target, as torque over
stiffness. So the drives' caps, and any override, still hold.
"""

from __future__ import annotations

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import ANKLE, ASSISTED, FROM_STUMBLE, HIP
from rigsim.kernels.dynamics.scalar_rotations import (
    Quat4d,
    blended,
    from_turn,
    heading_of,
    inverse,
    quat4d,
    rotate,
    shortest_arc,
    times,
    turn_between,
    turned,
    unrotate,
)
from rigsim.kernels.dynamics.scalar_vectors import (
    DOWNWARDS,
    ORIGIN,
    Vec3d,
    add,
    along,
    cross,
    length_of,
    row_of,
    scaled,
    sub,
    vec3d,
)
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.limbs import (
    Bends,
    aim,
    attitude_of,
    bones_of,
    centre_of,
    corner,
    longest_leg,
    pitched,
    place_of,
    swung_round,
)
from rigsim.kernels.reflexes.senses import on_sole, support_for
from rigsim.kernels.reflexes.shaping import AHEAD, LEFT, UP, capped, clamped, eased, flat, mixed, outward
from rigsim.kernels.reflexes.springs import help_up
from rigsim.kernels.reflexes.stepping import helped, plan_steps, step_target, swing_path
from rigsim.kernels.reflexes.trunk import carry_trunk

_FRICTION = 0.55
"""The most that a foot is asked to push sideways, for each unit of weight."""


@scalar_kernel
def _leg(w: Arrays, number: int, side: int, pelvis: Quat4d, line: Vec3d, facing: Quat4d, foot: Quat4d) -> Bends:
    """Solve a leg whose hip is at `line` from its ankle, with its knee towards `facing`."""
    thigh_bone, shin_bone = bones_of(w, number, side)
    upper, lower = length_of(thigh_bone), length_of(shin_bone)
    span = clamped(length_of(line), 0.41 * (upper + lower), longest_leg(w, number, side))
    whole = times(facing, shortest_arc(UP, unrotate(facing, line)))
    thigh = times(whole, times(pitched(corner(upper, span, lower), -1.0), shortest_arc(thigh_bone, DOWNWARDS)))
    shin = times(whole, times(pitched(corner(lower, span, upper), 1.0), shortest_arc(shin_bone, DOWNWARDS)))
    return times(inverse(pelvis), thigh), times(inverse(thigh), shin), times(inverse(shin), foot)


@scalar_kernel
def _drive_leg(w: Arrays, number: int, side: int, now: Bends, then: Bends, point: Vec3d, force: Vec3d) -> None:
    """Aim a leg along two poses a frame apart, and have it bear its own weight and a force from the floor."""
    legs, gravity, mass, moment = w.figures[number].legs, w.senses[0].gravity, 0.0, ORIGIN
    ball = w.figures[number].balls[side]
    if ball >= 0:
        torque = unrotate(attitude_of(w, w.joint_figures[ball].parent), cross(sub(place_of(w, ball), point), force))
        pressing = clamped(torque[1] / max(w.joint_figures[ball].stiffness, 1e-9), 0.0, 0.3)
        aim(w, ball, from_turn(scaled(LEFT, pressing)), ORIGIN)
    for index in range(ANKLE, HIP - 1, -1):
        joint = legs[side, index]
        own, place = w.joint_figures[joint], sub(place_of(w, joint), point)
        mass += w.body_figures[own.child].mass
        moment = along(moment, sub(centre_of(w, own.child), point), w.body_figures[own.child].mass)
        torque = along(cross(place, force), cross(along(moment, place, -mass), UP), gravity)
        stiffness = np.float64(w.joint_settings[joint].drive_stiffness) * np.float64(w.drives[joint].strength)
        lead = capped(scaled(unrotate(attitude_of(w, own.parent), torque), 1.0 / max(own.stiffness, stiffness)), 1.0)
        spin = capped(scaled(turn_between(now[index], then[index]), w.frame_rate[0]), 15.0 / w.tunings[number].second)
        aim(w, joint, turned(now[index], lead), spin)


@scalar_kernel
def _hip_offset(w: Arrays, number: int, side: int) -> Vec3d:
    return vec3d(w.joint_figures[w.figures[number].legs[side, HIP]].anchor_b)


@scalar_kernel
def _clearing(w: Arrays, number: int, side: int, line: Vec3d) -> Vec3d:
    return scaled(swung_round(w, number, side, scaled(line, -1.0), line[2]), -1.0)


@scalar_kernel
def _swing(w: Arrays, number: int, side: int, target: Vec3d, normal: Vec3d) -> None:
    """The foot follows a path in the world, from the pelvis as it really moves."""
    senses, root, seconds = w.senses[0], w.bodies[w.playbacks[number].root], w.frame_seconds[0]
    facing, pelvis, offset = quat4d(senses.facing), quat4d(senses.attitude), _hip_offset(w, number, side)
    foot = times(shortest_arc(UP, normal), turned(facing, rotate(facing, scaled(LEFT, -w.tunings[number].toe_up))))
    line = sub(add(vec3d(senses.root), rotate(pelvis, offset)), swing_path(w, number, target, 0.0))
    now = _leg(w, number, side, pelvis, _clearing(w, number, side, line), facing, foot)
    pelvis, velocity = turned(pelvis, scaled(vec3d(root.spin), seconds)), vec3d(root.velocity)
    moved = along(vec3d(senses.root), sub(velocity, vec3d(w.reactions[number].support_velocity)), seconds)
    line = sub(add(moved, rotate(pelvis, offset)), swing_path(w, number, target, seconds))
    then = _leg(w, number, side, pelvis, _clearing(w, number, side, line), facing, foot)
    _drive_leg(w, number, side, now, then, target, ORIGIN)


@scalar_kernel
def _bear(w: Arrays, number: int, side: int, height: float, pelvis: Quat4d, point: Vec3d, force: Vec3d) -> None:
    """`height` is that wanted of the hips. The ankle keeps the sole flat, and leaves the shin free to lean."""
    senses, figure, k, seconds = w.senses[0], w.figures[number], w.tunings[number], w.frame_seconds[0]
    facing, normal = heading_of(shortest_arc(AHEAD, row_of(senses.aheads, side))), row_of(senses.normals, side)
    foot, line = times(shortest_arc(UP, normal), facing), sub(row_of(senses.hips, side), row_of(senses.ankles, side))
    tilt = rotate(pelvis, (0.0, outward(side) * figure.half_stance, 0.0))[2]
    rise = height + tilt - _ankle_height(w, number, side)
    stretch = min(length_of(along(flat(line), UP, rise)), longest_leg(w, number, side)) / length_of(line) - 1.0
    if w.reactions[number].is_touching[side] and stretch > 0.0:  # A leg that should bear little must not push.
        stretch *= min(k.firmness * force[2] / (senses.mass * senses.gravity), 1.0)
    line = scaled(line, 1.0 + stretch)
    velocity = sub(vec3d(w.bodies[w.playbacks[number].root].velocity), vec3d(w.reactions[number].support_velocity))
    moved = along(line, along(flat(velocity), UP, velocity[2] * k.give), seconds)
    now, then = _leg(w, number, side, pelvis, line, facing, foot), _leg(w, number, side, pelvis, moved, facing, foot)
    shin = w.joint_figures[figure.legs[side, ANKLE]].parent
    attitude, spin = attitude_of(w, shin), scaled(vec3d(w.bodies[shin].spin), seconds)
    attitude = turned(attitude, scaled(UP, k.yaw_hold * turn_between(attitude, times(foot, inverse(now[2])))[2]))
    spin = along(spin, UP, -k.yaw_hold * spin[2])
    ankle, later = times(inverse(attitude), foot), times(inverse(turned(attitude, spin)), foot)
    on_floor = (point[0], point[1], _floor_at(w, side, point))
    _drive_leg(w, number, side, (now[0], now[1], ankle), (then[0], then[1], later), on_floor, force)


@scalar_kernel
def _floor_at(w: Arrays, side: int, point: Vec3d) -> float:
    """Return the height of the plane that a foot is over, at a point."""
    (x, y, _), normal = sub(point, row_of(w.senses[0].soles, side)), row_of(w.senses[0].normals, side)
    return float(w.senses[0].floors[side] - (x * normal[0] + y * normal[1]) / normal[2])


@scalar_kernel
def _ankle_height(w: Arrays, number: int, side: int) -> float:
    """Return that of a foot that is flat on its floor."""
    depth = w.figures[number].soles[side, 3] / w.senses[0].normals[side, 2]
    return float(_floor_at(w, side, row_of(w.senses[0].ankles, side)) + depth)


@scalar_kernel
def _hip_height(w: Arrays, number: int, share: float, target: Vec3d) -> float:
    """Return how high the hips should be: as in the pose, but no higher than the legs reach. They rise slowly."""
    senses, figure, reaction, k = w.senses[0], w.figures[number], w.reactions[number], w.tunings[number]
    rest = w.playbacks[number].origin[2] + np.float64(w.root_aims[number].arm[2]) - w.playbacks[number].sole
    lowered = clamped(rest - senses.clip_height, 0.0, 0.3 * k.metre) + k.crouch * reaction.alertness
    height = senses.floors[0] + (senses.floors[1] - senses.floors[0]) * share + figure.hip_height - lowered
    for side in range(2):
        is_swinging, leg = side == reaction.swing - 1, longest_leg(w, number, side)
        ankle = target if is_swinging else along(flat(row_of(senses.ankles, side)), UP, _ankle_height(w, number, side))
        span = length_of(flat(sub(ankle, row_of(senses.hips, side))))
        drop = max(height - ankle[2] - np.sqrt(max(leg * leg - span * span, 0.55 * leg * leg)), 0.0)
        if is_swinging:
            phase = reaction.step_clock / reaction.step_time
            descent = max(senses.floors[1 - side] + figure.soles[side, 3] - target[2], 0.0)
            sink = k.sink + (k.late_sink - k.sink) * eased((phase - k.sink_onset) / 0.4)
            height -= descent * min(k.descend * phase, 1.0) + max(drop - descent, 0.0) * sink
            height -= k.groping * max(phase - 1.0, 0.0)
        elif not reaction.swing:
            height -= drop
    hips = 0.5 * (senses.hips[0, 2] + senses.hips[1, 2])
    reaction.hip_height = min(height, max(reaction.hip_height + k.rising * w.frame_seconds[0], hips))
    return float(reaction.hip_height)


@scalar_kernel
def keep_balance(w: Arrays, number: int, _: int) -> int:
    reaction, senses, k = w.reactions[number], w.senses[0], w.tunings[number]
    if not reaction.has_felt:  # It does not yet know what it stands on.
        return 0
    goal, capture = plan_steps(w, number), vec3d(senses.capture)
    change = 4.0 if reaction.swing and not reaction.is_tidying else -1.2
    reaction.alertness = clamped(reaction.alertness + change * w.frame_seconds[0] / k.second, 0.0, 1.0)

    gain = k.stand_gain + (k.alert_gain - k.stand_gain) * reaction.alertness
    share, left, right = support_for(w, number, mixed(capture, goal, -gain), 1.0)
    target, normal = goal, UP
    if reaction.swing:
        share, left = 2.0 - reaction.swing, on_sole(w, number, 2 - reaction.swing, capture, 1.0)
        right, (target, normal) = left, step_target(w, number)
    lean = scaled(flat(sub(vec3d(senses.centre), mixed(left, right, share))), 1.0 / max(senses.height, 0.4 * k.metre))
    weight = senses.mass * senses.gravity * (k.heave if reaction.swing else 1.0)
    force = scaled(add(capped(lean, _FRICTION), UP), weight)

    pelvis, aid = carry_trunk(w, number), helped(w, number)
    if reaction.recovering == FROM_STUMBLE and w.figures[number].has & ASSISTED:
        aid = 1.0 - k.slack * min(reaction.daze, 1.0)
    if aid > 0.0:
        help_up(w, number, aid, pelvis, ORIGIN, 0.0, 1.0)
    pelvis, height = blended(quat4d(senses.attitude), pelvis, k.level), _hip_height(w, number, share, target)
    for side in range(2):
        if side == reaction.swing - 1:
            _swing(w, number, side, target, normal)
        else:
            own = share if side else 1.0 - share
            _bear(w, number, side, height, pelvis, right if side else left, scaled(force, own))
    return 0
