"""What validators need to know about the definition being read."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from rigsim.documents.faults import KeyPath
from rigsim.documents.origins import Origin
from rigsim.documents.positions import Source
from rigsim.errors import Problem, RigsimWarning


class DefinitionWarning(RigsimWarning):
    """A part of a definition has no effect. The definition keeps it, for `check` to report."""


@dataclass
class LoadContext:
    """The state of one load or one constructor call."""

    # Documents need units on angles and a value for every key; Python does not.
    is_document: bool = False
    # Where paths start from; None when no file may be read.
    folder: Path | None = Path()
    # Other files by their kind and the text that names them; None for one whose mistakes were reported.
    shared: dict[tuple[str, str], Any] = field(default_factory=dict)
    # Mistakes in other files that this definition refers to.
    problems: list[Problem] = field(default_factory=list)
    # The file being read, and its data.
    source: Source | None = None
    data: object = None
    # The kinds and paths of the files that are being read, from the outermost to this one.
    chain: tuple[tuple[str, Path], ...] = ()
    # The bytes of each file that went into this one; None for one that cannot be told again by its bytes.
    contents: dict[Path, bytes | None] = field(default_factory=dict)
    # What has been warned of. The files of one load share it.
    warned: set[Problem] = field(default_factory=set)

    def origin_of(self, data: object) -> Origin:
        """Return where a mapping is written, if it is a part of the file being read."""
        path = () if data is self.data else self._paths.get(id(data))
        return Origin() if path is None else Origin(self.source, path)

    @cached_property
    def _paths(self) -> dict[int, KeyPath]:
        """The path of each mapping, by its id. One that YAML aliases share has its first."""
        paths: dict[int, KeyPath] = {}

        def visit(value: object, path: KeyPath) -> None:
            if isinstance(value, dict | list) and paths.setdefault(id(value), path) is path:
                for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                    if not isinstance(item, str):
                        visit(item, (*path, key))

        visit(self.data, ())
        return paths

    def warn(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            if problem not in self.warned:
                self.warned.add(problem)
                warnings.warn(str(problem), DefinitionWarning, stacklevel=2)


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
