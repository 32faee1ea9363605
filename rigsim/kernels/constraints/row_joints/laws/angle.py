"""Joints between two bodies' turns, each about its own X: angle and motor."""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.constraints.row_joints.law import Duty, Law, Role, Row, Scope
from rigsim.kernels.lanes.vectors import X


@dataclass(frozen=True)
class Angle(Law):
    """ratio · angle A − angle B. The angles are added up turn by turn, so they hold while a body tumbles."""

    roles, parameters = (Role(Duty.BOUNDED, angular=True),), 1

    def rows(self, scope: Scope) -> list[Row]:
        a, b = scope.ends
        axis_a, axis_b = a.frame.rotate(X) * scope.parameters[0], -b.frame.rotate(X)
        return [Row(scope.last[0] + (a.turned.dot(axis_a) + b.turned.dot(axis_b)), [a.about(axis_a), b.about(axis_b)])]


@dataclass(frozen=True)
class Motor(Angle):
    roles = (Role(Duty.RATE, angular=True),)
