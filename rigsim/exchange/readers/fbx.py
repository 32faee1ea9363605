"""Reading a binary FBX 7 file, by turning it into glTF in memory."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rigsim.exchange.glb import Glb
from rigsim.exchange.readers.fbx_meshes import Meshes, Polygons
from rigsim.exchange.readers.fbx_nodes import Tree, euler, to_metres
from rigsim.exchange.readers.fbx_objects import Document, Item
from rigsim.exchange.readers.fbx_records import read_records
from rigsim.exchange.readers.fbx_skins import Skins
from rigsim.exchange.readers.fbx_takes import add_takes
from rigsim.exchange.readers.gltf import Gltf, read_gltf
from rigsim.exchange.readers.skeleton import Transforms, digest_of, read_content
from rigsim.maths import affine
from rigsim.maths.arrays import Array


def _node(name: str, transform: Transforms) -> dict[str, Any]:
    translation, rotation, scale = ((part + 0.0).tolist() for part in transform)
    return {"name": name, "translation": translation, "rotation": rotation, "scale": scale}


def _geometric(model: Item) -> Array:
    """Return the placing of a model's mesh within the model, which its children do not inherit."""
    shift, scale = np.array(model.vector("GeometricTranslation")), np.array(model.vector("GeometricScaling", 1.0))
    return affine.placing(shift, euler(model.vector("GeometricRotation")), scale)


def _converted(document: Document) -> Glb:
    """The models keep their names and units, under one node that makes them metres with Y up."""
    glb, tree, top = Glb(), Tree(document), to_metres(document.settings)
    nodes = [_node(model.name, tree.rest.at(node)) for node, model in enumerate(tree.models)] + [_node("RootNode", top)]
    for node, parent in enumerate(tree.parents):
        nodes[parent].setdefault("children", []).append(node)
    meshes, skins = Meshes(glb), Skins(glb, document, tree, affine.placing(*top))
    for model, geometry in tree.meshes.items():
        polygons = Polygons(geometry)
        if model in tree.skins:
            skin, placing, weights = skins.add(model, len(polygons.points))
        else:
            skin, placing, weights = None, skins.stretches[tree.index[model]], {}
        if (mesh := meshes.add(model, polygons, affine.within(placing, _geometric(model)), weights)) is None:
            continue
        if skin is None:
            nodes[tree.index[model]]["mesh"] = mesh
        else:
            nodes.append({"name": model.name, "mesh": mesh, "skin": skin})
    skins.add_bare()
    glb.document["nodes"] = nodes
    glb.set_scene(list(range(len(tree.models), len(nodes))))
    add_takes(glb, document, tree)
    if not tree.bones and "animations" not in glb.document:
        document.root.fail("there are no bones and no takes, so there is no skeleton. Export the armature too.")
    return glb


def read_fbx(path: Path, contents: tuple[bytes, ...] = ()) -> Gltf:
    """The digest is of the FBX file, but the `contents` that are kept of it are the glTF that it became."""
    if contents:
        return read_gltf(path, contents)
    content = read_content(path)
    with np.errstate(all="ignore"):  # What overflows is refused before it is stored.
        glb = _converted(Document(read_records(path, content)))
    return replace(read_gltf(path, glb.parts()), digest=digest_of(content))
