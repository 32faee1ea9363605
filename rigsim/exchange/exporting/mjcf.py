"""Writing a character as a MuJoCo model, on a floor. Its rest pose is where every joint reads 0."""

from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rigsim.errors import UsageError
from rigsim.exchange.exporting.description import Ragdoll, claim
from rigsim.exchange.exporting.losses import Losses
from rigsim.exchange.exporting.mjcf_elements import FIRM, add, placed
from rigsim.exchange.exporting.mjcf_joints import Freedom, freedoms_of
from rigsim.exchange.exporting.mjcf_pairs import Placed, add_filters, close_loops
from rigsim.exchange.exporting.regions import FREE, allowed
from rigsim.exchange.exporting.tree import within
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model import WORLD, Box, Hull, Shape, mass_frame
from rigsim.model.bodies.overlap import solid
from rigsim.model.bodies.reach import reaches
from rigsim.model.characters.overrides import SlotDefinition

_DEEPEST = 490  # MuJoCo's XML parser stops at 500 levels.
_ARMATURE = 0.05  # of the child's least moment of inertia
_TIME_STEP = 0.002  # s
_SLACK = 1  # the group of actuators that are off


class _Writer:
    def __init__(self, ragdoll: Ragdoll, losses: Losses) -> None:
        self._ragdoll, self._losses, self.root = ragdoll, losses, Element("mujoco", model=ragdoll.name)
        add(self.root, "compiler", angle="degree", autolimits="true")
        self._option = add(self.root, "option", timestep=_TIME_STEP, integrator="implicitfast")
        usual = add(self.root, "default")
        add(usual, "joint", solreflimit=FIRM, solimplimit=(0.95, 0.99, 0.001))
        add(usual, "geom", solref=FIRM)
        add(usual, "equality", solref=FIRM)
        self.parts = {tag: add(self.root, tag) for tag in ("asset", "worldbody", "contact", "equality", "actuator")}
        taken = {WORLD} | set(ragdoll.labels.values())
        self._labels = {
            body: claim(WORLD, taken) if label == WORLD else label for body, label in ragdoll.labels.items()
        }
        self._taken = {kind: set[str]() for kind in ("joint", "geom", "actuator")}
        self.bodies: dict[str, Placed] = {}

    def add_floor(self) -> None:
        bodies = (body.replace(**self._ragdoll.poses[name]._asdict()) for name, body in self._ragdoll.bodies.items())
        depth = max([0.0, *(reach for body in bodies for reach in reaches(body, (0.0, 0.0, -1.0)))])
        friction = self._ragdoll.material.friction
        add(self.parts["worldbody"], "geom", type="plane", size=(0, 0, 1), pos=(0, 0, -depth), friction=friction)

    def _add_mass(self, name: str) -> None:
        frame = mass_frame(self._ragdoll.bodies[name])
        lack = 2 * max(frame.inertia) - sum(frame.inertia)
        if lack > 1e-9 * max(frame.inertia):
            self._losses.add("Raised two moments of inertia to add up to the third, as MuJoCo demands", name)
        lack = max(lack + 1e-10 * max(frame.inertia) + 4e-13, 0.0)  # to be safe from rounding
        moments = [moment if moment == max(frame.inertia) else moment + lack / 2 for moment in frame.inertia]
        place = placed(Pose(frame.center, frame.rotation))
        add(self.bodies[name].element, "inertial", **place, mass=frame.mass, diaginertia=moments)

    def _add_shape(self, name: str, shape: Shape) -> None:
        own, part = claim(self._labels[name], self._taken["geom"]), solid(shape)
        keys: dict[str, Any] = {"type": "sphere", "size": part.radius, "pos": part.center}
        if isinstance(shape, Hull):
            add(self.parts["asset"], "mesh", name=own, vertex=shape.polytope.vertices.ravel().tolist())
            keys = {"type": "mesh", "mesh": own}
        elif isinstance(shape, Box):
            keys = {"type": "box", "size": part.half_size, **placed(Pose(part.center, part.rotation))}
        elif part.half_size[0] > 1e-6:
            reach = g.rotate(part.rotation, part.half_size)
            keys = {
                "type": "capsule",
                "size": part.radius,
                "fromto": g.sub(part.center, reach) + g.add(part.center, reach),
            }
        friction, restitution = self._ragdoll.material_of(shape)
        if not self._ragdoll.bodies[name].collide:
            add(self.bodies[name].element, "geom", name=own, **keys, contype=0, conaffinity=0)
            return
        add(self.bodies[name].element, "geom", name=own, **keys, friction=friction)
        self.bodies[name].geoms.append((own, friction))
        if restitution:
            self._losses.add("The format has no restitution", name)

    def _add_drive(self, slot: SlotDefinition, joint: str, is_ball: bool) -> None:
        """A drive that is off keeps its gains, in a group that is disabled."""
        drive, strength = slot.drive, self._ragdoll.strengths[slot.name]
        if drive is None or drive.max_torque == 0 or not (drive.stiffness or drive.damping or drive.max_torque):
            return
        share = strength or 1.0
        cap = drive.max_torque and (-drive.max_torque * share, drive.max_torque * share)
        tag, keys = "motor", dict[str, Any](ctrlrange=cap)
        if drive.stiffness or drive.damping:
            tag, keys = "position", {"kp": drive.stiffness * share, "kv": drive.damping * share, "forcerange": cap}
        if not strength:
            keys["group"] = _SLACK
            self._option.set("actuatorgroupdisable", str(_SLACK))
        for gear in (g.X, g.Y, g.Z) if is_ball else [None]:
            name = claim(joint, self._taken["actuator"])
            add(self.parts["actuator"], tag, name=name, joint=joint, gear=gear, **keys)

    def _armature(self, body: str, slot: SlotDefinition, freedom: Freedom) -> float | None:
        """Return the inertia that a joint needs to be stable. MuJoCo takes a servo at its cap as an explicit force."""
        needs, drive = [], slot.drive
        if freedom.may_lock:
            needs.append(_ARMATURE * min(mass_frame(self._ragdoll.bodies[body]).inertia))
            self._losses.add("Three hinges can reach gimbal lock, so they have a little armature", slot.name)
        if drive and drive.max_torque and (damping := drive.damping * self._ragdoll.strengths[slot.name]):
            needs.append(damping * _TIME_STEP / 2)
            self._losses.add("Capped drives have an armature of 1 ms times their damping, to be stable", slot.name)
        return max(needs, default=None)

    def _add_joint(self, body: str, slot: SlotDefinition, freedoms: list[Freedom]) -> None:
        """If the body is the slot's parent, MuJoCo's joints are the same ones in reverse."""
        poses, angular, way = self._ragdoll.poses, slot.angular, 1 if body == slot.body_a else -1
        pose, anchor = poses[body], poses[slot.body_a].point_outward(slot.anchor_a)
        for freedom in freedoms[::way]:
            name = claim(f"{slot.name}_{freedom.suffix}" if freedoms[1:] else slot.name, self._taken["joint"])
            axis = None if freedom.kind == "ball" else g.rotate(g.conjugate(pose.rotation), g.scale(freedom.axis, way))
            keys: dict[str, Any] = {"axis": axis, "range": None if freedom.bounds == FREE else freedom.bounds}
            if freedom.kind != "slide":
                keys |= {"pos": pose.point_inward(anchor), "damping": angular.damping or None}
                keys |= {"frictionloss": angular.friction or None, "armature": self._armature(body, slot, freedom)}
                self._add_drive(slot, name, freedom.kind == "ball")
            add(self.bodies[body].element, "joint", name=name, type=freedom.kind, **keys)
        if len(allowed(angular).open_axes) > 1 and (angular.friction or (slot.drive and slot.drive.max_torque)):
            self._losses.add("Friction and `max_torque` apply to each axis, not to their sum", slot.name)

    def add_body(self, name: str, slot: SlotDefinition | None) -> None:
        body, label, poses = self._ragdoll.bodies[name], self._labels[name], self._ragdoll.poses
        parent = None if slot is None else self.bodies[slot.body_b if name == slot.body_a else slot.body_a]
        if (depth := parent.depth + 1 if parent else 1) > _DEEPEST:
            message = f"{name} hangs by a chain of over {_DEEPEST} bodies, which MuJoCo cannot read."
            raise UsageError(f"{message} Shorten it, or export another format.")
        if label != self._ragdoll.labels[name]:
            self._losses.add("Renamed", f"{WORLD} to {label}")
        place = placed(within(poses[name], poses[parent.name]) if parent else poses[name])
        mocap = "true" if body.motion == "kinematic" else None
        element = add(parent.element if parent else self.parts["worldbody"], "body", name=label, **place, mocap=mocap)
        freedoms = freedoms_of(self._ragdoll, slot, self._losses) if slot else []
        weld = parent.weld if parent and not freedoms else name if body.motion == "dynamic" else None
        self.bodies[name] = Placed(name, element, parent, depth, weld, [])
        if body.motion == "dynamic":
            self._add_mass(name)
            if slot:
                self._add_joint(name, slot, freedoms)
            else:
                add(element, "freejoint")
        for shape in body.shapes:
            self._add_shape(name, shape)


def as_mjcf(ragdoll: Ragdoll, losses: Losses) -> bytes:
    writer = _Writer(ragdoll, losses)
    writer.add_floor()
    for name, slot in ragdoll.tree.items():
        writer.add_body(name, slot)
    close_loops(writer.parts["equality"], writer.bodies, ragdoll, losses)
    add_filters(writer.parts["contact"], writer.bodies, ragdoll)
    writer.root[:] = [part for part in writer.root if len(part) or part.attrib]
    ElementTree.indent(writer.root)
    return ElementTree.tostring(writer.root, encoding="unicode").encode() + b"\n"
