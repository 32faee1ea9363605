"""Overriding single slots."""

import json

import numpy as np
import pytest
import yaml
from builders import NO_GRAVITY, ball, rotate, state_of, tumbling, world_of

import rigsim
from rigsim import Character, Scene

WALK = rigsim.load_scene("walk")
STIFF_KNEE = {"swing": "limited_hinge", "swing_limit": (0, 0.2)}


def run(edit=lambda walker: None, scene=WALK):
    """Return the bits of the poses and the workspaces in each frame of a run with a fall and a recovery."""
    world = rigsim.World(scene)
    walker, poses, workspaces = world.characters["walker"], [], []
    edit(walker)
    for _ in range(520):
        world.step()
        poses.append(state_of(world))
        workspaces.append(walker.workspaces.tobytes())
    return poses, workspaces


@pytest.fixture(scope="module")
def native():
    return run()


def paste(walker, numbers, **changes):
    for number in numbers:
        walker.slots[number].override(walker.slots[number].definition, **changes)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("numbers", [*(range(first, 22, 5) for first in range(5)), range(22)], ids=str)
def test_slots_overridden_with_their_own_definitions_change_no_bit(native, numbers):
    assert run(lambda walker: paste(walker, numbers)) == native


@pytest.mark.parametrize("numbers", [[15], range(22)], ids=str)
def test_the_same_copy_without_its_linear_frame_differs(native, numbers):
    poses, workspaces = run(lambda walker: paste(walker, numbers, linear_rotation_b="angular"))
    assert workspaces[0] != native[1][0]
    assert poses != native[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [[], ["--json"], ["--mode", "ragdoll"]])
def test_what_the_slots_command_prints_pastes_back(native, tmp_path, options, cli):
    printed = cli("slots", "humanoid", *options).out
    document = WALK.to_document()
    document["characters"]["walker"] |= json.loads(printed) if "--json" in options else yaml.safe_load(printed)
    assert len(document["characters"]["walker"]["overrides"]) == 22
    (tmp_path / "pasted.json").write_text(json.dumps(document))
    assert run(scene=rigsim.load_scene(tmp_path / "pasted.json")) == native


def test_a_definition_gives_the_slot_as_it_stands():
    world = world_of(characters={"c": tumbling(0)})
    knee = world.characters["c"].slots["knee_l"]
    before = knee.definition
    assert (before.slot, before.name, before.body_a, before.body_b) == (15, "knee_l", "shin_l", "thigh_l")
    assert before.linear_rotation_b != before.rotation_b
    assert before.angular == knee.native.ragdoll_angular
    with pytest.raises(rigsim.UsageError, match="immutable"):
        before.anchor_a = (1, 0, 0)
    knee.override(anchor_b=(0, 0, -0.45))
    knee.override(linear={"z": (-0.01, 0.01)})
    assert knee.definition == before
    world.step()
    assert (knee.definition.anchor_b, knee.definition.linear.z) == ((0, 0, -0.45), (-0.01, 0.01))
    assert [slot.name for slot in world.characters["c"].slots if slot.overridden] == ["knee_l"]
    knee.clear_override()
    world.step()
    assert knee.definition == before


def knee_offset(world):
    thigh, shin = world.bodies["c.thigh_l"], world.bodies["c.shin_l"]
    return np.linalg.norm(shin.position - thigh.position - rotate(thigh.rotation, (0, 0, -0.43)))


def test_an_anchor_edit_moves_the_joint_and_outlives_recovery_and_snapshots():
    world = world_of(ground=True, characters={"c": tumbling(1)})
    character = world.characters["c"]
    character.slots[15].override(anchor_b=(0, 0, -0.45))
    world.step(180)
    assert 0.019 < knee_offset(world) < 0.021
    fresh = rigsim.World(world.scene)
    fresh.restore(world.snapshot())
    fresh.characters["c"].recover()
    fresh.step(30)
    assert 0.019 < knee_offset(fresh) < 0.021
    fresh.characters["c"].slots[15].clear_override()
    fresh.step(30)
    assert knee_offset(fresh) < 0.001


def bent_knee(world, frames=150):
    """Bend the left knee as far as it goes, and return its angle in degrees."""
    thigh, shin = world.bodies["c.thigh_l"], world.bodies["c.shin_l"]
    for _ in range(frames):
        torque = rotate(thigh.rotation, (0, 3, 0))
        shin.apply_torque(torque)
        thigh.apply_torque(-torque)
        world.step()
    return np.degrees(world.characters["c"].measure().swing[15, 0])


@pytest.mark.parametrize(
    ("override", "angles"),
    [
        ({"anchor_b": (0, 0, -0.44)}, (145, 135)),
        ({"angular_source": "authored", "angular": STIFF_KNEE}, (11.46, 11.46)),
        ({"angular_source": "authored"}, (135, 135)),
    ],
)
def test_native_limits_follow_the_mode_and_authored_ones_do_not(override, angles):
    rig = rigsim.load_rig("humanoid")
    rig = rig.replace(bodies={name: body.replace(collide=False) for name, body in rig.bodies.items()})
    world = world_of(gravity=NO_GRAVITY, characters={"c": Character(rig, overrides={"knee_l": override})})
    assert bent_knee(world) == pytest.approx(angles[0], abs=0.5)
    world.characters["c"].mode = "normal"
    world.characters["c"].set_strength(0)
    assert bent_knee(world, 30) == pytest.approx(angles[1], abs=0.5)


def test_a_disabled_slot_lets_the_limb_go_and_its_drive_is_off():
    held = Character("humanoid", position=(0, 0, 1), mode="normal", root="follow", overrides={9: {"enabled": False}})
    world = world_of(characters={"c": held})
    world.step(30)
    character = world.characters["c"]
    assert character.bodies["hand_l"].velocity[2] == pytest.approx(-4.905, abs=0.01)
    assert not character.workspaces[9].any()
    assert not character.measure().drive_torque[9].any()
    character.slots[9].clear_override()
    world.step(240)
    assert character.measure().gap[9] < 0.001


def test_an_override_may_join_other_parts():
    world = world_of(ground=True, characters={"c": tumbling(2)})
    world.characters["c"].slots["wrist_l"].override(body_b="c.upper_arm_l", anchor_b=(0, 0.11, -0.55))
    world.step(200)
    arm, hand = world.bodies["c.upper_arm_l"], world.bodies["c.hand_l"]
    assert hand.position == pytest.approx(arm.position + rotate(arm.rotation, (0, 0.11, -0.55)), abs=0.001)


def test_timeline_entries_edit_one_override_in_place():
    timeline = [
        {"frame": 2, "character": "c", "overrides": {"knee_l": {"anchor_a": (0, 0, 0.01)}}},
        {"frame": 4, "character": "c", "clear_override": 15},
    ]
    world = world_of(characters={"c": tumbling(0, overrides={15: {"anchor_b": (0, 0, -0.45)}})}, timeline=timeline)
    knee = world.characters["c"].slots[15]
    world.step(3)
    assert (knee.definition.anchor_a, knee.definition.anchor_b) == ((0, 0, 0.01), (0, 0, -0.45))
    world.step(2)
    assert not knee.overridden


def crowded(**settings):
    characters = {"c": tumbling(0, **settings), "other": tumbling(1, 5)}
    return Scene(bodies={"prop": ball(position=(9, 0, 0))}, characters=characters)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"body_b": "prop"}, "prop is not one of this character's parts"),
        ({"body_b": "world"}, "world is not one of this character's parts"),
        ({"body_b": "other.thigh_l"}, "a part of another character"),
        ({"body_b": "thigh"}, "Did you mean thigh_"),
        ({"body_b": "shin_l"}, "at both ends"),
        ({"slot": 3}, "this override is for slot 15"),
        ({"anchor": (0, 0, 0)}, "unknown key"),
    ],
)
def test_a_bad_override_is_refused_with_the_reason(edit, reason):
    with pytest.raises(rigsim.DefinitionError, match=reason):
        crowded(overrides={15: edit})
    world = rigsim.World(crowded())
    with pytest.raises(rigsim.DefinitionError, match=reason):
        world.characters["c"].slots[15].override(**edit)
    world.step()


@pytest.mark.parametrize(("key", "reason"), [(22, "0 to 21"), (-1, "out of range"), ("knee", "Did you mean knee_")])
def test_a_slot_that_does_not_exist_is_refused(key, reason):
    with pytest.raises(rigsim.DefinitionError, match=reason):
        crowded(overrides={key: {"enabled": False}})
    with pytest.raises(rigsim.UnknownNameError, match=reason):
        rigsim.World(crowded()).characters["c"].slots[key]


def test_two_overrides_of_one_slot_are_both_named(tmp_path):
    path = tmp_path / "scene.yaml"
    path.write_text(
        "format: scene/1\ncharacters:\n  c:\n    rig: humanoid\n    overrides:\n"
        "      15: {enabled: false}\n      knee_l: {enabled: true}\n"
    )
    with pytest.raises(rigsim.DefinitionError, match=r"scene.yaml:7:7: .*15 and knee_l are both slot 15"):
        rigsim.load_scene(path)


def test_angular_settings_that_go_unused_are_warned_about():
    with pytest.warns(rigsim.RigsimWarning, match="overrides.15.angular: is not used"):
        world = rigsim.World(crowded(overrides={15: {"angular": STIFF_KNEE}}))
    slots = world.characters["c"].slots
    with pytest.warns(rigsim.RigsimWarning, match="angular_source: authored"):
        slots["knee_r"].override(angular=STIFF_KNEE)


@pytest.mark.filterwarnings("error")
def test_no_warning_when_an_earlier_call_made_them_authored():
    world = rigsim.World(crowded())
    knee = world.characters["c"].slots[15]
    knee.override(angular_source="authored")
    knee.override(angular=STIFF_KNEE)
    world.step()
    assert knee.definition.angular.swing_limit == (0, 0.2)


def test_a_timeline_edit_that_clashes_with_pythons_is_skipped_with_a_warning():
    timeline = [{"frame": 1, "character": "c", "overrides": {15: {"body_a": "foot_l"}}}]
    world = world_of(characters={"c": tumbling(0)}, timeline=timeline)
    world.characters["c"].slots[15].override(body_b="foot_l")
    with pytest.warns(rigsim.RigsimWarning, match="c.knee_l at frame 1 is skipped: foot_l is at both ends"):
        world.step(3)
    assert world.characters["c"].slots[15].definition.body_a == "shin_l"


def test_none_or_an_earlier_definition_takes_a_rating_off():
    world = world_of(characters={"c": tumbling(0)}, gravity=NO_GRAVITY)
    knee = world.characters["c"].slots["knee_l"]
    earlier = knee.definition
    knee.override(anchor_b=(0, 0, -0.44), break_force=9e4, break_torque=8e4)
    world.step()
    knee.override(break_force=None)
    world.step()
    assert knee.definition == earlier.replace(anchor_b=(0, 0, -0.44), break_torque=8e4)
    knee.override(earlier)
    world.step()
    assert knee.definition == earlier
