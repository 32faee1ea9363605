"""The queue of commands, the timeline, and the order of things within a step."""

from __future__ import annotations

import copy
import hashlib
import json
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

from rigsim.documents.table_references import referenced
from rigsim.errors import RigsimWarning, SimulationError
from rigsim.model import Scene
from rigsim.world.commands.command import Command
from rigsim.world.commands.cues import commands_by_frame
from rigsim.world.commands.pending import PendingState
from rigsim.world.commands.queue import apply_commands
from rigsim.world.commands.reflexes import take_events
from rigsim.world.packing.state import WorldState, describe_failure, warn_of_wall
from rigsim.world.stepping import scene_delta
from rigsim.world.stepping.breaking import Breaker
from rigsim.world.stepping.contact_events import ContactSnapshot, events_between
from rigsim.world.stepping.refitted_clips import outline_of, plays_imported


class Simulation:
    """The inside of a `World`, which its live objects share. A replay runs one with no `World` around it."""

    def __init__(self, scene: Scene, threads: int) -> None:
        self.state = WorldState(scene, threads)
        self.queue: list[Command] = []
        self.applied: list[Command] = []
        """The commands that the last step began with."""
        self.events: list[dict[str, Any]] = []
        """What happened in the last step, as plain data. Contacts and sleep are there only if it was watched."""
        self.is_watched = False
        """Whether contact and sleep events are wanted. An observer always gets them."""
        self.observers: list[Callable[[], None]] = []
        """Called after each step. They must see one unbroken run, so a world that has any refuses `restore`."""
        self.failure: str | None = None
        self._contacts: ContactSnapshot | None = None
        self._pending: PendingState | None = None
        self._breaker = Breaker(self.state)
        self._timeline = commands_by_frame(self.state.packed, scene.timeline)
        self._own_clips = set(self.state.packed.library.clips)

    def _from_timeline(self) -> PendingState:
        return PendingState(self.state.packed, self._timeline.get(self.state.frame, ()))

    def pending_state(self) -> PendingState:
        """Return what the world will hold once the commands that wait have been applied."""
        self._pending = self._pending or self._from_timeline()
        self._pending.follow(self.queue)
        return self._pending

    def next_commands(self) -> list[Command]:
        """Return the commands that the next step will begin with: the timeline's, and then Python's."""
        return [*self._from_timeline().timeline, *self.queue]

    def pending_documents(self) -> list[dict[str, Any]]:
        return copy.deepcopy([command.to_document() for command in self.next_commands()])

    def step(self) -> None:
        if self.failure:
            raise SimulationError(self.failure)
        state = self.state
        before = (self._contacts or ContactSnapshot(state.packed)) if self.is_watched or self.observers else None
        self.applied, self.events, state.departed, self._contacts, self._pending = [], [], [], None, None
        if self.queue or state.frame in self._timeline:
            self._apply_commands()
        if not state.advance():
            self.failure = describe_failure(state.arrays.bodies, state.packed.body_names, state.frame)
            raise SimulationError(self.failure)
        self.events = self._breaker.break_overloaded() + take_events(state)
        if before:
            self._contacts = ContactSnapshot(state.packed)
            self.events += events_between(before, self._contacts)
        for observer in self.observers:
            observer()
        for character, wall in state.stopped:
            warn_of_wall(character, wall, state.frame)

    def _apply_commands(self) -> None:
        pending = self._from_timeline()
        for name, reason in dict.fromkeys(pending.skipped):
            message = f"The timeline's entry for {name} at frame {self.state.frame} is skipped: {reason}"
            warnings.warn(message, RigsimWarning, stacklevel=4)
        self.applied, self.queue = [*pending.timeline, *self.queue], []
        apply_commands(self.state, *self.applied)

    @cached_property
    def _digests(self) -> tuple[str, str]:
        scene = self.state.scene
        document = referenced(scene.to_document(), {}) | {"frames": 0}
        document.pop("expect", None)
        documents = [document, outline_of(scene, document)] if plays_imported(scene) else [document]
        digests = [hashlib.sha256(json.dumps(each).encode()).hexdigest() for each in documents]
        return digests[0], digests[-1]

    @property
    def digest(self) -> str:
        """Identifies the scene. How long it runs by default, and what it expects, are no part of its state."""
        return self._digests[0]

    @property
    def outline(self) -> str:
        """The same, but it stays as it is when a release fits imported clips in another way."""
        return self._digests[1]

    def describe(self) -> dict[str, Any]:
        """Return, as plain data, what commands and breaking have changed apart from the arrays of state."""
        self._breaker.update()  # which gives the windows their present lengths
        return scene_delta.describe(self.state.packed, self._own_clips)

    def rebuild(self, description: dict[str, Any]) -> None:
        """Make the contents match a description."""
        self._contacts, self._pending, self.state.departed = None, None, []
        scene_delta.rebuild(self.state.packed, description, self._own_clips)
        self.state.reconnect()
