"""Where a batch of joints that share a law keeps things in the pool."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

from rigsim.kernels.constraints.row_joints.law import Law
from rigsim.kernels.constraints.row_joints.laws.registered import POSE_WORDS
from rigsim.kernels.constraints.row_joints.solve import Block
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.joints import JointSettings, JointState
from rigsim.kernels.data.rows import Compliance, EndSettings, EndState, RowSettings, RowState, RowWords
from rigsim.kernels.dynamics import constraint
from rigsim.kernels.dynamics.constraint import Moving
from rigsim.kernels.lanes.core import Lanes
from rigsim.kernels.lanes.records import Layout, Word, Words
from rigsim.kernels.lanes.vectors import ZERO, Sym3, Vec3, plus


@dataclass(frozen=True)
class Plan:
    """All that decides a joint's compiled code."""

    law: Law
    bodies: tuple[int, ...]
    """Which of its distinct bodies each end is on."""
    capped: bool
    """If so, its forces and its torques are solved apart, so that each can meet its own cap."""

    @property
    def body_count(self) -> int:
        return max(2, max(self.bodies) + 1)


class Header(Words):
    origin = Word(Vec3, "m")
    is_first = Word(float, "", "1 until the first substep is built")
    bias_rate = Word(float, "1/s")
    mass_scale = Word(float)
    leak = Word(float)
    persists = Word(float, "", "1 if it is a spring or capped, and so is the same in both sweeps")


class EndWork(Words):
    offset = Word(Vec3, "m", "of the body's centre from the origin, as the frame begins")
    shift = Word(Vec3, "m", "the body's, when the rows were last built")


class BodyWork(Words):
    inverse_mass = Word(float)
    inverse_inertia = Word(Sym3)


class Slope(Words):
    """One row's Jacobian for one body."""

    linear = Word(Vec3)
    angular = Word(Vec3)


class Batch:
    def __init__(self, plan: Plan, w: Arrays, row: int, link: int) -> None:
        layout, law = Layout(w.pool if w else None, row), plan.law
        self.roles, ends, rows = law.roles, plan.bodies, range(len(law.roles))
        self.ends = [constraint.End(w, link, body) for body in range(plan.body_count)]
        self.parameters = layout.cells(law.parameters)
        self.shown, self.answers = layout.cells(POSE_WORDS * len(ends) * (law.answers > 0)), layout.cells(law.answers)
        self.header, self.compliance = layout.take(Header), layout.take(Compliance)
        self.settings, self.state = layout.take(JointSettings), layout.take(JointState)
        self.end_settings = [layout.take(EndSettings) for _ in ends]
        self.end_states = [layout.take(EndState) for _ in ends]
        self.end_work = [layout.take(EndWork) for _ in ends]
        self.bodies = [layout.take(BodyWork) for _ in self.ends]
        self.row_settings = [layout.take(RowSettings) for _ in rows]
        self.row_states = [layout.take(RowState) for _ in rows]
        self.rows, self.first_rows = ([layout.take(RowWords) for _ in rows] for _ in range(2))
        self.slopes = [[layout.take(Slope) for _ in self.ends] for _ in rows]
        self.blocks: list[tuple[list[int], Block]] = []
        apart = sorted(rows, key=lambda index: plan.capped and self.roles[index].angular)
        for _, group in groupby(apart, lambda index: plan.capped and self.roles[index].angular):
            indices = list(group)
            duties, cells = [self.roles[index].duty for index in indices], layout.cells(len(indices) * len(indices))
            self.blocks.append((indices, Block([self.rows[index] for index in indices], duties, cells)))
        self.words = layout.taken

    def rate(self, row: int, bodies: list[Moving]) -> Lanes:
        total: Lanes = 0.0
        for slope, body in zip(self.slopes[row], bodies, strict=True):
            total = plus(total, slope.linear.dot(body.velocity) + slope.angular.dot(body.spin))
        return total

    def wrench(self, body: int, impulses: dict[int, Lanes]) -> tuple[Vec3, Vec3]:
        """Return the impulse and the moment that some rows' impulses give a body."""
        impulse = moment = ZERO
        for row, amount in impulses.items():
            slope = self.slopes[row][body]
            impulse, moment = impulse + slope.linear * amount, moment + slope.angular * amount
        return impulse, moment

    def pushed(self, bodies: list[Moving], impulses: dict[int, Lanes]) -> list[Moving]:
        works = enumerate(zip(bodies, self.bodies, strict=True))
        return [
            body.pushed(work.inverse_mass, work.inverse_inertia, *self.wrench(n, impulses)) for n, (body, work) in works
        ]

    def read(self) -> list[Moving]:
        return [end.moving() for end in self.ends]

    def write(self, bodies: list[Moving]) -> None:
        for end, body in zip(self.ends, bodies, strict=True):
            end.move(body)
