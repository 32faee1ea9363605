"""The scripts that set up a clone and judge other platforms. Neither's slow work is done here."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import rigsim

TOOLS = Path(__file__).parents[1] / "tools"
DROP = TOOLS.parent / "tests" / "replay" / "references" / "drop.rigrec"
VERDICTS = runpy.run_path(str(TOOLS / "platforms" / "verdicts.py"))


def passes(judge, status, out, err=""):
    return VERDICTS[judge](subprocess.CompletedProcess([], status, out, err)).passed


def test_only_an_identical_replay_passes_a_platform(cli):
    Path("changed.yaml").write_bytes((TOOLS.parent / "scenes" / "drop.yaml").read_bytes() + b"gravity: [0, 0, -9.8]\n")
    replay = ["replay", DROP, "--json", "--to", 3]
    same, changed = cli(*replay), cli(*replay, "--scene", "changed.yaml")
    close = cli(*replay, "--scene", "changed.yaml", "--tolerance-mm", 50, "--tolerance-deg", 20)
    assert json.loads(close.out)["verdict"] == "close"
    outcomes = [same, changed, close, (0, ""), (139, same.out), (0, changed.out)]
    assert [passes("of_replay", *outcome) for outcome in outcomes] == [True, False, False, False, False, False]
    assert [passes("of_control", *outcome) for outcome in outcomes] == [False, True, False, False, False, False]
    assert [passes("of_threads", *same[:2], f"threads: {count}") for count in (1, 4)] == [False, True]


def test_the_platforms_crowd_has_a_mesh_and_reflexes():
    scene = rigsim.load_scene(TOOLS / "platforms" / "crowd.yaml")
    assert rigsim.Mesh in {type(shape) for body in scene.bodies.values() for shape in body.shapes}
    assert {reflex for each in scene.characters.values() for reflex in each.reflexes} == {"balance", "brace", "get_up"}


@pytest.mark.parametrize(("platform", "program"), [("linux", "bin/rigsim"), ("win32", "Scripts/rigsim.exe")])
def test_the_set_up_installs_once_and_finds_each_systems_programs(monkeypatch, tmp_path, platform, program):
    script, calls = runpy.run_path(str(TOOLS / "dev.py")), []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        patch.setattr(subprocess, "run", lambda command, **_: calls.append(command))
        environment = script["Environment"](tmp_path)
        environment.need("view")
        environment.need("view")
        environment.run("rigsim")
    make, install, run = calls
    assert (make[1:3], install[-1], run) == (["-m", "venv"], ".[view]", [tmp_path / program])
