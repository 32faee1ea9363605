"""Joints that act along the line between two anchors: distance and spring."""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.constraints.row_joints.law import Duty, Law, Role, Row, Scope, distance


@dataclass(frozen=True)
class Distance(Law):
    roles = (Role(Duty.BOUNDED),)

    def rows(self, scope: Scope) -> list[Row]:
        a, b = scope.ends
        return [distance(a, b)]


@dataclass(frozen=True)
class Spring(Distance):
    roles = (Role(Duty.SPRING),)
