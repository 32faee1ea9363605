"""The check can fail, and then names the right frame, character, slot, word and edit."""

import json

import numpy as np
import pytest

import rigsim
from rigsim.kernels import SOLVER_REVISION
from rigsim.replay import container
from rigsim.replay.capture import WORD_NAMES

KNEE = 15


def moved_knee(edited, scene, who, metres=0.01):
    x, y, z = scene.characters[who].rig.joints["knee_l"].anchor_b
    return edited(scene, who, "knee_l", anchor_b=(x, y, z - metres))


def test_a_pass_counts_what_it_compared(drop, make):
    found = rigsim.replay_recording(make(drop, 121))
    assert (found.verdict, found.frames, found.joint_states, found.first) == ("identical", 121, 2662, None)
    assert found.words == 2662 * (18 + 96 + len(WORD_NAMES["carried"])) + 121 * 23 * len(WORD_NAMES["bodies"])


@pytest.mark.parametrize("table", ["frame_words", "workspaces", "bodies", "carried"])
def test_one_flipped_bit_of_any_word_is_named_unless_it_is_padding(drop, make, flipped, table):
    path = make(drop, 3)
    recording = rigsim.Recording(path)
    for word, name in enumerate(WORD_NAMES[table]):
        row = word % 22
        found = rigsim.diff_recordings(flipped(path, table, 2, row, word, bit=word % 32), recording)
        if name in ("padding_a", "padding_b"):
            assert found.verdict == "identical"
            continue
        first = found.first
        assert not found
        assert (first.frame, first.table, first.character, first.word_index) == (2, table, "rider", word)
        assert (first.word, first.slot) == (name, None if table == "bodies" else row)
        assert int(first.recorded.hex, 16) ^ int(first.current.hex, 16) == 1 << word % 32
        assert word % 32 == 31 or first.ulps == 1 << word % 32
        json.dumps(found.to_document(), allow_nan=False)


def test_replay_tells_minus_zero_from_zero_and_skips_padding(drop, make, flipped):
    path, word = make(drop, 3), WORD_NAMES["workspaces"].index("linear_min_speed.x")
    found = rigsim.replay_recording(flipped(path, "workspaces", 3, KNEE, word, bit=31))
    assert (found.verdict, found.first.recorded.hex, found.first.current.hex) == (
        "different",
        "0x80000000",
        "0x00000000",
    )
    hashes = make(drop, 3, "hashes", "hashes.rigrec")
    for lane in (7, 15):
        padded = flipped(path, "frame_words", 1, KNEE, lane)
        assert rigsim.replay_recording(padded).verdict == rigsim.diff_recordings(padded, hashes).verdict == "identical"
    assert rigsim.diff_recordings(flipped(path, "frame_words", 1, KNEE, 8), hashes).first.table == "frame_words"


@pytest.mark.parametrize("first", [None, 50])
def test_an_edit_of_one_ulp_is_blamed_on_its_slot(pair, make, edited, first):
    path, knee = make(pair, 60), pair.characters["bob"].rig.joints["knee_l"]
    anchor = rigsim.Recording(path).read(1, 1).frame_words[0, 22 + KNEE, 12:15]
    scene = moved_knee(edited, pair, "bob", float(np.spacing(abs(anchor).max())))
    found = rigsim.replay_recording(path, scene, first=first)
    blame = found.first
    assert (blame.frame, blame.character, blame.slot, blame.joint) == (first or 1, "bob", knee.slot, "knee_l")
    assert blame.word.startswith("anchor_b") and blame.ulps == 1
    assert [edit.key for edit in found.edits] == ["characters.bob.rig.joints.knee_l.anchor_b"]
    assert found.drift.mm.name.startswith("bob.")


@pytest.mark.filterwarnings("ignore:bob.knee_l starts")
def test_rebuilding_lists_every_edited_slot_and_no_other(pair, make, edited):
    path = make(pair, 250)
    assert rigsim.replay_recording(path, rebuild=True).verdict == "identical"
    wrist = pair.characters["ann"].rig.joints["wrist_r"]
    stiff = {key: block.replace(friction=3) for key in ("angular", "ragdoll_angular") if (block := getattr(wrist, key))}
    scene = edited(moved_knee(edited, pair, "bob"), "ann", "wrist_r", **stiff)
    other = make(scene, 250, name="other.rigrec")
    for found in (
        rigsim.replay_recording(path, scene, rebuild=True),
        rigsim.replay_recording(path, scene, rebuild=True, first=30),
        rigsim.diff_recordings(path, other, rebuild=True),
    ):
        listed = [(entry.first.character, entry.first.slot, entry.first.table) for entry in found.affected]
        assert listed == [("ann", 13, "workspaces"), ("bob", KNEE, "frame_words")]
        assert found.affected[0].first.word == "friction"
        assert found.affected[1].frames == found.frames


def test_hashes_name_the_frame_and_the_character(pair, make, edited, tmp_path):
    path = make(pair, 70, "hashes")
    found = rigsim.replay_recording(path, moved_knee(edited, pair, "bob"))
    assert (found.first.frame, found.first.character, found.first.word) == (1, "bob", None)
    assert found.drift.frames == 2 and found.drift.mm.amount > 1
    world = rigsim.World(pair)
    with rigsim.record(world, tmp_path / "pushed.rigrec"):
        world.step(41)
        world.bodies["ball"].apply_impulse((1, 0, 0))
        world.step(29)
    found = rigsim.diff_recordings(path, tmp_path / "pushed.rigrec")
    assert (found.first.frame, found.first.character, found.first.body) == (42, None, "ball")
    assert [edit.key for edit in found.edits] == ["commands in frame 42"]


def test_drift_is_measured_and_tolerances_bound_it(make):
    def scene(**placed):
        return rigsim.Scene(bodies={"ball": rigsim.Body(shapes=[rigsim.Sphere(radius=0.1)], **placed)})

    path = make(scene(), 5)
    moved = scene(position=(0.003, 0.004, 0), rotation={"axis": (0, 0, 1), "angle": np.radians(2)})
    drift = rigsim.replay_recording(path, moved).drift
    assert (drift.mm.amount, drift.deg.amount) == pytest.approx((5, 2), rel=1e-4)
    for mm, deg, verdict in ((6, 3, "close"), (6, None, "close"), (4, 3, "different"), (6, 1, "different")):
        assert rigsim.replay_recording(path, moved, tolerance_mm=mm, tolerance_deg=deg).verdict == verdict
    assert rigsim.replay_recording(path, tolerance_mm=0).verdict == "identical"


def test_another_solver_revision_is_never_identical(drop, make, rewrite, edited):
    def older(block, document, arrays):
        if block.kind == container.HEAD:
            document["solver_revision"] = SOLVER_REVISION - 1
        elif block.kind == container.MANIFEST:  # Its workspace had another order, and a word that has gone since.
            document["words"]["workspaces"] = ["gone", *document["words"]["workspaces"][-2::-1]]
        elif block.kind == container.FRAMES:
            arrays["workspaces"] = arrays["workspaces"][..., ::-1]

    path = make(drop, 30)
    old = rewrite(path, older)
    for found in (rigsim.replay_recording(old), rigsim.diff_recordings(old, path)):
        assert (found.verdict, found.solver_changed, found.first) == ("close", True, None)
        assert "solver changed" in str(found) and "identical" not in str(found)
    assert rigsim.replay_recording(old, rebuild=True).verdict == "close"
    assert rigsim.replay_recording(old, moved_knee(edited, drop, "rider")).verdict == "different"


def test_other_contents_lengths_and_events_fail(pair, make, rewrite, tmp_path):
    world, path = rigsim.World(pair), tmp_path / "pushed.rigrec"
    with rigsim.record(world, path):
        world.step(3)
        world.bodies["ball"].apply_impulse((1, 0, 0))
        world.step(3)
    found = rigsim.replay_recording(path, pair.replace(bodies={}), tolerance_mm=1000)
    assert (found.verdict, found.frames, found.first.detail) == ("different", 3, "body ball is gone")
    assert "command of frame 4" in found.notes[0]
    with pytest.raises(rigsim.RecordingError, match="cannot start from the state of frame 2"):
        rigsim.replay_recording(path, pair.replace(bodies={}), first=3)
    short = make(pair, 3)
    assert "has frames 0 to 3" in rigsim.diff_recordings(path, short).notes[0]
    assert not rigsim.diff_recordings(path, short) and rigsim.diff_recordings(path, short, last=3)

    def eventful(block, document, arrays):
        if block.kind == container.FRAMES and block.first:
            document["events"] = {2: [{"kind": "broke"}]}

    first = rigsim.replay_recording(rewrite(short, eventful)).first
    assert (first.frame, first.table) == (2, "events")


def test_edits_are_listed_once_for_a_shared_rig_with_the_blamed_joint_first(pair, make, edited):
    scene = moved_knee(edited, moved_knee(edited, pair, "ann"), "bob").replace(friction=0.9, frames=7)
    edits = rigsim.replay_recording(make(pair, 2), scene).edits
    assert [(edit.key, edit.characters) for edit in edits] == [
        ("characters.ann.rig.joints.knee_l.anchor_b", ("ann", "bob")),
        ("friction", ()),
    ]
    assert (edits[1].recorded, edits[1].current) == (None, 0.9)
