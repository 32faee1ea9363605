"""A law whose error and Jacobian are a user's own compiled functions, called once for each joint."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rigsim.kernels.constraints.row_joints.law import Law, LawInputs, Row, RowSpec, RowType, Term
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.jit.decorators import Entry, call
from rigsim.kernels.lanes.core import WIDTH
from rigsim.kernels.lanes.vectors import Vec3

POSE_WORDS = 10
"""What is shown of an end: the shared origin, its position from there, and its frame."""


@dataclass(frozen=True)
class Registered(Law):
    """Its answers are each row's error, and then its Jacobian: six words for each end."""

    ends: int
    row_count: int
    parameter_count: int
    type: RowType

    @property
    def parameters(self) -> int:  # type: ignore[override]
        return self.parameter_count

    @property
    def user_outputs(self) -> int:  # type: ignore[override]
        return self.row_count * (1 + 6 * self.ends)

    @property
    def specs(self) -> tuple[RowSpec, ...]:
        return (RowSpec(self.type),) * self.row_count

    def rows(self, inputs: LawInputs) -> list[Row]:
        jacobians, rows = iter(inputs.user_outputs[self.row_count :]), []
        for error in inputs.user_outputs[: self.row_count]:
            terms = []
            for end in inputs.ends:
                linear, angular = (Vec3(next(jacobians), next(jacobians), next(jacobians)) for _ in range(2))
                terms.append(Term(end.index, linear, end.along(linear).angular + angular))
            rows.append(Row(error, terms))
        return rows


def user_law_phase(
    law: Registered,
    error: Callable[..., Any],
    jacobian: Callable[..., Any],
    export_poses: int,
    build: int,
    places: tuple[int, ...],
) -> Entry:
    """Return the phase that shows the poses, asks the user's functions, and builds the rows from their answers.

    `export_poses` and `build` are addresses. `places` are where a batch keeps its parameters, poses and answers.
    """
    ends, rows, count = law.ends, law.row_count, law.parameter_count
    first_parameter, first_pose, first_output = places

    def call_user(w: Arrays, row: int, index_row: int) -> int:
        call(export_poses, w, row, index_row)
        pool, poses, parameters = w.pool, np.empty((ends, 7)), np.empty(count)
        errors, jacobians = np.empty(rows), np.empty((rows, ends, 6))
        for lane in range(WIDTH):
            for end in range(ends):
                start = row + first_pose + end * POSE_WORDS
                for word in range(7):
                    poses[end, word] = pool[start + 3 + word, lane]
                    poses[end, word] += pool[start + word, lane] if word < 3 else 0.0
            for word in range(count):
                parameters[word] = pool[row + first_parameter + word, lane]
            errors[:], jacobians[:] = 0.0, 0.0
            try:
                error(poses, parameters, errors)
                jacobian(poses, parameters, jacobians)
            except Exception:  # it cannot be raised through the solver, so the step reports a state that is not finite
                errors[:], jacobians[:] = np.nan, np.nan
            for word in range(rows):
                pool[row + first_output + word, lane] = errors[word]
            for word, entry in enumerate(jacobians.flat):
                pool[row + first_output + rows + word, lane] = entry
        return call(build, w, row, index_row)

    return call_user
