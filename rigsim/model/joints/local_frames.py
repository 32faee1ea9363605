"""Turning what a joint says in world space, or leaves to the present pose, into local fields. It is done once."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from rigsim.documents.faults import Fault, ValidationFailure, dotted
from rigsim.errors import DefinitionError, Problem
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model.bodies import planar
from rigsim.model.joints.base import Anchored, JointBase, Pair
from rigsim.model.joints.catalogue import (
    CURRENT,
    USE_PIVOT,
    Angle,
    Distance,
    Hinge,
    Line,
    Motor,
    Pulley,
    Slider,
    Spring,
    Weld,
)
from rigsim.model.joints.general import Joint, shorthand_frame

J = TypeVar("J", bound=JointBase)
PoseOf = Callable[[str], Pose]

_COINCIDENT = 1e-9  # m


def present_length(joint: Anchored, pose_of: PoseOf) -> float:
    """Return the distance between a joint's local anchors, or a pulley's total."""
    a, b = pose_of(joint.body_a).point_outward(joint.anchor_a), pose_of(joint.body_b).point_outward(joint.anchor_b)
    if not isinstance(joint, Pulley):
        return g.norm(g.sub(a, b))
    far_a = pose_of(joint.fixed_body_a).point_outward(joint.fixed_a)
    far_b = pose_of(joint.fixed_body_b).point_outward(joint.fixed_b)
    return g.norm(g.sub(a, far_a)) + joint.ratio * g.norm(g.sub(b, far_b))


def _anchors(joint: Anchored, poses: Mapping[str, Pose]) -> dict[str, Any]:
    points = {side: joint.anchor or getattr(joint, f"world_anchor_{side}") for side in poses}
    return {f"anchor_{side}": poses[side].point_inward(point) for side, point in points.items() if point}


def _axis_frames(
    joint: Hinge | Slider | Line | Angle | Motor, poses: Mapping[str, Pose], dimension: str
) -> dict[str, Any]:
    sides = "b" if isinstance(joint, Line) else "ab"
    turns, geared = not isinstance(joint, Slider | Line), isinstance(joint, Angle | Motor)
    authored = {side: getattr(joint, f"rotation_{side}") for side in sides}
    frames = {}
    for side in sides:
        key = f"axis_{side}" if getattr(joint, f"axis_{side}", None) else "axis"
        axis = getattr(joint, key)
        if authored[side] or (any(authored.values()) and not geared):
            key, local = f"rotation_{side}", authored[side] or g.IDENTITY
        elif axis or (turns and dimension == "2d"):
            local = poses[side].frame_inward(g.between(g.X, g.unit(axis or g.Y), g.Y))
        elif turns:
            key = f"axis_{side}" if getattr(joint, "axis_a", None) or getattr(joint, "axis_b", None) else key
            why = "In 3D a body can turn about any axis, so say which, as in [0, 1, 0]. Only 2D has just one."
            raise ValidationFailure([Fault((key,), f"is missing. {why}")])
        else:
            raise ValidationFailure([Fault((key,), "is missing. Add the direction of travel, as in [1, 0, 0].")])
        if dimension == "2d":
            planar.check_axis(key, g.rotate(poses[side].frame_outward(local), g.X), turns)
        frames[f"rotation_{side}"] = local
    return frames


def _frames(joint: Pair, poses: Mapping[str, Pose], dimension: str) -> dict[str, Any]:
    if isinstance(joint, Hinge | Slider | Line | Angle | Motor):
        return _axis_frames(joint, poses, dimension)
    if isinstance(joint, Weld):
        if joint.rotation_a or joint.rotation_b:
            return {"rotation_a": joint.rotation_a or g.IDENTITY, "rotation_b": joint.rotation_b or g.IDENTITY}
        return {"rotation_a": g.IDENTITY, "rotation_b": poses["b"].frame_inward(poses["a"].rotation)}
    frame = shorthand_frame(joint.twist_axis, joint.hinge_axis) if isinstance(joint, Joint) else None
    return {f"rotation_{side}": pose.frame_inward(frame) for side, pose in poses.items()} if frame else {}


def _lengths(joint: JointBase, pose_of: PoseOf) -> dict[str, Any]:
    if isinstance(joint, Spring) and joint.rest_length is None:
        return {"rest_length": present_length(joint, pose_of)}
    if isinstance(joint, Distance) and joint.length is None:
        length = present_length(joint, pose_of)
        if length < _COINCIDENT and joint.softness is None:
            raise ValidationFailure([Fault(("length",), f"is left out and the anchors coincide, but {USE_PIVOT}")])
        return {"length": length}
    if isinstance(joint, Pulley) and CURRENT in joint.length:
        total = present_length(joint, pose_of)
        low, high = (total if bound == CURRENT else bound for bound in joint.length)
        if low > high:
            raise ValidationFailure(
                [Fault(("length",), f"the minimum is above the maximum, as the total is now {total:g} m.")]
            )
        return {"length": (low, high)}
    return {}


def _changed(joint: J, changes: dict[str, Any]) -> J:
    if all(getattr(joint, key) == value for key, value in changes.items()):
        return joint
    try:
        return joint.replace(**changes)
    except DefinitionError:
        raise ValidationFailure([Fault(("anchor",), "is too far from its bodies. Move it nearer.")]) from None


def resolved(joint: J, pose_of: PoseOf, dimension: str) -> J:
    """Return the joint in its resolved form, or raise a ValidationFailure."""
    changes: dict[str, Any] = dict.fromkeys(joint.SHORTHAND)
    if isinstance(joint, Pair):
        poses = {"a": pose_of(joint.body_a), "b": pose_of(joint.body_b)}
        changes |= _frames(joint, poses, dimension) | (_anchors(joint, poses) if isinstance(joint, Anchored) else {})
    local = _changed(joint, changes)
    return _changed(local, _lengths(local, pose_of))


def resolve_joint(joint: J, pose_of: Callable[[str], tuple[g.Vector, g.Quaternion]], dimension: str = "3d") -> J:
    """Return the joint with local anchors and frames and definite lengths, for bodies in the poses given by name.

    A joint that is already in that form is returned as it is.
    """
    try:
        return resolved(joint, lambda name: Pose(*pose_of(name)), dimension)
    except ValidationFailure as failure:
        raise DefinitionError(Problem(fault.message, dotted(fault.path)) for fault in failure.faults) from None


def resolve_all(joints: Mapping[str, J], pose_of: PoseOf, dimension: str = "3d") -> dict[str, J]:
    """Return a rig's or a scene's joints in their resolved form, or refuse all those that have none."""
    result, faults = {}, []
    for name, joint in joints.items():
        try:
            result[name] = resolved(joint, pose_of, dimension)
        except ValidationFailure as failure:
            faults += failure.under("joints", name)
    if faults:
        raise ValidationFailure(faults)
    return result
