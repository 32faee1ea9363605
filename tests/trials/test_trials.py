"""Expectations, the standard trials, and `rigsim test`."""

import json
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from builders import ball, block, rod
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.trials.run import varied
from rigsim.trials.standard import standard_trials

HUMANOID = rigsim.load_rig("humanoid")
SCENE = """format: scene/1
ground: true
frames: 120
characters: {rider: {rig: humanoid, position: [0, 0, 1], rotation: {euler: [10deg, 20deg, 0]}}}
expect:
"""


def lightened(prefix, factor):
    bodies = {n: b.replace(mass=b.mass / factor) if n.startswith(prefix) else b for n, b in HUMANOID.bodies.items()}
    return HUMANOID.replace(bodies=bodies)


def rejointed(change, prefix=""):
    joints = {n: j.replace(**change(j)) if n.startswith(prefix) else j for n, j in HUMANOID.joints.items()}
    return HUMANOID.replace(joints=joints)


def weak_shoulder():
    return rejointed(lambda joint: {"drive": joint.drive.replace(max_torque=2)}, "shoulder_l")


def failures(report):
    return {
        (trial.name, check.expectation.measure): check.worst.where
        for trial in report.trials
        for check in trial.checks
        if not check.passed
    }


@pytest.fixture
def cli(cli):
    return partial(cli, "test")


def write(*entries, name="fall.yaml", scene=SCENE):
    Path(name).write_text(scene + "".join(f"  - {entry}\n" for entry in entries), encoding="utf-8")
    return name


def test_the_humanoid_passes_with_room_to_spare():
    report = rigsim.run_trials("humanoid", variations=8)
    assert [trial.name for trial in report.trials][:5] == ["drop", "stairs", "shove", "hang", "hold"]
    assert {trial.status for trial in report.trials} == {"passed"}
    checks = [check for trial in report.trials for check in trial.checks if check.expectation.max is not None]
    assert all(check.worst.value <= 0.7 * check.expectation.max for check in checks)


def test_a_weak_drive_fails_only_the_poses():
    found = failures(rigsim.run_trials(weak_shoulder()))
    assert found == {(name, "tracking_error"): "rig.shoulder_l" for name in ("hold", "hold t_pose", "hold crouch")}


def test_a_light_hand_fails_only_the_hang():
    found = failures(rigsim.run_trials(lightened("hand", 20)))
    assert list(found) == [("hang", "substeps")]


def test_a_neck_that_no_count_of_substeps_holds_is_named():
    found = failures(rigsim.run_trials(lightened("neck", 3000)))
    assert "neck" in found["stairs", "misses"]


def test_a_brittle_joint_breaks_in_the_hang():
    found = failures(rigsim.run_trials(rejointed(lambda joint: {"break_force": 300}, "elbow_l")))
    assert found["hang", "broken_joints"] == "rig.elbow_l"


def test_undamped_drives_shiver():
    def undamped(joint):
        return {"drive": joint.drive.replace(damping=0), "angular": joint.angular.replace(friction=0, damping=0)}

    assert ("hold", "jitter") in failures(rigsim.run_trials(rejointed(undamped)))


@pytest.mark.parametrize("size", [0.25, 3])
def test_the_trials_scale_with_the_rig(size):
    powers = dict.fromkeys(["position", "from", "to", "radius", "anchor_a", "anchor_b", "offset"], 1)
    powers |= {"mass": 3, "friction": 4, "stiffness": 4, "max_torque": 4, "damping": 4.5}

    def scaled(value, power=0):
        if isinstance(value, dict):
            return {key: scaled(item, powers.get(key, 0)) for key, item in value.items()}
        if isinstance(value, list):
            return [scaled(item, power) for item in value]
        return value * size**power if power else value

    report = rigsim.run_trials(rigsim.Rig.from_document(scaled(HUMANOID.to_document())))
    assert report.passed
    assert report.trials[0].scenes[0].characters["rig"].position[2] == pytest.approx(0.9 * size, rel=0.15)


def test_a_trial_that_cannot_apply_says_why():
    joint = {"body_a": "arm", "body_b": "base", "anchor": (0.15, 0, 0.1), "angular": {"swing": "hinge", "damping": 1}}
    bodies = {"base": block((0.2, 0.2, 0.2), (0, 0, 0.1)), "arm": rod(position=(0.4, 0, 0.1))}
    for rig, skipped in (
        (rigsim.Rig(bodies={"ball": ball()}), {"hang": "no joints", "hold": "no drives", "assisted": "no drives"}),
        (
            rigsim.Rig(bodies, {"j": joint}),
            dict.fromkeys(("drop", "stairs", "hang", "assisted"), "static") | {"hold": "drives"},
        ),
        ("skateboard", {}),
    ):
        skipped |= dict.fromkeys(("balance", "brace", "get_up"), "lacks the slots hip_l")
        report = rigsim.run_trials(rig)
        notes = {trial.name: trial.note for trial in report.trials if trial.status == "skipped"}
        assert report.passed
        assert notes.keys() == skipped.keys()
        assert all(word in notes[name] and notes[name] in str(report) for name, word in skipped.items())
    with pytest.raises(rigsim.UsageError, match="no dynamic body"):
        rigsim.run_trials(rigsim.Rig(bodies={"base": bodies["base"]}))


def test_a_comparison_tells_what_changed_beyond_the_spread():
    characters = {"a": {"rig": "humanoid", "mode": "normal", "pose": "t_pose", "root": "follow"}}
    expect = [
        {"measure": "tracking_error", "max": 0.2},
        {"measure": "position", "body": "a.hand_l", "axis": "z", "min": 1.3},
        {"measure": "broken_joints", "max": 0},
    ]
    scene = rigsim.Scene(frames=40, characters=characters, expect=expect)
    weak = scene.replace(characters={"a": characters["a"] | {"rig": weak_shoulder()}})

    def changes(scene, other):
        return [check.change for check in rigsim.run_trials(scene, against=other, variations=8).trials[0].checks]

    assert changes(scene, weak_shoulder()) == ["better", "better", "same"]
    assert changes(weak, "humanoid") == ["worse", "worse", "same"]


def test_chaos_alone_is_no_change(cli):
    name = write("{measure: joint_gap, max: 0.03}", "{measure: joint_force, max: 1e5}")
    (trial,) = rigsim.run_trials(name, against=lightened("hand", 1.01)).trials
    assert [check.change for check in trial.checks] == ["same", "same"]
    assert trial.checks[0].readings != trial.checks[0].against


def test_variations_depend_only_on_the_seed(cli):
    name = write("{measure: joint_gap, max: 0.0025}")

    def check(*options):
        return json.loads(cli(name, "--json", *options)[1])["files"][0]["trials"][0]["checks"][0]

    many = check("--variations", 12, "--seed", 3)
    assert len(set(many["values"])) == 12
    assert 0 < many["pass_rate"] == sum(value <= 0.0025 for value in many["values"]) / 12 < 1
    assert many["worst"]["value"] == max(many["values"]) == many["values"][many["worst"]["variation"]]
    assert check("--variations", 4, "--seed", 3, "--threads", 2)["values"] == many["values"][:4]
    assert check()["values"] == many["values"][:1] == check("--variations", 2)["values"][:1]
    assert check("--variations", 2)["values"] != many["values"][:2]


def test_a_flat_scene_is_varied_in_its_plane():
    scene = varied(rigsim.Scene(dimension="2d", bodies={"ball": ball()}), 0, 1)
    assert rigsim.Scene.from_document(scene.to_document()).bodies["ball"].velocity[0] != 0


def test_a_failure_is_named_recorded_and_reported(cli):
    name = write(
        "{measure: limit_excess, slot: knee_l, max: 30deg}",
        "{measure: joint_gap, max: 0.001}",
        "{measure: settle_time, frames: [0, 20], max: 4}",
        name="<a&b>.yaml",
    )
    status, out, _ = cli(name, "--junit", "out.xml", "--record-failures", "failed/new", "--variations", 3)
    assert status == 1
    assert "never" in out
    worst = json.loads(cli(name, "--json", "--variations", 3)[1])["files"][0]["trials"][0]["checks"][1]["worst"]
    place = f"{worst['where']}, frame {worst['frame']}, variation {worst['variation']}"
    root = ElementTree.parse("out.xml").getroot()
    assert (root.get("tests"), root.get("failures"), root[0].get("name")) == ("3", "2", name)
    assert place in out
    assert place in root.find(".//failure").get("message")
    recording = rigsim.Recording(f"failed/new/_a_b_-{worst['variation']}.rigrec")
    world = rigsim.World(recording.scene)
    world.step(worst["frame"])
    rider = world.characters["rider"]
    assert rider.measure().gap[rider.slots[worst["where"].partition(".")[2]].index] == worst["value"]


def test_a_pass_leaves_no_recording(cli):
    status, out, _ = cli(write("{measure: position, axis: z, min: 0, max: 0.3}"), "--record-failures", "failed")
    assert (status, out.splitlines()[0]) == (0, "fall.yaml: 1 passed")
    assert not Path("failed").exists()


def test_a_run_that_blows_up_fails(cli):
    scene = """format: scene/1
bodies: {bomb: {mass: 1e-6, shapes: [{type: sphere, radius: 0.1}]}}
timeline: [{frame: 3, body: bomb, impulse: [1e12, 1e12, 0]}]
expect:
"""
    status, out, _ = cli(write("{measure: jitter, min: 0}", scene=scene), "--junit", "o.xml", "--record-failures", ".")
    assert status == 1
    assert "bomb stopped being finite in frame 4" in out
    assert ElementTree.parse("o.xml").getroot().get("errors") == "1"
    assert Path("fall.rigrec").exists()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{measure: joint_gaps, max: 1}", "6:15: expect[0].measure: joint_gaps is not allowed here. Did you mean"),
        ("{measure: limit_excess, max: 3}", "Write 3deg or 3rad"),
        ("{measure: joint_gap, max: 3deg}", "3deg is not a number"),
        ("{measure: joint_gap}", "expects nothing"),
        ("{measure: joint_gap, min: 2, max: 1}", "nothing can pass"),
        ("{measure: joint_gap, slot: knee, max: 1}", "Did you mean knee_"),
        ("{measure: joint_gap, body: rider.head, max: 1}", "cannot narrow joint_gap"),
        ("{measure: jitter, body: rider.haed, max: 1}", "Did you mean head?"),
        ("{measure: jitter, character: ridr, max: 1}", "Did you mean rider?"),
        ("{measure: joint_force, joint: rope, max: 1}", "no joint named rope"),
        ("{measure: position, max: 1}", "axis: is missing"),
        ("{measure: jitter, statistic: p101, max: 1}", "out of range"),
        ("{measure: jitter, frames: [9, 3], max: 1}", "holds no frame"),
        ("{measure: jitter, frames: [9, 121], max: 1}", "6:31: expect[0].frames: needs frame 121, but the run has 120"),
    ],
)
def test_a_bad_expectation_is_refused(cli, entry, message):
    status, out, err = cli("skateboard", write(entry), "--junit", "out.xml")
    assert (status, out, Path("out.xml").exists()) == (2, "", False)
    assert message in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["drop"], "nothing to test"),
        (["--variations", 0], "out of range"),
        (["--seed", 1], "chooses among variations"),
        (["--against", "humanoid", "--variations", 2], "8 or more"),
        (["--against", "skateboard"], "does not fit this scene"),
        (["--junit", "fall.yaml"], "is an input"),
        (["--record-failures", "fall.yaml/more"], "a file is in the way"),
    ],
)
def test_bad_options_are_refused(cli, options, message):
    status, out, err = cli(write("{measure: joint_gap, slot: knee_l, max: 1}"), *options)
    assert (status, out) == (2, "")
    assert message in err


def test_expectations_survive_a_document_and_are_no_part_of_the_state():
    drop = rigsim.load_scene("drop")
    scene = drop.replace(expect=[rigsim.Expectation("limit_excess", frames=(5, "end"), statistic="p99.5", max=0.1)])
    assert rigsim.Scene.from_document(json.loads(json.dumps(scene.to_document()))) == scene
    assert scene.expect[0].label == "limit_excess:p99.5:5-end"
    assert rigsim.World(scene).snapshot() == rigsim.World(drop).snapshot()


def test_a_report_is_true_only_if_it_passed():
    def report(most):
        expect = [rigsim.Expectation("position", axis="z", max=most)]
        return rigsim.run_trials(rigsim.load_scene("drop").replace(frames=2, expect=expect))

    assert report(10) and not report(0)


def test_a_turned_hull_starts_on_the_floor_and_not_on_the_box_round_it():
    corners = np.r_[np.eye(3), -np.eye(3)] * (0.1, 0.2, 0.3)
    turn = Rotation.from_euler("xy", (40, 30), degrees=True)
    gem = rigsim.Body(position=(1, 2, 3), rotation=turn.as_quat(), shapes=[rigsim.Hull(points=corners)])
    shove = next(trial for trial in standard_trials(rigsim.Rig(bodies={"gem": gem})) if trial.name == "shove")
    (character,) = shove.scene.characters.values()
    assert character.position[2] + 3 + turn.apply(corners)[:, 2].min() == pytest.approx(0, abs=1e-12)
