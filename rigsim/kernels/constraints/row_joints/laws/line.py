"""Joints whose anchor runs along B's X: line and slider."""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.constraints.row_joints.law import LOCKED_TURN, Duty, Law, Role, Row, Scope, aligned, travel


@dataclass(frozen=True)
class Line(Law):
    roles = (Role(Duty.LOCKED), Role(Duty.LOCKED), Role(Duty.BOUNDED))

    def rows(self, scope: Scope) -> list[Row]:
        a, b = scope.ends
        x, y, z = b.frame.axes()
        return [travel(a, b, axis) for axis in (y, z, x)]


@dataclass(frozen=True)
class Slider(Law):
    roles = (*[Role(Duty.LOCKED)] * 2, *[LOCKED_TURN] * 3, Role(Duty.RATE), Role(Duty.BOUNDED))

    def rows(self, scope: Scope) -> list[Row]:
        *across, along = Line().rows(scope)
        return [*across, *aligned(*scope.ends), along, along]
