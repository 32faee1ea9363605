"""What every test needs of its process, and a way to run commands in it."""

import contextlib
import gc
import os
import signal
from pathlib import Path
from typing import NamedTuple

import pytest

import rigsim
from rigsim.cli import main

# A shell's background jobs inherit Ctrl-C as ignored, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The compiler leaves millions of objects alive, and each full collection visits them all.
gc.set_threshold(50_000)
# Commands that tests start from another folder must run this same copy of rigsim.
_ROOT = str(Path(rigsim.__file__).parents[1])
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [_ROOT, os.getenv("PYTHONPATH")]))


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def symlink():
    """Make a link, which Windows allows only in Developer Mode."""

    def symlink(target, name):
        with contextlib.suppress(OSError if os.name == "nt" else ()):
            os.symlink(target, name)
        if not os.path.islink(name):
            pytest.skip("links cannot be made here")

    return symlink


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""

    def cli(*arguments):
        with pytest.raises(SystemExit) as caught:
            main([str(argument) for argument in arguments])
        return Outcome(caught.value.code or 0, *capsys.readouterr())

    return cli
