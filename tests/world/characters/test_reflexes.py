"""Reflexes on any rig, turned on and off, and all together."""

from math import sqrt
from pathlib import Path

import pytest
from exchange.figures import Figure
from world.characters.shoving import ALL, Run, without

import rigsim
from rigsim import Character, Cue, DefinitionError, World


@pytest.mark.parametrize("height", [1.2, 2.3])
def test_an_imported_humanoid_needs_no_tuning(height, tmp_path):
    Figure("cmu").bvh(path := Path(tmp_path, "walk.bvh"))
    rig = rigsim.import_rig(path, height=height)
    scale = sum(body.mass for body in rig.bodies.values()) / 75 * sqrt(height / 1.8)
    for degrees in range(0, 360, 90):
        run = Run(rig, reflexes=ALL).shove(degrees, 45 * scale).step(270)
        assert run.stands() and not run.told("fall")
        assert run.shove(degrees, 140 * scale).step(480).stands() and run.told("fall", "stand") == ["fall", "stand"]


def test_a_rig_that_lacks_slots_is_told_which():
    with pytest.raises(DefinitionError, match=r"reflexes: brace needs .* lacks the slots shoulder_l, elbow_l\."):
        Character(without("upper_arm_l", "forearm_l", "hand_l"), reflexes=["balance", "brace"])
    with pytest.raises(DefinitionError, match="lacks the slots ankle_r"):
        Run(without("foot_r", "toe_r")).hero.get_up()


@pytest.mark.parametrize(
    ("clips", "message"),
    [({"front": "walk"}, "begins with the root upright"), ({"front": "get_up_back"}, "begins lying on its back")],
)
def test_a_get_up_clip_must_begin_lying_that_way(clips, message):
    with pytest.raises(DefinitionError, match=message):
        Character("humanoid", get_up_clips=clips)


def test_the_timeline_turns_reflexes_on_and_off():
    cues = [Cue(frame=10, character="a", reflexes=["balance"]), Cue(frame=40, character="a", reflexes=[])]
    activities = Run(scene={"timeline": cues}).trace(60, lambda hero: hero.activity)
    assert list(activities) == 10 * ["animated"] + 30 * ["balancing"] + 20 * ["animated"]


def test_the_stagger_scene_tells_its_story():
    scene = rigsim.load_scene("stagger")
    world, story = World(scene), []
    hero = world.characters["hero"]
    for _ in range(scene.frames):
        world.step()
        story += [hero.activity][: story[-1:] != [hero.activity]]
    assert story[0] == "animated" and "stepping" in story and story.count("falling") == 1
    assert story[-5:] == ["animated", "falling", "lying", "getting_up", "animated"]
    assert (
        hero.bodies["pelvis"].position[2] == pytest.approx(0.96, abs=0.04) and hero.bodies["pelvis"].velocity[0] > 0.8
    )
