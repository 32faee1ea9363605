"""How a character is directed at present: the part of its state that is not numbers in arrays."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from rigsim.model import Character, Override, Rig, SlotDefinition
from rigsim.model.characters.character import limb_name
from rigsim.model.characters.overrides import apply_edit, effective_slot, slot_name


@dataclass
class CharacterControl:
    mode: str
    root: str
    clip: str
    """The digest of the clip that it plays. A pose is a clip of one key."""
    speed: float = 1.0
    strengths: dict[str, float] = field(default_factory=lambda: {"normal": 1.0, "ragdoll": 0.0})
    limbs: dict[str, float] = field(default_factory=dict)
    overrides: dict[str, Override] = field(default_factory=dict)
    broken: list[str] = field(default_factory=list)
    reflexes: list[str] = field(default_factory=list)
    assist: dict[str, float] = field(default_factory=dict)
    """The caps that have been given."""
    is_rising: bool = False
    """From when it begins to get up until it stands, or falls again."""
    is_planted: bool = False
    """Whether it has got up into a pose that it holds. Stiffness alone would seldom keep it standing."""

    @classmethod
    def starting(cls, name: str, character: Character, clip: str) -> CharacterControl:
        rig, control = character.rig, cls(character.mode, character.root, clip, character.clip_speed)
        control.set_strengths(rig, character.strength, character.limbs)
        control.reflexes = list(character.reflexes)
        control.assist = character.assist.to_document() if character.assist else {}
        for key, edit in character.overrides.items():
            control.overrides[slot_name(rig, key)] = apply_edit(rig, name, (), slot_name(rig, key), None, edit)
        return control

    @property
    def follows(self) -> bool:
        return self.root == "follow" and self.mode == "normal" and not self.is_rising

    def set_strengths(self, rig: Rig, strength: float | None, limbs: Mapping[str, float]) -> None:
        if strength is not None:
            self.strengths[self.mode] = strength
        self.limbs |= {limb_name(rig, key): share for key, share in limbs.items()}

    def joint_strengths(self, rig: Rig, mode: str | None = None) -> list[float] | float:
        """Return each joint's strength: the character's, times that of every limb that it is in."""
        whole = self.strengths[mode or self.mode]
        if not self.limbs:
            return whole
        strengths = dict.fromkeys(rig.joints, whole)
        for limb in (name for name in rig.joints if name in self.limbs):
            for name in rig.limb(limb):
                strengths[name] *= self.limbs[limb]
        return list(strengths.values())

    def slot(self, rig: Rig, name: str) -> SlotDefinition:
        return effective_slot(name, rig.joints[name], self.overrides.get(name), self.mode)

    def to_document(self) -> dict[str, Any]:
        overrides = {name: override.to_document() for name, override in self.overrides.items()}
        return {key: copy(value) for key, value in vars(self).items()} | {"overrides": overrides}

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> CharacterControl:
        overrides = {name: Override.from_document(override) for name, override in document["overrides"].items()}
        values: dict[str, Any] = {key: copy(value) for key, value in document.items()}
        return cls(**{**values, "overrides": overrides})
