"""Where each key of a loaded file stands."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from rigsim.documents.faults import KeyPath, dotted
from rigsim.errors import Problem

Position = tuple[int, int]  # line and column, from 1


class Place(NamedTuple):
    """The positions of a value and of its key, and the places of what the value holds."""

    value: Position
    key: Position
    children: "dict[str | int, Place] | None"


def _rebuilt(place: tuple[Any, ...], make: Callable[[Any], Any], done: dict[int, Any]) -> Any:
    """Return a tree of places as another kind of tuple. What YAML aliases share stays shared."""
    value, key, children = place
    if children and id(children) not in done:
        done[id(children)] = {name: _rebuilt(child, make, done) for name, child in children.items()}
    return make((value, key, children and done[id(children)]))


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

    def has(self, path: KeyPath) -> bool:
        """Whether the file gives the value at `path`, or one word or number in place of the block that holds it."""
        place = self.root
        for part in path:
            if place.children is None or part not in place.children:
                return place.children is None
            place = place.children[part]
        return True

    def problem(self, path: KeyPath, message: str, on_key: bool = False) -> Problem:
        return Problem(message, dotted(path), self.file, *self.locate(path, on_key))

    @cached_property
    def _plain_root(self) -> tuple[Any, ...]:
        """Always the same object, so that a pickle holds it once however many definitions name this file."""
        root: tuple[Any, ...] = _rebuilt(self.root, tuple, {})
        return root

    def to_plain(self) -> tuple[str, tuple[Any, ...]]:
        return self.file, self._plain_root

    @staticmethod
    def from_plain(file: str, root: tuple[Any, ...]) -> "Source":
        if (source := _restored.get(id(root))) is None:
            source = _restored[id(root)] = Source(file, _rebuilt(root, Place._make, {}))
            vars(source)["_plain_root"] = root
        return source


_restored: WeakValueDictionary[int, Source] = WeakValueDictionary()
"""By the id of its plain root, which each one keeps alive."""
