"""Knees, elbows and hips, whichever way a humanoid faces and however it holds its arms."""

import pytest
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.model.characters.kinematics import start_poses

HUMANOID = rigsim.load_rig("humanoid")
CODES = ("wrong-bend", "hips-coincide")
RAISED = {"joints": {"shoulder_l": {"z": "-35deg"}, "shoulder_r": {"z": "35deg"}}}


def found(rig):
    return {(f.code, f.key.split(".")[1]) for f in rigsim.check(rig) if f.code in CODES}


def resting(rig, pose, euler):
    turn = Rotation.from_euler("xyz", euler, degrees=True).as_quat().tolist()
    poses = start_poses(rigsim.Character(rig, pose=pose, rotation=turn), rig.joints)
    return rig.replace(bodies={name: body.replace(**poses[name]._asdict()) for name, body in rig.bodies.items()})


def reversed_at(rig, *names):
    def turned(block):
        return block.replace(swing_limit=(-block.swing_limit[1], -block.swing_limit[0]))

    joints = {n: j.replace(angular=turned(j.angular)) if n in names else j for n, j in rig.joints.items()}
    return rig.replace(joints=joints)


def without(rig, *stems):
    bodies = {name: body for name, body in rig.bodies.items() if not name.startswith(stems)}
    return rigsim.Rig(bodies, {name: joint for name, joint in rig.joints.items() if joint.body_a in bodies})


@pytest.mark.parametrize("euler", [(0, 0, 0), (0, 0, 180), (90, 0, 70)])
@pytest.mark.parametrize("pose", ["rest", "t_pose", RAISED, "crouch"])
def test_only_reversed_joints_are_found(pose, euler):
    rig = resting(HUMANOID, pose, euler)
    for figure in (rig, without(rig, "foot", "toe", "hand")):
        for names in ((), ("knee_l", "knee_r"), ("elbow_l", "elbow_r"), ("knee_l", "elbow_l")):
            assert found(reversed_at(figure, *names)) == {("wrong-bend", name) for name in names}


def test_a_reversed_axis_is_found_and_mended(draft, humanoid):
    edits = {"joints.knee_l.hinge_axis": [0, -1, 0]}
    draft(humanoid, edits).finds("wrong-bend", "joints.knee_l.angular.swing_limit", 135)


def test_one_reversed_side_is_not_blamed_on_the_other(draft, both_sides):
    edits = {"joints.knee_l.angular.swing_limit": ["-135deg", "2deg"]}
    draft(both_sides, edits).finds("wrong-bend", "joints.knee_l.angular.swing_limit", 135)


def test_a_reversed_cone_is_found_in_ragdoll_mode_alone(draft, humanoid):
    cone = {"swing": "cone", "swing_limit": {"y": ["-140deg", "5deg"], "z": ["-9deg", "9deg"]}}
    edits = {"joints.elbow_l.ragdoll_angular": cone}
    draft(humanoid, edits).finds("wrong-bend", "joints.elbow_l.ragdoll_angular.swing_limit", 140)


def test_a_knee_that_bends_sideways(draft, humanoid):
    (finding,) = draft(humanoid, {"joints.knee_l.hinge_axis": [1, 0, 0]}).check()
    assert (finding.code, finding.key, finding.amount) == ("wrong-bend", "joints.knee_l", 90)


def test_hips_that_coincide(draft, humanoid):
    (finding,) = draft(humanoid, {"joints.hip_l.anchor": [0, 0.005, 0.93]}).check()
    assert (finding.code, finding.key, finding.amount) == ("hips-coincide", "joints.hip_l", 0.01)


def test_other_creatures_may_bend_as_they_like():
    bird = reversed_at(HUMANOID, "knee_l", "knee_r")
    assert not found(without(bird, "head", "forearm", "hand"))
    assert not found(resting(bird, {"joints": {"hip_l": "90deg", "hip_r": "90deg"}}, (0, 90, 0)))
