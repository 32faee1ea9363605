"""Definitions built in Python."""

import math
import pickle

import numpy as np
import pytest

from rigsim import errors, model
from rigsim.errors import DefinitionError, UnknownNameError, UsageError
from rigsim.maths import tuples as g
from rigsim.model import Angular, Body, Box, Capsule, Character, Joint, Linear, Rig, Scene, Sphere

BALL = Body(shapes=[Sphere(radius=0.1)])
PAIR = {"a": BALL, "b": BALL}
LINK = Joint(body_a="a", body_b="b")


def tied(a, b, **settings):
    bodies = {"ball": BALL, "post": Body(motion="static")}
    joint = Joint(body_a=a, body_b=b, **settings)
    return Scene(bodies=bodies, characters={"rider": Character(rig="humanoid")}, joints={"tie": joint})


@pytest.mark.parametrize(
    ("build", "key"),
    [
        (lambda: Sphere(), "radius"),
        (lambda: Sphere(radius=True), "radius"),
        (lambda: Sphere(radius=10**400), "radius"),
        (lambda: Sphere(radius=1, restitution=2), "restitution"),
        (lambda: Sphere(radius=1, colour="red"), "colour"),
        (lambda: Box(size=(1, 0, 1)), "size[1]"),
        (lambda: Body(), ""),
        (lambda: BALL.replace(position=(0, 1e39, 0)), "position[1]"),
        (lambda: BALL.replace(mass=1, density=1000), "density"),
        (lambda: BALL.replace(shapes=[Sphere(radius=1e5)]), "shapes"),
        (lambda: BALL.replace(motion="static", mass=1), "mass"),
        (lambda: BALL.replace(motion="static", velocity=(1, 0, 0)), "velocity"),
        (lambda: BALL.replace(inertia_rotation=(1, 0, 0, 0)), "inertia_rotation"),
        (lambda: Body(collide=False, shapes=[Sphere(radius=1, friction=1)]), "shapes[0].friction"),
        (lambda: Linear(x=(1, -1)), "x"),
        (lambda: Angular(swing="hinge", swing_limit=(0, 1)), "swing_limit"),
        (lambda: Angular(swing="cone", swing_limit=(0, 1)), "swing_limit"),
        (lambda: Angular(swing="cone", swing_limit=30), "swing_limit"),
        (lambda: Angular(swing="limited_hinge"), "swing_limit"),
        (lambda: Angular(twist="free", twist_limit=(0, 1)), "twist_limit"),
        (lambda: Angular(friction=1), "friction"),
        (lambda: Angular(swing=5), "swing"),
        (lambda: LINK.replace(anchor=(0, 0, 1), anchor_a=(0, 0, 0)), "anchor_a"),
        (lambda: LINK.replace(twist_axis=g.X, hinge_axis=(1, 1, 0)), "hinge_axis"),
        (lambda: Rig(bodies={}), "bodies"),
        (lambda: Rig(bodies={"world": BALL}), "bodies.world"),
        (lambda: Rig(bodies={"a": BALL.replace(velocity=g.X)}), "bodies.a.velocity"),
        (lambda: Rig(bodies=PAIR, joints={"7": LINK}), "joints.7"),
        (lambda: Rig(bodies=PAIR, joints={"j": LINK.replace(body_b="world")}), "joints.j.body_b"),
        (lambda: Rig(bodies=PAIR, joints={"j": LINK, "k": LINK.replace(slot=0)}), "joints.k.slot"),
        (lambda: Rig(bodies=PAIR, no_collide=[("a", "c")]), "no_collide[0][1]"),
        (lambda: Scene(bodies={"a.b": BALL}), "bodies.a.b"),
        (lambda: Scene(rigs={"spare": "humanoid"}), "rigs.spare"),
        (lambda: Scene(frames=1.5), "frames"),
        (lambda: tied("ball", "ball"), "joints.tie.body_b"),
        (lambda: tied("post", "world"), "joints.tie"),
        (lambda: tied("rider", "world"), "joints.tie.body_a"),
        (lambda: tied("rider.tail", "world"), "joints.tie.body_a"),
        (lambda: tied("ball", "world", slot=0), "joints.tie.slot"),
        (lambda: tied("ball", "world", ragdoll_angular=Angular()), "joints.tie.ragdoll_angular"),
        (lambda: Scene.from_document({"characters": {"c": {"rig": "humanoid"}}}), "characters.c.rig"),
        (lambda: Angular.from_document({"swing": "cone", "swing_limit": 0.5}), "swing_limit"),
    ],
)
def test_refused(build, key):
    with pytest.raises(DefinitionError) as caught:
        build()
    assert [problem.key for problem in caught.value.problems] == [key]


def test_numpy_values_and_file_spellings():
    capsule = Capsule(start=np.zeros(3, np.float32), end=[0, 0, np.int64(1)], radius=np.float32(0.5))
    assert capsule == Capsule(**{"from": g.ZERO, "to": g.Z, "radius": 0.5}) == Capsule(g.ZERO, g.Z, 0.5)
    assert {type(value) for value in (*capsule.start, *capsule.end, capsule.radius)} == {float}
    assert Angular(swing=2, swing_limit=("-200deg", 1)).swing_limit == (math.radians(-200), 1)
    assert Angular(twist=2, twist_speed_limit="90deg/s").twist_speed_limit == math.pi / 2
    assert Angular(swing="hinge", swing_speed_limit=0).swing_speed_limit == 0
    assert LINK.replace(linear_rotation_b="angular") == LINK


def test_euler_angles_turn_about_fixed_axes_in_order():
    rotation = BALL.replace(rotation={"euler": ["90deg", "90deg", 0], "order": "zxy"}).rotation
    assert g.rotate(rotation, g.X) == pytest.approx(g.Z)


def test_definitions_are_immutable():
    rig = Rig(bodies=PAIR)
    with pytest.raises(UsageError, match="replace"):
        BALL.mass = 3
    with pytest.raises(TypeError):
        rig.bodies["c"] = BALL
    with pytest.raises(UnknownNameError, match="Choose from a, b"):
        rig.bodies["c"]


def test_joints_are_numbered_and_put_in_slot_order():
    rig = Rig(bodies=PAIR, joints={"j": LINK.replace(slot=9), "k": LINK})
    assert [(name, joint.slot) for name, joint in rig.joints.items()] == [("k", 1), ("j", 9)]


@pytest.mark.parametrize(
    "axes", [{"twist_axis": (-2, 0, 0)}, {"hinge_axis": (1, 2, 3)}, {"twist_axis": (0, 1, 1), "hinge_axis": (0, 1, -1)}]
)
def test_shorthand_in_a_scene_is_in_world_space(axes):
    rider = Character(rig="humanoid", position=(1, 2, 3), rotation={"axis": (1, 2, 3), "angle": 1})
    joint = Joint(body_a="rider.head", body_b="world", anchor=(4, 5, 6), **axes)
    joint = Scene(characters={"rider": rider}, joints={"tie": joint}).joints["tie"]
    assert joint.anchor is joint.twist_axis is joint.hinge_axis is None
    in_rig = g.add(rider.rig.bodies["head"].position, joint.anchor_a)
    assert g.add(rider.position, g.rotate(rider.rotation, in_rig)) == pytest.approx(joint.anchor_b) == (4, 5, 6)
    assert g.multiply(rider.rotation, joint.rotation_a) == pytest.approx(joint.rotation_b)
    for key, axis in axes.items():
        assert g.rotate(joint.rotation_b, g.X if key == "twist_axis" else g.Y) == pytest.approx(g.unit(axis))


def test_every_field_is_described():
    classes = [item for item in vars(model).values() if isinstance(item, type) and issubclass(item, model.Model)]
    fields = [field for item in classes for field in item.model_fields.values()]
    assert fields and all(field.description for field in fields)


@pytest.mark.parametrize("kind", [errors.RigsimError, *errors.RigsimError.__subclasses__(), errors.RigsimWarning])
def test_errors_pickle_and_print_cleanly(kind):
    copy = pickle.loads(pickle.dumps(kind("No such thing.")))
    assert (type(copy), str(copy)) == (kind, "No such thing.")
