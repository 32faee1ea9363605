"""One sweep over a joint. It reads the workspace and the two bodies' velocities, and nothing else.

See build.py for the symbols.
"""

from __future__ import annotations

from collections.abc import Callable

from rigsim.kernels.constraint import Moving
from rigsim.kernels.joints.drive import solve_drive
from rigsim.kernels.joints.resistance import has_friction, may_pass_speed_limit, solve_friction, solve_speed_limits
from rigsim.kernels.joints.words import Workspace
from rigsim.kernels.lanes.core import Lanes, Mask, maximum, minimum, reciprocal, select_lazily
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

    bias = joint.angular_error * times(soft.bias, world.substep_rate)
    rows = zip(
        joint.angular_axes, joint.angular_impulse, bias, joint.angular_min_speed, joint.angular_max_speed, strict=True
    )
    impulses = []
    for axis, impulse, row_bias, low, high in rows:
        moved = response @ axis
        new = bounded_impulse(impulse, axis.dot(spin) + row_bias, low, high, reciprocal(axis.dot(moved)), soft)
        spin, turn = spin + moved * (new - impulse), turn + axis * (new - impulse)
        impulses.append(new)
    joint.angular_impulse = Vec3(*impulses)
    return turn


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
    """
    factors, coupling, soft = joint.linear_factors, joint.coupling, sweep.linear
    rate = _chord(a, joint.arm_a, world.substep) - _chord(b, joint.arm_b, world.substep)
    rate = rate + joint.linear_error * times(soft.bias, world.substep_rate)
    pull = factors.forward(rate).each_times(factors.pivots) * soft.mass_scale
    pull = pull + factors.upper(joint.linear_impulse) * soft.leak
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
