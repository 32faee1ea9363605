"""A joint's drive: torque = −k · e − c · (ω − ωt), no larger than a cap.

e: the rotation from the target to the joint.  ω: A's spin minus B's.  ωt: the target's spin.
Taken at the end of a substep h, that is a damper of strength c + h·k towards the spin ωt − k·e / (c + h·k).
"""

from __future__ import annotations

from math import tau

from rigsim.kernels.constraints.general_joint.friction import viscous_impulse
from rigsim.kernels.constraints.general_joint.swing_twist import Angular
from rigsim.kernels.data.joints import DriveTarget, JointSettings, JointState, Workspace
from rigsim.kernels.data.tuning import SMALL_ANGLE
from rigsim.kernels.lanes.core import Lanes, clamp, maximum, minimum, only_if, reciprocal, select, select_lazily
from rigsim.kernels.lanes.trig import rotation_vector
from rigsim.kernels.lanes.vectors import ZERO, Mat3, Quat, Vec3


def start_drive(joint: Workspace, settings: JointSettings, state: JointState, strength: Lanes, substep: Lanes) -> None:
    gain = (settings.drive_damping + substep * settings.drive_stiffness) * substep * strength
    cap = settings.drive_max_torque * substep * strength
    driven = (gain > 0.0) & (cap > 0.0)
    joint.drive_gain, joint.drive_cap = select(driven, (gain, cap), (0.0, 0.0))
    joint.drive_impulse = select(driven, state.drive_impulse, ZERO)


def error_within_limits(settings: JointSettings, relative: Quat, target: Quat, angular: Angular) -> Vec3:
    """Return the rotation from the target to the joint: the short way, unless that crosses an arc that is forbidden."""
    short = rotation_vector(relative * target.inverse())

    def beyond(error: Vec3) -> Lanes:
        """Return about how far outside its limits the joint would be once it had undone an error."""
        ends = [(row.value - row.axis.dot(error), row) for row in angular.rows[:2]]
        return maximum(*(abs(end - clamp(end, row.low, row.high)) for end, row in ends))

    def either_way() -> Vec3:
        long = short * (1.0 - tau / maximum(short.length(), 1e-6))
        crosses = (settings.is_hinge > 0.5) | (relative.dot(target) * (relative.w * target.w) < 0.0)
        return select(crosses & (beyond(long) < beyond(short)), long, short)

    return select_lazily(beyond(short) > SMALL_ANGLE, either_way, short)


def build_drive(
    joint: Workspace,
    settings: JointSettings,
    target: DriveTarget,
    relative: Quat,
    angular: Angular,
    frame_b: Mat3,
    substep: Lanes,
) -> None:
    """Aim at the target, and move the target on by one substep."""
    driven = joint.drive_gain > 0.0

    def aim() -> None:
        stiffness, rotation, spin = settings.drive_stiffness, target.rotation, target.spin
        urgency = stiffness * reciprocal(settings.drive_damping + substep * stiffness)
        error = error_within_limits(settings, relative, rotation, angular)
        joint.drive_speed = select(driven, frame_b @ (spin - error * urgency), ZERO)
        target.rotation = rotation.turned(spin * substep)

    only_if(driven, aim)


def solve_drive(joint: Workspace, spin: Vec3) -> Vec3:
    """Return the drive's new impulse. At the cap the damper weakens, so the torque keeps its direction."""
    lag, cap = spin - joint.drive_speed, joint.drive_cap
    give = minimum(maximum(1.0 / joint.drive_gain, lag.length() / cap), 1e12)
    return viscous_impulse(joint.angular_response, lag, joint.drive_impulse, give).capped(cap)
