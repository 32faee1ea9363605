"""What every kind of joint tells error control as a frame ends."""

from __future__ import annotations

from rigsim.kernels.data.control import JointError
from rigsim.kernels.data.joints import JointState
from rigsim.kernels.data.tables import Constants
from rigsim.kernels.data.tuning import USUAL_ARM
from rigsim.kernels.lanes.core import Lanes, maximum
from rigsim.kernels.lanes.vectors import Sym3, Vec3


def stiffening(impulse: Vec3, arm: Vec3, inverse_inertia: Sym3, substep: Lanes) -> Lanes:
    """Return Σ (ω·h)² over the ways in which a body swings about a load, as a pendulum does.

    A row is a straight line, so this is integrated explicitly, and past about 1 it makes energy.
    """
    return abs(impulse.dot(arm) * inverse_inertia.trace() - impulse.dot(inverse_inertia @ arm)) * substep


def joint_error(state: JointState, gap: Lanes, excess: Lanes, world: Constants) -> JointError:
    """Return a joint's errors, from the gap and the excess that are not being eased. The state keeps the whole."""
    per_gap, per_angle = 1.0 / world.gap_tolerance, 1.0 / world.angle_tolerance
    state.error = maximum(gap * per_gap, excess * per_angle)
    elastic = maximum((gap - state.linear_forgiven) * per_gap, (excess - state.angular_forgiven) * per_angle)
    load = state.linear_total.length() + state.angular_total.length() * (1.0 / USUAL_ARM)
    return JointError(error=state.error, elastic=elastic, load=load)
