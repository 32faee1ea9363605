"""What Windows does differently. On Linux, `tools/platforms` can run these under Wine."""

import os
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path

import pytest
from model.test_output_files import BVH, COMMANDS, SCENE

import rigsim
from rigsim.cli.windows import expanded
from rigsim.model.files import bundled
from rigsim.model.output_files import write_whole

windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows keeps an open file from other programs")
SWEEP = "sweep scene.yaml --set friction=1"
OUTPUTS = {name: f"{command} {name}" for name, command in COMMANDS.items()} | {
    "out.csv": "bake run.rigrec -o out.csv",
    "rig.glb": "export humanoid -o rig.glb",
    "run.html": "run scene.yaml --html run.html",
    "view.html": "view run.rigrec --html view.html",
    "plot.png": f"{SWEEP} --plot plot.png",
    "sheet.png": f"{SWEEP} --sheet sheet.png",
    "row.rigrec": f"{SWEEP} --row 0 --record row.rigrec",
    "row-0.rigrec": f"{SWEEP} --rows 0 --record .",
    "failing.rigrec": "test failing.yaml --record-failures .",
}
EXTRAS = {"run.html": "viser", "view.html": "viser", "plot.png": "matplotlib"}
HELD = "cannot be written: it is open in another program"


def test_patterns_of_files_are_expanded_and_nothing_else_is():
    for name in ("a.yaml", "b.yaml", "take[1].bvh", "take1.bvh", "wheel_1"):
        Path(name).touch()
    assert expanded(["check", "*.yaml", "take[1].*"]) == ["check", "a.yaml", "b.yaml", "take[1].bvh"]
    kept = ["take[1].bvh", "none*.yaml", "$PATH", "%PATH%", "--hinge", "wheel_*", "--hinge=wheel_*"]
    assert expanded(kept) == kept


@windows
@pytest.mark.parametrize("name", OUTPUTS)
def test_an_output_that_is_open_elsewhere_is_named_and_kept(cli, name):
    if name in EXTRAS and not find_spec(EXTRAS[name]):
        pytest.skip(f"needs {EXTRAS[name]}")
    failing = SCENE.replace("max: 9", "min: 9")
    for file, text in {"arm.bvh": BVH, "scene.yaml": SCENE, "failing.yaml": failing, name: "mine"}.items():
        Path(file).write_text(text)
    cli("run", "scene.yaml", "--record", "run.rigrec")
    names = os.listdir()
    with open(name) as file:
        status, _, err = cli(*OUTPUTS[name].split())
        assert (status, file.read(), os.listdir()) == (2, "mine", names)
    assert f"{name}: {HELD}" in err


@windows
def test_a_rig_that_is_open_elsewhere_is_not_migrated(cli):
    old = bundled("rig")["skateboard"].read_bytes().replace(b"swing: hinge", b"swing: free")
    (path := Path("board.yaml")).write_bytes(old)
    with path.open():
        status, _, err = cli("migrate", "board.yaml", "--hinge", "wheel_*", "--write")
    assert (status, path.read_bytes(), os.listdir()) == (2, old, ["board.yaml"])
    assert f"board.yaml: {HELD}" in err


@windows
def test_a_table_that_a_spreadsheet_has_open_is_named(cli):
    import _winapi

    Path("scene.yaml").write_text(SCENE)
    Path("s.csv").touch()
    share_read = 1
    handle = _winapi.CreateFile("s.csv", _winapi.GENERIC_WRITE, share_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    status, _, err = cli(*SWEEP.split(), "-o", "s.csv")
    _winapi.CloseHandle(handle)
    assert status == 2 and f"s.csv: {HELD}" in err


@windows
def test_a_file_that_is_opened_late_loses_nothing():
    Path("scene.yaml").write_text(SCENE)
    (path := Path("r")).write_text("mine")
    recorder = rigsim.record(world := rigsim.World("scene.yaml"), path)
    world.step(2)
    with path.open():
        with pytest.raises(rigsim.RecordingError, match=rf"{HELD}.*The recording is in r\.partial"):
            recorder.close()
        with pytest.raises(rigsim.UsageError, match=f"{HELD}.*It is unchanged"):
            write_whole(path, b"new")
    assert (path.read_text(), rigsim.replay_recording("r.partial").frames) == ("mine", 2)


@windows
def test_a_file_that_is_held_for_a_moment_is_waited_for():
    (path := Path("f")).write_bytes(b"mark")
    threading.Timer(0.1, path.open().close).start()
    write_whole(path, b"new", b"mark")
    assert path.read_bytes() == b"new"


@windows
def test_a_name_that_windows_would_hide_is_refused(cli):
    status, _, err = cli("run", "drop", "--record", "12:30.rigrec")
    assert (status, os.listdir()) == (2, []) and "cannot have : in it" in err


@windows
def test_redirected_output_is_utf_8():
    done = subprocess.run([sys.executable, "-m", "rigsim", "run", "ドロップ"], input=b"", capture_output=True)
    assert "ドロップ" in done.stderr.decode()
