"""Refusing a write to a live object that looks like a change, but would change nothing."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, ClassVar

from rigsim.errors import UsageError


class ReadOnlyKeys:
    """Its definition's keys and its read-only properties cannot be assigned. Any other name is the user's to use."""

    _KEYS: ClassVar[Collection[str]]
    _ADVICE: ClassVar[str]

    if not TYPE_CHECKING:  # or a type checker would take any name for an attribute

        def __setattr__(self, key: str, value: object) -> None:
            held = getattr(type(self), key, None)
            if held.fset is None if isinstance(held, property) else key in self._KEYS:
                raise UsageError(f"{key} cannot be assigned on {self!r}. {self._ADVICE}")
            object.__setattr__(self, key, value)
