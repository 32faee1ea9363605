"""Which law each type of joint obeys, and the numbers that it gives that law."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import singledispatch
from typing import Any, NamedTuple

from rigsim import model
from rigsim.kernels.constraints.row_joints.law import Law, RowType
from rigsim.kernels.constraints.row_joints.laws import (
    angle,
    distance,
    expression,
    general,
    line,
    pivot,
    pulley,
    registered,
)
from rigsim.kernels.data.joints import OPEN
from rigsim.kernels.data.tuning import UNCAPPED
from rigsim.maths.tuples import IDENTITY, ZERO, Quaternion, Vector
from rigsim.world.packing.user_laws import registered_law


class Row(NamedTuple):
    """In the order of `RowSettings`."""

    low: float = 0.0
    high: float = 0.0
    cap: float = 0.0
    stiffness: float = 0.0
    damping: float = 0.0


class JointRows(NamedTuple):
    law: Law
    ends: Sequence[tuple[Vector, Quaternion]]
    """Each anchor and frame, in its body's authored frame."""
    rows: Sequence[Row]
    parameters: Sequence[float] = ()
    functions: tuple[Callable[..., Any], ...] = ()


def _ends(joint: Any) -> list[tuple[Vector, Quaternion]]:
    return [
        (getattr(joint, f"anchor_{end}", ZERO), getattr(joint, f"rotation_{end}", None) or IDENTITY) for end in "ab"
    ]


def _within(limit: Any) -> Row:
    return Row(-OPEN, OPEN) if limit is None else Row(max(limit[0], -OPEN), min(limit[1], OPEN))


def _driven(speed: float, cap: float | None) -> Row:
    return Row(speed, speed, UNCAPPED if cap is None else cap)


@singledispatch
def rows_of(joint: model.AnyJoint) -> JointRows:
    """Return a resolved joint's law and numbers."""
    assert isinstance(joint, model.Joint)
    return JointRows(general.General(joint.linear == model.Linear()), _ends(joint), [Row()] * 6)


@rows_of.register
def _pivot(joint: model.Pivot) -> JointRows:
    return JointRows(pivot.Pivot(), _ends(joint), [Row()] * 3)


@rows_of.register
def _weld(joint: model.Weld) -> JointRows:
    return JointRows(pivot.Weld(), _ends(joint), [Row()] * 6)


@rows_of.register
def _hinge(joint: model.Hinge) -> JointRows:
    motor = _driven(joint.motor.speed, joint.motor.max_torque) if joint.motor else Row()
    return JointRows(pivot.Hinge(), _ends(joint), [*[Row()] * 5, motor, _within(joint.limit)])


@rows_of.register
def _slider(joint: model.Slider) -> JointRows:
    motor = _driven(joint.motor.speed, joint.motor.max_force) if joint.motor else Row()
    return JointRows(line.Slider(), _ends(joint), [*[Row()] * 5, motor, _within(joint.limit)])


@rows_of.register
def _line(joint: model.Line) -> JointRows:
    return JointRows(line.Line(), _ends(joint), [Row(), Row(), _within(joint.limit)])


def _length(limit: Any) -> Row:
    """A length cannot go under 0, so that bound is left open: a rope must not push as its ends pass each other."""
    return Row(limit[0] or -OPEN, min(limit[1], OPEN))


@rows_of.register
def _distance(joint: model.Distance) -> JointRows:
    return JointRows(distance.Distance(), _ends(joint), [_length(joint.length)])


@rows_of.register
def _spring(joint: model.Spring) -> JointRows:
    rest = joint.rest_length or 0.0
    return JointRows(distance.Spring(), _ends(joint), [Row(rest, rest, 0.0, joint.stiffness, joint.damping)])


@rows_of.register
def _angle(joint: model.Angle) -> JointRows:
    return JointRows(angle.Angle(), _ends(joint), [_within(joint.limit)], [joint.ratio])


@rows_of.register
def _motor(joint: model.Motor) -> JointRows:
    return JointRows(angle.Motor(), _ends(joint), [_driven(joint.speed, joint.max_torque)], [joint.ratio])


@rows_of.register
def _pulley(joint: model.Pulley) -> JointRows:
    ends = [*_ends(joint), (joint.fixed_a, IDENTITY), (joint.fixed_b, IDENTITY)]
    return JointRows(pulley.Pulley(), ends, [_length(joint.length)], [joint.ratio])


@rows_of.register
def _custom(joint: model.Custom) -> JointRows:
    ends, numbers = [(ZERO, IDENTITY)] * len(joint.ends), joint.numbers
    locked = all(limit == (0, 0) for limit in joint.limit)
    if joint.law is None:
        steps, results = joint.program
        rows = [_within(limit) for limit in joint.limits(len(results))]
        return JointRows(expression.Expressions(steps, results, locked, len(numbers)), ends, rows, numbers)
    law = registered_law(joint)
    row_type = RowType.RATE if law.is_velocity_only else RowType.LOCKED if locked else RowType.BOUNDED
    rows = [_within(limit)._replace(cap=_driven(0, joint.max_force).cap) for limit in joint.limits(law.rows)]
    return JointRows(
        registered.Registered(len(ends), law.rows, len(numbers), row_type), ends, rows, numbers, law.functions
    )
