"""Building the rows of a joint from its law, in every substep."""

from __future__ import annotations

from functools import reduce

from rigsim.kernels.constraints.row_joints.batch import Batch, Plan
from rigsim.kernels.constraints.row_joints.law import Duty, End, Row, Scope
from rigsim.kernels.data.tables import Constants, Pose
from rigsim.kernels.data.tuning import CHORD_TURN, EASE_SPEED, EASE_SPIN
from rigsim.kernels.dynamics.constraint import Moving
from rigsim.kernels.lanes.core import Lanes, clamp, maximum, minimum, select, sqrt
from rigsim.kernels.lanes.trig import rotation_vector
from rigsim.kernels.lanes.vectors import ZERO, Vec3, plus

_ROUNDING = 2e-6
"""Added to A's diagonal, as a share of the most that it could be, so that a row that nothing can move stays finite."""
_EASE_RATE = 5.0
"""1/s: a large error closes at this share of itself."""
_EXPLICIT = 0.25
"""A spring with (ω·h)² under this is taken at the start of the substep, which loses no energy."""


def scope_of(plan: Plan, batch: Batch, poses: list[Pose]) -> Scope:
    ends = []
    for index, body in enumerate(plan.bodies):
        settings, pose = batch.end_settings[index], poses[body]
        arm = pose.rotation.rotate(settings.anchor)
        turned = rotation_vector(pose.rotation * batch.end_states[index].rotation.inverse())
        position = batch.end_work[index].offset + pose.shift + arm
        ends.append(End(index, position, arm, pose.rotation, pose.rotation * settings.frame, turned))
    last = [state.value for state in batch.row_states]
    return Scope(ends, list(batch.parameters), last, batch.header.origin, batch.settings, list(batch.answers))


def _build_slopes(plan: Plan, batch: Batch, scope: Scope, rows: list[Row], poses: list[Pose], world: Constants) -> None:
    """Sum each row's terms by body, and estimate its drift as half of how its rate would have changed.

    That is the second-order term of its value. Without it a swinging joint stretches and loses energy.
    """
    moved, turn = [Moving(ZERO, ZERO)] * plan.body_count, 0.0
    for end, body in zip(scope.ends, plan.bodies, strict=True):
        shift = poses[body].shift - batch.end_work[end.index].shift
        moved[body], turn = Moving(shift, end.turned), maximum(turn, end.turned.dot(end.turned))
        batch.end_work[end.index].shift, batch.end_states[end.index].rotation = poses[body].shift, end.body
    scale = maximum(1.0 - turn * (1.0 / (CHORD_TURN * CHORD_TURN)), 0.0) * (0.5 * world.substep_rate)
    for index, row in enumerate(rows):
        before = batch.rate(index, moved)
        for body, slope in enumerate(batch.slopes[index]):
            terms = [term for term in row.terms if plan.bodies[term.end] == body]
            slope.linear = reduce(Vec3.__add__, (term.linear for term in terms), ZERO)
            slope.angular = reduce(Vec3.__add__, (term.angular for term in terms), ZERO)
        if batch.roles[index].duty in (Duty.LOCKED, Duty.BOUNDED):
            drift = (batch.rate(index, moved) - before) * scale
            batch.rows[index].drift = select(batch.header.is_first > 0.5, batch.row_states[index].drift, drift)


def _response(batch: Batch, i: int, j: int) -> Lanes:
    total: Lanes = 0.0
    for p, q, body in zip(batch.slopes[i], batch.slopes[j], batch.bodies, strict=True):
        total = plus(
            total, body.inverse_mass * p.linear.dot(q.linear) + p.angular.dot(body.inverse_inertia @ q.angular)
        )
        if i == j:
            total = total + _ROUNDING * body.inverse_inertia.trace() * p.angular.dot(p.angular)
    return total


def _build_limits(batch: Batch, rows: list[Row], world: Constants) -> None:
    for row, role, words, settings in zip(rows, batch.roles, batch.rows, batch.row_settings, strict=True):
        low, high = row.limits or (settings.low, settings.high)
        nearest = clamp(row.value, low, high)
        if role.duty is Duty.RATE:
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
        for words, role in zip(batch.rows, batch.roles, strict=True)
        if role.angular == angular and role.duty in (Duty.LOCKED, Duty.BOUNDED)
    ]
    size = sqrt(reduce(plus, (words.error * words.error for words in eased), 0.0))
    slack = select(batch.header.persists > 0.5, 0.0, minimum(slack, size))
    slack = maximum(slack - maximum(slack * _EASE_RATE, least_speed) * world.substep, 0.0)
    kept = maximum(1.0 - slack / maximum(size, 1e-30), 0.0)
    for words in eased:
        words.error = words.error * kept
    return slack, size


def _build_biases(plan: Plan, batch: Batch, world: Constants) -> None:
    h, compliance = world.substep, batch.compliance
    for words, role, settings in zip(batch.rows, batch.roles, batch.row_settings, strict=True):
        if role.duty is Duty.SPRING:
            too_stiff = maximum(settings.stiffness - _EXPLICIT / maximum(h * h * words.response, 1e-30), 0.0)
            words.bias, words.gain = h * settings.stiffness * words.error, h * (settings.damping + h * too_stiff)
        elif role.duty is not Duty.RATE:
            bias = words.error * batch.header.bias_rate
            if plan.capped:  # a stiff joint returns no faster than its cap can stop it again
                cap = compliance.max_torque if role.angular else compliance.max_force
                fastest = sqrt(maximum(cap * words.response * abs(words.error), 0.0))
                bias = select(compliance.frequency > 0.0, bias, clamp(bias, -fastest, fastest))
            words.bias = bias


def build_rows(plan: Plan, batch: Batch, world: Constants) -> None:
    poses, state = [end.pose() for end in batch.ends], batch.state
    for end, body in zip(batch.ends, batch.bodies, strict=True):
        inertia = end.inertia()
        body.inverse_mass, body.inverse_inertia = inertia.inverse_mass, inertia.inverse
    scope = scope_of(plan, batch, poses)
    rows = plan.law.rows(scope)
    _build_limits(batch, rows, world)
    _build_slopes(plan, batch, scope, rows, poses, world)
    for indices, block in batch.blocks:
        block.factor(lambda i, j, indices=indices: _response(batch, indices[i], indices[j]))  # type: ignore[misc]
    state.linear_slack, state.gap = _ease(batch, False, state.linear_slack, EASE_SPEED, world)
    state.angular_slack, state.excess = _ease(batch, True, state.angular_slack, EASE_SPIN, world)
    _build_biases(plan, batch, world)
