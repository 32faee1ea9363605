"""Which bone each body carries, and the bones' motion that follows from the bodies'."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rigsim.documents.faults import suggestion
from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.exchange.baking.fixed_length import WIDEST_GAP, Chains
from rigsim.exchange.baking.run import Life
from rigsim.exchange.baking.shapes import Y_UP
from rigsim.exchange.readers.skeleton import Skeleton, SkeletonFile, Transforms, refuse, usable_names
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model import Rig
from rigsim.model.bodies.overlap import solid
from rigsim.model.characters.provenance import Provenance

_TOLERANCE = 0.00198  # m that a bone's head may miss its body by, beyond the joint's own gap


class Grip(NamedTuple):
    """A body by its index, and a bone's frame in that body's."""

    body: int
    position: Array
    rotation: Array
    is_passenger: bool = False
    """Whether the body has another bone of its own."""


@dataclass(frozen=True)
class Binding:
    """A skeleton in its own space, in which p is at `position + rotation · (scale · p)` in the world."""

    skeleton: Skeleton
    held: Transforms
    """What a bone that no body carries keeps, relative to its parent."""
    grips: Mapping[int, Grip]
    scale: float
    rotation: Array
    position: Array

    @classmethod
    def to_file(cls, rig: Rig, origin: Provenance, file: SkeletonFile) -> Binding:
        names, bodies, grips = file.skeleton.names, list(rig.bodies), {}
        for body, bone in origin.bones.items():
            if bone.bone not in names:
                advice = suggestion(bone.bone, names)
                refuse(file.path, f"there is no bone {bone.bone} for the body {body}. Is it the rig's file? {advice}")
            grips[names.index(bone.bone)] = Grip(bodies.index(body), np.zeros(3), np.array(bone.rotation))
        if origin.frame is not None and not (file.clips and origin.frame < len(file.motion().times)):
            refuse(file.path, f"the rig was measured in frame {origin.frame}, which this file does not have.")
        placing = origin.scale, np.array(origin.rotation), np.array(origin.position)
        held = file.pose(origin.frame)
        return cls(file.skeleton, held, grips | _loose_grips(file.skeleton, held, grips, origin.scale), *placing)

    @classmethod
    def to_bodies(cls, rig: Rig) -> Binding:
        """Return a bone for each body, at its joint's anchor, in metres with Y up."""
        parents, anchors, order = {rig.root: -1}, {}, [rig.root]
        for index, name in enumerate(order):
            for joint in rig.joints.values():
                if joint.body_b == name and joint.body_a not in parents:
                    parents[joint.body_a], anchors[joint.body_a] = index, joint.anchor_a
                    order.append(joint.body_a)
            if index == len(order) - 1 and (loose := [other for other in rig.bodies if other not in parents]):
                parents[loose[0]] = 0
                order.append(loose[0])
        grips, heads, tips = {}, [], {}
        for index, name in enumerate(order):
            body, anchor = rig.bodies[name], np.array(anchors.get(name, (0.0, 0.0, 0.0)))
            turn = r.multiply(Y_UP, body.rotation)
            grips[index] = Grip(list(rig.bodies).index(name), anchor, r.inverse(turn))
            heads.append(r.rotate(Y_UP, body.position) + r.rotate(turn, anchor))
            if body.shapes and index not in parents.values():
                tips[index] = 2 * r.rotate(turn, solid(body.shapes[0]).center - anchor)
        skeleton = _unturned(order, [parents[name] for name in order], np.array(heads), tips)
        return cls(skeleton, skeleton.rest, grips, 1.0, r.inverse(Y_UP), np.zeros(3))

    def flattened(self) -> Binding:
        """Return it as BVH can hold it: one root, and a rest pose of offsets alone."""
        old = self.skeleton
        kept = [bone for bone in range(len(old.names)) if bone in self.grips or bone not in old.holders]
        index = {bone: place for place, bone in enumerate(kept)}
        parents = [max((index.get(above, 0) for above in old.ancestry(bone)[:-1]), default=0) for bone in kept]
        parents[0] = -1
        rest, held = old.forward(old.rest).at(kept), old.forward(self.held).at(kept)
        skeleton = _unturned([old.names[bone] for bone in kept], parents, rest.translations, {})
        moves, turns = held.translations.copy(), r.multiply(held.rotations, r.inverse(rest.rotations))
        back = r.inverse(turns[parents[1:]])
        moves[1:], turns[1:] = r.rotate(back, moves[1:] - moves[parents[1:]]), r.multiply(back, turns[1:])
        grips = {
            index[bone]: grip._replace(rotation=r.multiply(grip.rotation, r.inverse(rest.rotations[index[bone]])))
            for bone, grip in self.grips.items()
        }
        return replace(self, skeleton=skeleton, held=Transforms(moves, turns, skeleton.rest.scales), grips=grips)

    def carrier(self, bone: int) -> int | None:
        """Return the nearest bone above this one that a body carries."""
        return next((above for above in self.skeleton.ancestry(bone)[-2::-1] if above in self.grips), None)


def _loose_grips(skeleton: Skeleton, held: Transforms, grips: Mapping[int, Grip], scale: float) -> dict[int, Grip]:
    """Return grips for the bones that ride on a body, though in the file they do not hang from its bone."""
    tree, found = BoneTree(skeleton, held), {}
    for bone in tree.order:
        carriers = [above for above in tree.line(bone) if above in grips]
        if carriers and tree.parents[bone] != skeleton.parents[bone] and carriers[-1] not in skeleton.ancestry(bone):
            grip, turns = grips[carriers[-1]], tree.world.rotations
            inward = r.multiply(grip.rotation, r.inverse(turns[carriers[-1]]))
            away = (tree.heads[bone] - tree.heads[carriers[-1]]) * scale
            found[bone] = Grip(grip.body, r.rotate(inward, away), r.multiply(inward, turns[bone]), True)
    return found


def _unturned(names: list[str], parents: list[int], heads: Array, tips: dict[int, Array]) -> Skeleton:
    """Return a skeleton whose bones all have the axes of its space, and names that are one word each."""
    offsets, count = heads - np.vstack([heads, np.zeros(3)])[parents], len(names)
    words = usable_names("_".join(name.replace("{", " ").replace("}", " ").split()) for name in names)
    return Skeleton(
        words, tuple(parents), Transforms(offsets, np.tile(r.IDENTITY, (count, 1)), np.ones((count, 3))), tips
    )


def _fitted(binding: Binding, life: Life, sliding: Collection[int]) -> tuple[dict[int, Array], dict[int, Array]]:
    """Return, in the skeleton's space, the heads of the carried bones that slide, and the turns of them all."""
    bones, start = sorted(binding.grips), binding.skeleton.forward(binding.held)
    bodies, positions, rotations, _ = map(np.array, zip(*(binding.grips[bone] for bone in bones), strict=True))
    carriers = [None if bone in sliding else binding.carrier(bone) for bone in bones]
    parents = np.array([-1 if carrier is None else bones.index(carrier) for carrier in carriers])
    places, axes, _ = start.at(bones)
    arms = r.rotate(r.inverse(axes[parents]), places - places[parents]) * binding.scale
    heads = life.poses.translations[:, bodies] + r.rotate(life.poses.rotations[:, bodies], positions)
    turns = r.multiply(life.poses.rotations[:, bodies], rotations)
    bounds = _TOLERANCE + np.minimum(life.gaps[:, bodies], WIDEST_GAP)
    heads, turns, slides = Chains(parents, arms, heads, turns, bounds).fitted()
    back = r.inverse(binding.rotation)
    heads, turns = r.rotate(back, heads - binding.position) / binding.scale, r.multiply(back, turns)
    moved = {bone: heads[:, index] for index, bone in enumerate(bones) if slides[index]}
    return moved, {bone: turns[:, index] for index, bone in enumerate(bones)}


def follow(binding: Binding, life: Life, sliding: Collection[int]) -> Transforms:
    """Return every bone's transform relative to its parent, at every frame.

    A bone that is not `sliding` keeps its length, unless no pose would then bring it near enough to its body.
    """
    skeleton, (heads, turns) = binding.skeleton, _fitted(binding, life, sliding)
    start, frames = skeleton.forward(binding.held), len(life.present)
    local = Transforms(*(np.repeat(part[None], frames, axis=0) for part in binding.held))
    for bone in (bone for bone in binding.grips if binding.carrier(bone) is None):
        movers = [above for above in skeleton.ancestry(bone) if above in sliding]
        if movers and movers[-1] not in heads:  # A top bone that cannot slide is moved by the nearest that can.
            heads[movers[-1]] = heads.pop(bone) + start.translations[movers[-1]] - start.translations[bone]

    placed = {-1: (np.zeros(3), r.IDENTITY)}
    for bone, parent in enumerate(skeleton.parents):
        (origin, above), size = placed[parent], start.scales[parent] if parent >= 0 else 1.0
        at_rest = r.multiply(r.inverse(start.rotations[parent] if parent >= 0 else r.IDENTITY), start.rotations[bone])
        if bone in heads:
            local.translations[:, bone] = r.rotate(r.inverse(above), heads[bone] - origin) / size
        turn = turns.get(bone, r.multiply(above, at_rest))
        if bone in turns:  # `at_rest` differs from the held rotation only where a scale mirrors.
            unmirrored = r.multiply(r.inverse(at_rest), binding.held.rotations[bone])
            local.rotations[:, bone] = r.multiply(r.inverse(above), turn, unmirrored)
        placed[bone] = origin + r.rotate(above, size * local.translations[:, bone]), turn
    return local
