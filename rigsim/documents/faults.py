"""Mistakes found while validating, known by key path only, and the words to describe them."""

import difflib
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

KeyPath = tuple[str | int, ...]

_SEARCHED_NAMES = 500
_LISTED_NAMES = 16


class Fault(NamedTuple):
    """A mistake at `path`, counted from the value being validated. `on_key` blames the key and not its value."""

    path: KeyPath
    message: str
    on_key: bool = False


class ValidationFailure(ValueError):
    """Carries faults out of a validator. With none, the cause has been reported elsewhere."""

    def __init__(self, faults: Iterable[Fault] | str) -> None:
        super().__init__()
        self.faults = [Fault((), faults)] if isinstance(faults, str) else list(faults)

    def under(self, *path: str | int) -> list[Fault]:
        """Return the faults as seen from `path` further out."""
        return [fault._replace(path=path + fault.path) for fault in self.faults]


def dotted(path: KeyPath) -> str:
    """Spell a key path as `bodies.head.shapes[0].radius`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{shown(part)}" for part in path).removeprefix(".")


def shown(value: object) -> str:
    """Return a short, printable form of a value for a message."""
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    if value is None:
        return "an empty value"
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge number"
    text = str(value)
    if not text.strip() or not text.isprintable():
        text = repr(text)
    return text if len(text) <= 60 else text[:57] + "..."


def suggestion(name: object, known: Collection[str]) -> str:
    """Return a sentence that offers the nearest known name, or all of them if they are few."""
    if len(known) <= _SEARCHED_NAMES:
        by_lower_case = {option.lower(): option for option in known}
        typed = unicodedata.normalize("NFKC", shown(name)).lower()
        for match in difflib.get_close_matches(typed, by_lower_case, n=1):
            return f"Did you mean {by_lower_case[match]}?"
    if 0 < len(known) <= _LISTED_NAMES:
        return f"Choose from {', '.join(known)}."
    return "Check the spelling."
