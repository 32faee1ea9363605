"""A scene's joint as the solver's records: the skeleton's own if they will do, and otherwise a law's rows."""

from __future__ import annotations

from math import tau
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rigsim.kernels.constraints.row_joints.batch import Plan
from rigsim.kernels.constraints.row_joints.law import Duty
from rigsim.kernels.constraints.row_joints.phases import kind_of
from rigsim.kernels.constraints.row_joints.user_law import asked_kind
from rigsim.kernels.data.joints import OPEN
from rigsim.kernels.data.rows import EndSettings, RowSettings
from rigsim.kernels.lanes.core import WIDTH, Array
from rigsim.kernels.solver import number_of_kind
from rigsim.maths import tuples as g
from rigsim.model import WORLD, AnyJoint, Joint
from rigsim.world.packing.general_joints import fresh_states, joint_kinds, joint_settings
from rigsim.world.packing.instances import Tie
from rigsim.world.packing.joint_laws import UNCAPPED, Recipe, recipe_of
from rigsim.world.packing.record_arrays import runs
from rigsim.world.packing.templates import inward, mass_pose

if TYPE_CHECKING:
    from rigsim.world.packing.packed_world import Layout


def _is_capped(joint: AnyJoint) -> bool:
    return joint.TYPE != "motor" and (joint.max_force is not None or joint.max_torque is not None)


def is_built_from_rows(joint: AnyJoint) -> bool:
    return not isinstance(joint, Joint) or joint.softness is not None or _is_capped(joint)


def _distinct(ends: tuple[str, ...]) -> tuple[list[str], tuple[int, ...]]:
    """Return the bodies to solve with, and which of them each end is on. The world may come more than once."""
    bodies: list[str] = []
    places = []
    for end in ends:
        if end == WORLD or end not in bodies:
            bodies.append(end)
        places.append(len(bodies) - 1 if end == WORLD else bodies.index(end))
    return bodies + [WORLD] * (2 - len(bodies)), tuple(places)


def pack_ties(layout: Layout) -> None:
    """Give every tie its room, and its first records. The arrays with one row to a joint already exist."""
    w, ties = layout.arrays, list(layout.ties.values())
    recipes, ends = [recipe_of(tie.definition) for tie in ties], w.joint_ends[len(w.joint_ends) - len(ties) :]
    rows = runs(ends, "row", [len(recipe.rows) for recipe in recipes])
    points = runs(ends, "end", [len(recipe.ends) for recipe in recipes])
    parameters = runs(ends, "parameter", [1 + -(-len(recipe.parameters) // WIDTH) for recipe in recipes])
    more = runs(ends, "more", [len(_distinct(tie.definition.ends)[0]) - 2 for tie in ties])
    w.allocate(row_settings=int(rows.sum()), row_states=int(rows.sum()), link_parameters=int(parameters.sum()))
    w.allocate(end_settings=int(points.sum()), end_states=int(points.sum()), more_bodies=int(more.sum()))
    for row, (tie, recipe) in enumerate(zip(ties, recipes, strict=True), len(w.joint_ends) - len(ties)):
        own = w.joint_ends[row]
        tie.row, tie.rows, tie.ends = row, slice(own.first_row, own.last_row), slice(own.first_end, own.last_end)
        _write(layout, tie, recipe)
        _start_afresh(layout, tie)


def _start_afresh(layout: Layout, tie: Tie) -> None:
    w, row = layout.arrays, slice(tie.row, tie.row + 1)
    w.joint_states[row], w.workspaces[row] = fresh_states(w.joint_settings[row]), 0
    w.row_states[tie.rows], w.end_states[tie.ends] = 0, 0
    if isinstance(tie.definition, Joint):
        w.row_states["value"][tie.rows][3:5] = w.joint_states[tie.row].twist, w.joint_states[tie.row].hinge


def stage_tie(layout: Layout, tie: Tie) -> None:
    """Write a tie's records again after a change. If that moves it, it eases into place."""
    w = layout.arrays
    was, counted = int(w.joint_ends[tie.row].kind), w.row_states["value"][tie.rows].copy()
    _write(layout, tie, recipe_of(tie.definition))
    if was != w.joint_ends[tie.row].kind:
        _start_afresh(layout, tie)
        w.row_states["value"][tie.rows] = counted
    w.joint_states[tie.row].linear_slack = w.joint_states[tie.row].angular_slack = OPEN


def _write(layout: Layout, tie: Tie, recipe: Recipe) -> None:
    w, joint, own = layout.arrays, tie.definition, layout.arrays.joint_ends[tie.row]
    bodies, places = _distinct(joint.ends)
    own.body_a, own.body_b, *more = map(layout.row_of, bodies)
    w.more_bodies[own.first_more : own.last_more], own.collide = more, joint.collide
    frames = [inward(layout.frame_of(end)) for end in joint.ends]
    ends = [
        (frame.point_outward(anchor), frame.frame_outward(rotation), body == WORLD)
        for frame, (anchor, rotation), body in zip(frames, recipe.ends, joint.ends, strict=True)
    ]
    w.end_settings[tie.ends] = np.array(ends, EndSettings.dtype)
    w.row_settings[tie.rows] = np.array(recipe.rows, RowSettings.dtype)
    softness = (tau * joint.softness.frequency, joint.softness.damping_ratio) if joint.softness else (0, 0)
    caps = [UNCAPPED if cap is None else cap for cap in (joint.max_force, joint.max_torque)]
    w.link_parameters[own.first_parameter, :4] = *softness, *caps
    w.link_parameters[own.first_parameter + 1 : own.last_parameter].flat[: len(recipe.parameters)] = recipe.parameters
    settings = w.joint_settings[tie.row : tie.row + 1]
    if isinstance(joint, Joint):
        settings[:] = joint_settings(joint, joint.angular, *map(layout.frame_of, joint.ends))
        w.drive_targets[tie.row].rotation, w.drive_targets[tie.row].strength = g.IDENTITY, 1
    else:  # the frame words, for a recording to blame
        for end, (anchor, rotation, _) in zip("ab", ends, strict=False):
            settings[f"anchor_{end}"], settings[f"rotation_{end}"] = anchor, rotation
    plan = Plan(recipe.law, places, _is_capped(joint))
    if tie.broken or not joint.enabled:
        own.kind = -1
    elif not is_built_from_rows(joint):
        own.kind = joint_kinds(settings)[0]
    else:
        own.kind = number_of_kind(w, asked_kind(plan, *recipe.functions) if recipe.functions else kind_of(plan))


class Impulses(NamedTuple):
    on_bodies: Array
    """(ends, 6): the impulse on each end's body, and its moment about that body's centre of mass."""
    of_rows: Array
    slack: bool


def impulses_of(layout: Layout, tie: Tie) -> Impulses:
    """Return what a tie did in the last frame. Of several ends on one body, the first has it all."""
    w, joint = layout.arrays, tie.definition
    if not is_built_from_rows(joint):
        state, arm_a = w.joint_states[tie.row], w.end_settings[tie.ends][0].anchor.tolist()
        a, b = (mass_pose(w.bodies[layout.row_of(end)]) for end in joint.ends)
        impulse, turn, point = state.linear_total, state.angular_total + state.drive_total, a.point_outward(arm_a)
        on_bodies = [
            sign * np.concatenate([impulse, np.cross(g.sub(point, pose.position), impulse) + turn])
            for sign, pose in ((1, a), (-1, b))
        ]
        totals = np.concatenate([state.linear_total, state.angular_total])
        return Impulses(np.array(on_bodies, np.float32), totals, not totals.any())
    ends, totals = w.end_states[tie.ends], w.row_states["total"][tie.rows].copy()
    holds = [role.duty is not Duty.RATE for role in recipe_of(joint).law.roles]
    return Impulses(
        np.hstack([ends["impulse"], ends["moment"]]), totals, not (totals[holds] if any(holds) else totals).any()
    )
