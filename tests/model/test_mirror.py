"""A mirrored side is the reflection of the written one."""

import numpy as np
import pytest

from rigsim.errors import DefinitionError
from rigsim.maths import tuples as g
from rigsim.model import Angular, Body, Box, Capsule, Cone, Joint, Linear, Rig, mass_frame

M = np.diag([1, -1, 1])
MARKS = {"from": "_l", "to": "_r"}
SHAPES = [Box((1, 2, 3), (0.1, 0.2, 0.3), {"axis": (1, 1, 2), "angle": 1}), Capsule((0, 1, 0), (1, 2, 3), 0.3)]
BODIES = {
    "trunk": Body(position=(0, 0.1, 1), rotation={"axis": (1, 2, 3), "angle": 0.4}, shapes=SHAPES),
    "arm_l": Body(position=(0.1, 0.5, 1), rotation={"axis": (3, 1, 2), "angle": 0.9}, shapes=SHAPES),
}
JOINT = Joint(
    body_a="arm_l",
    body_b="trunk",
    anchor=(0.1, 0.3, 1.2),
    twist_axis=(1, 2, -1),
    linear_rotation_b={"axis": (2, 1, 1), "angle": 0.7},
    linear=Linear(x=(-1, 2), y=(-3, 4), z=(-5, 6)),
    angular=Angular(swing="cone", swing_limit=Cone(y=(-0.1, 0.2), z=(-0.3, 0.4)), twist=1, twist_limit=(-0.5, 0.6)),
    ragdoll_angular=Angular(swing="limited_hinge", swing_limit=(-0.1, 2)),
)


def matrix(q):
    return np.array([g.rotate(q, axis) for axis in (g.X, g.Y, g.Z)]).T


def extremes(rig, side):
    """Return, in rig space, the anchor at each end of its travel, and the turn at each angular limit."""
    joint, trunk = rig.joints[f"shoulder{side}"], rig.bodies["trunk"]
    anchor = trunk.position + matrix(trunk.rotation) @ joint.anchor_b
    linear = matrix(g.multiply(trunk.rotation, joint.linear_rotation_b)).T
    angular = matrix(g.multiply(trunk.rotation, joint.rotation_b)).T
    travel = (joint.linear.x, joint.linear.y, joint.linear.z)
    turns = (joint.angular.twist_limit, joint.angular.swing_limit.y, joint.angular.swing_limit.z)
    return (
        [anchor + axis * bound for axis, bounds in zip(linear, travel, strict=True) for bound in bounds],
        [matrix(g.from_axis_angle(axis, end)) for axis, ends in zip(angular, turns, strict=True) for end in ends],
    )


def test_limits_allow_the_mirror_image_motion():
    rig = Rig(bodies=BODIES, joints={"shoulder_l": JOINT}, mirror=MARKS)
    (points, turns), (right_points, right_turns) = extremes(rig, "_l"), extremes(rig, "_r")
    assert all(any(np.allclose(M @ point, other) for other in right_points) for point in points)
    assert all(any(np.allclose(M @ turn @ M, other) for other in right_turns) for turn in turns)
    joint, arm, trunk = rig.joints["shoulder_r"], rig.bodies["arm_r"], rig.bodies["trunk"]
    frame = matrix(g.multiply(arm.rotation, joint.rotation_a))
    assert frame == pytest.approx(matrix(g.multiply(trunk.rotation, joint.rotation_b)))
    assert frame[:, 0] == pytest.approx(g.unit((1, -2, -1)))
    assert arm.position + matrix(arm.rotation) @ joint.anchor_a == pytest.approx((0.1, -0.3, 1.2))
    assert joint.ragdoll_angular == JOINT.ragdoll_angular


def test_mass_is_mirrored():
    bodies = Rig(bodies=BODIES, mirror=MARKS).bodies
    left, right = mass_frame(bodies["arm_l"]), mass_frame(bodies["arm_r"])
    tensors = [matrix(frame.rotation) @ np.diag(frame.inertia) @ matrix(frame.rotation).T for frame in (left, right)]
    assert M @ left.center == pytest.approx(right.center)
    assert M @ tensors[0] @ M == pytest.approx(tensors[1])


def test_a_written_side_stands_and_pairs_are_mirrored():
    heavy = BODIES["arm_l"].replace(mass=9)
    rig = Rig(BODIES | {"arm_r": heavy}, {"shoulder_l": JOINT}, [("arm_l", "trunk"), ("arm_l", "arm_r")], MARKS)
    assert rig.bodies["arm_r"] == heavy
    assert rig.no_collide == (("arm_l", "trunk"), ("arm_l", "arm_r"), ("arm_r", "trunk"))


def test_a_mark_may_begin_a_name():
    rig = Rig(bodies={"LeftArm": BODIES["arm_l"]}, mirror={"from": "Left", "to": "Right"})
    assert list(rig.bodies) == ["LeftArm", "RightArm"]


@pytest.mark.parametrize(
    ("joints", "marks", "words"),
    [({"shoulder": JOINT}, MARKS, "hang loose"), ({}, {"from": ".L", "to": ".R"}, "no effect")],
)
def test_refused(joints, marks, words):
    with pytest.raises(DefinitionError, match=words):
        Rig(bodies=BODIES, joints=joints, mirror=marks)
