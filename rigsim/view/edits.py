"""What has been changed on the page: slots' overrides, and entries added to the timeline."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from rigsim.model import Character, Cue, Override, Scene
from rigsim.model.characters.overrides import slot_name

SlotKey = tuple[str, str]
"""A character and one of its joints."""


def _by_name(character: Character) -> dict[str, Override]:
    return {slot_name(character.rig, key): override for key, override in character.overrides.items()}


def override_in(scene: Scene, slot: SlotKey) -> Override | None:
    """Return the override that a slot starts with."""
    return _by_name(scene.characters[slot[0]]).get(slot[1])


def has_slot(scene: Scene, slot: SlotKey) -> bool:
    return slot[0] in scene.characters and slot[1] in scene.characters[slot[0]].rig.joints


@dataclass(frozen=True)
class Edits:
    overrides: Mapping[SlotKey, Override] = field(default_factory=dict)
    """Each stands in place of the scene's own."""
    cues: tuple[Cue, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.overrides or self.cues)

    def overriding(self, scene: Scene, slot: SlotKey, changes: Mapping[str, Any]) -> Edits:
        held = self.overrides.get(slot) or override_in(scene, slot) or Override()
        return Edits({**self.overrides, slot: held.edited(Override(**changes))}, self.cues)

    def without(self, slot: SlotKey) -> Edits:
        return Edits({key: override for key, override in self.overrides.items() if key != slot}, self.cues)

    def cueing(self, cue: Cue) -> Edits:
        return Edits(self.overrides, (*self.cues, cue))

    def carried(self, old: Scene, new: Scene) -> Edits:
        """Return those that outlive a reload. The file wins for a slot that it has changed, or an entry that it has."""
        overrides = {
            slot: override
            for slot, override in self.overrides.items()
            if has_slot(new, slot) and override_in(old, slot) == override_in(new, slot)
        }
        return Edits(overrides, tuple(cue for cue in self.cues if cue not in new.timeline))

    def applied(self, scene: Scene) -> Scene:
        characters = dict(scene.characters)
        for (name, joint), override in self.overrides.items():
            characters[name] = characters[name].replace(overrides=_by_name(characters[name]) | {joint: override})
        return scene.replace(characters=characters, timeline=(*scene.timeline, *self.cues))

    def to_yaml(self) -> str:
        """Return the keys to merge into the scene's file."""
        document: dict[str, Any] = {}
        for (name, joint), override in self.overrides.items():
            own = document.setdefault("characters", {}).setdefault(name, {"overrides": {}})
            own["overrides"][joint] = override.to_document()
        if self.cues:
            document["timeline"] = [cue.to_document() for cue in self.cues]
        return yaml.safe_dump(document, default_flow_style=None, sort_keys=False, allow_unicode=True) if self else ""
