"""The pulley: L1 + ratio · L2. Its ends are A, B, and then the far ends of their two segments."""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.constraints.row_joints.law import Law, LawInputs, Row, RowSpec, RowType, distance


@dataclass(frozen=True)
class Pulley(Law):
    specs, parameters = (RowSpec(RowType.BOUNDED),), 1

    def rows(self, inputs: LawInputs) -> list[Row]:
        a, b, fixed_a, fixed_b = inputs.ends
        first, second = distance(a, fixed_a), distance(b, fixed_b, inputs.parameters[0])
        return [Row(first.value + second.value, [*first.terms, *second.terms])]
