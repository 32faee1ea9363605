"""What the rest of rigsim says of a character that reacts, and the clips that it gets up by."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from builders import state_of
from world.characters.reacting import scene

import rigsim
from rigsim import Character, Scene, World
from rigsim.authoring.schema import json_schema
from rigsim.exchange.baking.playback import Moment
from rigsim.model.output_files import files_of
from rigsim.world import view_of


def test_a_batch_reads_as_a_world_does():
    world, batch, seen = World(scene("assisted")), rigsim.Batch(scene("assisted"), 2), set()
    hero, heroes = world.characters["hero"], batch.characters["hero"]
    for _ in range(200):
        batch.reset([0])
        world.step(), batch.step()
        seen.add(hero.activity)
        assert heroes.activity.tolist() == ["animated", hero.activity]
        for name in ("assist_force", "assist_torque", "targets"):
            assert np.array_equal(getattr(heroes, name)[1], getattr(hero, name))
    assert seen >= {"staggering", "falling", "lying"}


def test_targets_and_strengths_are_the_reflex_s_while_it_has_the_body():
    world = World(scene("free"))
    hero, rest = world.characters["hero"], world.characters["hero"].targets
    world.step(90)
    assert hero.activity == "falling" and abs(hero.targets - rest).max() > 0.2 and hero.strengths.min() < 0.9
    hero.reflexes = []
    world.step(60)
    assert hero.targets == pytest.approx(rest, abs=1e-6) and (hero.strengths == 1).all()


def test_bones_with_no_body_leave_their_take_while_a_reflex_has_them_and_blend_back():
    world, pulls = World(scene("assisted")), {}
    for _ in range(world.scene.frames):
        world.step()
        pulls.setdefault(world.characters["hero"].activity, []).append(
            Moment.of(view_of(world).state, "hero").pull.max()
        )
    assert max(pulls["falling"] + pulls["lying"] + pulls["getting_up"]) == 0
    assert pulls["animated"][0] == pulls["animated"][-1] == 1 and 0 < min(pulls["animated"]) < 0.2
    world = World(scene("free"))
    world.step(5)
    pull = dict(zip(world.characters["hero"].bodies, Moment.of(view_of(world).state, "hero").pull, strict=True))
    assert pull["foot_l"] == 0 < pull["hand_l"]


def test_run_tells_of_falls_and_of_standing_again(cli):
    Path("fall.yaml").write_text(json.dumps(scene("follow").to_document()))
    told = json.loads(cli("run", "fall.yaml", "--json").out)
    assert told["falls"] == {"hero": [71]} and len(told["stands"]["hero"]) == 1
    assert "fell          hero in frame 71\n  stood again   hero in frame" in cli("run", "fall.yaml").out


def test_the_schema_names_the_reflexes():
    for model in ("Character", "Cue"):
        forms = json_schema("scene")["definitions"][model]["properties"]["reflexes"]["anyOf"]
        assert forms[0]["items"]["enum"] == ["balance", "brace", "get_up"]


def test_a_get_up_from_a_file_needs_that_file_only_once(cli):
    """The clip is a bake of the bundled get-up, played at a slower pace."""
    own = rigsim.load_clip("get_up_front")
    slow = own.replace(keys=[key.replace(time=1.3 * key.time) for key in own.keys])
    world = World(Scene(characters={"a": Character("humanoid", mode="normal", root="follow", clip=slow)}))
    with rigsim.record(world, "take.rigrec"):
        world.step(round(60 * slow.duration))
    assert cli("bake", "take.rigrec", "-o", "rise.bvh").status == 0
    lying = {"rig": "humanoid", "position": (0, 0, 0.25), "rotation": {"euler": (0, "90deg", 0)}}
    hero = lying | {"reflexes": ["balance", "get_up"], "get_up_clips": {"front": "rise"}}
    document = {"format": "scene/1", "ground": True, "clips": {"rise": "rise.bvh"}, "characters": {"a": hero}}
    Path("scene.yaml").write_text(json.dumps(document))
    assert rigsim.check("scene.yaml") == []
    world = World("scene.yaml")
    assert "rise.bvh" in {Path(file).name for file in files_of(world.scene)}
    Path("rise.bvh").unlink()
    with rigsim.record(world, "run.rigrec"):
        world.add_character("b", world.scene.characters["a"].replace(position=(0, 3, 0.25)))
        world.step(90)
    assert rigsim.replay_recording("run.rigrec").verdict == "identical"
    assert world.characters["a"].activity == world.characters["b"].activity == "getting_up"
    twins = [pickle.loads(pickle.dumps(world)), World(Scene.from_document(world.scene.to_document()))]
    twins[1].restore(world.snapshot())
    bundled = World(world.scene.replace(characters={"a": world.scene.characters["a"].replace(get_up_clips=None)}))
    bundled.step(90)
    assert state_of(bundled, "a") != state_of(world, "a")
    for each in (world, *twins):
        each.step(400)
    assert state_of(world) == state_of(twins[0]) == state_of(twins[1])
    assert world.bodies["a.head"].position[2] > 1.5
