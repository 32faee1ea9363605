"""A character's slots: reading them as they stand, and overriding them one at a time."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any

from rigsim.documents.faults import ValidationFailure, dotted
from rigsim.errors import DefinitionError, Problem, RigsimWarning, UnknownNameError, UsageError
from rigsim.model import Joint, Override, Rig, SlotDefinition
from rigsim.model.characters.overrides import apply_edit, slot_name, unused_keys
from rigsim.model.joints.base import BREAK_KEYS
from rigsim.world.commands.command import Command
from rigsim.world.live.events import Emitter
from rigsim.world.live.read_only import ReadOnlyKeys
from rigsim.world.packing.instances import CharacterInstance
from rigsim.world.stepping.simulation import Simulation


class Slot(Emitter, ReadOnlyKeys):
    """One of a character's joints. Changes apply at the next step."""

    _KEYS = frozenset(Override.model_fields)
    _ADVICE = "Change a slot with override."

    def __init__(self, simulation: Simulation, character: str, name: str) -> None:
        super().__init__()
        self._simulation, self._character, self._name = simulation, character, name

    def __repr__(self) -> str:
        return f"<Slot {self.number}: {self._character}.{self._name}>"

    @property
    def _instance(self) -> CharacterInstance:
        return self._simulation.state.packed.character(self._character)

    @property
    def _staying(self) -> CharacterInstance:
        """Its character, which must be the one that a command given now would reach."""
        if self._simulation.pending_state().comes_or_goes(self._character):
            raise UnknownNameError(f"{self._character} joins or leaves its world at the next step. Step it first.")
        return self._instance

    @property
    def name(self) -> str:
        return self._name

    @property
    def number(self) -> int:
        return self.native.slot or 0

    @property
    def index(self) -> int:
        """Its row in the character's arrays. That is its number, unless the rig leaves earlier slots empty."""
        return self._instance.template.joint_index[self._name]

    @property
    def native(self) -> Joint:
        """The rig's own joint."""
        return self._instance.rig.joints[self._name]

    @property
    def definition(self) -> SlotDefinition:
        """The slot as it stands. Given back to `override`, it changes no bit."""
        return self._instance.control.slot(self._instance.rig, self._name)

    @property
    def overridden(self) -> bool:
        return self._name in self._instance.control.overrides

    @property
    def broken(self) -> bool:
        """Whether it has broken. Nothing mends it."""
        return self._name in self._instance.control.broken

    def override(self, definition: SlotDefinition | Override | None = None, /, **changes: Any) -> None:
        """Change the given keys, spelt as in a file, or all of a definition's. A second call edits the first.

        None makes a key native again.
        """
        if definition is not None and not isinstance(definition, Joint | Override):
            raise UsageError(
                "override takes keywords, or a slot's definition. For a mapping, write override(**mapping)."
            )
        given = {key: getattr(definition, key, None) for key in Override.model_fields}
        edit, character = Override(**given | changes), self._staying
        held = self._simulation.pending_state().override(character, self._name)
        dropped = [key for key, value in changes.items() if value is None]
        if isinstance(definition, Joint):  # It is the whole slot, so a rating that it lacks goes.
            dropped += [key for key in BREAK_KEYS if getattr(edit, key) is None]
        dropped = [key for key in dropped if getattr(held, key, None) is not None]
        kept = held.replace(**dict.fromkeys(dropped)) if held and dropped else None
        whole, held = (kept.edited(edit), None) if kept else (edit, held)
        try:
            result = apply_edit(
                character.rig, character.name, self._simulation.state.packed.instances, self._name, held, whole
            )
        except ValidationFailure as failure:
            problems = [
                Problem(fault.message, dotted((character.name, self._name, *fault.path))) for fault in failure.faults
            ]
            raise DefinitionError(problems) from None
        for fault in unused_keys(self.native, result):
            if getattr(edit, str(fault.path[0])):
                warnings.warn(
                    f"{dotted((character.name, self._name, *fault.path))}: {fault.message}", RigsimWarning, stacklevel=2
                )
        if kept:
            self.clear_override()
        values = {"slot": self._name, "edit": whole.to_document()}
        self._simulation.queue.append(Command("override", character.name, values))

    def clear_override(self) -> None:
        """Make the slot native again."""
        self._simulation.queue.append(Command("clear_override", self._staying.name, {"slot": self._name}))


class Slots:
    """A character's slots, by number or by joint name. It iterates over them in order."""

    def __init__(self, simulation: Simulation, character: str, rig: Rig) -> None:
        self._character, self._rig = character, rig
        self._slots = {name: Slot(simulation, character, name) for name in rig.joints}

    def __getitem__(self, key: int | str) -> Slot:
        try:
            return self._slots[slot_name(self._rig, key)]
        except ValidationFailure as failure:
            raise UnknownNameError(f"{self._character}: {failure.faults[0].message}") from None

    def __contains__(self, key: object) -> bool:
        return any(key in (slot, slot.name, slot.number) for slot in self)

    def __iter__(self) -> Iterator[Slot]:
        return iter(self._slots.values())

    def __len__(self) -> int:
        return len(self._slots)
