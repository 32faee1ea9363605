"""Whole sweeps: their rows, their files, and where they run."""

import csv
import io
import itertools
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import rigsim
from rigsim.sweeps import plot

VALUES = {"rider.position.z": "uniform(0.1,0.5)", "rider.overrides.knee_l.angular.swing_limit.max": "20deg:90deg:8"}
SETTINGS = [f"--set={path}={values}" for path, values in VALUES.items()]
COMMAND = ["sweep", "drop", *SETTINGS, "--frames", "30"]
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)  # On Windows that too leaves no time to tidy up.


def sample(count, **options):
    return rigsim.sweep("drop", VALUES, samples=count, frames=30, **options)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A long sweep's rows and file."""
    path = tmp_path_factory.mktemp("sweep") / "whole.csv"
    return sample(384, output=path).rows, path.read_bytes()


def head(content, rows):
    return b"".join(content.splitlines(keepends=True)[: rows + 1])


def test_a_grid_is_in_order_and_measures_what_a_lone_world_does():
    height = {"measure": "position", "body": "rider.head", "axis": "z"}
    result = rigsim.sweep("drop", {"friction": [0.1, 0.9], "rider.position.z": "0.1:0.3:3"}, [height], frames=40)
    assert [(row["row"], row["friction"], row["rider.position.z"]) for row in result.rows] == [
        (0, 0.1, 0.1), (1, 0.1, 0.2), (2, 0.1, 0.3), (3, 0.9, 0.1), (4, 0.9, 0.2), (5, 0.9, 0.3),
    ]  # fmt: skip
    for row in result.rows:
        world = rigsim.World(result.scene(row["row"]))
        world.step(40)
        alone = world.positions[world.body_names.index("rider.head"), 2]
        assert row["position:rider.head:z"] == pytest.approx(alone, abs=1e-6)


def test_floats_round_trip(whole):
    rows, content = whole
    for row, written in zip(rows, csv.DictReader(io.StringIO(content.decode())), strict=True):
        assert all(float(written[key]) == value for key, value in row.items() if isinstance(value, float))
    assert len({row["digest"] for row in rows}) == len(rows)


def test_a_row_alone_has_the_same_bits_and_records_them(whole, cli):
    Path("s.csv").write_bytes(whole[1])
    status, out, err = cli(*COMMAND, "--samples", 384, "--row", 77, "-o", "s.csv", "--record", "r.rigrec")
    assert (status, out.splitlines()[1]) == (0, whole[1].decode().splitlines()[78])
    assert "agrees" in err
    assert rigsim.Recording("r.rigrec").scene == sample(78).scene(77)
    assert cli("replay", "r.rigrec")[0] == 0
    Path("s.csv").write_bytes(whole[1].replace(whole[0][77]["digest"].encode(), b"abc"))
    assert cli(*COMMAND, "--samples", 384, "--row", 77, "-o", "s.csv")[0] == 1


def test_bad_values_are_rows_that_harm_no_other_and_text_stays_text(cli):
    command = ["sweep", "drop", "--frames", 20, "--set"]
    status, out, err = cli(*command, "rider.rig.bodies.head.mass=5,-1,=1+1,6", "-o", "s.csv")
    rows = list(csv.DictReader(Path("s.csv").read_text().splitlines()))
    assert [row["rider.rig.bodies.head.mass"] for row in rows] == ["5", "-1", "'=1+1", "6"]
    assert "characters.rider.rig.bodies.head.mass: -1 is out of range" in rows[1]["error"]
    assert (status, rows[2]["joint_gap"], out) == (0, "", "s.csv: 4 rows\n")
    assert "no result in 2 of 4 rows" in err
    alone = json.loads(cli(*command, "rider.rig.bodies.head.mass=6", "--json")[1])["rows"][0]
    assert alone["digest"] == rows[3]["digest"]
    assert "4 of the 4 rows" in cli(*command, "rider.rig.bodies.head.mass=5,-1,=1+1,6", "-o", "s.csv")[2]


def test_a_blow_up_is_a_row():
    ball = rigsim.Body(mass=1e-6, shapes=[rigsim.Sphere(radius=0.1)])
    scene = rigsim.Scene(frames=9, bodies={"b": ball}, timeline=[{"frame": 1, "body": "b", "impulse": [1e-6, 0, 0]}])
    rows = rigsim.sweep(scene, {"timeline[0].impulse.x": [1e-6, 1e12, 1e-6]}, ["position,axis=x"]).rows
    assert [bool(row["error"]) for row in rows] == [False, True, False]
    assert rows[0]["position:x"] == rows[2]["position:x"] == pytest.approx(8 / 60)


def test_expectations_are_the_default_measures_and_are_plotted():
    scene = rigsim.load_scene("drop").replace(frames=5, expect=[{"measure": "position", "axis": "z", "min": 2.5}])
    result = rigsim.sweep(scene, {"rider.position.z": [1, 2, 3], "rider.mode": ["normal", "$\\bad$"]})
    assert [row["passed"] for row in result.rows] == [False, False, True, False, True, False]
    lines = {line.get_label(): line for line in plot.draw(result._plan, result.rows).axes[0].lines}
    assert np.array_equal(lines["normal"].get_ydata(), [row["position:z"] for row in result.rows[::2]])
    assert (list(lines["no result"].get_xdata()), lines["expected bound"].get_ydata()[0]) == ([1, 2, 3], 2.5)
    result.plot("p.png")
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to vary"),
        (["--set", "friction"], "PATH=VALUES"),
        (["--set", "rider.postion.z=1"], "Did you mean position"),
        (["--set", "friction=uniform(0,1)"], "--samples"),
        (["--set", "friction=1,000"], "would be two values"),
        (["--set", "friction=0,2;0,9"], "points in decimals"),
        (["--set", "friction=0.2 0.9"], "commas between values"),
        (["--set", "friction=uniform(0,1"], "a distribution as"),
        (["--set", "friction=Uniform(−1,1)"], "--samples"),
        (["--set", "friction=1", "--seed", 3], "no effect"),
        (["--set", "friction=0:1:2000", "--set", "rate=1:9:2000"], "limit"),
        (["--set", "friction=1", "--measure", "joint_gap,slot=nee_l"], "knee_l"),
        (["--set", "friction=1", "--measure", "joint_gab"], "joint_gap"),
        (["--set", "friction=1", "--row", 1], "from 0 to 0"),
        (["--set", "friction=1", "--record", "r"], "--row"),
        (["--set", "friction=1", "--plot", "p.txt"], ".png"),
        (["--set", "friction=1", "--sheet", "s.jpg"], ".png"),
        (["--set", "friction=1", "--sheet", "no/s.png"], "no folder"),
        (["--set", "friction=1", "--sheet", "s.png", "--plot", "./s.png"], "two outputs"),
        (["--set", "friction=1", "--sheet", "s.png", "--row", 0], "cannot go with"),
        (["--set", "friction=0:1:101", "--sheet", "s.png"], "at most 100 rows"),
        (["--set", "friction=0,1", "--rows", "0-2"], "from 0 to 1"),
        (["--set", "friction=0,1", "--rows", "1-0"], "Write 0-1"),
        (["--set", "friction=0,1", "--rows", "0;1"], "as in 3,7,10-19"),
        (["--set", "friction=0,1", "--rows", "0", "--record", "r.rigrec"], "names a folder"),
        (["--set", "friction=0,1", "--rows", "0", "--record", "no/rows"], "no folder"),
        (["--set", "friction=1", "--scheduler", ""], "empty"),
    ],
)
def test_mistakes_stop_it_before_anything_is_written(cli, arguments, message):
    status, out, err = cli("sweep", "drop", "-o", "s.csv", *arguments)
    assert (status, out, os.listdir()) == (2, "", [])
    assert message in err


def test_a_cut_file_is_continued(whole):
    rows, wanted = whole[0][:12], head(whole[1], 12)
    for length in (0, 9, len(head(wanted, 0)), len(head(wanted, 0)) + 30, len(head(wanted, 7)) - 1, len(wanted)):
        Path("s.csv").write_bytes(wanted[:length])
        assert sample(12, output="s.csv", threads=1).rows == rows
        assert Path("s.csv").read_bytes() == wanted


def test_what_an_editor_adds_is_passed_over_and_a_spreadsheets_changes_are_named(whole):
    own, wanted = head(whole[1], 2), head(whole[1], 3)
    for start, end in ((b"\xef\xbb\xbf", b""), (b"", b"\n \r\n")):
        Path("s.csv").write_bytes(start + own + end)
        sample(3, output="s.csv")
        assert Path("s.csv").read_bytes() == start + wanted
    for content in (own.replace(b",", b";"), own.decode().encode("utf-16"), own.replace(b"\n0,", b"\n0.0,")):
        Path("s.csv").write_bytes(content)
        with pytest.raises(rigsim.UsageError, match="saved from a spreadsheet"):
            sample(3, output="s.csv")
        assert Path("s.csv").read_bytes() == content


def test_other_files_are_left_alone(whole):
    own = head(whole[1], 4)
    lines = own.splitlines(keepends=True)
    for content, options in (
        (b"notes", {}),
        (own, {"seed": 1}),
        (own + b"notes", {}),
        (head(whole[1], 9), {}),
        (b"".join(lines[:2] + lines[3:]), {}),
    ):
        Path("s.csv").write_bytes(content)
        with pytest.raises(rigsim.UsageError, match="Choose another name"):
            sample(8, output="s.csv", **options)
        assert Path("s.csv").read_bytes() == content


@pytest.mark.parametrize("stop", [KILL] if sys.platform == "win32" else [signal.SIGINT, KILL])
def test_a_stopped_sweep_resumes(whole, stop):
    command = [sys.executable, "-m", "rigsim", *COMMAND, "--samples", "99999", "--threads", "1", "-o", "s.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None and not (os.path.exists("s.csv") and os.path.getsize("s.csv") > 1000):
                time.sleep(0.01)
            with pytest.raises(rigsim.UsageError, match="another sweep is writing"):
                sample(8, output="s.csv")
            assert Path("s.csv").read_bytes().startswith(head(whole[1], 1))  # The lock keeps no reader out.
        finally:
            process.send_signal(stop)
        err = process.communicate()[1]
    if stop == signal.SIGINT:
        assert process.returncode == 130 and "The same command continues it" in err and "Traceback" not in err, err
    done, seen = Path("s.csv").read_bytes().count(b"\n") - 1, []
    sample(done + 8, output="s.csv", progress=lambda rows, _: seen.append(rows))
    assert seen == [done + 8]
    assert head(Path("s.csv").read_bytes(), 384) == head(whole[1], done + 8)


def test_ctrl_c_inside_the_thread_pools_locks_is_still_a_clean_stop():
    """An exception between a lock's release and its `try` would come out as a RuntimeError, or leave the lock held."""

    def is_interrupted_at(moment):
        moments = itertools.count()

        def press(frame, event, _):
            if event == "c_return" and frame.f_code.co_filename == threading.__file__ and next(moments) == moment:
                signal.raise_signal(signal.SIGINT)

        sys.setprofile(press)
        try:
            rigsim.sweep("drop", VALUES, samples=9, frames=1, threads=1)
        except KeyboardInterrupt:
            return True
        finally:
            sys.setprofile(None)
        assert next(moments) <= moment, "Ctrl-C was lost"
        return False

    assert len(list(itertools.takewhile(is_interrupted_at, itertools.count()))) > 10
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_process_pool_gives_the_same_rows(whole):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert sample(20, executor=pool).rows == whole[0][:20]


def test_a_cluster_gives_the_same_rows_even_when_a_worker_is_killed(whole, cli):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        Path("own.json").write_text(json.dumps(rigsim.load_rig("humanoid").to_document()))
        os.mkdir("elsewhere")
        client.run(os.chdir, os.path.abspath("elsewhere"))
        command = ["sweep", "drop", "--frames", 9, "--set", "rider.rig=own.json,missing.json"]
        assert cli(*command, "--scheduler", cluster.scheduler_address)[:2] == cli(*command)[:2]
        workers, killed = client.run(os.getpid), []

        def kill(done, total):
            busy = [address for address, tasks in client.processing().items() if tasks]
            if not killed:
                killed.append(workers[busy[0]])
                os.kill(killed[0], KILL)

        assert sample(384, executor=client.get_executor(), progress=kill).rows == whole[0]
        assert killed
