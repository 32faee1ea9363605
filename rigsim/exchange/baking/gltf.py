"""Writing a character's motion onto a skeleton in glTF."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from rigsim.exchange.baking.bones import Binding, follow
from rigsim.exchange.baking.run import Clock, Life
from rigsim.exchange.baking.shapes import add_mesh, merged, surface_of
from rigsim.exchange.glb import VERTICES, Glb
from rigsim.exchange.readers.gltf import Gltf
from rigsim.exchange.readers.gltf_data import Container
from rigsim.exchange.readers.skeleton import Transforms
from rigsim.maths import arrays as r

_PATHS = ("translation", "rotation", "scale")
_PICTURES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"RIFF": "image/webp", b"\xabKTX": "image/ktx2"}


def _spelt(transform: Transforms) -> dict[str, Any]:
    return {path: part.tolist() for path, part in zip(_PATHS, transform, strict=True)}


def _packed(data: Container) -> Glb:
    """Return a copy of a document with its buffers and images inside."""
    glb = Glb(copy.deepcopy(data.root.data))
    starts = [glb.store(buffer) for buffer in data.buffers]
    for index, view in enumerate(data.views):
        if any("meshopt" in name for name in view.get("extensions", dict, {})):
            view.fail("extensions", "meshopt compression is not read. Export the file without it.")
        start = starts[view.index("buffer", len(starts))] + view.get("byteOffset", int, 0)
        glb.document["bufferViews"][index] |= {"buffer": 0, "byteOffset": start}
    for index, image in enumerate(data.root.entries("images")):
        if "uri" in image:
            content, own = data.fetch(image), glb.document["images"][index]
            kind = next((kind for mark, kind in _PICTURES.items() if content.startswith(mark)), own.get("mimeType"))
            if not kind or not content:
                image.fail("uri", "is not a PNG, JPEG, WebP or KTX2 image. Convert it to one.")
            own |= {"bufferView": glb.view(content), "mimeType": kind}
            del own["uri"]
    _normalize_weights(data, glb)
    for index, skin in enumerate(data.root.entries("skins")):
        if "inverseBindMatrices" in skin and "bufferView" in (binds := data.accessor(skin, "inverseBindMatrices")):
            matrices = data.array(skin, "inverseBindMatrices", 16)
            if "byteStride" in data.views[binds.index("bufferView", len(data.views))]:  # The format now forbids it.
                glb.document["skins"][index]["inverseBindMatrices"] = glb.accessor(matrices)
    return glb


def _normalize_weights(data: Container, glb: Glb) -> None:
    """Make each vertex's weights add up to 1. The format demands it, though old exporters left it to the reader."""
    for mesh, copied in zip(data.root.entries("meshes"), glb.document.get("meshes") or (), strict=True):
        for number, primitive in enumerate(mesh.entries("primitives")):
            given = primitive.entry("attributes")
            keys = [key for key in given.data if key.startswith("WEIGHTS_")]
            if not keys or any(data.is_compressed(data.accessor(given, key)) for key in keys):
                continue
            sets = [data.array(given, key, 4) for key in keys]
            if len(set(map(len, sets))) > 1:
                given.fail("", "its sets of weights must have the same count.")
            weights = np.hstack(sets)
            if (abs(weights.sum(axis=1) - 1) > 2e-7).any():
                weights[weights.sum(axis=1) <= 0] = np.eye(weights.shape[1])[0]
                weights /= weights.sum(axis=1, keepdims=True)
                for key, part in zip(keys, np.hsplit(weights, len(keys)), strict=True):
                    copied["primitives"][number]["attributes"][key] = glb.accessor(part, target=VERTICES)


def _add_bones(glb: Glb, binding: Binding, life: Life) -> range:
    """Add a skeleton under one node that makes it metres with Y up, and skin it with the collision shapes."""
    skeleton, bodies = binding.skeleton, list(life.bodies.values())
    nodes = range(len(skeleton.names))
    for bone in nodes:
        children = {"children": skeleton.children[bone]} if skeleton.children[bone] else {}
        glb.add("nodes", {"name": skeleton.names[bone], **_spelt(skeleton.rest.at(bone)), **children})
    upright = r.between(r.rotate(r.inverse(binding.rotation), r.Z), r.Y)
    roots = [bone for bone in nodes if skeleton.parents[bone] < 0]
    top = {"name": life.name, "children": roots, "rotation": upright.tolist(), "scale": [binding.scale] * 3}
    tops, rest = [glb.add("nodes", top)], skeleton.forward(skeleton.rest)
    heads, turns = r.rotate(upright, rest.translations * binding.scale), r.multiply(upright, rest.rotations)
    binds = np.tile(np.eye(4), (len(nodes), 1, 1))  # by columns
    binds[:, :3, :3] = r.rotate(r.inverse(turns)[:, None], np.eye(3)) / binding.scale
    binds[:, 3, :3] = r.rotate(r.inverse(turns), -heads) / binding.scale
    skin = glb.add("skins", {"joints": list(nodes), "inverseBindMatrices": glb.accessor(binds)})
    parts = {
        bone: surface_of(shapes).placed(heads[bone], r.multiply(turns[bone], r.inverse(grip.rotation)))
        for bone, grip in binding.grips.items()
        if (shapes := bodies[grip.body].shapes) and not grip.is_passenger
    }
    if parts:
        bones, first = np.repeat(list(parts), [len(part.points) for part in parts.values()]), np.eye(4)[0]
        joints = glb.accessor(np.outer(bones, first), "<u2", VERTICES)
        weights = glb.accessor(np.tile(first, (len(bones), 1)), target=VERTICES)
        mesh = add_mesh(glb, merged(list(parts.values())), "character", JOINTS_0=joints, WEIGHTS_0=weights)
        tops.append(glb.add("nodes", {"name": f"{life.name}_shapes", "mesh": mesh, "skin": skin}))
    glb.set_scene(tops)
    return nodes


def skeleton_glb(binding: Binding, life: Life, clock: Clock, source: Gltf | None, title: str) -> bytes:
    """With a source, keep all of it but its animations."""
    glb, tracks = _packed(source.container) if source else Glb(), []
    rest = source.saved if source else binding.skeleton.rest
    nodes: Sequence[int] = source.nodes if source else _add_bones(glb, binding, life)
    local = clock.sample(follow(binding, life, binding.grips.keys()))
    for bone, node in enumerate(nodes):
        for path, values, own in zip(_PATHS, local, rest, strict=True):
            if (bone in binding.grips and path != "scale") or not np.allclose(values[:, bone], own[bone], atol=1e-7):
                tracks.append((node, path, values[:, bone]))
                if glb.document["nodes"][node].pop("matrix", None):  # An animated node may not have one.
                    glb.document["nodes"][node] |= _spelt(rest.at(bone))
    glb.animate(title, clock.times, tracks)
    return glb.to_bytes()
