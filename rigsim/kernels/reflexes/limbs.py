"""Reading a figure's bodies, and aiming its drives, in rig space.

A joint's *bend* is its child's attitude in its parent's: no rotation in the rest pose, whatever the joint's frames.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import HIP, KNEE, LEG
from rigsim.kernels.dynamics.scalar_rotations import (
    Quat4d,
    from_turn,
    inverse,
    put_quat,
    quat4d,
    rotate,
    times,
    turn_between,
    turned,
)
from rigsim.kernels.dynamics.scalar_vectors import Vec3d, add, along, dot, length_of, put, scaled, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.shaping import LEFT, UP, clamped, flat, outward

Bends: TypeAlias = tuple[Quat4d, Quat4d, Quat4d]
"""Of a hip, a knee and an ankle."""


@scalar_kernel
def bones_of(w: Arrays, number: int, side: int) -> tuple[Vec3d, Vec3d]:
    """Return a thigh and a shin, from top to bottom."""
    legs = w.figures[number].legs
    return vec3d(w.joint_figures[legs[side, HIP]].bone), vec3d(w.joint_figures[legs[side, KNEE]].bone)


@scalar_kernel
def longest_leg(w: Arrays, number: int, side: int) -> float:
    """Return the most that a leg is stretched to. It is never quite straight, so its knee knows which way to bend."""
    thigh, shin = bones_of(w, number, side)
    return float((1.0 - w.tunings[number].knee_slack) * (length_of(thigh) + length_of(shin)))


@scalar_kernel
def shortest_leg(w: Arrays, number: int, side: int) -> float:
    """Return how short a leg can be made, by its knee's present limits."""
    knee, (thigh, shin) = w.figures[number].legs[side, KNEE], bones_of(w, number, side)
    settings, way = w.joint_settings[knee], rotate(quat4d(w.joint_figures[knee].into), LEFT)[1]
    most = np.float64(settings.angular_max[1]) if way > 0.0 else -np.float64(settings.angular_min[1])
    return float(length_of(add(thigh, rotate(from_turn(scaled(LEFT, clamped(most, 0.0, 3.0))), shin))))


@scalar_kernel
def swung_round(w: Arrays, number: int, side: int, line: Vec3d, room: float) -> Vec3d:
    """Return a way from hip to ankle that a stiff knee can make. It goes outwards rather than over `room` down."""
    shortest, across = shortest_leg(w, number, side), flat(line)
    if length_of(line) >= shortest:
        return line
    drop = min(np.sqrt(shortest * shortest - dot(across, across)), room)
    out = rotate(quat4d(w.senses[0].facing), scaled(LEFT, outward(side)))
    aside = dot(across, out)
    wider = np.sqrt(aside * aside + max(shortest * shortest - drop * drop - dot(across, across), 0.0))
    return along(along(across, out, min(wider - abs(aside), 0.3 * shortest)), UP, -drop)


@scalar_kernel
def centre_of(w: Arrays, body: int) -> Vec3d:
    return add(vec3d(w.bodies[body].position), vec3d(w.bodies[body].position_rest))


@scalar_kernel
def attitude_of(w: Arrays, body: int) -> Quat4d:
    return times(quat4d(w.bodies[body].rotation), quat4d(w.body_figures[body].to_attitude))


@scalar_kernel
def place_of(w: Arrays, joint: int) -> Vec3d:
    own = w.joint_figures[joint]
    return add(centre_of(w, own.child), rotate(attitude_of(w, own.child), vec3d(own.anchor_a)))


@scalar_kernel
def target_for(w: Arrays, joint: int, bend: Quat4d) -> Quat4d:
    own = w.joint_figures[joint]
    return times(quat4d(own.into), times(bend, quat4d(own.out_of)))


@scalar_kernel
def bend_for(w: Arrays, joint: int, target: Quat4d) -> Quat4d:
    own = w.joint_figures[joint]
    return times(inverse(quat4d(own.into)), times(target, inverse(quat4d(own.out_of))))


@scalar_kernel
def present_target(w: Arrays, joint: int) -> Quat4d:
    """Return the target at which a joint's drive would give nothing."""
    own = w.joint_figures[joint]
    return target_for(w, joint, times(inverse(attitude_of(w, own.parent)), attitude_of(w, own.child)))


@scalar_kernel
def aim(w: Arrays, joint: int, bend: Quat4d, spin: Vec3d) -> None:
    put_quat(w.drives[joint].rotation, target_for(w, joint, bend))
    put(w.drives[joint].spin, rotate(quat4d(w.joint_figures[joint].into), spin))


@scalar_kernel
def add_bend(w: Arrays, joint: int, turn: Vec3d) -> None:
    """Turn a drive's target further, about the axes of its parent in the rest pose."""
    rotation = w.drives[joint].rotation
    put_quat(rotation, turned(quat4d(rotation), rotate(quat4d(w.joint_figures[joint].into), turn)))


@scalar_kernel
def pitched(cosine: float, way: float) -> Quat4d:
    """Return the rotation about ±Y whose angle has this cosine."""
    cosine = clamped(cosine, -1.0, 1.0)
    return 0.0, way * np.sqrt(0.5 - 0.5 * cosine), 0.0, np.sqrt(0.5 + 0.5 * cosine)


@scalar_kernel
def corner(side: float, other_side: float, opposite: float) -> float:
    """Return the cosine of the angle between two sides of a triangle."""
    return (side * side + other_side * other_side - opposite * opposite) / (2.0 * side * other_side)


@scalar_kernel
def flinch(w: Arrays, number: int, weakening: float) -> None:
    """Slacken all but the legs while it is dazed, or a hit would hardly show."""
    playback, daze = w.playbacks[number], min(2.0 * w.reactions[number].daze, 1.0)
    for joint in range(playback.first_joint, playback.last_joint if daze > 0.0 else 0):
        if w.joint_figures[joint].part != LEG:
            w.drives[joint].strength = np.float64(w.drives[joint].strength) / (1.0 + weakening * daze * daze)


@scalar_kernel
def rein_in(w: Arrays, number: int) -> None:
    """Keep each target near its joint, and brake a fast limb. One that was pinned would lash out as it came free."""
    k = w.tunings[number]
    for joint in range(w.playbacks[number].first_joint, w.playbacks[number].last_joint):
        present, drive, child = present_target(w, joint), w.drives[joint], w.bodies[w.joint_figures[joint].child]
        lead = turn_between(present, quat4d(drive.rotation))
        speed = length_of(vec3d(child.velocity)) + 0.25 * k.metre * length_of(vec3d(child.spin))
        share = min(k.rein / (length_of(lead) + 1e-30), 1.0) * clamped(2.5 - 2.5 * speed / k.limb_speed, 0.0, 1.0)
        if share < 1.0:
            put_quat(drive.rotation, turned(present, scaled(lead, share)))
            put(drive.spin, scaled(vec3d(drive.spin), share))
