"""Pickles from the first release load, whole, for good. When a test here fails, mend the code and never the files."""

import importlib
import io
import json
import pickle
import pkgutil
import shutil

import numpy as np
import pytest
from compatibility.test_stored_files import FOLDER, LAST, NEAR, SAVED, TABLES, by_frame, holds

import rigsim
from rigsim import pickles

DOCUMENTS = json.loads((FOLDER / "pickles" / "documents.json").read_text(encoding="utf-8"))


def stored(name):
    return pickle.loads((FOLDER / "pickles" / f"{name}.pickle").read_bytes())


@pytest.fixture(scope="module")
def definitions():
    return stored("definitions")


def test_the_world_goes_on():
    world, states = stored("world"), by_frame("states")
    assert (type(world), world.frame) == (rigsim.World, SAVED)
    assert world.scene == rigsim.load_scene(FOLDER / "scene.yaml")
    for table in TABLES:
        assert getattr(world, table) == pytest.approx(np.array(states[SAVED][table]), abs=1e-6), table
    assert holds(json.loads(json.dumps(world.pending)), by_frame("commands")[SAVED + 1])
    world.step(LAST - SAVED)
    assert world.positions == pytest.approx(np.array(states[LAST]["positions"]), abs=NEAR)


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_definition_means_what_it_did(definitions, name):
    loaded = definitions[name]
    assert type(loaded) is getattr(rigsim, name, rigsim.Character)
    assert holds(json.loads(json.dumps(loaded.to_document())), DOCUMENTS[name])
    rebuilt = type(loaded).from_document(DOCUMENTS[name])
    assert (rebuilt, hash(rebuilt)) == (loaded, hash(loaded))


def test_a_scene_still_knows_its_lines(definitions):
    source = definitions["Scene"].source
    assert (source.file, source.locate(("characters", "ann", "mode"))) == ("scene.yaml", (19, 11))


@pytest.mark.parametrize("name", ["bvh", "gltf"])
def test_an_imported_clip_is_fitted_to_another_rig_without_its_file(definitions, name):
    character = definitions[name]
    joint, held = next(iter(character.rig.joints.items()))
    turned = held.replace(rotation_b={"axis": (0, 0, 1), "angle": 1}, angular={"swing": "free", "twist": "free"})
    other = character.replace(rig=character.rig.replace(joints={**character.rig.joints, joint: turned}))
    assert other.clip.duration == character.clip.duration
    assert other.clip.keys[0].joints[joint] != pytest.approx(character.clip.keys[0].joints[joint], abs=0.1)


def test_results_still_answer():
    shutil.copy(FOLDER / "full.rigrec", ".")
    results = stored("results")
    assert {name: type(result) for name, result in results.items()} == {name: getattr(rigsim, name) for name in results}
    today = rigsim.Recording("full.rigrec").read(11, 12)
    for frames in (results["RecordedFrames"], results["Recording"].read(11, 12)):
        assert np.array_equal(frames.positions, today.positions)
        assert np.array_equal(frames.workspaces, today.workspaces)
    assert "gravity" in str(results["Comparison"])
    assert "joint_gap" in str(results["TrialReport"])
    assert "weak-drive" in str(results["Finding"])
    assert results["Sweep"].scene(1).friction == 0.9
    assert results["LiveJoint"].break_force == 5


def modules_named_in(pickled):
    named = set()

    class Watcher(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(module)
            return super().find_class(module, name)

    return Watcher(io.BytesIO(pickled)).load(), named


def test_new_pickles_name_no_module_that_could_move(definitions):
    world = stored("world")
    (copy, copies), named = modules_named_in(pickle.dumps((world, definitions)))
    assert not {module for module in named if module.startswith("rigsim.")}
    assert (copy.snapshot(), copies) == (world.snapshot(), definitions)
    assert copies["Scene"].source.locate(("characters", "ann", "mode")) == (19, 11)


@pytest.mark.parametrize("module", pickles._MOVED)
def test_every_moved_module_is_found(module):
    found = importlib.import_module(f"rigsim.{module}")
    assert found.World is rigsim.World
    for name, place in pickles._MOVED[module].items():
        target = pkgutil.resolve_name(f"rigsim.{place}")
        assert name == "*" or getattr(found, name) is target
