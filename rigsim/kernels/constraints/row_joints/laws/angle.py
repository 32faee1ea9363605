"""Joints between two bodies' turns, each about its own X: angle and motor."""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.constraints.row_joints.law import Law, LawInputs, Row, RowSpec, RowType
from rigsim.kernels.lanes.vectors import X


@dataclass(frozen=True)
class Angle(Law):
    """ratio · angle A − angle B. The angles are added up turn by turn, so they hold while a body tumbles."""

    specs, parameters = (RowSpec(RowType.BOUNDED, angular=True),), 1

    def rows(self, inputs: LawInputs) -> list[Row]:
        a, b = inputs.ends
        axis_a, axis_b = a.frame.rotate(X) * inputs.parameters[0], -b.frame.rotate(X)
        return [Row(inputs.last[0] + (a.turned.dot(axis_a) + b.turned.dot(axis_b)), [a.about(axis_a), b.about(axis_b)])]


@dataclass(frozen=True)
class Motor(Angle):
    specs = (RowSpec(RowType.RATE, angular=True),)
