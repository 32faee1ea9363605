"""Where each key of a loaded file stands."""

from dataclasses import dataclass
from typing import NamedTuple

from rigsim.errors import Problem
from rigsim.model.faults import KeyPath, dotted

Position = tuple[int, int]  # line and column, from 1


class Place(NamedTuple):
    """The positions of a value and of its key, and the places of what the value holds."""

    value: Position
    key: Position
    children: "dict[str | int, Place] | None"


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """A file's name and the positions of its keys."""

    file: str
    root: Place

    def locate(self, path: KeyPath, on_key: bool = False) -> Position:
        """Return the line and column of the value at `path`, or of the nearest key above it that the file has."""
        place = self.root
        for part in path:
            if place.children is None or part not in place.children:
                return place.key
            place = place.children[part]
        return place.key if on_key else place.value

    def problem(self, path: KeyPath, message: str, on_key: bool = False) -> Problem:
        return Problem(message, dotted(path), self.file, *self.locate(path, on_key))
