"""One sweep over a joint. It reads the workspace and the two bodies' velocities, and nothing else.

See build.py for the symbols.
"""

from __future__ import annotations

from collections.abc import Callable

from rigsim.kernels.constraint import Moving
from rigsim.kernels.joints.drive import solve_drive
from rigsim.kernels.joints.resistance import (
    LEAST_RESPONSE,
    has_friction,
    locked_rows,
    may_pass_speed_limit,
    solve_friction,
    solve_speed_limits,
)
from rigsim.kernels.joints.words import Workspace
from rigsim.kernels.lanes.core import Lanes, Mask, maximum, minimum, reciprocal, select, select_lazily
from rigsim.kernels.lanes.vectors import ZERO, Vec3, times
from rigsim.kernels.tables import Constants
from rigsim.kernels.tuning import CHORD_TURN, Softness, Sweep


def apply(joint: Workspace, a: Moving, b: Moving, impulse: Vec3, turn: Vec3) -> tuple[Moving, Moving]:
    """Give A an impulse at the anchor and an angular impulse, and B their opposites."""
    return (
        a.pushed(joint.inverse_mass_a, joint.inverse_inertia_a, impulse, joint.arm_a.cross(impulse) + turn),
        b.pulled(joint.inverse_mass_b, joint.inverse_inertia_b, impulse, joint.arm_b.cross(impulse) + turn),
    )


def reaction(joint: Workspace) -> Vec3:
    """Return the angular impulse on A of everything but the drive."""
    return joint.angular_axes @ joint.angular_impulse + (joint.speed_impulse + joint.friction_impulse)


def bounded_impulse(impulse: Lanes, rate: Lanes, low: Lanes, high: Lanes, mass: Lanes, soft: Softness) -> Lanes:
    """Return the impulse that keeps low ≤ rate ≤ high. It serves a locked, a limited and a free row alike."""
    kept, scaled = times(impulse, 1.0 - soft.leak), times(mass, soft.mass_scale)
    return maximum(kept + scaled * (low - rate), 0.0) + minimum(kept + scaled * (high - rate), 0.0)


def _solve_rows(joint: Workspace, spin: Vec3, soft: Softness, world: Constants) -> Vec3:
    """Return the change in the impulses of the twist, outward and side rows: t, o and s.

    The rows take turns, but a locked row is eliminated from the others as in L·D·Lᵀ. So a hinge's stop
    meets the inertia about the hinge, and is exact in one sweep however the principal axes lie.
    """
    t, o, s = axes = joint.angular_axes
    moved_t, moved_o, moved_s = (joint.angular_response @ axis for axis in axes)
    tt, oo, ss, to, ts, os = map(Vec3.dot, (t, o, s, t, t, o), (moved_t, moved_o, moved_s, moved_o, moved_s, moved_s))
    rate_t, rate_o, rate_s = axes.transposed() @ spin + joint.angular_error * times(soft.bias, world.substep_rate)
    row_t, row_o, row_s = zip(joint.angular_impulse, joint.angular_min_speed, joint.angular_max_speed, strict=True)
    locked_t, locked_o, locked_s = locked_rows(joint)
    least_t, least_o = tt * LEAST_RESPONSE, oo * LEAST_RESPONSE

    def change(row: tuple[Lanes, ...], rate: Lanes, mass: Lanes) -> Lanes:
        impulse, low, high = row
        return bounded_impulse(impulse, rate, low, high, mass, soft) - impulse

    mass_s = reciprocal(ss)
    side = change(row_s, rate_s, mass_s)
    rate_t, rate_o = rate_t + ts * side, rate_o + os * side
    s_per_t, s_per_o = select(locked_s, (ts * mass_s, os * mass_s), (0.0, 0.0))
    tt, to, oo = maximum(tt - s_per_t * ts, least_t), to - s_per_t * os, oo - s_per_o * os

    def foreseeing_locked_swing() -> tuple[Lanes, Lanes]:
        mass_o = reciprocal(maximum(oo, least_o))
        return rate_t + to * change(row_o, rate_o, mass_o), maximum(tt - to * to * mass_o, least_t)

    rate_t, tt = select_lazily(locked_o & ~locked_t, foreseeing_locked_swing, (rate_t, tt))
    mass_t = reciprocal(tt)
    twist = change(row_t, rate_t, mass_t)
    t_per_o = select(locked_t, to * mass_t, 0.0)
    outward = change(row_o, rate_o + to * twist, reciprocal(maximum(oo - t_per_o * to, least_o)))
    twist = twist - t_per_o * outward
    return Vec3(twist, outward, side - (s_per_t * twist + s_per_o * outward))


def solve_angular(joint: Workspace, spin: Vec3, soft: Softness, world: Constants) -> Vec3:
    """Solve everything that acts on the relative spin, the limits last. Return the angular impulse to add."""
    response, turn = joint.angular_response, ZERO

    def resist(needed: Mask, solve: Callable[[Workspace, Vec3], Vec3], impulse: Vec3) -> Vec3:
        nonlocal spin, turn

        def solved() -> tuple[Vec3, Vec3, Vec3]:
            new = solve(joint, spin)
            return new, spin + response @ (new - impulse), turn + (new - impulse)

        result, spin, turn = select_lazily(needed, solved, (impulse, spin, turn))
        return result

    joint.drive_impulse = resist(joint.drive_gain > 0.0, solve_drive, joint.drive_impulse)
    joint.friction_impulse = resist(has_friction(joint), solve_friction, joint.friction_impulse)
    joint.speed_impulse = resist(may_pass_speed_limit(joint, spin), solve_speed_limits, joint.speed_impulse)

    change = _solve_rows(joint, spin, soft, world)
    joint.angular_impulse = joint.angular_impulse + change
    return turn + joint.angular_axes @ change


def _chord(body: Moving, arm: Vec3, substep: Lanes) -> Vec3:
    """Return a point's mean velocity over the substep. It goes round its body, not along the tangent.

    Without this term a swinging limb stretches outwards and loses energy.
    """
    tangent, half = body.spin.cross(arm), body.spin * (0.5 * substep)
    fade = maximum(1.0 - half.dot(half) * (4.0 / (CHORD_TURN * CHORD_TURN)), 0.0)
    return body.velocity + (tangent + half.cross(tangent) * fade)


def solve_pinned(joint: Workspace, a: Moving, b: Moving, sweep: Sweep, world: Constants) -> tuple[Moving, Moving]:
    """Solve a joint whose three linear axes are locked, as one block.

    C = (xa + ra) − (xb + rb).  The anchor's impulse is kept as Lᵀ·λ until the angular rows have had their turn.

    Only the part of it that moves the anchor leaks. The rest is paired with the angular impulse, and on a
    small body far from its anchor, leaking one without the other overshoots until the joint blows up.
    """
    factors, coupling, soft = joint.linear_factors, joint.coupling, sweep.linear
    rate = _chord(a, joint.arm_a, world.substep) - _chord(b, joint.arm_b, world.substep)
    rate = rate + joint.linear_error * times(soft.bias, world.substep_rate)
    pull = factors.forward(rate).each_times(factors.pivots) * soft.mass_scale
    if soft.leak:
        paired = (coupling.transposed() @ (reaction(joint) + joint.drive_impulse)).each_times(factors.pivots)
        pull = pull + (factors.upper(joint.linear_impulse) + paired) * soft.leak
    turn = solve_angular(joint, (a.spin - b.spin) - coupling @ pull, sweep.angular, world)
    impulse = -factors.backward(pull + (coupling.transposed() @ turn).each_times(factors.pivots))
    joint.linear_impulse = joint.linear_impulse + impulse
    return apply(joint, a, b, impulse, turn)


def solve_sliding(joint: Workspace, a: Moving, b: Moving, sweep: Sweep, world: Constants) -> tuple[Moving, Moving]:
    """Solve a joint with a limited or free linear axis: the angular rows, then each axis in turn."""
    a, b = apply(joint, a, b, ZERO, solve_angular(joint, a.spin - b.spin, sweep.angular, world))
    soft = sweep.linear
    bias = joint.linear_error * times(soft.bias, world.substep_rate)
    carried, total = joint.linear_impulse, ZERO
    for axis, low, high in zip(
        joint.linear_rotation.axes(), joint.linear_min_speed, joint.linear_max_speed, strict=True
    ):
        lever_a, lever_b = joint.arm_a.cross(axis), joint.arm_b.cross(axis)
        response = lever_a.dot(joint.inverse_inertia_a @ lever_a) + lever_b.dot(joint.inverse_inertia_b @ lever_b)
        mass = reciprocal(response + joint.inverse_mass_a + joint.inverse_mass_b)
        impulse = carried.dot(axis)
        new = bounded_impulse(impulse, axis.dot(a.at(joint.arm_a) - b.at(joint.arm_b) + bias), low, high, mass, soft)
        a, b = apply(joint, a, b, axis * (new - impulse), ZERO)
        total = total + axis * new
    joint.linear_impulse = total
    return a, b
