"""Reading the triangles of a glTF or GLB file, where its nodes place them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rigsim.exchange.readers.gltf import node_parents, node_transform
from rigsim.exchange.readers.gltf_data import Container, Entry
from rigsim.exchange.readers.mesh_data import (
    NOT_FINITE,
    VERTEX_LIMIT,
    first_not_finite,
    limit_size,
    mesh_file,
    refuse_node,
)
from rigsim.exchange.readers.skeleton import opened, refuse
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model.bodies.geometry import MeshFile

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_INSTANCING = "EXT_mesh_gpu_instancing"
_RUN = 1 << 16
"""Vertices that are placed at once."""
_UNMOVED = np.eye(4, 3)
"""A placing is four rows: where the X, Y and Z axes go, and then the origin."""


def _turned(placing: Array, points: Array) -> Array:
    """Written out, since a matrix product's bits depend on the machine."""
    x, y, z = (placing[..., None, axis, :] for axis in range(3))
    return np.asarray(points[..., :1] * x + points[..., 1:2] * y + points[..., 2:] * z)


def _within(outer: Array, inner: Array) -> Array:
    placing = _turned(outer, inner)
    placing[..., 3, :] += outer[..., 3, :]
    return placing


def _placing(translation: Array, rotation: Array, scale: Array) -> Array:
    axes = r.rotate(rotation[..., None, :], np.eye(3)) * scale[..., None]
    return np.concatenate([axes, translation[..., None, :]], axis=-2)


def _local(node: Entry) -> Array:
    if "matrix" in node:
        return node.numbers("matrix", range(16)).reshape(4, 4)[:, :3]
    return _placing(*node_transform(node))


def _instances(data: Container, node: Entry) -> Array:
    """Return the placing of each copy of a node's mesh, within the node."""
    if _INSTANCING not in node.get("extensions", dict, {}):
        return _UNMOVED[None]
    given = node.entry("extensions").entry(_INSTANCING).entry("attributes")
    defaults = {"TRANSLATION": np.zeros(3), "ROTATION": r.IDENTITY, "SCALE": np.ones(3)}
    parts = {key: data.array(given, key, len(value)) for key, value in defaults.items() if key in given}
    if len(counts := {len(part) for part in parts.values()} or {1}) > 1:
        given.fail("", "TRANSLATION, ROTATION and SCALE must have the same count.")
    translation, rotation, scale = (parts.get(key, np.tile(value, (*counts, 1))) for key, value in defaults.items())
    return _placing(translation, r.unit(rotation), scale)


def _with_descendants(tops: set[int], parents: dict[int, int]) -> set[int]:
    found = set(tops)
    for node, parent in parents.items():
        if parent in found:
            found.add(node)
    return found


def _chosen(data: Container, nodes: list[Entry], parents: dict[int, int], name: str | None) -> set[int]:
    """Return the nodes of the file's scene, or those of one name and all that they carry."""
    root, shown = data.root, set(parents)
    if scenes := root.entries("scenes"):
        scene = scenes[root.index("scene", len(scenes)) if "scene" in root else 0]
        shown = _with_descendants(set(scene.indices("nodes", len(nodes))), parents)
    if name is None:
        return shown
    holders = {node for node in parents if "mesh" in nodes[node]}
    for node in reversed(parents):
        if node in holders:
            holders.add(parents[node])
    names = {node: nodes[node].get("name", str, "") for node in parents if node in holders}
    if not (named := {node for node in names if names[node] == name}):
        refuse_node(data.path, name, names.values())
    return _with_descendants(named & shown or named, parents)


def _placed_meshes(data: Container, name: str | None) -> dict[int, list[Array]]:
    """Return the placings of each mesh that is wanted."""
    nodes, mesh_count = data.root.entries("nodes"), len(data.root.entries("meshes"))
    if not nodes and name is None:
        return {mesh: [_UNMOVED[None]] for mesh in range(mesh_count)}
    parents, placings, copies = node_parents(nodes), {-1: _UNMOVED}, 0
    chosen = _chosen(data, nodes, parents, name)
    found: dict[int, list[Array]] = {}
    for index, parent in parents.items():
        node = nodes[index]
        placings[index] = _within(placings[parent], _local(node))
        if index in chosen and "mesh" in node:
            own = _UNMOVED if "skin" in node else placings[index]  # The format has a skin ignore its node's place.
            instances = _instances(data, node)
            limit_size(data.path, copies := copies + len(instances))
            found.setdefault(node.index("mesh", mesh_count), []).append(_within(own, instances))
    return found


def _primitives(data: Container, mesh: Entry) -> Iterator[tuple[Entry, int, int]]:
    """Yield each primitive with how many triangles and vertices it has, which needs none of its data."""
    for primitive in mesh.entries("primitives"):
        if "POSITION" in (given := primitive.entry("attributes")):
            positions, mode = data.accessor(given, "POSITION"), primitive.get("mode", int, _TRIANGLES)
            if mode > _FAN:
                primitive.fail("mode", f"must be from 0 to {_FAN}.")
            if data.is_compressed(positions):
                is_draco = any("draco" in name for name in primitive.get("extensions", dict, {}))
                if is_draco or "bufferView" in positions:
                    kind = "Draco" if is_draco else "meshopt"
                    primitive.fail("", f"{kind} compression is not read. Export the file without it.")
            corners = (data.accessor(primitive, "indices") if "indices" in primitive else positions).get("count", int)
            triangles = corners // 3 if mode == _TRIANGLES else max(corners - 2, 0) if mode > _TRIANGLES else 0
            yield primitive, triangles, positions.get("count", int)


def _triangles(data: Container, primitive: Entry, vertex_count: int) -> Array:
    if "indices" in primitive:
        corners = data.stored(primitive, "indices", 1, VERTEX_LIMIT + 1)[:, 0]
        if corners.dtype.kind != "u" or corners.max() >= vertex_count:
            primitive.fail("indices", f"must be whole numbers below {vertex_count:,}, the number of vertices.")
        corners = corners.astype(np.int32)
    else:
        corners = np.arange(vertex_count, dtype=np.int32)
    if (mode := primitive.get("mode", int, _TRIANGLES)) == _TRIANGLES:
        if len(corners) % 3:
            primitive.fail("", f"has {len(corners):,} corners, which do not make whole triangles.")
        return corners.reshape(-1, 3)
    triangles = np.stack([corners[:-2], corners[1:-1], corners[2:]], axis=1)
    if mode == _FAN:
        triangles[:, 0] = corners[0]
    else:
        triangles[1::2] = triangles[1::2, ::-1]
    return triangles


def _gathered(data: Container, node: str | None) -> tuple[Array, Array]:
    meshes = data.root.entries("meshes")
    pieces = [
        (placings, *primitive)
        for mesh, placings in ((mesh, np.concatenate(own)) for mesh, own in _placed_meshes(data, node).items())
        for primitive in _primitives(data, meshes[mesh])
    ]
    pieces = [piece for piece in pieces if piece[2]] or pieces  # Points and lines count only if they are all there is.
    triangle_count = sum(len(placings) * faces for placings, _, faces, _ in pieces)
    vertex_count = sum(len(placings) * count for placings, _, _, count in pieces)
    limit_size(data.path, triangle_count, vertex_count)
    vertices, triangles = np.empty((vertex_count, 3)), np.empty((triangle_count, 3), np.int32)
    next_vertex = next_triangle = 0
    for placings, primitive, faces, count in pieces:
        points = data.array(primitive.entry("attributes"), "POSITION", 3, VERTEX_LIMIT + 1)
        placed = vertices[next_vertex : next_vertex + len(placings) * count].reshape(len(placings), count, 3)
        for first in range(0, count, _RUN):
            placed[:, first : first + _RUN] = _turned(placings, points[first : first + _RUN]) + placings[:, 3:]
        if faces:
            own = triangles[next_triangle : next_triangle + len(placings) * faces].reshape(len(placings), faces, 3)
            own[:] = _triangles(data, primitive, count)
            own += next_vertex + count * np.arange(len(placings), dtype=np.int32)[:, None, None]
            is_mirrored = r.dot(r.cross(placings[:, 0], placings[:, 1]), placings[:, 2])[:, 0] < 0
            own[is_mirrored] = own[is_mirrored, :, ::-1]
        next_vertex, next_triangle = next_vertex + len(placings) * count, next_triangle + len(placings) * faces
    return vertices, triangles


def read_gltf_mesh(path: Path, node: str | None) -> MeshFile:
    with opened(path):
        data = Container(path)
    with np.errstate(over="ignore", invalid="ignore"):
        vertices, triangles = _gathered(data, node)
    if first_not_finite(vertices) is not None:
        refuse(path, f"once its nodes have placed it, a mesh {NOT_FINITE}")
    return mesh_file(path, vertices, triangles, "y", data.fetched)
