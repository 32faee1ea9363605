"""The commands that add and remove things, and change a joint. The caller repacks after adding and removing."""

from __future__ import annotations

from typing import Any

from rigsim.documents.arguments import argument
from rigsim.errors import UsageError
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.model import WORLD
from rigsim.model.joints.base import BREAK_KEYS
from rigsim.model.joints.edits import changed
from rigsim.world.packing.scene_joints import write_scene_joint
from rigsim.world.packing.state import WorldState


def add(state: WorldState, name: str, **document: Any) -> None:
    packed = state.packed
    if name in packed.instances or "." in name:
        raise UsageError(f"The name {name} is not free.")
    packed.instances[name] = instance = packed.added_instance(name, document)
    if instance.template.motion != DYNAMIC:
        state.wake_around(instance.template.start(instance.definition), instance.template.masses)


def remove(state: WorldState, name: str) -> None:
    packed = state.packed
    if name == WORLD:
        raise UsageError("The fixed world cannot be removed.")
    for joint in packed.joints_on.pop(name, ()):
        if packed.scene_joints.get(joint.name) is joint:
            joint.lost = name
            remove_joint(state, joint.name)
    del packed.instances[name]


def add_joint(state: WorldState, name: str, definition: dict[str, Any]) -> None:
    packed = state.packed
    if name in packed.scene_joints:
        raise UsageError(f"A joint named {name} is in the world already.")
    packed.scene_joints[name] = joint = packed.added_joint(name, packed.next_id, definition, packed.instances)
    packed.next_id += 1
    packed.index_joint(joint)
    state.wake_ends(joint.definition)


def remove_joint(state: WorldState, name: str) -> None:
    joint = state.packed.scene_joints.pop(name)
    state.departed.append(joint)
    if joint.definition.enabled and not joint.broken:
        state.wake_ends(joint.definition)


def set_joint(state: WorldState, name: str, changes: dict[str, Any]) -> None:
    joint = state.packed.scene_joints[name]
    old = joint.definition
    joint.definition = argument(name, changes, lambda given: changed(old, given))
    keys = {key for key in changes if getattr(old, key) != getattr(joint.definition, key)}
    if keys & {"enabled", *BREAK_KEYS}:
        state.invalidate_breaker()
    if keys - BREAK_KEYS.keys():  # A new rating moves nothing, and lets a sleeper sleep.
        ends = state.arrays.joint_ends[joint.row : joint.row + 1]
        before = ends.tobytes()
        write_scene_joint(state.packed, joint)
        if not joint.broken:
            state.wake_ends(joint.definition)
        if ends.tobytes() != before:
            state.reconnect()
