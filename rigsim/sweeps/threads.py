"""Work on this machine's threads, which Ctrl-C can stop."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from rigsim.interrupts import deferred_interrupt

POLL_SECONDS = 0.1
"""The longest wait before Ctrl-C is noticed."""
Given = TypeVar("Given")
Made = TypeVar("Made")


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_threads(
    work: Callable[[Given], Made], items: Iterable[Given], threads: int, advance: Callable[[], object] = lambda: None
) -> list[Made]:
    """Return each item's result, and call `advance` as they come. Ctrl-C waits only for the items in hand."""
    results, pool = [], ThreadPoolExecutor(threads, "rigsim-sweep")
    with deferred_interrupt() as interrupted:
        try:
            for future in [pool.submit(work, item) for item in items]:
                while not (interrupted.is_set() or future.done()):
                    wait([future], POLL_SECONDS)
                if interrupted.is_set():
                    raise KeyboardInterrupt
                results.append(future.result())
                advance()
        finally:
            pool.shutdown(cancel_futures=True)
    return results
