"""One character as every writer sees it: at rest, in one mode, with its overrides applied."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from rigsim.authoring.slot_listing import slots_of
from rigsim.exchange.exporting.tree import assembled, spanning_tree
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Quaternion
from rigsim.model import Body, Character, Rig, Scene, Shape
from rigsim.model.bodies.overlap import overlaps
from rigsim.model.characters.character import limb_name
from rigsim.model.characters.kinematics import rest_rotation
from rigsim.model.characters.overrides import SlotDefinition


class Material(NamedTuple):
    friction: float
    restitution: float


@dataclass(frozen=True)
class Ragdoll:
    """Everything is listed under the rig's own names."""

    name: str
    rig: Rig
    labels: Mapping[str, str]
    """What each body is called in the file: its bone's name, if it has a bone."""
    poses: Mapping[str, Pose]
    """Each body's authored frame, in rig space."""
    joints: Mapping[str, SlotDefinition]
    """Those that are enabled."""
    tree: Mapping[str, SlotDefinition | None]
    """The joint that each body hangs by, with parents first. The other joints close loops."""
    strengths: Mapping[str, float]
    """What scales each joint's drive."""
    apart: frozenset[frozenset[str]]
    """The pairs of bodies that never collide."""
    material: Material
    """Of shapes that give none."""

    @property
    def bodies(self) -> Mapping[str, Body]:
        return self.rig.bodies

    def material_of(self, shape: Shape) -> Material:
        own = zip((shape.friction, shape.restitution), self.material, strict=True)
        return Material(*(usual if value is None else value for value, usual in own))

    def target(self, joint: str) -> Quaternion:
        """Return the rotation that a joint's drive holds in the rest pose."""
        return rest_rotation(self.rig, self.rig.joints[joint])

    def filtered_pairs(self, with_joints: bool = False) -> list[tuple[str, str]]:
        """Return, in the rig's order, the pairs that are apart and have shapes, without those that are jointed."""
        jointed = set() if with_joints else {frozenset(joint.ends) for joint in self.joints.values()}
        solid = [name for name, body in self.bodies.items() if body.collide and body.shapes]
        places = {name: place for place, name in enumerate(solid)}
        pairs = sorted(sorted(places[name] for name in pair) for pair in self.apart - jointed if pair <= places.keys())
        return [(solid[a], solid[b]) for a, b in pairs]


def claim(wanted: str, taken: set[str]) -> str:
    """Return a name that is not taken, by adding _2, _3 and so on, and take it."""
    name = next(name for n in count(1) if (name := wanted if n == 1 else f"{wanted}_{n}") not in taken)
    taken.add(name)
    return name


def _labels(rig: Rig) -> dict[str, str]:
    bones, taken = rig.skeleton.bones if rig.skeleton else {}, set[str]()
    named = {body: claim(bone.bone, taken) for body, bone in bones.items()}
    return {body: named.get(body) or claim(body, taken) for body in rig.bodies}


def _strengths(character: Character, mode: str) -> dict[str, float]:
    """A character's `strength` is for the mode that it starts in, and its `limbs` are for both."""
    rig, is_own = character.rig, mode == character.mode and character.strength is not None
    strengths = dict.fromkeys(rig.joints, (character.strength or 0.0) if is_own else float(mode == "normal"))
    for limb, share in {limb_name(rig, key): share for key, share in character.limbs.items()}.items():
        for name in rig.limb(limb):
            strengths[name] *= share
    return strengths


def _apart(scene: Scene, name: str, slots: Collection[SlotDefinition]) -> frozenset[frozenset[str]]:
    rig = scene.characters[name].rig
    names, parts = list(rig.bodies), {f"{name}.{body}": body for body in rig.bodies}
    sunk = {frozenset((names[a], names[b])) for a, b, _ in overlaps(list(rig.bodies.values()))}
    sunk -= {frozenset(joint.ends) for joint in rig.joints.values() if joint.collide}
    listed = [(parts[a], parts[b]) for a, b in scene.no_collide if a in parts and b in parts]
    jointed = [slot.ends for slot in slots if not slot.collide]
    return frozenset(sunk.union(map(frozenset, (*rig.no_collide, *listed, *jointed))))


def describe(scene: Scene, name: str, mode: str) -> Ragdoll:
    character = scene.characters[name]
    rig, slots = character.rig, [slot for slot in slots_of(name, character, mode) if slot.enabled]
    tree = dict(spanning_tree(rig, slots))
    return Ragdoll(
        name=name,
        rig=rig,
        labels=_labels(rig),
        poses=assembled(rig, tree),
        joints={slot.name: slot for slot in slots},
        tree=tree,
        strengths=_strengths(character, mode),
        apart=_apart(scene, name, slots),
        material=Material(scene.friction, scene.restitution),
    )
