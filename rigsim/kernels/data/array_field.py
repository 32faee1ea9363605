"""How an array is declared: its type, whose its rows are, and how long its values live."""

from __future__ import annotations

from enum import Enum
from typing import Any, Self, overload

import numpy as np

from rigsim.maths.arrays import Array

CACHE_LINE = 64


class Owner(Enum):
    """What each row of an array belongs to."""

    BODY = "a body"
    SHAPE = "a shape"
    CLUSTER = "a cluster"
    CHARACTER = "a character"
    JOINT = "a slot, or a joint of the scene"
    ROW = "a Jacobian row of a joint of the scene"
    END = "an end of such a joint"
    PARAMETER = "a block of such a joint's parameters"
    CONTACT = "a cached contact, in its cluster's run"
    WORLD = "nothing smaller than the world"
    WORKER = "one thread, which has its own array"


class Use(Enum):
    STATE = "carried from frame to frame, so snapshots, repacking and resets keep or restore it"
    SETTINGS = "written from the definitions, and again by commands and breaking; kernels only read it"
    FIXED = "worked out from the rest when a world is packed or its joints change"
    SCRATCH = "of no effect on a later frame"


class ArrayField:
    """One array of `Arrays`: `columns` is its row length, if it has two dimensions.

    Records that hold more than state list the fields that do in `only`.
    """

    name: str
    index: int

    def __init__(self, dtype: Any, owner: Owner, use: Use, columns: int = 0, only: tuple[str, ...] = ()) -> None:
        self.dtype, self.owner, self.use, self.columns, self.only = np.dtype(dtype), owner, use, columns, only

    def __set_name__(self, arrays: Any, name: str) -> None:
        self.name, self.index = name, len(arrays.fields)
        arrays.fields[name] = self

    @overload
    def __get__(self, arrays: None, kind: type) -> Self: ...
    @overload
    def __get__(self, arrays: object, kind: type) -> Array: ...
    def __get__(self, arrays: Any, kind: type) -> Any:
        return self if arrays is None else arrays.held[self.name]

    def __set__(self, arrays: Any, value: Array) -> None:
        if value.dtype != self.dtype or value.shape[1:] != self.row_shape or not value.flags.c_contiguous:
            raise TypeError(f"{self.name} cannot hold an array of {value.dtype} shaped {value.shape}")
        entry = value.ctypes.data, len(value)
        for view in (arrays,) if self.owner is Owner.WORKER else (arrays, *arrays.followers):
            view.held[self.name], view.directory[self.index] = value, entry

    @property
    def row_shape(self) -> tuple[int, ...]:
        return (self.columns,) if self.columns else ()

    @property
    def state_fields(self) -> tuple[str, ...]:
        return (self.only or self.dtype.names or ()) if self.use is Use.STATE else ()

    def zeros(self, rows: int) -> Array:
        """Return a new array that starts on a cache line."""
        size = rows * self.dtype.itemsize * max(self.columns, 1)
        raw = np.zeros(size + CACHE_LINE, np.uint8)
        skip = -raw.ctypes.data % CACHE_LINE
        return raw[skip : skip + size].view(self.dtype).reshape(rows, *self.row_shape)
