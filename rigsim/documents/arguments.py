"""Checking what is passed from Python with the readers that files use."""

from collections.abc import Callable
from typing import Any, TypeVar

from rigsim.documents import bounds, scalars, values
from rigsim.documents.context import LoadContext, within
from rigsim.documents.faults import ValidationFailure, dotted, shown
from rigsim.errors import DefinitionError, Problem, UsageError
from rigsim.maths.tuples import Vector

T = TypeVar("T")
MOST_THREADS, _LAST_SEED = 256, 2**53 - 1


def whole(name: str, value: object, low: int, high: int) -> int:
    try:
        return scalars.whole(value, low, high)
    except ValidationFailure:
        raise UsageError(f"{name}: {shown(value)} is not a whole number from {low} to {high:,}.") from None


def thread_count(given: object) -> int:
    return whole("threads", given, 1, MOST_THREADS)


def seed_of(given: object) -> int:
    return whole("seed", 0 if given is None else given, 0, _LAST_SEED)


def definition_of(value: Any, read: Callable[[Any], T], *path: str) -> T:
    """Read a definition that was passed from Python, or raise a DefinitionError."""
    context = LoadContext()
    try:
        with within(context):
            return read(value)
    except ValidationFailure as failure:
        problems = [Problem(fault.message, dotted(fault.path)) for fault in failure.under(*path)]
        raise DefinitionError(problems + context.problems) from None


def argument(name: str, value: object, read: Callable[[Any], T]) -> T:
    """Check an argument with one of the model's readers, and name it in the error."""
    try:
        return read(value)
    except ValidationFailure as failure:
        faults = failure.under(name) if name else failure.faults
        raise UsageError("\n".join(str(Problem(fault.message, dotted(fault.path))) for fault in faults)) from None


def vector(name: str, value: object, most: float = bounds.EFFORT) -> Vector:
    return argument(name, value, lambda given: values.vector(given, -most, most))
