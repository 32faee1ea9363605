"""A law whose error and Jacobian are a user's own compiled functions, called once for each joint."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rigsim.kernels.constraints.row_joints.law import Duty, Law, Role, Row, Scope, Term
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
    duty: Duty

    @property
    def parameters(self) -> int:  # type: ignore[override]
        return self.parameter_count

    @property
    def answers(self) -> int:  # type: ignore[override]
        return self.row_count * (1 + 6 * self.ends)

    @property
    def roles(self) -> tuple[Role, ...]:
        return (Role(self.duty),) * self.row_count

    def rows(self, scope: Scope) -> list[Row]:
        slopes, rows = iter(scope.answers[self.row_count :]), []
        for error in scope.answers[: self.row_count]:
            terms = []
            for end in scope.ends:
                linear, angular = (Vec3(next(slopes), next(slopes), next(slopes)) for _ in range(2))
                terms.append(Term(end.index, linear, end.along(linear).angular + angular))
            rows.append(Row(error, terms))
        return rows


def asking(
    law: Registered,
    error: Callable[..., Any],
    jacobian: Callable[..., Any],
    show: int,
    build: int,
    places: tuple[int, ...],
) -> Entry:
    """Return the phase that shows the poses, asks the user's functions, and builds the rows from their answers.

    `show` and `build` are addresses. `places` are where a batch keeps its parameters, poses and answers.
    """
    ends, rows, count = law.ends, law.row_count, law.parameter_count
    first_parameter, first_pose, first_answer = places

    def ask(w: Arrays, row: int, link: int) -> int:
        call(show, w, row, link)
        pool, poses, parameters = w.pool, np.empty((ends, 7)), np.empty(count)
        errors, slopes = np.empty(rows), np.empty((rows, ends, 6))
        for lane in range(WIDTH):
            for end in range(ends):
                start = row + first_pose + end * POSE_WORDS
                for word in range(7):
                    poses[end, word] = pool[start + 3 + word, lane]
                    poses[end, word] += pool[start + word, lane] if word < 3 else 0.0
            for word in range(count):
                parameters[word] = pool[row + first_parameter + word, lane]
            errors[:], slopes[:] = 0.0, 0.0
            try:
                error(poses, parameters, errors)
                jacobian(poses, parameters, slopes)
            except Exception:  # it cannot be raised through the solver, so the step reports a state that is not finite
                errors[:], slopes[:] = np.nan, np.nan
            for word in range(rows):
                pool[row + first_answer + word, lane] = errors[word]
            for word, slope in enumerate(slopes.flat):
                pool[row + first_answer + rows + word, lane] = slope
        return call(build, w, row, link)

    return ask
