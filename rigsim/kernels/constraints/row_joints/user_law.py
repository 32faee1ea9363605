"""The kind of a joint whose law is a user's own functions."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from rigsim.kernels.constraints.row_joints.batch import Plan
from rigsim.kernels.constraints.row_joints.laws.registered import Registered, asking
from rigsim.kernels.constraints.row_joints.phases import Linked
from rigsim.kernels.dynamics.constraint import PREPARE
from rigsim.kernels.jit.loader import address_in_process, address_of


class Asked(Linked):
    def __init__(self, plan: Plan, error: Callable[..., Any], jacobian: Callable[..., Any]) -> None:
        super().__init__(plan)
        self._functions, self._prepare = (error, jacobian), 0

    def addresses(self, bounces: bool) -> list[int]:
        addresses, batch, law = super().addresses(bounces), self.measured, self.plan.law
        if not self._prepare and isinstance(law, Registered):
            places = batch.parameters.row, batch.shown.row, batch.answers.row
            self._prepare = address_in_process(
                asking(law, *self._functions, address_of(self.show), addresses[PREPARE], places)
            )
        addresses[PREPARE] = self._prepare
        return addresses


@cache
def asked_kind(plan: Plan, error: Callable[..., Any], jacobian: Callable[..., Any]) -> Asked:
    return Asked(plan, error, jacobian)
