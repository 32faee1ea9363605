"""Where each value of a built definition was written, when several files may have had a say."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rigsim.documents.faults import KeyPath, dotted
from rigsim.documents.positions import Source
from rigsim.errors import Problem


@dataclass(frozen=True, eq=False)
class Origin:
    """The key that set a value. What the value holds was set by the keys beneath that one, apart from `parts`."""

    source: Source | None = None
    home: KeyPath = ()
    """Where the rig, profile or clip is written in its file. It is empty for the file itself."""
    path: KeyPath = ()
    """From there to the key, which the file may leave out."""
    rank: int = 0
    """0 for a value as it was first written. Each change to a rig has a higher rank than all before it."""
    is_whole: bool = False
    """Whether this one key set all that the value holds, as shorthand or a factor does."""
    original: str = ""
    """The body or joint of which this is a mirror image."""
    note: str = ""
    parts: Mapping[str | int, Origin] = field(default_factory=dict)

    def at(self, *keys: str | int) -> Origin:
        origin = self
        for key in keys:
            path = origin.path if origin.is_whole else (*origin.path, key)
            origin = origin.parts.get(key) or replace(origin, path=path, parts={})
        return origin

    def with_part(self, path: KeyPath, part: Origin) -> Origin:
        """Return this, with another origin for all that is at `path`."""
        if not path:
            return part
        return replace(self, parts={**self.parts, path[0]: self.at(path[0]).with_part(path[1:], part)})

    def mirrored(self, original: str) -> Origin:
        return replace(self, original=original, parts={key: at.mirrored(original) for key, at in self.parts.items()})

    def latest(self) -> Origin:
        """Return the last change to anything that the value holds, or else this."""
        return max([self, *(part.latest() for part in self.parts.values())], key=lambda origin: origin.rank)

    @property
    def key(self) -> KeyPath:
        return self.home + self.path

    @property
    def is_written(self) -> bool:
        return self.source is not None and self.source.has(self.key)

    @property
    def position(self) -> tuple[str, int, int] | tuple[None, None, None]:
        """The file, line and column of the key, or of the nearest one above it that is written."""
        return (self.source.file, *self.source.locate(self.key, True)) if self.source else (None, None, None)

    def __str__(self) -> str:
        file, line, _ = self.position
        if not self.is_written:
            return "the default" if self.source else "a value from Python"
        return ", ".join(filter(None, [f"{file}:{line}", self.remark]))

    @property
    def remark(self) -> str:
        """How the value came from what is written there, if not by being read."""
        return ", ".join(filter(None, [self.original and f"mirrored from {self.original}", self.note]))

    def problem(self, message: str) -> Problem:
        return Problem(message, dotted(self.key), *self.position)

    def to_plain(self) -> tuple[Any, ...]:
        parts = {key: part.to_plain() for key, part in self.parts.items()}
        source = self.source and self.source.to_plain()
        return source, parts, self.home, self.path, self.rank, self.is_whole, self.original, self.note

    @classmethod
    def from_plain(cls, source: Any, parts: Mapping[str | int, Any], *others: Any) -> Origin:
        origin = cls(source and Source.from_plain(*source), *others)
        return replace(origin, parts={key: cls.from_plain(*part) for key, part in parts.items()})
