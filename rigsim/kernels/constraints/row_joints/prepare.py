"""Building the rows of a joint from its law, in every substep."""

from __future__ import annotations

from functools import reduce

from rigsim.kernels.constraints.row_joints.batch import Batch, JointSignature
from rigsim.kernels.constraints.row_joints.law import End, LawInputs, Row, RowType
from rigsim.kernels.data.tables import Constants, Pose
from rigsim.kernels.data.tuning import (
    BLOCK_ROUNDING,
    CHORD_TURN,
    EASE_RATE,
    EASE_SPEED,
    EASE_SPIN,
    EXPLICIT_SPRING_LIMIT,
)
from rigsim.kernels.dynamics.constraint import Velocity
from rigsim.kernels.lanes.core import Lanes, clamp, maximum, minimum, select, sqrt
from rigsim.kernels.lanes.trig import rotation_vector
from rigsim.kernels.lanes.vectors import ZERO, Vec3, plus


def inputs_of(signature: JointSignature, batch: Batch, poses: list[Pose]) -> LawInputs:
    ends = []
    for index, body in enumerate(signature.bodies):
        settings, pose = batch.end_settings[index], poses[body]
        arm = pose.rotation.rotate(settings.anchor)
        turned = rotation_vector(pose.rotation * batch.end_states[index].rotation.inverse())
        position = batch.end_work[index].offset + pose.shift + arm
        ends.append(End(index, position, arm, pose.rotation, pose.rotation * settings.frame, turned))
    last = [state.value for state in batch.row_states]
    return LawInputs(ends, list(batch.parameters), last, batch.header.origin, batch.settings, list(batch.user_outputs))


def _build_jacobians(
    signature: JointSignature, batch: Batch, inputs: LawInputs, rows: list[Row], poses: list[Pose], world: Constants
) -> None:
    """Sum each row's terms by body, and estimate its drift as half of how its rate would have changed.

    That is the second-order term of its value. Without it a swinging joint stretches and loses energy.
    """
    moved, turn = [Velocity(ZERO, ZERO)] * signature.body_count, 0.0
    for end, body in zip(inputs.ends, signature.bodies, strict=True):
        shift = poses[body].shift - batch.end_work[end.index].shift
        moved[body], turn = Velocity(shift, end.turned), maximum(turn, end.turned.dot(end.turned))
        batch.end_work[end.index].shift, batch.end_states[end.index].rotation = poses[body].shift, end.body
    scale = maximum(1.0 - turn * (1.0 / (CHORD_TURN * CHORD_TURN)), 0.0) * (0.5 * world.substep_rate)
    for index, row in enumerate(rows):
        before = batch.rate(index, moved)
        for body, jacobian in enumerate(batch.jacobians[index]):
            terms = [term for term in row.terms if signature.bodies[term.end] == body]
            jacobian.linear = reduce(Vec3.__add__, (term.linear for term in terms), ZERO)
            jacobian.angular = reduce(Vec3.__add__, (term.angular for term in terms), ZERO)
        if batch.specs[index].type in (RowType.LOCKED, RowType.BOUNDED):
            drift = (batch.rate(index, moved) - before) * scale
            batch.rows[index].drift = select(batch.header.is_first > 0.5, batch.row_states[index].drift, drift)


def _response(batch: Batch, i: int, j: int) -> Lanes:
    """Return an entry of J·M⁻¹·Jᵀ. The diagonal is padded, so that a row that nothing can move stays finite."""
    total: Lanes = 0.0
    for p, q, body in zip(batch.jacobians[i], batch.jacobians[j], batch.bodies, strict=True):
        total = plus(
            total, body.inverse_mass * p.linear.dot(q.linear) + p.angular.dot(body.inverse_inertia @ q.angular)
        )
        if i == j:
            total = total + BLOCK_ROUNDING * body.inverse_inertia.trace() * p.angular.dot(p.angular)
    return total


def _build_limits(batch: Batch, rows: list[Row], world: Constants) -> None:
    for row, spec, words, settings in zip(rows, batch.specs, batch.rows, batch.row_settings, strict=True):
        low, high = row.limits or (settings.low, settings.high)
        nearest = clamp(row.value, low, high)
        if spec.type is RowType.RATE:
            words.min_speed, words.max_speed, words.gain = low, high, settings.cap * world.substep
        else:
            words.error = row.value - nearest
            words.min_speed, words.max_speed = (
                (low - nearest) * world.substep_rate,
                (high - nearest) * world.substep_rate,
            )
    for row, state in zip(rows, batch.row_states, strict=True):
        state.value = row.value


def _ease(batch: Batch, angular: bool, slack: Lanes, least_speed: float, world: Constants) -> tuple[Lanes, Lanes]:
    """Forgive the linear or angular errors up to a slack that shrinks. Return that, and the errors' size."""
    eased = [
        words
        for words, spec in zip(batch.rows, batch.specs, strict=True)
        if spec.angular == angular and spec.type in (RowType.LOCKED, RowType.BOUNDED)
    ]
    size = sqrt(reduce(plus, (words.error * words.error for words in eased), 0.0))
    slack = select(batch.header.persists > 0.5, 0.0, minimum(slack, size))
    slack = maximum(slack - maximum(slack * EASE_RATE, least_speed) * world.substep, 0.0)
    kept = maximum(1.0 - slack / maximum(size, 1e-30), 0.0)
    for words in eased:
        words.error = words.error * kept
    return slack, size


def _build_biases(signature: JointSignature, batch: Batch, world: Constants) -> None:
    h, compliance = world.substep, batch.compliance
    for words, spec, settings in zip(batch.rows, batch.specs, batch.row_settings, strict=True):
        if spec.type is RowType.SPRING:
            too_stiff = maximum(
                settings.stiffness - EXPLICIT_SPRING_LIMIT / maximum(h * h * words.response, 1e-30), 0.0
            )
            words.bias, words.gain = h * settings.stiffness * words.error, h * (settings.damping + h * too_stiff)
        elif spec.type is not RowType.RATE:
            bias = words.error * batch.header.bias_rate
            if signature.capped:  # a stiff joint returns no faster than its cap can stop it again
                cap = compliance.max_torque if spec.angular else compliance.max_force
                fastest = sqrt(maximum(cap * words.response * abs(words.error), 0.0))
                bias = select(compliance.frequency > 0.0, bias, clamp(bias, -fastest, fastest))
            words.bias = bias


def build_rows(signature: JointSignature, batch: Batch, world: Constants) -> None:
    poses, state = [end.pose() for end in batch.ends], batch.state
    for end, body in zip(batch.ends, batch.bodies, strict=True):
        inertia = end.inertia()
        body.inverse_mass, body.inverse_inertia = inertia.inverse_mass, inertia.inverse
    inputs = inputs_of(signature, batch, poses)
    rows = signature.law.rows(inputs)
    _build_limits(batch, rows, world)
    _build_jacobians(signature, batch, inputs, rows, poses, world)
    for indices, block in batch.blocks:
        block.factor(lambda i, j, indices=indices: _response(batch, indices[i], indices[j]))  # type: ignore[misc]
    state.linear_slack, state.gap = _ease(batch, False, state.linear_slack, EASE_SPEED, world)
    state.angular_slack, state.excess = _ease(batch, True, state.angular_slack, EASE_SPIN, world)
    _build_biases(signature, batch, world)
