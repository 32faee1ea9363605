"""The phases of the general joint, and measuring it on request."""

from __future__ import annotations

from rigsim.kernels.constraints.general_joint import prepare
from rigsim.kernels.constraints.general_joint.drive import build_drive, start_drive
from rigsim.kernels.constraints.general_joint.solve import apply, reaction, solve_pinned, solve_sliding
from rigsim.kernels.constraints.general_joint.swing_twist import (
    Placement,
    against_limits,
    angular_limits,
    angular_rows,
    place,
)
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.joints import DriveTarget, JointReport, JointSettings, JointState, Workspace
from rigsim.kernels.data.tables import MEASURES_ITSELF, BodyState, Pose
from rigsim.kernels.data.tuning import BIASED, UNBIASED, Iteration
from rigsim.kernels.dynamics.constraint import End, Kind, constants, ends, rows_to_store
from rigsim.kernels.dynamics.inertia_floor import Load, add_inertia_floors
from rigsim.kernels.dynamics.joint_errors import joint_error, stiffening
from rigsim.kernels.jit.decorators import lane_kernel, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH, Lanes, consecutive, lookup, maximum, minimum, only_if, rows_at, select
from rigsim.kernels.lanes.records import Field, Layout, Record
from rigsim.kernels.lanes.trig import atan2
from rigsim.kernels.lanes.vectors import ZERO, Vec3


class _Start(Record):
    offset = Field(Vec3, "m", "A's centre minus B's, as the frame begins")
    is_first = Field(float, "", "1 until the first substep is built")


class _Batch:
    def __init__(self, w: Arrays, row: int) -> None:
        layout = Layout(w.pool, row)
        self.joint = layout.take(Workspace)
        self.settings = layout.take(JointSettings)
        self.state = layout.take(JointState)
        self.start = layout.take(_Start)
        self.target = layout.take(DriveTarget)
        self.first = layout.take(Workspace)

    def placed(self, a: Pose, b: Pose) -> Placement:
        return place(self.settings, self.start.offset + (a.shift - b.shift), a.rotation, b.rotation)


def _centre_offset(settings: JointSettings, a: BodyState, b: BodyState) -> Vec3:
    """Return A's centre minus B's. The world's centre is moved to its anchor, which may be far from the origin."""
    on_a, on_b = settings.a_is_world > 0.5, settings.b_is_world > 0.5
    offset = select(on_a, settings.anchor_a, a.position) - select(on_b, settings.anchor_b, b.position)
    settings.anchor_a, settings.anchor_b = select(on_a, ZERO, settings.anchor_a), select(on_b, ZERO, settings.anchor_b)
    return offset + (a.position_rest - b.position_rest)


def _guard(joint: Workspace, a: End, b: End, substep: Lanes) -> None:
    pull, turn = joint.linear_impulse.dot(joint.linear_impulse), joint.angular_impulse.dot(joint.angular_impulse)
    on_a, on_b = (a, joint.arm_a, joint.inverse_inertia_a), (b, joint.arm_b, joint.inverse_inertia_b)
    add_inertia_floors([Load(*on_a, pull, turn), Load(*on_b, pull, turn)], substep)


class Pinned(Kind):
    """A joint whose three linear axes are locked: every joint of a usual skeleton."""

    words = sum(table.size for table in (Workspace, JointSettings, JointState, _Start, DriveTarget, Workspace))
    slides = False

    def load(self, w: Arrays, row: int, index_row: int) -> None:
        batch, records, (a, b) = _Batch(w, row), rows_at(w.indices, index_row), ends(w, index_row)
        batch.settings.assign(JointSettings.gather(w.joint_settings, records))
        batch.state.assign(JointState.gather(w.joint_states, records))
        batch.target.assign(DriveTarget.gather(w.drives, records))
        batch.start.offset, batch.start.is_first = _centre_offset(batch.settings, a.start(), b.start()), 1.0
        prepare.start_frame(batch.joint, batch.settings, batch.state, constants(w))
        start_drive(batch.joint, batch.settings, batch.state, batch.target.strength, constants(w).substep)
        batch.joint.linear_rotation = b.pose().rotation * batch.settings.linear_rotation_b

    def prepare(self, w: Arrays, row: int, index_row: int) -> None:
        batch, world, (a, b) = _Batch(w, row), constants(w), ends(w, index_row)
        joint, settings, state = batch.joint, batch.settings, batch.state
        placed = batch.placed(a.pose(), b.pose())
        prepare.build_masses(joint, placed, a.inertia(), b.inertia(), self.slides)
        prepare.build_linear(joint, settings, state, placed, world, self.slides)
        angular, frame_b = angular_rows(settings, placed.relative, state.twist, state.hinge), placed.frame_b.axes()
        prepare.build_angular(joint, state, angular, frame_b, world)
        build_drive(joint, settings, batch.target, placed.relative, angular, frame_b, world.substep)
        moved = apply(joint, a.velocity(), b.velocity(), joint.linear_impulse, reaction(joint) + joint.drive_impulse)
        a.set_velocity(moved[0])
        b.set_velocity(moved[1])

        def note_start() -> None:
            batch.first.assign(joint)
            batch.start.is_first = 0.0

        only_if(batch.start.is_first > 0.5, note_start)

    def _iterate(self, w: Arrays, joint: Workspace, index_row: int, iteration: Iteration) -> None:
        a, b = ends(w, index_row)
        moved = (solve_sliding if self.slides else solve_pinned)(
            joint, a.velocity(), b.velocity(), iteration, constants(w)
        )
        a.set_velocity(moved[0])
        b.set_velocity(moved[1])

    def solve(self, w: Arrays, row: int, index_row: int) -> None:
        self._iterate(w, _Batch(w, row).joint, index_row, BIASED)

    def relax(self, w: Arrays, row: int, index_row: int) -> None:
        batch = _Batch(w, row)
        joint, state = batch.joint, batch.state
        self._iterate(w, joint, index_row, UNBIASED)
        only_if(constants(w).is_guarded > 0.5, lambda: _guard(joint, *ends(w, index_row), constants(w).substep))
        state.linear_total = state.linear_total + joint.linear_impulse
        state.angular_total = state.angular_total + reaction(joint)
        state.drive_total = state.drive_total + joint.drive_impulse

    def measure(self, w: Arrays, row: int, index_row: int) -> None:
        batch, world, (a, b) = _Batch(w, row), constants(w), ends(w, index_row)
        joint, settings, state = batch.joint, batch.settings, batch.state
        placed = batch.placed(a.pose(), b.pose())
        gap = against_limits(placed.travel, settings.linear_min, settings.linear_max).error
        excess = angular_limits(angular_rows(settings, placed.relative, state.twist, state.hinge)).error
        state.gap, state.excess = gap.length(), abs(excess).largest()
        gap, excess = prepare.eased(gap, state.linear_slack, 0.0)[0], prepare.eased(excess, state.angular_slack, 0.0)[0]
        errors = joint_error(state, gap.length(), abs(excess).largest(), world)
        errors.stiffening = maximum(
            stiffening(joint.linear_impulse, joint.arm_a, joint.inverse_inertia_a, world.substep),
            stiffening(joint.linear_impulse, joint.arm_b, joint.inverse_inertia_b, world.substep),
        )
        errors.is_anchored = select(minimum(joint.inverse_mass_a, joint.inverse_mass_b) > 0.0, 0.0, 1.0)
        errors.scatter(w.joint_errors, rows_at(w.indices, index_row))

    def store(self, w: Arrays, row: int, index_row: int) -> None:
        batch, (states, workspaces) = _Batch(w, row), rows_to_store(w, index_row)
        prepare.finish_frame(batch.joint, batch.state)
        batch.state.scatter(w.joint_states, states, skip_negative=True)
        batch.first.scatter(w.workspaces, workspaces, skip_negative=True)


class Sliding(Pinned):
    """A joint with a limited or free linear axis."""

    slides = True


@lane_kernel
def _measure_batch(w: Arrays, first: int, last: int) -> None:
    records = consecutive(first, last)
    settings, state = JointSettings.gather(w.joint_settings, records), JointState.gather(w.joint_states, records)
    a, b = (BodyState.gather(w.bodies, lookup(w.joint_ends, end, records)) for end in ("body_a", "body_b"))
    placed = place(settings, _centre_offset(settings, a, b), a.rotation, b.rotation)
    angular = angular_rows(settings, placed.relative, state.twist, state.hinge)
    twist, outward, _ = angular.rows
    axis = placed.relative.axes().x
    sine = Vec3(0.0, axis.y, axis.z).length()
    scale = select(sine > 0.0, atan2(sine, axis.x) / sine, 0.0)
    is_hinge = settings.is_hinge > 0.5
    JointReport(
        twist=twist.value,
        swing_y=select(is_hinge, outward.value, -axis.z * scale),
        swing_z=select(is_hinge, atan2(axis.y, Vec3(axis.x, 0.0, axis.z).length()), axis.y * scale),
        twist_room=minimum(twist.value - twist.low, twist.high - twist.value),
        swing_room=minimum(outward.value - outward.low, outward.high - outward.value),
        excess=abs(angular_limits(angular).error).largest(),
        gap=against_limits(placed.travel, settings.linear_min, settings.linear_max).error.length(),
    ).scatter(w.joint_reports, records)


@scalar_kernel
def measure_joints(w: Arrays, first: int, last: int) -> int:
    """Fill `joint_reports` for a range of joints."""
    for batch in range(first, last, WIDTH):
        _measure_batch(w, batch, last - 1)
    for row in range(first, last):
        kind = w.joint_ends[row].kind
        if kind >= 0 and w.kinds[kind, MEASURES_ITSELF]:
            w.joint_reports[row].gap, w.joint_reports[row].excess = w.joint_states[row].gap, w.joint_states[row].excess
    return 0
