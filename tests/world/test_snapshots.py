"""A snapshot holds everything, and bytes that are not a sound one change nothing."""

import copy
import json
import pickle
import struct
import subprocess
import sys
import warnings
import zlib
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from builders import ball, state_of
from replay import eventful

import rigsim
from rigsim.world.stepping import snapshots

SCENE = eventful.scene()


@pytest.fixture(scope="module")
def history():
    """A snapshot of every frame, taken with that frame's commands waiting, and what the bodies were doing."""
    world, taken, states, asleep = rigsim.World(SCENE), [], [], []
    for _ in range(eventful.FRAMES + 1):
        eventful.direct(world)
        taken.append(world.snapshot())
        states.append(state_of(world))
        asleep.append(world.bodies["crate"].asleep)
        world.step()
    assert (True, False) in pairwise(asleep), "the ball should wake the crate"
    return taken, states


def go_on(world, until):
    """Continue a restored world, whose present frame's commands are waiting already."""
    while world.frame < until:
        world.step()
        eventful.direct(world)


def test_every_frame_continues_identically_in_a_fresh_world_and_a_used_one(history):
    (taken, states), used = history, rigsim.World(SCENE)
    for frame in np.random.default_rng(0).permutation(eventful.FRAMES).tolist():
        soon = min(frame + 3, eventful.FRAMES)
        for world, until in ((rigsim.World(SCENE), soon if frame % 10 else eventful.FRAMES), (used, soon)):
            world.restore(taken[frame])
            assert (world.frame, state_of(world), world.snapshot()) == (frame, states[frame], taken[frame])
            go_on(world, until)
            assert (state_of(world), world.snapshot()) == (states[until], taken[until]), f"from frame {frame}"


def test_snapshots_and_pickles_continue_in_a_new_process(history, tmp_path):
    taken, _ = history
    world = rigsim.World(SCENE)
    world.restore(taken[50])
    (tmp_path / "in").write_bytes(pickle.dumps((world, [taken[frame] for frame in (0, 5, 20, 31, 60, 75, 110)])))
    script = """
import pickle, sys, rigsim
from world.test_snapshots import SCENE, eventful, go_on
first, taken = pickle.load(open(sys.argv[1], "rb"))
worlds = [rigsim.World(SCENE) for _ in taken]
for world, snapshot in zip(worlds, taken):
    world.restore(snapshot)
for world in [first, *worlds]:
    go_on(world, eventful.FRAMES)
    sys.stdout.buffer.write(world.snapshot())
"""
    script = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r})\n{script}"
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "in"], stdout=subprocess.PIPE, check=True)
    assert done.stdout == taken[-1] * 8


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_copy_is_independent_and_unobserved(history, duplicate):
    (taken, _), world, seen = history, rigsim.World(SCENE, threads=2), []
    world.restore(taken[20])
    world._simulation.observers.append(lambda: seen.append(world.frame))
    twin = duplicate(world)
    go_on(twin, eventful.FRAMES)
    assert (twin.snapshot(), world.snapshot(), seen) == (taken[-1], taken[20], [])


def test_a_copy_does_not_repeat_the_warnings_about_the_start():
    with pytest.warns(rigsim.RigsimWarning, match="inside the ground"):
        world = rigsim.World(rigsim.Scene(ground=True, bodies={"ball": ball()}))
    with warnings.catch_warnings(action="error"):
        assert pickle.loads(pickle.dumps(copy.deepcopy(world))).snapshot() == world.snapshot()


def forge(snapshot, change):
    """Return a snapshot with a right checksum, after `change(header, columns)` has had its way."""
    header, columns = snapshots.parse_snapshot(snapshot)
    columns = {name: np.array(column) for name, column in columns.items()}
    change(header, columns)
    header["columns"] = [[name, column.dtype.str, column.shape] for name, column in columns.items()]
    text = json.dumps(header).encode()
    body = text + b"".join(column.tobytes() for column in columns.values())
    return snapshot[:12] + struct.pack("<II", len(text), zlib.crc32(body)) + body


@pytest.fixture(scope="module")
def refused(history):
    """Check that bytes are refused, by a world that then goes on as if nothing had happened."""
    (taken, _), world = history, rigsim.World(SCENE)

    def refused(snapshot, match):
        world.restore(taken[20])
        with pytest.raises(rigsim.SnapshotError, match=match):
            world.restore(snapshot)
        assert world.snapshot() == taken[20]
        go_on(world, 23)
        assert world.snapshot() == taken[23]

    return refused


def test_cut_damaged_foreign_newer_and_other_scenes_are_refused(history, refused):
    good, random = history[0][80], np.random.default_rng(1)
    for length in [0, 7, 19, 20, len(good) - 1, *random.integers(len(good), size=8)]:
        refused(good[:length], "not a rigsim snapshot|cut short")
    for place in [*range(0, 20, 2), *random.integers(len(good), size=12)]:
        refused(good[:place] + bytes([good[place] ^ 1 << place % 8]) + good[place + 1 :], "snapshot")
    refused(pickle.dumps([0] * 99), "not a rigsim snapshot")
    refused("run.snapshot", "not a str")
    refused(good[:8] + b"\2" + good[9:], "format 2.*Upgrade")
    refused(rigsim.World(eventful.scene(knee=-0.45)).snapshot(), "another scene")


@pytest.mark.parametrize(
    ("column", "value"),
    [
        *[("clocks.time", value) for value in (np.nan, -1, np.inf, 1e300)],
        ("clocks.blend", -1),
        ("clocks.rebase", 2**31 - 1),
        ("clocks.source", 3),
        ("bodies.position", np.nan),
        ("root_aims.facing", np.inf),
        ("clusters.cached", -1),
        ("clusters.cached", 2**31 - 1),
        ("cache.shape_a", -1),
        ("cache.shape_a", 0),
        ("cache.shape_b", 10**6),
    ],
)
def test_numbers_that_no_run_could_give_never_reach_a_kernel(history, refused, column, value):
    refused(forge(history[0][80], lambda header, columns: columns[column].fill(value)), "does not fit")


def ann(header):
    return header["contents"]["characters"]["ann"]


@pytest.mark.parametrize(
    "change",
    [
        lambda header, columns: columns.pop("bodies.spin"),
        lambda header, columns: columns.update({"clocks.source": np.zeros(2, "<f4")}),
        lambda header, columns: columns.update({"bodies.spin": np.zeros((1, 3), "<f4")}),
        lambda header, columns: header.update(frame=-1),
        lambda header, columns: header.update(contents=[]),
        lambda header, columns: header.pop("queue"),
        lambda header, columns: ann(header).update(speed=float("nan")),
        lambda header, columns: ann(header).update(mode="flying"),
        lambda header, columns: ann(header).update(clip="unknown"),
        lambda header, columns: ann(header).update(strengths={}),
        lambda header, columns: ann(header).update(overrides={"knee_l": {"body_a": "tail"}}),
        lambda header, columns: header["queue"][0]["values"].update(start=float("nan")),
        lambda header, columns: header["queue"][0]["values"].update(speed=-1),
        lambda header, columns: header["queue"][0].update(kind="explode"),
        lambda header, columns: header["queue"][0].update(target="nobody"),
    ],
)
def test_a_forged_header_is_refused(history, refused, change):
    refused(forge(history[0][45], change), "does not fit")


def test_state_words_may_come_and_go_with_the_solver(history):
    def as_another_solver_has_it(header, columns):
        header["solver_revision"] -= 1
        columns["shapes.body"] = np.full(3, 10**6, "<i4")
        columns["joint_states.drive_impulse"] = np.ones((44, 2), "<f4")
        del columns["joint_states.normal_y"], columns["cache.friction"]

    (taken, states), world = history, rigsim.World(SCENE)
    world.restore(taken[100])  # Nothing of this may be left in the words that the snapshot lacks.
    world.restore(forge(taken[45], as_another_solver_has_it))
    assert (world.frame, state_of(world)) == (45, states[45])
    stored, now = snapshots.parse_snapshot(taken[45])[1], snapshots.parse_snapshot(world.snapshot())[1]
    changed = {name: np.unique(now[name]).tolist() for name in now if not np.array_equal(now[name], stored[name])}
    assert changed == {"joint_states.drive_impulse": [0], "joint_states.normal_y": [1], "cache.friction": [0]}
    go_on(world, 47)
    original = rigsim.World(SCENE)
    original.restore(taken[47])
    assert world.positions == pytest.approx(original.positions, abs=0.01)


def test_a_failed_world_cannot_be_saved_but_can_be_restored(history):
    world = rigsim.World(SCENE)
    world._simulation.state.arrays.bodies["velocity"][2] = np.nan
    with pytest.raises(rigsim.SimulationError):
        world.step()
    with pytest.raises(rigsim.SnapshotError, match="no state worth saving"):
        copy.copy(world)
    with pytest.raises(rigsim.SnapshotError, match="does not fit"):
        world.restore(forge(history[0][3], lambda header, columns: columns.pop("bodies.spin")))
    world.restore(history[0][3])
    go_on(world, 50)
    assert world.snapshot() == history[0][50]
