"""The glTF nodes that stand for a character's bodies: the bones of its source file, or nodes of their own."""

from typing import Any, NamedTuple

import numpy as np

from rigsim.exchange.baking.bones import Binding
from rigsim.exchange.baking.following import follow
from rigsim.exchange.baking.gltf import add_bones, spelt, upright
from rigsim.exchange.baking.run import Life
from rigsim.exchange.baking.shapes import Y_UP, add_mesh, surface_of
from rigsim.exchange.baking.source_gltf import packed
from rigsim.exchange.exporting.description import Ragdoll, claim
from rigsim.exchange.exporting.losses import Losses
from rigsim.exchange.exporting.tree import outer
from rigsim.exchange.glb import Glb
from rigsim.exchange.readers.gltf import Gltf
from rigsim.exchange.readers.skeleton import SkeletonFile, Transforms
from rigsim.maths import affine
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.pose import Pose

_SHEAR = 1e-3  # a cosine


class Mount(NamedTuple):
    """A body's node."""

    node: int
    frame: Pose
    """The node's, in the body's authored frame."""
    scale: Array = np.ones(3)
    """The node's, in the scene."""


def placed(pose: Pose) -> dict[str, Any]:
    return {"translation": list(pose.position), "rotation": r.unit(pose.rotation).tolist()}


def add_child(glb: Glb, parent: int, node: dict[str, Any]) -> int:
    index, holder = glb.add("nodes", node), glb.document["nodes"][parent]
    holder["children"] = [*(holder.get("children") or ()), index]
    return index


def _bone_frame(ragdoll: Ragdoll, body: str) -> Pose:
    bone = ragdoll.rig.skeleton.bones.get(body) if ragdoll.rig.skeleton else None
    return Pose(rotation=bone.rotation) if bone else Pose()


def _add_bodies(glb: Glb, ragdoll: Ragdoll, bodies: list[str], turn: Array) -> tuple[int, dict[str, Mount]]:
    """Add nodes that show the bodies' shapes, under one top node. `turn` takes rig space to the scene."""
    taken = {node.get("name") for node in glb.document.get("nodes", ())} | set(ragdoll.labels.values())
    top, mounts = glb.add("nodes", {"name": claim(ragdoll.name, taken)}), {}
    for name in bodies:
        frame, shapes = _bone_frame(ragdoll, name), ragdoll.bodies[name].shapes
        node = {"name": ragdoll.labels[name]}
        node |= placed(outer(outer(frame, ragdoll.poses[name]), Pose(rotation=tuple(turn.tolist()))))
        look = surface_of(shapes).placed(0.0, r.inverse(frame.rotation)) if shapes else None
        mounts[name] = Mount(
            add_child(glb, top, node | ({"mesh": add_mesh(glb, look, "character")} if look else {})), frame
        )
    return top, mounts


def as_bodies(ragdoll: Ragdoll) -> tuple[Glb, dict[str, Mount]]:
    glb = Glb()
    top, mounts = _add_bodies(glb, ragdoll, list(ragdoll.bodies), Y_UP)
    glb.set_scene([top])
    return glb, mounts


def _wrap_scene(glb: Glb, source: Gltf, name: str, binding: Binding, losses: Losses) -> int:
    """Keep one scene, and put it under a node that makes it metres with Y up. A skinned mesh goes by its bones."""
    nodes, scenes = glb.document["nodes"], glb.document.pop("scenes", None)
    shown = (scenes[glb.document.get("scene") or 0].get("nodes") or []) if scenes else []
    if scenes and scenes[1:]:
        losses.add("Kept only one of the source's scenes")
    roots = [node for node, parent in zip(source.nodes, binding.skeleton.parents, strict=True) if parent < 0]
    if roots[0] not in shown:
        carried = {child for node in nodes for child in node.get("children") or ()}
        shown = [index for index in range(len(nodes)) if index not in carried]
    skinned = [node for node in shown if "skin" in nodes[node] and not nodes[node].get("children")]
    children = [node for node in dict.fromkeys([*shown, *roots]) if node not in skinned]
    frame = {"rotation": upright(binding).tolist(), "scale": [binding.scale] * 3}
    top = glb.add("nodes", {"name": claim(name, {node.get("name") for node in nodes}), "children": children} | frame)
    glb.set_scene([top, *skinned])
    return top


def _at_rest(ragdoll: Ragdoll) -> Life:
    """Return the character as one frame of a run."""
    positions, rotations = (
        np.array([part]) for part in zip(*(ragdoll.poses[name] for name in ragdoll.bodies), strict=True)
    )
    poses, gaps = Transforms(positions, rotations, np.ones_like(positions)), np.zeros(positions.shape[:2])
    return Life(ragdoll.name, ragdoll.rig, ragdoll.bodies, poses, gaps, np.array([True]), [])


def on_skeleton(ragdoll: Ragdoll, file: SkeletonFile, binding: Binding, losses: Losses) -> tuple[Glb, dict[str, Mount]]:
    """Return the source with its bones posed as the rig rests, and with the rig's origin as the scene's."""
    life, turn = _at_rest(ragdoll), r.multiply(upright(binding), r.inverse(binding.rotation))
    if isinstance(file, Gltf):
        glb, nodes = packed(file.container), list(file.nodes)
        top = _wrap_scene(glb, file, ragdoll.name, binding, losses)
        if glb.document.pop("animations", None):
            losses.add("Left out the source's animations, which would overrule the physics", *file.clips)
    else:
        glb = Glb()
        nodes = list(add_bones(glb, binding, life))
        top = glb.document["scenes"][0]["nodes"][0]
    glb.document["nodes"][top]["translation"] = r.rotate(turn, binding.position).tolist()
    held = Transforms(*(part[None] for part in binding.gripped(binding.held)))
    local = follow(binding, life, held, binding.grips.keys()).at(0)
    for bone, node in enumerate(nodes):
        glb.document["nodes"][node].pop("matrix", None)
        glb.document["nodes"][node] |= spelt(local._replace(rotations=r.unit(local.rotations)).at(bone))
    names, mounts, placings = list(ragdoll.bodies), {}, binding.skeleton.placings(local)
    for bone, grip in binding.grips.items():
        if grip.host is None:
            name, axes = names[grip.body], placings[bone, :3] * binding.scale
            scale = np.copysign(r.length(axes)[:, 0], affine.determinant(placings[bone]))
            if abs(r.dot(r.unit(axes), np.roll(r.unit(axes), 1, axis=0))).max() > _SHEAR:
                losses.add("An uneven scale shears these bones, and their shapes and joints; --shapes avoids it", name)
            glb.document["nodes"][nodes[bone]]["name"] = ragdoll.labels[name]
            mounts[name] = Mount(nodes[bone], _bone_frame(ragdoll, name), scale)
    if boneless := [name for name in names if name not in mounts]:
        beside, more = _add_bodies(glb, ragdoll, boneless, turn)
        glb.document["scenes"][0]["nodes"].append(beside)
        mounts |= more
    return glb, mounts
