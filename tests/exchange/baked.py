"""Readers for baked files, written from the formats' rules. They share no code with rigsim."""

import json
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import rigsim

DATA = Path(__file__).parents[3] / "shared" / "data"
_VALIDATE = """require('gltf-validator').validateBytes(new Uint8Array(require('fs').readFileSync(process.argv[1])))
.then((report) => console.log(JSON.stringify(report.issues.messages.filter((issue) => issue.severity == 0))))"""


def matrices(translations, rotations, scales=(1, 1, 1)):
    turns = Rotation.from_quat(rotations).as_matrix() * np.asarray(scales)[..., None, :]
    whole = np.tile(np.eye(4), (*np.broadcast_shapes(turns.shape[:-2], np.shape(translations)[:-1]), 1, 1))
    whole[..., :3, :3], whole[..., :3, 3] = turns, translations
    return whole


class Glb:
    """`world` has each node's matrix at every key, by its name or else as node_N."""

    def __init__(self, path, take=None):
        content = Path(path).read_bytes()
        (size,) = struct.unpack_from("<I", content, 12)
        self.document, self.buffer = json.loads(content[20 : 20 + size]), content[28 + size :]
        (animation,) = (each for each in self.document["animations"] if take in (None, each["name"]))
        nodes = self.document["nodes"]
        self.times, self.tracks = self.array(animation["samplers"][0]["input"])[:, 0], {}
        for channel in animation["channels"]:
            key = channel["target"]["node"], channel["target"]["path"]
            self.tracks[key] = self.array(animation["samplers"][channel["sampler"]]["output"])
        self.world = {}
        start = np.tile(np.eye(4), (len(self.times), 1, 1))
        waiting = [(node, start) for node in self.document["scenes"][self.document.get("scene", 0)]["nodes"]]
        for index, above in waiting:
            node, usual = nodes[index], {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
            own = matrices(*(self.tracks.get((index, key), node.get(key, usual[key])) for key in usual))
            placed = above @ (np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else own)
            self.world[node.get("name", f"node_{index}")] = placed
            waiting += [(child, placed) for child in node.get("children", ())]

    def view(self, index):
        view = self.document["bufferViews"][index]
        return self.buffer[view["byteOffset"] :][: view["byteLength"]]

    def array(self, index):
        own = self.document["accessors"][index]
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}[own["type"]]
        dtype = {5126: "<f4", 5125: "<u4", 5123: "<u2"}[own["componentType"]]
        return np.frombuffer(self.view(own["bufferView"]), dtype).reshape(own["count"], width)

    def flips(self):
        turns = [track for (_, path), track in self.tracks.items() if path == "rotation"]
        return sum(((track[1:] * track[:-1]).sum(axis=1) < 0).sum() for track in turns)


class Bvh:
    """`world` has each joint's matrix at every frame. Position channels replace OFFSET, unless `adds`."""

    def __init__(self, path, adds=False):
        self.hierarchy, motion = Path(path).read_text().split("MOTION")
        motion = motion.split()
        self.frame_time, self.values = float(motion[4]), np.array(motion[5:], float).reshape(int(motion[1]), -1)
        self.world, self.angles, self.joints = {}, [], []
        columns, inside = iter(self.values.T), [None]
        for word, *rest in filter(None, map(str.split, self.hierarchy.splitlines())):
            if word in ("ROOT", "JOINT", "End"):
                inside.append(" ".join(rest))
            elif word == "}":
                inside.pop()
            elif word == "OFFSET":
                offset = [float(number) for number in rest]
                self.joints.append((*inside[-2:], offset))
            elif word == "CHANNELS":
                move, turn = np.tile(offset, (len(self.values), 1)), Rotation.identity(len(self.values))
                for channel, column in zip(rest[1:], columns, strict=False):
                    axis = "XYZ".index(channel[0])
                    if channel.endswith("position"):
                        move[:, axis] = column + offset[axis] * adds
                    else:
                        turn = turn * Rotation.from_rotvec(np.outer(column, np.eye(3)[axis]), degrees=True)
                        self.angles.append(column)
                self.world[inside[-1]] = self.world.get(inside[-2], np.eye(4)) @ matrices(move, turn.as_quat())


def validate(path):
    """Fail if Khronos's validator finds an error."""
    if not shutil.which("node") or subprocess.run(["node", "-e", "require.resolve('gltf-validator')"]).returncode:
        pytest.skip("gltf-validator is not on NODE_PATH, so baked glTF was not validated; .ci/run installs it")
    assert json.loads(subprocess.run(["node", "-e", _VALIDATE, path], capture_output=True, check=True).stdout) == []


def recorded(scene, path, frames, level="full"):
    """Record a scene, and return each frame's gap for every body that hangs from a slot."""
    world, gaps = rigsim.World(scene), {}
    with rigsim.record(world, path, level):
        for frame in range(frames + 1):
            world.step(min(frame, 1))
            for name, character in world.characters.items():
                for slot, gap in zip(character.slots, character.measure().gap, strict=True):
                    gaps.setdefault(f"{name}.{slot.native.body_a}", []).append(gap)
    return gaps


def worst_miss(recording, gaps, placed, every=1):
    """Return the most, in metres beyond its own gap, that a bone of `placed` is from its body."""
    recording = rigsim.Recording(recording)
    ((name, character),), frames = recording.scene.characters.items(), recording.read()
    origin, positions, misses = character.rig.skeleton, frames.positions, []
    for body, bone in origin.bones.items():
        head = origin.position + Rotation.from_quat(origin.rotation).apply(placed[bone.bone][:, :3, 3] * origin.scale)
        distance = np.linalg.norm(head - positions[::every, frames.body_names.index(f"{name}.{body}")], axis=1)
        misses.append((distance - gaps.get(f"{name}.{body}", [0])[::every]).max())
    return max(misses)
