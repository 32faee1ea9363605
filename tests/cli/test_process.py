"""What only a real process shows: imports, signals and pipes."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rigsim

RIGSIM = [sys.executable, "-m", "rigsim"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def test_help_and_file_errors_never_load_the_compiler(cli):
    Path("bad.yaml").write_text("format: scene/1\nrate: fast\n")
    cli("run", "drop", "--frames", 1, "--record", "good.rigrec")
    code = """if True:
        import sys
        from rigsim.cli import main

        def status(line):
            try:
                main(line.split())
            except SystemExit as stop:
                return stop.code

        assert [status(line) for line in ("--help", "run --help", "--version")] == [0, 0, 0]
        assert "numpy" not in sys.modules
        for line in sys.argv[1:]:
            assert status(line) == 2, line
        assert status("diff good.rigrec good.rigrec") == 0
        assert not {"numba", "llvmlite"} & set(sys.modules)
    """
    lines = ["run bad.yaml", "run drop --record no/r", "replay bad.yaml", "replay good.rigrec --scene bad.yaml"]
    done = subprocess.run([sys.executable, "-c", code, *lines], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert "bad.yaml:2:7: rate" in done.stderr


@posix
def test_ctrl_c_stops_between_frames_and_leaves_a_recording():
    command, path = [*RIGSIM, "run", "drop", "--frames", "1000000000", "--record", "r"], Path("r")
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            while process.poll() is None and not (path.exists() and path.stat().st_size > 100_000):
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=300)
        finally:
            process.kill()
    with pytest.warns(rigsim.RigsimWarning, match="interrupted"):
        found = rigsim.replay_recording(path)
    assert (process.returncode, found.verdict) == (130, "identical")
    assert err.endswith(f"rigsim: interrupted after frame {found.frames}.\n") and "Traceback" not in err
    assert out.startswith(f"{found.frames:,} frames")


def test_a_closed_pipe_is_quiet_and_keeps_the_status(cli):
    cli("run", "drop", "--frames", 1, "--record", "a")
    cli("run", "drop", "--frames", 2, "--record", "b")
    reader, writer = os.pipe()
    os.close(reader)
    endless = "sweep drop --set friction=uniform(0,1) --samples 1000000"
    for line, status in (("diff a a", 0), ("diff a b", 1), ("--help", None), (endless, 0)):
        done = subprocess.run([*RIGSIM, *line.split()], stdout=writer, stderr=subprocess.PIPE, timeout=300)
        assert done.stderr == b"" and status in (None, done.returncode)
    os.close(writer)
