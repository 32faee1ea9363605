"""Breaking a fall: the hands reach for the landing, the head is held away from it, and the legs fold."""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import ELBOW, LEG, SHOULDER
from rigsim.kernels.dynamics.scalar_rotations import (
    blended,
    from_turn,
    put_quat,
    quat4d,
    rotate,
    shortest_arc,
    turn_of,
    unrotate,
)
from rigsim.kernels.dynamics.scalar_vectors import DOWNWARDS, ORIGIN, along, put, scaled, sub, unit, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.limbs import attitude_of, centre_of
from rigsim.kernels.reflexes.senses import find_floor
from rigsim.kernels.reflexes.shaping import AHEAD, LEFT, clamped, eased, flat, outward

_FORWARD, _BACKWARD, _LEFT, _RIGHT, _LYING = range(5)
"""The keys of the clip `brace`."""


@scalar_kernel
def _reach_out(w: Arrays, number: int, side: int, height: float) -> None:
    """Aim an upper arm at the landing, by a swing that is within a shoulder's range."""
    figure, k, out = w.figures[number], w.tunings[number], outward(side)
    shoulder = w.joint_figures[figure.arms[side, SHOULDER]]
    way = along(DOWNWARDS, vec3d(w.reactions[number].way), k.arm_reach * clamped(height / k.metre, 0.3, 1.2))
    way = along(way, rotate(attitude_of(w, figure.chest), LEFT), out * k.arm_spread)
    _, y, z = turn_of(
        shortest_arc(AHEAD, rotate(quat4d(shoulder.into), unrotate(attitude_of(w, shoulder.parent), way)))
    )
    swing = (0.0, clamped(y - 0.5 * k.arm_bend, -0.85, 2.2), out * clamped(out * z, -1.9, 0.3))
    put_quat(w.drives[figure.arms[side, SHOULDER]].rotation, from_turn(swing))
    put_quat(w.drives[figure.arms[side, ELBOW]].rotation, from_turn(scaled(LEFT, k.arm_bend)))


@scalar_kernel
def brace(w: Arrays, number: int, _: int) -> int:
    """It lies down before it relaxes: going limp on all fours would drop the head."""
    figure, reaction, playback = w.figures[number], w.reactions[number], w.playbacks[number]
    senses, k, chest = w.senses[0], w.tunings[number], centre_of(w, figure.chest)
    height = min(chest[2] - find_floor(w, number, chest, 0.0, 2.0 * k.metre)[0], 2.0 * k.metre)
    if height > 0.7 * k.metre or reaction.clock == 0.0:
        put(reaction.way, unit(flat(along(sub(chest, vec3d(senses.root)), vec3d(senses.velocity), k.anticipation))))
    landing = along(vec3d(reaction.way), DOWNWARDS, clamped(k.landing_tilt * (1.3 - height / k.metre), 0.0, 3.0))
    ahead, aside, _up = unrotate(attitude_of(w, figure.chest), landing)
    sideways, rows = (
        aside * aside / (aside * aside + ahead * ahead + 1e-9),
        playback.last_joint - playback.first_joint + 1,
    )
    lengthwise, across = (_FORWARD if ahead > 0.0 else _BACKWARD) * rows, (_LEFT if aside > 0.0 else _RIGHT) * rows
    first = figure.first_pose - playback.first_joint
    for joint in range(playback.first_joint, playback.last_joint):
        one, other = w.tracks[first + joint + lengthwise], w.tracks[first + joint + across]
        put_quat(w.drives[joint].rotation, blended(quat4d(one.rotation), quat4d(other.rotation), sideways))
    for side in range(2):
        _reach_out(w, number, side, height)
    lowered = eased((reaction.landed - k.hold) / k.lowering)
    tone = 1.0 - clamped((reaction.landed - k.hold - k.lowering) / k.relaxing, 0.0, 1.0)
    for joint in range(playback.first_joint, playback.last_joint):
        drive, own = w.drives[joint], w.joint_figures[joint]
        lying = quat4d(w.tracks[first + joint + _LYING * rows].rotation)
        put_quat(drive.rotation, blended(quat4d(drive.rotation), lying, lowered))
        put(drive.spin, ORIGIN)
        drive.strength = own.strength * (k.leg_strength if own.part == LEG else k.brace_strength) * tone * tone * tone
    return 0
