"""Writing a character's motion onto a skeleton in glTF."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rigsim.exchange.baking.bones import Binding
from rigsim.exchange.baking.following import follow
from rigsim.exchange.baking.run import Life, Run
from rigsim.exchange.baking.shapes import Cast, Space, add_bodies, add_mesh, merged, surface_of
from rigsim.exchange.baking.source_gltf import packed
from rigsim.exchange.glb import VERTICES, Glb, Track
from rigsim.exchange.readers.gltf import Gltf
from rigsim.exchange.readers.gltf_motion import PATHS, animated
from rigsim.exchange.readers.skeleton import SkeletonFile, Transforms
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array


class SkeletonRun(NamedTuple):
    """A run, its one character, and what the clips make of that character's bones."""

    run: Run
    life: Life
    binding: Binding
    played: Transforms


def spelt(transform: Transforms) -> dict[str, Any]:
    return {path: part.tolist() for path, part in zip(PATHS, transform, strict=True)}


def upright(binding: Binding) -> Array:
    """Return the turn that gives a skeleton's space Y up."""
    return r.between(r.rotate(r.inverse(binding.rotation), r.Z), r.Y)


def add_bones(glb: Glb, binding: Binding, life: Life) -> range:
    """Add a skeleton under one node that makes it metres with Y up, and skin it with the collision shapes."""
    skeleton, bodies = binding.skeleton, list(life.bodies.values())
    nodes = range(len(skeleton.names))
    for bone in nodes:
        children = {"children": skeleton.children[bone]} if skeleton.children[bone] else {}
        glb.add("nodes", {"name": skeleton.names[bone], **spelt(skeleton.rest.at(bone)), **children})
    turn = upright(binding)
    roots = [bone for bone in nodes if skeleton.parents[bone] < 0]
    top = {"name": life.name, "children": roots, "rotation": turn.tolist(), "scale": [binding.scale] * 3}
    tops, rest = [glb.add("nodes", top)], skeleton.forward(skeleton.rest)
    heads, turns = r.rotate(turn, rest.translations * binding.scale), r.multiply(turn, rest.rotations)
    binds = np.tile(np.eye(4), (len(nodes), 1, 1))  # by columns
    binds[:, :3, :3] = r.rotate(r.inverse(turns)[:, None], np.eye(3)) / binding.scale
    binds[:, 3, :3] = r.rotate(r.inverse(turns), -heads) / binding.scale
    skin = glb.add("skins", {"joints": list(nodes), "inverseBindMatrices": glb.accessor(binds)})
    parts = {
        bone: surface_of(shapes).placed(heads[bone], r.multiply(turns[bone], r.inverse(grip.rotation)))
        for bone, grip in binding.grips.items()
        if (shapes := bodies[grip.body].shapes) and grip.host is None
    }
    if parts:
        bones, first = np.repeat(list(parts), [len(part.points) for part in parts.values()]), np.eye(4)[0]
        joints = glb.accessor(np.outer(bones, first), "<u2", VERTICES)
        weights = glb.accessor(np.tile(first, (len(bones), 1)), target=VERTICES)
        mesh = add_mesh(glb, merged(list(parts.values())), "character", JOINTS_0=joints, WEIGHTS_0=weights)
        tops.append(glb.add("nodes", {"name": f"{life.name}_shapes", "mesh": mesh, "skin": skin}))
    glb.set_scene(tops)
    return nodes


def _add_props(glb: Glb, runs: Sequence[SkeletonRun], framed: Binding | None) -> list[list[Track]]:
    """Add the props beside the skeleton. `framed` is the binding that `add_bones` made metres with Y up, if any."""
    turn, size = (upright(framed), framed.scale) if framed else (r.IDENTITY, 1.0)
    casts = [
        Cast(run.props, run.clock, Space(r.multiply(turn, r.inverse(own.rotation)), own.position, size / own.scale))
        for run, _, own, _ in runs
    ]
    tops, tracks = add_bodies(glb, casts)
    if tops and glb.document.get("scenes"):
        scene = glb.document["scenes"][glb.document.get("scene") or 0]
        scene["nodes"] = [*(scene.get("nodes") or ()), *tops]
    return tracks


def skeleton_glb(runs: Sequence[SkeletonRun], file: SkeletonFile, props: bool, adds: bool) -> bytes:
    """Keep all of a glTF source but its animations, and with `adds` those too.

    What one animation moves, every new one gives, or a player would leave it as the one before did.
    """
    source, (_, life, first, _) = file if isinstance(file, Gltf) else None, runs[0]
    glb, rest = (packed(source.container), source.saved) if source else (Glb(), first.skeleton.rest)
    nodes: Sequence[int] = source.nodes if source else add_bones(glb, first, life)
    others = _add_props(glb, runs, None if source else first) if props else [[] for _ in runs]
    takes = [
        (run.name, run.clock.times, run.clock.sample(follow(binding, life, played, binding.grips.keys())), tracks)
        for (run, life, binding, played), tracks in zip(runs, others, strict=True)
    ]
    if not adds:
        glb.document.pop("animations", None)
    elif not source and file.clips:
        times, local = file.motion()
        takes.insert(0, (file.path.stem, times, local._replace(rotations=r.continuous(local.rotations)), []))
    keyed = animated(source.container) if source and adds else set()
    keyed |= {(nodes[bone], path) for run in runs for bone in run.binding.grips for path in PATHS[:2]}
    for _, _, local, _ in takes:
        for path, values, own in zip(PATHS, local, rest, strict=True):
            is_still = np.isclose(values, own, atol=1e-7)
            keyed |= {(node, path) for bone, node in enumerate(nodes) if not is_still[:, bone].all()}
    moved = [
        (bone, part) for bone, node in enumerate(nodes) for part, path in enumerate(PATHS) if (node, path) in keyed
    ]
    for bone, _ in moved:
        if glb.document["nodes"][nodes[bone]].pop("matrix", None):  # An animated node may not have one.
            glb.document["nodes"][nodes[bone]] |= spelt(rest.at(bone))
    for name, times, local, tracks in takes:
        glb.animate(name, times, [(nodes[bone], PATHS[part], local[part][:, bone]) for bone, part in moved] + tracks)
    return glb.to_bytes()
