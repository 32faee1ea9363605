"""A scene's joint as the solver's records: the skeleton's own if they will do, and otherwise a law's rows."""

from __future__ import annotations

from math import tau
from typing import NamedTuple, Protocol

import numpy as np

from rigsim.kernels.constraints.row_joints.batch import JointSignature
from rigsim.kernels.constraints.row_joints.law import RowType
from rigsim.kernels.constraints.row_joints.phases import kind_of
from rigsim.kernels.constraints.row_joints.user_law import user_law_kind
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.joints import OPEN
from rigsim.kernels.data.record_arrays import runs
from rigsim.kernels.data.rows import EndSettings, RowSettings
from rigsim.kernels.data.tuning import UNCAPPED
from rigsim.kernels.lanes.core import WIDTH
from rigsim.kernels.solver import number_of_kind
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.model import WORLD, Joint, MassFrame
from rigsim.model.bodies.mass import inward
from rigsim.world.packing.general_joints import fresh_states, joint_kinds, joint_settings
from rigsim.world.packing.instances import SceneJoint
from rigsim.world.packing.joint_laws import JointRows, rows_of
from rigsim.world.packing.templates import mass_pose


class PackedBodies(Protocol):
    """What a joint's records need to know of a packed world."""

    arrays: Arrays

    def row_of(self, body: str) -> int: ...
    def frame_of(self, body: str) -> MassFrame: ...


def _distinct(ends: tuple[str, ...]) -> tuple[list[str], tuple[int, ...]]:
    """Return the bodies to solve with, and which of them each end is on. The world may come more than once."""
    bodies: list[str] = []
    places = []
    for end in ends:
        if end == WORLD or end not in bodies:
            bodies.append(end)
        places.append(len(bodies) - 1 if end == WORLD else bodies.index(end))
    return bodies + [WORLD] * (2 - len(bodies)), tuple(places)


def pack_scene_joints(packed: PackedBodies, scene_joints: list[SceneJoint]) -> None:
    """Give every scene joint its room, and its first records. The arrays with one row to a joint already exist."""
    w = packed.arrays
    all_rows, ends = (
        [rows_of(joint.definition) for joint in scene_joints],
        w.joint_ends[len(w.joint_ends) - len(scene_joints) :],
    )
    rows = runs(ends, "row", [len(joint_rows.rows) for joint_rows in all_rows])
    points = runs(ends, "end", [len(joint_rows.ends) for joint_rows in all_rows])
    parameters = runs(ends, "parameter", [1 + -(-len(joint_rows.parameters) // WIDTH) for joint_rows in all_rows])
    more = runs(ends, "more", [len(_distinct(joint.definition.ends)[0]) - 2 for joint in scene_joints])
    w.allocate(row_settings=int(rows.sum()), row_states=int(rows.sum()), row_parameters=int(parameters.sum()))
    w.allocate(end_settings=int(points.sum()), end_states=int(points.sum()), more_bodies=int(more.sum()))
    for row, (joint, joint_rows) in enumerate(
        zip(scene_joints, all_rows, strict=True), len(w.joint_ends) - len(scene_joints)
    ):
        own = w.joint_ends[row]
        joint.row, joint.rows, joint.ends = (
            row,
            slice(own.first_row, own.last_row),
            slice(own.first_end, own.last_end),
        )
        _write(packed, joint, joint_rows)
        _start_afresh(packed, joint)


def _start_afresh(packed: PackedBodies, joint: SceneJoint) -> None:
    w, row = packed.arrays, slice(joint.row, joint.row + 1)
    w.joint_states[row], w.workspaces[row] = fresh_states(w.joint_settings[row]), 0
    w.row_states[joint.rows], w.end_states[joint.ends] = 0, 0
    if isinstance(joint.definition, Joint):
        w.row_states["value"][joint.rows][3:5] = (w.joint_states[joint.row].twist, w.joint_states[joint.row].hinge)


def write_scene_joint(packed: PackedBodies, joint: SceneJoint) -> None:
    """Write a scene joint's records again after a change. If that moves it, it eases into place."""
    w = packed.arrays
    was, counted = int(w.joint_ends[joint.row].kind), w.row_states["value"][joint.rows].copy()
    _write(packed, joint, rows_of(joint.definition))
    if was != w.joint_ends[joint.row].kind:
        _start_afresh(packed, joint)
        w.row_states["value"][joint.rows] = counted
    w.joint_states[joint.row].linear_slack = w.joint_states[joint.row].angular_slack = OPEN


def _write(packed: PackedBodies, scene_joint: SceneJoint, joint_rows: JointRows) -> None:
    w, joint, own = packed.arrays, scene_joint.definition, packed.arrays.joint_ends[scene_joint.row]
    bodies, places = _distinct(joint.ends)
    own.body_a, own.body_b, *more = map(packed.row_of, bodies)
    w.more_bodies[own.first_more : own.last_more], own.collide = more, joint.collide
    frames = [inward(packed.frame_of(end)) for end in joint.ends]
    ends = [
        (frame.point_outward(anchor), frame.frame_outward(rotation), body == WORLD)
        for frame, (anchor, rotation), body in zip(frames, joint_rows.ends, joint.ends, strict=True)
    ]
    w.end_settings[scene_joint.ends] = np.array(ends, EndSettings.dtype)
    w.row_settings[scene_joint.rows] = np.array(joint_rows.rows, RowSettings.dtype)
    softness = (tau * joint.softness.frequency, joint.softness.damping_ratio) if joint.softness else (0, 0)
    caps = [UNCAPPED if cap is None else cap for cap in (joint.max_force, joint.max_torque)]
    w.row_parameters[own.first_parameter, :4] = *softness, *caps
    w.row_parameters[own.first_parameter + 1 : own.last_parameter].flat[: len(joint_rows.parameters)] = (
        joint_rows.parameters
    )
    settings = w.joint_settings[scene_joint.row : scene_joint.row + 1]
    if isinstance(joint, Joint):
        settings[:] = joint_settings(joint, joint.angular, *map(packed.frame_of, joint.ends))
        w.drive_targets[scene_joint.row].rotation, w.drive_targets[scene_joint.row].strength = g.IDENTITY, 1
    else:  # the frame words, for a recording to blame
        for end, (anchor, rotation, _) in zip("ab", ends, strict=False):
            settings[f"anchor_{end}"], settings[f"rotation_{end}"] = anchor, rotation
    signature = JointSignature(joint_rows.law, places, scene_joint.is_capped)
    if scene_joint.broken or not joint.enabled:
        own.kind = -1
    elif not scene_joint.is_row_joint:
        own.kind = joint_kinds(settings)[0]
    else:
        own.kind = number_of_kind(
            w, user_law_kind(signature, *joint_rows.functions) if joint_rows.functions else kind_of(signature)
        )


class Impulses(NamedTuple):
    on_bodies: Array
    """(ends, 6): the impulse on each end's body, and its moment about that body's centre of mass."""
    of_rows: Array
    slack: bool


def impulses_of(packed: PackedBodies, scene_joint: SceneJoint) -> Impulses:
    """Return what a scene joint did in the last frame. Of several ends on one body, the first has it all."""
    w, joint = packed.arrays, scene_joint.definition
    if not scene_joint.is_row_joint:
        state, arm_a = w.joint_states[scene_joint.row], w.end_settings[scene_joint.ends][0].anchor.tolist()
        a, b = (mass_pose(w.bodies[packed.row_of(end)]) for end in joint.ends)
        impulse, turn, point = state.linear_total, state.angular_total + state.drive_total, a.point_outward(arm_a)
        on_bodies = [
            sign * np.concatenate([impulse, np.cross(g.sub(point, pose.position), impulse) + turn])
            for sign, pose in ((1, a), (-1, b))
        ]
        totals = np.concatenate([state.linear_total, state.angular_total])
        return Impulses(np.array(on_bodies, np.float32), totals, not totals.any())
    ends, totals = w.end_states[scene_joint.ends], w.row_states["total"][scene_joint.rows].copy()
    holds = [spec.type is not RowType.RATE for spec in rows_of(joint).law.specs]
    return Impulses(
        np.hstack([ends["impulse"], ends["moment"]]), totals, not (totals[holds] if any(holds) else totals).any()
    )
