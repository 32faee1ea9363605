"""Adding a character's physics to glTF nodes, by the drafts KHR_physics_rigid_bodies and KHR_implicit_shapes."""

from collections.abc import Iterator, Mapping
from math import pi
from typing import Any

import numpy as np

from rigsim.exchange.baking.shapes import add_mesh, surface_of
from rigsim.exchange.exporting.description import Ragdoll, claim
from rigsim.exchange.exporting.gltf_nodes import Mount, add_child, placed
from rigsim.exchange.exporting.losses import Losses
from rigsim.exchange.exporting.regions import FREE, LOCKED
from rigsim.exchange.exporting.six_dof import SixDof, six_dofs
from rigsim.exchange.exporting.tree import outer, within
from rigsim.exchange.glb import PHYSICS, Glb
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model import Box, Hull, Shape, mass_frame
from rigsim.model.bodies.overlap import solid

_SHAPES = "KHR_implicit_shapes"
_Y_TO_X = Pose(rotation=g.from_axis_angle(g.Z, -pi / 2))


def _limits(joint: SixDof) -> Iterator[dict[str, Any]]:
    """A limit of several axes bounds a distance or a cone, so only those that are locked, or are a cone, share one."""
    for key, ranges in (("linearAxes", joint.linear), ("angularAxes", joint.angular.ranges)):
        is_cone = key == "angularAxes" and (joint.angular.form == "cone" or ranges[1:] == (LOCKED,) * 2)
        for axes in [[0, 1, 2]] if ranges == (LOCKED,) * 3 else [[0], [1, 2]] if is_cone else [[0], [1], [2]]:
            if ranges[axes[0]] != FREE:
                yield {key: axes, "min": ranges[axes[0]][0], "max": ranges[axes[0]][1]}


def _drives(joint: SixDof) -> Iterator[dict[str, Any]]:
    drive = joint.drive
    for axis, target in joint.targets.items():
        entry = {"type": "angular", "mode": "force", "axis": axis, "velocityTarget": 0, "damping": drive.damping}
        entry |= {"positionTarget": target, "stiffness": drive.stiffness} if drive.stiffness else {}
        yield entry | ({"maxForce": drive.max_torque} if drive.max_torque else {})


class _Writer:
    def __init__(self, glb: Glb, ragdoll: Ragdoll, mounts: Mapping[str, Mount]) -> None:
        self._glb, self._ragdoll, self._mounts = glb, ragdoll, mounts
        self._names = {node.get("name") for node in glb.document["nodes"]}
        self._holders: dict[str, int] = {}

    def _extension(self, name: str) -> dict[str, Any]:
        document = self._glb.document
        document["extensionsUsed"] = list(dict.fromkeys([*(document.get("extensionsUsed") or ()), name]))
        found: dict[str, Any] = document.setdefault("extensions", {}).setdefault(name, {})
        return found

    def _share(self, extension: str, kind: str, entry: dict[str, Any]) -> int:
        """Return the index of an entry in one of an extension's lists. It is added unless it is there."""
        entries: list[dict[str, Any]] = self._extension(extension).setdefault(kind, [])
        entries += [] if entry in entries else [entry]
        return entries.index(entry)

    def _attach(self, body: str, name: str, pose: Pose, physics: dict[str, Any] | None = None) -> int:
        """Add a node at a pose in a body's authored frame. Under a scaled bone, one between restores metres."""
        mount, label = self._mounts[body], self._ragdoll.labels[body]
        if body not in self._holders:
            self._holders[body] = mount.node
            if not np.allclose(mount.scale, 1):
                holder = {"name": claim(f"{label}.metres", self._names), "scale": (1 / mount.scale).tolist()}
                self._holders[body] = add_child(self._glb, mount.node, holder)
        node = {"name": claim(name, self._names)} | placed(within(pose, mount.frame))
        return add_child(self._glb, self._holders[body], node | ({"extensions": {PHYSICS: physics}} if physics else {}))

    def _geometry(self, shape: Shape, name: str) -> tuple[Pose, dict[str, Any]]:
        if isinstance(shape, Hull):  # Its node is in no scene. Some readers of the draft look for the mesh instead.
            mesh = add_mesh(self._glb, surface_of([shape]), "character")
            node = self._glb.add("nodes", {"name": claim(f"{name}.hull", self._names), "mesh": mesh})
            return Pose(), {"node": node, "mesh": mesh, "convexHull": True}
        part = solid(shape)
        pose, height = Pose(part.center, part.rotation), 2 * part.half_size[0]
        if isinstance(shape, Box):
            entry = {"type": "box", "box": {"size": list(shape.size)}}
        elif height:
            entry = {
                "type": "capsule",
                "capsule": {"height": height, "radiusTop": part.radius, "radiusBottom": part.radius},
            }
            pose = outer(_Y_TO_X, pose)
        else:
            entry = {"type": "sphere", "sphere": {"radius": part.radius}}
        return pose, {"shape": self._share(_SHAPES, "shapes", entry)}

    def add_body(self, name: str, avoided: list[str]) -> None:
        body, mount, label = self._ragdoll.bodies[name], self._mounts[name], self._ragdoll.labels[name]
        motion: dict[str, Any] = {"isKinematic": True}
        if body.motion == "dynamic":
            mass = mass_frame(body)
            centre, axes = placed(within(Pose(mass.center, mass.rotation), mount.frame)).values()
            motion = {"mass": mass.mass, "centerOfMass": (centre / mount.scale).tolist()}
            motion |= {"inertiaDiagonal": list(mass.inertia), "inertiaOrientation": axes}
        self._extension(PHYSICS)
        self._glb.document["nodes"][mount.node].setdefault("extensions", {})[PHYSICS] = {"motion": motion}
        rule = {"collisionSystems": [label], "notCollideWithSystems": avoided}
        shared = {"collisionFilter": self._share(PHYSICS, "collisionFilters", rule)} if avoided else {}
        for shape in body.shapes if body.collide else ():
            (friction, restitution), (pose, geometry) = self._ragdoll.material_of(shape), self._geometry(shape, label)
            material: dict[str, Any] = {"staticFriction": friction, "dynamicFriction": friction}
            material |= {"restitution": restitution, "restitutionCombine": "maximum"}
            collider = {"geometry": geometry, "physicsMaterial": self._share(PHYSICS, "physicsMaterials", material)}
            self._attach(name, f"{label}.collider", pose, {"collider": collider | shared})

    def add_joint(self, joint: SixDof) -> None:
        """The joint's own node is on the parent, as the draft measures the connected node from it."""
        entry: dict[str, Any] = {"name": joint.name, "limits": list(_limits(joint)), "drives": list(_drives(joint))}
        entry |= {"extras": {"rigsim": joint.extras}} if joint.extras else {}
        link = {
            "connectedNode": self._attach(joint.slot.body_a, f"{joint.name}.connected", joint.frame_a),
            "joint": self._share(PHYSICS, "physicsJoints", {key: value for key, value in entry.items() if value}),
            "enableCollision": frozenset(joint.slot.ends) not in self._ragdoll.apart,
        }
        self._attach(joint.slot.body_b, f"{joint.name}.joint", joint.frame_b, {"joint": link})


def _drop_physics(glb: Glb, losses: Losses) -> None:
    for holder in (glb.document, *glb.document["nodes"]):
        if not holder.get("extensions"):
            holder.pop("extensions", None)  # It may be null.
        elif holder["extensions"].pop(PHYSICS, None) is not None:
            losses.add("Replaced the physics that the source had")


def with_physics(glb: Glb, mounts: Mapping[str, Mount], ragdoll: Ragdoll, losses: Losses) -> bytes:
    _drop_physics(glb, losses)
    writer = _Writer(glb, ragdoll, mounts)
    avoided: dict[str, list[str]] = {name: [] for name in ragdoll.bodies}
    for a, b in ragdoll.filtered_pairs():
        avoided[a].append(ragdoll.labels[b])
        avoided[b].append(ragdoll.labels[a])
    for name, body in ragdoll.bodies.items():
        writer.add_body(name, avoided[name])
        if body.motion == "static":
            losses.add("Static bodies are kinematic", name)
    for joint in six_dofs(ragdoll, losses, has_round_cones=True, has_revolutes=False):
        writer.add_joint(joint)
    return glb.to_bytes()
