"""Runs of tuned rigs need no other file, and their edits lead back to a line."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import rigsim
from rigsim.replay.scene_diff import Edit, find_edits, locate_edits

FILES = {
    "soft.yaml": "format: profile/1\nslots:\n  knee_*: {ragdoll_angular: {friction: 2}}\nbodies:\n  head: {mass: 6}\n",
    "hero.yaml": """format: rig/1
extends: humanoid
bodies:
  hat.top: {position: [1, 0, 1], shapes: [{type: sphere, radius: 0.05}]}
""",
    "scene.yaml": """format: scene/1
frames: 10
gravity: [0, 0, -9]
characters:
  ann:
    rig: hero.yaml
    profiles: [soft.yaml]
    angular_velocity: [0, 3, 0]
    overrides:
      8: {collide: true}
timeline:
  - {frame: 2, body: ann.shin_l, impulse: [5, 0, 0]}
""",
}


@pytest.fixture(autouse=True)
def _files(_in_an_empty_folder):
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")


def test_a_run_is_that_of_the_rig_written_out_and_needs_no_file(cli):
    scene = rigsim.load_scene("scene.yaml")
    assert cli("run", "scene.yaml", "--record", "run.rigrec").status == 0
    assert cli("run", "scene.yaml", "--record", "soft.yaml").status == 2
    for name in FILES:
        Path(name).unlink()
    assert rigsim.replay_recording("run.rigrec").verdict == "identical"
    world, plain = rigsim.World(scene), rigsim.World(rigsim.Scene.from_document(scene.to_document()))
    world.step(5)
    plain.restore(world.snapshot())
    copy, batch = pickle.loads(pickle.dumps(world)), rigsim.Batch(scene, 2)
    for each in (world, plain, copy):
        each.step(5)
    batch.step(10)
    assert world.snapshot() == plain.snapshot() == copy.snapshot()
    assert np.array_equal(batch.positions[0], world.positions)


@pytest.mark.parametrize(
    ("file", "old", "new", "places"),
    [
        ("soft.yaml", "friction: 2", "friction: 3", [("soft.yaml", 3)] * 2),
        ("soft.yaml", "mass: 6", "mass: 7", [("soft.yaml", 5)]),
        ("soft.yaml", "2}}", "2}, drive: none}", [("soft.yaml", 3)] * 2),
        ("hero.yaml", "0.05", "0.06", [("hero.yaml", 4)]),
        ("scene.yaml", "-9", "-8", [("scene.yaml", 3)]),
        ("scene.yaml", "collide: true", "enabled: false", [("scene.yaml", 10)] * 2),
        ("scene.yaml", "[5,", "[6,", [("scene.yaml", 12)]),
        ("scene.yaml", "[soft.yaml]", "[soft.yaml, {bodies: {hat.top: {mass: 1}}}]", [("scene.yaml", 7)]),
    ],
)
def test_an_edit_is_found_in_the_file_that_has_it(file, old, new, places):
    recorded = rigsim.load_scene("scene.yaml").to_document()
    Path(file).write_text(FILES[file].replace(old, new), encoding="utf-8")
    scene = rigsim.load_scene("scene.yaml")
    assert [(edit.file, edit.line) for edit in locate_edits(find_edits(recorded, scene.to_document()), scene)] == places


def test_an_edit_that_is_in_no_file_has_no_line():
    scene, edits = rigsim.load_scene("scene.yaml"), [Edit("commands in frame 3", None, []), Edit("clips.clip_1", 1, 2)]
    assert locate_edits(edits, scene) == edits
    assert locate_edits([Edit("rate", 60, 30)], scene.replace(rate=30))[0].file is None
