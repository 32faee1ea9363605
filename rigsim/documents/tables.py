"""Long tables of numbers, such as a mesh's vertices: immutable, compared by value, and compact in a document.

docs/formats.md gives the packed spelling.
"""

import base64
import re
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import zstandard
from xxhash import xxh3_128

from rigsim.documents import bounds, scalars
from rigsim.documents.faults import Fault, ValidationFailure, shown
from rigsim.documents.values import each, is_list
from rigsim.maths.arrays import Array

T = TypeVar("T")
PACKED = re.compile(r"packed:(?P<type>f4|f8|i4):(?P<rows>\d{1,9})x(?P<columns>\d{1,9}):(?P<digest>[0-9a-f]{32}):")
"""What comes before the base64 of a packed table."""
LISTED = 3 * bounds.HULL_CORNERS
"""A table of more numbers than this is packed."""

_alive: WeakValueDictionary[str, "Table"] = WeakValueDictionary()


class Table:
    """Rows of float64 or int32. `numpy.asarray` gives them, read-only. Equal tables are one object."""

    def __init__(self, values: Array, digest: str) -> None:
        self.values, self.digest = values, digest
        self._derived: dict[Hashable, Any] = {}
        self._variants: WeakValueDictionary[Hashable, Table] = WeakValueDictionary()

    @staticmethod
    def of(values: Array) -> "Table":
        own = values.astype("<i4", "C") if values.dtype.kind in "iu" else np.add(values, 0.0, dtype="<f8", order="C")
        own.flags.writeable = False
        digest = xxh3_128(f"{own.dtype.str}{own.shape}".encode())
        digest.update(own.data)
        return _alive.setdefault(digest.hexdigest(), Table(own, digest.hexdigest()))

    def derived(self, key: Hashable, make: Callable[[], T]) -> T:
        """Work something out from this table once, and keep it for as long as the table lives."""
        if key not in self._derived:
            self._derived[key] = make()
        result: T = self._derived[key]
        return result

    def variant(self, key: Hashable, make: Callable[[], Array]) -> "Table":
        """Return a table made from this one, such as a scaled copy. It lives only while its users hold it."""
        if (table := self._variants.get(key)) is None:
            table = self._variants[key] = Table.of(make())
        return table

    @cached_property
    def packed(self) -> str:
        values = self.values
        if values.dtype.kind == "i":
            values = np.diff(values, axis=0, prepend=np.int32(0)).astype("<i4")
        elif (values.astype("<f4") == values).all():
            values = values.astype("<f4")
        planes = values.view(np.uint8).reshape(len(values), -1).T.tobytes()
        head = f"packed:{values.dtype.str[1:]}:{len(values)}x{values.shape[1]}:{self.digest}:"
        return head + base64.b64encode(zstandard.compress(planes)).decode()

    def to_plain(self) -> Any:
        return self.packed if self.values.size > LISTED else self.values.tolist()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self.values[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __deepcopy__(self, memo: object) -> "Table":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return unpack, (self.packed,)

    def __repr__(self) -> str:
        return f"<{len(self):,} rows of {self.values.shape[1]}>"


def unpack(text: str) -> Table:
    head = PACKED.match(text)
    if head is None:
        raise ValidationFailure(f"{shown(text)} is not a list. Write rows of numbers, or name a `file` instead.")
    if (known := _alive.get(head["digest"])) is not None:
        return known
    dtype, rows, columns = np.dtype(f"<{head['type']}"), int(head["rows"]), int(head["columns"])
    try:
        data, size = base64.b64decode(text[head.end() :]), rows * columns * dtype.itemsize
        if rows * columns > 9 * bounds.TRIANGLES or zstandard.frame_content_size(data) != size:
            raise ValueError
        values = np.frombuffer(zstandard.decompress(data), np.uint8).reshape(-1, rows).T.copy().view(dtype)
        table = Table.of(np.cumsum(values, axis=0) if dtype.kind == "i" else values)
        if table.digest != head["digest"]:
            raise ValueError
    except (ValueError, zstandard.ZstdError):
        raise ValidationFailure("this packed table is cut short or damaged.") from None
    return table


def _rows(value: Any, form: str, columns: int | None) -> Array:
    """Return what was given as a two-dimensional array of numbers."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and value.ndim == 2:
        return value
    if not is_list(value):
        raise ValidationFailure(f"{shown(value)} is not a list. Write a list of {form}.")
    count = columns or (len(value[0]) if len(value) and is_list(value[0]) else None)
    rows = each(value, lambda row: each(row, scalars.number, form, count), f"a list of {form}")
    return np.array(rows).reshape(len(rows), count or 0)


def read_table(value: Any, form: str, columns: int | None, most: int, whole: bool = False) -> Table:
    """Read at most `most` rows of finite numbers, or of indices. `form` shows how a row is written."""
    value = unpack(value) if isinstance(value, str) else value
    if (isinstance(value, Table) or is_list(value)) and len(value) > most:
        raise ValidationFailure(f"has {len(value):,} rows; the limit is {most:,}.")
    values = value.values if isinstance(value, Table) else _rows(value, form, columns)
    if not values.size:
        raise ValidationFailure(f"is empty. Write a list of {form}.")
    if columns and values.shape[1] != columns:
        raise ValidationFailure(f"has rows of {values.shape[1]} values. Write a list of {form}.")
    low, high = (0, 3 * bounds.TRIANGLES) if whole else (-bounds.FILE_UNITS, bounds.FILE_UNITS)
    is_cast = whole and values.dtype.kind == "f"
    if not (values.min() >= low and values.max() <= high) or (is_cast and (values % 1).any()):
        with np.errstate(invalid="ignore"):
            row, column = np.argwhere(~((values >= low) & (values <= high)) | (is_cast & (values % 1 != 0)))[0].tolist()
        try:
            (scalars.whole if whole else scalars.number)(values[row, column].item(), int(low), int(high))
        except ValidationFailure as failure:
            raise ValidationFailure([Fault((row, column), failure.faults[0].message)]) from None
    if isinstance(value, Table) and whole == (values.dtype.kind == "i"):
        return value
    return Table.of(values.astype(np.int32 if whole else np.float64, copy=False))
