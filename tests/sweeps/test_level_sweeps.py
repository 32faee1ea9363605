"""Rows, copies and workers share a mesh, and nothing keeps one that is no longer used."""

import gc
import multiprocessing
import pickle
import threading
import tracemalloc
import weakref
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from levels import cuboid, mesh, scenery, terrain, write_obj

import rigsim
from rigsim.sweeps import keeping
from rigsim.sweeps.plan import Plan

BALL = rigsim.Body(position=(0, 0, 3), shapes=[rigsim.Sphere(radius=0.2)])


def scene_on(level, tiles=1):
    bodies = {f"level{n or ''}": scenery(level, position=(40 * n, 0, 0)) for n in range(tiles)}
    return rigsim.Scene(frames=20, ground=False, bodies=bodies | {"ball": BALL})


def is_gone(reference):
    gc.collect()
    return reference() is None


def test_copies_in_a_batch_share_a_mesh():
    scene = scene_on(level := terrain(200))
    rigsim.Batch(scene, 1).step()
    peaks = []
    for copies in (1, 50):
        tracemalloc.start()
        rigsim.Batch(scene, copies).step()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 2 * sum(table.nbytes for table in level)


@pytest.mark.parametrize("path", ["friction", "level.position.z", "level.shapes[0].friction"])
def test_a_task_carries_a_mesh_once_and_its_rows_share_it(path):
    scene = scene_on(terrain(100), tiles=4)
    surface, plan = scene.bodies["level"].shapes[0].surface, Plan(scene, [(path, "0:1:16")])
    assert surface.tree
    sent = pickle.dumps(plan.task(range(16)))
    assert plan.table_bytes() < len(sent) < plan.table_bytes() + 10_000
    task = pickle.loads(sent)
    for values in task.values:
        assert task.template.fill(values, {}).bodies["level"].shapes[0].surface.vertices is surface.vertices


def test_worker_processes_give_the_same_rows():
    scene, values = scene_on(terrain()), {"level.shapes[0].scale": "1:2:9"}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        rows = rigsim.sweep(scene, values, executor=pool).rows
    assert rows == rigsim.sweep(scene, values, threads=1).rows
    assert not any(row["error"] for row in rows)


def test_a_worker_keeps_a_mesh_only_for_a_while(monkeypatch):
    monkeypatch.setattr(keeping, "KEPT_SECONDS", 60)
    kept = []
    for height in (1.125, 1.375):
        scene = scene_on(terrain(height=height))
        kept.append(weakref.ref(scene.bodies["level"].shapes[0].vertices))
        keeping.run_and_keep(Plan(scene, [("friction", [0.5])]).task(range(1)))
        del scene
        assert not is_gone(kept[-1])
    monkeypatch.setattr(keeping, "KEPT_SECONDS", 0)
    keeping.run_and_keep(Plan(scene_on(terrain()), [("friction", [0.5])]).task(range(1)))
    for thread in threading.enumerate():
        if thread.name == "rigsim-sweep-meshes":
            thread.join(30)
    assert all(map(is_gone, kept))


def test_no_cache_keeps_a_mesh(tmp_path):
    scene = scene_on(terrain(height=1.625))
    kept = weakref.ref(scene.bodies["level"].shapes[0].vertices)
    with rigsim.record(world := rigsim.World(scene), tmp_path / "run.rigrec"):
        world.step(2)
    rigsim.replay_recording(tmp_path / "run.rigrec")
    rigsim.check(scene)
    rigsim.Batch(scene, 2).step()
    rigsim.sweep(scene, {"friction": [0.5]}, threads=1)
    del scene, world
    assert is_gone(kept)


@pytest.mark.parametrize("kind", ["mesh", "hull", "heightfield"])
def test_a_scaled_copy_lives_only_as_long_as_its_shapes(kind):
    shape, change = {
        "mesh": (mesh(terrain()), {"scale": 1.75}),
        "hull": (rigsim.Hull(points=terrain(6)[0]), {"scale": 1.75}),
        "heightfield": (rigsim.HeightField(size=(4, 4), heights=np.eye(5)), {"height": 1.75}),
    }[kind]
    scaled = shape.replace(**change)
    kept = weakref.ref(scaled.surface.vertices)
    assert not is_gone(kept)
    assert shape.replace(**change).surface.vertices is kept()
    del scaled
    assert is_gone(kept)


def test_sweeping_whole_shapes(tmp_path):
    file = write_obj(tmp_path / "a.obj", cuboid((-1, -1, 0), (1, 1, 1)))
    shapes = [{"type": "mesh", "file": str(path)} for path in (file, tmp_path / "b.obj")] + [mesh(terrain())]
    result = rigsim.sweep(scene := scene_on(terrain()), {"level.shapes[0]": shapes})
    assert result.scene(0).bodies["level"].shapes == (rigsim.Mesh(file=file),)
    first, missing, given = result.rows
    assert first["error"] is given["error"] is None
    assert missing["error"].startswith("bodies.level.shapes[0].file: ")
    assert "no such file" in missing["error"]
    assert len(given["level.shapes[0]"]) < 120
    with pytest.raises(rigsim.UsageError, match="is an input"):
        rigsim.sweep(scene, {"level.shapes[0]": shapes}, output=file)
    with pytest.raises(rigsim.UsageError, match="Set the whole shape"):
        rigsim.sweep(scene, {"level.shapes[0].file": "a.obj"})
