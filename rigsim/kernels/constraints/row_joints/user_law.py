"""The kind of a joint whose law is a user's own functions."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from rigsim.kernels.constraints.row_joints.batch import JointSignature
from rigsim.kernels.constraints.row_joints.laws.registered import Registered, user_law_phase
from rigsim.kernels.constraints.row_joints.phases import RowJoint
from rigsim.kernels.data.tables import MEASURE, PREPARE
from rigsim.kernels.jit.loader import address_in_process, address_of


class UserLawJoint(RowJoint):
    def __init__(self, signature: JointSignature, error: Callable[..., Any], jacobian: Callable[..., Any]) -> None:
        super().__init__(signature)
        self._functions, self._asking = (error, jacobian), dict[int, int]()

    def addresses(self, options: Any) -> list[int]:
        """The phases that need the law's rows ask the user's functions first."""
        addresses, batch, law = super().addresses(options), self.measured, self.signature.law
        assert isinstance(law, Registered)
        places = batch.parameters.row, batch.user_poses.row, batch.user_outputs.row
        for phase in (PREPARE, MEASURE):
            if phase not in self._asking:
                self._asking[phase] = address_in_process(
                    user_law_phase(law, *self._functions, address_of(self.export_poses), addresses[phase], places)
                )
            addresses[phase] = self._asking[phase]
        return addresses


@cache
def user_law_kind(signature: JointSignature, error: Callable[..., Any], jacobian: Callable[..., Any]) -> UserLawJoint:
    return UserLawJoint(signature, error, jacobian)
