"""Results on standard output; notices, errors and progress on standard error. Text is never read as markup."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any, Protocol, TextIO

from rigsim.errors import RigsimError, RigsimWarning

DIFFERENT, BAD_INPUT, INTERRUPTED = 1, 2, 130


class Report(Protocol):
    """Prints as text, and has the same facts as plain data."""

    def to_document(self) -> dict[str, Any]: ...


def _write(stream: TextIO | None, text: str) -> bool:
    """Write a line, or return False on finding that its reader has gone. That does not change the exit status."""
    if stream is None:
        return False
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python would fail again as it exits
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            raise RigsimError(f"The output cannot be written: {error.strerror}.") from None
        return False
    return True


def say(text: str) -> bool:
    return _write(sys.stdout, text)


def report(result: Report, as_json: bool) -> None:
    say(json.dumps(result.to_document(), indent=2) if as_json else str(result))


def complain(text: str) -> None:
    _write(sys.stderr, text)


def notice(text: str) -> None:
    complain("\n".join(f"rigsim: {line}" for line in text.splitlines()))


@contextlib.contextmanager
def plain_notices() -> Iterator[None]:
    """Print rigsim's warnings as notices, without Python's file and line."""
    with warnings.catch_warnings():
        usual = warnings.showwarning

        def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
            if issubclass(category, RigsimWarning):
                notice(str(message))
            else:
                usual(message, category, *where, **more)

        warnings.simplefilter("always", RigsimWarning)
        warnings.showwarning = show
        yield


@contextlib.contextmanager
def progress(label: str, total: int) -> Iterator[Iterator[int]]:
    """Count to `total`, with a passing bar if standard error is a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield iter(range(total))
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    counter = (number for number in bar.track(range(total), total, description=escape(label)))
    with bar, contextlib.closing(counter):
        yield counter


@contextlib.contextmanager
def steps(label: str, total: int) -> Iterator[Callable[[], object]]:
    """Show `progress` for work that has its own loop, and calls a function after each step."""
    with progress(label, total) as counter:
        next(counter, None)
        yield lambda: next(counter, None)
