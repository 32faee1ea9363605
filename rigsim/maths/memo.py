"""Remembering what was worked out from definitions, which the variants of a rig mostly share."""

import weakref
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
_MOST = 4096


def _watched(argument: object, known: dict[Any, Any], key: object) -> object:
    """Return what keeps an entry from outliving an argument, whose id could then be another object's."""
    return weakref.ref(argument, lambda _: known.pop(key, None)) if type(argument).__weakrefoffset__ else argument


def memoised(function: Function) -> Function:
    """Cache a pure function of immutable arguments, whose callers never change its result.

    Arguments are known by identity. That is quicker than by value, and never takes −0 for 0. A result is dropped
    with the first of its arguments to go, so that the cache keeps no mesh alive. It must not refer to them.
    """
    known: dict[tuple[int, ...], tuple[Any, object]] = {}

    @wraps(function)
    def recall(*arguments: object) -> Any:
        key = tuple(map(id, arguments))
        if (entry := known.get(key)) is None:
            if len(known) >= _MOST:
                known.clear()
            entry = known[key] = function(*arguments), [_watched(argument, known, key) for argument in arguments]
        return entry[0]

    return cast(Function, recall)
