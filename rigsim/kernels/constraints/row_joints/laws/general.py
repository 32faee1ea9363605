"""The general joint as rows, for one that is soft or capped."""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.constraints.general_joint.swing_twist import angular_rows
from rigsim.kernels.constraints.row_joints.law import Law, LawInputs, Row, RowSpec, RowType, travel, turning


@dataclass(frozen=True)
class General(Law):
    """The three linear axes, then twist, swing and side. It is `Pinned` where all the axes are locked."""

    pinned: bool

    @property
    def specs(self) -> tuple[RowSpec, ...]:
        return (
            *[RowSpec(RowType.LOCKED if self.pinned else RowType.BOUNDED)] * 3,
            *[RowSpec(RowType.BOUNDED, angular=True)] * 3,
        )

    def rows(self, inputs: LawInputs) -> list[Row]:
        (a, b), settings = inputs.ends, inputs.settings
        axes = zip((b.body * settings.linear_rotation_b).axes(), settings.linear_min, settings.linear_max, strict=True)
        linear = [travel(a, b, axis)._replace(limits=(low, high)) for axis, low, high in axes]
        angular = angular_rows(settings, b.frame.inverse() * a.frame, inputs.last[3], inputs.last[4]).rows
        turns = [
            turning(a, b, row.value, b.frame.rotate(row.axis))._replace(limits=(row.low, row.high)) for row in angular
        ]
        return linear + turns
