"""Poses and keyframed clips: where drives pull."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated

from pydantic import PlainValidator, PrivateAttr

from rigsim.model import geometry as g
from rigsim.model import limits, scalars
from rigsim.model.base import FileModel, Model, setting
from rigsim.model.faults import Fault, Refusal, suggestion
from rigsim.model.footage import Take
from rigsim.model.geometry import Quaternion
from rigsim.model.named import Named, read_named
from rigsim.model.values import Flag, Point, Rotation, each, is_list, numbers, rotation

REST = "rest"
"""The pose that every rig has."""
_ANGLES = ("y", "z", "twist")


def joint_rotation(value: object) -> Quaternion:
    """Read A's frame relative to B's: a hinge angle, `{y, z, twist}` as a slot reports them, or any rotation."""
    if is_list(value) or (isinstance(value, Mapping) and value.keys() & {"axis", "angle", "euler", "order"}):
        return rotation(value)
    if not isinstance(value, Mapping):
        return rotation(g.from_axis_angle(g.Y, scalars.angle(value)))
    if unknown := [str(key) for key in value if key not in _ANGLES]:
        raise Refusal([Fault((key,), f"unknown key. {suggestion(key, _ANGLES)}", on_key=True) for key in unknown])
    angles = read_named(value, scalars.angle, len(_ANGLES))
    swing = (0.0, angles.get("y", 0.0), angles.get("z", 0.0))
    swung = g.from_axis_angle(swing, g.norm(swing)) if g.norm(swing) > 1e-12 else g.IDENTITY
    return rotation(g.multiply(swung, g.from_axis_angle(g.X, angles.get("twist", 0.0))))


JointRotations = Annotated[
    Mapping[str, Quaternion], PlainValidator(partial(read_named, read=joint_rotation, most=limits.SLOTS))
]
Seconds = Annotated[float, numbers(0, limits.SECONDS)]
_JOINTS = "Rotations by joint name: an angle about the hinge axis, {y, z, twist}, or a rotation."
_OFFSET = "How far the root is from its rest position, in rig space."
_TURN = "How the root is turned from its rest orientation, in rig space."


class Posture(Model):
    """A pose. Joints that it leaves out are at rest."""

    joints: JointRotations = setting(Named(), _JOINTS)
    offset: Point = setting(g.ZERO, _OFFSET, "m")
    rotation: Rotation = setting(g.IDENTITY, _TURN)


class Key(Model):
    """One moment of a clip. What it leaves out is interpolated between the keys that do give it."""

    time: Seconds = setting(..., "When, from the start of the clip.", "s")
    joints: JointRotations = setting(Named(), _JOINTS)
    offset: Point | None = setting(None, _OFFSET, "m")
    rotation: Rotation | None = setting(None, _TURN)


def _keys(value: object) -> tuple[Key, ...]:
    return each(value, Key.read, "a list of keys, such as [{time: 0, joints: {knee_l: 30deg}}]")


class Clip(FileModel):
    """Keyframed motion. It ends at its last key."""

    FORMAT = "clip/1"

    keys: Annotated[tuple[Key, ...], PlainValidator(_keys)] = setting(..., "The keys, in order of time from 0.")
    loop: Flag = setting(True, "Whether it starts again, with the root going on from where it got to.")
    _digest: str = PrivateAttr("")
    _joint_names: tuple[str, ...] = PrivateAttr(())
    _take: Take | None = PrivateAttr(None)

    @property
    def duration(self) -> float:
        return self.keys[-1].time

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The joints that any key gives."""
        return self._joint_names

    @property
    def digest(self) -> str:
        """A name that depends only on the contents."""
        if not self._digest:
            self._digest = hashlib.sha256(json.dumps(self.to_document()).encode()).hexdigest()[:16]
        return self._digest

    def _check(self) -> Iterator[Fault]:
        if not self.keys:
            yield Fault(("keys",), "is empty. A clip needs at least one key.")
        elif self.keys[0].time != 0:
            yield Fault(("keys", 0, "time"), "a clip starts at 0. Write `time: 0` here, or add a key before it.")
        for index, (before, key) in enumerate(zip(self.keys, self.keys[1:], strict=False), 1):
            if key.time < before.time + 1e-6:
                yield Fault(
                    ("keys", index, "time"), f"is not after the key before it, at {before.time:g} s. Sort the keys."
                )

    def _resolve(self) -> None:
        self._joint_names = tuple(dict.fromkeys(name for key in self.keys for name in key.joints))


def still(posture: Posture) -> Clip:
    """Return a pose as a clip of one key."""
    return Clip(keys=[Key(time=0, joints=posture.joints, offset=posture.offset, rotation=posture.rotation)])
