"""Where a batch of joints that share a law keeps things in the pool."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

from rigsim.kernels.constraints.row_joints.law import Law
from rigsim.kernels.constraints.row_joints.laws.registered import POSE_WORDS
from rigsim.kernels.constraints.row_joints.solve import Block
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.joints import JointSettings, JointState
from rigsim.kernels.data.rows import Compliance, EndSettings, EndState, RowSettings, RowState, RowWorkspace
from rigsim.kernels.dynamics import constraint
from rigsim.kernels.dynamics.constraint import Velocity
from rigsim.kernels.dynamics.inertia_floor import Load
from rigsim.kernels.lanes.core import Lanes
from rigsim.kernels.lanes.records import Field, Layout, Record
from rigsim.kernels.lanes.vectors import ZERO, Sym3, Vec3, plus


@dataclass(frozen=True)
class JointSignature:
    """All that decides a joint's compiled code."""

    law: Law
    bodies: tuple[int, ...]
    """Which of its distinct bodies each end is on."""
    capped: bool
    """If so, its forces and its torques are solved apart, so that each can meet its own cap."""

    @property
    def body_count(self) -> int:
        return max(2, max(self.bodies) + 1)


class Header(Record):
    origin = Field(Vec3, "m")
    is_first = Field(float, "", "1 until the first substep is built")
    bias_rate = Field(float, "1/s")
    mass_scale = Field(float)
    impulse_scale = Field(float)
    persists = Field(float, "", "1 if it is a spring or capped, and so is the same in both iterations")


class EndWork(Record):
    offset = Field(Vec3, "m", "of the body's centre from the origin, as the frame begins")
    shift = Field(Vec3, "m", "the body's, when the rows were last built")


class BodyWork(Record):
    inverse_mass = Field(float)
    inverse_inertia = Field(Sym3)
    arm = Field(Vec3, "m", "to its first end")


class Jacobian(Record):
    """One row's Jacobian for one body."""

    linear = Field(Vec3)
    angular = Field(Vec3)


class Batch:
    def __init__(self, signature: JointSignature, w: Arrays, row: int, index_row: int) -> None:
        layout, law = Layout(w.pool if w else None, row), signature.law
        self.specs, ends, rows = law.specs, signature.bodies, range(len(law.specs))
        self.ends = [constraint.End(w, index_row, body) for body in range(signature.body_count)]
        self.parameters = layout.cells(law.parameters)
        self.user_poses, self.user_outputs = (
            layout.cells(POSE_WORDS * len(ends) * (law.user_outputs > 0)),
            layout.cells(law.user_outputs),
        )
        self.header, self.compliance = layout.take(Header), layout.take(Compliance)
        self.settings, self.state = layout.take(JointSettings), layout.take(JointState)
        self.end_settings = [layout.take(EndSettings) for _ in ends]
        self.end_states = [layout.take(EndState) for _ in ends]
        self.end_work = [layout.take(EndWork) for _ in ends]
        self.bodies = [layout.take(BodyWork) for _ in self.ends]
        self.row_settings = [layout.take(RowSettings) for _ in rows]
        self.row_states = [layout.take(RowState) for _ in rows]
        self.rows, self.first_rows = ([layout.take(RowWorkspace) for _ in rows] for _ in range(2))
        self.jacobians = [[layout.take(Jacobian) for _ in self.ends] for _ in rows]
        self.blocks: list[tuple[list[int], Block]] = []
        apart = sorted(rows, key=lambda index: signature.capped and self.specs[index].angular)
        for _, group in groupby(apart, lambda index: signature.capped and self.specs[index].angular):
            indices = list(group)
            specs, cells = [self.specs[index] for index in indices], layout.cells(len(indices) * len(indices))
            self.blocks.append((indices, Block([self.rows[index] for index in indices], specs, cells)))
        self.words = layout.taken

    def rate(self, row: int, bodies: list[Velocity]) -> Lanes:
        total: Lanes = 0.0
        for jacobian, body in zip(self.jacobians[row], bodies, strict=True):
            total = plus(total, jacobian.linear.dot(body.velocity) + jacobian.angular.dot(body.spin))
        return total

    def curved(self, bodies: list[Velocity], substep: Lanes) -> list[Velocity]:
        """Return velocities that give the rows their mean rates over a substep, as far as the arms' turning goes."""
        return [
            Velocity(body.velocity + body.bend(work.arm, substep), body.spin)
            for body, work in zip(bodies, self.bodies, strict=True)
        ]

    def impulses(self) -> dict[int, Lanes]:
        """Return every row's impulse, by its index."""
        return {index: words.impulse for index, words in enumerate(self.rows)}

    def wrench(self, body: int, impulses: dict[int, Lanes]) -> tuple[Vec3, Vec3]:
        """Return the impulse and the moment that some rows' impulses give a body."""
        impulse = moment = ZERO
        for row, amount in impulses.items():
            jacobian = self.jacobians[row][body]
            impulse, moment = impulse + jacobian.linear * amount, moment + jacobian.angular * amount
        return impulse, moment

    def loads(self) -> list[Load]:
        """Return what the rows that hold a position do to each body."""
        holding = {index: self.rows[index].impulse for index, spec in enumerate(self.specs) if spec.holds_position}
        found = []
        for body, (end, work) in enumerate(zip(self.ends, self.bodies, strict=True)):
            impulse, moment = self.wrench(body, holding)
            turn = moment - work.arm.cross(impulse)
            found.append(Load(end, work.arm, work.inverse_inertia, impulse.dot(impulse), turn.dot(turn)))
        return found

    def plus_impulse(self, bodies: list[Velocity], impulses: dict[int, Lanes]) -> list[Velocity]:
        works = enumerate(zip(bodies, self.bodies, strict=True))
        return [
            body.plus_impulse(work.inverse_mass, work.inverse_inertia, *self.wrench(n, impulses))
            for n, (body, work) in works
        ]

    def read(self) -> list[Velocity]:
        return [end.velocity() for end in self.ends]

    def write(self, bodies: list[Velocity]) -> None:
        for end, body in zip(self.ends, bodies, strict=True):
            end.set_velocity(body)
