"""When a character that balances steps, with which foot, and where to.

The body is taken for a mass on a stilt. While one foot bears it, the capture point runs away from that foot's centre
of pressure as e^(ω·t), and the other foot must land near where that leads.
"""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import BALANCE, FROM_FALL, STEPPED
from rigsim.kernels.dynamics.scalar_rotations import quat4d, rotate, unrotate
from rigsim.kernels.dynamics.scalar_vectors import Vec3d, add, along, length_of, put, row_of, scaled, sub, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.senses import beyond_support, floor_for_sole, on_sole
from rigsim.kernels.reflexes.shaping import AHEAD, LEFT, capped, eased, flat, growth, mixed, outward

TIDY_STEPS = 2


@scalar_kernel
def may_step(w: Arrays, number: int) -> bool:
    return bool(w.figures[number].has & BALANCE or w.reactions[number].recovering)


@scalar_kernel
def helped(w: Arrays, number: int) -> float:
    """Return the share of the help that a character which has just got up still has."""
    reaction = w.reactions[number]
    return 1.0 - eased(reaction.clock / w.tunings[number].weaning) if reaction.recovering == FROM_FALL else 0.0


@scalar_kernel
def _landing(w: Arrays, number: int, side: int, seconds: float) -> tuple[Vec3d, float]:
    """Return where a sole should land after so long, and how far that is from where it would stop the body."""
    senses, k, out = w.senses[0], w.tunings[number], outward(side)
    stance, capture, facing = row_of(senses.soles, 1 - side), vec3d(senses.capture), quat4d(senses.facing)
    pressure, grown = on_sole(w, number, 1 - side, capture, k.step_boldness), growth(min(senses.omega * seconds, 3.0))
    x, y, _ = unrotate(facing, sub(mixed(pressure, capture, grown), stance))
    wanted = (x * (1.0 + k.beyond_x), y * (1.0 + k.beyond_y) + out * k.outward, 0.0)
    centre = mixed(pressure, flat(vec3d(senses.centre)), 1.0 / grown)
    centre = along(centre, sub(capture, pressure), 0.5 * (grown - 1.0 / grown))
    hip = along(unrotate(facing, sub(centre, stance)), LEFT, out * w.figures[number].half_stance)
    x, y, _ = add(hip, capped(sub(wanted, hip), k.reach))
    spot = capped((x, out * max(out * y, k.gap), 0.0), 0.95 * k.metre)  # The feet never cross.
    return add(stance, rotate(facing, spot)), length_of(sub(wanted, spot))


@scalar_kernel
def _lift(w: Arrays, number: int, side: int, seconds: float) -> None:
    reaction = w.reactions[number]
    reaction.swing, reaction.step_clock, reaction.step_time = side + 1, 0.0, seconds
    reaction.events, reaction.stepped = reaction.events | STEPPED, side
    put(reaction.lifted_from, row_of(w.senses[0].ankles, side))


@scalar_kernel
def _catch_itself(w: Arrays, number: int, excess: float) -> None:
    reaction, senses, k = w.reactions[number], w.senses[0], w.tunings[number]
    seconds, best, chosen = max(k.swing_time - k.hurry * excess, k.least_swing), 1e30, 0
    for side in range(2):
        spot, cost = _landing(w, number, side, seconds)
        cost += k.long_step * length_of(sub(spot, row_of(senses.soles, 1 - side)))
        cost += k.same_foot if side == reaction.stepped and reaction.step_clock < 0.3 * k.second else 0.0
        best, chosen = (cost, side) if cost < best else (best, chosen)
    _lift(w, number, chosen, seconds)
    reaction.tidy_steps, reaction.is_tidying = TIDY_STEPS, 0


@scalar_kernel
def _is_untidy(w: Arrays, number: int) -> bool:
    """Say whether the feet are far from side by side, on a floor that is level enough to bring them there."""
    senses, metre = w.senses[0], w.tunings[number].metre
    x, y, _ = unrotate(quat4d(senses.facing), sub(row_of(senses.soles, 0), row_of(senses.soles, 1)))
    is_apart = abs(x) > 0.14 * metre or abs(y - 2.0 * w.figures[number].half_stance) > 0.14 * metre
    return bool(is_apart and abs(senses.floors[0] - senses.floors[1]) < 0.12 * metre)


@scalar_kernel
def plan_steps(w: Arrays, number: int) -> Vec3d:
    """Land, or begin a step. Return where the capture point should come to rest."""
    reaction, senses, k, seconds = w.reactions[number], w.senses[0], w.tunings[number], w.frame_seconds[0]
    reaction.step_clock += seconds
    if reaction.swing:
        put(reaction.lifted_from, along(vec3d(reaction.lifted_from), vec3d(reaction.support_velocity), seconds))
        is_down = senses.clearances[reaction.swing - 1] < 0.008 * k.metre or reaction.is_touching[reaction.swing - 1]
        if reaction.step_clock > reaction.step_time * (0.7 if is_down else 1.5):
            reaction.swing, reaction.step_clock, reaction.is_tidying = 0, 0.0, 0
    excess, goal = length_of(vec3d(senses.excess)), mixed(row_of(senses.soles, 0), row_of(senses.soles, 1), 0.5)
    goal = along(goal, rotate(quat4d(senses.facing), AHEAD), k.rest_ahead)
    is_outside = length_of(beyond_support(w, number, 0.0)) > 0.003 * k.metre
    reaction.quiet = 0.0 if reaction.swing or is_outside else reaction.quiet + seconds
    reaction.dithering = reaction.dithering + seconds if is_outside and not reaction.swing else 0.0
    if reaction.swing or not may_step(w, number):
        return goal
    aid, capture = helped(w, number), vec3d(senses.capture)
    is_urgent = excess > k.trigger + k.helped_trigger * aid and reaction.step_clock >= k.pause
    if is_urgent or reaction.dithering * (1.0 - aid) > k.dither:
        _catch_itself(w, number, excess)
    elif reaction.tidy_steps and reaction.step_clock > k.patience:
        if reaction.step_clock > 1.5 * k.second or not _is_untidy(w, number):
            reaction.tidy_steps = 0 if reaction.quiet > k.patience else reaction.tidy_steps
        elif length_of(sub(capture, on_sole(w, number, reaction.stepped, capture, 1.0))) < k.shift:
            _lift(w, number, 1 - reaction.stepped, k.tidy_time)
            reaction.tidy_steps, reaction.is_tidying = reaction.tidy_steps - 1, 1
        else:
            return along(row_of(senses.soles, reaction.stepped), row_of(senses.aheads, reaction.stepped), k.rest_ahead)
    return goal


@scalar_kernel
def step_target(w: Arrays, number: int) -> tuple[Vec3d, Vec3d]:
    """Return where the ankle of the swinging foot should land, and the floor's normal there."""
    reaction, senses, k, soles = w.reactions[number], w.senses[0], w.tunings[number], w.figures[number].soles
    side, stance = reaction.swing - 1, senses.floors[2 - reaction.swing]
    x, y, _ = _landing(w, number, side, max(reaction.step_time - reaction.step_clock, 0.0))[0]
    half = rotate(quat4d(senses.facing), scaled(AHEAD, 0.4 * (soles[side, 1] - soles[side, 0])))
    floor, normal = floor_for_sole(w, number, (x, y, stance), half, 0.35 * k.metre, 0.45 * k.metre)
    if floor < stance - k.metre or (reaction.is_raised and floor < stance):
        floor = stance
    middle = rotate(quat4d(senses.facing), AHEAD)
    middle = along(middle, normal, -(middle[0] * normal[0] + middle[1] * normal[1]))
    return along(
        along((x, y, floor), middle, -(soles[side, 0] + (soles[side, 1] - soles[side, 0]) * k.sole_middle)),
        normal,
        soles[side, 3],
    ), normal


@scalar_kernel
def swing_path(w: Arrays, number: int, target: Vec3d, later: float) -> Vec3d:
    """Return where the swinging ankle should be, so long from now. It rises early to a higher floor."""
    reaction, k = w.reactions[number], w.tunings[number]
    start, phase = vec3d(reaction.lifted_from), (reaction.step_clock + later) / reaction.step_time
    x, y, _ = mixed(start, target, eased(phase / k.arrive))
    climbed = min(phase * (2.0 if target[2] > start[2] else 1.0), 1.0)
    arc = 4.0 * phase * (1.0 - phase) if phase < 1.0 else 3.0 * (1.0 - min(phase, 1.3))
    return x, y, start[2] + (target[2] - start[2]) * climbed + k.lift * arc - k.press * phase
