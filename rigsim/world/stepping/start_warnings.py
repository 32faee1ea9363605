"""Warnings about a start that the solver will have to put right, and about settings that go unused."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from itertools import permutations
from math import degrees, radians

import numpy as np

from rigsim.documents.faults import dotted
from rigsim.errors import Problem, RigsimWarning
from rigsim.maths.arrays import Array
from rigsim.model import Scene
from rigsim.model.characters.kinematics import is_posed
from rigsim.model.joints.gaps import anchor_gap
from rigsim.model.timeline import review_overrides
from rigsim.world.packing.state import WorldState
from rigsim.world.packing.templates import lowest_points

_EXCESS, _GAP, _DEPTH = radians(1), 0.001, 0.005
_MOST = 10


def _depths(state: WorldState) -> Array:
    """Return how far each dynamic body is inside the ground."""
    w = state.arrays
    depths = np.zeros(len(w.bodies))
    np.maximum.at(depths, w.shapes["body"][1:], -lowest_points(w, slice(1, None)))
    return depths * (w.masses["inverse_mass"] > 0)


def _worst_first(amounts: Array, least: float) -> list[int]:
    rows = np.flatnonzero(amounts > least)
    return [int(row) for row in rows[np.argsort(-amounts[rows], kind="stable")]]


def _advice(scene: Scene, joint: str) -> str:
    """Return how to start a prop where the part that it is joined to does."""
    for prop, part in permutations(scene.joints[joint].ends[:2] if joint in scene.joints else (), 2):
        character = scene.characters.get(part.partition(".")[0])
        if character and is_posed(character) and prop in scene.bodies and not scene.bodies[prop].relative_to:
            return f" To start {prop} where that part does, give it `relative_to: {part}`."
    return ""


def _findings(state: WorldState) -> Iterator[str]:
    packed = state.packed
    scene, reports = state.scene, state.reports(slice(None)).copy()
    for fault in review_overrides(scene.characters, scene.timeline, ())[1]:
        yield str(scene.source.problem(*fault) if scene.source else Problem(fault.message, dotted(fault.path)))
    reports[state.arrays.joint_ends["kind"] < 0] = 0
    for character in packed.characters.values():
        for name in character.control.overrides:  # an override moves an anchor on purpose
            reports["gap"][character.first_joint + character.template.joint_index[name]] = 0
    for joint in packed.scene_joints.values():  # rows are measured only by a step
        if joint.is_row_joint and joint.definition.enabled and joint.definition.softness is None:
            reports["gap"][joint.row] = anchor_gap(joint.definition, packed.authored_pose)
    for row in _worst_first(reports["excess"], _EXCESS)[:_MOST]:
        amount = degrees(reports["excess"][row])
        yield f"{packed.joint_names[row]} starts {amount:.1f}deg outside its limits, and will be eased back."
    for row in _worst_first(reports["gap"], _GAP)[:_MOST]:
        amount = 1000 * reports["gap"][row]
        name = packed.joint_names[row]
        yield f"{name} starts with its anchors {amount:.1f} mm apart, and will be eased shut.{_advice(scene, name)}"
    if state.scene.ground:
        depths = _depths(state)
        for row in _worst_first(depths, _DEPTH)[: 3 * _MOST]:
            amount = 1000 * depths[row]
            yield f"{packed.body_names[row]} starts {amount:.0f} mm inside the ground, and will be lifted out."


def warn_about_start(state: WorldState) -> None:
    """Warn once, with a line for each of the worst cases."""
    if findings := list(_findings(state)):
        warnings.warn("\n".join(findings), RigsimWarning, stacklevel=3)
