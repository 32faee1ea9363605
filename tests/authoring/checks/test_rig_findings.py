"""Each finding, on a spoiled humanoid; and rigs as importers make them, which must pass."""

import random

import pytest

import rigsim
from rigsim.authoring.checks.symmetry import twins
from rigsim.maths import tuples as g

KNEE, HIP, ARM = "joints.knee_l", "joints.hip_l", "joints.shoulder_l"
HAND = 0.45 * 9.81 * 0.0841 * 0.9885  # N·m: weight, arm, and the sine of the 81° to which the wrist can lift it
APART = {f"{KNEE}.anchor": None, f"{KNEE}.anchor_b": [0, 0, -0.43]}
UNTURNED = {f"{KNEE}.twist_axis": None, f"{KNEE}.hinge_axis": None}
ENDS = {f"{KNEE}.anchor": None, f"{KNEE}.world_anchor_a": [0, 0.09, 0.5], f"{KNEE}.world_anchor_b": [0, 0.09, 0.47]}


def one(key, value, code, amount, also=None):
    return pytest.param((also or {}) | {key: value}, code, key, amount, id=f"{code}-{key}")


@pytest.mark.parametrize(
    ("edits", "code", "key", "amount"),
    [
        one(f"{KNEE}.anchor_b", [0, 0, -0.45], "anchor-gap", 0.02, APART),
        one(f"{KNEE}.anchor_a", [0.03, 0, 0], "anchor-gap", 0.03, APART),
        (ENDS, "anchor-gap", f"{KNEE}.world_anchor_b", 0.03),
        one(f"{KNEE}.linear.z", [0.01, 0.02], "outside-limit", 0.01, {f"{KNEE}.linear": {}}),
        one(f"{KNEE}.angular.swing_limit", ["10deg", "135deg"], "outside-limit", 10),
        one(f"{HIP}.ragdoll_angular.twist_limit", ["-50deg", "-7deg"], "outside-limit", 7),
        one(f"{HIP}.angular.swing_limit", {"y": ["20deg", "90deg"], "z": ["-9deg", "9deg"]}, "outside-limit", 20),
        one(f"{KNEE}.rotation_a", {"axis": [0, 0, 1], "angle": "25deg"}, "outside-limit", 25, UNTURNED),
        ({"bodies.toe_l.shapes.0.radius": 0.045}, "inside-ground", "bodies.toe_l.shapes[0]", 0.015),
        (
            {"bodies.shin_l.shapes.0.radius": 0.1, "bodies.shin_l.shapes.0.to": [0, 0, -0.2]},
            "overlap",
            "bodies.shin_l.shapes",
            0.02,
        ),
        one(f"{KNEE}.collide", True, "overlap", 0.097),
        one("bodies.head.inertia", [0.02, 0.02, 0.1], "impossible-inertia", 0.06),
        one("bodies.neck_1.mass", 0.01, "mass-ratio", 930),
        one("bodies.hand_l.mass", 0.003, "mass-ratio", 400),
        one("bodies.pelvis.mass", 10200, "mass-ratio", 1889),
        one("bodies.toe_l.density", 1, "mass-ratio", 3790, {"bodies.toe_l.mass": None}),
        one(f"{KNEE}.angular.swing_speed_limit", 0, "zero-speed-limit", 0),
        one(f"{HIP}.ragdoll_angular.twist_speed_limit", 0, "zero-speed-limit", 0),
        one(f"{KNEE}.angular.twist_speed_limit", 20, "unused-setting", 1),
        one(f"{KNEE}.break_window", 0.1, "unused-setting", 1),
        one(f"{ARM}.angular.swing_limit", "175deg", "twist-near-180", 175),
        one(f"{ARM}.angular.swing_limit", {"y": [0, "179deg"], "z": [0, "20deg"]}, "twist-near-180", 179),
        one(f"{ARM}.angular", {"swing": "free"}, "twist-near-180", 180),
        one("joints.wrist_l.drive.max_torque", 0.1, "weak-drive", HAND),
        one("joints.wrist_l.drive.stiffness", 0.1, "weak-drive", HAND),
        one(f"{KNEE}.angular.swing_limit", [0, "1.57deg"], "angle-unit", 1.57),
        one(f"{KNEE}.angular.swing_limit", ["-2deg", "2.4deg"], "angle-unit", 2.4),
        one(f"{KNEE}.angular.swing_limit", [0, "120rad"], "angle-unit", 120),
        one(f"{HIP}.angular.swing_limit", "0.785deg", "angle-unit", 0.785),
        one(f"{HIP}.angular.swing_limit.y", ["-0.3deg", "2.1deg"], "angle-unit", 2.1),
        one(f"{HIP}.angular.twist_limit", ["-20deg", "1.57deg"], "angle-unit", 1.57),
        ({"bodies.thigh_l.shapes.0.radius": 7.5}, "centimetres", "bodies.thigh_l.shapes", 15.38),
        ({"bodies.thigh_l.shapes.0.to": [0, 0, -40]}, "centimetres", "bodies.thigh_l.shapes", 40.13),
    ],
)
def test_a_slip_is_found_once_for_both_sides(draft, humanoid, edits, code, key, amount):
    assert len(draft(humanoid, edits).finds(code, key, amount)) == 1


@pytest.mark.parametrize(
    ("edits", "code", "key", "amount"),
    [
        one("bodies.thigh_r.mass", 6.9, "asymmetry", 3),
        ({"bodies.forearm_r.shapes.0.to": [0, -0.02, -0.1]}, "asymmetry", "bodies.forearm_r.shapes", 0.163),
        one("joints.knee_r.angular.swing_limit", ["-135deg", "2deg"], "asymmetry", 133),
        one("joints.ankle_r.angular.twist_limit", ["-30deg", "15deg"], "asymmetry", 15),
        one("joints.knee_r.angular", {"swing": "hinge"}, "asymmetry", 1),
        one("joints.hip_r.drive", {"stiffness": 150, "damping": 120, "max_torque": 350}, "asymmetry", 1350),
        one("joints.hip_r.drive", None, "asymmetry", 1500),
        (
            {"joints.ball_r.ragdoll_angular": None, "joints.ball_l.ragdoll_angular.swing_limit": ["-90deg", "25deg"]},
            "asymmetry",
            "joints.ball_r.ragdoll_angular",
            30,
        ),
    ],
)
def test_sides_that_disagree(draft, both_sides, edits, code, key, amount):
    draft(both_sides, edits).finds(code, key, amount)


def test_each_overlap_gets_a_pair_of_its_own(draft, humanoid):
    shapes = humanoid["bodies"]["hand_l"]["shapes"] + [{"type": "sphere", "radius": 0.09, "center": [0, -0.2, 0]}]
    spoiled = draft(humanoid, {"bodies.hand_l.shapes": shapes})
    findings = spoiled.check()
    assert {finding.suggested_value[0] for finding in findings} >= {"pelvis", "hand_l"}
    spoiled.finds("overlap", findings[0].key, findings[0].amount)


def test_a_misplaced_side(draft, humanoid):
    hand = rigsim.load_rig("humanoid").bodies["hand_r"].replace(position=(0.1, -0.31, 0.9)).to_document()
    draft(humanoid, {"bodies.hand_r": hand}).finds("asymmetry", "bodies.hand_r.position", 0.1)


def test_a_knee_whose_axis_is_reversed_bends_the_wrong_way(draft, humanoid):
    knee = humanoid["joints"]["knee_l"] | {"slot": 19, "body_a": "shin_r", "body_b": "thigh_r"}
    knee |= {"anchor": [0, -0.09, 0.5], "hinge_axis": [0, -1, 0]}
    draft(humanoid, {"joints.knee_r": knee}).finds("asymmetry", "joints.knee_r.angular.swing_limit", 133)


def test_a_mirrored_joint_is_blamed_where_it_was_written(draft, humanoid):
    hand = rigsim.load_rig("humanoid").bodies["hand_r"].replace(mass=25).to_document()
    spoiled = draft(humanoid, {"bodies.hand_r": hand})
    (finding,) = [each for each in spoiled.check() if each.code == "weak-drive" and "hand_r" in each.message]
    assert finding.key == "joints.wrist_l.drive.max_torque"
    assert spoiled.path.read_text().splitlines()[finding.line - 1].strip() == "max_torque: 15"


def scaled(value, factor, key=""):
    if isinstance(value, dict):
        return {name: scaled(item, factor, name) for name, item in value.items()}
    if isinstance(value, list):
        return [scaled(item, factor, key) for item in value]
    return (
        value * factor
        if key in ("position", "from", "to", "radius", "anchor", "offset") and value not in ("_l", "_r")
        else value
    )


def test_a_rig_in_centimetres_is_one_finding(draft, humanoid):
    huge = scaled(humanoid, 100)
    (finding,) = draft(huge).check()
    assert (finding.code, finding.key, finding.suggested_key) == ("centimetres", "bodies", ())
    assert draft(scaled(huge, finding.suggested_value)).check() == []


def test_a_clip_in_centimetres(draft):
    huge = scaled(rigsim.load_clip("walk").to_document(), 100)
    (finding,) = draft(huge).check()
    assert (finding.code, finding.amount) == ("centimetres", pytest.approx(120, rel=0.05))
    assert draft(scaled(huge, finding.suggested_value)).check() == []


@pytest.mark.parametrize("seed", range(3))
def test_a_measured_skeleton_without_drives_passes(seed):
    rig, noise = rigsim.load_rig("humanoid"), random.Random(seed).uniform
    bodies = {
        name: body.replace(
            position=g.add(body.position, (noise(-0.01, 0.01), 0, noise(0, 0.01))), mass=body.mass * noise(0.9, 1.1)
        )
        for name, body in rig.bodies.items()
    }
    joints = {
        name: rigsim.Joint(
            *joint.ends, anchor=bodies[joint.body_a].position, angular={"swing": "free", "twist": "free"}
        )
        for name, joint in rig.joints.items()
    }
    assert rigsim.check(rigsim.Rig(bodies=bodies, joints=joints, no_collide=rig.no_collide)) == []


@pytest.mark.parametrize(
    "edits",
    [
        {f"{KNEE}.angular.swing_limit": ["-1.5deg", "3deg"]},
        {f"{KNEE}.angular.swing_limit": ["-0.01rad", "0.01rad"]},
        {f"{KNEE}.angular.swing_limit": ["-720deg", "720deg"]},
        {f"{KNEE}.drive": {"damping": 5}},
        {"bodies.head.inertia": [0.0333, 0.0333, 0.0667]},
        APART | {f"{KNEE}.anchor_b": [0, 0, -0.45], f"{KNEE}.linear": {"z": [0, 0.05]}},
    ],
)
def test_what_is_unusual_but_sound_passes(draft, humanoid, edits):
    assert draft(humanoid, edits).check() == []


def test_sides_are_paired_by_the_usual_marks():
    pairs = [("leg_l", "leg_r"), ("thigh.L", "thigh.R"), ("rig:LeftArm", "rig:RightArm"), ("LHip", "RHip")]
    pairs += [("left_shin", "right_shin"), ("l_toe", "r_toe"), ("handL", "handR")]
    assert list(twins([name for pair in pairs for name in pair] + ["lock", "rock", "LEG", "REG"])) == pairs
