"""How a function is marked as a kernel, and how one compiled kernel calls another. Never imports Numba."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.maths.arrays import Array

Function = TypeVar("Function", bound=Callable[..., Any])
Entry: TypeAlias = Callable[[Arrays, int, int], int | None]
"""A kernel that is compiled and cached by itself, and has an address. It is code on lanes unless marked scalar."""

SCALAR_KERNELS: list[Callable[..., Any]] = []
LANE_KERNELS: list[Callable[..., Any]] = []
UNCOMPILED: dict[int, Entry] = {}
"""What addresses stand for under NUMBA_DISABLE_JIT."""


def scalar_kernel(function: Function) -> Function:
    """Mark bookkeeping for Numba to compile. It allocates nothing, and does its arithmetic in float64."""
    SCALAR_KERNELS.append(function)
    return function


def lane_kernel(function: Function) -> Function:
    """Mark code on lanes that a scalar kernel calls. It takes the arrays and numbers, and may return `bits`."""

    @wraps(function)
    def narrowed(*arguments: Any) -> Any:
        """Floats arrive as float32 when compiled, so they must when not."""
        return function(*(np.float32(given) if isinstance(given, float) else given for given in arguments))

    LANE_KERNELS.append(narrowed)
    return cast(Function, narrowed)


def call(address: int, w: Arrays, first: int, second: int) -> int:
    """Call an entry by its address, so that a scene compiles only what it uses."""
    return UNCOMPILED[address](w, first, second) or 0


def lowest_bit(number: int) -> int:
    """Return the index of the lowest set bit. Compiled, it is one instruction."""
    return int(number & -number).bit_length() - 1


def prefetch(records: Array, first: int, last: int) -> None:
    """Hint that a run of records is about to be used, out of order, as the processor cannot foresee."""
