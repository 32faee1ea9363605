"""An imported rig's skin, bound to its bodies, as a small GLB for the viewer."""

from __future__ import annotations

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from rigsim.errors import DefinitionError, UsageError
from rigsim.exchange.baking.bones import Binding
from rigsim.exchange.baking.sources import warn
from rigsim.exchange.glb import INDICES, VERTICES, Glb
from rigsim.exchange.readers.formats import read_skeleton_file
from rigsim.exchange.readers.gltf import Gltf
from rigsim.exchange.readers.gltf_data import Container, Entry
from rigsim.exchange.readers.gltf_materials import Material, read_material, read_picture, read_vertex_colours
from rigsim.exchange.readers.mesh_data import limit_size
from rigsim.exchange.readers.skeleton import Skin
from rigsim.model import Rig

_PICTURE_SIDE = 1024


class _Parts:
    """Adds a file's primitives to a document, and each material and picture once."""

    def __init__(self, glb: Glb, data: Container) -> None:
        self._glb, self._data = glb, data
        self._materials: dict[Material, int] = {}
        self._images: dict[tuple[int, bool], int | None] = {}

    def _image(self, index: int, has_holes: bool) -> int | None:
        try:
            picture = read_picture(self._data, index, _PICTURE_SIDE)
        except DefinitionError as error:
            warn(f"{error}\nThe skin is drawn without that picture.")
            return None
        picture, content = picture if has_holes else picture.convert("RGB"), BytesIO()
        # JPEG would smear the swatches of a palette.
        kind = "png" if picture.mode == "RGBA" or picture.getcolors(1 << 14) else "jpeg"
        picture.save(content, kind, quality=90)
        return self._glb.add("images", {"bufferView": self._glb.view(content.getvalue()), "mimeType": f"image/{kind}"})

    def _material(self, material: Material) -> int:
        look: dict[str, Any] = {"baseColorFactor": material.colour, "metallicFactor": 0, "roughnessFactor": 0.8}
        if texture := material.texture:
            if (key := (texture.image, material.cutoff is not None)) not in self._images:
                self._images[key] = self._image(*key)
            if (image := self._images[key]) is not None:
                (along_u, along_v), close_up = texture.wraps, texture.mag_filter
                sampler = self._glb.add("samplers", {"wrapS": along_u, "wrapT": along_v, "magFilter": close_up})
                look["baseColorTexture"] = {"index": self._glb.add("textures", {"source": image, "sampler": sampler})}
        holes = {} if material.cutoff is None else {"alphaMode": "MASK", "alphaCutoff": material.cutoff}
        return self._glb.add("materials", {"pbrMetallicRoughness": look, "doubleSided": True, **holes})

    def add(self, primitive: Entry, piece: Skin) -> dict[str, Any]:
        glb, count = self._glb, len(piece.vertices)
        try:
            material, places = read_material(self._data, primitive, count)
            colours = read_vertex_colours(self._data, primitive, count)
        except DefinitionError as error:
            warn(f"{error}\nThat part of the skin is drawn grey.")
            material, places, colours = Material(), None, None
        if material not in self._materials:
            self._materials[material] = self._material(material)
        floats = {"WEIGHTS_0": piece.weights, "TEXCOORD_0": places, "COLOR_0": colours}
        attributes = {key: glb.accessor(each, target=VERTICES) for key, each in floats.items() if each is not None}
        attributes["POSITION"] = glb.accessor(piece.vertices, target=VERTICES, bounded=True)
        attributes["JOINTS_0"] = glb.accessor(piece.bones, "<u2", VERTICES)
        indices = glb.accessor(piece.triangles.ravel(), "<u4", INDICES)
        return {"attributes": attributes, "indices": indices, "material": self._materials[material]}


def read_bound_skin(rig: Rig, path: Path) -> tuple[bytes, int] | None:
    """Return a GLB of the meshes in a rig's source file, and how many triangles it has. None if there are none.

    Each joint's `extras.body` is the index of the body that carries it, and its inverse bind matrix takes a vertex
    into that body's authored frame. So the bodies' frames are all that it takes to pose the skin.
    """
    origin, file = rig.skeleton, read_skeleton_file(path)
    if origin is None or not isinstance(file, Gltf):
        return None
    if not file.has_digest(origin.digest):
        raise UsageError(f"{path} has changed since the rig was imported. Import it again.")
    glb, binding = Glb(), Binding.to_file(rig, origin, file)
    if not binding.grips:
        return None
    parts, primitives, faces, count = _Parts(glb, file.container), [], 0, 0
    for primitive, piece in file.pieces():
        triangles = piece.triangles[(piece.weights.max(axis=1) > 0)[piece.triangles].all(axis=1)]
        if len(triangles):
            limit_size(path, faces := faces + len(triangles), count := count + len(piece.vertices))
            primitives.append(parts.add(primitive, piece._replace(triangles=triangles)))
    if not primitives:
        return None
    joints = [glb.add("nodes", {"extras": {"body": body}}) for body in binding.bodies().tolist()]
    matrices = np.tile(np.eye(4), (len(joints), 1, 1))
    matrices[:, :, :3] = binding.into_bodies()
    skin = glb.add("skins", {"joints": joints, "inverseBindMatrices": glb.accessor(matrices)})
    mesh = glb.add("nodes", {"mesh": glb.add("meshes", {"primitives": primitives}), "skin": skin})
    glb.set_scene([glb.add("nodes", {"children": joints}), mesh])
    return glb.to_bytes(), faces
