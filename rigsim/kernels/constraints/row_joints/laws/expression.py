"""A law that is written as expressions. Each is evaluated together with its derivatives, by the chain rule.

Expressions arrive as one list of scalar steps, so nothing that they share is worked out twice.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from rigsim.kernels.constraints.row_joints.law import Law, LawInputs, Row, RowSpec, RowType, Term
from rigsim.kernels.lanes.core import Lanes, Mask, maximum, select, sqrt
from rigsim.kernels.lanes.trig import atan2, from_rotation_vector, unwrapped
from rigsim.kernels.lanes.vectors import Vec3, X, Y, Z, plus, times

Gradient = dict[tuple[int, int], Lanes]
"""By end, and then by velocity (0 to 2) and spin (3 to 5). What is missing is 0."""


class Dual(NamedTuple):
    value: Lanes
    gradient: Gradient


def _chained(value: Lanes, *parts: tuple[Lanes, Dual]) -> Dual:
    """Return a value whose rate is the sum of each slope times that operand's rate."""
    gradient: Gradient = {}
    for slope, operand in parts:
        for key, rate in operand.gradient.items():
            gradient[key] = plus(gradient.get(key, 0.0), times(slope, rate))
    return Dual(value, gradient)


def _chosen(first: Mask, a: Dual, b: Dual) -> Dual:
    share = select(first, 1.0, 0.0)
    return _chained(select(first, a.value, b.value), (share, a), (1.0 - share, b))


def _root(a: Dual) -> Dual:
    """The square root, with no slope at 0 and below, so that a length of nothing stays finite."""
    value = sqrt(maximum(a.value, 0.0))
    return _chained(value, (select(value > 1e-9, 0.5 / value, 0.0), a))


def _sine_and_cosine(angle: Lanes) -> tuple[Lanes, Lanes]:
    turn = from_rotation_vector(X * (2.0 * unwrapped(angle, 0.0)))
    return turn.x, turn.w


def _sine(a: Dual) -> Dual:
    sine, cosine = _sine_and_cosine(a.value)
    return _chained(sine, (cosine, a))


def _cosine(a: Dual) -> Dual:
    sine, cosine = _sine_and_cosine(a.value)
    return _chained(cosine, (-sine, a))


def _angle(y: Dual, x: Dual) -> Dual:
    inverse = 1.0 / maximum(x.value * x.value + y.value * y.value, 1e-18)
    return _chained(atan2(y.value, x.value), (x.value * inverse, y), (-y.value * inverse, x))


_OPERATIONS: dict[str, Callable[..., Dual]] = {
    "+": lambda a, b: _chained(a.value + b.value, (1.0, a), (1.0, b)),
    "-": lambda a, b: _chained(a.value - b.value, (1.0, a), (-1.0, b)),
    "*": lambda a, b: _chained(a.value * b.value, (b.value, a), (a.value, b)),
    "/": lambda a, b: _chained(a.value / b.value, (1.0 / b.value, a), (-a.value / (b.value * b.value), b)),
    "abs": lambda a: _chained(abs(a.value), (select(a.value < 0.0, -1.0, 1.0), a)),
    "min": lambda a, b: _chosen(a.value < b.value, a, b),
    "max": lambda a, b: _chosen(a.value > b.value, a, b),
    "sqrt": _root,
    "sin": _sine,
    "cos": _cosine,
    "atan2": _angle,
}


@dataclass(frozen=True)
class Expressions(Law):
    steps: tuple[tuple[Any, ...], ...]
    """Each is an operation and the earlier steps that it takes, or a leaf: a number, a parameter, or a
    coordinate of an end's position or of one of its frame's axes."""
    results: tuple[int, ...]
    locked: bool
    parameter_count: int

    @property
    def parameters(self) -> int:  # type: ignore[override]
        return self.parameter_count

    @property
    def specs(self) -> tuple[RowSpec, ...]:
        return (RowSpec(RowType.LOCKED if self.locked else RowType.BOUNDED),) * len(self.results)

    def rows(self, inputs: LawInputs) -> list[Row]:
        values: list[Dual] = []
        for operation, *operands in self.steps:
            if operation in _OPERATIONS:
                values.append(_OPERATIONS[operation](*(values[step] for step in operands)))
            else:
                values.append(_leaf(inputs, operation, *operands))
        return [Row(values[step].value, _terms(inputs, values[step].gradient)) for step in self.results]


def _leaf(inputs: LawInputs, kind: str, which: Any, coordinate: int = 0, axis: int = 0) -> Dual:
    if kind == "number":  # as lanes, so that it is rounded and divided the same way compiled or not
        return Dual(select(inputs.origin.x > 0.0, float(which), float(which)), {})
    if kind == "parameter":
        return Dual(inputs.parameters[which], {})
    end, unit = inputs.ends[which], (X, Y, Z)[coordinate]
    if kind == "position":
        value, term = (inputs.origin + end.position).dot(unit), end.along(unit)
    else:
        direction = list(end.frame.axes())[axis]
        value, term = direction.dot(unit), end.about(direction.cross(unit))
    return Dual(value, {(which, place): rate for place, rate in enumerate((*term.linear, *term.angular))})


def _terms(inputs: LawInputs, gradient: Gradient) -> list[Term]:
    parts = [[gradient.get((end.index, place), 0.0) for place in range(6)] for end in inputs.ends]
    return [Term(index, Vec3(*rates[:3]), Vec3(*rates[3:])) for index, rates in enumerate(parts)]
