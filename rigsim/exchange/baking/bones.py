"""Which bone each body carries."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rigsim.documents.faults import suggestion
from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.exchange.baking.shapes import Y_UP
from rigsim.exchange.readers.skeleton import Skeleton, SkeletonFile, Transforms, refuse, usable_names
from rigsim.maths import affine
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model import Rig
from rigsim.model.bodies.overlap import solid
from rigsim.model.characters.provenance import Provenance


class Grip(NamedTuple):
    """A body by its index, and a bone's frame in that body's."""

    body: int
    position: Array
    rotation: Array
    host: int | None = None
    """The body's own bone, if this one only rides on the body."""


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
    flattened_from: tuple[Skeleton, list[int]] | None = None
    """The file's skeleton and those of its bones that are kept, if `skeleton` is not the file's."""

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
        rest = old.forward(old.rest).at(kept)
        grips = {
            index[bone]: grip._replace(
                rotation=r.multiply(grip.rotation, r.inverse(rest.rotations[index[bone]])),
                host=None if grip.host is None else index[grip.host],
            )
            for bone, grip in self.grips.items()
        }
        skeleton = _unturned([old.names[bone] for bone in kept], parents, rest.translations, {})
        flat = replace(self, skeleton=skeleton, grips=grips, flattened_from=(old, kept))
        return replace(flat, held=flat.from_source(self.held))

    def from_source(self, local: Transforms) -> Transforms:
        """Return a pose or a motion of the file's bones on this skeleton."""
        if self.flattened_from is None:
            return local
        (old, kept), parents = self.flattened_from, list(self.skeleton.parents[1:])
        moves, turns, scales = old.forward(local).at(np.s_[..., kept, :])
        turns = r.multiply(turns, r.inverse(old.forward(old.rest).rotations[kept]))
        back, below = r.inverse(turns[..., parents, :]), np.s_[..., 1:, :]
        moves[below], turns[below] = (
            r.rotate(back, moves[below] - moves[..., parents, :]),
            r.multiply(back, turns[below]),
        )
        return Transforms(moves, turns, np.ones_like(scales))

    def gripped(self, local: Transforms) -> Transforms:
        """Return a pose or a motion with each carried bone given in its body's frame, in metres."""
        world, (moves, turns, scales) = self.skeleton.forward(local), (part.copy() for part in local)
        for bone, grip in self.grips.items():
            riding = grip if grip.host is None else _riding(world, bone, grip.host, self.grips[grip.host], self.scale)
            moves[..., bone, :], turns[..., bone, :] = riding.position, riding.rotation
        return Transforms(moves, turns, scales)

    def _leaders(self) -> list[int]:
        """Return the carried bone that each bone moves with. For one that hangs from none, that is the topmost."""
        carriers = (bone if bone in self.grips else self.carrier(bone) for bone in range(len(self.skeleton.names)))
        return [min(self.grips) if bone is None else bone for bone in carriers]

    def bodies(self) -> Array:
        """Return the body that each bone moves with."""
        return np.array([self.grips[bone].body for bone in self._leaders()])

    def into_bodies(self) -> Array:
        """Return, for each bone as it is held, the placing from the skeleton's space at rest to its body's frame."""
        skeleton, leaders = self.skeleton, self._leaders()
        heads, turns, _ = skeleton.forward(self.held).at(leaders)
        grips = [self.grips[bone] for bone in leaders]
        inward = r.multiply([grip.rotation for grip in grips], r.inverse(turns))
        shifts = np.array([grip.position for grip in grips]) - r.rotate(inward, heads * self.scale)
        posed = affine.within(skeleton.placings(self.held), affine.inverse(skeleton.placings(skeleton.rest)))
        return affine.within(affine.placing(shifts, inward, np.full(3, self.scale)), posed)

    def carrier(self, bone: int) -> int | None:
        """Return the nearest bone above this one that a body carries."""
        return next((above for above in self.skeleton.ancestry(bone)[-2::-1] if above in self.grips), None)


def _riding(world: Transforms, bone: int, host: int, grip: Grip, scale: float) -> Grip:
    """Return the grip that keeps a bone as it stands to a body's own bone."""
    heads, turns, _ = world
    inward = r.multiply(grip.rotation, r.inverse(turns[..., host, :]))
    away = (heads[..., bone, :] - heads[..., host, :]) * scale
    return Grip(grip.body, r.rotate(inward, away), r.multiply(inward, turns[..., bone, :]), host)


def _loose_grips(skeleton: Skeleton, held: Transforms, grips: Mapping[int, Grip], scale: float) -> dict[int, Grip]:
    """Return grips for the bones that ride on a body, though in the file they do not hang from its bone."""
    tree, found = BoneTree(skeleton, held), {}
    for bone in tree.order:
        carriers = [above for above in tree.line(bone) if above in grips]
        if carriers and tree.parents[bone] != skeleton.parents[bone] and carriers[-1] not in skeleton.ancestry(bone):
            found[bone] = _riding(tree.world, bone, carriers[-1], grips[carriers[-1]], scale)
    return found


def _unturned(names: list[str], parents: list[int], heads: Array, tips: dict[int, Array]) -> Skeleton:
    """Return a skeleton whose bones all have the axes of its space, and names that are one word each."""
    offsets, count = heads - np.vstack([heads, np.zeros(3)])[parents], len(names)
    words = usable_names("_".join(name.replace("{", " ").replace("}", " ").split()) for name in names)
    return Skeleton(
        words, tuple(parents), Transforms(offsets, np.tile(r.IDENTITY, (count, 1)), np.ones((count, 3))), tips
    )
