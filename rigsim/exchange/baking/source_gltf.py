"""Copying a glTF source into one GLB, for animations to be added to."""

import copy

import numpy as np

from rigsim.exchange.glb import VERTICES, Glb
from rigsim.exchange.readers.gltf_data import Container

_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
_PICTURES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"RIFF": "image/webp", b"\xabKTX": "image/ktx2"}


def packed(data: Container) -> Glb:
    """Return a copy of a document with its buffers and images inside."""
    glb = Glb(copy.deepcopy(data.root.data))
    if "scene" in data.root:
        glb.document["scene"] = data.root.index("scene", len(data.root.entries("scenes")))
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
    _drop_strides(data, glb)
    return glb


def _drop_strides(data: Container, glb: Glb) -> None:
    """Store bind matrices and keys again if they have a stride, which the format now forbids."""
    samplers = [sampler for clip in data.root.entries("animations") for sampler in clip.entries("samplers")]
    uses = [(skin, "inverseBindMatrices") for skin in data.root.entries("skins")]
    uses += [(sampler, key) for sampler in samplers for key in ("input", "output")]
    for index, (user, key) in {
        user.index(key, len(data.accessors)): (user, key) for user, key in uses if key in user
    }.items():
        accessor, own = data.accessors[index], glb.document["accessors"][index]
        if "bufferView" in accessor and "byteStride" in data.views[accessor.index("bufferView", len(data.views))]:
            values = data.stored(user, key, _WIDTHS.get(accessor.get("type", str), 16))
            own |= {"bufferView": glb.view(values.tobytes()), "byteOffset": 0}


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
