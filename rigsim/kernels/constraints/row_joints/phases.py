"""The phases of a joint that is built from rows."""

from __future__ import annotations

import hashlib
from functools import cache
from typing import Any

from rigsim.kernels.constraints.row_joints.batch import Batch, JointSignature
from rigsim.kernels.constraints.row_joints.measure import measure_rows
from rigsim.kernels.constraints.row_joints.prepare import build_rows, inputs_of
from rigsim.kernels.constraints.row_joints.solve import RowSoftness
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.joints import JointSettings, JointState, Workspace
from rigsim.kernels.data.rows import (
    WORKSPACE_ROWS,
    Compliance,
    EndSettings,
    EndState,
    RowSettings,
    RowState,
    RowWorkspace,
)
from rigsim.kernels.data.tuning import BIASED
from rigsim.kernels.dynamics.constraint import Kind, constants, rows_to_store
from rigsim.kernels.dynamics.inertia_floor import add_inertia_floors
from rigsim.kernels.dynamics.rescaling import rescale_joint
from rigsim.kernels.lanes.core import WIDTH, Rows, backend, only_if, owned, rows_at, select
from rigsim.kernels.lanes.vectors import ZERO


def _own(w: Arrays, records: Rows, first: str, index: int) -> Rows:
    """Return the records of each joint's end, row or parameter block of that index; −1 for a record of −1."""
    return owned(w.joint_ends, first, records, index)


class RowJoint(Kind):
    measures_itself = True

    def __init__(self, signature: JointSignature) -> None:
        nowhere: Any = None
        self.signature, self.bodies, self.measured = signature, signature.body_count, Batch(signature, nowhere, 0, 0)
        self.words = self.measured.words

    def __str__(self) -> str:
        return f"{type(self.signature.law).__name__}_{hashlib.sha256(repr(self.signature).encode()).hexdigest()[:16]}"

    def load(self, w: Arrays, row: int, index_row: int) -> None:
        batch, records = Batch(self.signature, w, row, index_row), rows_at(w.indices, index_row)
        batch.settings.assign(JointSettings.gather(w.joint_settings, records))
        batch.state.assign(JointState.gather(w.joint_states, records))
        batch.state.linear_total = batch.state.angular_total = ZERO
        batch.compliance.assign(Compliance.gather(w.row_parameters, _own(w, records, "first_parameter", 0)))
        for first in range(0, len(batch.parameters), WIDTH):
            block = backend().gather(w.row_parameters, _own(w, records, "first_parameter", 1 + first // WIDTH), 0)
            for index, value in zip(range(first, len(batch.parameters)), block, strict=False):
                batch.parameters[index] = value
        self._load_ends(w, batch, records)
        scale = rescale_joint(batch.state, constants(w))
        for index, state in enumerate(batch.row_states):
            batch.row_settings[index].assign(RowSettings.gather(w.row_settings, _own(w, records, "first_row", index)))
            state.assign(RowState.gather(w.row_states, _own(w, records, "first_row", index)))
            batch.rows[index].assign(RowWorkspace(impulse=state.impulse * scale))
            state.total, state.drift = 0.0, state.drift * scale
            for jacobian in batch.jacobians[index]:
                jacobian.linear = jacobian.angular = ZERO
        self._load_header(w, batch)

    def _load_ends(self, w: Arrays, batch: Batch, records: Rows) -> None:
        """Measure everything from the first end. An end on the world is put at its anchor, which may be far away."""
        starts = [end.start() for end in batch.ends]
        for index, body in enumerate(self.signature.bodies):
            settings, state, work, start = (
                batch.end_settings[index],
                batch.end_states[index],
                batch.end_work[index],
                starts[body],
            )
            settings.assign(EndSettings.gather(w.end_settings, _own(w, records, "first_end", index)))
            centre, settings.anchor = select(
                settings.is_world > 0.5, (settings.anchor, ZERO), (start.position, settings.anchor)
            )
            if index == 0:
                batch.header.origin = centre
            work.offset, work.shift = (centre - batch.header.origin) + start.position_rest, ZERO
            rotation = EndState.gather(w.end_states, _own(w, records, "first_end", index)).rotation
            state.assign(EndState(rotation=select(rotation.dot(rotation) > 0.5, rotation, start.rotation)))

    def _load_header(self, w: Arrays, batch: Batch) -> None:
        """A soft joint is a spring and damper, in proportion to its own mass, taken at the end of the substep."""
        header, world, stiff = batch.header, constants(w), BIASED.linear
        frequency, is_soft = batch.compliance.frequency, batch.compliance.frequency > 0.0
        damped = 2.0 * batch.compliance.damping_ratio + world.substep * frequency
        impulse_scale = 1.0 / (1.0 + world.substep * frequency * damped)
        spring = frequency / damped, world.substep * frequency * damped * impulse_scale, impulse_scale
        rigid = stiff.bias * world.substep_rate, stiff.mass_scale, stiff.impulse_scale
        header.bias_rate, header.mass_scale, header.impulse_scale = select(is_soft, spring, rigid)
        header.is_first, header.persists = 1.0, 1.0 if self.signature.capped else select(is_soft, 1.0, 0.0)

    def export_poses(self, w: Arrays, row: int, index_row: int) -> None:
        """Put the ends' poses where a registered law's functions can be given them."""
        batch = Batch(self.signature, w, row, index_row)
        inputs = inputs_of(self.signature, batch, [end.pose() for end in batch.ends])
        for index, value in enumerate(
            part for end in inputs.ends for part in (*inputs.origin, *end.position, *end.frame)
        ):
            batch.user_poses[index] = value

    def prepare(self, w: Arrays, row: int, index_row: int) -> None:
        batch = Batch(self.signature, w, row, index_row)
        build_rows(self.signature, batch, constants(w))
        batch.write(batch.plus_impulse(batch.read(), batch.impulses()))

        def note_start() -> None:
            for first, words in zip(batch.first_rows, batch.rows, strict=True):
                first.assign(words)
            batch.header.is_first = 0.0

        only_if(batch.header.is_first > 0.5, note_start)

    def _iterate(self, w: Arrays, batch: Batch, soft: RowSoftness) -> None:
        bodies = batch.read()
        for indices, block in batch.blocks:
            limit = batch.compliance.max_torque if batch.specs[indices[0]].angular else batch.compliance.max_force
            cap = limit * constants(w).substep if self.signature.capped else None
            curved = batch.curved(bodies, constants(w).substep)
            rates = [batch.rate(index, curved if batch.specs[index].holds_position else bodies) for index in indices]
            changes = dict(zip(indices, block.solve(rates, soft, cap), strict=True))
            for index, change in changes.items():
                batch.rows[index].impulse = batch.rows[index].impulse + change
            bodies = batch.plus_impulse(bodies, changes)
        batch.write(bodies)

    def solve(self, w: Arrays, row: int, index_row: int) -> None:
        batch = Batch(self.signature, w, row, index_row)
        scales = batch.header.mass_scale, batch.header.impulse_scale, 1.0
        self._iterate(w, batch, RowSoftness(*scales, batch.header.persists < 0.5, constants(w)))

    def relax(self, w: Arrays, row: int, index_row: int) -> None:
        batch = Batch(self.signature, w, row, index_row)
        header, state = batch.header, batch.state
        scales = select(header.persists > 0.5, (header.mass_scale, header.impulse_scale, 1.0), (1.0, 0.0, 0.0))
        self._iterate(w, batch, RowSoftness(*scales, header.persists < 0.5, constants(w)))
        impulses = batch.impulses()
        only_if(constants(w).is_guarded > 0.5, lambda: add_inertia_floors(batch.loads(), constants(w).substep))
        for row_state, impulse in zip(batch.row_states, impulses.values(), strict=True):
            row_state.total = row_state.total + impulse
        for index, body in enumerate(self.signature.bodies):
            if body not in self.signature.bodies[:index]:  # a body's first end reports for all of them
                end, (impulse, moment) = batch.end_states[index], batch.wrench(body, impulses)
                end.impulse, end.moment = end.impulse + impulse, end.moment + moment
                if index == 0:
                    arm = end.rotation.rotate(batch.end_settings[0].anchor)
                    state.linear_total, state.angular_total = (
                        end.impulse,
                        state.angular_total + (moment - arm.cross(impulse)),
                    )

    def measure(self, w: Arrays, row: int, index_row: int) -> None:
        batch = Batch(self.signature, w, row, index_row)
        measure_rows(self.signature, batch, constants(w)).scatter(w.joint_errors, rows_at(w.indices, index_row))

    def store(self, w: Arrays, row: int, index_row: int) -> None:
        batch, (records, workspaces) = Batch(self.signature, w, row, index_row), rows_to_store(w, index_row)
        batch.state.scatter(w.joint_states, records, skip_negative=True)
        for index, end in enumerate(batch.end_states):
            end.scatter(w.end_states, _own(w, records, "first_end", index), skip_negative=True)
        for index, (state, words) in enumerate(zip(batch.row_states, batch.rows, strict=True)):
            state.impulse, state.drift = words.impulse, words.drift
            state.scatter(w.row_states, _own(w, records, "first_row", index), skip_negative=True)
        workspace = Workspace()
        for index, words in enumerate(batch.first_rows[:WORKSPACE_ROWS]):
            for word in range(RowWorkspace.size):
                workspace.write(index * RowWorkspace.size + word, words.read(word))
        workspace.scatter(w.workspaces, workspaces, skip_negative=True)


@cache
def kind_of(signature: JointSignature) -> RowJoint:
    return RowJoint(signature)
