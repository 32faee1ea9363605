"""Read-only mappings from names to live objects."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TypeVar

from rigsim.documents.faults import shown, suggestion
from rigsim.errors import UnknownNameError

T = TypeVar("T")


class NameMap(Mapping[str, T]):
    """Follows the world as things come and go. An object is made when it is first asked for, and then kept."""

    def __init__(
        self, noun: str, names: Callable[[], Collection[str]], make: Callable[[str], T], keep: bool = True
    ) -> None:
        self._noun, self._names, self._make, self._keep = noun, names, make, keep
        self._made: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        if name not in self:
            raise UnknownNameError(f"No {self._noun} is named {shown(name)}. {suggestion(name, self._names())}")
        return self.expected(name) if self._keep else self._make(name)

    def expected(self, name: str) -> T:
        """Return a name's object, even if the thing has yet to join the world."""
        if name not in self._made:
            self._made[name] = self._make(name)
        return self._made[name]

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self._made.pop(name, None)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._names()

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._names()))

    def __len__(self) -> int:
        return len(self._names())

    def __repr__(self) -> str:
        return f"<{len(self)} {self._noun} names: {', '.join(list(self)[:8])}{', ...' if len(self) > 8 else ''}>"
