"""Making a command on Windows see its arguments and pipes as it would from a POSIX shell."""

from __future__ import annotations

import errno
import glob
import io
import os
import sys
from itertools import pairwise
from typing import Any

_TAKE_PATTERNS = ("--hinge", "--set")  # These match joints, and never files.


def expanded(words: list[str]) -> list[str]:
    """Return arguments with `~`, `*` and `?` expanded, which Windows leaves to the program.

    Typer would do so for every argument, and would also read `take[1].bvh` as a pattern, and `$x` as a variable.
    """
    found = []
    for before, word in pairwise(["", *words]):
        if before in _TAKE_PATTERNS or word.startswith("-"):
            found.append(word)
        else:
            path = os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word
            is_pattern = "*" in path or "?" in path
            found += (is_pattern and sorted(glob.glob(path.replace("[", "[[]"), recursive=True))) or [path]
    return found


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:  # This is how Windows says that the reader has gone.
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


def mend_streams() -> None:
    """Give redirected output the usual error for a closed pipe, and UTF-8, in which rigsim reads files back."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is not None and stream is getattr(sys, f"__{name}__") and not stream.isatty():
            stream.flush()
            pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
            setattr(sys, name, io.TextIOWrapper(pipe, encoding, "backslashreplace", line_buffering=True))
