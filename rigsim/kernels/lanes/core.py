"""The lane primitives: the only solver code that exists twice.

A lane kernel is plain Python. Given NumPy arrays it computes. Given the stand-ins of
`jit/tracing.py` it writes LLVM vector instructions into the Numba function that calls it.
Each primitive is one IEEE-754 operation a lane, so both give the same bits on any processor.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

import numpy as np

from rigsim.maths.arrays import Array

WIDTH = 8

Lanes: TypeAlias = Any
"""Eight floats, or one Python float that stands for eight of itself."""
Mask: TypeAlias = Any
"""Eight booleans."""
Rows: TypeAlias = Any
"""Eight row numbers."""
Tree = TypeVar("Tree")
"""Lanes, or a tuple or `Bundle` of trees."""


class Bundle:
    """A value made of lanes, such as a vector. Subclasses are dataclasses."""

    __array_ufunc__ = None  # makes `array * vector` call the vector's operator

    def __iter__(self) -> Iterator[Any]:
        return iter(vars(self).values())


def leaves(tree: Any) -> list[Lanes]:
    """Return the lanes in a tree, in order."""
    if isinstance(tree, tuple | Bundle):
        return [leaf for branch in tree for leaf in leaves(branch)]
    return [tree]


def rebuild(like: Tree, values: Iterator[Lanes]) -> Tree:
    """Return a tree shaped like `like`, with the next of `values` as its leaves."""
    if not isinstance(like, tuple | Bundle):
        return next(values)
    branches = [rebuild(branch, values) for branch in like]
    kind: Any = type(like)
    return kind(*([branches] if kind is tuple else branches))


def _lanes(value: Lanes) -> Lanes:
    return np.float32(value) if type(value) in (float, int) else value


def _words(table: Array) -> Array:
    return table.view(np.float32).reshape(len(table), -1)


class Backend:
    """The primitives in NumPy. `Tracer` overrides each one."""

    def select(self, mask: Mask, if_true: Lanes, if_false: Lanes) -> Lanes:
        return np.where(mask, _lanes(if_true), _lanes(if_false))

    def sqrt(self, value: Lanes) -> Lanes:
        return np.sqrt(_lanes(value))

    def fused(self, a: Lanes, b: Lanes, c: Lanes) -> Lanes:
        """The product is exact in float64. A sum that is not is rounded to odd, so that rounding again is right."""
        plain = a * b + c
        if plain.dtype != np.float32:  # the same formulas serve in float64 while a world is built
            return plain
        x, y, z = (np.float32(value).astype(np.float64) for value in (a, b, c))
        product = x * y
        total = product + z
        taken = total - product
        side = ((product - (total - taken)) + (z - taken)) * total
        odd = (total.view(np.int64) - (side < 0.0)) | (abs(side) > 0.0)
        return odd.view(np.float64).astype(np.float32)

    def nearest_whole(self, value: Lanes) -> Lanes:
        return np.rint(value) + 0.0

    def bits(self, mask: Mask) -> int:
        return int(np.packbits(mask, bitorder="little")[0])

    def branch(self, mask: Mask, taken: Callable[[], list[Lanes]], skipped: list[Lanes]) -> list[Lanes]:
        return taken() if np.any(mask) else [_lanes(value) for value in skipped]

    def load(self, pool: Array, row: int) -> Lanes:
        return pool[row].copy()

    def store(self, pool: Array, row: int, value: Lanes) -> None:
        pool[row] = value

    def broadcast(self, pool: Array, row: int, lane: int) -> Lanes:
        return np.full(WIDTH, pool[row, lane])

    def rows(self, indices: Array, row: int) -> Rows:
        return indices[row].copy()

    def consecutive(self, first: int, last: int | None) -> Rows:
        return first + np.arange(WIDTH) if last is None else np.minimum(first + np.arange(WIDTH), last)

    def lookup(self, table: Array, field: str, rows: Rows) -> Rows:
        return table[field][rows]

    def owned(self, table: Array, field: str, rows: Rows, index: int) -> Rows:
        return np.where(rows < 0, -1, table[field][rows] + index)

    def gather(self, table: Array, rows: Rows, block: int) -> list[Lanes]:
        return list(_words(table)[rows, block * WIDTH : (block + 1) * WIDTH].T)

    def scatter(self, table: Array, rows: Rows, block: int, values: list[Lanes], skip_negative: bool) -> None:
        kept = rows >= 0 if skip_negative else slice(None)
        for word, value in enumerate(values, block * WIDTH):
            _words(table)[rows[kept], word] = np.broadcast_to(value, WIDTH)[kept]


_BACKEND = ContextVar("backend", default=Backend())  # noqa: B039 (it has no state)
backend = _BACKEND.get


@contextmanager
def using(other: Backend) -> Iterator[None]:
    """Send the primitives to `other` for a while."""
    token = _BACKEND.set(other)
    try:
        yield
    finally:
        _BACKEND.reset(token)


def select(mask: Mask, if_true: Tree, if_false: Any) -> Tree:
    """Choose between two trees of one shape, lane by lane."""
    pairs = zip(leaves(if_true), leaves(if_false), strict=True)
    return rebuild(if_true, (backend().select(mask, yes, no) for yes, no in pairs))


def select_lazily(mask: Mask, compute: Callable[[], Tree], otherwise: Tree) -> Tree:
    """Return `select(mask, compute(), otherwise)`, and skip the work when no lane needs it."""
    chosen = backend().branch(mask, lambda: leaves(select(mask, compute(), otherwise)), leaves(otherwise))
    return rebuild(otherwise, iter(chosen))


def only_if(mask: Mask, action: Callable[[], None]) -> None:
    """Run `action` if any lane asks. It must leave the other lanes' bits as they were."""

    def taken() -> list[Lanes]:
        action()
        return []

    backend().branch(mask, taken, [])


def sqrt(value: Lanes) -> Lanes:
    return backend().sqrt(value)


def fused(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """Return a · b + c, rounded once."""
    return a * b + c if type(a) in (float, int) and type(b) in (float, int) else backend().fused(a, b, c)


def nearest_whole(value: Lanes) -> Lanes:
    """Round to a whole number, for magnitudes under 2²²."""
    return backend().nearest_whole(value)


def minimum(a: Lanes, b: Lanes) -> Lanes:
    return select(a < b, a, b)


def maximum(a: Lanes, b: Lanes) -> Lanes:
    return select(a > b, a, b)


def clamp(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return minimum(maximum(value, low), high)


def reciprocal(value: Lanes) -> Lanes:
    """Return 1 / value, or 0 where there is nothing positive to invert."""
    return select(value > 1e-30, 1.0 / value, 0.0)


def bits(mask: Mask) -> int:
    """Return a number whose bit i is lane i."""
    return backend().bits(mask)


def rows_at(indices: Array, row: int) -> Rows:
    """Return one row of an (n, 8) integer array."""
    return backend().rows(indices, row)


def consecutive(first: int, last: int | None = None) -> Rows:
    """Return the eight rows from `first`, repeating `last` once it is reached."""
    return backend().consecutive(first, last)


def lookup(table: Array, field: str, rows: Rows) -> Rows:
    """Return an integer field of eight records."""
    return backend().lookup(table, field, rows)


def owned(table: Array, field: str, rows: Rows, index: int) -> Rows:
    """Return the rows that lie `index` past an integer field of eight records. A record of −1 gives −1."""
    return backend().owned(table, field, rows, index)
