"""Reading what is seen of a glTF figure: its skinned meshes, and the rigid ones that hang from its bones."""

from collections.abc import Iterator, Mapping

import numpy as np

from rigsim.exchange.readers.gltf_bind_pose import inverse_binds
from rigsim.exchange.readers.gltf_data import Container, Entry
from rigsim.exchange.readers.gltf_nodes import FAN, TRIANGLES, node_parents, node_placing, triangles_of
from rigsim.exchange.readers.mesh_data import limit_size
from rigsim.exchange.readers.skeleton import Skeleton, Skin
from rigsim.maths import affine
from rigsim.maths.arrays import Array


def _weights(data: Container, given: Entry, count: int, joints: int, skin: Entry) -> tuple[Array, Array]:
    """Return each vertex's four joints, and weights that add up to 1 or to nothing."""
    used, weights = data.array(given, "JOINTS_0", 4).astype(int), data.array(given, "WEIGHTS_0", 4)
    if not count == len(used) == len(weights):
        given.fail("", "POSITION, JOINTS_0 and WEIGHTS_0 must have the same count.")
    used[weights <= 0], weights = 0, np.maximum(weights, 0)
    if ((used < 0) | (used >= joints)).any():
        given.fail("JOINTS_0", f"refers to a joint beyond the {joints} of {skin.place}.")
    return used, weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)


def _primitives(data: Container, node: Entry) -> Iterator[tuple[Entry, Array, Array]]:
    """Yield the entry, points and triangles of each part of a node's mesh that is not compressed."""
    meshes = data.root.entries("meshes")
    for primitive in meshes[node.index("mesh", len(meshes))].entries("primitives"):
        given = primitive.entry("attributes")
        if "POSITION" in given and not data.is_compressed(data.accessor(given, "POSITION")):
            points = data.array(given, "POSITION", 3)
            has_faces = TRIANGLES <= primitive.get("mode", int, TRIANGLES) <= FAN and len(points) > 2
            yield primitive, points, triangles_of(data, primitive, len(points)) if has_faces else np.zeros((0, 3), int)


def read_pieces(data: Container, bones: Mapping[int, int], skeleton: Skeleton) -> Iterator[tuple[Entry, Skin]]:
    """Yield each primitive that these bones move, with all its vertices. Compressed meshes are left out."""
    data.warn_if_compressed()
    skins, nodes, world = data.root.entries("skins"), data.root.entries("nodes"), skeleton.placings(skeleton.rest)
    hung: dict[int, tuple[int, Array]] = {}  # the bone that a node hangs from, and the node's placing
    for index, parent in node_parents(nodes).items():
        node = nodes[index]
        if index in bones and bones[index] not in skeleton.holders:
            hung[index] = bones[index], world[bones[index]]
        elif parent in hung:
            hung[index] = hung[parent][0], affine.within(hung[parent][1], node_placing(node))
        if "mesh" in node and "skin" in node:
            skin = skins[node.index("skin", len(skins))]
            joints = np.array([bones.get(joint, -1) for joint in skin.indices("joints", len(nodes))], int)
            if not len(joints) or joints.min() < 0:
                continue
            placings = affine.within(world[joints], inverse_binds(data, skin, len(joints)))
            for primitive, points, triangles in _primitives(data, node):
                if "JOINTS_0" in (given := primitive.entry("attributes")) and "WEIGHTS_0" in given:
                    used, weights = _weights(data, given, len(points), len(joints), skin)
                    vertices = np.zeros_like(points)
                    for joint, weight in zip(used.T, weights.T, strict=True):
                        vertices += weight[:, None] * affine.placed(placings[joint], points)
                    yield primitive, Skin(vertices, joints[used], weights, np.zeros(len(points), bool), triangles)
        elif "mesh" in node and index in hung:
            for primitive, points, triangles in _primitives(data, node):
                (bone, placing), alone = hung[index], np.tile(np.eye(4)[0], (len(points), 1))
                owners, is_rigid = np.full(alone.shape, bone), np.ones(len(points), bool)
                yield primitive, Skin(affine.placed(placing, points), owners, alone, is_rigid, triangles)


def read_skin(data: Container, bones: Mapping[int, int], skeleton: Skeleton) -> Skin | None:
    """Return all that these bones move, in the bind pose."""
    pieces, count, faces = [], 0, 0
    for _, piece in read_pieces(data, bones, skeleton):
        kept = piece.weights.max(axis=1) > 0
        triangles = (count + np.cumsum(kept) - 1)[piece.triangles[kept[piece.triangles].all(axis=1)]]
        pieces.append((*(part[kept] for part in piece[:4]), triangles))
        limit_size(data.path, faces := faces + len(triangles), count := count + int(kept.sum()))
    return Skin(*map(np.concatenate, zip(*pieces, strict=True))) if count else None
