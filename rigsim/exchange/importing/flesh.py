"""Sharing out a figure's meshes among its bodies, less what it only carries: a sword, a ponytail, a cape."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.exchange.readers.skeleton import Skin
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

FEW = 8
"""Fewer vertices than this say nothing about a shape."""
_SAMPLES = 20_000
_STRIDES = np.array([0.7548776662466927, 0.5698402909980532])
"""Multiples of these, less their whole parts, fill a square evenly."""
_LEAST = 0.07
"""A body counts as at least this share of the figure's size, however little flesh is its own."""
_PIECE, _BRANCH, _DIGITS = 0.6, 0.3, 1.3
"""By what share of a body's size these may stick out of it: a separate mesh, bones that ride on it, fingers or toes."""
_BULK = 0.25
"""A piece that sticks out by more does not count for a body's first capsule."""
_BODILY = ("hand", "foot", "toe", "head", "neck", "spine", "pelvis", "helper")
"""A bone of such a name is part of the body that it rides on."""


class Flesh(NamedTuple):
    points: dict[str, Array]
    """Vertices and points between them, in the frame of each body that has enough."""
    bulk: dict[str, Array]
    """The same, less pieces that stand out, such as a hat."""
    carried: list[str]
    """What was left out."""


def _islands(skin: Skin) -> Array:
    """Label each vertex with the connected piece of mesh that it is on. Vertices in one place are one."""
    places = np.unique(np.column_stack([skin.vertices, skin.is_rigid]), axis=0, return_inverse=True)[1].ravel()
    labels, corners = np.arange(places.max() + 1), places[skin.triangles]
    while (np.ptp(held := labels[corners], axis=1) > 0).any():
        np.minimum.at(labels, held, held.min(axis=1, keepdims=True))
        while (labels[labels] != labels).any():
            labels = labels[labels]
    return np.asarray(labels[places])


def _scattered(skin: Skin) -> tuple[Array, Array]:
    """Return the vertices and points spread evenly over the triangles, and the vertex that each is nearest to."""
    a, b, c = skin.vertices[skin.triangles].swapaxes(0, 1)
    areas, own = np.cumsum(r.length(r.cross(b - a, c - a))[:, 0]), np.arange(len(skin.vertices))
    if not areas.any():
        return skin.vertices, own
    counts = np.arange(_SAMPLES) + 0.5
    faces, shares = np.searchsorted(areas, counts / _SAMPLES * areas[-1]), counts[:, None] * _STRIDES % 1
    u, v = np.where(shares[:, :1] + shares[:, 1:] > 1, 1 - shares, shares).T[..., None]
    nearest = skin.triangles[faces, np.hstack([1 - u - v, u, v]).argmax(axis=1)]
    return np.vstack([skin.vertices, a[faces] + u * (b - a)[faces] + v * (c - a)[faces]]), np.append(own, nearest)


def _thickness(points: Array) -> float:
    """Return how far points lie from the line between the two that are farthest apart."""
    start = points[np.argmax(r.length(points - points[0]))]
    end = points[np.argmax(r.length(points - start))]
    return float(r.mean(r.length(r.without(points - start, r.unit(end - start))))[0])


def _sticks_out(points: Array, core: Array, share: float, least: float) -> bool:
    low, high = core.min(axis=0), core.max(axis=0)
    allowed = share * max(float((high - low).max()), least)
    return bool(min(np.maximum(low - points, points - high).max(), np.ptp(points, axis=0).max()) > allowed)


def _is_bulky(points: Array, core: Array) -> bool:
    """Say whether points are a mass on a core, as a helmet, a belly or a robe is, and not a strand or a sheet."""
    low, high = points.min(axis=0), points.max(axis=0)
    size, gap = high - low, np.maximum(low - core.max(axis=0), core.min(axis=0) - high).max()
    return bool(gap < 0.25 * size.min() and size.min() > 0.45 * size.max() and _thickness(points) > _thickness(core))


def _groups(labels: Array, among: Array) -> list[Array]:
    order = among[np.argsort(labels[among], kind="stable")]
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []


def _riders(tree: BoneTree, bones: Collection[int]) -> tuple[Array, Array]:
    """Return for each bone that of its body, and the top of the branch that it rides on. Either may be −1."""
    owners, tops = np.full((2, len(tree.names)), -1)
    inner = {above for bone in bones for above in tree.line(bone)}
    for bone in tree.order:
        if bone in bones:
            owners[bone] = bone
        elif (parent := tree.parents[bone]) >= 0:
            is_own = bone in inner or tree.meanings[bone].part in _BODILY
            owners[bone], tops[bone] = owners[parent], tops[parent] if tops[parent] >= 0 or is_own else bone
    return owners, tops


def _core(points: Array, is_rigid: Array, pieces: list[Array], reach: float) -> Array:
    """Return the thickest piece of mesh. Those that are skinned, and those that lie within reach, are preferred."""
    largest = sorted(pieces, key=len, reverse=True)[:16]
    largest = [piece for piece in largest if r.length(points[piece]).max() < reach] or largest
    return points[max(largest, key=lambda piece: _thickness(points[piece]) * (0.6 if is_rigid[piece[0]] else 1))]


def flesh_of(
    skin: Skin | None, tree: BoneTree, bones: Mapping[str, int], fits: Mapping[str, Array], hands: Collection[str] = ()
) -> Flesh:
    """Give each point to the body of the bone that moves it most. The tree is in the bind pose."""
    found = Flesh({}, {}, [])
    if skin is None:
        return found
    (every, nearest), (owners, tops) = _scattered(skin), _riders(tree, set(bones.values()))
    movers, islands, is_rigid = skin.movers[nearest], _islands(skin)[nearest], skin.is_rigid[nearest]
    size = float(np.ptp(tree.heads[list(bones.values())], axis=0).max())
    for body, bone in bones.items():
        mine, inward = (
            np.flatnonzero(owners[movers] == bone),
            r.multiply(fits[body], r.inverse(tree.world.rotations[bone])),
        )
        points, heads = (r.rotate(inward, each - tree.heads[bone]) for each in (every[mine], tree.heads))
        joints = heads[[bone, *(other for other in bones.values() if owners[tree.parents[other]] == bone)]]
        branches, rigid, is_hand = tops[movers[mine]], is_rigid[mine], body in hands
        has_digits = is_hand or tree.meanings[bone].part in ("hand", "foot", "toe")
        least, is_bulk = _LEAST * size * (1 + has_digits / 2), np.ones(len(mine), bool)
        is_kept = ~rigid if is_hand and not rigid.all() else is_bulk.copy()  # A skinned hand holds what is rigid.
        if pieces := _groups(islands[mine], np.flatnonzero(is_kept & (branches < 0))):
            core = np.vstack([joints, _core(points, rigid, pieces, 2.5 * least if has_digits else np.inf)])
            for piece in pieces:
                is_bulk[piece] = has_digits or not _sticks_out(points[piece], core, _BULK, 2 * least)
                if _sticks_out(points[piece], core, _DIGITS if has_digits else _PIECE, least):
                    is_kept[piece] = not has_digits and _is_bulky(points[piece], core)
        found.carried.extend([] if is_kept.all() else [f"a mesh on {tree.names[bone]}"])
        core = np.vstack([joints, points[is_kept & (branches < 0)]])
        for branch in _groups(branches, np.flatnonzero(is_kept & (branches >= 0))):
            top = branches[branch[0]]
            is_far = _sticks_out(
                np.vstack([points[branch], heads[top]]), core, _DIGITS if has_digits else _BRANCH, least
            )
            if tree.meanings[top].part == "prop" or (is_far and (has_digits or not _is_bulky(points[branch], core))):
                is_kept[branch] = False
                found.carried.append(tree.names[top])
        if len(np.unique(points[is_kept & (mine < len(skin.vertices))], axis=0)) >= FEW:
            found.points[body], found.bulk[body] = points[is_kept], points[is_kept & is_bulk]
    return found
