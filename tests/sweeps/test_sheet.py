"""Choosing rows by eye: sheets, and the recordings of the rows chosen."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import rigsim
from rigsim.sweeps.plan import Plan
from rigsim.sweeps.sheet import strips
from rigsim.sweeps.sheet.tracks import character_of

BALL = """format: scene/1
ground: true
frames: 30
bodies:
  ball: {position: [0, 0, 1.2], shapes: [{type: sphere, radius: 0.2}]}
"""
COMMAND = ["sweep", "ball.yaml", "--set", "ball.velocity.x=-1,0,1"]
VALUES = {"ball.velocity.x": "-1,0,1"}


@pytest.fixture(autouse=True)
def _small(monkeypatch):
    monkeypatch.setattr(strips, "PIXELS", 48)
    Path("ball.yaml").write_text(BALL)


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image).astype(int)


def subjects(path, rows):
    """(rows, columns, 3): where the orange subject is in each picture, from the left and the top, and its area."""
    found = []
    for strip in np.split(pixels(path), rows):
        is_orange = strip[..., 0] > strip[..., 2] + 60
        for left in np.arange(strips.COLUMNS) * (strips.PIXELS + 2):
            ys, xs = np.nonzero(is_orange[:, left : left + strips.PIXELS])
            found.append((xs.mean(), ys.mean(), len(xs)) if len(xs) else (0, 0, 0))
    return np.reshape(found, (rows, -1, 3))


def test_each_strip_shows_its_own_run_from_one_camera(cli):
    assert cli(*COMMAND, "--sheet", "s.png").status == 0
    x, y, area = subjects("s.png", 3).transpose(2, 0, 1)
    assert np.ptp(x[:, 0]) == 0 and np.ptp(area) < 0.2 * area.min()
    assert x[0, -1] + 5 < x[1, -1] < x[2, -1] - 5
    assert (np.diff(y[1]) >= 0).all() and y[1, -1] > y[1, 0] + 20


def test_a_resumed_or_finished_sweep_draws_the_same_sheet(cli):
    rigsim.sweep("ball.yaml", VALUES, output="s.csv", sheet="whole.png", threads=2)
    whole = Path("s.csv").read_bytes()
    Path("s.csv").write_bytes(b"".join(whole.splitlines(keepends=True)[:2]) + b"1,0")
    for name, had in (("resumed.png", 1), ("finished.png", 3)):
        assert f"has {had} of the 3 rows" in cli(*COMMAND, "-o", "s.csv", "--sheet", name, "--threads", 1).err
        assert np.array_equal(pixels(name), pixels("whole.png"))
    assert Path("s.csv").read_bytes() == whole


@pytest.mark.parametrize("table", [[], ["-o", "s.csv"]])
def test_chosen_rows_are_printed_drawn_and_recorded(cli, table):
    whole = rigsim.sweep("ball.yaml", VALUES)
    status, out, _ = cli(*COMMAND, *table, "--rows", "2,0", "--sheet", "s.png", "--record", "rows", "--json")
    paths = [str(Path("rows", f"row-{row}.rigrec")) for row in (2, 0)]
    assert (status, (told := json.loads(out))["sheet"], told["recordings"]) == (0, "s.png", paths)
    assert [row["digest"] for row in told["rows"]] == [whole.rows[2]["digest"], whole.rows[0]["digest"]]
    first, second = subjects("s.png", 2)[:, -1, 0]
    assert first > second + 10
    for row, path in zip((2, 0), paths, strict=True):
        assert rigsim.Recording(path).scene == whole.scene(row)
        assert (found := rigsim.replay_recording(path)) and found.frames == 30
    assert not table or len(Path("s.csv").read_bytes().splitlines()) == 4


def test_a_row_that_cannot_start_is_named_and_harms_no_other():
    values = {"friction": [-1, 0.5]}
    with pytest.warns(rigsim.RigsimWarning, match="Row 0 is not recorded: friction"):
        rigsim.sweep("ball.yaml", values, rows=range(2), sheet="both.png", record="rows")
    rigsim.sweep("ball.yaml", values, rows=[0], sheet="bad.png")
    rigsim.sweep("ball.yaml", values, rows="1", sheet="good.png")
    assert os.listdir("rows") == ["row-1.rigrec"]
    assert np.array_equal(pixels("both.png"), np.concatenate([pixels("bad.png"), pixels("good.png")]))
    assert (pixels("bad.png") == (190, 30, 30)).all(axis=2).any()


def test_labels_in_any_script_can_be_told_apart():
    for number, word in enumerate(["走る", "歩く"]):
        rigsim.sweep("ball.yaml", {"ball.motion": [word]}, sheet=f"{number}.png")
    assert not np.array_equal(pixels("0.png"), pixels("1.png"))


def test_walls_and_a_roof_are_cut_away():
    room = "  room: {motion: static, shapes: [{type: box, size: [20, 0.2, 9], center: [0, -1, 0]},"
    Path("ball.yaml").write_text(f"{BALL}{room} {{type: box, size: [20, 20, 0.2], center: [0, 0, 1.8]}}]}}\n")
    rigsim.sweep("ball.yaml", VALUES, rows=[1], sheet="s.png")
    assert subjects("s.png", 1)[..., 2].min() > 50


def test_bodies_that_it_cannot_show_are_named():
    Path("ball.yaml").write_text(BALL + "  ghost: {collide: false, shapes: [{type: sphere, radius: 0.1}]}\n")
    with pytest.warns(rigsim.RigsimWarning, match="such as ghost"):
        rigsim.sweep("ball.yaml", VALUES, rows=[1], sheet="s.png")


@pytest.mark.parametrize(
    ("path", "followed"), [("friction", "rider"), ("board.velocity.x", "board"), ("timeline[0].impulse.x", "board")]
)
def test_the_camera_follows_the_character_that_is_varied(path, followed):
    Path("two.yaml").write_text(
        "format: scene/1\ncharacters: {board: {rig: skateboard}, rider: {rig: humanoid, position: [2, 0, 0]}}\n"
        "timeline: [{frame: 1, body: board.deck, impulse: [1, 0, 0]}]\n"
    )
    assert character_of(Plan("two.yaml", [(path, [1])], None, None, None, None)) == followed
