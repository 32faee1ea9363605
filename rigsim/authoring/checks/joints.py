"""Joints that start where they cannot stay."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import inf
from typing import Any

from rigsim.authoring.checks.angles import beyond, first_turn, including, joint_angles, widened
from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location, in_degrees
from rigsim.authoring.checks.settings import check_angular, check_unit
from rigsim.documents.values import Range
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Quaternion
from rigsim.model.characters.kinematics import relative_rotation
from rigsim.model.joints.base import Anchored
from rigsim.model.joints.catalogue import Angle, AnyJoint, Distance, Hinge, Line, Pivot, Pulley, Slider, Weld
from rigsim.model.joints.general import Joint
from rigsim.model.joints.limits import Angular
from rigsim.model.joints.local_frames import present_length

EXCESS = 1.000001 * g.DEGREE
GAP = 0.001000001  # m
_SHUT, _OPEN = (0.0, 0.0), (-inf, inf)
_NAMED = {"locked": _SHUT, "free": _OPEN}
Poses = Mapping[str, Pose]


def _local_fix(joint: Anchored, location: Location, key: str, value: Any) -> tuple[Location, Any]:
    """Return where a local field goes. If shorthand sets it, the joint has to be written out."""
    if not location.rank(key) and any(location.has(short) and key in keys for short, keys in joint.SHORTHAND.items()):
        if location.rank():  # A change to it is merged key by key, so this one can stand alone.
            return replace(location, path=(*location.path, key)), value
        return location, joint.to_document() | {key: value}
    return location.at(key), value


def _check_range(value: float, bounds: Range, location: Location, what: str) -> Iterator[Finding]:
    if (excess := abs(beyond(value, bounds))) > GAP:
        message = f"{what} starts at {value:.4g} m, which is {1000 * excess:.1f} mm outside this."
        wider = [min(bounds[0], round(value, 4)), max(bounds[1], round(value, 4))]
        fixed = bounds[0] == bounds[1] and location.path[-1] == "length"
        yield location.finding("outside-limit", message, excess, "m", round(value, 4) if fixed else wider)


def _check_anchors(
    joint: Joint | Pivot | Weld | Hinge | Slider | Line, poses: Poses, location: Location
) -> Iterator[Finding]:
    a, b = poses[joint.body_a], poses[joint.body_b]
    frame, ranges = g.IDENTITY, [(_SHUT, location)] * 3
    if isinstance(joint, Joint):
        frame = joint.linear_rotation_b or joint.rotation_b
        ranges = [
            (_NAMED[bounds] if isinstance(bounds, str) else bounds, location.at("linear", axis))
            for axis, bounds in joint.linear
        ]
    elif isinstance(joint, Slider | Line):
        frame, ranges[0] = joint.rotation_b or g.IDENTITY, (joint.limit or _OPEN, location.at("limit"))
    point_a, point_b, frame = a.point_outward(joint.anchor_a), b.point_outward(joint.anchor_b), b.frame_outward(frame)
    apart = []
    for travel, (bounds, place) in zip(Pose(point_b, frame).point_inward(point_a), ranges, strict=True):
        apart.append(travel if bounds == _SHUT else 0.0)
        if bounds != _SHUT:
            yield from _check_range(travel, bounds, place, "travel")
    gap = g.rotate(frame, (apart[0], apart[1], apart[2]))
    if (size := g.norm(gap)) > GAP:
        later = location.rank("anchor_a") - location.rank("anchor_b")
        # Blame the anchor that was changed. Else B's is right if it is at the child's origin, where most joints are.
        if later > 0 or (not later and g.norm(g.sub(point_b, a.position)) <= GAP):
            side, point = "a", g.sub(point_a, gap)
        else:
            side, point = "b", g.add(point_b, gap)
        body = getattr(joint, f"body_{side}")
        local = [round(part, 5) for part in poses[body].point_inward(point)]
        # A character's part may have left its rest pose.
        if location.has(f"world_anchor_{side}") and "." not in body and not location.rank():
            place, value = location.at(f"world_anchor_{side}"), [round(part, 5) for part in point]
        else:
            place, value = _local_fix(joint, location, f"anchor_{side}", local)
        message = f"the anchors on {joint.body_a} and {joint.body_b} start {1000 * size:.1f} mm apart."
        yield place.finding("anchor-gap", message, size, "m", value)


def _misaligned(joint: Anchored, frame_b: Quaternion, poses: Poses, location: Location, excess: float) -> Finding:
    frame = poses[joint.body_a].frame_inward(poses[joint.body_b].frame_outward(frame_b))
    place, value = _local_fix(joint, location, "rotation_a", [round(part, 5) for part in frame])
    message = f"the two frames start {excess / g.DEGREE:.1f}deg apart about an axis that the joint holds."
    return place.finding("outside-limit", message, excess / g.DEGREE, "deg", value)


def describe_excess(angular: Angular, relative: Quaternion) -> str:
    angles = joint_angles(angular, relative)
    part = "twist" if angles.twist_excess == angles.excess else "swing"
    return f"starts {angles.excess / g.DEGREE:.1f}deg outside its {part} limit"


def _check_angles(joint: Joint, key: str, poses: Poses, location: Location) -> Iterator[Finding]:
    angular, relative = getattr(joint, key), relative_rotation(joint, poses)
    if (excess := joint_angles(angular, relative).excess) <= EXCESS:
        return
    wider = widened(angular, relative, EXCESS)
    is_held = (wider.swing, wider.twist) != (angular.swing, angular.twist)
    if is_held and joint_angles(Angular(), relative).excess > EXCESS:
        yield _misaligned(joint, joint.rotation_b, poses, location, excess)
    else:
        place, value = location.at(key).change(angular, wider)
        message = f"the joint {describe_excess(angular, relative)}."
        yield place.finding("outside-limit", message, excess / g.DEGREE, "deg", value)


def _check_frames(joint: Weld | Hinge | Slider, poses: Poses, location: Location) -> Iterator[Finding]:
    frame_a, frame_b = joint.rotation_a or g.IDENTITY, joint.rotation_b or g.IDENTITY
    relative = relative_rotation(Joint(*joint.ends, rotation_a=frame_a, rotation_b=frame_b), poses)
    angles = joint_angles(Angular(twist="free" if isinstance(joint, Hinge) else "locked"), relative)
    if angles.excess > EXCESS:
        yield _misaligned(joint, frame_b, poses, location, angles.excess)
    elif isinstance(joint, Hinge) and joint.limit is not None:
        yield from _check_turn(first_turn(angles.twist, joint.limit), joint.limit, location.at("limit"))


def _check_turn(angle: float, bounds: Range, location: Location) -> Iterator[Finding]:
    if (excess := abs(beyond(angle, bounds))) > EXCESS:
        message = f"the joint starts at {in_degrees(angle)}, which is {excess / g.DEGREE:.1f}deg outside this."
        wider = [in_degrees(bound) for bound in including(bounds, angle)]
        yield location.finding("outside-limit", message, excess / g.DEGREE, "deg", wider)


def check_joint(joint: AnyJoint, poses: Poses, location: Location) -> Iterator[Finding]:
    """Check a joint's settings, and its start with the bodies in these poses."""
    blocks = [key for key in ("angular", "ragdoll_angular") if getattr(joint, key, None)]
    for key in blocks:
        yield from check_angular(getattr(joint, key), location.at(key))
    if isinstance(joint, Hinge | Angle) and joint.limit is not None:
        yield from check_unit(joint.limit, location.at("limit"))
    if not joint.enabled or joint.softness is not None:  # A soft joint may be stretched on purpose.
        return
    if isinstance(joint, Joint | Pivot | Weld | Hinge | Slider | Line):
        yield from _check_anchors(joint, poses, location)
    if isinstance(joint, Joint):
        for key in blocks:
            yield from _check_angles(joint, key, poses, location)
    elif isinstance(joint, Weld | Hinge | Slider):
        yield from _check_frames(joint, poses, location)
    elif isinstance(joint, Angle):
        yield from _check_turn(0.0, joint.limit, location.at("limit"))
    elif isinstance(joint, Distance | Pulley) and joint.length is not None:
        yield from _check_range(
            present_length(joint, poses.__getitem__), joint.length, location.at("length"), "the length"
        )
