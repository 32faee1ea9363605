"""Small tools for arrays of records."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.lanes.core import Array


def stack(tables: Iterable[Array], dtype: np.dtype[np.void]) -> Array:
    """Concatenate records as bytes: NumPy's own way is slow, and drops their padding."""
    return np.frombuffer(bytearray(b"".join(table.view(np.uint8).data for table in tables)), dtype)


def fill(w: Arrays, name: str, parts: Iterable[Array]) -> Array:
    """Give a slot a new array that holds the parts in order."""
    values = stack(parts, Arrays.slots[name].dtype)
    w.allocate(**{name: len(values)})
    w.held[name].view(np.uint8)[:] = values.view(np.uint8)
    return w.held[name]


def words(table: Array) -> Array:
    """Return records as a row of raw 32-bit words each."""
    return table.view(np.uint32).reshape(len(table), table.dtype.itemsize // 4)


def runs(table: Array, name: str, lengths: Iterable[int] | Array, first: int = 0) -> Array:
    """Set `first_<name>` and `last_<name>` so that the rows own consecutive runs, and return the lengths."""
    counts = np.array(lengths, np.int64)
    table[f"last_{name}"] = first + np.cumsum(counts)
    table[f"first_{name}"] = table[f"last_{name}"] - counts
    return counts
