"""Cut, damaged and foreign files."""

import signal
import struct
import subprocess
import sys
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rigsim
from rigsim.replay import container

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """A recording's bytes, its positions, its blocks, and a path to write variants to."""
    path = tmp_path_factory.mktemp("damage") / "ball.rigrec"
    world = rigsim.World(rigsim.Scene(bodies={"ball": rigsim.Body(shapes=[rigsim.Sphere(radius=0.1)])}))
    with rigsim.record(world, path):
        world.step(400)
    with path.open("rb") as file:
        found = list(container.scan(file))
    return path.read_bytes(), rigsim.Recording(path).read().positions, found, path


def places(found):
    """Any byte of a file, but often one near the edge of a block."""
    size = found[-1].offset + found[-1].length
    near = st.builds(lambda block, step: max(block.offset + step, 0), st.sampled_from(found), st.integers(-52, 4))
    return near | st.integers(0, size - 1)


@seeded
@given(st.data())
def test_a_cut_file_opens_up_to_its_last_whole_chunk(sample, data):
    content, positions, found, path = sample
    size = data.draw(places(found))
    path.write_bytes(content[:size])
    frames = sum(block.frames for block in found if block.offset + block.length <= size)
    if frames:
        with pytest.warns(rigsim.RigsimWarning, match=f"at frame {frames - 1}: the file is cut short"):
            recording = rigsim.Recording(path)
        assert recording.read().positions.tobytes() == positions[:frames].tobytes()
    else:
        with pytest.raises(rigsim.RecordingError, match=r"cut short|empty"):
            rigsim.Recording(path)


@seeded
@given(st.data(), st.integers(0, 7))
def test_any_flipped_bit_is_refused(sample, data, bit):
    content, _, found, path = sample
    changed = bytearray(content)
    changed[data.draw(places(found))] ^= 1 << bit
    path.write_bytes(changed)
    with pytest.raises(rigsim.RecordingError, match=r"damaged|not a rigsim recording|Upgrade"):
        rigsim.Recording(path)


@seeded
@given(st.data(), st.integers(0, 300), st.binary(max_size=60))
def test_a_splice_is_refused_or_gives_only_true_frames(sample, data, removed, inserted):
    content, positions, found, path = sample
    start = data.draw(places(found))
    path.write_bytes(content[:start] + inserted + content[start + removed :])
    try:
        with warnings.catch_warnings(action="ignore", category=rigsim.RigsimWarning):
            recording = rigsim.Recording(path)
    except rigsim.RecordingError as error:
        assert str(path) in str(error)
    else:
        assert recording.read().positions.tobytes() == positions[: recording.last_frame + 1].tobytes()
        assert recording.stopped or recording.last_frame == 400


def test_foreign_and_newer_files(tmp_path):
    for content, message in (
        (b"format: scene/1\n", "not a rigsim recording"),
        (b"", "empty"),
        (container.MAGIC + struct.pack("<I", 2) + bytes(99), "format 2, but this rigsim reads 1. Upgrade"),
    ):
        (tmp_path / "file").write_bytes(content)
        with pytest.raises(rigsim.RecordingError, match=message):
            rigsim.Recording(tmp_path / "file")
    for path, message in ((tmp_path, "folder"), (tmp_path / "none", "no such file")):
        with pytest.raises(rigsim.RecordingError, match=message):
            rigsim.Recording(path)


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        (container.HEAD, lambda document, arrays: document.update(level="other")),
        (container.HEAD, lambda document, arrays: document["scene"].update(unheard_of=1)),
        (container.HEAD, lambda document, arrays: "drop"),
        (container.MANIFEST, lambda document, arrays: "drop"),
        (container.MANIFEST, lambda document, arrays: document["joints"].pop()),
        (container.FRAMES, lambda document, arrays: "drop" if len(arrays["bodies"]) > 1 else None),
        (container.FRAMES, lambda document, arrays: arrays.clear()),
        (container.FRAMES, lambda document, arrays: document.update(commands={"x": 1})),
    ],
)
def test_nonsense_behind_right_checksums_is_refused(drop, make, rewrite, kind, change):
    path = rewrite(make(drop, 2), lambda block, *contents: block.kind == kind and change(*contents))
    with pytest.raises(rigsim.RecordingError):
        rigsim.replay_recording(path)


def run_python(code, path):
    return subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, timeout=300)


@posix
def test_a_killed_run_keeps_its_whole_chunks_and_the_old_recording(drop, make):
    path = make(drop, 2)
    old = path.read_bytes()
    code = """if True:
        import os, signal, sys, rigsim
        world = rigsim.World(rigsim.load_scene("drop"))
        with rigsim.record(world, sys.argv[1]):
            world.step(300)
            os.kill(os.getpid(), signal.SIGKILL)
    """
    assert run_python(code, path).returncode == -signal.SIGKILL
    assert path.read_bytes() == old
    with pytest.warns(rigsim.RigsimWarning, match="ends early, at frame 240"):
        found = rigsim.replay_recording(f"{path}.partial")
    assert (found.verdict, found.frames) == ("identical", 240)


@posix
def test_a_full_disk_gives_an_error_and_keeps_the_whole_chunks(drop, make, tmp_path):
    room = make(drop, 125).stat().st_size
    code = f"""if True:
        import resource, sys
        from rigsim.cli import main
        resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
        main(["run", "drop", "--frames", "100000", "--record", sys.argv[1]])
    """
    done = run_python(code, tmp_path / "full.rigrec")
    assert done.returncode == 2 and "writing failed" in done.stderr and "Traceback" not in done.stderr
    with pytest.warns(rigsim.RigsimWarning, match="cut short"):
        found = rigsim.replay_recording(tmp_path / "full.rigrec")
    assert found.verdict == "identical" and found.frames >= 120
