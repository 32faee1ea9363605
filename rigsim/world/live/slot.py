"""A character's slots: reading them as they stand, and overriding them one at a time."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rigsim.documents.faults import Refusal, dotted
from rigsim.errors import DefinitionError, Problem, RigsimWarning, UnknownNameError, UsageError
from rigsim.kernels.data.joints import OPEN
from rigsim.kernels.lanes.core import Array
from rigsim.model import Joint, Override, Rig, SlotDefinition
from rigsim.model.characters.overrides import apply_edit, slot_name, unused_keys
from rigsim.model.joints.base import BREAK_KEYS
from rigsim.world.commands.queue import Command
from rigsim.world.live.events import Emitter
from rigsim.world.live.read_only import Guarded
from rigsim.world.packing.instances import Actor
from rigsim.world.stepping.simulation import Simulation, read_only


class SlotMeasures(NamedTuple):
    """One row for each slot, in order. Forces and torques act on the child, and are means over the last frame."""

    swing: Array
    """(slots, 2) rad: about the joint's Y and Z. A hinge's angle is the first, and counts whole turns."""
    twist: Array
    """(slots,) rad"""
    limit_distance: Array
    """(slots, 2) rad: from swing and twist to their nearer limits. Negative past them, and infinite if free."""
    gap: Array
    """(slots,) m: how far the anchors are outside the linear limits."""
    force: Array
    """(slots, 3) N, in world axes."""
    torque: Array
    """(slots, 3) N·m about the anchor, from limits and friction, in world axes."""
    drive_torque: Array
    """(slots, 3) N·m, in world axes."""


def measure(simulation: Simulation, rows: slice) -> SlotMeasures:
    reports, states = simulation.reports(rows), simulation.arrays.joint_states[rows]
    room = np.stack([reports["swing_room"], reports["twist_room"]], axis=1)
    totals = (
        states[name] * np.float32(simulation.scene.rate) for name in ("linear_total", "angular_total", "drive_total")
    )
    swing = np.stack([reports["swing_y"], reports["swing_z"]], axis=1)
    return SlotMeasures(
        *map(read_only, (swing, reports["twist"], np.where(room > OPEN / 2, np.inf, room), reports["gap"], *totals))
    )


class Slot(Emitter, Guarded):
    """One of a character's joints. Changes apply at the next step."""

    _KEYS = frozenset(Override.model_fields)
    _ADVICE = "Change a slot with override."

    def __init__(self, simulation: Simulation, character: str, name: str) -> None:
        super().__init__()
        self._simulation, self._character, self._name = simulation, character, name

    def __repr__(self) -> str:
        return f"<Slot {self.number}: {self._character}.{self._name}>"

    @property
    def _actor(self) -> Actor:
        return self._simulation.layout.actor(self._character)

    @property
    def _staying(self) -> Actor:
        """Its character, which must be the one that a command given now would reach."""
        if self._character in self._simulation.outlook().units:
            raise UnknownNameError(f"{self._character} joins or leaves its world at the next step. Step it first.")
        return self._actor

    @property
    def name(self) -> str:
        return self._name

    @property
    def number(self) -> int:
        return self.native.slot or 0

    @property
    def index(self) -> int:
        """Its row in the character's arrays. That is its number, unless the rig leaves earlier slots empty."""
        return self._actor.template.joint_index[self._name]

    @property
    def native(self) -> Joint:
        """The rig's own joint."""
        return self._actor.rig.joints[self._name]

    @property
    def definition(self) -> SlotDefinition:
        """The slot as it stands. Given back to `override`, it changes no bit."""
        return self._actor.conduct.slot(self._actor.rig, self._name)

    @property
    def overridden(self) -> bool:
        return self._name in self._actor.conduct.overrides

    @property
    def broken(self) -> bool:
        """Whether it has broken. Nothing mends it."""
        return self._name in self._actor.conduct.broken

    def override(self, definition: SlotDefinition | Override | None = None, /, **changes: Any) -> None:
        """Change the given keys, spelt as in a file, or all of a definition's. A second call edits the first.

        None makes a key native again.
        """
        if definition is not None and not isinstance(definition, Joint | Override):
            raise UsageError(
                "override takes keywords, or a slot's definition. For a mapping, write override(**mapping)."
            )
        given = {key: getattr(definition, key, None) for key in Override.model_fields}
        edit, actor = Override(**given | changes), self._staying
        held, dropped = self._coming(), [key for key, value in changes.items() if value is None]
        if isinstance(definition, Joint):  # It is the whole slot, so a rating that it lacks goes.
            dropped += [key for key in BREAK_KEYS if getattr(edit, key) is None]
        dropped = [key for key in dropped if getattr(held, key, None) is not None]
        kept = held.replace(**dict.fromkeys(dropped)) if held and dropped else None
        whole, held = (kept.edited(edit), None) if kept else (edit, held)
        try:
            result = apply_edit(actor.rig, actor.name, self._simulation.layout.units, self._name, held, whole)
        except Refusal as refusal:
            problems = [
                Problem(fault.message, dotted((actor.name, self._name, *fault.path))) for fault in refusal.faults
            ]
            raise DefinitionError(problems) from None
        for fault in unused_keys(self.native, result):
            if getattr(edit, str(fault.path[0])):
                warnings.warn(
                    f"{dotted((actor.name, self._name, *fault.path))}: {fault.message}", RigsimWarning, stacklevel=2
                )
        if kept:
            self.clear_override()
        values = {"slot": self._name, "edit": whole.to_document()}
        self._simulation.queue.append(Command("override", actor.name, values))

    def clear_override(self) -> None:
        """Make the slot native again."""
        self._simulation.queue.append(Command("clear_override", self._staying.name, {"slot": self._name}))

    def _coming(self) -> Override | None:
        """Return the override as it will be once the commands that wait have been applied."""
        actor = self._actor
        held = actor.conduct.overrides.get(self._name)
        for command in self._simulation.coming():
            if command.target == actor.name and command.values.get("slot") == self._name:
                if command.kind == "clear_override":
                    held = None
                elif command.kind == "override":
                    edit = Override.from_document(command.values["edit"])
                    with contextlib.suppress(Refusal):  # the step will skip it
                        held = apply_edit(actor.rig, actor.name, (), self._name, held, edit)
        return held


class Slots:
    """A character's slots, by number or by joint name. It iterates over them in order."""

    def __init__(self, simulation: Simulation, character: str, rig: Rig) -> None:
        self._character, self._rig = character, rig
        self._slots = {name: Slot(simulation, character, name) for name in rig.joints}

    def __getitem__(self, key: int | str) -> Slot:
        try:
            return self._slots[slot_name(self._rig, key)]
        except Refusal as refusal:
            raise UnknownNameError(f"{self._character}: {refusal.faults[0].message}") from None

    def __contains__(self, key: object) -> bool:
        return any(key in (slot, slot.name, slot.number) for slot in self)

    def __iter__(self) -> Iterator[Slot]:
        return iter(self._slots.values())

    def __len__(self) -> int:
        return len(self._slots)
