"""How far a joint's anchors are from where it allows them to be."""

from math import inf

from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model.joints.catalogue import AnyJoint, Distance, Hinge, Line, Pivot, Pulley, Slider, Weld
from rigsim.model.joints.general import Joint
from rigsim.model.joints.local_frames import PoseOf, present_length

_RANGES = {"locked": (0.0, 0.0), "free": (-inf, inf)}


def anchor_gap(joint: AnyJoint, pose_of: PoseOf) -> float:
    """Return it in metres, for a resolved joint. It is 0 for one that holds no anchors."""
    if isinstance(joint, Distance | Pulley) and joint.length is not None:
        return g.outside(present_length(joint, pose_of), joint.length)
    if not isinstance(joint, Joint | Pivot | Weld | Hinge | Slider | Line):
        return 0.0
    frame, ranges = g.IDENTITY, [_RANGES["locked"]] * 3
    if isinstance(joint, Joint):
        frame = joint.linear_rotation_b or joint.rotation_b
        ranges = [_RANGES[bounds] if isinstance(bounds, str) else bounds for _, bounds in joint.linear]
    elif isinstance(joint, Slider | Line):
        frame, ranges[0] = joint.rotation_b or g.IDENTITY, joint.limit or _RANGES["free"]
    a, b = pose_of(joint.body_a), pose_of(joint.body_b)
    seat = Pose(b.point_outward(joint.anchor_b), b.frame_outward(frame))
    x, y, z = map(g.outside, seat.point_inward(a.point_outward(joint.anchor_a)), ranges)
    return g.norm((x, y, z))
