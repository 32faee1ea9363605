"""The file and line behind each value of a slot."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from rigsim.documents.base import plain
from rigsim.documents.faults import KeyPath
from rigsim.documents.origins import Origin
from rigsim.model.characters.character import Character
from rigsim.model.characters.overrides import SlotDefinition, slot_name
from rigsim.model.characters.rig import Rig


def _paths(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    if not (isinstance(value, Mapping) and value):
        yield path
    for key, item in value.items() if isinstance(value, Mapping) else ():
        yield from _paths(item, (*path, key))


def slot_origins(character: Character, slot: SlotDefinition, mode: str, home: Origin) -> dict[KeyPath, Origin]:
    """Return the origin of each value in a slot's document, given that of its character."""
    rig = character.rig
    joint, native = rig.joints[slot.name], rig._origin.at("joints", slot.name)
    keys = {key: native.at(key) for key in slot.to_document() if key != "name"}
    if slot.angular_source == "native" and mode == "ragdoll" and joint.ragdoll_angular:
        keys["angular"] = keys["ragdoll_angular"]
    is_following = joint.linear_rotation_b is None
    for label, override in character.overrides.items():
        if slot_name(rig, label) == slot.name:
            unused = ("name", "ragdoll_angular", *["angular"] * (slot.angular_source == "native"))
            keys |= {key: home.at("overrides", label, key) for key in override._settings() if key not in unused}
            if override.linear_rotation_b is not None:
                is_following = override.linear_rotation_b == "angular"
    if is_following:
        keys["linear_rotation_b"] = replace(keys["rotation_b"], note="as rotation_b")
    return {
        path: keys[key].at(*path[1:]).latest() for key in keys for path in _paths(plain(getattr(slot, key)), (key,))
    }


def mass_origin(rig: Rig, body: str) -> Origin:
    """Return what last decided a body's mass."""
    keys = ["mass"] if rig.bodies[body].mass else ["density", "shapes"] if rig.bodies[body].density else ["shapes"]
    return max((rig._origin.at("bodies", body, key).latest() for key in keys), key=lambda origin: origin.rank)


def described(origin: Origin) -> dict[str, Any]:
    """A default has no file or line."""
    file, line, _ = origin.position if origin.is_written else (None, None, None)
    return {"file": file, "line": line, "note": origin.remark if origin.is_written else "default"}
