"""A figure is measured in its bind pose, and its bones are judged by where they are as well as by their names."""

import warnings

import numpy as np
import pytest
from exchange.puppets import boxes, chain, degrees, glb, person, playing, turn
from scipy.spatial.transform import Rotation

import rigsim

SIDES = (("Left", 1), ("Right", -1))
POSE = {"Head": turn(y=80), "LeftFoot": turn(x=50), "Spine": turn(z=30), "RightArm": turn(y=60), "Hips": turn(x=20)}
STILL = [(name, "rotation", [0, 1], [turn()] * 2) for name in person()]


def mapped(rig):
    return {body: entry.bone for body, entry in rig.skeleton.bones.items()}


def positions(rig):
    return np.array([body.position for body in rig.bodies.values()])


def test_the_pose_that_nodes_were_saved_in_changes_nothing():
    bones, saved = person(), {name: {"rotation": rotation} for name, rotation in POSE.items()}
    plain = rigsim.import_rig(glb(bones, STILL, boxes(bones), path="plain.glb"))
    posed = rigsim.import_rig(glb(bones, STILL, boxes(bones), saved=saved))
    assert positions(posed) == pytest.approx(positions(plain), abs=2e-4)
    world = playing("humanoid", "puppet.glb")
    assert max(degrees(world.bodies[f"c.{body}"].rotation) for body in ("pelvis", "chest", "head", "foot_l")) < 1


def test_a_file_with_only_a_clip_takes_the_bind_pose_of_the_rig_that_plays_it():
    rig = rigsim.import_rig(glb(person(), skin=boxes(person()), path="skin.glb"))
    clip = glb(person(), STILL, saved={name: {"rotation": POSE[name]} for name in ("Head", "LeftFoot")})
    assert max(degrees(playing(rig, clip).bodies[f"c.{body}"].rotation) for body in ("head", "foot_l")) < 1
    assert degrees(playing("humanoid", clip).bodies["c.foot_l"].rotation) < 1


def test_a_scale_that_is_part_of_the_saved_pose_is_not_measured():
    tracks, saved = [("LeftUpLeg", "scale", [0, 1], [(1, 1, 1)] * 2)], {"LeftUpLeg": {"scale": [1, 1.25, 1]}}
    rig = rigsim.import_rig(glb(person(), tracks, boxes(person()), saved=saved))
    assert rig.bodies["foot_l"].position[2] == pytest.approx(rig.bodies["foot_r"].position[2], abs=1e-4)


def test_forward_is_the_way_that_a_files_clips_face():
    rig = rigsim.import_rig(glb(person(), [("Hips", "rotation", [0, 1], [turn(y=90)] * 2)], boxes(person())))
    assert Rotation.from_quat(rig.skeleton.rotation).apply((1, 0, 0)) == pytest.approx((1, 0, 0), abs=1e-6)


def test_an_uneven_scale_stretches_along_the_armatures_own_axes():
    bones = {"Armature": (None, (0, 0, 0))} | person() | {"Hips": ("Armature", (0, 0, 0.95))}
    saved = {"Armature": {"scale": [1, 1, 1.1], "rotation": turn(x=-90)}, "Hips": {"rotation": turn(x=90)}}
    at = {
        name: np.array(body.position)
        for name, body in rigsim.import_rig(glb(bones, STILL[1:], saved=saved)).bodies.items()
    }
    assert np.linalg.norm(at["thigh_l"] - at["shin_l"]) == pytest.approx(1.1 * 0.43, abs=1e-4)
    assert np.linalg.norm(at["upper_arm_l"] - at["forearm_l"]) == pytest.approx(0.29, abs=1e-4)


@pytest.mark.parametrize("helper", ["__{}UpLeg", "{}Thigh", "{}Pivot"])
@pytest.mark.parametrize("aside", [0, 0.04])
def test_a_helper_that_carries_a_thigh_is_no_thigh(helper, aside):
    bones = person()
    for side, sign in SIDES:
        bones |= chain("Hips", {helper.format(side): (aside * sign, 0.02, 0), f"{side}UpLeg": (0.08 * sign, -0.05, 0)})
    assert mapped(rigsim.import_rig(glb(bones, skin={})))["thigh_r"] == "RightUpLeg"


@pytest.mark.parametrize("holder", ["Root", "Feet", "Hips", None])
@pytest.mark.parametrize("foot", ["{}Foot", "{}Shoe"])
def test_feet_that_are_ik_targets_belong_to_the_legs(foot, holder):
    bones = chain(None, {"Root": (0, 0, 0), "Feet": (0, 0, 0)}) | person() | {"Hips": ("Root", (0, 0.95, 0))}
    bones = {name: own for name, own in bones.items() if "Foot" not in name and "Toe" not in name}
    for side, sign in SIDES:
        bones |= chain(
            holder,
            {foot.format(side): (0.1 * sign, 0.08 - 0.95 * (holder == "Hips"), 0), f"{side}Tip": (0, -0.06, 0.15)},
        )
        bones[f"{side}KneePole"] = ("Root", (0.1 * sign, 0.5, 0.5))
    found = mapped(rigsim.import_rig(glb(bones, skin={})))
    assert [found["foot_l"], found["foot_r"]] == [foot.format("Left"), foot.format("Right")]


def test_an_arm_with_no_hand_is_no_neck():
    bones = chain(None, {"n0": (0, 0.92, 0), "n1": (0, 0.12, 0), "n2": (0, 0.52, 0)})
    for a, x in (("a", 1), ("b", -1)):
        leg = [(0.13 * x, -0.03, 0), (0, -0.38, 0.01), (0, -0.4, -0.02), (0, -0.08, 0.11)]
        bones |= chain("n0", {f"{a}{n}": offset for n, offset in enumerate(leg)})
        bones |= chain("n1", {f"{a}5": (0.35 * x, 0.34, 0), f"{a}6": (0.24 * x, 0, 0)})
    with warnings.catch_warnings(action="ignore"):
        found = mapped(rigsim.import_rig(glb(bones | {"a7": ("a6", (0.36, 0, 0.02))}, skin={})))
    assert (found["head"], found["upper_arm_l"], found["upper_arm_r"]) == ("n2", "a5", "b5")


def test_a_zero_pose_with_raised_collarbones_is_not_measured():
    bones, tracks = person(), []
    for side, sign in SIDES:
        up = {"Collar": (0.03 * sign, 0.16, 0), "Arm": (0, 0.15, 0), "ForeArm": (0, 0.29, 0), "Hand": (0, 0.25, 0)}
        bones |= chain("Chest", {side + name: offset for name, offset in (up | {"HandEnd": (0, 0.16, 0)}).items()})
        tracks += [(f"{side}Collar", "rotation", [0, 1], [turn(z=-90 * sign)] * 2)]
    rig = rigsim.import_rig(glb(bones, tracks, skin={}))
    assert rig.bodies["upper_arm_l"].position[1] == pytest.approx(0.18, abs=0.005)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"LeftUpLeg": ("Hips", (0, -0.03, 0)), "RightUpLeg": ("Hips", (0, -0.03, 0))}, "hips are in one place"),
        ({"LeftLeg": ("LeftUpLeg", (0, -0.25, 0))}, "thighs differ"),
        ({"Head": ("Neck", (0.3, 0.1, 0))}, "off the midline"),
    ],
)
def test_an_odd_figure_is_doubted(change, words):
    with pytest.warns(rigsim.RigsimWarning, match=words):
        rigsim.import_rig(glb(person() | change, skin={}))
