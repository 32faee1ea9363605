"""Writing a character as a MuJoCo model, on a floor. Its rest pose is where every joint reads 0."""

from collections.abc import Iterable
from itertools import product
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from rigsim.errors import UsageError
from rigsim.exchange.exporting.description import Ragdoll, claim
from rigsim.exchange.exporting.fitting import best_fit
from rigsim.exchange.exporting.losses import Losses
from rigsim.exchange.exporting.mjcf_joints import Freedom, freedoms_of
from rigsim.exchange.exporting.regions import FREE, LOCKED, Region, allowed
from rigsim.exchange.exporting.tree import travel_ranges, within
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model import WORLD, Box, Hull, Shape, mass_frame
from rigsim.model.bodies.overlap import solid
from rigsim.model.bodies.reach import reaches
from rigsim.model.characters.overrides import SlotDefinition

_DEEPEST = 490  # MuJoCo's XML parser stops at 500 levels.
_ARMATURE = 0.05  # of the child's least moment of inertia
_SLACK = 1  # the group of actuators that are off
_AXLE = 0.1  # m between the two points that hold a hinge in a loop


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    numbers = value if isinstance(value, Iterable) else [value]
    return " ".join(f"{round(number, 13) + 0.0:.12g}" for number in numbers)


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {key: _text(value) for key, value in attributes.items() if value is not None})


def _placed(pose: Pose) -> dict[str, Any]:
    x, y, z, w = pose.rotation
    return {"pos": pose.position, "quat": None if g.norm((x, y, z)) < 1e-12 else (w, x, y, z)}


class _Writer:
    def __init__(self, ragdoll: Ragdoll, losses: Losses) -> None:
        self._ragdoll, self._losses, self.root = ragdoll, losses, Element("mujoco", model=ragdoll.name)
        _add(self.root, "compiler", angle="degree", autolimits="true")
        self._option = _add(self.root, "option", integrator="implicitfast")
        usual = _add(self.root, "default")  # MuJoCo's own limits and contacts give far more than rigsim's.
        _add(usual, "joint", solreflimit=(0.005, 1), solimplimit=(0.95, 0.99, 0.001))
        _add(usual, "geom", solref=(0.005, 1))
        _add(usual, "equality", solref=(0.005, 1))
        self._parts = {tag: _add(self.root, tag) for tag in ("asset", "worldbody", "contact", "equality", "actuator")}
        taken = {WORLD} | set(ragdoll.labels.values())
        self._labels = {
            body: claim(WORLD, taken) if label == WORLD else label for body, label in ragdoll.labels.items()
        }
        self._taken = {kind: set[str]() for kind in ("joint", "geom", "site", "actuator")}
        self._elements: dict[str, Element] = {}
        self._geoms: dict[str, list[tuple[str, float]]] = {}
        self._parents: dict[str, str | None] = {}
        self._welds: dict[str | None, str | None] = {None: None}
        """For each body, the first of those that it moves with; None is the world."""
        self._depths: dict[str | None, int] = {None: 0}

    def add_floor(self) -> None:
        bodies = (body.replace(**self._ragdoll.poses[name]._asdict()) for name, body in self._ragdoll.bodies.items())
        depth = max([0.0, *(reach for body in bodies for reach in reaches(body, (0.0, 0.0, -1.0)))])
        friction = self._ragdoll.material.friction
        _add(self._parts["worldbody"], "geom", type="plane", size=(0, 0, 1), pos=(0, 0, -depth), friction=friction)

    def _add_mass(self, name: str) -> None:
        frame = mass_frame(self._ragdoll.bodies[name])
        lack = 2 * max(frame.inertia) - sum(frame.inertia)
        if lack > 1e-9 * max(frame.inertia):
            self._losses.add("Raised two moments of inertia to add up to the third, as MuJoCo demands", name)
        lack = max(lack + 1e-10 * max(frame.inertia) + 4e-13, 0.0)  # to be safe from rounding
        moments = [moment if moment == max(frame.inertia) else moment + lack / 2 for moment in frame.inertia]
        place = _placed(Pose(frame.center, frame.rotation))
        _add(self._elements[name], "inertial", **place, mass=frame.mass, diaginertia=moments)

    def _add_shape(self, name: str, shape: Shape) -> None:
        own, part = claim(self._labels[name], self._taken["geom"]), solid(shape)
        keys: dict[str, Any] = {"type": "sphere", "size": part.radius, "pos": part.center}
        if isinstance(shape, Hull):
            _add(self._parts["asset"], "mesh", name=own, vertex=shape.polytope.vertices.ravel().tolist())
            keys = {"type": "mesh", "mesh": own}
        elif isinstance(shape, Box):
            keys = {"type": "box", "size": part.half_size, **_placed(Pose(part.center, part.rotation))}
        elif part.half_size[0] > 1e-6:
            reach = g.rotate(part.rotation, part.half_size)
            keys = {
                "type": "capsule",
                "size": part.radius,
                "fromto": g.sub(part.center, reach) + g.add(part.center, reach),
            }
        friction, restitution = self._ragdoll.material_of(shape)
        if not self._ragdoll.bodies[name].collide:
            _add(self._elements[name], "geom", name=own, **keys, contype=0, conaffinity=0)
            return
        _add(self._elements[name], "geom", name=own, **keys, friction=friction)
        self._geoms[name].append((own, friction))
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
            _add(self._parts["actuator"], tag, name=name, joint=joint, gear=gear, **keys)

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
                keys["frictionloss"] = angular.friction or None
                self._add_drive(slot, name, freedom.kind == "ball")
            if freedom.may_lock:
                keys["armature"] = _ARMATURE * min(mass_frame(self._ragdoll.bodies[body]).inertia)
                self._losses.add("Three hinges can reach gimbal lock, so they have a little armature", slot.name)
            _add(self._elements[body], "joint", name=name, type=freedom.kind, **keys)
        if len(allowed(angular).open_axes) > 1 and (angular.friction or (slot.drive and slot.drive.max_torque)):
            self._losses.add("Friction and `max_torque` apply to each axis, not to their sum", slot.name)

    def add_body(self, name: str, slot: SlotDefinition | None) -> None:
        body, poses = self._ragdoll.bodies[name], self._ragdoll.poses
        parent = None if slot is None else slot.body_b if name == slot.body_a else slot.body_a
        self._parents[name], self._geoms[name], self._depths[name] = parent, [], self._depths[parent] + 1
        if self._depths[name] > _DEEPEST:
            raise UsageError(
                f"{name} hangs by a chain of over {_DEEPEST} bodies, which MuJoCo cannot read. Shorten it."
            )
        holder = self._parts["worldbody"] if parent is None else self._elements[parent]
        place = _placed(poses[name] if parent is None else within(poses[name], poses[parent]))
        mocap = "true" if body.motion == "kinematic" else None
        self._elements[name] = _add(holder, "body", name=self._labels[name], **place, mocap=mocap)
        if self._labels[name] != self._ragdoll.labels[name]:
            self._losses.add("Renamed", f"{WORLD} to {self._labels[name]}")
        self._welds[name] = name if body.motion == "dynamic" else None
        if body.motion == "dynamic":
            self._add_mass(name)
            if slot is None:
                _add(self._elements[name], "freejoint")
            elif freedoms := freedoms_of(self._ragdoll, slot, self._losses):
                self._add_joint(name, slot, freedoms)
            else:
                self._welds[name] = self._welds[parent]
        for shape in body.shapes:
            self._add_shape(name, shape)

    def _tie(self, tag: str, slot: SlotDefinition, along: float = 0.0) -> None:
        """Hold two sites together, at a distance from the anchors along the hinge axis."""
        sites = {}
        ends = (slot.body_a, Pose(slot.anchor_a, slot.rotation_a)), (slot.body_b, Pose(slot.anchor_b, slot.rotation_b))
        for key, (body, frame) in zip(("site1", "site2"), ends, strict=True):
            sites[key] = claim(slot.name, self._taken["site"])
            place = frame._replace(position=frame.point_outward((0.0, along, 0.0)))
            _add(self._elements[body], "site", name=sites[key], **_placed(place))
        _add(self._parts["equality"], tag, name=sites["site1"], **sites)

    def close_loop(self, slot: SlotDefinition) -> None:
        wanted, form, ranges = allowed(slot.angular), "connect", (FREE, FREE, FREE)
        if travel_ranges(slot) != (LOCKED,) * 3:
            form = "nothing"
            self._losses.add("Left out joints that close a loop and slide", slot.name)
        elif wanted.ranges == (LOCKED,) * 3:
            form, ranges = "weld", wanted.ranges
            self._tie("weld", slot)
        elif wanted.ranges[::2] == (LOCKED,) * 2:
            form, ranges = "2 connects", (LOCKED, FREE, LOCKED)
            self._tie("connect", slot, -_AXLE / 2)
            self._tie("connect", slot, _AXLE / 2)
        else:
            self._tie("connect", slot)
        if form != "nothing":
            remark = "Joints that close a loop are equality constraints, with no limits, friction, damping or drive"
            self._losses.add(remark, slot.name)
        self._losses.limits[slot.name] = form, best_fit(wanted, Region("hinges", ranges))

    def add_filters(self) -> None:
        """MuJoCo keeps a body from touching its parent, and all that is welded to either, unless they are a pair."""
        contact, welds, groups = self._parts["contact"], self._welds, dict[str, list[str]]()
        for a, b in self._ragdoll.filtered_pairs(with_joints=True):
            _add(contact, "exclude", body1=self._labels[a], body2=self._labels[b])
        for name in self._parents:
            if weld := welds[name]:
                groups.setdefault(weld, []).append(name)
        for weld, members in groups.items():
            for a, b in product(members, groups.get(welds[self._parents[weld]] or "", ())):
                touching = () if frozenset((a, b)) in self._ragdoll.apart else product(self._geoms[a], self._geoms[b])
                for (ours, grip), (theirs, other_grip) in touching:
                    friction = [(grip * other_grip) ** 0.5] * 2
                    _add(contact, "pair", geom1=ours, geom2=theirs, friction=friction, solref=(0.005, 1))


def as_mjcf(ragdoll: Ragdoll, losses: Losses) -> bytes:
    writer = _Writer(ragdoll, losses)
    writer.add_floor()
    for name, slot in ragdoll.tree.items():
        writer.add_body(name, slot)
    for name, slot in ragdoll.joints.items():
        if name not in losses.limits:
            writer.close_loop(slot)
    writer.add_filters()
    writer.root[:] = [part for part in writer.root if len(part) or part.attrib]
    ElementTree.indent(writer.root)
    return ElementTree.tostring(writer.root, encoding="unicode").encode() + b"\n"
