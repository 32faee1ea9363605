"""The course of a root that is led along its clip: taking it up again, and the pull of one that is assisted."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.data.animation import ALOFT, ON_FLOOR
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import HIP, KNEE
from rigsim.kernels.dynamics.scalar_rotations import (
    Quat4d,
    from_turn,
    heading_of,
    inverse,
    normalized,
    put_quat,
    quat4d,
    rotate,
    times,
    turn_between,
    turned,
)
from rigsim.kernels.dynamics.scalar_vectors import Vec3d, add, along, length_of, put, row_of, scaled, sub, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.clips import angle_from, track_at
from rigsim.kernels.reflexes.limbs import flinch
from rigsim.kernels.reflexes.senses import find_floor, sense_clip
from rigsim.kernels.reflexes.shaping import UP, clamped, eased, flat, mixed
from rigsim.kernels.reflexes.springs import help_root
from rigsim.kernels.spatial.footing import follow_floor
from rigsim.kernels.spatial.root_path import place_of

_STRIDE, _STRIDE_TRIES = 1.2, 36


@scalar_kernel
def lag_of(w: Arrays) -> Vec3d:
    """Return the way from the root to where the clip has it, as the frame begins."""
    senses = w.senses[0]
    return sub(along(vec3d(senses.clip_root), vec3d(senses.clip_velocity), -w.frame_seconds[0]), vec3d(senses.root))


@scalar_kernel
def stumble_of(w: Arrays) -> Vec3d:
    """Return how far the capture point is from where it would be on the clip."""
    senses = w.senses[0]
    return flat(sub(scaled(sub(vec3d(senses.velocity), vec3d(senses.clip_velocity)), 1.0 / senses.omega), lag_of(w)))


@scalar_kernel
def travelling(w: Arrays, number: int) -> float:
    """Return 0 while the clip keeps both feet planted, and 1 while it walks."""
    return float(min(w.reactions[number].striding * 2.0, 1.0))


@scalar_kernel
def _turn_course(w: Arrays, number: int, turn: Quat4d) -> None:
    """Turn the clip about the upright through its root."""
    anchor, facing, pivot = w.clocks[number].anchor, w.root_aims[number].facing, vec3d(w.senses[0].clip_root)
    put(anchor, add(pivot, rotate(turn, sub(vec3d(anchor), pivot))))
    put_quat(facing, normalized(times(turn, quat4d(facing))))


@scalar_kernel
def match_stride(w: Arrays, number: int) -> None:
    """Move a clip on, by about a stride at most, to the moment at which its legs are most like the body's."""
    playback, clock, legs = w.playbacks[number], w.clocks[number], w.figures[number].legs
    duration, start, best = w.keys[playback.last_key - 1].time, clock.time, np.inf
    for attempt in range(_STRIDE_TRIES if duration > 0.0 and playback.travels else 0):
        time = start + attempt * min(_STRIDE * w.tunings[number].second, duration) / _STRIDE_TRIES
        time = time - duration if playback.loops and time >= duration else min(time, duration)
        track, since_key = track_at(w, number, time)
        misfit = 0.0
        for side in range(2):
            misfit += angle_from(w, number, legs[side, HIP], track, since_key)
            misfit += 0.15 * angle_from(w, number, legs[side, KNEE], track, since_key)
        if misfit < best:
            best, clock.time = misfit, time


@scalar_kernel
def take_up_course(w: Arrays, number: int) -> None:
    """Move the clip to where the character stands and faces, and note the turn that leads back to its old course."""
    reaction, senses, anchor, facing = (
        w.reactions[number],
        w.senses[0],
        w.clocks[number].anchor,
        w.root_aims[number].facing,
    )
    was_upright = rotate(quat4d(facing), UP)[2] > 0.7
    put_quat(facing, heading_of(quat4d(facing)))
    sense_clip(w, number)
    course = turned(quat4d(facing), scaled(UP, reaction.veer))
    _turn_course(w, number, heading_of(times(quat4d(senses.attitude), inverse(quat4d(senses.clip_attitude)))))
    reaction.veer = turn_between(quat4d(facing), course)[2] if was_upright else 0.0
    sense_clip(w, number)
    put(anchor, sub(vec3d(anchor), flat(lag_of(w))))
    clock, floor = (
        w.clocks[number],
        find_floor(w, number, vec3d(senses.root), 0.0, 1.5 * w.figures[number].hip_height)[0],
    )
    clock.hover = clock.climb = 0.0
    if reaction.is_grounded and floor > -np.inf:
        anchor[2], clock.footing = floor - w.playbacks[number].sole, ON_FLOOR
    else:
        anchor[2], clock.footing = anchor[2] - lag_of(w)[2], ALOFT
    sense_clip(w, number)


@scalar_kernel
def keep_to_floor(w: Arrays, number: int) -> None:
    """The course of an assisted root goes along the floor from the moment that its feet touch one."""
    clock = w.clocks[number]
    if w.reactions[number].is_grounded:
        clock.footing, clock.hover = ON_FLOOR, 0.0
    follow_floor(w, number, place_of(w, number), w.frame_seconds[0])
    sense_clip(w, number)


@scalar_kernel
def wait_for_landing(w: Arrays, number: int) -> None:
    """Few runs are keyed as a body flies. So the clip, but not the course, waits for a body that is in the air."""
    reaction, k, anchor = w.reactions[number], w.tunings[number], w.clocks[number].anchor
    is_aloft = reaction.striding > 0.0 and not (reaction.is_touching[0] or reaction.is_touching[1])
    delay = min(k.waiting * (-lag_of(w)[2] - k.soar), 0.85)
    if is_aloft and w.senses[0].velocity[2] < 0.0 and delay > 0.0:
        before = place_of(w, number)
        w.clocks[number].time = max(w.clocks[number].time - delay * w.frame_seconds[0] * w.playbacks[number].speed, 0.0)
        put(anchor, add(vec3d(anchor), flat(sub(before, place_of(w, number)))))


@scalar_kernel
def veer_back(w: Arrays, number: int) -> None:
    """Only a clip that travels turns back, since feet that stand still cannot."""
    reaction, senses = w.reactions[number], w.senses[0]
    most = w.tunings[number].veer * length_of(flat(vec3d(senses.clip_velocity))) * w.frame_seconds[0]
    if reaction.veer != 0.0 and most > 0.0:
        angle = clamped(reaction.veer, -most, most)
        _turn_course(w, number, from_turn(scaled(UP, angle)))
        reaction.veer -= angle
        sense_clip(w, number)
        senses.clip_spin[2] += angle * w.frame_rate[0]


@scalar_kernel
def pull_along(w: Arrays, number: int, dip: float) -> None:
    """Pull the root to the clip, or so far below it.

    A clip that travels gives way to a character that cannot keep up. One that stands goes where the feet are.
    """
    reaction, senses, k, anchor = w.reactions[number], w.senses[0], w.tunings[number], w.clocks[number].anchor
    lag, daze, seconds = lag_of(w), min(reaction.daze, 1.0), w.frame_seconds[0]
    yielding = max(min(4.0 * daze, 1.0), 1.0 - k.leeway / max(length_of(flat(lag)), k.leeway))
    astray = scaled(lag, -yielding)
    if w.figures[number].has_legs:
        feet = mixed(row_of(senses.ankles, 0), row_of(senses.ankles, 1), 0.5)
        posed = add(vec3d(senses.clip_root), mixed(row_of(reaction.footfalls, 0), row_of(reaction.footfalls, 1), 0.5))
        astray = mixed(sub(feet, posed), astray, travelling(w, number))
    put(anchor, along(vec3d(anchor), flat(astray), min(k.drift * seconds, 1.0)))
    put(anchor, along(vec3d(anchor), flat(vec3d(reaction.support_velocity)), seconds))
    spin = vec3d(senses.clip_spin)
    springs = help_root(
        w, number, 1.0 - k.slack * daze, turned(quat4d(senses.clip_attitude), scaled(spin, -seconds)), spin
    )
    put(springs.to_go, along(lag, UP, -dip))
    put(springs.velocity, add(vec3d(senses.clip_velocity), vec3d(reaction.support_velocity)))
    running = eased(length_of(flat(vec3d(senses.clip_velocity))) * k.second / (2.0 * k.metre) - 0.8)
    springs.stiffness, springs.damping = k.stiffness + (k.run_stiffness - k.stiffness) * running, k.damping
    springs.turn_stiffness, springs.turn_damping = k.turn_stiffness, k.turn_damping
    flinch(w, number, k.flinch)
