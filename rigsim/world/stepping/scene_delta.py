"""What commands and breaking have changed in a world, apart from its arrays of state, as plain data and back."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from rigsim.kernels.lanes.core import Array
from rigsim.model import WORLD, Body, Character, Clip
from rigsim.model.joints.edits import changed, differences
from rigsim.world.packing.character_control import Conduct
from rigsim.world.packing.characters import (
    stage_playback,
    stage_slots,
)
from rigsim.world.packing.instances import Actor, Tie, Unit
from rigsim.world.packing.packed_world import Layout
from rigsim.world.packing.scene_joints import stage_tie


def _filled(windows: Mapping[str, Array]) -> dict[str, Any]:
    return {name: history.tolist() for name, history in windows.items() if history.any()}


def describe(layout: Layout, own_clips: Collection[str]) -> dict[str, Any]:
    """Only what differs from the scene is named, so that an edited scene can take over a recorded run."""
    scene, units, ties = layout.scene, layout.units, layout.ties
    own = {name: tie for name, tie in ties.items() if not tie.is_added}
    return {
        "characters": {
            name: actor.conduct.to_document()
            for name, actor in layout.characters.items()
            if actor.conduct != layout.first_conduct(name, actor.definition)
        },
        "clips": {key: clip.to_document() for key, clip in layout.repertoire.clips.items() if key not in own_clips},
        "removed": [name for name in (*scene.bodies, *scene.characters) if not layout.has_own(name)],
        "added": {name: unit.document for name, unit in units.items() if unit.document},
        "removed_joints": [name for name in scene.joints if name not in own],
        "added_joints": {
            name: {"id": tie.id, "definition": tie.definition.to_document()}
            for name, tie in ties.items()
            if tie.is_added
        },
        "changed_joints": {
            name: differences(scene.joints[name], tie.definition)
            for name, tie in own.items()
            if tie.definition != scene.joints[name]
        },
        "broken_joints": [name for name, tie in ties.items() if tie.broken],
        "joint_windows": {name: history for tie in ties.values() for name, history in _filled(tie.windows).items()},
        "slot_windows": {name: held for name, actor in layout.characters.items() if (held := _filled(actor.windows))},
        "next_id": layout.next_id,
    }


def _units(layout: Layout, description: Mapping[str, Any]) -> dict[str, Unit]:
    scene, removed = layout.scene, set(description.get("removed", ()))
    units = {WORLD: layout.units[WORLD]}
    placed: dict[str, Body | Character] = {**scene.bodies, **scene.characters}
    for name, definition in placed.items():
        if name not in removed:
            units[name] = layout.units[name] if layout.has_own(name) else layout.make_unit(name, definition)
    for name, document in description.get("added", {}).items():
        if name in units:
            raise ValueError(f"it has two things named {name}")
        held = layout.units.get(name)
        units[name] = held if held and held.document == document else layout.added_unit(name, document)
    return units


def _ties(layout: Layout, description: Mapping[str, Any], units: Mapping[str, Unit]) -> dict[str, Tie]:
    removed, changes = set(description.get("removed_joints", ())), description.get("changed_joints", {})
    ties = {
        name: Tie(name, changed(joint, changes[name]) if name in changes else joint, id=number)
        for number, (name, joint) in enumerate(layout.scene.joints.items(), 1)
        if name not in removed
    }
    for name, added in description.get("added_joints", {}).items():
        if name in ties:
            raise ValueError(f"it has two joints named {name}")
        ties[name] = layout.added_tie(name, int(added["id"]), added["definition"], units)
    for name in description.get("broken_joints", ()):
        ties[name].broken = True
    return ties


def _history(rows: object) -> Array:
    history = np.array(rows, np.float64).reshape(-1, 6)
    if not (abs(history) <= np.finfo(np.float32).max).all():
        raise ValueError("a joint's window is not finite")
    return history


def _conduct(layout: Layout, actor: Actor, description: Mapping[str, Any]) -> Conduct:
    first, document = layout.first_conduct(actor.name, actor.definition), description["characters"].get(actor.name)
    return first if document is None else Conduct.from_document(document)


def _restage(layout: Layout, conducts: Mapping[Actor, Conduct], ties: Mapping[str, Tie]) -> None:
    """Bring the arrays into line, where the same things are in the same places."""
    for actor, conduct in conducts.items():
        if conduct != actor.conduct:
            actor.conduct = conduct
            stage_slots(layout.arrays, actor)
            stage_playback(layout.arrays, actor, layout.repertoire)
    for tie, wanted in zip(layout.ties.values(), ties.values(), strict=True):
        if (tie.definition, tie.broken) != (wanted.definition, wanted.broken):
            tie.definition, tie.broken = wanted.definition, wanted.broken
            stage_tie(layout, tie)


def _is_packed_as(layout: Layout, units: Mapping[str, Unit], ties: Mapping[str, Tie]) -> bool:
    def key(tie: Tie) -> object:  # An id can be given again after a restore, to quite another joint.
        return tie.name, tie.id, tie.is_added and tie.definition

    same_ties = list(map(key, ties.values())) == list(map(key, layout.ties.values()))
    return same_ties and layout.is_packed and list(units.values()) == layout.packed


def rebuild(layout: Layout, description: Mapping[str, Any], own_clips: Collection[str]) -> None:
    """Make the contents match a description. The caller must then fill every array of state."""
    clips = layout.repertoire.clips = {key: layout.repertoire.clips[key] for key in sorted(own_clips)}
    clips |= {key: Clip.from_document(clip) for key, clip in description["clips"].items()}
    units = _units(layout, description)
    ties = _ties(layout, description, units)
    conducts = {unit: _conduct(layout, unit, description) for unit in units.values() if isinstance(unit, Actor)}
    if _is_packed_as(layout, units, ties):
        _restage(layout, conducts, ties)
    else:
        layout.units, layout.ties = units, ties
        for actor, conduct in conducts.items():
            actor.conduct = conduct
        for unit in units.values():
            layout.enrol(unit).has_state = True
        layout.pack()
    layout.next_id = int(description.get("next_id", len(layout.scene.joints) + 1))
    windows = description.get("joint_windows", {})
    for name, tie in layout.ties.items():
        tie.windows = {name: _history(windows[name])} if name in windows else {}
    for name, actor in layout.characters.items():
        held = description.get("slot_windows", {}).get(name, {})
        actor.windows = {slot: _history(rows) for slot, rows in held.items()}
