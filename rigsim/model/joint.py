"""The general joint, and the conversion of its shorthand into local frames."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from pydantic import PlainValidator

from rigsim.model import geometry as g
from rigsim.model import limits
from rigsim.model.base import Model, setting
from rigsim.model.faults import Fault
from rigsim.model.freedom import Angular, Drive, Linear
from rigsim.model.geometry import IDENTITY, ZERO, Quaternion, Vector
from rigsim.model.values import Direction, Flag, Name, Point, Rotation, rotation, whole_numbers

_SKEW = 5 * g.DEGREE  # how far from perpendicular the two typed axes may be
SHORTHAND = {
    "anchor": ("anchor_a", "anchor_b"),
    "twist_axis": ("rotation_a", "rotation_b"),
    "hinge_axis": ("rotation_a", "rotation_b"),
}


def linear_rotation(value: object) -> Quaternion | None:
    return None if isinstance(value, str) and value.strip().lower() == "angular" else rotation(value)


class Pose(NamedTuple):
    """A body's authored frame, in rig or world space."""

    position: Vector = ZERO
    rotation: Quaternion = IDENTITY

    def point_outward(self, local: Vector) -> Vector:
        return g.add(self.position, g.rotate(self.rotation, local))

    def point_inward(self, point: Vector) -> Vector:
        return g.rotate(g.conjugate(self.rotation), g.sub(point, self.position))

    def frame_outward(self, local: Quaternion) -> Quaternion:
        return g.multiply(self.rotation, local)

    def frame_inward(self, frame: Quaternion) -> Quaternion:
        return g.multiply(g.conjugate(self.rotation), frame)


class Joint(Model):
    """Ties a child body A to a parent body B. Inside a rig or scene, the shorthand has become the local fields."""

    slot: Annotated[int, whole_numbers(0, limits.SLOTS - 1)] | None = setting(
        None, "The joint's number in its rig. Left out, it is its place in the file, from 0."
    )
    body_a: Name = setting(..., "The name of the child body.")
    body_b: Name = setting(..., "The name of the parent body.")
    anchor_a: Point = setting(ZERO, "The anchor in A's authored frame.", "m")
    anchor_b: Point = setting(ZERO, "The anchor in B's authored frame.", "m")
    rotation_a: Rotation = setting(IDENTITY, "The angular frame in A's authored frame.")
    rotation_b: Rotation = setting(IDENTITY, "The angular frame in B's authored frame.")
    linear_rotation_b: Annotated[Quaternion | None, PlainValidator(linear_rotation)] | None = setting(
        None, "The frame of the linear axes in B's authored frame. Left out, or `angular`, it is rotation_b."
    )
    linear: Linear = setting(Linear(), "How the anchors may part.")
    angular: Angular = setting(Angular(), "How the frames may turn.")
    ragdoll_angular: Angular | None = setting(None, "Replaces the whole of `angular` in ragdoll mode.")
    drive: Drive | None = setting(None, "The gains that pull the joint towards its target.")
    collide: Flag = setting(False, "Whether the two bodies have contacts with each other.")
    anchor: Point | None = setting(None, "Shorthand for both anchors: one point in rig or world space.", "m")
    twist_axis: Direction | None = setting(None, "Shorthand for both angular frames: their X in rig or world space.")
    hinge_axis: Direction | None = setting(None, "Shorthand for both angular frames: their Y in rig or world space.")

    def _check(self) -> Iterator[Fault]:
        for short, local_keys in SHORTHAND.items():
            for key in local_keys:
                if getattr(self, short) is not None and key in self.model_fields_set:
                    yield Fault((key,), f"has no effect, because `{short}` sets it. Keep one of the two.", True)
        if self.twist_axis is not None and self.hinge_axis is not None:
            twist, hinge = g.unit(self.twist_axis), g.unit(self.hinge_axis)
            angle = g.atan2(g.norm(g.cross(twist, hinge)), g.dot(twist, hinge))
            if abs(angle - 90 * g.DEGREE) > _SKEW:
                yield Fault(("hinge_axis",), f"is {angle / g.DEGREE:.1f}deg from twist_axis. Make them perpendicular.")


def localized(joint: Joint, a: Pose, b: Pose) -> Joint:
    """Return the joint with its shorthand turned into local fields, for bodies in these poses."""
    changes: dict[str, object] = {}
    if joint.anchor is not None:
        changes |= {"anchor_a": a.point_inward(joint.anchor), "anchor_b": b.point_inward(joint.anchor)}
    frame = _frame(joint.twist_axis, joint.hinge_axis)
    if frame is not None:
        changes |= {"rotation_a": a.frame_inward(frame), "rotation_b": b.frame_inward(frame)}
    return joint.replace(**changes, **dict.fromkeys(SHORTHAND)) if changes else joint


def _frame(twist_axis: Vector | None, hinge_axis: Vector | None) -> Quaternion | None:
    """Return the frame with these axes. Given one, it is the shortest turn that puts that axis in place."""
    if twist_axis is None:
        return None if hinge_axis is None else g.between(g.Y, g.unit(hinge_axis), g.X)
    x = g.unit(twist_axis)
    if hinge_axis is None:
        return g.between(g.X, x, g.Y)
    return g.from_axes(x, g.unit(g.cross(g.cross(x, hinge_axis), x)))
