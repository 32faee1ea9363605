"""Which reflex has the body: when it is upright, when it has fallen, and when it gets up and goes on."""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import (
    ASSISTED,
    BALANCE,
    BEGAN_TO_RISE,
    BRACE,
    CARRIED,
    DOWN,
    FELL,
    FROM_FALL,
    FROM_STUMBLE,
    GET_UP,
    HIP,
    IDLE,
    RISING,
    STANDING,
    STOOD,
)
from rigsim.kernels.dynamics.scalar_rotations import put_quat, quat4d, rotate
from rigsim.kernels.dynamics.scalar_vectors import dot, length_of, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.course import lag_of, match_stride, stumble_of, take_up_course
from rigsim.kernels.reflexes.get_up import duration_of
from rigsim.kernels.reflexes.limbs import present_target
from rigsim.kernels.reflexes.shaping import UP
from rigsim.kernels.reflexes.stepping import TIDY_STEPS, may_step

_MOST_TRIES = 4


@scalar_kernel
def _enter(w: Arrays, number: int, phase: int, fade: float) -> None:
    """A fall or a get-up fades in from the pose that the body is in, and the rest from the targets that it had."""
    reaction, playback = w.reactions[number], w.playbacks[number]
    for joint in range(playback.first_joint, playback.last_joint):
        if not reaction.is_engaged:
            w.reflex_targets[joint] = w.drives[joint]
        if phase in (DOWN, RISING):
            put_quat(w.reflex_targets[joint].rotation, present_target(w, joint))
    reaction.phase, reaction.is_engaged, reaction.clock, reaction.fade = phase, 1, 0.0, fade
    reaction.quiet = reaction.landed = reaction.astray = reaction.dithering = 0.0
    reaction.hip_height = w.senses[0].hips[0, 2] if w.figures[number].has_legs else 0.0
    reaction.swing = reaction.is_tidying = reaction.is_treading = 0


@scalar_kernel
def _usual_phase(w: Arrays, number: int) -> int:
    figure = w.figures[number]
    if figure.is_limp:
        return IDLE
    return CARRIED if figure.is_led else STANDING if figure.has & BALANCE or figure.is_planted else IDLE


@scalar_kernel
def _is_falling(w: Arrays, number: int, phase: int) -> bool:
    """A figure that only holds a pose, or plays a clip, is judged against that. It may be sitting on purpose."""
    figure, senses, k = w.figures[number], w.senses[0], w.tunings[number]
    sinking = min(senses.clip_velocity[2] - w.clocks[number].climb, 0.0) - senses.velocity[2]
    if sinking > k.fall_speed or w.reactions[number].shock > k.knockout:
        return True
    excess, up = length_of(vec3d(senses.excess)), rotate(quat4d(senses.attitude), UP)
    if phase == CARRIED:
        leash = k.lost_distance + k.lost_time * length_of(vec3d(senses.clip_velocity))
        return bool(length_of(lag_of(w)) > leash or dot(up, rotate(quat4d(senses.clip_attitude), UP)) < 0.65)
    if phase == STANDING:
        reach = k.lost_reach if may_step(w, number) else k.topple
        return bool(senses.height < 0.55 * figure.hip_height or up[2] < 0.35 or excess > reach)
    is_toppling = senses.clip_height > 0.8 * figure.hip_height and excess > k.topple
    return bool(is_toppling or up[2] < rotate(quat4d(senses.posed), UP)[2] - 0.4)


@scalar_kernel
def _fall(w: Arrays, number: int) -> None:
    reaction, senses, k = w.reactions[number], w.senses[0], w.tunings[number]
    _enter(w, number, DOWN, k.brace_time)
    reaction.events |= 0 if reaction.is_down else FELL
    reaction.is_down, reaction.recovering, reaction.daze, reaction.shock = 1, 0, 0.0, 0.0
    if senses.height < 0.4 * w.figures[number].hip_height and length_of(vec3d(senses.velocity)) < k.landed_speed:
        reaction.landed = k.hold + k.lowering + k.relaxing  # It is lying already.


@scalar_kernel
def _rise(w: Arrays, number: int) -> None:
    reaction = w.reactions[number]
    _enter(w, number, RISING, w.tunings[number].rise_fade)
    reaction.tries += 1
    reaction.events, reaction.is_down, reaction.recovering = reaction.events | BEGAN_TO_RISE, 0, FROM_FALL


@scalar_kernel
def _go_on(w: Arrays, number: int) -> None:
    """Go back to what it was doing."""
    reaction, phase = w.reactions[number], _usual_phase(w, number)
    if reaction.recovering and phase == CARRIED:
        match_stride(w, number)
    if reaction.recovering or (w.figures[number].has & ASSISTED and phase == CARRIED and reaction.has_felt):
        take_up_course(w, number)
    reaction.events |= STOOD if reaction.recovering == FROM_FALL else 0
    fade = w.tunings[number].resuming if reaction.phase in (STANDING, DOWN) else 0.0
    reaction.is_down = reaction.recovering = 0
    if phase != reaction.phase:
        _enter(w, number, phase, 0.5 * w.tunings[number].resuming if phase == STANDING else fade)


@scalar_kernel
def will_get_up(w: Arrays, number: int) -> bool:
    """It stays down if its legs have no strength, or it has tried often enough."""
    figure = w.figures[number]
    if not figure.has & GET_UP or w.reactions[number].tries >= _MOST_TRIES:
        return False
    return bool(w.joint_figures[figure.legs[0, HIP]].strength + w.joint_figures[figure.legs[1, HIP]].strength > 0.2)


@scalar_kernel
def _while_down(w: Arrays, number: int) -> None:
    figure, reaction, senses, k = w.figures[number], w.reactions[number], w.senses[0], w.tunings[number]
    speed, seconds = length_of(vec3d(senses.velocity)), w.frame_seconds[0]
    if speed > 2.5 * k.landed_speed and reaction.landed > k.hold:  # It has been thrown again.
        _enter(w, number, DOWN, k.brace_time)
        reaction.tries = 0
    elif speed < k.landed_speed and (senses.height < 0.55 * figure.hip_height or reaction.clock > 2.0 * k.second):
        reaction.landed += seconds
    spin = length_of(vec3d(w.bodies[w.playbacks[number].root].spin))
    reaction.quiet = reaction.quiet + seconds if speed + 0.15 * k.metre * spin < k.still_speed else 0.0
    is_ready = reaction.landed > k.hold + k.lowering and reaction.quiet > k.stillness
    if is_ready and will_get_up(w, number):
        _rise(w, number)


@scalar_kernel
def _while_upright(w: Arrays, number: int) -> None:
    figure, reaction, k, usual = w.figures[number], w.reactions[number], w.tunings[number], _usual_phase(w, number)
    if reaction.recovering:  # Balance has it until it is steady; and if it may not step after that, until it is done.
        if reaction.quiet > k.steady and (figure.is_led or figure.has & BALANCE or not reaction.tidy_steps):
            _go_on(w, number)
    elif reaction.phase != usual:
        _go_on(w, number)
    elif reaction.clock > 3.0 * k.second:
        reaction.tries = 0
    if w.playbacks[number].follows or (reaction.phase == IDLE and not figure.has & (BRACE | GET_UP)):
        return
    if reaction.phase == CARRIED and not figure.has & ASSISTED:  # Its root is about to follow.
        return
    is_stumbling = reaction.phase == CARRIED and figure.has & BALANCE and length_of(stumble_of(w)) > k.handover
    is_running = length_of(vec3d(w.senses[0].clip_velocity)) > k.running  # No step would stop it.
    if figure.is_limp or _is_falling(w, number, reaction.phase):
        _fall(w, number)
    elif is_stumbling and reaction.daze > k.stumble_daze and not is_running:
        _enter(w, number, STANDING, 0.0)
        reaction.recovering, reaction.alertness = FROM_STUMBLE, 0.5


@scalar_kernel
def choose_phase(w: Arrays, number: int) -> None:
    figure, reaction, k = w.figures[number], w.reactions[number], w.tunings[number]
    is_roused, reaction.was_limp = reaction.was_limp and not figure.is_limp, figure.is_limp
    if reaction.is_asked:
        reaction.is_asked = reaction.tries = 0
        if reaction.phase != RISING:
            _rise(w, number)
    elif w.playbacks[number].follows:
        reaction.recovering = 0
        _while_upright(w, number)
    elif figure.is_limp and reaction.phase != DOWN:
        if figure.has & (BRACE | GET_UP):
            _fall(w, number)
            reaction.tries = 0
        elif reaction.phase != IDLE:
            reaction.recovering = 0
            _enter(w, number, IDLE, 0.0)
    elif reaction.phase == DOWN:
        if is_roused and not _is_falling(w, number, STANDING if figure.has_legs else CARRIED):
            _go_on(w, number)
        else:
            _while_down(w, number)
    elif reaction.phase == RISING:
        if reaction.astray > 0.25 * k.second or reaction.shock > 0.5 * k.knockout:
            _fall(w, number)
        elif reaction.get_up_time >= duration_of(w, number, reaction.side):
            _enter(w, number, STANDING, k.standing_fade)
            reaction.tidy_steps, reaction.step_clock, reaction.alertness = TIDY_STEPS, 0.0, 0.0
            reaction.stepped = reaction.side // 2  # The foot that led.
    else:
        _while_upright(w, number)
