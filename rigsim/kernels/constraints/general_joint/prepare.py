"""Building a joint's workspace from its settings and the two poses.

r: an arm.  I⁻¹: inverse inertia.  m⁻¹: inverse mass.  [r]: the matrix of r × ·

The anchor's three rows and the angular rows are one 6 × 6 system. The anchor's block is
K = Σ m⁻¹ − [r]·I⁻¹·[r] = L·D·Lᵀ, and C = −Σ [r]·I⁻¹ couples it to the spin. With Y = L⁻¹·C, an angular
impulse changes the relative spin by Σ I⁻¹ − Yᵀ·D⁻¹·Y while the anchor is held. So a limit pushes on
a limb that turns about its joint, not about its middle, and one iteration does the work of several.
"""

from __future__ import annotations

from rigsim.kernels.constraints.general_joint.swing_twist import (
    Angular,
    Flat,
    Placement,
    against_limits,
    angular_limits,
)
from rigsim.kernels.data.joints import OPEN, JointSettings, JointState, Workspace
from rigsim.kernels.data.tables import Constants, Inertia
from rigsim.kernels.data.tuning import (
    BLOCK_ROUNDING,
    EASE_SPEED,
    EASE_SPIN,
    SLIDE_FADE_ONSET,
    SLIDE_FADE_RANGE,
)
from rigsim.kernels.dynamics.rescaling import forgive, rescale_joint
from rigsim.kernels.lanes.core import Lanes, clamp, maximum, minimum, select, select_lazily
from rigsim.kernels.lanes.vectors import ZERO, Mat3, Sym3, Vec3


def _levers(*ends: tuple[Vec3, Sym3]) -> tuple[Mat3, Sym3]:
    """Return −Σ [r]·I⁻¹ and −Σ [r]·I⁻¹·[r]: the anchor's rate per angular impulse, and per impulse at the anchor."""
    total, block = [ZERO] * 3, [ZERO] * 3
    for arm, inverse in ends:
        coupling = Mat3(*(column.cross(arm) for column in inverse.columns()))
        total = list(map(Vec3.__add__, total, coupling))
        block = [so_far.plus_cross(row, arm) for so_far, row in zip(block, coupling.transposed(), strict=True)]
    x, y, z = block
    return Mat3(*total), Sym3(x.x, y.y, z.z, x.y, x.z, y.z)


def build_masses(joint: Workspace, placed: Placement, a: Inertia, b: Inertia, slides: bool) -> None:
    joint.arm_a, joint.arm_b = placed.arm_a, placed.arm_b
    joint.inverse_mass_a, joint.inverse_inertia_a = a.inverse_mass, a.inverse
    joint.inverse_mass_b, joint.inverse_inertia_b = b.inverse_mass, b.inverse
    response = a.inverse + b.inverse
    rounding = BLOCK_ROUNDING * response.trace()
    if not slides:
        coupling, block = _levers((placed.arm_a, a.inverse), (placed.arm_b, b.inverse))
        factors = block.plus_diagonal(a.inverse_mass + b.inverse_mass + BLOCK_ROUNDING * block.trace()).factored()
        coupling = Mat3(*map(factors.forward, coupling)).transposed()
        joint.linear_factors, joint.coupling = factors, coupling
        response = response - coupling.spread(factors.pivots)
    joint.angular_response = response.plus_diagonal(rounding)


def eased(error: Vec3, slack: Lanes, step: Lanes) -> tuple[Vec3, Lanes]:
    """Leave out the error up to a slack that shrinks by `step`, and never grows back."""

    def ease() -> tuple[Vec3, Lanes]:
        left = maximum(minimum(slack, abs(error).largest()) - step, 0.0)
        return Vec3(*(part - clamp(part, -left, left) for part in error)), left

    return select_lazily(slack > 0.0, ease, (error, slack))


def _follow_slide(joint: Workspace, placed: Placement) -> None:
    """Turn the warm start with the linear axes, and let it fade if they swing too far for it to fit."""
    turn = placed.linear_rotation * joint.linear_rotation.inverse()
    kept = clamp(
        1.0 - (2.0 * turn.vector.cross(placed.arm_b).length() - SLIDE_FADE_ONSET) * (1.0 / SLIDE_FADE_RANGE), 0.0, 1.0
    )
    joint.linear_impulse, joint.angular_impulse = turn.rotate(joint.linear_impulse) * kept, joint.angular_impulse * kept


def build_linear(
    joint: Workspace, settings: JointSettings, state: JointState, placed: Placement, world: Constants, slides: bool
) -> None:
    step = EASE_SPEED * world.substep
    if slides:
        error, below, above = against_limits(placed.travel, settings.linear_min, settings.linear_max)
        joint.linear_min_speed, joint.linear_max_speed = below * world.substep_rate, above * world.substep_rate
        _follow_slide(joint, placed)
        error, state.linear_slack = eased(error, state.linear_slack, step)
        joint.linear_rotation, error = placed.linear_rotation, placed.linear_rotation.axes() @ error
    else:

        def ease() -> tuple[Vec3, Lanes]:
            travel, slack = eased(placed.travel, state.linear_slack, step)
            return placed.linear_rotation.axes() @ travel, slack

        error, state.linear_slack = select_lazily(state.linear_slack > 0.0, ease, (placed.gap, state.linear_slack))
    parts, state.linear_forgiven = forgive(list(error), state.linear_forgiven, world.gap_tolerance, world.substep)
    joint.linear_error = Vec3(*parts)


def build_angular(joint: Workspace, state: JointState, angular: Angular, frame_b: Mat3, world: Constants) -> None:
    error, below, above = angular_limits(angular)
    slack = select(angular.near_pole, OPEN, state.angular_slack)
    error, state.angular_slack = eased(error, slack, EASE_SPIN * world.substep)
    parts, state.angular_forgiven = forgive(list(error), state.angular_forgiven, world.angle_tolerance, world.substep)
    joint.angular_error = Vec3(*parts)
    joint.angular_min_speed, joint.angular_max_speed = below * world.substep_rate, above * world.substep_rate
    joint.angular_axes = Mat3(*(frame_b @ row.axis for row in angular.rows))
    state.twist, state.hinge = angular.twist.value, angular.swing.outward.value

    # A cone's rows follow the swing around it, so the warm start is measured again along the new ones.
    old, new = Flat(state.normal_y, state.normal_z), angular.swing.normal
    cosine, sine = old.dot(new), old.quarter_turned().dot(new)
    twist, outward, side = joint.angular_impulse
    joint.angular_impulse = Vec3(twist, cosine * outward + sine * side, cosine * side - sine * outward)
    state.normal_y, state.normal_z = new


def start_frame(joint: Workspace, settings: JointSettings, state: JointState, world: Constants) -> None:
    """Fill the words that hold for a whole frame, and clear the rest."""
    joint.assign(Workspace())
    joint.swing_speed_limit, joint.twist_speed_limit = settings.swing_speed_limit, settings.twist_speed_limit
    joint.friction, joint.damping = settings.friction * world.substep, settings.damping * world.substep
    scale = rescale_joint(state, world)
    joint.linear_impulse, joint.angular_impulse = state.linear_impulse * scale, state.angular_impulse * scale
    joint.speed_impulse, state.drive_impulse = state.speed_impulse * scale, state.drive_impulse * scale
    joint.friction_impulse = select(settings.friction + settings.damping > 0.0, state.friction_impulse * scale, ZERO)
    state.linear_total = state.angular_total = state.drive_total = ZERO


def finish_frame(joint: Workspace, state: JointState) -> None:
    state.linear_impulse, state.angular_impulse = joint.linear_impulse, joint.angular_impulse
    state.speed_impulse, state.friction_impulse = joint.speed_impulse, joint.friction_impulse
    state.drive_impulse = joint.drive_impulse
