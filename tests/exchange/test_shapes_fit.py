"""Shapes and masses follow what is seen of a figure, less what it carries."""

import numpy as np
import pytest
from exchange.puppets import box, boxes, chain, glb, head_of, person, playing, turn
from scipy.spatial.transform import Rotation

import rigsim

PONYTAIL = chain(
    "Head", {"Hair1": (0, 0.1, -0.1), "Hair2": (0, -0.18, -0.08), "Hair3": (0, -0.2, 0), "Tip": (0, -0.2, 0)}
)
SWORD = {"Thing": ("RightHand", (-0.08, 0, 0))}


def radius(rig, body):
    return max(shape.radius for shape in rig.bodies[body].shapes)


def blade(start):
    return box(np.add(start, (-0.01, -0.02, -0.1)), np.add(start, (0.01, 0.02, 0.9)))


@pytest.mark.parametrize("weapon", ["sword", "hammer"])
@pytest.mark.parametrize("how", ["on a bone of its own", "skinned to the hand", "joined to the hand", "rigid"])
def test_a_weapon_is_no_part_of_the_hand(how, weapon):
    bones, skin, rigid = person() | SWORD, boxes(person(), 0.04), {}
    held = blade((0, 0, 0))
    held = np.vstack([held, box((-0.2, -0.1, 0.6), (0.2, 0.1, 0.9))]) if weapon == "hammer" else held
    if how == "rigid":
        rigid["RightHand"] = held - (0.08, 0, 0)
    elif how == "on a bone of its own":
        skin["Thing"] = held + head_of(bones, "Thing")
    else:
        grip = skin["RightHand"][0] - held[0] if how == "joined to the hand" else head_of(bones, "Thing")
        skin["RightHand"] = np.vstack([skin["RightHand"], held + grip])
    rig = rigsim.import_rig(glb(bones, skin=skin, rigid=rigid))
    assert radius(rig, "hand_r") == pytest.approx(radius(rig, "hand_l"), rel=0.05)
    assert max(np.abs([shape.start, shape.end]).max() for shape in rig.bodies["hand_r"].shapes) < 0.22


def test_a_ponytail_does_not_swell_the_head():
    bones = person() | PONYTAIL
    hair = {name: corners for name, corners in boxes(bones, 0.03).items() if "Hair" in name}
    bald, rig = (rigsim.import_rig(glb(bones, skin=boxes(person(), 0.08) | more)) for more in ({}, hair))
    assert list(rig.bodies) == list(bald.bodies)
    assert radius(rig, "head") == pytest.approx(radius(bald, "head"), rel=0.03)


def test_a_large_rigid_head_counts_for_shape_mass_and_strength():
    plain = rigsim.import_rig(glb(person(), skin=boxes(person(), 0.07)), height=1.8)
    rig = rigsim.import_rig(
        glb(person(), skin=boxes(person(), 0.07), rigid={"Head": box((-0.3, 0, -0.3), (0.3, 0.6, 0.3))})
    )
    assert radius(rig, "head") == pytest.approx(0.3, abs=0.04)
    assert (
        plain.bodies["head"].mass
        < 0.1 * 75
        < 0.35 * sum(body.mass for body in rig.bodies.values())
        < rig.bodies["head"].mass
    )
    assert rigsim.check(rig) == []


def test_a_figure_that_is_heavy_behind_can_stand():
    rig = rigsim.import_rig(
        glb(person(), skin=boxes(person(), 0.06), rigid={"Head": box((-0.2, 0, -0.35), (0.2, 0.4, 0.1))})
    )
    world = rigsim.World(rigsim.Scene(ground=True, characters={"c": rigsim.Character(rig, mode="normal")}))
    world.step(240)
    assert world.bodies["c.head"].position == pytest.approx(rig.bodies["head"].position, abs=0.1)


def test_a_belly_on_a_bone_of_its_own_counts():
    skin = boxes(person()) | {"Belly": box((-0.2, 0.95, 0.04), (0.2, 1.3, 0.35))}
    shapes = rigsim.import_rig(glb(person() | {"Belly": ("Spine", (0, 0, 0.12))}, skin=skin)).bodies["spine_1"].shapes
    assert max(max(shape.start[0], shape.end[0]) + shape.radius for shape in shapes) == pytest.approx(0.35, abs=0.025)


def test_a_chain_that_rests_below_the_soles_does_not_lift_the_figure():
    bones = person() | chain("Hips", {f"Tail{n}": (0, -0.25, -0.2) for n in range(6)})
    clip = glb(bones, [("Head", "rotation", [0, 1], [turn()] * 2)], boxes(bones, 0.03))
    plain, tailed = (playing(rigsim.import_rig(clip, chains=chains), clip) for chains in ([], ["Tail0"]))
    assert tailed.bodies["c.foot_l"].position == pytest.approx(plain.bodies["c.foot_l"].position, abs=1e-3)


def test_a_wide_trunk_is_filled():
    skin = boxes(person()) | {"Chest": box((-0.2, 1.27, -0.14), (0.2, 1.5, 0.14))}
    first = rigsim.import_rig(glb(person(), skin=skin)).bodies["chest"].shapes[0]
    assert (first.radius, abs(first.start[1]) + first.radius) == pytest.approx((0.14, 0.2), abs=0.01)


@pytest.mark.parametrize("push", [(2, 0, 0), (-2, 0.5, 0), (0.3, 2, 0)])
def test_after_a_fall_the_skin_is_on_the_floor(push):
    bones = person()
    skin = boxes(bones, 0.06) | {"Head": box((-0.13, 1.57, -0.12), (0.13, 1.85, 0.2))}
    rig = rigsim.import_rig(glb(bones, skin=skin))
    world = rigsim.World(rigsim.Scene(ground=True, characters={"c": rigsim.Character(rig, velocity=push)}))
    world.step(240)
    heights = []
    for name, entry in rig.skeleton.bones.items():
        body = world.bodies[f"c.{name}"]
        frame = Rotation.from_quat(body.rotation) * Rotation.from_quat(entry.rotation)
        heights.append(body.position[2] + frame.apply(skin[entry.bone] - head_of(bones, entry.bone))[:, 2].min())
    assert world.bodies["c.head"].position[2] < 0.4
    assert -0.03 < min(heights) < 0.02


def test_a_toy_of_rigid_meshes_gets_a_body_for_each_and_none_for_its_handle():
    bones = chain(None, {"handle": (0, 0, 0), "torso": (0, 0.3, 0), "arm": (0.2, 0.35, 0)})
    bones |= {"leg_a": ("handle", (0.08, 0.3, 0)), "leg_b": ("handle", (-0.08, 0.3, 0))}
    parts = {name: box((-0.05, -0.3, -0.05), (0.05, 0, 0.05)) for name in ("arm", "leg_a", "leg_b")}
    tracks = [(name, "rotation", [0, 1], [turn(), turn(x=20)]) for name in bones]
    rig = rigsim.import_rig(glb(bones, tracks, rigid=parts | {"torso": box((-0.15, 0, -0.1), (0.15, 0.4, 0.1))}))
    assert {joint.body_a: joint.body_b for joint in rig.joints.values()} == dict.fromkeys(parts, "torso")


def test_shapes_do_not_block_the_figures_own_clip():
    bones = person() | {"LeftLeg": ("LeftUpLeg", (0, -0.2, 0)), "RightLeg": ("RightUpLeg", (0, -0.2, 0))}
    skin = boxes(bones, 0.09) | {"Hips": box((-0.16, 0.85, -0.2), (0.16, 1.05, 0.16))}
    clip = glb(bones, [("LeftLeg", "rotation", [0, 0.5, 1], [turn(), turn(x=135), turn(x=135)])], skin)
    world = playing(rigsim.import_rig(clip), clip)
    world.step(90)
    character = world.characters["c"]
    assert np.degrees(character.measure().swing[character.slots["knee_l"].index, 0]) == pytest.approx(135, abs=3)


def test_limp_ranges_are_anatomical_whatever_the_clips_need():
    splits = [(f"{side}UpLeg", "rotation", [0, 1], [turn(), turn(x=x)]) for side, x in (("Left", -130), ("Right", 70))]
    clip = glb(person(), splits, {})
    rig = rigsim.import_rig(clip, fit_limits=[clip])
    assert np.degrees(rig.joints["hip_r"].angular.swing_limit.y[0]) < -70
    assert (
        np.degrees(
            rig.joints["hip_l"].ragdoll_angular.swing_limit.y[1] - rig.joints["hip_r"].ragdoll_angular.swing_limit.y[0]
        )
        <= 110
    )


@pytest.mark.parametrize("is_skinned", [True, False])
def test_a_chain_swings_in_slots_after_the_humanoids(is_skinned):
    bones = person() | PONYTAIL
    lunge = [("Hips", "translation", [0, 0.3, 4], [(0, 0.95, 0), (0.3, 0.95, 0), (0.3, 0.95, 0)])]
    clip = glb(bones, lunge, boxes(bones, 0.04) if is_skinned else {})
    rig = rigsim.import_rig(clip, chains=["Hair1"], mass=70)
    held = {joint.slot: joint.ends for joint in rig.joints.values() if joint.slot > 21}
    assert held == {22: ("Hair1", "head"), 23: ("Hair2", "Hair1"), 24: ("Hair3", "Hair2")}
    assert sum(body.mass for body in rig.bodies.values()) == pytest.approx(70, rel=1e-3)
    assert rigsim.check(rig) == []
    world, aside = playing(rig, clip), []
    for _ in range(230):
        world.step()
        aside.append(world.bodies["c.head"].position[1] - world.bodies["c.Hair3"].position[1])
    assert np.ptp(aside) > 0.08
    assert np.ptp(aside[-30:]) < 0.01


@pytest.mark.parametrize(
    ("chains", "words"),
    [
        (["Hair"], "Did you mean Hair"),
        (["Neck"], "neck_1 would be part"),
        (["Tip"], "no length"),
        ("Hair1", "must be a list"),
    ],
)
def test_a_wrong_chain_is_refused(chains, words):
    with pytest.raises(rigsim.RigsimError, match=words):
        rigsim.import_rig(glb(person() | PONYTAIL, skin={}), chains=chains)
