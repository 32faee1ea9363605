"""A pose: where drives pull at one moment."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated

from pydantic import PlainValidator

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, setting
from rigsim.documents.faults import Fault, ValidationFailure, suggestion
from rigsim.documents.named import Named, read_named
from rigsim.documents.values import Point, Rotation, is_list, rotation
from rigsim.maths import tuples as g
from rigsim.maths.swing_twist import from_cone_angles
from rigsim.maths.tuples import Quaternion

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
        raise ValidationFailure(
            [Fault((key,), f"unknown key. {suggestion(key, _ANGLES)}", on_key=True) for key in unknown]
        )
    angles = read_named(value, scalars.angle, len(_ANGLES))
    return rotation(from_cone_angles(*(angles.get(name, 0.0) for name in _ANGLES)))


JointRotations = Annotated[
    Mapping[str, Quaternion], PlainValidator(partial(read_named, read=joint_rotation, most=bounds.SLOTS))
]
JOINTS_MEANING = "Rotations by joint name: an angle about the hinge axis, {y, z, twist}, or a rotation."
OFFSET_MEANING = "How far the root is from its rest position, in rig space."
TURN_MEANING = "How the root is turned from its rest orientation, in rig space."


class Posture(Model):
    """A pose. Joints that it leaves out are at rest."""

    joints: JointRotations = setting(Named(), JOINTS_MEANING)
    offset: Point = setting(g.ZERO, OFFSET_MEANING, "m")
    rotation: Rotation = setting(g.IDENTITY, TURN_MEANING)
