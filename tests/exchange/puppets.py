"""Small figures made of boxes, to be altered one way at a time. Metres, Y up, facing +Z, with the left at +X."""

from itertools import product
from pathlib import Path

import numpy as np
from exchange.figures import pack_glb
from scipy.spatial.transform import Rotation

import rigsim

_FACES = [0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3]
_TRUNK = {"Spine": 0.12, "Chest": 0.2, "Neck": 0.22, "Head": 0.1, "HeadEnd": 0.18}
_ARM = {"Arm": (0.18, 0.16, 0), "ForeArm": (0.29, 0, 0), "Hand": (0.25, 0, 0), "HandEnd": (0.16, 0, 0)}
_LEG = {"UpLeg": (0.1, -0.03, 0), "Leg": (0, -0.43, 0), "Foot": (0, -0.41, 0), "Toe": (0, -0.06, 0.14)}


def chain(parent, offsets):
    return {name: (above, offset) for above, (name, offset) in zip([parent, *offsets], offsets.items(), strict=False)}


def person():
    """Return each bone's parent and offset, in a T-pose."""
    bones = chain(None, {"Hips": (0, 0.95, 0)} | {name: (0, rise, 0) for name, rise in _TRUNK.items()})
    for (side, sign), (parent, limb) in product((("Left", 1), ("Right", -1)), (("Chest", _ARM), ("Hips", _LEG))):
        limb = limb | ({"ToeEnd": (0, 0, 0.06)} if limb is _LEG else {})
        bones |= chain(parent, {side + name: (sign * x, y, z) for name, (x, y, z) in limb.items()})
    return bones


def head_of(bones, name):
    parent, offset = bones[name]
    return np.array(offset, float) + (head_of(bones, parent) if parent else 0)


def turn(x=0, y=0, z=0):
    return Rotation.from_euler("xyz", (x, y, z), degrees=True).as_quat().tolist()


def box(low, high):
    return np.array(list(product(*zip(low, high, strict=True))), float)[_FACES]


def boxes(bones, half=0.05):
    """Return a box round each bone, from its head to its first child's."""
    found = {}
    for name, (parent, _) in bones.items():
        if parent and parent not in found:
            ends = [head_of(bones, name), head_of(bones, parent)]
            found[parent] = box(np.min(ends, axis=0) - half, np.max(ends, axis=0) + half)
    return found


def glb(bones, tracks=(), skin=None, rigid=None, saved=None, path="puppet.glb"):
    """Write a file with one clip, whose tracks are (bone, property, times, values, interpolation).

    `skin` has triangles in file space, and `rigid` in their bones' frames. `saved` has other keys for some nodes.
    """
    names, blob = list(bones), bytearray()
    nodes = [{"name": n, "translation": list(map(float, bones[n][1]))} | (saved or {}).get(n, {}) for n in names]
    tops = [number for number, name in enumerate(names) if not bones[name][0]]
    document = {"asset": {"version": "2.0"}, "scenes": [{"nodes": tops}], "nodes": nodes}

    def append(key, entry, to=document):
        to.setdefault(key, []).append(entry)
        return len(to[key]) - 1

    def add(values, dtype="<f4"):
        data = np.array(values, dtype).reshape(len(values), -1)
        view = append("bufferViews", {"buffer": 0, "byteOffset": len(blob), "byteLength": data.nbytes})
        blob.extend(data.tobytes())
        kind = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[data.shape[1]]
        component = 5126 if dtype == "<f4" else 5123
        return append("accessors", {"bufferView": view, "count": len(data), "type": kind, "componentType": component})

    def mesh(**attributes):
        return append("meshes", {"primitives": [{"attributes": attributes}]})

    for number, name in enumerate(names):
        if bones[name][0]:
            append("children", number, nodes[names.index(bones[name][0])])
    if skin is not None:
        binds = np.tile(np.eye(4), (len(names), 1, 1))
        binds[:, 3, :3] = [-head_of(bones, name) for name in names]
        append("skins", {"joints": list(range(len(names))), "inverseBindMatrices": add(binds)})
    if skin:
        owners = [(names.index(name), 0, 0, 0) for name, corners in skin.items() for _ in corners]
        points, weights = add(np.vstack(list(skin.values()))), add([(1, 0, 0, 0)] * len(owners))
        shown = mesh(POSITION=points, JOINTS_0=add(owners, "<u2"), WEIGHTS_0=weights)
        tops.append(append("nodes", {"mesh": shown, "skin": 0}))
    for name, corners in (rigid or {}).items():
        append("children", append("nodes", {"mesh": mesh(POSITION=add(corners))}), nodes[names.index(name)])
    if tracks:
        clip = document["animations"] = [{"name": "Move"}]
        for name, target, times, values, *kind in tracks:
            keys = {"input": add(times), "output": add(values), "interpolation": (*kind, "LINEAR")[0]}
            aimed = {"node": names.index(name), "path": target}
            append("channels", {"sampler": append("samplers", keys, clip[0]), "target": aimed}, clip[0])
    Path(path).write_bytes(pack_glb(document | {"buffers": [{"byteLength": len(blob)}]}, bytes(blob)))
    return path


def playing(rig, clip, **keys):
    character = rigsim.Character(rig, mode="normal", root="follow", clip=clip, **keys)
    return rigsim.World(rigsim.Scene(ground=True, characters={"c": character}))


def lowest(world):
    """Return the height of the lowest point of the character's capsules."""
    return min(
        body.position[2] + Rotation.from_quat(body.rotation).apply([shape.start, shape.end])[:, 2].min() - shape.radius
        for body in world.characters["c"].bodies.values()
        for shape in body.definition.shapes
    )


def degrees(rotation):
    return np.degrees(Rotation.from_quat(rotation).magnitude())
