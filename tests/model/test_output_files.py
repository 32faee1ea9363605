"""No command leaves a cut file under its output's name, or loses the file that had that name."""

import os
import warnings
from pathlib import Path

import pytest

import rigsim
from rigsim.cli import main
from rigsim.model.output_files import Output, write_whole

BVH = """HIERARCHY
ROOT base { OFFSET 0 1 0 CHANNELS 3 Zrotation Xrotation Yrotation
  JOINT arm { OFFSET 0.4 0 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 0.3 0 0 } } }
MOTION
Frames: 1
Frame Time: 0.1
0 0 0 0 0 0
"""
SCENE = "format: scene/1\nframes: 2\nbodies: {ball: {shapes: [{type: sphere, radius: 1}]}}\n"
SCENE += "expect: [{measure: penetration, max: 9}]\n"
COMMANDS = {
    "rig.yaml": "import arm.bvh --up y --height 1 -o",
    "out.glb": "bake run.rigrec -o",
    "out.rigrec": "run scene.yaml --record",
    "out.xml": "test scene.yaml --junit",
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_keeps_a_users_file_and_says_so(tmp_path, monkeypatch, capsys, name):
    def run(words):
        with pytest.raises(SystemExit) as stop:
            main(words.split())
        assert not stop.value.code
        return capsys.readouterr().err

    monkeypatch.chdir(tmp_path)
    for file, text in {"arm.bvh": BVH, "scene.yaml": SCENE, name: "mine"}.items():
        Path(file).write_text(text)
    run("run scene.yaml --record run.rigrec")
    assert f"kept as {name}.old" in run(f"{COMMANDS[name]} {name}")
    assert Path(f"{name}.old").read_text() == "mine"
    names = sorted(os.listdir())
    assert "kept" not in run(f"{COMMANDS[name]} {name}")
    assert sorted(os.listdir()) == names


def test_each_different_old_file_is_kept_once(tmp_path):
    with warnings.catch_warnings(record=True, action="always") as told:
        for content in (b"a", b"b", b"b", b"a", b"c"):
            write_whole(tmp_path / "f", content)
    assert contents(tmp_path) == {"f": b"c", "f.old": b"a", "f.old2": b"b"}
    assert len(told) == 3


@pytest.mark.parametrize("before", [{}, {"f": b"old"}])
@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_folder_as_it_was(tmp_path, monkeypatch, before, error):
    def fail(output, data):
        whole(output, data[:2])
        assert contents(tmp_path) == before | {"f.partial": b"ne"}
        raise error

    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    whole = Output.write
    monkeypatch.setattr(Output, "write", fail)
    with pytest.raises((rigsim.UsageError, KeyboardInterrupt)):
        write_whole(tmp_path / "f", b"new")
    assert contents(tmp_path) == before


def test_a_link_is_written_through(tmp_path, symlink):
    symlink("real", link := tmp_path / "link")
    write_whole(link, b"a")
    with pytest.warns(rigsim.RigsimWarning, match="real.old"):
        write_whole(link, b"b")
    assert link.is_symlink()
    assert contents(tmp_path) == {"link": b"b", "real": b"b", "real.old": b"a"}
