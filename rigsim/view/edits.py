"""What has been changed on the page: slots, and entries added to the timeline.

A change to a slot goes into a profile, which can set one key in one mode. Overrides come after profiles, so a key that
the scene's own override gives is changed there instead.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from rigsim.documents.base import Model
from rigsim.model import Character, Cue, Joint, Override, Rig, Scene
from rigsim.model.characters.overrides import angular_in, slot_name
from rigsim.model.characters.profiles.changes import Change
from rigsim.model.characters.profiles.profile import Profile
from rigsim.model.joints.limits import Angular

SlotKey = tuple[str, str]
"""A character and one of its joints."""
V = TypeVar("V")

_TUNED = ("enabled", "anchor_a", "anchor_b", "angular", "ragdoll_angular", "drive")


def _by_name(character: Character) -> dict[str, Override]:
    return {slot_name(character.rig, key): override for key, override in character.overrides.items()}


def override_in(scene: Scene, slot: SlotKey) -> Override | None:
    """Return the override that a slot starts with."""
    return _by_name(scene.characters[slot[0]]).get(slot[1])


def native_in(scene: Scene, slot: SlotKey) -> Joint:
    return scene.characters[slot[0]].rig.joints[slot[1]]


def has_slot(scene: Scene, slot: SlotKey) -> bool:
    return slot[0] in scene.characters and slot[1] in scene.characters[slot[0]].rig.joints


def _with(entries: Mapping[SlotKey, V], slot: SlotKey, value: V | None) -> dict[SlotKey, V]:
    return {key: held for key, held in {**entries, slot: value}.items() if held}


def _difference(old: Model, new: Model) -> dict[str, Any]:
    """Return the profile's change that makes one joint, or one of its blocks, into another."""
    change = {}
    for key in _TUNED if isinstance(new, Joint) else type(new).model_fields:
        before, after = getattr(old, key), getattr(new, key)
        mode = key.removesuffix("_limit")
        is_new_mode = mode in ("swing", "twist") and getattr(old, mode) != getattr(new, mode)  # It drops the old limit.
        if after is not None and (before != after or is_new_mode):
            change[key] = (
                _difference(before, after) if isinstance(before, Model) and type(before) is type(after) else after
            )
    return change


def _tuned(scene: Scene, slot: SlotKey, change: Change | None) -> Joint:
    rig = scene.characters[slot[0]].rig
    return (Rig(extends=rig, profiles=[Profile(slots={slot[1]: change})]) if change else rig).joints[slot[1]]


def _blocks(native: Joint, joint: Joint, mode: str, angular: Angular) -> dict[str, Angular]:
    """Return a tuned joint's blocks once one mode has new settings.

    Friction or damping that the rig has the same in both modes changes in both.
    """
    if not native.ragdoll_angular:
        return {"angular": angular}
    own, other = ("ragdoll_angular", "angular") if mode == "ragdoll" else ("angular", "ragdoll_angular")
    before, kept = angular_in(joint, mode), getattr(joint, other)
    if any(block.swing == block.twist == "locked" for block in (before, angular, kept)):
        return {own: angular}
    shared = {
        key: value
        for key in ("friction", "damping")
        if (value := getattr(angular, key)) != getattr(before, key)
        and getattr(native.angular, key) == getattr(native.ragdoll_angular, key)
    }
    return {own: angular, other: kept.replace(**shared)}


@dataclass(frozen=True)
class Edits:
    tunings: Mapping[SlotKey, Change] = field(default_factory=dict)
    """Each is an entry of a profile."""
    overrides: Mapping[SlotKey, Override] = field(default_factory=dict)
    """Each stands in place of the scene's own."""
    cues: tuple[Cue, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.tunings or self.overrides or self.cues)

    def changing(self, scene: Scene, slot: SlotKey, mode: str, changes: Mapping[str, Any]) -> Edits:
        """`changes` has one key of the slot's definition in a mode, with its whole new value."""
        ((key, value),) = changes.items()
        written = override_in(scene, slot)
        held = self.overrides.get(slot) or written
        if held and (held.angular_source == "authored" if key == "angular" else getattr(held, key) is not None):
            override = held.replace(**changes)
            return replace(self, overrides=_with(self.overrides, slot, None if override == written else override))
        native, joint = native_in(scene, slot), _tuned(scene, slot, self.tunings.get(slot))
        joint = joint.replace(**(_blocks(native, joint, mode, value) if key == "angular" else changes))
        return replace(self, tunings=_with(self.tunings, slot, _difference(native, joint)))

    def without(self, slot: SlotKey) -> Edits:
        return Edits(_with(self.tunings, slot, None), _with(self.overrides, slot, None), self.cues)

    def cueing(self, cue: Cue) -> Edits:
        return replace(self, cues=(*self.cues, cue))

    def carried(self, old: Scene, new: Scene) -> Edits:
        """Return those that outlive a reload: not what the file now says, nor a slot whose override it has changed."""

        def stays(slot: SlotKey) -> bool:
            return has_slot(new, slot) and override_in(old, slot) == override_in(new, slot)

        tunings = {
            slot: rest
            for slot, change in self.tunings.items()
            if stays(slot) and (rest := _difference(native_in(new, slot), _tuned(new, slot, change)))
        }
        overrides = {slot: override for slot, override in self.overrides.items() if stays(slot)}
        return Edits(tunings, overrides, tuple(cue for cue in self.cues if cue not in new.timeline))

    def profiles(self) -> dict[str, Profile]:
        """Return the profile of each character that has one."""
        slots: dict[str, dict[str, Change]] = {}
        for (name, joint), change in self.tunings.items():
            slots.setdefault(name, {})[joint] = change
        return {name: Profile(slots=changes) for name, changes in slots.items()}

    def applied(self, scene: Scene) -> Scene:
        characters = dict(scene.characters)
        for name, profile in self.profiles().items():
            characters[name] = characters[name].replace(profiles=[profile])
        for (name, joint), override in self.overrides.items():
            characters[name] = characters[name].replace(overrides=_by_name(characters[name]) | {joint: override})
        return scene.replace(characters=characters, timeline=(*scene.timeline, *self.cues))
