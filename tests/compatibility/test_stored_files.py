"""Files from the first release open, whole, for good. When a test here fails, mend the reader and never the files.

They are held to what was stored. A later solver may move other bits, so what is simulated need only be near.
"""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rigsim

FOLDER = Path(__file__).parent / "version_1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
FIRST, SAVED, LAST = 10, 22, 34
TABLES = ("positions", "rotations", "velocities", "angular_velocities")
NEAR = 0.02  # m; the fastest bodies travel ten times as far


def by_frame(key):
    return {int(frame): value for frame, value in EXPECTED[key].items()}


def holds(found, stored):
    """Whether plain data has all that was stored. A mapping may have gained keys."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == stored


@pytest.fixture(scope="module")
def scene():
    return rigsim.load_scene(FOLDER / "scene.yaml")


@pytest.fixture(params=["full", "hashes"])
def recording(request):
    return rigsim.Recording(FOLDER / f"{request.param}.rigrec")


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("rig.yaml", rigsim.load_rig),
        ("clip.yaml", rigsim.load_clip),
        ("scene.yaml", rigsim.load_scene),
        ("joints.json", rigsim.load_scene),
    ],
)
def test_a_definition_means_what_it_did(name, load):
    loaded, stored = load(FOLDER / name), EXPECTED["documents"][name]
    assert holds(loaded.to_document(), stored)
    assert type(loaded).from_document(stored) == loaded


def test_the_snapshot_restores(scene):
    world, state = rigsim.World(scene), by_frame("states")[SAVED]
    world.restore((FOLDER / "world.snapshot").read_bytes())
    assert (world.frame, list(world.body_names)) == (SAVED, state["body_names"])
    for table in TABLES:
        assert getattr(world, table) == pytest.approx(np.array(state[table]), abs=1e-6), table
    assert holds(json.loads(json.dumps(world.pending)), by_frame("commands")[SAVED + 1])
    assert {name: joint.broken for name, joint in world.joints.items()} == {"cord": True, "string": False}
    assert world.joints["cord"].break_force == 5
    ann, bob = world.characters["ann"], world.characters["bob"]
    assert (ann.mode, ann.root, ann.clip_time) == ("normal", "free", pytest.approx(0.1 + 1.2 * SAVED / 120))
    assert ann.slots["neck"].definition.anchor_a == (0, 0, -0.11)
    assert bob.slots["hip_l"].definition.anchor_a == (0, 0, 0.01)
    assert ("ball", "world") in [contact[:2] for contact in world.contacts]

    world.step(LAST - SAVED)
    assert (ann.mode, world.joints["string"].length) == ("ragdoll", (0, 1.5))
    assert world.positions == pytest.approx(np.array(by_frame("states")[LAST]["positions"]), abs=NEAR)


def test_a_recording_reads_whole(recording, scene):
    assert (recording.first_frame, recording.last_frame, recording.stopped) == (FIRST, LAST, None)
    assert recording.scene == scene
    run = recording.read()
    assert holds(run.commands, by_frame("commands"))
    assert [[frame, event["type"]] for frame, events in run.events.items() for event in events] == EXPECTED["events"]
    for frame in (FIRST, SAVED, LAST) if recording.level == "full" else (FIRST, LAST):
        state, row = by_frame("states")[frame], list(run.frames).index(frame)
        bodies = [run.body_names.index(name) for name in state["body_names"]]
        for table in TABLES:
            assert getattr(run, table)[row, bodies] == pytest.approx(np.array(state[table]), abs=1e-6), (frame, table)
    if recording.level == "full":
        slots = [run.joint_names.index(f"ann.{name}") for name in ("hip_l", "hip_r", "neck")]
        assert run.workspaces[-1, slots].tolist() == EXPECTED["workspaces"]


@pytest.mark.parametrize("first", [None, SAVED + 1])
@pytest.mark.parametrize("today", [False, True])
def test_a_recording_replays(recording, scene, today, first):
    found = rigsim.replay_recording(recording, scene if today else None, first=first, tolerance_mm=1000 * NEAR)
    assert found, str(found)
    assert (found.frames, found.edits) == (LAST + 1 - (first or FIRST + 1), ())


def test_recordings_diff_rebuild_and_bake(tmp_path):
    assert rigsim.diff_recordings(FOLDER / "full.rigrec", FOLDER / "hashes.rigrec").verdict == "identical"
    assert rigsim.replay_recording(FOLDER / "full.rigrec", rebuild=True).frames == LAST - FIRST
    rigsim.bake(FOLDER / "full.rigrec", tmp_path / "run.glb")
    assert (tmp_path / "run.glb").read_bytes().startswith(b"glTF")


def test_the_tool_never_writes_over_stored_files(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "copy", ignore=shutil.ignore_patterns("*.rigrec", "expected.json"))
    tool = Path(__file__).parents[2] / "tools" / "store_compatibility_files.py"
    done = subprocess.run([sys.executable, tool, folder], capture_output=True, text=True)
    assert done.returncode == 1 and "already has world.snapshot" in done.stderr
    assert not list(folder.glob("*.rigrec"))


def test_a_snapshot_of_an_imported_clip_goes_on_though_the_clip_is_now_fitted_otherwise():
    world = rigsim.World(rigsim.load_scene(FOLDER / "imported" / "scene.yaml"))
    with pytest.warns(rigsim.RigsimWarning, match="cannot be checked"):
        world.restore((FOLDER / "imported" / "world.snapshot").read_bytes())
    assert world.bodies["hero.head"].position == pytest.approx([0.343787, 0.000398, 1.567011], abs=1e-6)
    world.step(10)
    assert world.bodies["hero.head"].position == pytest.approx([0.5106, 0.0002, 1.567], abs=NEAR)
    other = rigsim.World(world.scene.replace(gravity=(0, 0, -5)))
    with pytest.raises(rigsim.SnapshotError, match="another scene"):
        other.restore(world.snapshot())


@pytest.mark.parametrize("name", ["sweep.csv", "samples.csv"])
def test_a_sweeps_table_opens_but_takes_no_rows_of_another_solver(scene, name):
    grid = {"friction": "0.2,0.9", "bob.rotation.angle": "0:90deg:2"}
    drawn = {"rider.position.z": "uniform(0.5,1)", "rider.overrides.knee_l.angular.friction": "0,2"}
    arguments, keys = (
        ((scene, grid), {}) if name == "sweep.csv" else (("drop", drawn), {"samples": 3, "seed": 2, "frames": 30})
    )
    stored, path = (FOLDER / name).read_bytes(), Path(shutil.copy(FOLDER / name, "."))
    with pytest.warns(rigsim.RigsimWarning, match="an earlier solver wrote this file"):
        rows = rigsim.sweep(*arguments, output=path, **keys).rows
    written = [
        (float(row["joint_gap"]), row["digest"], row["sweep"]) for row in csv.DictReader(stored.decode().splitlines())
    ]
    assert [(row["joint_gap"], row["digest"], row["sweep"]) for row in rows] == written
    assert path.read_bytes() == stored
    path.write_bytes(stored[:-30])
    with pytest.raises(rigsim.UsageError, match=r"earlier solver.* rows cannot be continued"):
        rigsim.sweep(*arguments, output=path, **keys)
    assert path.read_bytes() == stored[:-30]
