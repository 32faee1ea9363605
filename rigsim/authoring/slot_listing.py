"""A rig's slots, or those of a scene's characters, spelt so that they can be pasted back as overrides."""

import os
from typing import Any

import yaml

from rigsim.documents.faults import ValidationFailure, suggestion
from rigsim.errors import UsageError
from rigsim.model.characters.character import Character
from rigsim.model.characters.overrides import SlotDefinition, apply_edit, effective_slot, slot_name
from rigsim.model.characters.rig import Rig
from rigsim.model.loading import load_rig_or_scene


def slots_of(name: str, character: Character, mode: str | None) -> list[SlotDefinition]:
    """Return a character's slots as it starts."""
    rig = character.rig
    edits = {slot_name(rig, key): edit for key, edit in character.overrides.items()}
    held = {slot: apply_edit(rig, name, (), slot, None, edit) for slot, edit in edits.items()}
    return [effective_slot(slot, joint, held.get(slot), mode or character.mode) for slot, joint in rig.joints.items()]


def one_line(value: object) -> str:
    """Spell a value as YAML on one line."""
    return str(
        yaml.safe_dump([value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=10**6)
    ).strip()[1:-1]


class SlotListing:
    """Each character's `overrides` block. A rig alone is listed as one character in normal mode."""

    def __init__(
        self,
        file: str | os.PathLike[str],
        character: str | None = None,
        slot: str | None = None,
        mode: str | None = None,
    ) -> None:
        loaded = load_rig_or_scene(file)
        self._is_rig = isinstance(loaded, Rig)
        cast = {"": Character(rig=loaded, mode="normal")} if isinstance(loaded, Rig) else dict(loaded.characters)
        if not cast or (character is not None and character not in cast):
            advice = suggestion(character, cast) if cast and not self._is_rig else "Give a scene with characters."
            raise UsageError(f"{file} has no character{f' named {character}' if character else 's'}. {advice}")
        self.slots: dict[str, list[SlotDefinition]] = {}
        for name in cast if character is None else [character]:
            try:
                wanted = None if slot is None else slot_name(cast[name].rig, slot)
            except ValidationFailure as failure:
                raise UsageError(f"{name or file}: {failure.faults[0].message}") from None
            self.slots[name] = [found for found in slots_of(name, cast[name], mode) if wanted in (None, found.name)]

    def to_document(self) -> dict[str, Any]:
        blocks = {name: {"overrides": {s.name: s.to_document() for s in slots}} for name, slots in self.slots.items()}
        return blocks[""] if self._is_rig else {"characters": blocks}

    def __str__(self) -> str:
        lines, indent = ([], "") if self._is_rig else (["characters:"], "    ")
        for name, slots in self.slots.items():
            lines += [] if self._is_rig else [f"  {one_line(name)}:"]
            lines.append(f"{indent}overrides:" + ("" if slots else " {}"))
            for slot in slots:
                lines.append(
                    f"{indent}  {one_line(slot.name)}:  # {slot.slot}: child {slot.body_a}, parent {slot.body_b}"
                )
                plain = slot.to_document()
                lines += [f"{indent}    {key}: {one_line(value)}" for key, value in plain.items() if key != "name"]
        return "\n".join(lines)
