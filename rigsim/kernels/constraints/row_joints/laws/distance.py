"""Joints that act along the line between two anchors: distance and spring."""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.constraints.row_joints.law import Law, LawInputs, Row, RowSpec, RowType, distance


@dataclass(frozen=True)
class Distance(Law):
    specs = (RowSpec(RowType.BOUNDED),)

    def rows(self, inputs: LawInputs) -> list[Row]:
        a, b = inputs.ends
        return [distance(a, b)]


@dataclass(frozen=True)
class Spring(Distance):
    specs = (RowSpec(RowType.SPRING),)
