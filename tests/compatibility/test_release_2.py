"""What the second release added opens, whole, for good. When a test here fails, mend the code and never the files."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from compatibility.test_stored_files import NEAR, TABLES, holds

import rigsim

FOLDER = Path(__file__).parent / "release_2"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
DOCUMENTS = json.loads((FOLDER / "pickles" / "documents.json").read_text(encoding="utf-8"))
FIRST, SAVED, LAST = 16, 22, 26
STATES, COMMANDS = ({int(frame): value for frame, value in EXPECTED[key].items()} for key in ("states", "commands"))
SOURCES = {"soft.yaml": "profile", "rig.yaml": "rig", "clip.yaml": "clip", "scene.yaml": "scene"}


def unpickled(name):
    return pickle.loads((FOLDER / "pickles" / f"{name}.pickle").read_bytes())


def plain(value):
    return json.loads(json.dumps(value))


@pytest.fixture(scope="module")
def scene():
    return rigsim.load_scene(FOLDER / "scene.yaml")


@pytest.mark.parametrize("name", SOURCES)
def test_a_definition_means_what_it_did(name):
    loaded, stored = getattr(rigsim, f"load_{SOURCES[name]}")(FOLDER / name), plain(EXPECTED["documents"][name])
    if "take" in stored:
        stored["take"]["file"] = str(FOLDER.resolve() / stored["take"]["file"])
    assert holds(plain(loaded.to_document()), stored)
    assert type(loaded).from_document(stored) == loaded


@pytest.mark.parametrize("source", ["snapshot", "pickle"])
def test_a_world_goes_on(scene, source):
    world = unpickled("world") if source == "pickle" else rigsim.World(scene)
    if source == "snapshot":
        world.restore((FOLDER / "world.snapshot").read_bytes())
    assert (world.scene, world.frame, world.body_names) == (scene, SAVED, STATES[SAVED]["body_names"])
    for table in TABLES:
        assert getattr(world, table) == pytest.approx(np.array(STATES[SAVED][table]), abs=1e-6), table
    assert [character.activity for character in world.characters.values()] == STATES[SAVED]["activities"]
    assert holds(plain(world.pending), COMMANDS[SAVED + 1])
    ann, bob = world.characters.values()
    assert (ann.root, ann.assist.max_force, list(bob.reflexes)) == ("assisted", 250, ["brace"])
    world.step(LAST - SAVED)
    assert (ann.assist.max_torque, list(ann.reflexes), bob.activity) == (150, ["balance"], "getting_up")
    assert world.positions == pytest.approx(np.array(STATES[LAST]["positions"]), abs=NEAR)


@pytest.mark.parametrize("level", ["full", "hashes"])
def test_a_recording_reads_whole_and_replays(scene, level):
    recording = rigsim.Recording(FOLDER / f"{level}.rigrec")
    assert (recording.first_frame, recording.last_frame, recording.scene) == (FIRST, LAST, scene)
    run = recording.read()
    assert holds(run.commands, COMMANDS)
    assert [[frame, event["type"]] for frame, events in run.events.items() for event in events] == EXPECTED["events"]
    bodies = [run.body_names.index(name) for name in STATES[LAST]["body_names"]]
    assert run.positions[-1, bodies] == pytest.approx(np.array(STATES[LAST]["positions"]), abs=1e-6)
    found = rigsim.replay_recording(recording, scene, tolerance_mm=1000 * NEAR, tolerance_deg=10)
    assert found and not found.edits, str(found)


@pytest.mark.filterwarnings("ignore:.*earlier solver")
def test_a_sweeps_table_opens(scene):
    values = {"tolerance.gap": [0.004, 0.01], "ann.assist.max_force": "200:300:2"}
    assert rigsim.sweep(scene, values, output=shutil.copy(FOLDER / "sweep.csv", ".")).rows == EXPECTED["rows"]


def test_poses_and_a_map_of_names_are_read(scene):
    text = (FOLDER / "poses.csv").read_text(encoding="utf-8")
    Path("engine.csv").write_text(text.replace("ann.head", "Skull").replace("ann.thigh_l", "LeftUpLeg"))
    found = rigsim.compare_frames("engine.csv", scene, names=FOLDER / "names.yaml", window=5)
    assert found and found.to_document() == rigsim.compare_frames(FOLDER / "poses.csv", scene, window=5).to_document()


def test_pickled_definitions_mean_what_they_did():
    definitions = unpickled("definitions")
    assert list(definitions) == list(DOCUMENTS)
    for name, loaded in definitions.items():
        assert type(loaded) is getattr(rigsim, name, rigsim.Character)
        assert holds(plain(loaded.to_document()), DOCUMENTS[name]), name
        assert type(loaded).from_document(DOCUMENTS[name]) == loaded, name


def test_pickled_results_still_answer():
    results = unpickled("results")
    assert {name: type(result) for name, result in results.items()} == {name: getattr(rigsim, name) for name in results}
    assert "gravity" in str(results["Comparison"]) and results["Comparison"].windows
    assert results["Exported"].to_document()["losses"]
    assert "ann.ankle_l" in str(results["FrameComparison"])
    assert "assist_force" in str(results["TrialReport"])
    assert results["Sweep"].scene(1).tolerance.gap == 0.01
    assert (list(results["RayHits"].body), results["Miss"].gap > 1e-4) == (["hills"], True)
    assert np.linalg.norm(results["Contact"].normal) == pytest.approx(1, abs=1e-5)
