"""The committed runs. rigsim made them, so they prove that its bits stay put, not that another engine agrees."""

from pathlib import Path

import numpy as np
import pytest
from replay import derivation

import rigsim
from rigsim.replay.capture import WORD_NAMES

FOLDER = Path(__file__).parent / "references"
ADVICE = "If that is meant, raise SOLVER_REVISION and run python tools/regenerate_references.py."
EPSILON = 2.0**-23


@pytest.mark.parametrize(("name", "level", "frames"), [("drop", "full", 121), ("walk", "hashes", 520)])
def test_every_bit_is_as_committed(name, level, frames):
    recording = rigsim.Recording(FOLDER / f"{name}.rigrec")
    found = rigsim.replay_recording(recording)
    assert found.verdict == "identical", f"{found}\n{ADVICE}"
    assert (recording.level, found.frames, found.joint_states) == (level, frames, 22 * frames)
    assert found.hashes == 3 * frames if level == "hashes" else found.words >= 2662 * (18 + 96)
    assert recording.path.stat().st_size < 1_100_000


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        ("skate", 420),
        ("gears", 300),
        ("pulley", 300),
        ("bungee", 300),
        ("custom", 300),
        ("stairs", 300),
        ("stagger", 660),
        ("heap", 200),
    ],
)
def test_other_shapes_and_row_joints_keep_their_bits(name, frames):
    found = rigsim.replay_recording(FOLDER / f"{name}.rigrec")
    assert (found.verdict, found.frames) == ("identical", frames), f"{found}\n{ADVICE}"
    assert found.hashes >= 3 * frames


def test_the_2662_workspaces_agree_with_a_float64_derivation(tmp_path):
    """The count is fixed, since a change of count forgives a part of each error, and high, so no inertia is added."""
    scene = rigsim.load_scene("drop").replace(substeps=64, sleep=False)
    with rigsim.record(world := rigsim.World(scene), tmp_path / "drop.rigrec"):
        world.step(121)
    run, states = rigsim.Recording(tmp_path / "drop.rigrec").read(), 0
    rig, rate = scene.characters["rider"].rig, scene.rate * scene.substeps
    positions, rotations = run.positions[:-1].astype(float), run.rotations[:-1].astype(float)
    tables = np.concatenate([run.frame_words, run.workspaces], axis=2)[1:].astype(float)
    fields = np.array([name.partition(".")[0] for name in WORD_NAMES["frame_words"] + WORD_NAMES["workspaces"]])
    for name, joint in rig.joints.items():
        row = tables[:, run.joint_names.index(f"rider.{name}")]
        ends = [(rig.bodies[end], run.body_names.index(f"rider.{end}")) for end in (joint.body_a, joint.body_b)]
        a, b = (derivation.End(body, positions[:, column], rotations[:, column]) for body, column in ends)
        words = {field: row[:, fields == field] for field in fields}
        for what, recorded, derived, size in derivation.compare(joint, a, b, rate, words):
            roundings = np.max(abs(recorded - derived) / size) / EPSILON
            assert roundings < 16, f"{name}: {what} is off by {roundings:.0f} float32 roundings"
        states += len(row)
    assert states == 2662
