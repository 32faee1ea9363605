"""Reading the triangles of a glTF or GLB file, where its nodes place them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rigsim.exchange.readers.gltf_data import Container, Entry
from rigsim.exchange.readers.gltf_nodes import FAN, TRIANGLES, node_parents, node_placing, triangles_of
from rigsim.exchange.readers.mesh_data import (
    NOT_FINITE,
    VERTEX_LIMIT,
    first_not_finite,
    limit_size,
    mesh_file,
    refuse_node,
)
from rigsim.exchange.readers.skeleton import opened, refuse
from rigsim.maths import affine
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model.bodies.geometry import MeshFile

_INSTANCING = "EXT_mesh_gpu_instancing"
_RUN = 1 << 16
"""Vertices that are placed at once."""


def _instances(data: Container, node: Entry) -> Array:
    """Return the placing of each copy of a node's mesh, within the node."""
    if _INSTANCING not in node.get("extensions", dict, {}):
        return affine.UNMOVED[None]
    given = node.entry("extensions").entry(_INSTANCING).entry("attributes")
    defaults = {"TRANSLATION": np.zeros(3), "ROTATION": r.IDENTITY, "SCALE": np.ones(3)}
    parts = {key: data.array(given, key, len(value)) for key, value in defaults.items() if key in given}
    if len(counts := {len(part) for part in parts.values()} or {1}) > 1:
        given.fail("", "TRANSLATION, ROTATION and SCALE must have the same count.")
    translation, rotation, scale = (parts.get(key, np.tile(value, (*counts, 1))) for key, value in defaults.items())
    return affine.placing(translation, r.unit(rotation), scale)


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
        return {mesh: [affine.UNMOVED[None]] for mesh in range(mesh_count)}
    parents, placings, copies = node_parents(nodes), {-1: affine.UNMOVED}, 0
    chosen = _chosen(data, nodes, parents, name)
    found: dict[int, list[Array]] = {}
    for index, parent in parents.items():
        node = nodes[index]
        placings[index] = affine.within(placings[parent], node_placing(node))
        if index in chosen and "mesh" in node:
            own = (
                affine.UNMOVED if "skin" in node else placings[index]
            )  # The format has a skin ignore its node's place.
            instances = _instances(data, node)
            limit_size(data.path, copies := copies + len(instances))
            found.setdefault(node.index("mesh", mesh_count), []).append(affine.within(own, instances))
    return found


def _primitives(data: Container, mesh: Entry) -> Iterator[tuple[Entry, int, int]]:
    """Yield each primitive with how many triangles and vertices it has, which needs none of its data."""
    for primitive in mesh.entries("primitives"):
        if "POSITION" in (given := primitive.entry("attributes")):
            positions, mode = data.accessor(given, "POSITION"), primitive.get("mode", int, TRIANGLES)
            if mode > FAN:
                primitive.fail("mode", f"must be from 0 to {FAN}.")
            if data.is_compressed(positions):
                is_draco = any("draco" in name for name in primitive.get("extensions", dict, {}))
                if is_draco or "bufferView" in positions:
                    kind = "Draco" if is_draco else "meshopt"
                    primitive.fail("", f"{kind} compression is not read. Export the file without it.")
            corners = (data.accessor(primitive, "indices") if "indices" in primitive else positions).get("count", int)
            triangles = corners // 3 if mode == TRIANGLES else max(corners - 2, 0) if mode > TRIANGLES else 0
            yield primitive, triangles, positions.get("count", int)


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
            placed[:, first : first + _RUN] = affine.turned(placings, points[first : first + _RUN]) + placings[:, 3:]
        if faces:
            own = triangles[next_triangle : next_triangle + len(placings) * faces].reshape(len(placings), faces, 3)
            own[:] = triangles_of(data, primitive, count)
            own += next_vertex + count * np.arange(len(placings), dtype=np.int32)[:, None, None]
            is_mirrored = affine.determinant(placings)[:, 0] < 0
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
