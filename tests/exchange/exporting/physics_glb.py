"""A reader of KHR_physics_rigid_bodies, written from the draft. It shares no code with rigsim."""

from itertools import combinations
from pathlib import Path

import numpy as np
from exchange.baked import matrices
from exchange.exporting.rigs import OPEN, Link, Part, corners, label, reach, rest, tensor
from exchange.figures import glb_parts
from scipy.spatial.transform import Rotation

PHYSICS = "KHR_physics_rigid_bodies"


def rigid(matrix):
    """Return a matrix without its scale. A mirror counts as a negative scale on all three axes."""
    return matrix / [*np.linalg.norm(matrix[:3, :3], axis=0) * np.sign(np.linalg.det(matrix)), 1]


def node_frame(rig, body):
    """Return where the manual puts a body's node, in its authored frame."""
    return matrices((0, 0, 0), rig.skeleton.bones[body].rotation if rig.skeleton else (0, 0, 0, 1))


class PhysicsGlb:
    def __init__(self, path):
        self.document, self._buffer = glb_parts(Path(path))
        self.nodes, self.world, self.owners = self.document["nodes"], {}, {}
        waiting = [(node, np.eye(4), None) for node in self.document["scenes"][self.document["scene"]]["nodes"]]
        for index, above, owner in waiting:
            node, usual = self.nodes[index], {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
            own = matrices(*(node.get(key, value) for key, value in usual.items()))
            self.world[index] = above @ (np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else own)
            self.owners[index] = node["name"] if "motion" in self._physics(index) else owner
            waiting += [(child, self.world[index], self.owners[index]) for child in node.get("children", ())]
        self.bodies = {self.nodes[index]["name"]: index for index, _ in self._with("motion")}
        self.shared = self.document["extensions"][PHYSICS]

    def _physics(self, index):
        return self.nodes[index].get("extensions", {}).get(PHYSICS, {})

    def _with(self, key):
        return [(index, self._physics(index)[key]) for index in self.world if key in self._physics(index)]

    def rig_space(self, rig):
        """Return the matrix that takes rig space to the scene, going by the root's node."""
        root = rigid(self.world[self.bodies[label(rig, rig.root)]])
        return root @ np.linalg.inv(rest(rig, rig.root) @ node_frame(rig, rig.root))

    def _reach(self, geometry, placing):
        if "node" in geometry:
            (primitive,) = self.document["meshes"][self.nodes[geometry["node"]]["mesh"]]["primitives"]
            accessor = self.document["accessors"][primitive["attributes"]["POSITION"]]
            start = self.document["bufferViews"][accessor["bufferView"]]["byteOffset"]
            assert geometry["convexHull"] and geometry["node"] not in self.world
            return reach(np.frombuffer(self._buffer, "<f4", 3 * accessor["count"], start).reshape(-1, 3), 0, placing)
        shape = self.document["extensions"]["KHR_implicit_shapes"]["shapes"][geometry["shape"]]
        own = shape[shape["type"]]
        if shape["type"] == "box":
            return reach(corners(own["size"]), 0, placing)
        radius = own.get("radius") or (own["radiusTop"] + own["radiusBottom"]) / 2
        return reach(corners([0, own.get("height", 0), 0]), radius * np.linalg.norm(placing[:3, 0]), placing)

    def parts(self, rig):
        back, found = np.linalg.inv(self.rig_space(rig)), {}
        for name in rig.bodies:
            index = self.bodies[label(rig, name)]
            placing, motion, mass = back @ self.world[index], self._physics(index)["motion"], None
            if not motion.get("isKinematic"):
                axes = rigid(placing)[:3, :3] @ Rotation.from_quat(motion["inertiaOrientation"]).as_matrix()
                centre = (placing @ [*motion["centerOfMass"], 1])[:3]
                mass = motion["mass"], centre, tensor(motion["inertiaDiagonal"], axes)
            found[label(rig, name)] = Part(rigid(placing) @ np.linalg.inv(node_frame(rig, name)), mass, [])
        for index, collider in self._with("collider"):
            friction = self.shared["physicsMaterials"][collider["physicsMaterial"]]["dynamicFriction"]
            found[self.owners[index]].shapes.append(
                (self._reach(collider["geometry"], back @ self.world[index]), friction)
            )
        return found

    def links(self, rig):
        back, found = np.linalg.inv(self.rig_space(rig)), {}
        for index, own in self._with("joint"):
            joint, nodes = self.shared["physicsJoints"][own["joint"]], (own["connectedNode"], index)
            ranges, is_cone = {"linearAxes": [OPEN] * 3, "angularAxes": [OPEN] * 3}, False
            for limit in joint.get("limits", ()):
                (key,) = limit.keys() & ranges.keys()
                is_cone |= len(limit[key]) > 1 and limit["max"] > 0
                for axis in limit[key]:
                    ranges[key][axis] = limit["min"], limit["max"]
            keys = {"stiffness": 0, "damping": 0, "maxForce": np.inf, "positionTarget": 0}
            drives = {drive["axis"]: [drive.get(*key) for key in keys.items()] for drive in joint.get("drives", ())}
            ends, frames = zip(*((self.owners[node], back @ self.world[node]) for node in nodes), strict=True)
            found[joint["name"]] = Link(ends, frames, *ranges.values(), is_cone, drives)
        return found

    def apart(self):
        joints = [(index, own["connectedNode"]) for index, own in self._with("joint") if not own["enableCollision"]]
        filters = {
            self.owners[index]: self.shared["collisionFilters"][collider["collisionFilter"]]
            for index, collider in self._with("collider")
            if "collisionFilter" in collider
        }
        return {frozenset(map(self.owners.get, pair)) for pair in joints} | {
            frozenset((a, b))
            for a, b in combinations(filters, 2)
            if set(filters[a]["collisionSystems"]) <= set(filters[b]["notCollideWithSystems"])
        }
