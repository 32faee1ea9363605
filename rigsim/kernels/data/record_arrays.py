"""Small tools for arrays of records."""

from __future__ import annotations

from collections.abc import Iterable
from math import prod

import numpy as np

from rigsim.kernels.data.array_field import ArrayField
from rigsim.kernels.data.arrays import Arrays
from rigsim.maths.arrays import Array


def stack(tables: Iterable[Array], dtype: np.dtype[np.void]) -> Array:
    """Concatenate records as bytes: NumPy's own way is slow, and drops their padding."""
    return np.frombuffer(bytearray(b"".join(table.view(np.uint8).data for table in tables)), dtype)


def fill(w: Arrays, name: str, parts: Iterable[Array]) -> Array:
    """Make a named array anew, holding the parts in order."""
    values = stack(parts, Arrays.fields[name].dtype)
    w.allocate(**{name: len(values)})
    w.held[name].view(np.uint8)[:] = values.view(np.uint8)
    return w.held[name]


def words(table: Array) -> Array:
    """Return records as a row of raw 32-bit words each."""
    return table.view(np.uint32).reshape(len(table), table.dtype.itemsize * prod(table.shape[1:]) // 4)


def copied(table: Array) -> Array:
    """Copy records as plain words, which is many times faster."""
    return words(table).copy().view(table.dtype).reshape(table.shape)


def copy_rows(field: ArrayField, source: Array, rows: Array, target: Array, to_rows: Array) -> None:
    """Copy rows between two arrays of one field: whole, or the parts that it lists as `only`."""
    if not field.only:
        words(target)[to_rows] = words(source)[rows]
    for name in field.only:
        target[name][to_rows] = source[name][rows]


def runs(table: Array, name: str, lengths: Iterable[int] | Array, first: int = 0) -> Array:
    """Set `first_<name>` and `last_<name>` so that the rows own consecutive runs, and return the lengths."""
    counts = np.array(lengths, np.int64)
    ends = first + counts.cumsum()
    table[f"first_{name}"], table[f"last_{name}"] = ends - counts, ends
    return counts


def read_only(array: Array) -> Array:
    """Return a copy that cannot be written, so that an edit fails instead of being lost."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy
