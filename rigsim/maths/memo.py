"""Remembering what was worked out from definitions, which the variants of a rig mostly share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
_MOST = 4096


def memoised(function: Function) -> Function:
    """Cache a pure function of immutable arguments, whose callers never change its result.

    Arguments are known by identity. That is quicker than by value, and never takes −0 for 0.
    """
    known: dict[tuple[int, ...], tuple[Any, object]] = {}

    @wraps(function)
    def recall(*arguments: object) -> Any:
        key = tuple(map(id, arguments))
        if (entry := known.get(key)) is None:
            if len(known) >= _MOST:
                known.clear()
            entry = known[key] = function(*arguments), arguments  # Holding the arguments keeps their ids unique.
        return entry[0]

    return cast(Function, recall)
