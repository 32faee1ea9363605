"""`rigsim view` and `rigsim run --html`, without a browser."""

import json
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from rigsim.cli import main

pytest.importorskip("viser", reason="The viewer's tests need the view extra.")


def status(*arguments):
    with pytest.raises(SystemExit) as caught:
        main(list(arguments))
    return caught.value.code or 0


def test_300_frames_of_a_moving_character_are_under_3_mb(cli):
    """One stride, of 68 frames, is drawn, and what it adds to a page is scaled up."""
    sizes = []
    for frames in (0, 68):
        status, out, _ = cli("run", "walk", "--frames", frames, "--html", "walk.html", "--json")
        assert (status, json.loads(out)["html"]) == (0, "walk.html")
        sizes.append(Path("walk.html").stat().st_size)
    assert 1_000_000 < sizes[0] + (sizes[1] - sizes[0]) * 300 / 68 < 3_000_000


@pytest.mark.parametrize("files", [["arm.yaml"], ["scene.yaml"], ["run"], ["run", "run"], ["empty.yaml"]])
def test_view_writes_a_page_of_each_kind_of_file(files, arm, capsys):
    Path("empty.yaml").write_text("format: scene/1\n")
    status("run", "scene.yaml", "--record", "run")
    capsys.readouterr()
    assert status("view", *files, "--to", "5", "--html", "out.html") == 0
    assert capsys.readouterr() == ("out.html\n", "")
    assert files[0] in Path("out.html").read_text(encoding="utf-8")[-3000:]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("view nothing.yaml", "no such file"),
        ("view nothing.rigrec", "no such file"),
        ("view scene.yaml --html arm.yaml", "is an input"),
        ("run scene.yaml --html arm.yaml", "is an input"),
        ("run scene.yaml --html nowhere/out.html", "no folder"),
        ("run scene.yaml --html out --record ./out", "the same file"),
        ("run scene.yaml --frames 1000000 --html out --record other", "too many"),
        ("view scene.yaml --from 91 --html out", "--from"),
        ("view scene.yaml arm.yaml --html out", "only recordings"),
        ("view scene.yaml --html out --port 1234", "no effect"),
        ("view scene.yaml --host=", "is empty"),
    ],
)
def test_bad_input_touches_nothing(arguments, cause, arm, capsys):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert status(*arguments.split()) == 2
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_port_that_is_taken_is_refused(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert status("view", "drop", "--port", str(taken.getsockname()[1])) == 2
    assert "Cannot listen on 127.0.0.1" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has a second loopback address.")
@pytest.mark.parametrize(
    ("options", "host", "other"), [([], "127.0.0.1", "127.0.0.2"), (["--host", "127.0.0.2"], "127.0.0.2", "127.0.0.1")]
)
def test_it_listens_on_one_address(options, host, other, serve, arm):
    address = urlsplit(serve("scene.yaml", *options))
    assert address.hostname == host
    socket.create_server((other, address.port)).close()
    with pytest.raises(OSError, match="in use"):
        socket.create_server((host, address.port))


@pytest.mark.parametrize("files", [["scene.yaml", "poses.csv"], ["poses.csv", "scene.yaml"], ["run", "poses.csv"]])
def test_view_lays_poses_over_a_scene_or_a_recording(files, arm, cli):
    cli("run", "scene.yaml", "--record", "run")
    cli("bake", "run", "--poses", "-o", "poses.csv")
    assert cli("view", *files, "--to", "20", "--html", "out.html").status == 0
    assert "These poses are close" in Path("out.html").read_text(encoding="utf-8")[-5000:]
    assert cli("view", *files, "--html", "poses.csv").status == 2
    assert "no effect" in cli("view", "scene.yaml", "--up", "y").err
