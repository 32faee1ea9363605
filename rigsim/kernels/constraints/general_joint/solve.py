"""One iteration over a joint. It reads the workspace and the two bodies' velocities, and nothing else.

See prepare.py for the symbols.
"""

from __future__ import annotations

from collections.abc import Callable

from rigsim.kernels.constraints.general_joint.block import Bounded, solve_block, speeds_allowed
from rigsim.kernels.constraints.general_joint.drive import solve_drive
from rigsim.kernels.constraints.general_joint.friction import (
    has_friction,
    locked_rows,
    may_pass_speed_limit,
    solve_friction,
    solve_speed_limits,
)
from rigsim.kernels.data.joints import Workspace
from rigsim.kernels.data.tables import Constants
from rigsim.kernels.data.tuning import LEAST_RESPONSE, MAX_ANGULAR_BIAS, Iteration, Softness
from rigsim.kernels.dynamics.constraint import Velocity, chord_fade
from rigsim.kernels.dynamics.soft_step import bounded_impulse, closing_speed, limited_bias
from rigsim.kernels.lanes.core import Lanes, Mask, maximum, reciprocal, select, select_lazily
from rigsim.kernels.lanes.vectors import ZERO, Mat3, Sym3, Vec3, minus_times, plus, plus_times

_MAX_ANGULAR_BIASES = Vec3(*[MAX_ANGULAR_BIAS] * 3)


def apply(joint: Workspace, a: Velocity, b: Velocity, impulse: Vec3, turn: Vec3) -> tuple[Velocity, Velocity]:
    """Give A an impulse at the anchor and an angular impulse, and B their opposites."""
    return (
        a.plus_impulse(joint.inverse_mass_a, joint.inverse_inertia_a, impulse, turn.plus_cross(joint.arm_a, impulse)),
        b.minus_impulse(joint.inverse_mass_b, joint.inverse_inertia_b, impulse, turn.plus_cross(joint.arm_b, impulse)),
    )


def reaction(joint: Workspace) -> Vec3:
    """Return the angular impulse on A of everything but the drive."""
    return (joint.speed_impulse + joint.friction_impulse).plus_product(joint.angular_axes, joint.angular_impulse)


def _correction(bias: Vec3, decay: Vec3, most: Vec3) -> Vec3:
    return Vec3(*map(limited_bias, bias, decay, most))


def _closing_speed(joint: Workspace, world: Constants) -> Lanes:
    return closing_speed(lambda: abs(joint.linear_error).largest(), world)


def _solve_rows(joint: Workspace, spin: Vec3, anchor_decay: Vec3, soft: Softness, world: Constants) -> Vec3:
    """Return the change in the impulses of the twist, outward and side rows: t, o and s.

    The rows take turns, but a locked row is eliminated from the others as in L·D·Lᵀ. So a hinge's stop
    meets the inertia about the hinge, and is exact in one iteration however the principal axes lie.
    Rows that are solved together do not feel each other's decay, or the block would be stiffer than is stable.
    For the same reason, the spin that the anchor's decay took is given back.
    """
    t, o, s = axes = joint.angular_axes
    moved_t, moved_o, moved_s = (joint.angular_response @ axis for axis in axes)
    tt, oo, ss, to, ts, os = map(Vec3.dot, (t, o, s, t, t, o), (moved_t, moved_o, moved_s, moved_o, moved_s, moved_s))
    rates, decays = axes.transposed() @ (spin + anchor_decay), joint.angular_impulse * soft.impulse_scale
    if soft.bias:
        bias = joint.angular_error * (soft.bias * world.substep_rate)
        rates = rates + select_lazily(
            abs(bias).largest() > MAX_ANGULAR_BIAS,
            lambda: _correction(
                bias, Sym3(tt, oo, ss, to, ts, os) @ decays + axes.transposed() @ anchor_decay, _MAX_ANGULAR_BIASES
            ),
            bias,
        )
    (rate_t, rate_o, rate_s), (decay_t, decay_o, decay_s) = rates, decays
    bounds = speeds_allowed(joint.angular_impulse, joint.angular_min_speed, joint.angular_max_speed, soft)
    row_t, row_o, row_s = zip(joint.angular_impulse, *bounds, strict=True)
    locked_t, locked_o, locked_s = locked_rows(joint)
    least_t, least_o = tt * LEAST_RESPONSE, oo * LEAST_RESPONSE

    def change(row: tuple[Lanes, ...], rate: Lanes, mass: Lanes) -> Lanes:
        impulse, low, high = row
        return bounded_impulse(impulse, rate, low, high, mass, soft) - impulse

    def felt(step: Lanes, decay: Lanes, locked: Mask) -> Lanes:
        return step + select(locked, decay, 0.0) if soft.impulse_scale else step

    mass_s = reciprocal(ss)
    side = change(row_s, rate_s, mass_s)
    felt_s = felt(side, decay_s, locked_s)
    rate_t, rate_o = plus_times(rate_t, ts, felt_s), plus_times(rate_o, os, felt_s)
    s_per_t, s_per_o = select(locked_s, (ts * mass_s, os * mass_s), (0.0, 0.0))
    tt, to, oo = (
        maximum(minus_times(tt, s_per_t, ts), least_t),
        minus_times(to, s_per_t, os),
        minus_times(oo, s_per_o, os),
    )

    def foreseeing_locked_swing() -> tuple[Lanes, Lanes]:
        mass_o = reciprocal(maximum(oo, least_o))
        return rate_t + to * plus(change(row_o, rate_o, mass_o), decay_o), maximum(tt - to * to * mass_o, least_t)

    rate_t, tt = select_lazily(locked_o & ~locked_t, foreseeing_locked_swing, (rate_t, tt))
    mass_t = reciprocal(tt)
    twist = change(row_t, rate_t, mass_t)
    t_per_o = select(locked_t, to * mass_t, 0.0)
    rate_o = plus_times(rate_o, to, felt(twist, decay_t, locked_t | locked_o))
    outward = change(row_o, rate_o, reciprocal(maximum(minus_times(oo, t_per_o, to), least_o)))
    twist = minus_times(twist, t_per_o, plus(outward, decay_o))
    return Vec3(twist, outward, side - (s_per_t * plus(twist, decay_t) + s_per_o * plus(outward, decay_o)))


def _solve_resistances(joint: Workspace, spin: Vec3) -> tuple[Vec3, Vec3]:
    """Solve the drive, friction and speed limits. Return the new relative spin, and the angular impulse to add."""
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
    return spin, turn


def solve_pinned(
    joint: Workspace, a: Velocity, b: Velocity, iteration: Iteration, world: Constants
) -> tuple[Velocity, Velocity]:
    """Solve a joint whose three linear axes are locked, as one block.

    C = (xa + ra) − (xb + rb).  The anchor's impulse is kept as Lᵀ·λ until the angular rows have had their turn.

    Only the part of it that moves the anchor decays. The rest is paired with the angular impulse, and on a
    small body far from its anchor, leaking one without the other overshoots until the joint blows up.
    """
    factors, coupling, soft = joint.linear_factors, joint.coupling, iteration.linear
    rate = a.chord(joint.arm_a, world.substep) - b.chord(joint.arm_b, world.substep)
    pull, decay = factors.forward(rate).each_times(factors.pivots), ZERO
    if soft.bias:
        paired = (coupling.transposed() @ (reaction(joint) + joint.drive_impulse)).each_times(factors.pivots)
        decay = (factors.upper(joint.linear_impulse) + paired) * soft.impulse_scale
        bias = factors.forward(joint.linear_error * (soft.bias * world.substep_rate)).each_times(factors.pivots)
        pull = (
            pull + _correction(bias, decay, factors.pivots * _closing_speed(joint, world))
        ) * soft.mass_scale + decay
    spin, turn = _solve_resistances(joint, (a.spin - b.spin).plus_product(coupling, -pull))
    change = _solve_rows(joint, spin, coupling @ decay, iteration.angular, world)
    joint.angular_impulse, turn = joint.angular_impulse + change, turn.plus_product(joint.angular_axes, change)
    impulse = -factors.backward(pull + (coupling.transposed() @ turn).each_times(factors.pivots))
    joint.linear_impulse = joint.linear_impulse + impulse
    return apply(joint, a, b, impulse, turn)


def _slide(a: Velocity, b: Velocity, joint: Workspace, substep: Lanes) -> Vec3:
    """Return the anchor's mean velocity over the substep, as seen from B, whose axes turn meanwhile."""
    rate = a.chord(joint.arm_a, substep) - b.chord(joint.arm_b, substep)
    return rate.plus_cross(rate, b.spin * (substep * chord_fade(b.spin * (0.5 * substep))))


def solve_sliding(
    joint: Workspace, a: Velocity, b: Velocity, iteration: Iteration, world: Constants
) -> tuple[Velocity, Velocity]:
    """Solve a joint with a limited or free linear axis: its three linear and three angular rows, as one block."""
    a, b = apply(joint, a, b, ZERO, _solve_resistances(joint, a.spin - b.spin)[1])
    soft, linear, angular = iteration.linear, joint.linear_rotation.axes(), joint.angular_axes
    response, carried = _sliding_response(joint, linear), linear.transposed() @ joint.linear_impulse
    sliding = linear.transposed() @ _slide(a, b, joint, world.substep)
    turning = angular.transposed() @ (a.spin - b.spin)
    if soft.bias:
        urgency, decayed = (
            soft.bias * world.substep_rate,
            (carried * soft.impulse_scale, joint.angular_impulse * soft.impulse_scale),
        )
        decays = [Vec3(*row[:3]).dot(decayed[0]) + Vec3(*row[3:]).dot(decayed[1]) for row in response]
        bias = linear.transposed() @ (joint.linear_error * urgency)
        sliding = sliding + _correction(bias, Vec3(*decays[:3]), Vec3(*[_closing_speed(joint, world)] * 3))
        turning = turning + _correction(joint.angular_error * urgency, Vec3(*decays[3:]), _MAX_ANGULAR_BIASES)
    bounds = speeds_allowed(joint.angular_impulse, joint.angular_min_speed, joint.angular_max_speed, soft)
    rows = [
        *map(Bounded, carried, sliding, joint.linear_min_speed, joint.linear_max_speed),
        *map(Bounded, joint.angular_impulse, turning, *bounds),
    ]
    changes = solve_block(rows, response, soft)
    impulse, turn = linear @ Vec3(*changes[:3]), Vec3(*changes[3:])
    joint.linear_impulse, joint.angular_impulse = joint.linear_impulse + impulse, joint.angular_impulse + turn
    return apply(joint, a, b, impulse, angular @ turn)


def _sliding_response(joint: Workspace, linear: Mat3) -> list[list[Lanes]]:
    """Return K for the linear rows, then the angular ones."""

    def through(arm: Vec3, inverse_inertia: Sym3) -> list[list[Lanes]]:
        moments = [*(arm.cross(axis) for axis in linear), *joint.angular_axes]
        return [[spin.dot(moment) for moment in moments] for spin in map(inverse_inertia.__matmul__, moments)]

    a, b = through(joint.arm_a, joint.inverse_inertia_a), through(joint.arm_b, joint.inverse_inertia_b)
    response = [list(map(plus, *pair)) for pair in zip(a, b, strict=True)]
    for i in range(3):
        response[i][i] = response[i][i] + (joint.inverse_mass_a + joint.inverse_mass_b)
    return response
