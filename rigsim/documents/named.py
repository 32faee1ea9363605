"""Mappings from names to definitions: read-only, ordered, hashable and picklable."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from rigsim.documents import scalars
from rigsim.documents.faults import Fault, ValidationFailure, shown, suggestion
from rigsim.errors import UnknownNameError

T = TypeVar("T")


class Named(Mapping[str, T]):
    """Order is part of the value, because it decides the order of solving."""

    def __init__(self, entries: Mapping[str, T] | None = None) -> None:
        self._entries = dict(entries or {})

    def __getitem__(self, name: str) -> T:
        if name not in self._entries:
            raise UnknownNameError(f"Nothing here is named {shown(name)}. {suggestion(name, self._entries)}")
        return self._entries[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self._entries.get(name, default)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and list(self._entries.items()) == list(other.items())

    def __hash__(self) -> int:
        return hash(tuple(self._entries.items()))

    def __repr__(self) -> str:
        return repr(self._entries)


def read_named(value: object, read: Callable[[Any], T], most: int) -> Named[T]:
    """Read a mapping of at most `most` names to definitions, reporting all the bad ones."""
    if not isinstance(value, Mapping):
        raise ValidationFailure(
            f"{shown(value)} is not a mapping. Write `name: {{...}}` for each entry, with no dash before it."
        )
    if len(value) > most:
        raise ValidationFailure(f"has {len(value):,} entries; the limit is {most:,}.")
    entries: dict[str, T] = {}
    faults: list[Fault] = []
    for key, item in value.items():
        try:
            name = scalars.name(key)
            if name in entries:
                raise ValidationFailure("is given twice. Rename one.")
        except ValidationFailure as failure:
            faults += [fault._replace(on_key=True) for fault in failure.under(str(key))]
            continue
        try:
            entries[name] = read(item)
        except ValidationFailure as failure:
            faults += failure.under(name)
    if len(entries) < len(value):
        raise ValidationFailure(faults)
    return Named(entries)


def salvage(value: object, read: Callable[[Any], T], most: int) -> dict[str, T | None]:
    """Return the entries of a mapping that may hold mistakes, with None for each that cannot be read."""
    entries: dict[str, T | None] = {}
    for key, item in value.items() if isinstance(value, Mapping) else ():
        try:
            entries[str(key)] = read(item) if len(entries) < most else None
        except ValidationFailure:
            entries[str(key)] = None
    return entries
