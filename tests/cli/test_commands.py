"""run, replay and diff."""

import json
import os
import shutil
from pathlib import Path

import pytest

import rigsim
from rigsim.model.files import bundled

BALL = "format: scene/1\nground: true\nbodies:\n  '%s': {position: [0, 0, %s], shapes: [{type: sphere, radius: 0.1}]}\n"


@pytest.fixture
def project():
    shutil.copy(bundled("rig")["humanoid"], "hero.yaml")
    Path("scene.yaml").write_text(bundled("scene")["drop"].read_text().replace("rig: humanoid", "rig: hero.yaml"))


def test_the_demo(cli):
    ran = cli("run", "drop", "--record", "drop.rigrec")
    assert ran.status == 0
    assert all(text in ran.out for text in ("300 frames", "22 joints", "joint gap", "rider.", "drop.rigrec"))
    replayed = cli("replay", "drop.rigrec")
    assert replayed.status == 0 and replayed.out.startswith("identical: 300 frames, 6,600 joint states")
    assert json.loads(cli("replay", "drop.rigrec", "--from", 250, "--to", 259, "--json").out)["frames"] == 10


def test_run_and_trials_agree_on_when_things_are_at_rest(cli):
    frame = json.loads(cli("run", "drop", "--json").out)["rest_frame"]
    (row,) = rigsim.sweep(rigsim.load_scene("drop"), {"rate": [60]}, ["settle_time"]).rows
    assert row["settle_time"] == pytest.approx(frame / 60)


def test_the_report_gives_the_landing_and_the_worst_joint(cli):
    Path("ball.yaml").write_text(BALL % ("ball", 1.1))
    report = json.loads(cli("run", "ball.yaml", "--frames", 60, "--json").out)
    assert 27 <= report["rest_frame"] <= 31  # A metre takes 27.1 frames.
    assert (report["frames"], report["bodies"], report["joint_gap_mm"]) == (60, 1, None)
    assert "still moving" in cli("run", "ball.yaml", "--frames", 10).out
    assert cli("run", "ball.yaml", "--frames", 0).status == 0
    with Path("ball.yaml").open("a") as file:
        file.write("joints:\n  pin: {body_a: ball, body_b: world, anchor_b: [0, 0, 2.1]}\n")
    gap = json.loads(cli("run", "ball.yaml", "--frames", 3, "--json").out)["joint_gap_mm"]
    assert (gap["name"], gap["frame"]) == ("pin", 1) and 900 < gap["amount"] <= 1000


def test_an_edit_gives_status_1_and_is_named(cli, project):
    cli("run", "scene.yaml", "--frames", 20, "--record", "a.rigrec")
    assert cli("replay", "a.rigrec", "--scene", "scene.yaml").status == 0
    with Path("scene.yaml").open("a") as file:
        file.write("gravity: [0, 0, -9.8]\n")
    cli("run", "scene.yaml", "--frames", 20, "--record", "b.rigrec", "--level", "hashes")
    for command in (("replay", "a.rigrec", "--scene", "scene.yaml"), ("diff", "a.rigrec", "b.rigrec")):
        found = cli(*command)
        assert found.status == 1 and "frame 1, character rider" in found.out and "gravity: (left out) ->" in found.out
        document = json.loads(cli(*command, "--json").out)
        assert (document["passed"], document["first"]["frame"], document["edits"][0]["key"]) == (False, 1, "gravity")
        assert cli(*command, "--tolerance-mm", 50, "--tolerance-deg", 20).out.startswith("close (within 50 mm")


def test_an_input_is_never_overwritten(cli, project, symlink):
    symlink("hero.yaml", "link")
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    for output in ("scene.yaml", "./hero.yaml", "link"):
        refused = cli("run", "scene.yaml", "--record", output)
        assert refused.status == 2 and "is an input" in refused.err
    assert {name: Path(name).read_bytes() for name in os.listdir()} == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run dorp --record new.rigrec", "Did you mean drop?"),
        ("run drop --frames -1 --record new.rigrec", "frames"),
        ("run drop --threads 0", "threads"),
        ("run drop --level hashes", "needs --record"),
        ("run drop --record no/new.rigrec", "no folder no"),
        ("run drop --record .", "folder"),
        ("replay [bold]none", "[bold]none: no such file"),
        ("diff none none", "no such file"),
        ("export humanod -o new.xml", "Did you mean humanoid?"),
    ],
)
def test_bad_input_gives_status_2_and_touches_nothing(cli, arguments, message):
    refused = cli(*arguments.split())
    assert (refused.status, refused.out, os.listdir()) == (2, "", [])
    assert message in refused.err


def test_warnings_are_plain_notices_and_names_stay_text(cli):
    Path("ball.yaml").write_text(BALL % ("[red]ball", 0))
    ran = cli("run", "ball.yaml", "--frames", 1, "--json")
    assert ran.err.startswith("rigsim: [red]ball starts 100 mm inside the ground") and "Warning" not in ran.err
    assert ran.status == 0 and json.loads(ran.out)["frames"] == 1


@pytest.mark.parametrize("command", ["run", "check", "slots", "test"])
def test_a_recording_given_as_a_scene_is_named(cli, command):
    cli("run", "drop", "--frames", 1, "--record", "fall")
    status, out, err = cli(command, "fall")
    assert status == 2 and "this is a recording" in out + err
