"""A scene's body placed in a part's own space."""

import pickle
import warnings

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import rigsim

CLIP = {
    "loop": False,
    "keys": [
        {"time": 0, "joints": {"elbow_r": "10deg"}, "offset": (0, 0, 0)},
        {"time": 1, "joints": {"elbow_r": "100deg"}, "offset": (2, 0, 0)},
    ],
}
AT, TURN = (0.02, -0.08, 0.01), Rotation.from_euler("y", 40, degrees=True)
GRIP = {"type": "weld", "body_a": "sword", "body_b": "hero.hand_r", "anchor_b": AT}


def armed(start=0.5, grip=GRIP, dimension="3d", **keys):
    hero = rigsim.Character("humanoid", position=(1, 0, 1), mode="normal", root="follow", clip=CLIP, clip_start=start)
    keys = {"relative_to": "hero.hand_r", "position": AT, "rotation": TURN.as_quat()} | keys
    sword = rigsim.Body(mass=0.3, shapes=[rigsim.Sphere(0.03, center=(0.2, 0, 0))], **keys)
    return rigsim.Scene(characters={"hero": hero}, bodies={"sword": sword}, joints={"grip": grip}, dimension=dimension)


def assert_in_hand(world, within):
    hand, sword = world.bodies["hero.hand_r"], world.bodies["sword"]
    back = Rotation.from_quat(hand.rotation).inv()
    assert back.apply(np.subtract(sword.position, hand.position)) == pytest.approx(AT, abs=within)
    assert (back * Rotation.from_quat(sword.rotation) * TURN.inv()).magnitude() < 10 * within


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("start", [0, 0.7])
def test_it_starts_in_the_hand_and_moves_with_it(start):
    scene = armed()
    scene = scene.replace(characters={"hero": scene.characters["hero"].replace(clip_start=start)})
    for copy in (rigsim.Scene.from_document(scene.to_document()), pickle.loads(pickle.dumps(scene))):
        assert_in_hand(rigsim.World(copy), 1e-6)
    world = rigsim.World(scene)
    hand, sword = world.bodies["hero.hand_r"], world.bodies["sword"]
    assert sword.angular_velocity == pytest.approx(hand.angular_velocity)
    assert np.linalg.norm(np.subtract(sword.velocity, hand.velocity)) < 0.5 < hand.velocity[0]
    world.step(10)
    assert_in_hand(world, 0.003)
    assert not [finding for finding in rigsim.check(scene) if "grip" in finding.key]


def test_in_2d_it_follows_the_pose_that_the_plane_allows():
    with warnings.catch_warnings(action="ignore"):
        assert_in_hand(rigsim.World(armed(dimension="2d")), 1e-6)


@pytest.mark.parametrize(
    "keys", [{}, {"type": "pivot"}, {"type": "slider", "axis": (0, 1, 0)}, {"type": "distance", "length": 0.1}]
)
def test_a_prop_left_behind_gives_a_warning(keys):
    scene = armed(grip=GRIP | keys, relative_to=None)
    with pytest.warns(rigsim.RigsimWarning, match=r"grip starts with its anchors \d{4}.*`relative_to: hero.hand_r`"):
        rigsim.World(scene)


def test_it_must_name_a_part_of_a_scenes_character():
    with pytest.raises(rigsim.DefinitionError, match=r"bodies.sword.relative_to: hero.hand is not.*hero.hand_"):
        armed(relative_to="hero.hand")
    scene = armed()
    with pytest.raises(rigsim.DefinitionError, match="for a scene's bodies"):
        rigsim.Rig(bodies=scene.bodies)
    with pytest.raises(rigsim.DefinitionError, match="for a scene's own bodies"):
        rigsim.World(scene).add_body("other", scene.bodies["sword"])


def test_each_copy_in_a_batch_has_its_own_hand():
    batch, alone = rigsim.Batch(armed(), 2), rigsim.World(armed())
    batch.step(2)
    alone.step(2)
    assert batch.positions[1, batch.body_names.index("sword")] == pytest.approx(alone.bodies["sword"].position)
