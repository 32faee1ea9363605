"""What a world will hold once its waiting commands have been applied. Calls are checked against that."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from rigsim.documents.faults import Fault, ValidationFailure, dotted
from rigsim.maths.pose import Pose
from rigsim.model import AnyJoint, Body, Character, Override
from rigsim.model.characters.overrides import apply_edit
from rigsim.model.joints.catalogue import read_joint
from rigsim.model.joints.edits import changed
from rigsim.model.joints.references import check_instance_name
from rigsim.model.scene import check_in_scene, find_body
from rigsim.model.timeline import review_overrides
from rigsim.world.commands.command import Command
from rigsim.world.packing.instances import CharacterInstance, owners_of
from rigsim.world.packing.packed_world import PackedWorld


class Expected(NamedTuple):
    id: int
    definition: AnyJoint


class PendingState:
    """The one prediction of what commands will do: a packed world, and their changes on top of it.

    None stands for something that will have gone.
    """

    def __init__(self, packed: PackedWorld, timeline: Iterable[Command]) -> None:
        self._packed, self.next_id = packed, packed.next_id
        self._instances: dict[str, Callable[[], Body | Character | None]] = {}
        """An added one is read only if a later call asks about it."""
        self._moves: dict[str, dict[str, dict[str, Any]]] = {}
        """By instance, and then by body."""
        self._added_on: dict[str, list[str]] = {}
        self._joints: dict[str, Expected | None] = {}
        self._slot_edits: dict[tuple[str, str], list[dict[str, Any] | None]] = {}
        self.timeline: list[Command] = []
        """Those of the timeline's commands for the next step that still apply."""
        self.skipped: list[tuple[str, str]] = []
        """The target of each of the others, and the reason."""
        self._queued = 0
        for command in timeline:
            if reason := self._expect_from_timeline(command):
                self.skipped.append((command.target, reason))
            else:
                self.timeline.append(command)

    def follow(self, queue: Sequence[Command]) -> None:
        """Take in the commands that Python has queued since the last call."""
        for command in queue[self._queued :]:
            self._expect(command)
        self._queued = len(queue)

    def instance(self, name: str) -> Body | Character | None:
        if name in self._instances:
            return self._instances[name]()
        return self._packed.instances[name].definition if name in self._packed.instances else None

    def comes_or_goes(self, name: str) -> bool:
        return name in self._instances

    def joint(self, name: str) -> Expected | None:
        if name in self._joints or name not in self._packed.scene_joints:
            return self._joints.get(name)
        return Expected(self._packed.scene_joints[name].id, self._packed.scene_joints[name].definition)

    def body(self, name: str) -> Body | None:
        owner, dot, part = name.partition(".")
        instance = self.instance(owner)
        return instance.rig.bodies.get(part) if isinstance(instance, Character) else None if dot else instance

    def find(self, name: str) -> Body | None:
        """Return a body, or refuse the name as a scene would."""
        if (body := self.body(name)) is not None:
            return body
        instances = {name: self.instance(name) for name in [*self._packed.instances, *self._instances]}
        bodies = {name: instance for name, instance in instances.items() if isinstance(instance, Body)}
        characters = {name: instance for name, instance in instances.items() if isinstance(instance, Character)}
        return find_body(name, bodies, characters)

    def pose(self, name: str) -> Pose:
        """Return where a body's authored frame will be as the next step begins."""
        owner, body = name.partition(".")[0], self.body(name)
        added = self.instance(owner) if self.comes_or_goes(owner) else None
        if added is None or body is None:
            pose = self._packed.authored_pose(name)
        else:
            origin = Pose(added.position, added.rotation) if isinstance(added, Character) else Pose()
            pose = Pose(origin.point_outward(body.position), origin.frame_outward(body.rotation))
        return pose._replace(**self._moves.get(owner, {}).get(name, {}))

    def override(self, character: CharacterInstance, slot: str) -> Override | None:
        held = character.control.overrides.get(slot)
        for edit in self._slot_edits.get((character.name, slot), ()):
            with contextlib.suppress(ValidationFailure):  # the step will skip it
                given = None if edit is None else Override.from_document(edit)
                held = given and apply_edit(character.rig, character.name, (), slot, held, given)
        return held

    def check_newcomer(self, name: str, definition: Body | Character) -> None:
        """Refuse what a scene would refuse of a body or a character that is to be added."""
        faults = list(check_instance_name(name))
        if not faults and self.instance(name) is not None:
            faults.append(Fault((), "a body or a character has this name already. Remove it, or choose another name."))
        faults += check_in_scene(self._packed.scene, definition)
        if isinstance(definition, Body) and definition.relative_to is not None:
            faults.append(Fault(("relative_to",), "is for a scene's own bodies. Give this one's place in the world."))
        if isinstance(definition, Character):
            errors, _ = review_overrides({name: definition}, (), self._packed.instances)
            faults += [fault._replace(path=fault.path[2:]) for fault in errors]
        if faults:
            raise ValidationFailure(faults)

    def _expect_from_timeline(self, command: Command) -> str | None:
        """Expect a command, or return why it must be skipped. The timeline knows only the scene's own things."""
        if command.kind == "set_joint":
            joint = self._packed.scene_joints.get(command.target)
            is_here = joint is not None and not joint.is_added
        else:
            is_here = self._packed.has_own(command.target)
        if not is_here:
            return "it has been removed."
        try:
            self._expect(command)
        except ValidationFailure as failure:
            return f"after a change from Python, {dotted(failure.faults[0].path)}: {failure.faults[0].message}"
        return None

    def _expect(self, command: Command) -> None:
        kind, name, values = command.kind, command.target, command.values
        if kind == "add":
            self._instances[name] = cache(partial(self._packed.read_instance, values))
        elif kind == "remove":
            self._instances[name] = lambda: None
            self._moves.pop(name, None)
            for other in [
                *(joint.name for joint in self._packed.joints_on.get(name, ())),
                *self._added_on.pop(name, ()),
            ]:
                if (held := self.joint(other)) and name in owners_of(held.definition):
                    self._joints[other] = None
        elif kind == "state":
            move = self._moves.setdefault(name.partition(".")[0], {}).setdefault(name, {})
            move.update({key: values[key] for key in Pose._fields if key in values})
        elif kind in ("override", "clear_override"):
            self._slot_edits.setdefault((name, values["slot"]), []).append(values.get("edit"))
        elif kind == "add_joint":
            self._joints[name] = added = Expected(self.next_id, read_joint(values["definition"]))
            for owner in owners_of(added.definition):
                self._added_on.setdefault(owner, []).append(name)
            self.next_id += 1
        elif kind == "remove_joint":
            self._joints[name] = None
        elif kind == "set_joint" and (held := self.joint(name)):
            self._joints[name] = held._replace(definition=changed(held.definition, values["changes"]))
