"""A spanning tree of a character's joints, and its bodies put together along that tree."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rigsim.documents.values import Range
from rigsim.exchange.exporting.regions import NAMED_RANGES, allowed
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.model import Joint, Rig
from rigsim.model.characters.kinematics import child_pose, rest_poses, rest_rotation
from rigsim.model.characters.overrides import SlotDefinition


def travel_ranges(joint: Joint) -> tuple[Range, ...]:
    return tuple(NAMED_RANGES[axis] if isinstance(axis, str) else axis for _, axis in joint.linear)


def linear_frame(joint: Joint) -> Pose:
    """Return it in B's authored frame."""
    return Pose(joint.anchor_b, joint.linear_rotation_b or joint.rotation_b)


def travel(joint: Joint, poses: Mapping[str, Pose]) -> Vector:
    anchor = poses[joint.body_b].point_inward(poses[joint.body_a].point_outward(joint.anchor_a))
    return linear_frame(joint).point_inward(anchor)


def outer(inner: Pose, holder: Pose) -> Pose:
    """Return a pose that is given in another's frame, in the space that the other is in."""
    return Pose(holder.point_outward(inner.position), holder.frame_outward(inner.rotation))


def within(pose: Pose, holder: Pose) -> Pose:
    """Return a pose as it is seen from another."""
    return Pose(holder.point_inward(pose.position), holder.frame_inward(pose.rotation))


def spanning_tree(rig: Rig, slots: Sequence[SlotDefinition]) -> Iterator[tuple[str, SlotDefinition | None]]:
    """Yield each body with the joint that it hangs by, after the body that it hangs from.

    A body that is not dynamic never hangs. A joint is followed from child to parent only if nothing else leads there.
    """
    touching: dict[str, list[SlotDefinition]] = {name: [] for name in rig.bodies}
    for slot in slots:
        for end in slot.ends:
            touching[end].append(slot)
    children, placed = {slot.body_a for slot in slots}, set[str]()
    forwards, backwards = (deque[tuple[str, SlotDefinition | None]]() for _ in range(2))
    forwards += [(name, None) for name, body in rig.bodies.items() if body.motion != "dynamic"]
    roots = deque((name, None) for name in sorted(rig.bodies, key=lambda name: name in children))
    while waiting := forwards or backwards or roots:
        body, joint = waiting.popleft()
        if body not in placed:
            placed.add(body)
            yield body, joint
            forwards += [(slot.body_a, slot) for slot in touching[body] if slot.body_b == body]
            backwards += [(slot.body_b, slot) for slot in touching[body] if slot.body_a == body]


def _closed_turn(rig: Rig, slot: SlotDefinition) -> Quaternion:
    """Return the native joint's rest rotation, less any part that this slot has locked."""
    region = allowed(slot.angular)
    (low, high), angles = region.bounds, region.angles(rest_rotation(rig, rig.joints[slot.name]))
    return tuple(region.rotations(np.where(low == high, low, angles)).tolist())


def assembled(rig: Rig, tree: Mapping[str, SlotDefinition | None]) -> dict[str, Pose]:
    """Return the rest pose, with every locked axis of the tree's joints closed. An override may have opened one."""
    rest = rest_poses(rig.bodies)
    poses = dict(rest)
    for body, slot in tree.items():
        if slot is not None:
            ranges = zip(travel(slot, rest), travel_ranges(slot), strict=True)
            x, y, z = (low if low == high else value for value, (low, high) in ranges)
            position, rotation = child_pose(slot, Pose(), _closed_turn(rig, slot))
            child = Pose(g.add(position, g.rotate(linear_frame(slot).rotation, (x, y, z))), rotation)
            if body == slot.body_a:
                poses[body] = outer(child, poses[slot.body_b])
            else:
                poses[body] = outer(within(Pose(), child), poses[slot.body_a])
    return poses
