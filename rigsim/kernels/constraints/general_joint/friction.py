"""What resists a joint's spin wherever it stands: friction, damping and the speed limits.

ω: A's spin minus B's.  S: its change per angular impulse.  λ: the impulse so far in this substep.
Each function returns the new λ.
"""

from __future__ import annotations

from rigsim.kernels.data.joints import Workspace
from rigsim.kernels.data.tuning import LEAST_RESPONSE, STICKING_SPIN
from rigsim.kernels.lanes.core import Lanes, Mask, clamp, maximum, minimum, reciprocal, select
from rigsim.kernels.lanes.vectors import ZERO, Sym3, Vec3


def locked_rows(joint: Workspace) -> list[Mask]:
    return [low >= high for low, high in zip(joint.angular_min_speed, joint.angular_max_speed, strict=True)]


def viscous_impulse(response: Sym3, spin: Vec3, impulse: Vec3, give: Lanes) -> Vec3:
    """Solve ω + give · λ = 0, a damper taken at the end of the substep, which is stable at any strength."""
    return impulse - response.plus_diagonal(give).factored().solve(spin + impulse * give)


def has_friction(joint: Workspace) -> Mask:
    return joint.friction + joint.damping > 0.0


def solve_friction(joint: Workspace, spin: Vec3) -> Vec3:
    """λ = −friction · ω / |ω| − damping · ω: a damper whose strength is chosen again in each iteration."""
    response, impulse, speed = joint.angular_response, joint.friction_impulse, spin.length() + 1e-12
    give = minimum(speed / (joint.friction + joint.damping * speed), 1e12)
    sticks = (speed < STICKING_SPIN) & (impulse.dot(impulse) < joint.friction * joint.friction)
    give = select(sticks, 0.0, give)
    fastest = maximum(speed, (spin - response @ impulse).length())
    return viscous_impulse(response, spin, impulse, give).capped(joint.friction + joint.damping * fastest)


def may_pass_speed_limit(joint: Workspace, spin: Vec3) -> Mask:
    limit = minimum(joint.swing_speed_limit, joint.twist_speed_limit)
    return (spin.dot(spin) > limit * limit) | (abs(joint.speed_impulse).largest() > 0.0)


def _held(joint: Workspace, spin: Vec3) -> tuple[Sym3, Vec3]:
    """Return S and ω as they are once the locked rows have acted."""
    response = joint.angular_response
    for axis, locked in zip(joint.angular_axes, locked_rows(joint), strict=True):
        moved, least = response @ axis, LEAST_RESPONSE * axis.dot(joint.angular_response @ axis)
        share = moved * select(locked, reciprocal(maximum(axis.dot(moved), least)), 0.0)
        xx, yy, zz = share.each_times(moved)
        response = response - Sym3(xx, yy, zz, share.x * moved.y, share.x * moved.z, share.y * moved.z)
        spin = spin - share * axis.dot(spin)
    return response, spin


def solve_speed_limits(joint: Workspace, spin: Vec3) -> Vec3:
    """Keep the spin about A's twist axis within one limit, and the size of the rest within the other.

    What a locked row holds is left to that row.
    """
    impulse, (response, spin) = joint.speed_impulse, _held(joint, spin)
    (_, outward, side), (locked_twist, locked_outward, locked_side) = joint.angular_axes, locked_rows(joint)
    first = outward * reciprocal(outward.length())
    twist_axis = first.cross(side)
    twist_axis = twist_axis * reciprocal(twist_axis.length())
    second = twist_axis.cross(first)

    def own_response(axis: Vec3, locked: Mask) -> Lanes:
        least = LEAST_RESPONSE * axis.dot(joint.angular_response @ axis)
        return select(locked, 0.0, maximum(axis.dot(response @ axis), least))

    own, limit = own_response(twist_axis, locked_twist), joint.twist_speed_limit
    unheld = spin.dot(twist_axis) - own * impulse.dot(twist_axis)
    twist = (clamp(unheld, -limit, limit) - unheld) * reciprocal(own)

    unheld_spin = spin + response @ (twist_axis * twist - impulse)
    swing = Vec3(unheld_spin.dot(first), unheld_spin.dot(second), 0.0)
    own_first, own_second = own_response(first, locked_outward), own_response(second, locked_side)
    shared = select(locked_outward | locked_side, 0.0, first.dot(response @ second))
    block = Sym3(own_first, own_second, 0.0, shared, 0.0, 0.0)
    excess = swing - swing.capped(joint.swing_speed_limit)
    y, z, _ = select(swing.length() > joint.swing_speed_limit, block.factored().solve(excess), ZERO)
    return twist_axis * twist - first * y - second * z
