"""Reading the skeleton, skin and animations of a glTF or GLB file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rigsim.documents import bounds
from rigsim.exchange.glb import PHYSICS
from rigsim.exchange.readers.gltf_bind_pose import bind_pose
from rigsim.exchange.readers.gltf_data import Container, Entry
from rigsim.exchange.readers.gltf_motion import read_motion
from rigsim.exchange.readers.gltf_nodes import node_parents, node_transform
from rigsim.exchange.readers.gltf_skin import read_pieces, read_skin
from rigsim.exchange.readers.skeleton import (
    Motion,
    Skeleton,
    SkeletonFile,
    Skin,
    Transforms,
    digest_of,
    text_digests,
    usable_names,
)


@dataclass(frozen=True, eq=False)
class Gltf(SkeletonFile):
    """A glTF file. Its bones are the joints of its main skins and all above them, so file space is the scene's."""

    container: Container
    """`container.root.data` is the document, `container.buffers` its buffers; `container.fetch` reads an image."""
    nodes: tuple[int, ...]
    """Each bone's node."""

    @cached_property
    def saved(self) -> Transforms:
        """The pose that the nodes were saved in. The skeleton's rest is the bind pose, which may be another."""
        return _saved(self.container.root.entries("nodes"), self.nodes)

    @property
    def contents(self) -> tuple[bytes, ...]:
        return self.container.content, *self.container.buffers

    @property
    def _bones(self) -> dict[int, int]:
        return {node: bone for bone, node in enumerate(self.nodes)}

    @property
    def has_other_skeletons(self) -> bool:
        root, own = self.container.root, set(self.nodes)
        count = len(root.entries("nodes"))
        return any(not own.issuperset(skin.indices("joints", count)) for skin in root.entries("skins"))

    def motion(self, index: int = 0) -> Motion:
        return read_motion(self.container, index, self._bones, self.saved)

    def skin(self) -> Skin | None:
        return read_skin(self.container, self._bones, self.skeleton)

    def pieces(self) -> Iterator[tuple[Entry, Skin]]:
        return read_pieces(self.container, self._bones, self.skeleton)


def _saved(nodes: list[Entry], chosen: Iterable[int]) -> Transforms:
    return Transforms(*map(np.array, zip(*(node_transform(nodes[node]) for node in chosen), strict=True)))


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


def _physics_nodes(nodes: list[Entry], parents: dict[int, int]) -> set[int]:
    """Return the nodes that only place a rigid body's colliders and the two ends of its joints."""
    found, bodies = set[int](), set[int]()
    for index, node in enumerate(nodes):
        physics = node.get("extensions", dict, {}).get(PHYSICS)
        if isinstance(physics, dict):
            (bodies if "motion" in physics else found).add(index)
            if isinstance(joint := physics.get("joint"), dict) and isinstance(other := joint.get("connectedNode"), int):
                found.add(other)
    for index in reversed(parents) if found else ():
        if index not in bodies and (children := nodes[index].indices("children", len(nodes))):
            (found.add if found.issuperset(children) else found.discard)(index)
    return found - bodies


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
    physics = _physics_nodes(nodes, parents)
    for node, parent in parents.items():  # Bones that move no vertex are often left out of the skin.
        if parent in joints and node not in physics and not any(key in nodes[node] for key in ("mesh", "camera")):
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
        _saved(nodes, bones),
        {},
        frozenset(bone for node, bone in bones.items() if node not in joints),
    )
    skeleton = replace(skeleton, rest=bind_pose(data, bones, skeleton), is_bound=any("skin" in node for node in nodes))
    clips = usable_names(clip.get("name", str, "") or str(n) for n, clip in enumerate(data.root.entries("animations")))
    parts = data.content, *data.buffers
    digest, others = (digest_of(*parts), ()) if data.content.startswith(b"glTF") else text_digests(*parts)
    return Gltf(path, digest, skeleton, clips, data, tuple(bones), other_digests=others)
