"""The pose that a glTF file's skins were bound in. Its nodes may have been saved in any other."""

from collections.abc import Mapping

import numpy as np

from rigsim.exchange.readers.gltf_data import Container, Entry
from rigsim.exchange.readers.gltf_motion import animated
from rigsim.exchange.readers.skeleton import Skeleton, Transforms
from rigsim.maths import affine
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_SAME = 1e-4
"""A bone that is within so many radians, and this share of the skeleton's size, of its saved place is left there."""
_SQUARE = 0.99999
"""The cosine of half the angle within which a turn is taken to be a square one."""


def inverse_binds(data: Container, skin: Entry, count: int) -> Array:
    """Return for each of a skin's joints the placing from the mesh's space to the joint's."""
    if "inverseBindMatrices" not in skin:
        return np.tile(affine.UNMOVED, (count, 1, 1))
    binds = data.array(skin, "inverseBindMatrices", 16).reshape(-1, 4, 4)
    if len(binds) < count:
        skin.fail("inverseBindMatrices", f"has {len(binds)} matrices for {count} joints.")
    return binds[:count, :, :3]


def _bound(data: Container, skin: Entry, bones: Mapping[int, int]) -> dict[int, Array]:
    """Return each bone's placing in the mesh's space, if the skin gives one. Exporters pad with the identity."""
    joints = skin.indices("joints", len(data.root.entries("nodes")))
    if "inverseBindMatrices" in skin and data.accessor(skin, "inverseBindMatrices").get("count", int) < len(joints):
        return {}  # That is refused if a mesh uses the skin.
    binds = inverse_binds(data, skin, len(joints))
    is_blank = (binds == affine.UNMOVED).all(axis=(1, 2))
    is_given = (abs(affine.determinant(binds)[:, 0]) > 1e-30) & ~(is_blank & (is_blank.sum() > 1))
    given = zip(joints, affine.inverse(binds), is_given, strict=True)
    return {bones[node]: placing for node, placing, is_kept in given if is_kept and node in bones}


def _righted(to_file: Array, head: Array, holder: Array) -> Array:
    """Return the placing from a mesh's space to the file's, less whatever turn the top bone was posed with.

    A mesh's axes are square to the file's or to the armature's, and are usually the same as one of them.
    """
    turn, usual = affine.rotation_of(to_file), np.array([r.IDENTITY, affine.rotation_of(holder)])
    if abs(r.dot(np.vstack([r.SQUARE_TURNS, usual]), turn)).max() > _SQUARE:
        return to_file
    back = r.multiply(usual[np.argmax(abs(r.dot(usual, turn)))], r.inverse(turn))
    return affine.within(affine.placing(head - r.rotate(back, head), back, np.ones(3)), to_file)


def _top(skeleton: Skeleton, bound: Mapping[int, Array]) -> int:
    """Return the first bone that is more than a handle for the one below it."""
    top = min(bound)
    while len(children := skeleton.children[top]) == 1 and children[0] in bound:
        top = children[0]
    return top if skeleton.children[top] else min(bound)


def bind_pose(data: Container, bones: Mapping[int, int], skeleton: Skeleton) -> Transforms:
    """Return the bind pose relative to the parents, given a skeleton that rests as saved.

    A scale that no clip changes is the figure's build and not its pose, so it stays as saved.
    """
    saved, found = affine.placing(*skeleton.rest), dict[int, Array]()
    world = np.concatenate([skeleton.placings(skeleton.rest), affine.UNMOVED[None]])
    for bound in sorted((_bound(data, skin, bones) for skin in data.root.entries("skins")), key=len, reverse=True):
        if bound.keys() <= found.keys():
            continue
        top = min(bound.keys() & found.keys(), default=_top(skeleton, bound))
        to_file, above = affine.within(world[top], affine.inverse(bound[top])), skeleton.ancestry(top)[:-1]
        if not found:
            holder = max((bone for bone in above if bone in skeleton.holders), default=-1)
            to_file = _righted(to_file, world[top, 3], world[holder])
        found = {bone: affine.within(to_file, own) for bone, own in bound.items() if bone not in above} | found
        for bone, parent in enumerate(skeleton.parents):
            world[bone] = found[bone] if bone in found else affine.within(world[parent], saved[bone])
    moves, turns, scales = (part.copy() for part in skeleton.rest)
    size = float(np.ptp(world[:-1, 3], axis=0).max())
    posed = {bones.get(node) for node, path in animated(data) if path == "scale"}
    for bone in found:
        outer = world[skeleton.parents[bone]]
        local = affine.within(affine.inverse(outer), world[bone])
        if affine.determinant(local) == 0:
            continue
        if r.length(affine.placed(outer, moves[bone]) - world[bone, 3]) > _SAME * size:
            moves[bone] = local[3]
        turn = r.from_axes(*local[:2] * np.where(scales[bone, :2, None] < 0, -1.0, 1.0))
        if r.angle(r.multiply(r.inverse(turns[bone]), turn)) > _SAME:
            turns[bone] = turn
        sizes = r.length(local[:3])[:, 0]
        if bone in posed and (abs(sizes - abs(scales[bone])) > _SAME * sizes).any():
            scales[bone] = np.copysign(sizes, scales[bone])
    return Transforms(moves, turns, scales)
