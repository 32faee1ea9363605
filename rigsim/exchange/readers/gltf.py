"""Reading the skeleton, skin and animations of a glTF or GLB file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rigsim.documents import bounds
from rigsim.exchange.readers.gltf_data import Container, Entry
from rigsim.exchange.readers.skeleton import Motion, Skeleton, SkeletonFile, Skin, Transforms, digest_of, usable_names
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_PATHS = ("translation", "rotation", "scale")
_CURVE_RATE = 60
"""Samples a second that are added between keys, where a straight line would not do."""
_FRAMES = 200_000


@dataclass(frozen=True, eq=False)
class Gltf(SkeletonFile):
    """A glTF file. Its bones are the joints of its main skins and all above them, so file space is the scene's."""

    container: Container
    """`container.root.data` is the document, `container.buffers` its buffers; `container.fetch` reads an image."""
    nodes: tuple[int, ...]
    """Each bone's node."""

    @property
    def contents(self) -> tuple[bytes, ...]:
        return self.container.content, *self.container.buffers

    def motion(self, index: int = 0) -> Motion:
        animation = self.container.root.entries("animations")[index]
        samplers, bones = animation.entries("samplers"), {node: bone for bone, node in enumerate(self.nodes)}
        curves = {}
        for channel in animation.entries("channels"):
            target = channel.entry("target")
            if (node := target.get("node", int, -1)) in bones and (path := target.get("path", str)) in _PATHS:
                sampler = samplers[channel.index("sampler", len(samplers))]
                curves[_PATHS.index(path), bones[node]] = _Curve(self.container, sampler, 3 + (path == "rotation"))
        times = np.unique(np.concatenate([curve.times for curve in curves.values()] or [np.zeros(1)]))
        if (times[-1] - times[0]) * _CURVE_RATE + len(times) > _FRAMES:
            animation.fail("", f"is too long: it has {len(times):,} keys over {times[-1] - times[0]:g} s. Split it.")
        if np.diff(times).max(initial=0) > 1 / 20 or any(curve.is_bent for curve in curves.values()):
            times = np.union1d(times, times[0] + np.arange(int((times[-1] - times[0]) * _CURVE_RATE)) / _CURVE_RATE)
        times = times[np.diff(times, prepend=-np.inf) > 1e-3]
        local = Transforms(*(np.repeat(part[None], len(times), axis=0) for part in self.skeleton.rest))
        for (part, bone), curve in curves.items():
            local[part][:, bone] = curve.at(times)
        return Motion(times - times[0], local)

    def skin(self) -> Skin | None:
        """Return the vertices that these bones move. Compressed meshes are left out."""
        data, bones = self.container, {node: bone for bone, node in enumerate(self.nodes)}
        skins, meshes, nodes = (data.root.entries(key) for key in ("skins", "meshes", "nodes"))
        pieces = []
        for node in (node for node in nodes if "skin" in node and "mesh" in node):
            skin = skins[node.index("skin", len(skins))]
            joints = np.array([bones.get(joint, -1) for joint in skin.indices("joints", len(nodes))], int)
            for primitive in meshes[node.index("mesh", len(meshes))].entries("primitives"):
                given = primitive.entry("attributes")
                is_skinned = all(key in given for key in ("POSITION", "JOINTS_0", "WEIGHTS_0")) and len(joints)
                if is_skinned and joints.min() >= 0 and not data.is_compressed(data.accessor(given, "POSITION")):
                    pieces.append(self._piece(skin, joints, given))
        return Skin(*map(np.concatenate, zip(*pieces, strict=True))) if pieces else None

    def _piece(self, skin: Entry, joints: Array, given: Entry) -> Skin:
        data = self.container
        points, weights = data.array(given, "POSITION", 3), data.array(given, "WEIGHTS_0", 4)
        used = data.array(given, "JOINTS_0", 4).astype(int)
        if not len(points) == len(used) == len(weights):
            given.fail("", "POSITION, JOINTS_0 and WEIGHTS_0 must have the same count.")
        used[weights <= 0] = 0
        if ((used < 0) | (used >= len(joints))).any():
            given.fail("JOINTS_0", f"refers to a joint beyond the {len(joints)} of {skin.place}.")
        binds = np.tile(np.eye(4), (len(joints), 1, 1))
        if "inverseBindMatrices" in skin:
            binds = data.array(skin, "inverseBindMatrices", 16).reshape(-1, 4, 4)
            if len(binds) < len(joints):
                skin.fail("inverseBindMatrices", f"has {len(binds)} matrices for {len(joints)} joints.")
        total = weights.sum(axis=1, keepdims=True)
        weights, vertices = weights / np.maximum(total, 1e-9), np.zeros_like(points)
        rest = self.skeleton.forward(self.skeleton.rest)
        for joint, weight in zip(used.T, weights.T, strict=True):
            bind, bone = binds[joint], rest.at(joints[joint])
            local = bind[:, 3, :3] + (points[:, :, None] * bind[:, :3, :3]).sum(axis=1)
            vertices += weight[:, None] * (bone.translations + r.rotate(bone.rotations, bone.scales * local))
        kept = total[:, 0] > 0
        return Skin(vertices[kept], joints[used][kept], weights[kept])


class _Curve:
    """One sampler of an animation."""

    def __init__(self, data: Container, sampler: Entry, width: int) -> None:
        self.times, self.values = data.array(sampler, "input", 1)[:, 0], data.array(sampler, "output", width)
        self.kind = sampler.get("interpolation", str, "LINEAR")
        if self.kind not in ("LINEAR", "STEP", "CUBICSPLINE"):
            sampler.fail("interpolation", "must be LINEAR, STEP or CUBICSPLINE.")
        if not len(self.times) or (np.diff(self.times) < 0).any():
            sampler.fail("input", "must hold at least one time, in rising order.")
        if len(self.values) != len(self.times) * (3 if self.kind == "CUBICSPLINE" else 1):
            sampler.fail("output", f"has {len(self.values):,} values for {len(self.times):,} times.")
        self.is_bent = self.kind == "CUBICSPLINE"
        if self.is_bent:
            self.arriving, self.values, self.leaving = (self.values[part::3] for part in range(3))
        if width == 4 and (r.length(self.values) < 1e-6).any():
            sampler.fail("output", "holds a rotation of no length.")

    def at(self, times: Array) -> Array:
        before = np.maximum(np.searchsorted(self.times, times, "right") - 1, 0)
        after = np.minimum(before + 1, len(self.times) - 1)
        span = (self.times[after] - self.times[before])[:, None]
        t = np.clip((times - self.times[before])[:, None] / np.maximum(span, 1e-12), 0, 1) * (self.kind != "STEP")
        start, end, is_rotation = self.values[before], self.values[after], self.values.shape[1] == 4
        if self.is_bent:
            slopes = span * t * (1 - t) * ((1 - t) * self.leaving[before] - t * self.arriving[after])
            found = start + (end - start) * (t * t * (3 - 2 * t)) + slopes
        else:
            found = r.slerp(start, end, t) if is_rotation else start + (end - start) * t
        return r.unit(found) if is_rotation else np.asarray(found)


def node_transform(node: Entry) -> tuple[Array, Array, Array]:
    if "matrix" not in node:
        rotation = node.numbers("rotation", r.IDENTITY)
        if r.length(rotation) < 1e-6:
            node.fail("rotation", "has no length, so it is not a rotation.")
        return node.numbers("translation", (0, 0, 0)), r.unit(rotation), node.numbers("scale", (1, 1, 1))
    x, y, z, origin = node.numbers("matrix", range(16)).reshape(4, 4)[:, :3]
    sign = -1.0 if r.dot(r.cross(x, y), z) < 0 else 1.0
    return origin, r.from_axes(sign * x, sign * y), sign * r.length([x, y, z])[:, 0]


def node_parents(nodes: list[Entry]) -> dict[int, int]:
    """Return each node's parent or −1, with parents before their children."""
    children = [node.indices("children", len(nodes)) for node in nodes]
    held = {child for own in children for child in own}
    waiting, parents = [(node, -1) for node in reversed(range(len(nodes))) if node not in held], {}
    while waiting:
        node, parent = waiting.pop()
        if node in parents:
            nodes[parent].fail("children", f"node {node} already has a parent.")
        parents[node] = parent
        waiting += [(child, node) for child in reversed(children[node])]
    for node in sorted(held - parents.keys()):
        nodes[node].fail("", "is part of a loop of `children`, or hangs from one.")
    return parents


def _meet(ours: set[int], theirs: set[int], parents: dict[int, int]) -> bool:
    """Say whether two skins share a joint, or one hangs from the other, as when each limb has its own."""
    for lower, upper in ((ours, theirs), (theirs, ours)):
        carried = set(upper)
        for node, parent in parents.items():
            if parent in carried:
                carried.add(node)
        if carried & lower:
            return True
    return False


def _joints(root: Entry, nodes: list[Entry], parents: dict[int, int]) -> set[int]:
    """Return the joints of the largest skin and of those joined to it. With no skin, the animated nodes."""
    skins = [set(skin.indices("joints", len(nodes))) for skin in root.entries("skins")]
    joints = set(max(skins, key=len, default=()))
    while joints and (joined := [skin for skin in skins if not skin <= joints and _meet(skin, joints, parents)]):
        joints = joints.union(*joined)
    if not joints:
        targets = (part.entry("target") for clip in root.entries("animations") for part in clip.entries("channels"))
        joints = {target.index("node", len(nodes)) for target in targets if "node" in target}
    if not joints:
        root.fail("skins", "there is no skin and no animation, so there is no skeleton. Export the armature too.")
    for node, parent in parents.items():  # Bones that move no vertex are often left out of the skin.
        if parent in joints and not any(key in nodes[node] for key in ("mesh", "camera")):
            joints.add(node)
    return joints


def read_gltf(path: Path, contents: tuple[bytes, ...] = ()) -> Gltf:
    data = Container(path, contents)
    nodes = data.root.entries("nodes")
    parents = node_parents(nodes)
    joints = _joints(data.root, nodes, parents)
    kept = set(joints)
    for node in reversed(parents):
        kept |= {parents[node]} if node in kept else set()
    bones = {node: bone for bone, node in enumerate(node for node in parents if node in kept)}
    if len(bones) > bounds.RIG_BODIES:
        data.root.fail("skins", f"there are {len(bones):,} bones; the limit is {bounds.RIG_BODIES:,}.")
    skeleton = Skeleton(
        usable_names(nodes[node].get("name", str, "") or f"node_{node}" for node in bones),
        tuple(bones.get(parents[node], -1) for node in bones),
        Transforms(*map(np.array, zip(*(node_transform(nodes[node]) for node in bones), strict=True))),
        {},
        frozenset(bone for node, bone in bones.items() if node not in joints),
    )
    clips = usable_names(clip.get("name", str, "") or str(n) for n, clip in enumerate(data.root.entries("animations")))
    return Gltf(path, digest_of(data.content, *data.buffers), skeleton, clips, data, tuple(bones))
