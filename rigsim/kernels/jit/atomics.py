"""What compiled threads need to work together. They exist only compiled: under NUMBA_DISABLE_JIT, one thread runs."""

from __future__ import annotations

from rigsim.maths.arrays import Array


def observe(cells: Array, index: int) -> int:
    """Read an int64, and see all that its last writer did before."""
    raise NotImplementedError


def swap_if(cells: Array, index: int, expected: int, new: int) -> bool:
    """Replace an int64 if it has the expected value, as one step, and say whether it had."""
    raise NotImplementedError


def call_on(address: int, arrays: int, first: int, second: int) -> int:
    """Call an entry with the `Arrays` at an address. If it raises, return `float_mode.RAISED`."""
    raise NotImplementedError


def call_system(address: int) -> None:
    """Call a C function that takes nothing."""
    raise NotImplementedError
