"""The pose near a rig's rest pose in which every joint is within its limits."""

from rigsim.authoring.checks.angles import beyond, joint_angles, middle
from rigsim.authoring.checks.joints import EXCESS, GAP
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.swing_twist import from_cone_angles
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.model.bodies.overlap import overlaps
from rigsim.model.characters.kinematics import child_pose, outwards, rest_poses, rest_rotation
from rigsim.model.characters.rig import Rig
from rigsim.model.joints.general import Joint
from rigsim.model.joints.limits import Angular, Cone

_HALVINGS = 30


def _turned(angular: Angular, relative: Quaternion) -> Quaternion:
    """Return a rotation, brought to the edge of any limit that it passes."""
    angles, limit = joint_angles(angular, relative), angular.swing_limit
    if angles.excess <= EXCESS:
        return relative
    (y, z), twist = angles.swing, angles.twist
    if angular.twist != "free":
        twist -= beyond(twist, angular.twist_limit or (0.0, 0.0))
    if angular.swing == "cone":
        from_y, from_z = (middle(limit.y), middle(limit.z)) if isinstance(limit, Cone) else (0.0, 0.0)
        share, step = 0.0, 1.0
        for _ in range(_HALVINGS):  # outwards from the cone's middle, for as long as it is inside
            step /= 2
            tried = from_cone_angles(from_y + (y - from_y) * (share + step), from_z + (z - from_z) * (share + step), 0)
            share += step * (joint_angles(angular.replace(twist="free", twist_limit=None), tried).excess < 1e-9)
        y, z = from_y + (y - from_y) * share, from_z + (z - from_z) * share
    elif angular.swing != "free":
        y, z = y - beyond(y, limit) if isinstance(limit, tuple) else y * (angular.swing == "hinge"), 0.0
    return from_cone_angles(y, z, twist)


def turns_into_range(rig: Rig) -> dict[str, Quaternion]:
    """Return a rotation within the limits of both modes, for each joint that rests outside them."""
    turns = {}
    for name, joint in rig.joints.items():
        rest = rest_rotation(rig, joint)
        turn = _turned(joint.angular, _turned(joint.ragdoll_angular or joint.angular, rest))
        if joint.enabled and turn != rest:
            turns[name] = turn
    return turns


def _travel(joint: Joint, poses: dict[str, Pose]) -> tuple[Vector, bool]:
    """Return A's anchor in B's frame with every slide in its range, and whether that moves it."""
    frame = Pose(joint.anchor_b, joint.linear_rotation_b or joint.rotation_b)
    rest = frame.point_inward(poses[joint.body_b].point_inward(poses[joint.body_a].point_outward(joint.anchor_a)))
    x, y, z = (
        beyond(travel, bounds) if joint.enabled and isinstance(bounds, tuple) else 0.0
        for travel, (_, bounds) in zip(rest, joint.linear, strict=True)
    )
    return frame.point_outward(g.sub(rest, (x, y, z))), g.norm((x, y, z)) > GAP


def resting_in_range(rig: Rig) -> tuple[Rig, list[str]]:
    """Return the rig with that pose as its rest pose, and the joints that were moved."""
    turns, rest, names = turns_into_range(rig), rest_poses(rig.bodies), list(rig.joints)
    travels = {name: _travel(joint, rest) for name, joint in rig.joints.items()}
    if not (moved := [name for name in names if name in turns or travels[name][1]]):
        return rig, []
    poses = dict(rest)
    for body, index in outwards(rig, list(rig.joints.values())):
        if index is not None:
            name, joint = names[index], rig.joints[names[index]]
            turn = turns.get(name) or rest_rotation(rig, joint)
            poses[body] = child_pose(joint.replace(anchor_b=travels[name][0]), poses[joint.body_b], turn)
    bodies = {name: body.replace(**poses[name]._asdict()) for name, body in rig.bodies.items()}
    # What overlapped in the true rest pose never collides, and still must not.
    order, known = list(bodies), {frozenset(pair) for pair in (*rig.no_collide, *(j.ends for j in rig.joints.values()))}
    sunk = [(order[a], order[b]) for a, b, _ in overlaps(list(rig.bodies.values()))]
    pairs = [*rig.no_collide, *(pair for pair in sunk if frozenset(pair) not in known)]
    return rig.replace(bodies=bodies, no_collide=pairs), moved
