"""Modes, clips, strengths, recovery and the timeline."""

import numpy as np
import pytest
from builders import NO_GRAVITY, G, ball, block, momentum, speeds, state_of, tumbling, world_of

import rigsim
from rigsim import Character, Clip, Scene

WALK = rigsim.load_clip("walk")


def walker(**settings):
    return Character("humanoid", **{"mode": "normal", "clip": WALK, "root": "follow", "position": (0, 0, 1)} | settings)


def tracking_errors(character):
    """Degrees from each slot's target, for targets that turn about Y."""
    targets = character.targets * np.sign(character.targets[:, 3:])
    return np.degrees(abs(character.measure().swing[:, 0] - 2 * np.arctan2(targets[:, 1], targets[:, 3])))


def test_a_character_follows_its_clip_round_the_loop():
    world, errors = world_of(characters={"c": walker(rotation={"axis": (0, 0, 1), "angle": np.pi / 2})}), []
    character = world.characters["c"]
    for _ in range(336):
        world.step()
        errors.append(tracking_errors(character))
    assert np.mean(errors) < 1
    assert character.bodies["pelvis"].position[:2] == pytest.approx((0, 5 * 1.344), abs=1e-3)
    assert min(character.clip_time, WALK.duration - character.clip_time) < 1e-9


def test_a_clip_has_a_start_and_a_speed_and_may_end():
    world = world_of(characters={"c": walker(clip=WALK.replace(loop=False), clip_start=0.56, clip_speed=0.5)})
    world.step(30)
    assert world.characters["c"].clip_time == pytest.approx(0.81)
    world.step(150)
    assert world.characters["c"].clip_time == WALK.duration
    assert world.bodies["c.pelvis"].position[0] == pytest.approx(1.344, abs=1e-3)
    assert speeds(world).max() < 0.01


def test_a_joint_that_a_key_leaves_out_is_interpolated():
    keys = [
        {"time": 0, "joints": {"knee_l": 0}},
        {"time": 0.25, "joints": {"elbow_l": 1}},
        {"time": 1, "joints": {"knee_l": 1}},
    ]
    world = world_of(characters={"c": walker(clip=Clip(keys=keys, loop=False))})
    world.step(30)
    assert 2 * np.arcsin(world.characters["c"].targets[[15, 8], 1]) == pytest.approx((0.5, 1), abs=1e-5)


def test_clips_blend_in_and_out():
    world = world_of(characters={"c": walker(clip=None)})
    character, targets, velocities = world.characters["c"], [], []
    for change in (lambda: character.play("walk", start=0.8, blend=0.5), lambda: character.hold(blend=0.5)):
        change()
        for _ in range(60):
            world.step()
            targets.append(character.targets)
            velocities.append(character.bodies["pelvis"].velocity)
    assert np.degrees(2 * abs(np.diff(targets, axis=0)).max()) < 8
    assert abs(np.diff(velocities, axis=0)[:, 0]).max() < 0.25
    assert velocities[59][0] == pytest.approx(1.2, abs=0.01)
    assert abs(targets[-1][:, :3]).max() < 1e-6
    assert not np.any(velocities[-1])


def test_going_limp_in_the_air_keeps_pose_and_momentum():
    world = world_of(gravity=NO_GRAVITY, characters={"c": walker(clip_speed=5 / 1.2)})
    world.step(40)
    before, positions, velocities = momentum(world), world.positions, world.velocities
    assert before[0] == pytest.approx(75 * 5, rel=0.15)
    world.characters["c"].mode = "ragdoll"
    world.step()
    assert world.positions[0] - positions[0] == pytest.approx(velocities[0] / 60, abs=0.01)
    assert (
        np.linalg.norm(world.positions - positions, axis=1).max() < 1.5 * np.linalg.norm(velocities, axis=1).max() / 60
    )
    world.step(30)
    assert momentum(world) == pytest.approx(before, abs=0.02)
    assert not world.characters["c"].measure().drive_torque.any()


def test_tighter_limits_ease_in():
    rig = rigsim.load_rig("humanoid")
    knee = rig.joints["knee_l"].replace(angular={"swing": "limited_hinge", "swing_limit": (0, 0.5)})
    bent = Character(rig.replace(joints={**rig.joints, "knee_l": knee}), pose={"joints": {"knee_l": 2.0}})
    world = world_of(gravity=NO_GRAVITY, characters={"c": bent})
    character, angles = world.characters["c"], [2.0]
    character.mode = "normal"
    character.set_strength(0)
    for _ in range(60):
        world.step()
        angles.append(character.measure().swing[15, 0])
    assert abs(np.diff(angles)).max() < 0.06
    assert angles[-1] < 0.51
    assert momentum(world) == pytest.approx((0, 0, 0), abs=0.01)


def test_a_root_takes_up_following_at_the_speed_that_it_had():
    world = world_of(
        gravity=NO_GRAVITY, rate=240, characters={"c": walker(mode="ragdoll", clip=None, velocity=(0, 3, 0))}
    )
    world.step(100)
    world.characters["c"].mode = "normal"
    world.step()
    assert world.velocities[0] == pytest.approx((0, 3, 0), abs=0.15)
    world.step(120)
    assert not world.velocities[0].any()


def test_an_arm_goes_limp_while_the_rest_walks():
    world = world_of(characters={"c": walker()})
    character = world.characters["c"]
    character.set_strength(0, limb="shoulder_l", blend=0.5)
    world.step(15)
    assert character.strengths[6:11] == pytest.approx((1, 0.5, 0.5, 0.5, 1), abs=1e-5)
    world.step(60)
    torques = np.linalg.norm(character.measure().drive_torque, axis=1)
    assert (torques == 0).nonzero()[0].tolist() == [7, 8, 9]
    assert tracking_errors(character)[[11, 12, 14, 15]].max() < 3


def test_each_mode_has_its_own_strength():
    world = world_of(characters={"c": walker(strength=0.5, limbs={"upper_arm_r": 0.5})})
    character = world.characters["c"]
    for mode, strength in (("ragdoll", 0), ("normal", 0.5)):
        character.mode = mode
        world.step(20)
        assert character.strengths[[0, 12]].tolist() == [strength, strength / 2]


@pytest.mark.parametrize("height", [0, 0.5])
def test_recovery_stands_it_up_where_it_lies(height):
    bodies = {"stage": block((20, 20, 1), (0, 0, height - 0.5))} if height else {}
    world = world_of(ground=True, sleep=True, bodies=bodies, characters={"c": tumbling(5, 3, -2)})
    character = world.characters["c"]
    world.step(400)
    lay = character.bodies["pelvis"].position
    character.recover()
    world.step()
    assert character.mode == "normal"
    assert character.bodies["pelvis"].position == pytest.approx((*lay[:2], 0.97 + height), abs=0.003)
    assert speeds(world).max() < G / 60  # at rest, and then a frame of settling under its weight
    assert abs(character.measure().swing).max() < 0.01
    world.step(180)
    assert character.bodies["head"].position[2] == pytest.approx(1.6 + height, abs=0.01)


def test_a_timeline_and_python_give_the_same_bits():
    scene = rigsim.load_scene("walk")
    scripted, by_hand = rigsim.World(scene), rigsim.World(scene.replace(timeline=[]))
    character = by_hand.characters["walker"]
    for frame, share in ((60, 0), (130, 1)):
        by_hand.step(frame - by_hand.frame)
        character.set_strength(share, limb="shoulder_l", blend=0.3)
    by_hand.step(50)
    character.mode = "ragdoll"
    character.bodies["chest"].apply_impulse((60, 70, 0))
    by_hand.step(220)
    character.recover()
    by_hand.step(20)
    scripted.step(420)
    assert state_of(scripted) == state_of(by_hand)


def test_the_rider_rolls_falls_and_gets_up():
    world = rigsim.World(rigsim.load_scene("skate"))
    head, deck = world.bodies["rider.head"], world.bodies["board.deck"]
    world.step(55)
    assert (head.position[2] > 1.5, deck.velocity[0] > 3.8) == (True, True)
    world.step(270)
    assert (head.position[2] < 0.4, deck.position[0] < 4.1) == (True, True)
    world.step(95)
    assert head.position[2] > 1.7


@pytest.mark.parametrize("name", ["walk", "knee", "skate"])
def test_bundled_scenes_are_lossless_as_documents(name):
    scene = rigsim.load_scene(name)
    assert Scene.from_document(scene.to_document()) == scene


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"character": "c"}, "does nothing"),
        ({"mode": "normal"}, "either `character` or `body`"),
        ({"character": "d", "mode": "normal"}, "no character is named d"),
        ({"character": "c", "impulse": (1, 0, 0)}, "applies to a `body`"),
        ({"body": "wall", "impulse": (1, 0, 0)}, "wall is static"),
        ({"body": "ball", "point": (1, 0, 0)}, "without `impulse`"),
        ({"character": "c", "pose": "tpose"}, "Did you mean t_pose"),
        ({"character": "c", "pose": "rest", "clip": "walk"}, "Keep one"),
        ({"character": "c", "clip": "wlak"}, "Did you mean walk"),
        ({"character": "c", "clip": {"keys": [{"time": 0, "joints": {"tail": 0}}]}}, "moves tail"),
        ({"character": "c", "clip": {"keys": [{"time": 0}, {"time": 0}]}}, "not after"),
        ({"character": "c", "clip_speed": 2}, "without `clip`"),
        ({"character": "c", "recover": True, "blend": 1}, "blend: has no effect"),
        ({"character": "c", "limbs": {"arm": 0}}, "no joint named arm"),
        ({"character": "c", "strength": -1}, "strength"),
    ],
)
def test_a_bad_timeline_entry_is_refused(entry, message):
    with pytest.raises(rigsim.DefinitionError, match=message):
        bodies = {"ball": ball(), "wall": block((1, 1, 1), (5, 0, 0))}
        Scene(bodies=bodies, characters={"c": Character("humanoid")}, timeline=[{"frame": 1, **entry}])


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda c: setattr(c, "mode", "limp"), "normal"),
        (lambda c: c.set_targets(np.zeros((21, 4))), r"needs \(22, 4\)"),
        (lambda c: c.set_targets(np.zeros((22, 4))), "not a unit quaternion"),
        (lambda c: c.set_targets(c.targets, np.full((22, 3), np.nan)), "not finite"),
        (lambda c: c.hold("squat"), "no pose named squat"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(rigsim.RigsimError, match=message):
        misuse(world_of(characters={"c": walker()}).characters["c"])


@pytest.mark.parametrize(
    "motion",
    [{}, {"clip": None, "pose": {"joints": {"shoulder_l": {"y": 0.4, "z": 0.9}}, "rotation": (0.6, 0, 0, 0.8)}}],
    ids=["walk", "pose"],
)
def test_in_two_dimensions_a_character_takes_up_what_lies_in_the_plane(motion):
    world = world_of(dimension="2d", ground=True, characters={"c": walker(position=(0, 0, 0), **motion)})
    character = world.characters["c"]
    across = [body.position[1] for body in character.rig.bodies.values()]
    for _ in range(2):
        world.step(60)
        assert world.positions[:, 1] == pytest.approx(across, abs=1e-5)
        assert character.measure().gap.max() < 0.006
        character.recover()
