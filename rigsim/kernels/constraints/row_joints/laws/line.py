"""Joints whose anchor runs along B's X: line and slider."""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.constraints.row_joints.law import (
    LOCKED_TURN,
    Law,
    LawInputs,
    Row,
    RowSpec,
    RowType,
    aligned,
    travel,
)


@dataclass(frozen=True)
class Line(Law):
    specs = (RowSpec(RowType.LOCKED), RowSpec(RowType.LOCKED), RowSpec(RowType.BOUNDED))

    def rows(self, inputs: LawInputs) -> list[Row]:
        a, b = inputs.ends
        x, y, z = b.frame.axes()
        return [travel(a, b, axis) for axis in (y, z, x)]


@dataclass(frozen=True)
class Slider(Law):
    specs = (*[RowSpec(RowType.LOCKED)] * 2, *[LOCKED_TURN] * 3, RowSpec(RowType.RATE), RowSpec(RowType.BOUNDED))

    def rows(self, inputs: LawInputs) -> list[Row]:
        *across, along = Line().rows(inputs)
        return [*across, *aligned(*inputs.ends), along, along]
