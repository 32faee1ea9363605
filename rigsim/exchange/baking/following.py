"""The motion of a skeleton's bones that follows from the bodies'."""

from collections.abc import Collection

import numpy as np

from rigsim.exchange.baking.bones import Binding
from rigsim.exchange.baking.fixed_length import WIDEST_GAP, Chains
from rigsim.exchange.baking.run import Life
from rigsim.exchange.readers.skeleton import Transforms
from rigsim.maths import affine
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_TOLERANCE = 0.00198  # m that a bone's head may miss its body by, beyond the joint's own gap
_UNMOVED = 1e-5  # m


def _fitted(
    binding: Binding, life: Life, played: Transforms, sliding: Collection[int]
) -> tuple[dict[int, Array], dict[int, Array]]:
    """Return, in the skeleton's space, the heads of the carried bones that slide, and the turns of them all."""
    bones, start = sorted(binding.grips), binding.skeleton.forward(binding.held)
    bodies = [binding.grips[bone].body for bone in bones]
    carriers = [None if bone in sliding else binding.carrier(bone) for bone in bones]
    parents = np.array([-1 if carrier is None else bones.index(carrier) for carrier in carriers])
    places, axes, _ = start.at(bones)
    arms = r.rotate(r.inverse(axes[parents]), places - places[parents]) * binding.scale
    poses = life.poses.at(np.s_[:, bodies])
    heads = poses.translations + r.rotate(poses.rotations, played.translations[:, bones])
    turns = r.multiply(poses.rotations, played.rotations[:, bones])
    bounds = _TOLERANCE + np.minimum(life.gaps[:, bodies], WIDEST_GAP)
    heads, turns, slides = Chains(parents, arms, heads, turns, bounds).fitted()
    back = r.inverse(binding.rotation)
    heads, turns = r.rotate(back, heads - binding.position) / binding.scale, r.multiply(back, turns)
    moved = {bone: heads[:, index] for index, bone in enumerate(bones) if slides[index]}
    return moved, {bone: turns[:, index] for index, bone in enumerate(bones)}


def _ruled(binding: Binding, played: Transforms, sliding: Collection[int]) -> list[int]:
    """Return the bones that cannot keep a clip's motion.

    They are the carried ones, those above them all, and any that would move a carried bone that cannot slide.
    """
    skeleton, found = binding.skeleton, set(binding.grips)
    start = np.concatenate([skeleton.placings(binding.held), affine.UNMOVED[None]])
    for bone in binding.grips:
        line, carrier, head = skeleton.ancestry(bone), binding.carrier(bone), start[bone, 3]
        if carrier is None:
            found.update(line)
        elif bone not in sliding:
            for between in line[line.index(carrier) + 1 : -1]:
                moving = affine.placing(*played.at(np.s_[:, between]))
                inner = affine.placed(moving, affine.placed(affine.inverse(start[between]), head))
                if (
                    r.length(affine.placed(start[skeleton.parents[between]], inner) - head).max() * binding.scale
                    > _UNMOVED
                ):
                    found.add(between)
    return sorted(found)


def follow(binding: Binding, life: Life, played: Transforms, sliding: Collection[int]) -> Transforms:
    """Return every bone's transform relative to its parent, at every frame.

    `played` is what the clips make of the bones at every frame, as `Binding.gripped` gives it. A bone that is not
    `sliding` keeps its length, unless no pose would then bring it near enough to its body.
    """
    skeleton, (heads, turns) = binding.skeleton, _fitted(binding, life, played, sliding)
    start, ruled = skeleton.forward(binding.held), _ruled(binding, played, sliding)
    local = Transforms(*(part.copy() for part in played))
    for part, held in zip(local, binding.held, strict=True):
        part[:, ruled] = held[ruled]
    for bone in (bone for bone in binding.grips if binding.carrier(bone) is None):
        movers = [above for above in skeleton.ancestry(bone) if above in sliding]
        if movers and movers[-1] not in heads:  # A top bone that cannot slide is moved by the nearest that can.
            heads[movers[-1]] = heads.pop(bone) + start.translations[movers[-1]] - start.translations[bone]

    placed = {-1: (affine.UNMOVED, r.IDENTITY)}
    for bone, parent in enumerate(skeleton.parents):
        outer, above = placed[parent]
        at_rest = r.multiply(r.inverse(start.rotations[parent] if parent >= 0 else r.IDENTITY), start.rotations[bone])
        mirror = r.multiply(r.inverse(binding.held.rotations[bone]), at_rest)  # a half turn, where a scale mirrors
        if bone in heads:
            local.translations[:, bone] = affine.placed(affine.inverse(outer), heads[bone])
        if bone in turns:
            local.rotations[:, bone] = r.multiply(r.inverse(above), turns[bone], r.inverse(mirror))
        own = local.at(np.s_[:, bone])
        placed[bone] = affine.within(outer, affine.placing(*own)), r.multiply(above, own.rotations, mirror)
    return local
