"""What a world will hold once its waiting commands have been applied. Calls are checked against that."""

from __future__ import annotations

from typing import Any, NamedTuple

from rigsim.maths.pose import Pose
from rigsim.model import AnyJoint, Body, Character
from rigsim.model.joints.catalogue import read_joint
from rigsim.model.joints.edits import changed
from rigsim.model.scene import find_body
from rigsim.world.commands.queue import Command
from rigsim.world.packing.packed_world import Layout


class Expected(NamedTuple):
    id: int
    definition: AnyJoint


class Outlook:
    """A layout, and on top of it what commands will change. None stands for something that will have gone."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self.next_id, self.seen = layout, layout.next_id, 0
        self.units: dict[str, Body | Character | None] = {}
        self.moves: dict[str, dict[str, Any]] = {}
        self._joints: dict[str, Expected | None] = {}

    def unit(self, name: str) -> Body | Character | None:
        if name in self.units or name not in self._layout.units:
            return self.units.get(name)
        return self._layout.units[name].definition

    def joint(self, name: str) -> Expected | None:
        if name in self._joints or name not in self._layout.ties:
            return self._joints.get(name)
        return Expected(self._layout.ties[name].id, self._layout.ties[name].definition)

    def body(self, name: str) -> Body | None:
        owner, dot, part = name.partition(".")
        unit = self.unit(owner)
        return unit.rig.bodies.get(part) if isinstance(unit, Character) else None if dot else unit

    def find(self, name: str) -> Body | None:
        """Return a body, or refuse the name as a scene would."""
        if (body := self.body(name)) is not None:
            return body
        units = {name: self.unit(name) for name in [*self._layout.units, *self.units]}
        bodies = {name: unit for name, unit in units.items() if isinstance(unit, Body)}
        return find_body(name, bodies, {name: unit for name, unit in units.items() if isinstance(unit, Character)})

    def starting_pose(self, name: str) -> Pose | None:
        """Return where a body will start, if it has yet to join the world."""
        owner = name.partition(".")[0]
        unit, body = self.units.get(owner), self.body(name)
        if unit is None or body is None:
            return None
        origin = Pose(unit.position, unit.rotation) if isinstance(unit, Character) else Pose()
        return Pose(origin.point_outward(body.position), origin.frame_outward(body.rotation))

    def expect(self, command: Command) -> None:
        kind, name, values = command.kind, command.target, command.values
        if kind == "add":
            self.units[name] = self._layout.read_unit(values)
        elif kind == "remove":
            self.units[name] = None
            self.moves = {body: move for body, move in self.moves.items() if body.partition(".")[0] != name}
            for other in [*self._layout.ties, *self._joints]:
                if (held := self.joint(other)) and any(end.partition(".")[0] == name for end in held.definition.ends):
                    self._joints[other] = None
        elif kind == "state":
            self.moves.setdefault(name, {}).update({key: values[key] for key in Pose._fields if key in values})
        elif kind == "add_joint":
            self._joints[name] = Expected(self.next_id, read_joint(values["definition"]))
            self.next_id += 1
        elif kind == "remove_joint":
            self._joints[name] = None
        elif kind == "set_joint" and (held := self.joint(name)):
            self._joints[name] = held._replace(definition=changed(held.definition, values["changes"]))
