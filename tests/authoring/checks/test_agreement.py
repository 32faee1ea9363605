"""The checker's angles and start poses are the solver's."""

import numpy as np
import pytest

import rigsim
from rigsim.authoring.checks.angles import joint_angles, widened
from rigsim.maths import tuples as g
from rigsim.model.characters.kinematics import start_poses

pytestmark = pytest.mark.filterwarnings("ignore::rigsim.RigsimWarning")
TWIST = {"twist": "limited", "twist_limit": (-0.3, 0.9)}
BLOCKS = [
    {},
    {"swing": "hinge", "twist": "free"},
    {"swing": "limited_hinge", "swing_limit": (-0.1, 2.4), **TWIST},
    {"swing": "limited_hinge", "swing_limit": (2, 5)},
    {"swing": "limited_hinge", "swing_limit": (1, 9)},
    {"swing": "free", **TWIST},
    {"swing": "cone", "swing_limit": 0.7},
    {"swing": "cone", "swing_limit": {"y": (-0.3, 2), "z": (-0.8, 0.4)}, **TWIST},
    {"swing": "cone", "swing_limit": {"y": (0.3, 1), "z": (0, 0)}, **TWIST},
]
_RANDOM = np.random.default_rng(6).normal(size=(60, 4))
TURNS = [g.normalize(tuple(row)) for row in [*_RANDOM.tolist(), (0.05, 1, 0.2, 0.1), (0, 0, 0, 1)]]


@pytest.mark.parametrize("block", BLOCKS)
def test_angles_are_those_that_a_character_measures(block):
    angular, ball = rigsim.Angular(**block), rigsim.Body(mass=1, inertia=(1, 1, 1))
    bodies = {"root": ball} | {f"b{n}": ball.replace(rotation=turn) for n, turn in enumerate(TURNS)}
    joints = {f"j{n}": rigsim.Joint(f"b{n}", "root", angular=angular) for n in range(len(TURNS))}
    scene = rigsim.Scene(characters={"c": rigsim.Character(rigsim.Rig(bodies, joints))})
    measured, own = rigsim.World(scene).characters["c"].measure(), [joint_angles(angular, turn) for turn in TURNS]
    np.testing.assert_allclose([each.swing for each in own], measured.swing, atol=1e-4)
    np.testing.assert_allclose([each.twist for each in own], measured.twist, atol=1e-4)
    excess = [(each.swing_excess, each.twist_excess) for each in own]
    np.testing.assert_allclose(excess, np.maximum(-measured.limit_distance, 0), atol=1e-4)


@pytest.mark.parametrize("block", BLOCKS)
def test_widened_limits_admit_any_rotation(block):
    angular = rigsim.Angular(**block)
    assert max(joint_angles(widened(angular, turn, 0.01), turn).excess for turn in TURNS) <= 0.01


SPARSE = rigsim.Clip(
    [
        {"time": 0},
        {"time": 0.4, "joints": {"knee_l": 1}, "offset": (1, 0, 0)},
        {"time": 0.7, "joints": {"knee_l": 0.2}, "rotation": TURNS[1]},
        {"time": 1},
    ]
)


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"pose": "crouch", "overrides": {"knee_l": {"anchor_b": (0, 0, -0.5)}}},
        {"clip": "walk", "clip_start": 1.73},
        {"clip": SPARSE, "clip_start": 0.1},
        {"clip": SPARSE.replace(loop=False), "clip_start": 0.9},
    ],
)
def test_a_character_starts_where_the_world_puts_it(keys):
    character = rigsim.Character("humanoid", position=(1, 2, 3), rotation=TURNS[0], **keys)
    world = rigsim.World(rigsim.Scene(characters={"c": character}))
    poses = start_poses(character, {slot.name: slot.definition for slot in world.characters["c"].slots})
    own = [poses[name.removeprefix("c.")] for name in world.body_names]
    np.testing.assert_allclose([pose.position for pose in own], world.positions, atol=1e-5)
    np.testing.assert_allclose(abs((world.rotations * [pose.rotation for pose in own]).sum(axis=1)), 1, atol=1e-6)
