"""The pulley: L1 + ratio · L2. Its ends are A, B, and then the far ends of their two segments."""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.constraints.row_joints.law import Duty, Law, Role, Row, Scope, distance


@dataclass(frozen=True)
class Pulley(Law):
    roles, parameters = (Role(Duty.BOUNDED),), 1

    def rows(self, scope: Scope) -> list[Row]:
        a, b, fixed_a, fixed_b = scope.ends
        first, second = distance(a, fixed_a), distance(b, fixed_b, scope.parameters[0])
        return [Row(first.value + second.value, [*first.terms, *second.terms])]
