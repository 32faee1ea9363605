"""The kind of a joint whose law is a user's own functions."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from rigsim.kernels.constraints.row_joints.batch import JointSignature
from rigsim.kernels.constraints.row_joints.laws.registered import Registered, user_law_phase
from rigsim.kernels.constraints.row_joints.phases import RowJoint
from rigsim.kernels.data.tables import PREPARE
from rigsim.kernels.jit.loader import address_in_process, address_of


class UserLawJoint(RowJoint):
    def __init__(self, signature: JointSignature, error: Callable[..., Any], jacobian: Callable[..., Any]) -> None:
        super().__init__(signature)
        self._functions, self._prepare = (error, jacobian), 0

    def addresses(self, has_restitution: bool) -> list[int]:
        addresses, batch, law = super().addresses(has_restitution), self.measured, self.signature.law
        if not self._prepare and isinstance(law, Registered):
            places = batch.parameters.row, batch.user_poses.row, batch.user_outputs.row
            self._prepare = address_in_process(
                user_law_phase(law, *self._functions, address_of(self.export_poses), addresses[PREPARE], places)
            )
        addresses[PREPARE] = self._prepare
        return addresses


@cache
def user_law_kind(signature: JointSignature, error: Callable[..., Any], jacobian: Callable[..., Any]) -> UserLawJoint:
    return UserLawJoint(signature, error, jacobian)
