"""Checking the numbers that several calls take, without loading the solver."""

from rigsim.errors import UsageError
from rigsim.model import scalars
from rigsim.model.faults import Refusal, shown

_MOST_THREADS, _LAST_SEED = 256, 2**53 - 1


def whole(name: str, value: object, low: int, high: int) -> int:
    try:
        return scalars.whole(value, low, high)
    except Refusal:
        raise UsageError(f"{name}: {shown(value)} is not a whole number from {low} to {high:,}.") from None


def thread_count(given: object) -> int:
    return whole("threads", given, 1, _MOST_THREADS)


def seed_of(given: object) -> int:
    return whole("seed", 0 if given is None else given, 0, _LAST_SEED)
