"""A world's joints by name, and their coming and going."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rigsim.documents import bounds, scalars
from rigsim.documents.arguments import argument, definition_of
from rigsim.documents.faults import Refusal, shown, suggestion
from rigsim.errors import UnknownNameError, UsageError
from rigsim.maths.pose import Pose
from rigsim.model import AnyJoint
from rigsim.model.joints.local_frames import resolved
from rigsim.model.joints.references import check_joint
from rigsim.world.commands.bodies import authored_pose
from rigsim.world.commands.queue import Command
from rigsim.world.live.joint import LiveJoint
from rigsim.world.packing.instances import Tie
from rigsim.world.packing.joint_laws import recipe_of
from rigsim.world.stepping.simulation import Simulation


class Joints(Mapping[str, LiveJoint]):
    """One object stands for a joint from its addition to its removal. It is made when first asked for."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self._made: dict[tuple[str, int], LiveJoint] = {}

    def __getitem__(self, name: str) -> LiveJoint:
        ties = self.simulation.layout.ties
        if name not in self:
            waits = isinstance(name, str) and self.simulation.outlook().joint(name)
            hint = "It joins the world at the next step." if waits else suggestion(name, ties)
            raise UnknownNameError(f"No joint is named {shown(name)}. {hint}")
        tie = ties[name]
        if (name, tie.id) not in self._made:
            self._keep(LiveJoint(tie.definition), name, tie.id, tie.definition)
        return self._made[name, tie.id]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self.simulation.layout.ties

    def __iter__(self) -> Iterator[str]:
        return iter(list(self.simulation.layout.ties))

    def __len__(self) -> int:
        return len(self.simulation.layout.ties)

    def __repr__(self) -> str:
        return f"<{len(self)} joint names: {', '.join(list(self)[:8])}{', ...' if len(self) > 8 else ''}>"

    def _keep(self, joint: LiveJoint, name: str, number: int, definition: AnyJoint) -> None:
        joint._enter(self, name, number, definition)
        self._made[name, number] = joint

    def coming_pose(self, body: str) -> Pose:
        """Return where a body will be when the next step begins."""
        outlook = self.simulation.outlook()
        pose = outlook.starting_pose(body) or authored_pose(self.simulation, body)
        return pose._replace(**outlook.moves.get(body, {}))

    def add(self, name: str, given: LiveJoint | AnyJoint | Mapping[str, Any]) -> LiveJoint:
        name, outlook = argument("name", name, scalars.name), self.simulation.outlook()
        joint = given if isinstance(given, LiveJoint) else LiveJoint(given)
        joint._require_usable("added")
        if joint.broken:
            raise UsageError("A broken joint cannot be added. Make a new one from its `definition`.")
        if joint.id is not None:
            raise UsageError(f"This joint is in a world, as {joint.name}. Remove it, and step that world, first.")
        if outlook.joint(name):
            raise UsageError(f"A joint named {name} is in the world already. Remove it, or choose another name.")
        if len(self) >= bounds.SCENE_JOINTS:
            raise UsageError(f"A world holds at most {bounds.SCENE_JOINTS:,} joints.")

        def resolve(definition: AnyJoint) -> AnyJoint:
            if faults := check_joint(name, definition, outlook.find):
                raise Refusal(faults)
            return resolved(definition, self.coming_pose, self.simulation.scene.dimension)

        definition = definition_of(joint.definition, resolve, name)
        recipe_of(definition)  # Whatever the solver would refuse is refused now, and not in the step.
        self._keep(joint, name, outlook.next_id, definition)
        self.simulation.queue.append(Command("add_joint", name, {"definition": definition.to_document()}))
        return joint

    def remove(self, given: LiveJoint | str) -> None:
        """Queue a joint's removal. One that has left, or is about to, is left alone."""
        name = given._name if isinstance(given, LiveJoint) else given
        held = self.simulation.outlook().joint(name) if isinstance(name, str) else None
        if isinstance(given, LiveJoint):
            if given._home is not None and given._home is not self:
                raise UsageError(f"The joint {name} is in another world.")
            held = held if held and held.id == given.id else None
        elif held is None:
            self[name]  # raises, unless it is already leaving
        if held:
            self.simulation.queue.append(Command("remove_joint", name))

    def see_off(self, ties: Iterable[Tie]) -> None:
        """Let go of the objects of joints that have left."""
        for tie in ties:
            if joint := self._made.pop((tie.name, tie.id), None):
                joint._leave(tie)

    def follow_restore(self, before: Mapping[str, Tie]) -> None:
        """Let go of the objects of joints that a snapshot does not have. `before` is the ties that the world had."""
        outlook, ties = self.simulation.outlook(), self.simulation.layout.ties
        for (name, number), joint in list(self._made.items()):
            held = next((each for each in (ties.get(name), outlook.joint(name)) if each and each.id == number), None)
            if held and joint.type == held.definition.TYPE and not joint._disposed:
                joint._enter(self, name, number, held.definition)
            else:
                tie = before.get(name)
                self._made.pop((name, number))._leave(tie if tie and tie.id == number else None)
