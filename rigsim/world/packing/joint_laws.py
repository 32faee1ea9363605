"""Which law each type of joint obeys, and the numbers that it gives that law."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import singledispatch
from typing import Any, NamedTuple

from rigsim import model
from rigsim.kernels.constraints.row_joints.law import Duty, Law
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
from rigsim.maths.tuples import IDENTITY, ZERO, Quaternion, Vector
from rigsim.world.packing.user_laws import registered_law

UNCAPPED = 1e15


class Row(NamedTuple):
    """In the order of `RowSettings`."""

    low: float = 0.0
    high: float = 0.0
    cap: float = 0.0
    stiffness: float = 0.0
    damping: float = 0.0


class Recipe(NamedTuple):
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
def recipe_of(joint: model.AnyJoint) -> Recipe:
    """Return a resolved joint's law and numbers."""
    assert isinstance(joint, model.Joint)
    return Recipe(general.General(joint.linear == model.Linear()), _ends(joint), [Row()] * 6)


@recipe_of.register
def _pivot(joint: model.Pivot) -> Recipe:
    return Recipe(pivot.Pivot(), _ends(joint), [Row()] * 3)


@recipe_of.register
def _weld(joint: model.Weld) -> Recipe:
    return Recipe(pivot.Weld(), _ends(joint), [Row()] * 6)


@recipe_of.register
def _hinge(joint: model.Hinge) -> Recipe:
    motor = _driven(joint.motor.speed, joint.motor.max_torque) if joint.motor else Row()
    return Recipe(pivot.Hinge(), _ends(joint), [*[Row()] * 5, motor, _within(joint.limit)])


@recipe_of.register
def _slider(joint: model.Slider) -> Recipe:
    motor = _driven(joint.motor.speed, joint.motor.max_force) if joint.motor else Row()
    return Recipe(line.Slider(), _ends(joint), [*[Row()] * 5, motor, _within(joint.limit)])


@recipe_of.register
def _line(joint: model.Line) -> Recipe:
    return Recipe(line.Line(), _ends(joint), [Row(), Row(), _within(joint.limit)])


def _length(limit: Any) -> Row:
    """A length cannot go under 0, so that bound is left open: a rope must not push as its ends pass each other."""
    return Row(limit[0] or -OPEN, min(limit[1], OPEN))


@recipe_of.register
def _distance(joint: model.Distance) -> Recipe:
    return Recipe(distance.Distance(), _ends(joint), [_length(joint.length)])


@recipe_of.register
def _spring(joint: model.Spring) -> Recipe:
    rest = joint.rest_length or 0.0
    return Recipe(distance.Spring(), _ends(joint), [Row(rest, rest, 0.0, joint.stiffness, joint.damping)])


@recipe_of.register
def _angle(joint: model.Angle) -> Recipe:
    return Recipe(angle.Angle(), _ends(joint), [_within(joint.limit)], [joint.ratio])


@recipe_of.register
def _motor(joint: model.Motor) -> Recipe:
    return Recipe(angle.Motor(), _ends(joint), [_driven(joint.speed, joint.max_torque)], [joint.ratio])


@recipe_of.register
def _pulley(joint: model.Pulley) -> Recipe:
    ends = [*_ends(joint), (joint.fixed_a, IDENTITY), (joint.fixed_b, IDENTITY)]
    return Recipe(pulley.Pulley(), ends, [_length(joint.length)], [joint.ratio])


@recipe_of.register
def _custom(joint: model.Custom) -> Recipe:
    ends, numbers = [(ZERO, IDENTITY)] * len(joint.ends), joint.numbers
    locked = all(limit == (0, 0) for limit in joint.limit)
    if joint.law is None:
        steps, results = joint.program
        rows = [_within(limit) for limit in joint.limits(len(results))]
        return Recipe(expression.Expressions(steps, results, locked, len(numbers)), ends, rows, numbers)
    law = registered_law(joint)
    duty = Duty.RATE if law.is_velocity_only else Duty.LOCKED if locked else Duty.BOUNDED
    rows = [_within(limit)._replace(cap=_driven(0, joint.max_force).cap) for limit in joint.limits(law.rows)]
    return Recipe(registered.Registered(len(ends), law.rows, len(numbers), duty), ends, rows, numbers, law.functions)
