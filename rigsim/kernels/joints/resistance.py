"""What resists a joint's spin wherever it stands: friction, damping and the speed limits.

ω: A's spin minus B's.  S: its change per angular impulse.  λ: the impulse so far in this substep.
Each function returns the new λ.
"""

from __future__ import annotations

from rigsim.kernels.joints.words import Workspace
from rigsim.kernels.lanes.core import Lanes, Mask, clamp, maximum, minimum, reciprocal, select
from rigsim.kernels.lanes.vectors import ZERO, Sym3, Vec3


def viscous_impulse(response: Sym3, spin: Vec3, impulse: Vec3, give: Lanes) -> Vec3:
    """Solve ω + give · λ = 0, a damper taken at the end of the substep, which is stable at any strength."""
    return impulse - response.plus_diagonal(give).factored().solve(spin + impulse * give)


def has_friction(joint: Workspace) -> Mask:
    return joint.friction + joint.damping > 0.0


def solve_friction(joint: Workspace, spin: Vec3) -> Vec3:
    """λ = −friction · ω / |ω| − damping · ω: a damper whose strength is chosen again in each sweep."""
    response, impulse, speed = joint.angular_response, joint.friction_impulse, spin.length() + 1e-12
    give = minimum(speed / (joint.friction + joint.damping * speed), 1e12)
    fastest = maximum(speed, (spin - response @ impulse).length())
    return viscous_impulse(response, spin, impulse, give).capped(joint.friction + joint.damping * fastest)


def may_pass_speed_limit(joint: Workspace, spin: Vec3) -> Mask:
    limit = minimum(joint.swing_speed_limit, joint.twist_speed_limit)
    return (spin.dot(spin) > limit * limit) | (abs(joint.speed_impulse).largest() > 0.0)


def solve_speed_limits(joint: Workspace, spin: Vec3) -> Vec3:
    """Keep the spin about A's twist axis within one limit, and the size of the rest within the other."""
    response, impulse = joint.angular_response, joint.speed_impulse
    _, outward, side = joint.angular_axes
    first = outward * reciprocal(outward.length())
    twist_axis = first.cross(side)
    twist_axis = twist_axis * reciprocal(twist_axis.length())
    second = twist_axis.cross(first)

    held, moved = impulse.dot(twist_axis), response @ twist_axis
    unheld = spin.dot(twist_axis) - moved.dot(twist_axis) * held
    limit = joint.twist_speed_limit
    twist = (clamp(unheld, -limit, limit) - unheld) * reciprocal(moved.dot(twist_axis))

    unheld_spin = spin + moved * twist - response @ impulse
    swing = Vec3(unheld_spin.dot(first), unheld_spin.dot(second), 0.0)
    moved_first, moved_second = response @ first, response @ second
    block = Sym3(moved_first.dot(first), moved_second.dot(second), 0.0, moved_first.dot(second), 0.0, 0.0)
    excess = swing - swing.capped(joint.swing_speed_limit)
    y, z, _ = select(swing.length() > joint.swing_speed_limit, block.factored().solve(excess), ZERO)
    return twist_axis * twist - first * y - second * z
