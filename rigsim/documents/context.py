"""What validators need to know about the definition being read."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rigsim.errors import Problem


@dataclass
class LoadContext:
    """The state of one load or one constructor call."""

    # Documents need units on angles and a value for every key; Python does not.
    is_document: bool = False
    # Where paths start from; None when no file may be read.
    folder: Path | None = field(default_factory=Path)
    # Rigs, clips and meshes by their kind and the text that names them; None for one whose mistakes were reported.
    shared: dict[tuple[str, str], Any] = field(default_factory=dict)
    # Mistakes in other files that this definition refers to.
    problems: list[Problem] = field(default_factory=list)


_current: ContextVar[LoadContext] = ContextVar("reading")


def current() -> LoadContext:
    return _current.get(None) or LoadContext()


@contextmanager
def within(reading: LoadContext) -> Iterator[None]:
    token = _current.set(reading)
    try:
        yield
    finally:
        _current.reset(token)
