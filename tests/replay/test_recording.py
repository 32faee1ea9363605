"""Writing recordings and reading them back."""

import copy
import os
import tracemalloc

import numpy as np
import pytest

import rigsim


def same_bits(a, b):
    return np.shape(a) == np.shape(b) and np.asarray(a).tobytes() == np.asarray(b).tobytes()


def test_arrays_have_the_bits_that_the_world_had(pair, tmp_path):
    world, names = rigsim.World(pair), ("positions", "rotations", "velocities", "angular_velocities")
    seen, workspaces = {name: [getattr(world, name)] for name in names}, []
    with rigsim.record(world, tmp_path / "run.rigrec"):
        for _ in range(130):
            world.step()
            workspaces.append(world.characters["bob"].workspaces)
            for name in names:
                seen[name].append(getattr(world, name))
    recording = rigsim.Recording(tmp_path / "run.rigrec")
    assert (recording.first_frame, recording.last_frame, recording.stopped) == (0, 130, None)
    assert recording.scene == pair
    frames = recording.read()
    assert frames.body_names == world.body_names
    assert frames.frames.tolist() == list(range(131))
    for name in names:
        assert same_bits(getattr(frames, name), seen[name])
    assert frames.joint_names[22] == "bob.lumbar"
    assert same_bits(frames.workspaces[1:, 22:], workspaces)
    assert frames.frame_words.shape == (131, 44, 20)
    assert same_bits(recording.read(118, 123).positions, seen["positions"][118:124])
    assert same_bits(np.concatenate([piece.positions for piece in recording.stream(3)]), seen["positions"][3:])


@pytest.mark.parametrize("level", ["full", "hashes"])
def test_commands_from_python_replay_and_recording_may_begin_anywhere(drop, tmp_path, level):
    world, path = rigsim.World(drop), tmp_path / "run.rigrec"
    head = world.bodies["rider.head"]
    head.apply_impulse((9, 0, 0))
    world.step(35)
    head.apply_impulse((0, 3, 0))  # queued before recording begins
    with rigsim.record(world, path, level):
        for _ in range(215):
            world.step()
            head.apply_force((0.1, 0, 40.0))
    assert rigsim.Recording(path).read().commands[36][0]["values"]["impulse"] == [0, 3, 0]
    for first, count in ((None, 215), (37, 214), (240, 11), (241, 10), (245, 6)):
        found = rigsim.replay_recording(path, first=first, threads=2)
        assert (found.verdict, found.frames) == ("identical", count)
    assert rigsim.replay_recording(path, drop, first=100, last=110).frames == 11


def test_hashes_are_small_and_keep_a_few_poses(drop, make):
    awake = drop.replace(sleep=False)
    full, hashes = make(awake, 250), make(awake, 250, "hashes", "hashes.rigrec")
    assert hashes.stat().st_size < full.stat().st_size / 50
    frames = rigsim.Recording(hashes).read()
    assert frames.frames.tolist() == [0, 60, 120, 180, 240, 250]
    assert same_bits(frames.positions, rigsim.Recording(full).read().positions[frames.frames])
    with pytest.raises(rigsim.RecordingError, match="only hashes"):
        _ = frames.workspaces


@pytest.mark.parametrize("level", ["full", "hashes"])
@pytest.mark.parametrize("bodies", [{}, {"ball": rigsim.Body(shapes=[rigsim.Sphere(radius=0.1)])}])
def test_scenes_without_joints_or_bodies(make, bodies, level):
    path = make(rigsim.Scene(bodies=bodies), 3, level)
    assert rigsim.replay_recording(path).verdict == "identical"
    assert rigsim.Recording(path).read().positions.shape[1:] == (len(bodies), 3)


def test_an_old_recording_outlives_a_failed_run_and_yields_to_a_good_one(drop, make):
    path = make(drop, 2)
    old, world = path.read_bytes(), rigsim.World(drop)
    with pytest.raises(ZeroDivisionError), rigsim.record(world, path) as recorder:
        world.step(5)
        raise ZeroDivisionError
    world.step()
    assert path.read_bytes() == old
    with pytest.warns(rigsim.RigsimWarning, match="ends early, at frame 5: ZeroDivisionError"):
        assert rigsim.replay_recording(recorder.path).frames == 5
    assert rigsim.Recording(make(drop, 7)).last_frame == 7
    assert sorted(os.listdir(path.parent)) == ["run.rigrec", "run.rigrec.partial"]


def test_restoring_another_frame_ends_a_recording(drop, tmp_path):
    world = rigsim.World(drop)
    start = world.snapshot()
    with rigsim.record(world, tmp_path / "r"):
        world.step(4)
        other = copy.copy(world)
        other.bodies["rider.head"].apply_impulse((5, 0, 0))
        for snapshot in (start, other.snapshot()):  # The second is of the same frame, so no frame number would jump.
            with pytest.raises(rigsim.SnapshotError, match="being recorded"):
                world.restore(snapshot)
        other.restore(start)
        other.step(9)
        world.step()
    found = rigsim.replay_recording(tmp_path / "r")
    assert (found.verdict, found.frames) == ("identical", 5)
    world.restore(start)
    assert world.frame == 0


def test_memory_does_not_grow_with_the_length_of_a_run(drop, make):
    def peak(frames):
        tracemalloc.start()
        try:
            assert rigsim.replay_recording(make(drop, frames)).frames == frames
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(840) < peak(360) + 1_000_000  # Keeping the extra frames would take 7 MB.


def test_bad_arguments(drop, make, tmp_path):
    world, recording = rigsim.World(drop), rigsim.Recording(make(drop, 3))
    for call, message in (
        (lambda: rigsim.record(drop, tmp_path / "a"), "needs a World"),
        (lambda: rigsim.record(world, tmp_path / "a", "some"), "full, hashes"),
        (lambda: rigsim.record(world, None), "Expected a path"),
        (lambda: rigsim.record(world, tmp_path), "folder"),
        (lambda: rigsim.record(world, tmp_path / "no" / "a"), "no folder"),
        (lambda: recording.read(0, 4), "frames 0 to 3, but not 4"),
        (lambda: recording.read(1.5), "whole numbers"),
        (lambda: recording.stream(3, 2), "comes after"),
        (lambda: rigsim.replay_recording(recording, tolerance_mm=float("nan")), "finite"),
        (lambda: rigsim.replay_recording(recording, tolerance_deg=1, rebuild=True), "never drift"),
        (lambda: rigsim.replay_recording(recording, threads=0), "threads"),
    ):
        with pytest.raises(rigsim.UsageError, match=message):
            call()
    assert os.listdir(tmp_path) == ["run.rigrec"]
