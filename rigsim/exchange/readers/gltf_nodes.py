"""What skeletons and levels both read in a glTF file: the tree of nodes, and a mesh's triangles."""

import numpy as np

from rigsim.exchange.readers.gltf_data import Container, Entry
from rigsim.exchange.readers.mesh_data import VERTEX_LIMIT
from rigsim.maths import affine
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

TRIANGLES, FAN = 4, 6
"""The first and the last of the modes of a primitive that make triangles."""


def node_transform(node: Entry) -> tuple[Array, Array, Array]:
    if "matrix" not in node:
        rotation = node.numbers("rotation", r.IDENTITY)
        if r.length(rotation) < 1e-6:
            node.fail("rotation", "has no length, so it is not a rotation.")
        return node.numbers("translation", (0, 0, 0)), r.unit(rotation), node.numbers("scale", (1, 1, 1))
    placing = node_placing(node)
    sign = -1.0 if affine.determinant(placing) < 0 else 1.0
    return placing[3], affine.rotation_of(placing), sign * r.length(placing[:3])[:, 0]


def node_placing(node: Entry) -> Array:
    if "matrix" in node:
        return node.numbers("matrix", range(16)).reshape(4, 4)[:, :3]
    return affine.placing(*node_transform(node))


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


def triangles_of(data: Container, primitive: Entry, vertex_count: int) -> Array:
    if "indices" in primitive:
        corners = data.stored(primitive, "indices", 1, VERTEX_LIMIT + 1)[:, 0]
        if corners.dtype.kind != "u" or corners.max(initial=0) >= vertex_count:
            primitive.fail("indices", f"must be whole numbers below {vertex_count:,}, the number of vertices.")
        corners = corners.astype(np.int32)
    else:
        corners = np.arange(vertex_count, dtype=np.int32)
    if (mode := primitive.get("mode", int, TRIANGLES)) == TRIANGLES:
        if len(corners) % 3:
            primitive.fail("", f"has {len(corners):,} corners, which do not make whole triangles.")
        return corners.reshape(-1, 3)
    triangles = np.stack([corners[:-2], corners[1:-1], corners[2:]], axis=1)
    if mode == FAN:
        triangles[:, 0] = corners[0]
    else:
        triangles[1::2] = triangles[1::2, ::-1]
    return triangles
