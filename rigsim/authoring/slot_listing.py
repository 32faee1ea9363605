"""A rig's slots, or those of a scene's characters, spelt so that they can be pasted back as overrides."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import yaml

from rigsim.authoring.slot_origins import described, mass_origin, slot_origins
from rigsim.documents.faults import KeyPath, ValidationFailure, dotted, suggestion
from rigsim.documents.origins import Origin
from rigsim.errors import UsageError
from rigsim.model.bodies.body import mass_frame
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


def _commented(document: Mapping[str, Any], origins: Mapping[KeyPath, Origin], path: KeyPath = ()) -> Iterator[str]:
    """Yield the lines of a block, each with its origin. A block with no origins stays on one line."""
    for key, value in document.items():
        here = (*path, key)
        if here in origins or not origins:
            yield f"{key}: {one_line(value)}" + (f"  # {_printable(origins[here])}" if origins else "")
        else:
            yield f"{key}:"
            yield from (f"  {line}" for line in _commented(value, origins, here))


def _printable(origin: Origin) -> str:
    """A file's name could otherwise end the comment."""
    return text if (text := str(origin)).isprintable() else repr(text)


class _Listed(NamedTuple):
    """One character's slots. If they are explained, the origins of their values, and the masses that they join."""

    slots: list[SlotDefinition]
    origins: dict[str, dict[KeyPath, Origin]]
    masses: dict[str, tuple[float, Origin]]

    def to_document(self) -> dict[str, Any]:
        document: dict[str, Any] = {"overrides": {slot.name: slot.to_document() for slot in self.slots}}
        if self.origins:
            document["origins"] = {
                name: {dotted(path): described(origin) for path, origin in found.items()}
                for name, found in self.origins.items()
            }
            document["masses"] = {name: {"mass": mass} | described(at) for name, (mass, at) in self.masses.items()}
        return document

    def lines(self) -> Iterator[str]:
        yield "overrides:" + ("" if self.slots else " {}")
        for slot in self.slots:
            yield f"  {one_line(slot.name)}:  # {slot.slot}: child {slot.body_a}, parent {slot.body_b}"
            document = {key: value for key, value in slot.to_document().items() if key != "name"}
            yield from (f"    {line}" for line in _commented(document, self.origins.get(slot.name, {})))
        yield from (f"# {name} weighs {mass:.6g} kg: {_printable(at)}" for name, (mass, at) in self.masses.items())


def _explained(slots: list[SlotDefinition], character: Character, mode: str, home: Origin) -> _Listed:
    rig, joined = character.rig, {end for slot in slots for end in slot.ends}
    moving = {name: body for name, body in rig.bodies.items() if name in joined and body.motion == "dynamic"}
    return _Listed(
        slots,
        {slot.name: slot_origins(character, slot, mode, home) for slot in slots},
        {name: (mass_frame(body).mass, mass_origin(rig, name)) for name, body in moving.items()},
    )


class SlotListing:
    """Each character's `overrides` block. A rig alone is listed as one character in normal mode."""

    def __init__(
        self,
        file: str | os.PathLike[str],
        characters: Sequence[str] = (),
        slots: Sequence[str] = (),
        mode: str | None = None,
        explain: bool = False,
    ) -> None:
        loaded = load_rig_or_scene(file)
        self._is_rig = isinstance(loaded, Rig)
        cast = {"": Character(rig=loaded, mode="normal")} if isinstance(loaded, Rig) else dict(loaded.characters)
        if (unknown := next((name for name in characters if name not in cast), None)) is not None or not cast:
            advice = suggestion(unknown, cast) if cast and not self._is_rig else "Give a scene with characters."
            raise UsageError(f"{file} has no character{f' named {unknown}' if unknown else 's'}. {advice}")
        self._listed: dict[str, _Listed] = {}
        for name in characters or cast:
            character = cast[name]
            try:
                wanted = dict.fromkeys(slot_name(character.rig, slot) for slot in slots) or character.rig.joints
            except ValidationFailure as failure:
                raise UsageError(f"{name or file}: {failure.faults[0].message}") from None
            found = [slot for slot in slots_of(name, character, mode) if slot.name in wanted]
            home = loaded._origin.at("characters", name)
            self._listed[name] = (
                _explained(found, character, mode or character.mode, home) if explain else _Listed(found, {}, {})
            )

    def to_document(self) -> dict[str, Any]:
        blocks = {name: listed.to_document() for name, listed in self._listed.items()}
        return blocks[""] if self._is_rig else {"characters": blocks}

    def __str__(self) -> str:
        if self._is_rig:
            return "\n".join(self._listed[""].lines())
        lines = ["characters:"]
        for name, listed in self._listed.items():
            lines += [f"  {one_line(name)}:", *(f"    {line}" for line in listed.lines())]
        return "\n".join(lines)
