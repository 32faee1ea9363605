"""A world's joints by name, and their coming and going."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rigsim.documents import bounds, scalars
from rigsim.documents.arguments import argument, definition_of
from rigsim.documents.faults import ValidationFailure, shown, suggestion
from rigsim.errors import UnknownNameError, UsageError
from rigsim.model import AnyJoint
from rigsim.model.joints.local_frames import resolved
from rigsim.model.joints.references import check_joint
from rigsim.world.commands.command import Command
from rigsim.world.live.joint import LiveJoint
from rigsim.world.packing.instances import SceneJoint
from rigsim.world.packing.joint_laws import rows_of
from rigsim.world.stepping.simulation import Simulation


class JointMap(Mapping[str, LiveJoint]):
    """One object stands for a joint from its addition to its removal. It is made when first asked for."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self._made: dict[tuple[str, int], LiveJoint] = {}

    def __getitem__(self, name: str) -> LiveJoint:
        scene_joints = self.simulation.state.packed.scene_joints
        if name not in self:
            waits = isinstance(name, str) and self.simulation.pending_state().joint(name)
            hint = "It joins the world at the next step." if waits else suggestion(name, scene_joints)
            raise UnknownNameError(f"No joint is named {shown(name)}. {hint}")
        joint = scene_joints[name]
        if (name, joint.id) not in self._made:
            self._keep(LiveJoint(joint.definition), name, joint.id, joint.definition)
        return self._made[name, joint.id]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self.simulation.state.packed.scene_joints

    def __iter__(self) -> Iterator[str]:
        return iter(list(self.simulation.state.packed.scene_joints))

    def __len__(self) -> int:
        return len(self.simulation.state.packed.scene_joints)

    def __repr__(self) -> str:
        return f"<{len(self)} joint names: {', '.join(list(self)[:8])}{', ...' if len(self) > 8 else ''}>"

    def _keep(self, joint: LiveJoint, name: str, number: int, definition: AnyJoint) -> None:
        joint._enter(self.simulation, name, number, definition)
        self._made[name, number] = joint

    def add(self, name: str, given: LiveJoint | AnyJoint | Mapping[str, Any]) -> LiveJoint:
        name, pending = argument("name", name, scalars.name), self.simulation.pending_state()
        joint = given if isinstance(given, LiveJoint) else LiveJoint(given)
        joint._require_usable("added")
        if joint.broken:
            raise UsageError("A broken joint cannot be added. Make a new one from its `definition`.")
        if joint.id is not None:
            raise UsageError(f"This joint is in a world, as {joint.name}. Remove it, and step that world, first.")
        if pending.joint(name):
            raise UsageError(f"A joint named {name} is in the world already. Remove it, or choose another name.")
        if len(self) >= bounds.SCENE_JOINTS:
            raise UsageError(f"A world holds at most {bounds.SCENE_JOINTS:,} joints.")

        def resolve(definition: AnyJoint) -> AnyJoint:
            if faults := check_joint(name, definition, pending.find):
                raise ValidationFailure(faults)
            return resolved(definition, pending.pose, self.simulation.state.scene.dimension)

        definition = definition_of(joint.definition, resolve, name)
        rows_of(definition)  # Whatever the solver would refuse is refused now, and not in the step.
        self._keep(joint, name, pending.next_id, definition)
        self.simulation.queue.append(Command("add_joint", name, {"definition": definition.to_document()}))
        return joint

    def remove(self, given: LiveJoint | str) -> None:
        """Queue a joint's removal. One that has left, or is about to, is left alone."""
        if isinstance(given, LiveJoint):
            if given._home is not None and given._home is not self.simulation:
                raise UsageError(f"The joint {given.name} is in another world.")
            given._queue_removal()
        elif isinstance(given, str) and self.simulation.pending_state().joint(given):
            self.simulation.queue.append(Command("remove_joint", given))
        else:
            self[given]  # raises, unless it is already leaving

    def detach(self, scene_joints: Iterable[SceneJoint]) -> None:
        """Let go of the objects of joints that have left."""
        for scene_joint in scene_joints:
            if joint := self._made.pop((scene_joint.name, scene_joint.id), None):
                joint._leave(scene_joint)

    def follow_restore(self, before: Mapping[str, SceneJoint]) -> None:
        """Let go of the objects of joints that a snapshot does not have. `before` is the world's scene joints."""
        pending, scene_joints = self.simulation.pending_state(), self.simulation.state.packed.scene_joints
        for (name, number), joint in list(self._made.items()):
            held = next(
                (each for each in (scene_joints.get(name), pending.joint(name)) if each and each.id == number), None
            )
            if held and joint.type == held.definition.TYPE and not joint._disposed:
                joint._enter(self.simulation, name, number, held.definition)
            else:
                scene_joint = before.get(name)
                self._made.pop((name, number))._leave(scene_joint if scene_joint and scene_joint.id == number else None)
