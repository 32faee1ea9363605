"""The props that are welded to a character, and moving them with it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rigsim.kernels.lanes.vectors import ZERO, Quat, Vec3
from rigsim.maths.arrays import Array
from rigsim.maths.pose import Pose
from rigsim.model import Weld
from rigsim.world.packing.instances import CharacterInstance, Instance
from rigsim.world.packing.state import WorldState
from rigsim.world.packing.templates import body_states, mass_pose


class Prop(NamedTuple):
    instance: Instance
    part: int
    """The row of the character's body that it goes with."""


def _mass(instance: Instance) -> float:
    return sum(frame.mass for frame in instance.template.frames)


def _can_be_carried(instance: Instance, by: CharacterInstance) -> bool:
    """A rig is a prop if it is much the lighter, as a board is."""
    if isinstance(instance, CharacterInstance) and (instance.control.follows or 2 * _mass(instance) > _mass(by)):
        return False
    return all(body.motion == "dynamic" for body in instance.template.definitions)


def welded_props(state: WorldState, character: CharacterInstance) -> list[Prop]:
    """Return what is welded to a character, and so on outwards, without any group that is also welded to a fixture."""
    packed, welds = state.packed, dict[Instance, list[Prop]]()
    for joint in packed.scene_joints.values():
        if isinstance(joint.definition, Weld) and joint.definition.enabled and not joint.broken and joint.has_state:
            for end, other in (joint.definition.ends, joint.definition.ends[::-1]):
                welds.setdefault(packed.locate(end)[0], []).append(Prop(packed.locate(other)[0], packed.row_of(end)))
    props: list[Prop] = []
    seen: set[Instance] = {character}
    for first, part in welds.get(character, ()):
        group = [] if first in seen else [first]
        seen.add(first)
        for member in group:
            group += dict.fromkeys(other for other, _ in welds[member] if other not in seen)
            seen.update(group)
        if all(_can_be_carried(member, character) for member in group):
            props += [Prop(member, part) for member in group]
    return props


def carried(states: Array, before: Pose, after: Pose) -> Array:
    """Return some bodies, at rest, moved as one with a frame that went from one pose to another."""
    poses = [mass_pose(state) for state in states.view(np.recarray)]
    positions = [after.point_outward(before.point_inward(pose.position)) for pose in poses]
    rotations = [after.frame_outward(before.frame_inward(pose.rotation)) for pose in poses]
    return body_states(Vec3(*np.transpose(positions)), Quat(*np.transpose(rotations)), ZERO, ZERO)
