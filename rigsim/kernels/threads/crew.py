"""Threads that wait for work in compiled code, so that handing it out takes a microsecond and no GIL."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from collections.abc import Sequence
from queue import SimpleQueue

from rigsim.documents.arguments import MOST_THREADS
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.jit.decorators import Entry
from rigsim.kernels.jit.loader import address_of, runner
from rigsim.kernels.threads import jobs

_PATIENCE = 2000
"""How often a thread looks for a job before it sleeps: about a millisecond, which bridges one frame and the next."""


def _yield_address() -> int:
    function = ctypes.CDLL("kernel32").SwitchToThread if sys.platform == "win32" else ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0


class _Crew:
    """The calling thread, and as many more as its jobs have asked for."""

    def __init__(self) -> None:
        w = self._arrays = Arrays()
        w.allocate(job=jobs.JOB_WORDS, mailboxes=MOST_THREADS * jobs.MAILBOX_WORDS, claims=0)
        w.job[jobs.YIELD] = _yield_address()
        self._boxes = w.mailboxes.reshape(-1, jobs.MAILBOX_WORDS)
        self._lead, self._serve = runner(jobs.lead), runner(jobs.serve)
        self._bells: dict[int, SimpleQueue[None]] = {}
        self._awake = {0}

    def _live(self, thread: int) -> None:
        while True:
            self._bells[thread].get()
            self._serve(self._arrays, thread, _PATIENCE)
            self._awake.remove(thread)

    def _wake(self, thread: int) -> None:
        if thread not in self._bells:
            self._bells[thread] = SimpleQueue()
            threading.Thread(target=self._live, args=(thread,), name=f"rigsim_{thread}", daemon=True).start()
        self._awake.add(thread)
        self._bells[thread].put(None)

    def run(self, entry: Entry, workers: Sequence[Arrays], count: int, chunk: int) -> list[int]:
        w, threads = self._arrays, len(workers)
        if count > len(w.claims):
            w.allocate(claims=2 * count)
        w.job[: jobs.YIELD] = address_of(entry), count, chunk, threads
        self._boxes[:threads, jobs.ARRAYS] = [worker.address for worker in workers]
        for thread in range(threads):
            if thread not in self._awake:
                self._wake(thread)
        self._lead(w, 0, 0)
        results: list[int] = self._boxes[:threads, jobs.RESULT].tolist()
        return results


_free: dict[int, list[_Crew]] = {}
"""By process, since a forked one has no threads. Worlds that step in turn share one crew."""


def run_shared(entry: Entry, workers: Sequence[Arrays], count: int, chunk: int) -> list[int]:
    """Call `entry(worker, first, last)` on every chunk of a range. Return each worker's results, as ORed bits."""
    crews = _free.setdefault(os.getpid(), [])
    try:
        crew = crews.pop()
    except IndexError:
        crew = _Crew()
    try:
        return crew.run(entry, workers, count, chunk)
    finally:
        crews.append(crew)
