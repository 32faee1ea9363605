"""What a path sets, and what values mean."""

import math
import statistics

import numpy as np
import pytest

import rigsim
from rigsim.sweeps.paths import Template
from rigsim.sweeps.plan import Plan
from rigsim.sweeps.values import read_axis

DROP = rigsim.load_scene("drop")
RIG = DROP.characters["rider"].rig
PROPS = rigsim.Scene(
    bodies={"ball": {"mass": 2, "shapes": [{"type": "capsule", "from": [0, 0, 0], "to": [0, 0, 1], "radius": 0.1}]}},
    characters={"a": {"rig": {"bodies": {"thigh.R": {"shapes": [{"type": "sphere", "radius": 0.1}]}}}}},
    joints={"pin": {"type": "hinge", "body_a": "ball", "body_b": "world", "anchor": [0, 0, 1], "axis": [0, 1, 0]}},
    timeline=[{"frame": 5, "body": "ball", "impulse": [1, 0, 0]}],
)


def variant(scene, settings):
    return Template(scene, list(settings)).fill(list(settings.values()), {})


@pytest.mark.parametrize("path", ["characters.rider.position.z", "rider.position[2]", "rider.position.2"])
def test_a_component_changes_alone_and_the_rig_is_shared(path):
    scene = variant(DROP, {path: "3"})
    assert scene == DROP.replace(characters={"rider": DROP.characters["rider"].replace(position=(0, 0, 3))})
    assert scene.characters["rider"].rig is RIG


def test_an_euler_angle_keeps_the_others():
    found = variant(DROP, {"rider.rotation.euler.y": "50deg"}).characters["rider"].rotation
    assert found == pytest.approx(rigsim.Character(RIG, rotation={"euler": ["10deg", "50deg", 0]}).rotation, abs=1e-14)


@pytest.mark.parametrize("slot", ["knee_l", "15"])
def test_an_override_is_made_from_the_native_joint(slot):
    settings = {f"rider.overrides.{slot}.anchor_b.x": 0.01, "rider.overrides.knee_l.angular.swing_limit.max": "30deg"}
    native = RIG.joints["knee_l"]
    limp = native.ragdoll_angular or native.angular
    assert variant(DROP, settings).characters["rider"].overrides == {
        "knee_l": rigsim.Override(
            anchor_b=(0.01, *native.anchor_b[1:]),
            angular_source="authored",
            angular=limp.replace(swing_limit=(limp.swing_limit[0], "30deg")),
        )
    }


def test_an_override_written_by_number_is_edited():
    scene = DROP.replace(characters={"rider": rigsim.Character(RIG, overrides={15: {"collide": True}})})
    found = variant(scene, {"rider.overrides.knee_l.break_force": "9"}).characters["rider"].overrides
    assert found == {"15": rigsim.Override(collide=True, break_force=9)}


def test_a_pattern_sets_both_sides_and_equal_rigs_are_shared():
    template, rigs = Template(DROP, ["rider.rig.joints.knee_*.drive.stiffness", "friction"]), {}
    first, second = (template.fill(["7", friction], rigs).characters["rider"].rig for friction in ("0.1", "0.2"))
    assert first is second
    assert [name for name in RIG.joints if first.joints[name] is not RIG.joints[name]] == ["knee_l", "knee_r"]
    assert first.joints["knee_r"].drive == RIG.joints["knee_r"].drive.replace(stiffness=7)


def test_shapes_joints_dotted_names_and_the_timeline():
    settings = {
        "ball.shapes[0].to.z": 2,
        "ball.density": 500,
        "a.rig.bodies.thigh.R.mass": 3,
        "pin.anchor": [0, 0, 2],
        "pin.softness.frequency": 4,
        "timeline[0].impulse.y": 6,
    }
    scene = variant(PROPS, settings)
    ball, pin = scene.bodies["ball"], scene.joints["pin"]
    assert (ball.shapes[0].end, ball.mass, ball.density) == ((0, 0, 2), None, 500)
    assert (type(pin), pin.anchor_b, pin.softness.frequency) == (rigsim.Hinge, (0, 0, 2), 4)
    assert (scene.characters["a"].rig.bodies["thigh.R"].mass, scene.timeline[0].impulse) == (3, (1, 6, 0))


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["fricton"], "Did you mean friction"),
        (["rider.position.w"], "Choose from x, y, z"),
        (["rider.overrides.22.enabled"], "out of range"),
        (["rider.overrides.knee.enabled"], "no joint named knee"),
        (["rider.overrides.knee_l.drive.stifness"], "Did you mean stiffness"),
        (["rider.rig.joints.tail_*.collide"], "matches"),
        (["rider.rotation.x"], "euler.x"),
        (["friction.x"], "one value"),
        (["timeline[0].frame"], "empty"),
        (["rider..position"], "not a path"),
        (["rider.position", "rider.position.z"], "sets this too"),
        (["rider.overrides.15.enabled", "rider.overrides.knee_l.enabled"], "sets this too"),
        (["rider.rotation.angle", "rider.rotation.euler.x"], "sets this too"),
    ],
)
def test_paths_that_cannot_be(paths, message):
    with pytest.raises(rigsim.UsageError, match=message):
        Template(DROP, paths)


@pytest.mark.parametrize(
    ("given", "values", "unit"),
    [
        ("0:0.4:5", ["0", "0.1", "0.2", "0.3", "0.4"], ""),
        ("-30deg:0:3", ["-30deg", "-15deg", "0deg"], "deg"),
        ("0, 90deg/s", ["0", "90deg/s"], "deg/s"),
        ("[0,0,1],{a: 1},null", [["0", "0", "1"], {"a": "1"}, None], None),
        ("../a.yaml", ["../a.yaml"], None),
        (np.array([[0, 1], [2, 3]]), [[0, 1], [2, 3]], None),
        (0.5, [0.5], ""),
    ],
)
def test_values(given, values, unit):
    axis = read_axis("p", given)
    assert (axis.values, axis.unit) == (values, unit)


@pytest.mark.parametrize(
    "given",
    ["", "0:1", "0..1", "0:1:0.1", "1:2deg:3", "1,,2", "[1", "gauss(0,1)", "uniform(2,1)", "loguniform(0,1)", {1}],
)
def test_values_that_cannot_be(given):
    with pytest.raises(rigsim.UsageError, match=r"^p: "):
        read_axis("p", given)


def test_distributions_have_their_shapes():
    def drawn(text):
        axis = read_axis("p", text)
        return [float(axis.draw(str(key))) for key in range(2000)]

    normal = statistics.NormalDist(1, 2)
    for shares in (
        [(value - 2) / 3 for value in drawn("uniform(2, 5)")],
        [math.log10(value) / 3 for value in drawn("loguniform(1, 1000)")],
        [normal.cdf(value) for value in drawn("normal(1, 2)")],
    ):
        assert np.abs(np.sort(shares) - np.linspace(0, 1, 2000)).max() < 0.04


def test_a_sample_depends_only_on_its_seed_row_and_path():
    settings = [("friction", "uniform(0,1)"), ("rider.velocity.x", "normal(0,2)"), ("rate", "loguniform(30,240)")]
    values = Plan(DROP, settings, samples=5, seed=1).values(3)
    assert values == ["0.43746082664337393", "2.0695730586333467", "141.24132911421287"]
    assert Plan(DROP, settings[:0:-1], samples=900, seed=1).values(3) == values[:0:-1]
    assert not set(Plan(DROP, settings, samples=5, seed=2).values(3)) & set(values)
