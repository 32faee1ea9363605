"""Named 32-bit words. One class gives a table its NumPy dtype, its names and its lane accessors.

A table is stored in one of two ways:

- as records, one to a row, which `gather` and `scatter` transpose eight at a time;
- in a pool, an (n, 8) array with one word to a row, which `at` reads and writes in place.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np

from rigsim.kernels.lanes.core import WIDTH, Lanes, Rows, backend, leaves, rebuild
from rigsim.kernels.lanes.vectors import ZERO, Mat3
from rigsim.maths.arrays import Array

Value = TypeVar("Value")


def _blank(kind: Any) -> Any:
    if kind is Mat3:
        return Mat3(ZERO, ZERO, ZERO)
    return kind(*[0.0] * len(fields(kind))) if is_dataclass(kind) and isinstance(kind, type) else 0.0


def _names(prefix: str, blank: Any) -> list[str]:
    if not is_dataclass(blank):
        return [prefix]
    return [name for part, value in vars(blank).items() for name in _names(f"{prefix}.{part}", value)]


class Field(Generic[Value]):
    """One field of a table: a float, an integer, or a bundle such as a vector."""

    name: str
    start: int

    @overload
    def __init__(self: Field[Lanes], kind: type[float] | type[int], unit: str = "", meaning: str = "") -> None: ...
    @overload
    def __init__(self, kind: type[Value], unit: str = "", meaning: str = "") -> None: ...
    def __init__(self, kind: Any, unit: str = "", meaning: str = "") -> None:
        self.kind, self.unit, self.meaning = kind, unit, meaning
        self.blank = _blank(kind)
        self.size = len(leaves(self.blank))

    @property
    def span(self) -> range:
        return range(self.start, self.start + self.size)

    @overload
    def __get__(self, table: None, owner: type) -> Self: ...
    @overload
    def __get__(self, table: Record, owner: type) -> Value: ...
    def __get__(self, table: Record | None, owner: type) -> Any:
        return self if table is None else rebuild(self.blank, map(table.read, self.span))

    def __set__(self, table: Record, value: Value) -> None:
        for word, lanes in zip(self.span, leaves(value), strict=True):
            table.write(word, lanes)


class Record:
    """A table of `Field`s, padded with zeros to whole blocks of eight. An instance is eight rows of it."""

    fields: ClassVar[dict[str, Field[Any]]]
    names: ClassVar[list[str]]
    size: ClassVar[int]
    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        cls.fields = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        cls.names = []
        for name, field in cls.fields.items():
            field.name, field.start = name, len(cls.names)
            cls.names += _names(name, field.blank)
        cls.size = -(-len(cls.names) // WIDTH) * WIDTH
        formats = [("i4" if f.kind is int else "f4", (f.size,) if f.size > 1 else ()) for f in cls.fields.values()]
        offsets = [4 * field.start for field in cls.fields.values()]
        layout: Any = {"names": list(cls.fields), "formats": formats, "offsets": offsets, "itemsize": 4 * cls.size}
        cls.dtype = np.dtype((np.record, np.dtype(layout)))

    def __init__(self, **values: Any) -> None:
        """Hold eight rows in registers, zero but for `values`."""
        self._held: dict[int, Lanes] = {}
        self._pool: tuple[Array, int] | None = None
        self._lane: int | None = None
        for name, value in values.items():
            self.fields[name].__set__(self, value)

    @classmethod
    def at(cls, pool: Array, row: int, lane: int | None = None) -> Self:
        """Return the table that starts at a row of a pool; with `lane`, that lane's values in all eight."""
        table = cls()
        table._pool, table._lane = (pool, row), lane
        return table

    @classmethod
    def gather(cls, records: Array, rows: Rows) -> Self:
        """Read eight records. Blocks that the kernel never uses cost nothing once compiled."""
        table = cls()
        for block in range(cls.size // WIDTH):
            table._held |= enumerate(backend().gather(records, rows, block), block * WIDTH)
        return table

    def scatter(self, records: Array, rows: Rows, *, skip_negative: bool = False, blocks: int | None = None) -> None:
        """Write eight records, or only their first `blocks`."""
        for block in range(blocks or self.size // WIDTH):
            values = [self.read(word) for word in range(block * WIDTH, (block + 1) * WIDTH)]
            backend().scatter(records, rows, block, values, skip_negative)

    def read(self, word: int) -> Lanes:
        if self._pool is None:
            return self._held.get(word, 0.0)
        pool, row = self._pool
        if self._lane is None:
            return backend().load(pool, row + word)
        return backend().broadcast(pool, row + word, self._lane)

    def write(self, word: int, value: Lanes) -> None:
        if self._pool is None:
            self._held[word] = value
        else:
            backend().store(self._pool[0], self._pool[1] + word, value)

    def assign(self, other: Self) -> None:
        for word in range(self.size):
            self.write(word, other.read(word))


class Cells:
    """A run of a pool's rows, as a list of lanes."""

    def __init__(self, pool: Array, row: int, count: int) -> None:
        self._pool, self.row, self._count = pool, row, count

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Lanes]:
        return (self[index] for index in range(self._count))

    def __getitem__(self, index: int) -> Lanes:
        return backend().load(self._pool, self.row + index)

    def __setitem__(self, index: int, value: Lanes) -> None:
        backend().store(self._pool, self.row + index, value)


class Layout:
    """Hands out consecutive parts of a pool, from one row on."""

    def __init__(self, pool: Any, row: int) -> None:
        self._pool, self._row, self.taken = pool, row, 0

    def cells(self, count: int) -> Cells:
        self.taken += count
        return Cells(self._pool, self._row + (self.taken - count), count)

    def take(self, table: type[Table]) -> Table:
        return table.at(self._pool, self.cells(table.size).row)


Table = TypeVar("Table", bound=Record)


def describe(table: type[Record]) -> Iterator[tuple[range, str, str, str]]:
    """Yield each field's words, name, unit and meaning."""
    for name, field in table.fields.items():
        yield field.span, name, field.unit, field.meaning
