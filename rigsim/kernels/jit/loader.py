"""Gives each entry an address: from this process, from the cache, or by compiling it.

Numba itself is imported only to compile.
"""

from __future__ import annotations

import ctypes
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from time import perf_counter
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.jit import cache as disk
from rigsim.kernels.jit import float_mode
from rigsim.kernels.jit.decorators import UNCOMPILED, Entry
from rigsim.kernels.jit.target import processor, target_machine
from rigsim.kernels.jit.toolchain import blaming_toolchain

_NATIVE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)
_lock = threading.RLock()
_addresses: dict[Entry, int] = {}
_load_times: list[float] = []


def _flag(name: str) -> bool:
    return os.environ.get(name, "0") not in ("", "0")


def is_compiled() -> bool:
    return not _flag("NUMBA_DISABLE_JIT")


@cache
@blaming_toolchain()
def _engine() -> Any:
    machine = target_machine()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(float_mode.assembly(machine.triple)), machine)
    engine.finalize_object()
    return engine


@cache
def _mode_swapper() -> Callable[[int], int]:
    with _lock:
        return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(_engine().get_function_address(float_mode.SWAP))


@contextmanager
def standard_float_mode() -> Iterator[None]:
    """For NumPy code that writes the solver's state. It also serves as a decorator."""
    before = _mode_swapper()(0)
    try:
        yield
    finally:
        _mode_swapper()(before)


def _target() -> object:
    return llvm.get_process_triple(), processor(), _flag("NUMBA_BOUNDSCHECK")


@cache
def _claim_build() -> None:
    disk.claim(_build(), install=disk.name_of(__file__, sys.prefix, _target()))


@cache
def _build() -> str:
    """Return a name for everything that decides the machine code."""
    return disk.name_of(disk.source_digest(), version("numba"), llvmlite.__version__, _target())


@cache
def _notice(text: str) -> None:
    print(f"rigsim: {text}", file=sys.stderr, flush=True)


def _compiled(entry: Entry, symbol: str) -> bytes:
    """The garbage collector waits: compiling makes millions of objects, and it would keep visiting them."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        from rigsim.kernels.jit.compiler import compile_module

        return target_machine().emit_object(compile_module(entry, symbol))
    finally:
        if collecting:
            gc.enable()


@blaming_toolchain()
def _load(entry: Entry) -> int:
    symbol = f"rigsim.{getattr(entry, '__self__', entry.__module__)}.{entry.__name__}"
    name = f"{_build()}/{symbol}.o"
    code = disk.read(name)
    if code is None:
        _notice("compiling the solver for this processor. This happens once, and takes about half a minute.")
        code = _compiled(entry, symbol)
        if not disk.write(name, code):
            _notice(f"cannot write to {disk.folder()}, so every run will compile. Set RIGSIM_CACHE_DIR.")
    _claim_build()
    _engine().add_object_file(llvm.ObjectFileRef.from_data(code))
    _engine().finalize_object()
    return int(_engine().get_function_address(symbol))


def address_of(entry: Entry) -> int:
    """Return the number by which `call` reaches an entry."""
    with _lock:
        if entry not in _addresses:
            if not is_compiled():
                UNCOMPILED[id(entry)] = entry
                _addresses[entry] = id(entry)
            else:
                start = perf_counter()
                _addresses[entry] = _load(entry)
                _load_times.append(perf_counter() - start)
        return _addresses[entry]


def running_time() -> float:
    """Return the seconds on a clock that stands still while an entry is compiled or loaded, which any frame may do."""
    with _lock:
        return perf_counter() - sum(_load_times)


def address_in_process(entry: Entry) -> int:
    """Return the address of an entry that calls a user's compiled code, and so cannot be cached."""
    if not is_compiled():
        return address_of(entry)
    with blaming_toolchain():
        from rigsim.kernels.jit.compiler import compile_in_process

    return compile_in_process(entry)


@cache
def runner(entry: Entry) -> Callable[[Arrays, int, int], int]:
    """Return an entry as a Python function. It releases the GIL while it runs."""
    address = address_of(entry)

    def run_uncompiled(w: Arrays, first: int, second: int) -> int:
        with np.errstate(all="ignore"), standard_float_mode():
            return entry(w, first, second) or 0

    if address in UNCOMPILED:
        return run_uncompiled
    with _lock:
        native = _NATIVE(_engine().get_function_address(float_mode.CALL))

    def run(w: Arrays, first: int, second: int) -> int:
        result: int = native(address, w.address, first, second)
        if result == float_mode.RAISED:
            raise IndexError(f"{entry.__name__} indexed an array out of bounds")
        return result

    return run
