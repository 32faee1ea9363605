"""How far from met a joint that is built from rows is, as a frame ends."""

from __future__ import annotations

from functools import reduce

from rigsim.kernels.constraints.row_joints.batch import Batch, JointSignature
from rigsim.kernels.constraints.row_joints.law import RowType
from rigsim.kernels.constraints.row_joints.prepare import inputs_of
from rigsim.kernels.data.control import JointError
from rigsim.kernels.data.tables import Constants
from rigsim.kernels.dynamics.joint_errors import joint_error, stiffening
from rigsim.kernels.dynamics.rescaling import size_of
from rigsim.kernels.lanes.core import Lanes, clamp, maximum, minimum, select


def measure_rows(signature: JointSignature, batch: Batch, world: Constants) -> JointError:
    inputs, state = inputs_of(signature, batch, [end.pose() for end in batch.ends]), batch.state
    errors: dict[bool, list[Lanes]] = {False: [], True: []}
    for row, spec, settings in zip(signature.law.rows(inputs), batch.specs, batch.row_settings, strict=True):
        if spec.holds_position:
            errors[spec.angular].append(row.value - clamp(row.value, *(row.limits or (settings.low, settings.high))))
    state.gap, state.excess = size_of(errors[False]), size_of(errors[True])
    is_stiff = batch.header.persists < 0.5
    gap, excess = select(is_stiff, (state.gap - state.linear_slack, state.excess - state.angular_slack), (0.0, 0.0))
    found = joint_error(state, gap, excess, world)
    impulses = batch.impulses()
    for end, body in zip(inputs.ends, signature.bodies, strict=True):
        load = stiffening(batch.wrench(body, impulses)[0], end.arm, batch.bodies[body].inverse_inertia, world.substep)
        found.stiffening = maximum(load, found.stiffening)
    has_spring = any(spec.type is RowType.SPRING for spec in batch.specs)
    found.is_compliant = 1.0 if has_spring else batch.header.persists
    least = reduce(minimum, [batch.bodies[body].inverse_mass for body in signature.bodies])
    found.is_anchored = select(least > 0.0, float(len(set(signature.bodies)) == 1), 1.0)
    return found
