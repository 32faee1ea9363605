"""The bundled humanoid is the figure that the docs describe."""

import pytest

from rigsim.maths import tuples as g
from rigsim.model import Cone, load_rig, mass_frame

RIG = load_rig("humanoid")
ARM = {"collar": "clavicle", "shoulder": "upper_arm", "elbow": "forearm", "wrist": "hand"}
LEG = {"hip": "thigh", "knee": "shin", "ankle": "foot", "ball": "toe"}
SPINE = {"lumbar": "spine_1", "thoracic": "spine_2", "sternal": "chest"}
NECK = {"neck_base": "neck_1", "neck_mid": "neck_2", "skull": "head"}


def test_slots():
    limbs = [(f"{j}_{side}", f"{b}_{side}") for limb in (ARM, LEG) for side in "lr" for j, b in limb.items()]
    assert [(name, joint.body_a) for name, joint in RIG.joints.items()] == [*(SPINE | NECK).items(), *limbs]
    assert [joint.slot for joint in RIG.joints.values()] == list(range(22))
    assert len(RIG.bodies) == 23


def test_mass_and_height():
    assert sum(mass_frame(body).mass for body in RIG.bodies.values()) == pytest.approx(75)
    heights = [
        body.position[2] + end[2] + sign * shape.radius
        for body in RIG.bodies.values()
        for shape in body.shapes
        for end in (shape.start, shape.end)
        for sign in (-1, 1)
    ]
    assert (min(heights), max(heights)) == pytest.approx((0, 1.8))


def ranges(angular):
    limit = angular.swing_limit
    return [limit.y, limit.z, angular.twist_limit] if isinstance(limit, Cone) else [limit]


@pytest.mark.parametrize("name", RIG.joints)
def test_joint(name):
    joint = RIG.joints[name]
    a, b = RIG.bodies[joint.body_a], RIG.bodies[joint.body_b]
    assert g.add(a.position, joint.anchor_a) == pytest.approx(g.add(b.position, joint.anchor_b))
    assert abs(g.multiply(g.conjugate(joint.rotation_b), joint.linear_rotation_b)[3]) < 0.9
    for (low, high), (limp_low, limp_high) in zip(ranges(joint.angular), ranges(joint.ragdoll_angular), strict=True):
        assert limp_low < low < 0 < high < limp_high


@pytest.mark.parametrize(("name", "forward"), [("elbow", 1), ("shoulder", 1), ("hip", 1), ("knee", -1)])
@pytest.mark.parametrize("side", "lr")
def test_limbs_bend_the_human_way(name, forward, side):
    joint = RIG.joints[f"{name}_{side}"]
    bent = g.multiply(joint.rotation_b, g.from_axis_angle(g.Y, ranges(joint.angular)[0][1]))
    assert forward * g.rotate(bent, g.X)[0] > 0.5
