"""The general joint."""

from collections.abc import Iterator, Mapping
from typing import Annotated, ClassVar

from pydantic import PlainValidator

from rigsim.documents import bounds
from rigsim.documents.base import setting
from rigsim.documents.faults import Fault
from rigsim.documents.values import Direction, Rotation, rotation, whole_numbers
from rigsim.maths import tuples as g
from rigsim.maths.tuples import IDENTITY, Quaternion, Vector
from rigsim.model.joints.base import Anchored
from rigsim.model.joints.limits import Angular, Drive, Linear

_SKEW = 5 * g.DEGREE  # how far from perpendicular the two typed axes may be


def linear_rotation(value: object) -> Quaternion | None:
    return None if isinstance(value, str) and value.strip().lower() == "angular" else rotation(value)


class Joint(Anchored):
    """Ties a child body A to a parent body B. Inside a rig or scene, the shorthand has become the local fields."""

    LIVE = (*Anchored.LIVE, "linear", "angular", "drive")
    SHORTHAND: ClassVar[Mapping[str, tuple[str, ...]]] = {
        **Anchored.SHORTHAND,
        "twist_axis": ("rotation_a", "rotation_b"),
        "hinge_axis": ("rotation_a", "rotation_b"),
    }

    slot: Annotated[int, whole_numbers(0, bounds.SLOTS - 1)] | None = setting(
        None, "The joint's number in its rig. Left out, it is its place in the file, from 0."
    )
    rotation_a: Rotation = setting(IDENTITY, "The angular frame in A's authored frame.")
    rotation_b: Rotation = setting(IDENTITY, "The angular frame in B's authored frame.")
    linear_rotation_b: Annotated[Quaternion | None, PlainValidator(linear_rotation)] | None = setting(
        None, "The frame of the linear axes in B's authored frame. Left out, or `angular`, it is rotation_b."
    )
    linear: Linear = setting(Linear(), "How the anchors may part.")
    angular: Angular = setting(Angular(), "How the frames may turn.")
    ragdoll_angular: Angular | None = setting(None, "Replaces the whole of `angular` in ragdoll mode.")
    drive: Drive | None = setting(None, "The gains that pull the joint towards its target.")
    twist_axis: Direction | None = setting(None, "Shorthand for both angular frames: their X in rig or world space.")
    hinge_axis: Direction | None = setting(None, "Shorthand for both angular frames: their Y in rig or world space.")

    def _check(self) -> Iterator[Fault]:
        yield from super()._check()
        for key in ("softness", "max_force", "max_torque"):
            if getattr(self, key) is not None and (others := self._velocity_keys()):
                yield Fault((key,), f"cannot go with {others[0]}. Remove one, or use a second joint for it.", True)
        if self.twist_axis is not None and self.hinge_axis is not None:
            twist, hinge = g.unit(self.twist_axis), g.unit(self.hinge_axis)
            angle = g.atan2(g.norm(g.cross(twist, hinge)), g.dot(twist, hinge))
            if abs(angle - 90 * g.DEGREE) > _SKEW:
                yield Fault(("hinge_axis",), f"is {angle / g.DEGREE:.1f}deg from twist_axis. Make them perpendicular.")

    def _velocity_keys(self) -> list[str]:
        keys = ("friction", "damping", "swing_speed_limit", "twist_speed_limit")
        return ["drive"] * (self.drive is not None) + [f"angular.{k}" for k in keys if k in self.angular._settings()]


def shorthand_frame(twist_axis: Vector | None, hinge_axis: Vector | None) -> Quaternion | None:
    """Return the frame with these axes. Given one, it is the shortest turn that puts that axis in place."""
    if twist_axis is None:
        return None if hinge_axis is None else g.between(g.Y, g.unit(hinge_axis), g.X)
    x = g.unit(twist_axis)
    if hinge_axis is None:
        return g.between(g.X, x, g.Y)
    return g.from_axes(x, g.unit(g.cross(g.cross(x, hinge_axis), x)))
