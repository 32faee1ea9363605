"""Building the rows of a joint from its law, in every substep."""

from __future__ import annotations

from functools import reduce
from operator import or_

from rigsim.kernels.constraints.row_joints.batch import Batch, JointSignature
from rigsim.kernels.constraints.row_joints.law import End, LawInputs, Row, RowType
from rigsim.kernels.data.tables import Constants, Pose
from rigsim.kernels.data.tuning import (
    BLOCK_ROUNDING,
    EASE_RATE,
    EASE_SPEED,
    EASE_SPIN,
    EXPLICIT_SPRING_LIMIT,
    KINK,
)
from rigsim.kernels.dynamics.constraint import Velocity, chord_fade
from rigsim.kernels.dynamics.rescaling import forgive, size_of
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

    That is the second-order term of its value. Without it a swinging joint stretches and loses energy. The part that
    is due to the arms' turning is left out: each iteration takes that from the present spins.
    """
    moved, fade = [Velocity(ZERO, ZERO)] * signature.body_count, 1.0
    for end, body in zip(inputs.ends, signature.bodies, strict=True):
        shift = poses[body].shift - batch.end_work[end.index].shift
        moved[body], fade = Velocity(shift, end.turned), minimum(chord_fade(end.turned * 0.5), fade)
        batch.end_work[end.index].shift, batch.end_states[end.index].rotation = poses[body].shift, end.body
    scale = fade * (0.5 * world.substep_rate)
    for end, body in reversed(list(zip(inputs.ends, signature.bodies, strict=True))):
        batch.bodies[body].arm = end.arm
    bends = [
        Velocity(body.spin.cross(body.spin.cross(work.arm)), ZERO)
        for body, work in zip(moved, batch.bodies, strict=True)
    ]
    for index, row in enumerate(rows):
        before, is_kink = batch.rate(index, moved), []
        for body, jacobian in enumerate(batch.jacobians[index]):
            terms = [term for term in row.terms if signature.bodies[term.end] == body]
            old, jacobian.linear = jacobian.linear, reduce(Vec3.__add__, (term.linear for term in terms), ZERO)
            is_kink.append(old.dot(jacobian.linear) < KINK * old.dot(old))
            jacobian.angular = reduce(Vec3.__add__, (term.angular for term in terms), ZERO)
        if batch.specs[index].holds_position:
            drift = (batch.rate(index, moved) - before - batch.rate(index, bends)) * scale
            drift = 0.0 if batch.specs[index].is_straight else select(reduce(or_, is_kink), 0.0, drift)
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


def _ease(batch: Batch, angular: bool, slack: Lanes, forgiven: Lanes, world: Constants) -> tuple[Lanes, Lanes]:
    """Leave out of the linear or angular errors a slack and what is forgiven. Return what is left of the two."""
    specs = zip(batch.rows, batch.specs, strict=True)
    eased = [words for words, spec in specs if spec.angular == angular and spec.holds_position]
    if not eased:
        return 0.0, 0.0
    speed, tolerance = (EASE_SPIN, world.angle_tolerance) if angular else (EASE_SPEED, world.gap_tolerance)
    size, is_stiff = size_of([words.error for words in eased]), batch.header.persists < 0.5
    slack, forgiven = select(is_stiff, (minimum(slack, size), forgiven), (0.0, 0.0))
    slack = maximum(slack - maximum(slack * EASE_RATE, speed) * world.substep, 0.0)
    kept = maximum(1.0 - slack / maximum(size, 1e-30), 0.0)
    errors, forgiven = forgive([words.error * kept for words in eased], forgiven, tolerance, world.substep)
    for words, error in zip(eased, errors, strict=True):
        words.error = error
    return slack, forgiven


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
        body.inverse_mass, body.inverse_inertia, body.arm = inertia.inverse_mass, inertia.inverse, ZERO
    inputs = inputs_of(signature, batch, poses)
    rows = signature.law.rows(inputs)
    _build_limits(batch, rows, world)
    _build_jacobians(signature, batch, inputs, rows, poses, world)
    for indices, block in batch.blocks:
        block.factor(lambda i, j, indices=indices: _response(batch, indices[i], indices[j]))  # type: ignore[misc]
    state.linear_slack, state.linear_forgiven = _ease(batch, False, state.linear_slack, state.linear_forgiven, world)
    state.angular_slack, state.angular_forgiven = _ease(batch, True, state.angular_slack, state.angular_forgiven, world)
    _build_biases(signature, batch, world)
