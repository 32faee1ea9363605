"""The joint types of a scene: what they resolve to, and what they refuse."""

import json
from math import inf, pi

import pytest

import rigsim
from rigsim import Body, DefinitionError, Scene, Sphere
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose

TURN = {"axis": (1, 2, 3), "angle": 0.7}
BODIES = {
    "a": Body(position=(1, 0, 2), rotation=TURN, shapes=[Sphere(0.1)]),
    "b": Body(position=(4, 0, 6), rotation={"axis": (0, 1, 0), "angle": -2.0}, shapes=[Sphere(0.1)]),
}
GIVEN = {
    "general": {"world_anchor_a": (1, 1, 1), "softness": {"frequency": 3}, "break_force": 10},
    "pivot": {"anchor": (0.3, 0.2, 0.1), "max_force": 5},
    "weld": {"anchor": (0, 0, 0), "enabled": False},
    "hinge": {"axis": (0, 2, 0), "limit": (-0.3, 7.0), "motor": {"speed": "90deg/s", "max_torque": 2}},
    "slider": {"axis": (1, 0, 1), "limit": (-1, 1), "motor": {"speed": 1, "max_force": 2}},
    "line": {"axis": (-1, 0, 0), "break_error": 0.1, "break_window": 0.1},
    "distance": {},
    "spring": {"stiffness": 200},
    "angle": {"axis_a": (0, 1, 0), "axis_b": (0, -1, 0), "ratio": -2, "break_error": 0.2},
    "motor": {"axis": (0, 1, 0), "speed": 3, "max_torque": 1},
    "pulley": {"fixed_a": (1, 0, 5), "fixed_b": (4, 0, 8), "ratio": 2},
}


def joint(kind, dimension="3d", **keys):
    given = {"type": kind, "body_a": "a", "body_b": "b"} | keys
    return Scene(dimension=dimension, bodies=BODIES, joints={"j": given}).joints["j"]


def pose_of(name):
    return Pose(BODIES[name].position, BODIES[name].rotation) if name in BODIES else Pose()


@pytest.mark.parametrize("dimension", ["2d", "3d"])
@pytest.mark.parametrize("kind", GIVEN)
def test_resolved_joints_load_back(kind, dimension):
    made = joint(kind, dimension, **GIVEN[kind])
    scene = Scene(dimension=dimension, bodies=BODIES, joints={"j": made})
    assert Scene.from_document(json.loads(json.dumps(scene.to_document()))) == scene
    assert rigsim.model.resolve_joint(made, pose_of, dimension) is made
    assert kind == made.TYPE
    assert not any(getattr(made, key) for key in made.SHORTHAND)


@pytest.mark.parametrize("kind", ["weld", "hinge", "slider", "motor"])
def test_frames_coincide_and_their_x_is_the_axis(kind):
    made = joint(kind, **GIVEN[kind])
    a, b = pose_of("a").frame_outward(made.rotation_a), pose_of("b").frame_outward(made.rotation_b)
    assert a == pytest.approx(b)
    if "axis" in GIVEN[kind]:
        assert g.rotate(a, g.X) == pytest.approx(g.unit(GIVEN[kind]["axis"]))


def test_lengths_default_to_the_present_ones():
    assert joint("distance").length == (5, 5)
    assert joint("distance", length=2).length == (2, 2)
    assert joint("spring", stiffness=1).rest_length == 5
    assert joint("pulley", **GIVEN["pulley"]).length == (0, 7)
    assert joint("pulley", **GIVEN["pulley"], length=("current", -1)).length == (7, 7)
    assert joint("pulley", fixed_body_a="b").ends == ("a", "b", "b", "world")


def test_two_dimensions_need_no_axis():
    made = joint("hinge", "2d", limit=(0, pi))
    assert g.rotate(pose_of("a").frame_outward(made.rotation_a), g.X) == pytest.approx(g.Y)


def test_custom_spells_infinity_for_json():
    made = rigsim.Custom(bodies=["a", "world"], expression="a.position.z - k", limit=(0, ".inf"), parameters={"k": 2})
    assert (made.limit, made.ends, dict(made.bodies)) == (((0, inf),), ("a", "world"), {"a": "a", "b": "world"})
    assert rigsim.Custom.from_document(json.loads(json.dumps(made.to_document(), allow_nan=False))) == made


@pytest.mark.parametrize(
    ("kind", "keys", "words"),
    [
        ("hing", {}, "Did you mean hinge"),
        ("hinge", {}, "axis: is missing. In 3D"),
        ("angle", {"axis_a": (0, 1, 0)}, "axis_b: is missing"),
        ("slider", {"dimension": "2d"}, "direction of travel"),
        ("slider", {"dimension": "2d", "axis": (1, 1, 0)}, "leaves the XZ plane"),
        ("hinge", {"dimension": "2d", "axis": (0, 0, 1)}, "turns about Y"),
        ("hinge", {"axis": (0, 0, 1), "rotation_a": TURN}, "`axis` sets it"),
        ("hinge", {"axis": (0, 0, 1), "motor": {"speed": 1, "max_force": 1}}, "Write max_torque"),
        ("slider", {"axis": (0, 0, 1), "motor": {"speed": "9deg/s"}}, "motor.speed"),
        ("distance", {"length": (0, 0)}, "use pivot"),
        ("distance", {"anchor": (1, 2, 3)}, "use pivot"),
        ("pivot", {"max_torque": 1}, "no effect"),
        ("pivot", {"anchor": (0, 0, 0), "world_anchor_a": (0, 0, 1)}, "`anchor` sets it"),
        ("spring", {"stiffness": 1, "softness": {"frequency": 1}}, "no effect"),
        ("spring", {"stiffness": 0}, "does nothing"),
        ("motor", {"axis": (0, 0, 1), "break_force": 1}, "only torque"),
        ("pulley", {"ratio": -1}, "ratio"),
        ("pulley", {"fixed_body_a": "a"}, "both ends of a segment"),
        ("pulley", {"fixed_body_b": "nobody"}, "fixed_body_b: this scene has no body"),
        ("pulley", {"length": (-1, 1)}, "the total is now"),
        ("general", {"max_force": 1, "drive": {"stiffness": 1}}, "cannot go with drive"),
    ],
)
def test_refusals(kind, keys, words):
    with pytest.raises(DefinitionError, match=words):
        joint(kind, **keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"gravity": (0, -9.81, 0)},
        {"bodies": {"a": BODIES["a"].replace(velocity=(0, 1, 0))}},
        {"bodies": {"a": BODIES["a"].replace(angular_velocity=(1, 0, 0))}},
        {"characters": {"c": {"rig": "humanoid", "rotation": TURN}}},
        {"bodies": BODIES, "timeline": [{"frame": 0, "body": "a", "impulse": (0, 1, 0)}]},
    ],
)
def test_two_dimensions_refuse_what_leaves_the_plane(keys):
    with pytest.raises(DefinitionError, match="leaves the XZ plane"):
        Scene(dimension="2d", **keys)


@pytest.mark.parametrize("keys", [{"type": "pivot"}, {"max_force": 1}])
def test_rigs_refuse_what_only_scenes_take(keys):
    with pytest.raises(DefinitionError, match="scene's joints"):
        rigsim.Rig(bodies=BODIES, joints={"j": {"body_a": "a", "body_b": "b"} | keys})
