"""MultiWorld in one world keep the bits that they have alone, through resets and each other's failures."""

import numpy as np
import pytest
from builders import ball, block, crate

import rigsim
from rigsim.model import Measure
from rigsim.model.expectations import QUANTITIES
from rigsim.trials import measuring
from rigsim.trials.measuring import digest_of, measure_scenes

MEASURES = [Measure(name, axis="z" if name == "position" else None) for name in QUANTITIES]
MEASURES.append(Measure("joint_force", statistic="p90"))
STATE = ("positions", "rotations", "velocities", "angular_velocities")


def eventful():
    """Everything that a timeline or a break can change, which a reset must put back."""
    walker = rigsim.Character(
        "humanoid", mode="normal", clip="walk", root="follow", overrides={"wrist_l": {"break_force": 15}}
    )
    rope = {"type": "distance", "body_a": "bob", "body_b": "world", "anchor_b": (3, 3, 2), "length": (0, 1)}
    return rigsim.Scene(
        ground=True,
        frames=60,
        bodies={"bob": ball(position=(3, 3, 1)), "box": crate(position=(0, 3, 0.1))},
        characters={"walker": walker},
        joints={"rope": rope | {"break_force": 14, "break_window": 0.2}},
        timeline=[
            {"frame": 0, "character": "walker", "limbs": {"shoulder_r": 0}, "blend": 0.3},
            {"frame": 5, "joint": "rope", "set": {"length": (0, 0.9)}},
            {"frame": 8, "character": "walker", "overrides": {"elbow_r": {"enabled": False}}},
            {"frame": 12, "body": "bob", "impulse": (0, 0, -4)},
            {"frame": 15, "character": "walker", "mode": "ragdoll", "pose": "crouch"},
            {"frame": 16, "body": "walker.hand_l", "impulse": (9, 0, 0)},
            {"frame": 40, "character": "walker", "recover": True},
        ],
    )


def exploding(frame):
    scene = rigsim.load_scene("drop")
    bomb = ball(radius=0.01, mass=1e-6, position=(0, 3, 1.5))
    return scene.replace(bodies={"bomb": bomb}, timeline=[{"frame": frame, "body": "bomb", "impulse": (1e12,) * 3}])


def assert_same(batch, copy, world):
    for name in STATE:
        assert getattr(batch, name)[copy].tobytes() == getattr(world, name).tobytes(), (name, copy, world.frame)


def alone(scene):
    world = rigsim.World(scene)
    world.step(scene.frames)
    return digest_of(world._simulation.state.arrays.bodies[1:])


@pytest.mark.parametrize("threads", [1, 2])
def test_packed_scenes_keep_their_bits_and_readings(threads):
    names = ("bungee", "custom", "drop", "gears", "knee", "pulley", "skate", "stairs", "walk")
    scenes = [rigsim.load_scene(name).replace(frames=70 + 3 * n) for n, name in enumerate(names)] + [eventful()]
    outcomes = measure_scenes(scenes + scenes[::-1], MEASURES, threads=threads)
    assert [outcome.digest for outcome in outcomes[: len(scenes)]] == [alone(scene) for scene in scenes]
    each = [measure_scenes([scene], MEASURES)[0] for scene in scenes]
    assert outcomes == each + each[::-1]


def test_scenes_share_a_world_unless_their_settings_differ(monkeypatch):
    sizes, real = [], measuring.MultiWorld
    monkeypatch.setattr(
        measuring, "MultiWorld", lambda scenes, threads: sizes.append(len(scenes)) or real(scenes, threads)
    )
    base = rigsim.Scene(ground=True, frames=50, bodies={"ball": ball(position=(0, 0, 1), velocity=(1, 0, 0))})
    bouncy = rigsim.Body(position=(0, 0, 1), mass=1, shapes=[rigsim.Sphere(0.1, restitution=0.5)])
    changes = [{}, {"frames": 9}, {"bodies": {"a": block((1, 1, 1), (0, 0, 0)), "b": crate(position=(0, 0, 1))}}]
    changes += [{"friction": 0.1}, {"gravity": (3, 0, -40)}, {"restitution": 0.3}, {"restitution": 0.8}]
    changes += [{"rate": 30}, {"substeps": 4}, {"ground": False}, {"bodies": {"ball": bouncy}}]
    scenes = [base.replace(**change) for change in changes]
    assert [outcome.digest for outcome in measure_scenes(scenes, [])] == [alone(scene) for scene in scenes]
    assert sorted(sizes) == [1, 1, 1, 3, 5]


@pytest.mark.parametrize("threads", [1, 2])
def test_copies_keep_their_own_gravity_and_surfaces(threads):
    icy = rigsim.Body(position=(2, 0, 0.3), velocity=(2, 0, 0), mass=1, shapes=[rigsim.Box((0.2,) * 3, friction=0.05)])
    base = rigsim.load_scene("drop").replace(frames=60, bodies={"icy": icy, "step": block((1, 1, 0.2), (0, 0, 0.1))})
    scenes = [base.replace(friction=n / 10, gravity=(0, n % 2, -5 - n), restitution=0.1 + n / 30) for n in range(20)]
    outcomes = measure_scenes(scenes, MEASURES, threads=threads)[::3]
    assert [outcome.digest for outcome in outcomes] == [alone(scene) for scene in scenes[::3]]
    assert outcomes == [measure_scenes([scene], MEASURES)[0] for scene in scenes[::3]]


@pytest.mark.filterwarnings("ignore:.*outside its limits")
def test_variants_of_a_rig_keep_their_own_bits():
    values = {"rider.rig.bodies.shin_l.mass": [2, 5], "rider.rig.bodies.shin_l.rotation.angle": [0, 0.3]}
    values |= {"rider.rig.bodies.thigh_l.shapes[0].radius": [0.07, 0.15], "rider.mode": ["normal"]}
    result = rigsim.sweep("drop", values, frames=40, threads=1)
    apart = [alone(rigsim.Scene.from_document(result.scene(row).to_document())) for row in range(8)]
    assert [row["digest"] for row in result.rows] == apart
    assert len(set(apart)) == 8


def test_a_failure_harms_no_other_scene():
    good = rigsim.load_scene("drop")
    lawless = good.replace(joints={"j": {"type": "custom", "law": "unheard_of", "bodies": ["rider.head", "world"]}})
    measures = [Measure("joint_gap", slot="knee_l")]
    outcomes = measure_scenes([good, exploding(5), lawless, rigsim.Scene(), good], measures, frames=60)
    assert outcomes[0] == outcomes[4] == measure_scenes([good], measures, frames=60)[0]
    with pytest.raises(rigsim.SimulationError) as caught:
        rigsim.World(exploding(5)).step(60)
    assert outcomes[1].error == str(caught.value)
    assert "No law named unheard_of" in outcomes[2].error
    assert outcomes[3].error == "joint_gap:knee_l.slot: this scene has no characters."
    assert np.isnan(outcomes[1].readings[0].value)


def test_a_reset_copy_is_a_fresh_world_while_the_others_run_on():
    scene = eventful()
    batch, worlds = rigsim.Batch(scene, 3, threads=2), [rigsim.World(scene) for _ in range(3)]
    resets = {3: [1], 13: [1], 35: [True, False, False], 70: [0, 1]}
    for frame in range(130):
        if frame in resets:
            batch.reset(resets[frame])
            for copy in np.arange(3)[resets[frame]]:
                worlds[copy] = rigsim.World(scene)
        for copy, world in enumerate(worlds):
            assert_same(batch, copy, world)
            world.step()
        batch.step()
    assert batch.frames.tolist() == [60, 60, 130]
    assert batch.body_names == worlds[0].body_names
    assert all(world.joints["rope"].broken and world.characters["walker"].slots["wrist_l"].broken for world in worlds)
    assert worlds[0].bodies["box"].asleep


def test_each_copy_follows_its_own_targets():
    scene = rigsim.Scene(
        ground=True,
        characters={"a": {"rig": "humanoid", "mode": "normal"}},
        timeline=[{"frame": 4, "character": "a", "pose": "crouch"}],
    )
    batch, worlds = rigsim.Batch(scene, 3), [rigsim.World(scene) for _ in range(3)]
    random = np.random.default_rng(0)
    for frame in range(20):
        if frame % 3 != 2:
            turns = random.normal((0, 0, 0, 1), 0.1, (3, 22, 4))
            turns /= np.linalg.norm(turns, axis=2, keepdims=True)
            spins = random.normal(size=(3, 22, 3))
            batch.characters["a"].set_targets(turns, spins)
            for world, own, spin in zip(worlds, turns, spins, strict=True):
                world.characters["a"].set_targets(own, spin)
        if frame == 9:  # which also drops the targets that wait
            batch.reset(2)
            worlds[2] = rigsim.World(scene)
        batch.step()
        for copy, world in enumerate(worlds):
            world.step()
            assert_same(batch, copy, world)
            assert (batch.characters["a"].targets[copy] == world.characters["a"].targets).all()
            for many, one in zip(batch.characters["a"].measure(), world.characters["a"].measure(), strict=True):
                assert (many[copy] == one).all()
    assert (batch.positions[0] != batch.positions[1]).any()


def test_a_copy_that_blows_up_waits_for_its_reset():
    batch, world = rigsim.Batch(exploding(10), 2), rigsim.World(exploding(10))
    batch.step(8)
    batch.reset([0])
    batch.step(6)
    world.step(6)
    assert batch.failed.tolist() == [False, True]
    assert "stopped being finite in frame 11" in batch.errors[1]
    assert np.isnan(batch.positions[1]).all()
    assert_same(batch, 0, world)
    batch.reset(batch.failed)
    batch.step(6)
    assert list(batch.errors) == [0]
    assert_same(batch, 1, world)


def test_bad_arguments_are_refused():
    scene = rigsim.load_scene("drop")
    batch = rigsim.Batch(scene, 2)
    rider = batch.characters["rider"]
    for message, call in {
        "expected a Scene": lambda: rigsim.Batch(7, 2),
        "copies: 0 is out of range": lambda: rigsim.Batch(scene, 0),
        "frames": lambda: batch.step(-1),
        "from 0 to 1": lambda: batch.reset([2]),
        "mask of 2": lambda: batch.reset([True]),
        "copies must": lambda: batch.reset([0.5]),
        r"needs \(2, 22, 4\)": lambda: rider.set_targets(rider.targets[0]),
        r"rotations\[1, 0\] is not a unit": lambda: rider.set_targets(rider.targets * [[[1]], [[0]]]),
        "Did you mean rider": lambda: batch.characters["ridre"],
    }.items():
        with pytest.raises(rigsim.RigsimError, match=message):
            call()
    batch.reset([])
