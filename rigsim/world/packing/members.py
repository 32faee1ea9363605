"""What goes with a character: the parts that are still joined to its root, and the props that are welded to those."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rigsim.model import Weld
from rigsim.world.packing.instances import CharacterInstance, Instance
from rigsim.world.packing.packed_world import PackedWorld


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


def welds_of(packed: PackedWorld) -> dict[Instance, list[Prop]]:
    """Return what each instance is welded to, and by which of its own bodies."""
    welds = dict[Instance, list[Prop]]()
    for joint in packed.scene_joints.values():
        if isinstance(joint.definition, Weld) and joint.definition.enabled and not joint.broken and joint.has_state:
            for end, other in (joint.definition.ends, joint.definition.ends[::-1]):
                welds.setdefault(packed.locate(end)[0], []).append(Prop(packed.locate(other)[0], packed.row_of(end)))
    return welds


def welded_props(welds: dict[Instance, list[Prop]], character: CharacterInstance) -> list[Prop]:
    """Return what is welded to a character, and so on outwards, without any group that is also welded to a fixture."""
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


def _joined_to_root(packed: PackedWorld, character: CharacterInstance) -> list[int]:
    ends, neighbours = packed.arrays.joint_ends[character.joints], dict[int, list[int]]()
    for a, b in ends[ends["kind"] >= 0][["body_a", "body_b"]].tolist():
        neighbours.setdefault(a, []).append(b)
        neighbours.setdefault(b, []).append(a)
    found = [character.root]
    for body in found:
        found += [other for other in dict.fromkeys(neighbours.pop(body, ())) if other not in found]
    return found


def write_members(packed: PackedWorld) -> None:
    """Chain each character's members from its root, for reflexes to weigh, and to feel the contacts of."""
    w, welds = packed.arrays, welds_of(packed)
    w.allocate(members=len(w.bodies))
    inverse_masses = np.concatenate([each.template.masses["inverse_mass"] for each in packed.packed_instances])
    masses = np.divide(1.0, inverse_masses, where=inverse_masses > 0, out=np.zeros(len(w.bodies)))
    for character in packed.characters.values():
        parts = _joined_to_root(packed, character)
        props = [p for p in welded_props(welds, character) if p.part in parts and not p.instance.template.rig]
        rows = [*parts, *(prop.instance.first_body for prop in props)]
        w.members["part"][rows], w.members["next"][rows] = [*parts, *(prop.part for prop in props)], [*rows[1:], 0]
        w.members["mass"][rows] = masses[rows]
