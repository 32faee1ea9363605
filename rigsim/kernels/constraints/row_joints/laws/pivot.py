"""Joints whose anchors coincide: pivot, weld and hinge."""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.constraints.row_joints.law import (
    LOCKED_TURN,
    PINNED,
    Law,
    LawInputs,
    Row,
    RowSpec,
    RowType,
    aligned,
    coincide,
    turning,
)
from rigsim.kernels.lanes.trig import atan2, unwrapped


@dataclass(frozen=True)
class Pivot(Law):
    specs = PINNED

    def rows(self, inputs: LawInputs) -> list[Row]:
        return coincide(*inputs.ends)


@dataclass(frozen=True)
class Weld(Law):
    specs = (*PINNED, LOCKED_TURN, LOCKED_TURN, LOCKED_TURN)

    def rows(self, inputs: LawInputs) -> list[Row]:
        return coincide(*inputs.ends) + aligned(*inputs.ends)


@dataclass(frozen=True)
class Hinge(Law):
    """A's X stays perpendicular to B's Y and Z. Those rows are fixed in B, so they do not spin with a wheel."""

    specs = (
        *PINNED,
        LOCKED_TURN,
        LOCKED_TURN,
        RowSpec(RowType.RATE, angular=True),
        RowSpec(RowType.BOUNDED, angular=True),
    )

    def rows(self, inputs: LawInputs) -> list[Row]:
        a, b = inputs.ends
        (axis, spoke, _), (own_axis, y, z) = a.frame.axes(), b.frame.axes()
        upright = [turning(a, b, axis.dot(across), axis.cross(across)) for across in (y, z)]
        angle = turning(a, b, unwrapped(atan2(spoke.dot(z), spoke.dot(y)), inputs.last[-1]), own_axis)
        return [*coincide(a, b), *upright, angle, angle]
