"""The cache of compiled kernels, and what gets compiled."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rigsim
from rigsim.kernels.jit import cache, loader
from rigsim.replay.summary import Summary

# One small kernel, so that a cold start takes a second or two.
SCRIPT = """
import sys
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.dynamics.integration import find_authored_frames
from rigsim.kernels.jit.loader import runner
w = Arrays()
w.allocate(bodies=1, masses=1, authored=1)
w.bodies["position"] = 7
runner(find_authored_frames)(w, 0, 1)
print(w.authored["position"][0, 0], "numba" in sys.modules)
"""


def start(folder, before=""):
    environment = os.environ | {"RIGSIM_CACHE_DIR": str(folder)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", before + SCRIPT], env=environment, text=True, **pipes)


def test_the_first_run_says_that_it_compiles_and_a_damaged_file_is_made_again(tmp_path):
    racing = [start(tmp_path), start(tmp_path)]
    outputs = [process.communicate() for process in racing]
    assert all(out.startswith("7.0") for out, _ in outputs)
    assert any("compiling" in err for _, err in outputs)
    assert start(tmp_path).communicate() == ("7.0 False\n", "")
    (stored,) = tmp_path.glob("*/*.o")
    stored.write_bytes(stored.read_bytes()[:-20])
    assert start(tmp_path).communicate()[0] == "7.0 True\n"


def test_builds_that_no_install_uses_are_deleted(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGSIM_CACHE_DIR", str(tmp_path))
    names = {cache.name_of(name): name for name in ("first", "shared", "stale", "unmarked", "notes", "second")}

    def use(name, install=None, days_ago=0):
        cache.write(f"{cache.name_of(name)}/rigsim.step.o", b"code")
        if install:
            cache.claim(cache.name_of(name), install)
        for file in (tmp_path / cache.name_of(name)).iterdir():
            os.utime(file, (time.time() - days_ago * 86400,) * 2)
        return {names[each.parent.name] for each in tmp_path.glob("*/rigsim.step.o")}

    use("first", "a")
    use("shared", "b")
    assert use("shared", "a") == {"shared"}
    use("stale", "gone", days_ago=31)
    use("unmarked", days_ago=29)
    (notes := tmp_path / cache.name_of("notes") / "notes.txt").parent.mkdir()
    notes.touch()
    use("notes", days_ago=31)
    assert use("second", "a") == {"shared", "unmarked", "second"}
    assert notes.exists()


@pytest.mark.parametrize(
    "change",
    [
        "import numba.core.typing.templates as t, numba.extending; del t.AttributeTemplate",
        "import llvmlite.binding as b; del b.ObjectFileRef",
        "import rigsim.kernels.jit.linking as c; c._CONVENTION = 'i32 (ptr, ptr, i64, i64)'",
    ],
)
def test_a_change_in_numba_is_named_as_the_cause(tmp_path, change):
    last = start(tmp_path, change).communicate()[1].splitlines()[-1]
    assert last.startswith("rigsim.errors.SimulationError: The solver cannot be built with Numba 0.")


def test_it_runs_where_nothing_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    out, err = start(tmp_path / "file" / "cache").communicate()
    assert out.startswith("7.0")
    assert "RIGSIM_CACHE_DIR" in err


def test_an_installed_copy_is_never_written_to(tmp_path):
    """Root may write to read-only folders, so it is the listing that shows this."""
    site, root = tmp_path / "site", Path(__file__).parents[2]
    shutil.copytree(root / "rigsim", site / "rigsim")
    for name in ("rigs", "scenes"):
        shutil.copytree(root / name, site / "rigsim" / "bundled" / name)
    before = {path: path.stat().st_mtime_ns for path in site.rglob("*")}
    script = f"""
import rigsim
assert rigsim.__file__.startswith({str(site)!r})
with rigsim.record(world := rigsim.World(rigsim.load_scene("walk")), "r.rigrec"):
    world.step(5)
assert rigsim.replay_recording("r.rigrec")
"""
    subprocess.run([sys.executable, "-B", "-c", script], env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    assert {path: path.stat().st_mtime_ns for path in site.rglob("*")} == before


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"?"])
def test_damage_reads_as_missing(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("RIGSIM_CACHE_DIR", str(tmp_path))
    assert cache.write("build/kernel.o", b"machine code")
    assert cache.read("build/kernel.o") == b"machine code"
    path = tmp_path / "build" / "kernel.o"
    path.write_bytes(damage(path.read_bytes()))
    assert cache.read("build/kernel.o") is None


def test_a_scene_links_only_the_kernels_that_it_uses():
    script = (
        "import rigsim; rigsim.World(rigsim.load_scene('drop')).step();"
        "from rigsim.kernels.jit.loader import _addresses; print(_addresses)"
    )
    linked = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "Floor" in linked
    assert not any(unused in linked for unused in ("Box", "boxes", "Sliding", "bounce"))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_threaded_world_goes_on_after_fork():
    script = """
import hashlib, os, threading, rigsim
crowd = {f"c{i}": rigsim.Character("humanoid", position=(3 * i, 0, 0.2)) for i in range(20)}
world = rigsim.World(rigsim.Scene(ground=True, characters=crowd), threads=2)
world.step(5)
assert threading.active_count() > 1
child = os.fork()
world.step(30)
os.write(1, hashlib.sha256(world.snapshot()).hexdigest().encode() + b"\\n")
os.waitpid(child, 0) if child else os._exit(0)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True, timeout=300)
    one, other = run.stdout.split()
    assert one == other


def test_the_speed_of_a_run_leaves_out_what_a_frame_compiles(monkeypatch):
    world, now, step = rigsim.World(rigsim.load_scene("drop")), [0.0], rigsim.World.step

    def load(entry):
        now[0] += 30
        return 1

    def step_and_compile(world):
        loader.address_of(lambda *_: None)
        now[0] += 0.25
        step(world)

    summary = Summary.of(world)
    summary.step(world)  # Whatever the scene needs is now loaded.
    summary = Summary.of(world)
    for name, value in {"perf_counter": lambda: now[0], "_load": load, "_load_times": []}.items():
        monkeypatch.setattr(loader, name, value)
    monkeypatch.setattr(rigsim.World, "step", step_and_compile)
    summary.step(world)
    assert summary.frames_per_second == 4
