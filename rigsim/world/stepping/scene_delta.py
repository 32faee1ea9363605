"""What commands and breaking have changed in a world, apart from its arrays of state, as plain data and back."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from rigsim.maths.arrays import Array
from rigsim.model import WORLD, Body, Character, Clip
from rigsim.model.joints.edits import changed, differences
from rigsim.world.packing.character_control import CharacterControl
from rigsim.world.packing.characters import write_playback, write_slots
from rigsim.world.packing.instances import CharacterInstance, Instance, SceneJoint
from rigsim.world.packing.packed_world import PackedWorld
from rigsim.world.packing.scene_joints import write_scene_joint


def _filled(windows: Mapping[str, Array]) -> dict[str, Any]:
    return {name: history.tolist() for name, history in windows.items() if history.any()}


def describe(packed: PackedWorld, own_clips: Collection[str]) -> dict[str, Any]:
    """Only what differs from the scene is named, so that an edited scene can take over a recorded run."""
    scene, instances, scene_joints = packed.scene, packed.instances, packed.scene_joints
    own = {name: joint for name, joint in scene_joints.items() if not joint.is_added}
    return {
        "characters": {
            name: character.control.to_document()
            for name, character in packed.characters.items()
            if character.control != packed.first_control(name, character.definition)
        },
        "clips": {key: clip.to_document() for key, clip in packed.library.clips.items() if key not in own_clips},
        "removed": [name for name in (*scene.bodies, *scene.characters) if not packed.has_own(name)],
        "added": {name: instance.document for name, instance in instances.items() if instance.document},
        "removed_joints": [name for name in scene.joints if name not in own],
        "added_joints": {
            name: {"id": joint.id, "definition": joint.definition.to_document()}
            for name, joint in scene_joints.items()
            if joint.is_added
        },
        "changed_joints": {
            name: differences(scene.joints[name], joint.definition)
            for name, joint in own.items()
            if joint.definition != scene.joints[name]
        },
        "broken_joints": [name for name, joint in scene_joints.items() if joint.broken],
        "joint_windows": {
            name: history for joint in scene_joints.values() for name, history in _filled(joint.windows).items()
        },
        "slot_windows": {
            name: held for name, character in packed.characters.items() if (held := _filled(character.windows))
        },
        "next_id": packed.next_id,
    }


def _instances(packed: PackedWorld, description: Mapping[str, Any]) -> dict[str, Instance]:
    scene, removed = packed.scene, set(description.get("removed", ()))
    instances = {WORLD: packed.instances[WORLD]}
    placed: dict[str, Body | Character] = {**scene.bodies, **scene.characters}
    for name, definition in placed.items():
        if name not in removed:
            instances[name] = packed.instances[name] if packed.has_own(name) else packed.make_instance(name, definition)
    for name, document in description.get("added", {}).items():
        if name in instances:
            raise ValueError(f"it has two things named {name}")
        held = packed.instances.get(name)
        instances[name] = held if held and held.document == document else packed.added_instance(name, document)
    return instances


def _scene_joints(
    packed: PackedWorld, description: Mapping[str, Any], instances: Mapping[str, Instance]
) -> dict[str, SceneJoint]:
    removed, changes = set(description.get("removed_joints", ())), description.get("changed_joints", {})
    scene_joints = {
        name: SceneJoint(name, changed(joint, changes[name]) if name in changes else joint, id=number)
        for number, (name, joint) in enumerate(packed.scene.joints.items(), 1)
        if name not in removed
    }
    for name, added in description.get("added_joints", {}).items():
        if name in scene_joints:
            raise ValueError(f"it has two joints named {name}")
        scene_joints[name] = packed.added_joint(name, int(added["id"]), added["definition"], instances)
    for name in description.get("broken_joints", ()):
        scene_joints[name].broken = True
    return scene_joints


def _history(rows: object) -> Array:
    history = np.array(rows, np.float64).reshape(-1, 6)
    if not (abs(history) <= np.finfo(np.float32).max).all():
        raise ValueError("a joint's window is not finite")
    return history


def _control(packed: PackedWorld, character: CharacterInstance, description: Mapping[str, Any]) -> CharacterControl:
    first, document = (
        packed.first_control(character.name, character.definition),
        description["characters"].get(character.name),
    )
    return first if document is None else CharacterControl.from_document(document)


def _rewrite(
    packed: PackedWorld, controls: Mapping[CharacterInstance, CharacterControl], scene_joints: Mapping[str, SceneJoint]
) -> None:
    """Bring the arrays into line, where the same things are in the same places."""
    for character, control in controls.items():
        if control != character.control:
            character.control = control
            write_slots(packed.arrays, character)
            write_playback(packed.arrays, character, packed.library)
            packed.write_reflexes(character)
    for joint, wanted in zip(packed.scene_joints.values(), scene_joints.values(), strict=True):
        if (joint.definition, joint.broken) != (wanted.definition, wanted.broken):
            joint.definition, joint.broken = wanted.definition, wanted.broken
            write_scene_joint(packed, joint)


def _is_packed_as(
    packed: PackedWorld, instances: Mapping[str, Instance], scene_joints: Mapping[str, SceneJoint]
) -> bool:
    def key(joint: SceneJoint) -> object:  # An id can be given again after a restore, to quite another joint.
        return joint.name, joint.id, joint.is_added and joint.definition

    same_joints = list(map(key, scene_joints.values())) == list(map(key, packed.scene_joints.values()))
    return same_joints and packed.is_packed and list(instances.values()) == packed.packed_instances


def rebuild(packed: PackedWorld, description: Mapping[str, Any], own_clips: Collection[str]) -> None:
    """Make the contents match a description. The caller must then fill every array of state."""
    clips = packed.library.clips = {key: packed.library.clips[key] for key in sorted(own_clips)}
    clips |= {key: Clip.from_document(clip) for key, clip in description["clips"].items()}
    instances = _instances(packed, description)
    scene_joints = _scene_joints(packed, description, instances)
    controls = {
        instance: _control(packed, instance, description)
        for instance in instances.values()
        if isinstance(instance, CharacterInstance)
    }
    if _is_packed_as(packed, instances, scene_joints):
        _rewrite(packed, controls, scene_joints)
    else:
        packed.instances, packed.scene_joints = instances, scene_joints
        for character, control in controls.items():
            character.control = control
        for instance in instances.values():
            packed.assign_ids(instance).has_state = True
        packed.pack()
    packed.next_id = int(description.get("next_id", len(packed.scene.joints) + 1))
    windows = description.get("joint_windows", {})
    for name, joint in packed.scene_joints.items():
        joint.windows = {name: _history(windows[name])} if name in windows else {}
    for name, character in packed.characters.items():
        held = description.get("slot_windows", {}).get(name, {})
        character.windows = {slot: _history(rows) for slot, rows in held.items()}
