"""Getting up: the drives pass through a clip, while capped help lifts and turns the root.

The clip is aligned to the body. It is entered at the key that is most like the root's height and tilt, turned to the
way that the body lies, and laid along the floor. Its travel is not used: once the trunk is raised, the help brings the
centre of mass over the feet, wherever they have got to.
"""

from __future__ import annotations

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import ANKLE
from rigsim.kernels.dynamics.scalar_rotations import (
    UNTURNED,
    Quat4d,
    blended,
    heading_of,
    inverse,
    put_quat,
    quat4d,
    rotate,
    shortest_arc,
    times,
    turn_of,
    unrotate,
)
from rigsim.kernels.dynamics.scalar_vectors import Vec3d, dot, length_of, put, row_of, scaled, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.clips import angle_from, rotation_at
from rigsim.kernels.reflexes.limbs import add_bend, attitude_of
from rigsim.kernels.reflexes.senses import find_floor
from rigsim.kernels.reflexes.shaping import UP, eased
from rigsim.kernels.reflexes.springs import help_up, way_to_base
from rigsim.kernels.spatial.root_path import key_at

_MOMENTS = 40
"""The moments of each clip that are compared with the body."""
_HEIGHT, _LATENESS, _ARMS = 2.0, 0.7, 0.03
"""What counts against a moment: each metre of the root's height, its share of the clip, and each radian of the arms."""


@scalar_kernel
def _moment(w: Arrays, number: int, side: int, time: float) -> tuple[int, float, float, Quat4d]:
    """Return a clip's first track at a time, the time since that key, and the root's height and attitude."""
    clips, playback = w.figures[number].get_ups, w.playbacks[number]
    index, rows = key_at(w, clips[side, 0], clips[side, 1], time), playback.last_joint - playback.first_joint + 1
    key, track = w.keys[index], clips[side, 2] + (index - clips[side, 0]) * rows
    attitude = rotation_at(w, track + rows - 1, time - key.time)
    height = playback.origin[2] - playback.sole + key.offset[2] + key.velocity[2] * (time - key.time)
    return track, time - key.time, height + rotate(attitude, vec3d(w.root_aims[number].arm))[2], attitude


@scalar_kernel
def duration_of(w: Arrays, number: int, side: int) -> float:
    return float(w.keys[w.figures[number].get_ups[side, 1] - 1].time)


@scalar_kernel
def _floor_under_root(w: Arrays, number: int) -> tuple[float, Vec3d]:
    """What it lies on may be no floor, such as a crate. Then it is taken to be level, and just under the body."""
    senses, reaction = w.senses[0], w.reactions[number]
    floor, normal = find_floor(w, number, vec3d(senses.root), 0.0, 2.0 * w.tunings[number].metre)
    return (floor, normal) if floor > reaction.lowest else (reaction.lowest, UP)


@scalar_kernel
def _align(w: Arrays, number: int) -> None:
    reaction, senses, playback, metre = w.reactions[number], w.senses[0], w.playbacks[number], w.tunings[number].metre
    floor, normal = find_floor(w, number, vec3d(senses.root), 0.0, 2.0 * metre)
    body, lowest = playback.root, np.inf
    while body:
        body, lowest = w.members[body].next, min(lowest, np.float64(w.bodies[body].position[2]))
    reaction.lowest = lowest - 0.04 * metre if lowest - floor > 0.15 * metre else lowest - 10.0 * metre
    floor, normal = _floor_under_root(w, number)
    attitude, best = times(inverse(shortest_arc(UP, normal)), quat4d(senses.attitude)), np.inf
    # Its own clips come first. Each try after that leads with the other leg.
    shunned = reaction.side // 2 if reaction.tries > 1 else 1 if w.figures[number].has_own_clips else -1
    for attempt in range(4 * (_MOMENTS + 1)):
        side, share = attempt % 4, (attempt // 4) / _MOMENTS
        if side // 2 == shunned:
            continue
        track, since_key, height, keyed = _moment(w, number, side, share * duration_of(w, number, side))
        misfit = _HEIGHT * abs(height - senses.root[2] + floor) / metre
        misfit -= 0.5 * dot(unrotate(keyed, UP), unrotate(attitude, UP))
        misfit += _LATENESS * share
        for index in range(4):
            misfit += _ARMS * angle_from(w, number, w.figures[number].arms[index // 2, index % 2], track, since_key)
        if misfit < best:
            best, reaction.side, reaction.get_up_time = misfit, side, share * duration_of(w, number, side)
            put_quat(reaction.heading, heading_of(times(attitude, inverse(keyed))))


@scalar_kernel
def _tempo(w: Arrays, number: int, wanted: Quat4d, footed: float) -> float:
    """The clip waits for a body that lags it, and stays low until the body is over its feet."""
    reaction, k = w.reactions[number], w.tunings[number]
    cosine = dot(unrotate(quat4d(w.senses[0].attitude), UP), unrotate(wanted, UP))
    lagging = eased((k.lagging - cosine) / 0.25)
    astray = footed * eased((length_of(way_to_base(w, number)) - k.astray) / k.astray)
    is_lost = cosine < (0.5 if footed > 0.5 else 0.0)
    reaction.astray = reaction.astray + w.frame_seconds[0] * (0.5 + footed) if is_lost else 0.0
    return 1.0 - 0.75 * max(lagging, astray)


@scalar_kernel
def get_up(w: Arrays, number: int, _: int) -> int:
    figure, reaction, playback = w.figures[number], w.reactions[number], w.playbacks[number]
    senses, k, seconds = w.senses[0], w.tunings[number], w.frame_seconds[0]
    if reaction.clock == 0.0:
        _align(w, number)
    track, since_key, height, keyed = _moment(w, number, reaction.side, reaction.get_up_time)
    footed = eased((height / figure.hip_height - k.raised_from) / k.raised_range)
    footed *= eased((rotate(keyed, UP)[2] - k.footed_from) / k.footed_range)
    floor, normal = _floor_under_root(w, number)
    floor += (max(0.5 * (senses.floors[0] + senses.floors[1]), floor - 0.4 * k.metre) - floor) * footed
    turn = times(blended(shortest_arc(UP, normal), UNTURNED, footed), quat4d(reaction.heading))
    tempo = _tempo(w, number, times(turn, keyed), footed)

    for joint in range(playback.first_joint, playback.last_joint):
        drive, row = w.drives[joint], track + joint - playback.first_joint
        put_quat(drive.rotation, rotation_at(w, row, since_key))
        put(drive.spin, scaled(vec3d(w.tracks[row].spin), tempo))
        drive.strength = w.joint_figures[joint].strength
    for side in range(2):  # The soles stay along the floor while the body comes upright.
        joint = figure.legs[side, ANKLE]
        slope = scaled(turn_of(shortest_arc(UP, row_of(senses.normals, side))), footed)
        add_bend(w, joint, unrotate(attitude_of(w, w.joint_figures[joint].parent), slope))

    reaction.get_up_time = min(reaction.get_up_time + seconds * tempo, duration_of(w, number, reaction.side))
    lift = max(k.lift_stiffness * (floor + height - senses.root[2]), 0.0)
    spin = rotate(turn, scaled(vec3d(w.tracks[track + playback.last_joint - playback.first_joint].spin), tempo))
    help_up(w, number, eased(reaction.clock / k.onset), times(turn, keyed), spin, lift, footed)
    return 0
