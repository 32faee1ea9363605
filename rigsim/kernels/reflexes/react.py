"""One frame of every character's reflexes.

Animation has left its targets in `drive_targets`. They are copied to `drives`, which the solver reads, and the reflex
that has the body changes them there. So a clip's own targets and strengths go on untouched beneath.
"""

from __future__ import annotations

import numpy as np

from rigsim.kernels.data import reflexes as names
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import (
    BRACE,
    CARRIED,
    DOWN,
    FROM_FALL,
    HIT,
    IDLE,
    LEG,
    RISING,
    STANDING,
)
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.kernels.dynamics.scalar_rotations import blended, put_quat, quat4d
from rigsim.kernels.dynamics.scalar_vectors import ORIGIN, length_of, put, scaled, sub, vec3d
from rigsim.kernels.jit.decorators import call, scalar_kernel
from rigsim.kernels.reflexes.feeling import momentum_of
from rigsim.kernels.reflexes.limbs import rein_in
from rigsim.kernels.reflexes.phases import choose_phase, will_get_up
from rigsim.kernels.reflexes.senses import sense
from rigsim.kernels.reflexes.shaping import eased


@scalar_kernel
def _sense_hit(w: Arrays, number: int) -> None:
    """A hit is a rise in the contacts' impulse, or any change of momentum between frames."""
    reaction, playback, k = w.reactions[number], w.playbacks[number], w.tunings[number]
    reaction.daze = max(reaction.daze - w.frame_seconds[0] / k.regain, 0.0)
    reaction.shock = max(reaction.shock * (1.0 - w.frame_seconds[0] / k.shock_time) - 1e-3 * k.least_hit, 0.0)
    if reaction.has_felt and not (playback.follows or w.figures[number].is_limp or reaction.phase == DOWN):
        reaction.hit *= reaction.phase != RISING  # Then its knees and hands meet the floor on purpose.
        struck = length_of(sub(momentum_of(w, number), vec3d(reaction.momentum)))
        reaction.hit, reaction.tries = reaction.hit + struck, 0 if struck > k.least_hit else reaction.tries
        if reaction.hit > k.least_hit:
            reaction.daze, reaction.events = min(reaction.daze + reaction.hit / k.stun, 1.5), reaction.events | HIT
            reaction.shock += reaction.hit
    reaction.last_hit = reaction.hit


@scalar_kernel
def _fade(w: Arrays, number: int) -> None:
    """Close as much of the gap from the last targets as takes them to the new ones by the end of the fade."""
    reaction, playback, later = w.reactions[number], w.playbacks[number], w.reactions[number].clock + w.frame_seconds[0]
    if later < reaction.fade:
        before, after = eased(reaction.clock / reaction.fade), eased(later / reaction.fade)
        share = (after - before) / (1.0 - before)
        for joint in range(playback.first_joint, playback.last_joint):
            if reaction.phase == STANDING and w.joint_figures[joint].part == LEG:
                continue  # Balance aims these from where they are, and needs them at once.
            drive, last = w.drives[joint], w.reflex_targets[joint]
            put_quat(drive.rotation, blended(quat4d(last.rotation), quat4d(drive.rotation), share))
            put(drive.spin, scaled(vec3d(drive.spin), after))
            strength = np.float64(last.strength)
            drive.strength = strength + (np.float64(drive.strength) - strength) * share
    for joint in range(playback.first_joint, playback.last_joint):
        w.reflex_targets[joint] = w.drives[joint]
    reaction.clock = later


@scalar_kernel
def _activity(w: Arrays, number: int) -> int:
    reaction, k = w.reactions[number], w.tunings[number]
    if reaction.phase == DOWN:
        return names.LYING if reaction.landed > k.hold else names.FALLING
    if reaction.recovering == FROM_FALL:
        return names.GETTING_UP
    if reaction.phase == STANDING:
        return names.STEPPING if reaction.swing else names.BALANCING
    return names.STAGGERING if reaction.phase == CARRIED and reaction.daze > 0.0 else names.ANIMATED


@scalar_kernel
def _is_settled(w: Arrays, number: int) -> bool:
    """Say whether nothing will change until something disturbs it."""
    reaction, k = w.reactions[number], w.tunings[number]
    if reaction.phase == DOWN:
        return bool(reaction.landed > k.hold + k.lowering + k.relaxing and not will_get_up(w, number))
    is_busy = reaction.recovering or reaction.daze > 0.0 or reaction.tries or reaction.clock < reaction.fade
    return not (is_busy or (reaction.phase == STANDING and (reaction.tidy_steps or reaction.alertness > 0.0)))


@scalar_kernel
def _react(w: Arrays, number: int) -> None:
    reaction, playback, clock, k = w.reactions[number], w.playbacks[number], w.clocks[number], w.tunings[number]
    _sense_hit(w, number)
    sense(w, number)
    choose_phase(w, number)
    if reaction.phase == DOWN and not w.figures[number].has & BRACE:
        for joint in range(playback.first_joint, 0 if w.figures[number].is_limp else playback.last_joint):
            put_quat(w.drives[joint].rotation, quat4d(w.reflex_targets[joint].rotation))
            w.drives[joint].strength = 0.0
    elif reaction.phase != IDLE:
        call(w.behaviours[reaction.phase], w, number, 0)
    if reaction.is_engaged:
        _fade(w, number)
    if reaction.phase == RISING:
        rein_in(w, number)
    if reaction.phase >= DOWN or reaction.recovering:
        clock.drag = 1.0
    elif clock.drag > 0.0:
        clock.drag = max(clock.drag - w.frame_seconds[0] / k.resuming, 0.0)
    reaction.activity, reaction.is_settled = _activity(w, number), _is_settled(w, number)


@scalar_kernel
def react(w: Arrays, first: int, last: int) -> int:
    """Set this frame's drives and help for a run of characters, and return 1 if any has events."""
    for joint in range(w.playbacks[last - 1].last_joint, len(w.drives) * (last == len(w.playbacks))):  # the scene's own
        w.drives[joint] = w.drive_targets[joint]
    eventful = 0
    for number in range(first, last):
        reaction, playback, felt = w.reactions[number], w.playbacks[number], w.touches[number]
        cluster, reaction.events = w.clusters[playback.cluster], 0
        is_dormant = cluster.asleep and reaction.is_settled and reaction.phase != CARRIED and not w.clocks[number].busy
        if is_dormant and felt.has_drives:
            continue
        felt.has_drives, w.springs[playback.cluster].kind = is_dormant, 0
        targets = w.reflex_targets if is_dormant and reaction.phase != IDLE else w.drive_targets
        for joint in range(playback.first_joint, playback.last_joint):
            w.drives[joint] = targets[joint]
        if is_dormant or not w.figures[number].has or cluster.motion != DYNAMIC:
            continue
        _react(w, number)
        if not w.springs[playback.cluster].kind:
            put(w.helps[number].force, ORIGIN)
            put(w.helps[number].torque, ORIGIN)
        if not reaction.is_settled:
            cluster.asleep = cluster.still_frames = 0
        eventful |= reaction.events != 0
    return eventful
