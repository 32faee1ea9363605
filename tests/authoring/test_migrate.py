"""`rigsim migrate` changes the named swings, and no other byte."""

import errno
import json
import os
from pathlib import Path

import pytest

from rigsim import load_rig
from rigsim.model.files import bundled

# In these texts, § marks each swing that `wheel_*` must change.
RIG = """\
format: rig/1  # swing: free, café
joints:
  wheel_a:
    linear: {x: free}
    angular:
      twist: free
      swing:   §   # free
      swing_speed_limit: 0
    ragdoll_angular: {swing: '§', twist_speed_limit: 0deg/s}
  wheel_b: {angular: &bearing {swing: "§", swing_speed_limit: 0.5}}
  wheel_c: {angular: {<<: *bearing}, ragdoll_angular: *bearing}
  wheel_d:
    angular:
      swing: &free !!str  # free
        §
  wheel_e: {angular: {swing: *free}, ragdoll_angular: {swing: 4}}
  free: {angular: {swing: free, twist_speed_limit: "-0.0"}}
"""
SCENE = """\
format: scene/1
rigs:
  cart:
    mirror: {from: _l, to: _r}
    bodies: {base: &b {mass: 1, inertia: [1, 1, 1]}, seat: *b, wheel_l: *b}
    joints:
      wheel_l: {body_a: wheel_l, body_b: base, angular: {swing: §}}
      seat: {body_a: seat, body_b: base}
characters:
  cart: {rig: cart, overrides: {2: {angular: {swing: §}}, 1: {angular: {swing: free}}}}
  board: {rig: skateboard, overrides: {wheel_rear_l: {angular: {swing: §}}}}
  inline: {rig: {joints: {wheel_x: {ragdoll_angular: {swing: §}}}}}
joints:
  wheel_spare: {angular: {swing: §}}
timeline:
  - frame: 1
    character: board
    overrides: {0: {angular: {swing: free}}, 3: {angular: {swing: §}}, wheel_front_l: null}
"""
JSON = (
    '{"format":"rig/1",\t"joints":'
    r'{"\ud83d\ude0free":{"angular":{"swing":"free"}},"wheel_é":{"angular":{"swing":"§"}}}}'
)
FILE = Path("old.yaml")


@pytest.fixture
def migrate(cli):
    """Run the command on some content, and return its status and all that it printed."""

    def run(content, *options):
        FILE.write_bytes(content if isinstance(content, bytes) else content.replace("§", "free").encode())
        status, out, err = cli("migrate", FILE, *options)
        return status, out + err

    return run


@pytest.mark.parametrize("text", [RIG, SCENE, JSON], ids=["rig", "scene", "json"])
@pytest.mark.parametrize(
    ("word", "mark", "line_end", "codec"),
    [
        ("free", "", "\n", "utf-8"),
        ("FREE", "\ufeff", "\r\n", "utf-8"),
        ("Free", "", "\r", "cp1252"),
        ("free", "\ufeff", "\r\n", "utf-16-le"),
        ("free", "\ufeff", "\n", "utf-16-be"),
        ("free", "", "\n", "utf-16-le"),
        ("free", "\ufeff", "\n", "utf-32-be"),
    ],
)
def test_only_the_named_swings_change(migrate, text, word, mark, line_end, codec):
    old, new = ((mark + text).replace("§", w).replace("\n", line_end).encode(codec) for w in (word, "hinge"))
    assert migrate(old, "--hinge", "wheel_*")[0] == 0
    assert FILE.read_bytes() == old
    assert migrate(old, "--hinge", "wheel_*", "--write")[0] == 0
    assert FILE.read_bytes() == new
    assert os.listdir() == [FILE.name]
    assert "Nothing to change" in migrate(new, "--hinge", "wheel_*", "--write")[1]


def test_an_old_skateboard_becomes_the_stock_one(migrate):
    stock = bundled("rig")["skateboard"].read_text(encoding="utf-8")
    status, report = migrate(stock.replace("swing: hinge", "swing: free"), "--hinge", "wheel_*", "--write")
    assert status == 0
    assert "\n-    angular: &bearing {swing: free," in report
    assert "\n+    angular: &bearing {swing: hinge," in report
    assert load_rig(FILE) == load_rig("skateboard")


def test_every_zero_speed_limit_is_listed(migrate):
    listed = [line for line in migrate(RIG)[1].splitlines() if "speed_limit of" in line]
    assert listed == [
        "old.yaml:8:26: swing_speed_limit of wheel_a",
        "old.yaml:9:57: twist_speed_limit of wheel_a",
        "old.yaml:17:52: twist_speed_limit of free",
    ]


def test_json_report_of_repeated_patterns(migrate):
    report = json.loads(migrate(RIG, "--hinge", "wheel_b", "--hinge", "wheel_c", "--json")[1])
    assert report["changes"] == [{"line": 10, "column": 39, "key": "swing", "joints": ["wheel_b", "wheel_c"]}]
    assert [len(report[key]) for key in ("still_free", "zero_speed_limits")] == [4, 3]
    assert report["written"] is False


@pytest.mark.parametrize(
    ("text", "pattern", "reason"),
    [
        (RIG, "wheel_b", "anchor shares this value with wheel_c, which was not named"),
        (RIG, "wheel_e", "anchor shares this value with wheel_d, which was not named"),
        (RIG.replace("{swing: 4}", "{twist: *free}"), "wheel_*", "joints.wheel_e.ragdoll_angular.twist, which must"),
        (SCENE, "wheel_l", "`mirror` shares this value with wheel_r"),
        (SCENE, "wheel_r", "`mirror` shares this value with wheel_l"),
        (RIG, "weel_*", "Did you mean wheel_*?"),
        (RIG, "Wheel_a", "Did you mean wheel_a?"),
        (SCENE, "truck_rear", "skateboard.yaml: migrate that file"),
        (SCENE.replace("wheel_front_l: null", "9: {}"), "wheel_*", "the rig of board has no such slot"),
        (SCENE.replace("rig: skateboard", "rig: lost.yaml"), "wheel_*", "lost.yaml: no such file"),
        (JSON.replace("§", r"fr\u0065e"), "wheel_*", "spelled with escapes"),
        (RIG + "  free: {}\n", "wheel_*", "is given twice"),
        ("[1, 2]", "wheel_*", "format: rig/1"),
    ],
    ids=lambda value: value[-24:],
)
def test_refusals_give_the_reason_and_write_nothing(migrate, text, pattern, reason):
    status, report = migrate(text, "--hinge", pattern, "--write")
    assert status == 2
    assert reason in report
    assert FILE.read_bytes() == text.replace("§", "free").encode()


def test_a_rig_in_another_file_is_pointed_out_and_left(migrate):
    old = bundled("rig")["skateboard"].read_bytes().replace(b"swing: hinge", b"swing: free")
    Path("board.yaml").write_bytes(old)
    report = migrate(SCENE.replace("skateboard", "board.yaml"), "--hinge", "wheel_*", "--write")[1]
    assert "board.yaml has named joints that are free" in report
    assert Path("board.yaml").read_bytes() == old


def test_a_full_disk_leaves_the_file_whole(migrate, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    status, report = migrate(RIG, "--hinge", "wheel_*", "--write")
    assert (status, os.listdir()) == (2, [FILE.name])
    assert "No space left" in report
    assert FILE.read_bytes() == RIG.replace("§", "free").encode()
