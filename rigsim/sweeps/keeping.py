"""Keeping a worker's meshes from one chunk to the next, so that it unpacks and indexes them once."""

import threading
from typing import Any

from rigsim.sweeps.plan import Task, run_task

KEPT_SECONDS = 5.0

_thread = threading.local()


def run_and_keep(task: Task) -> Any:
    """Run a task, and then hold it until this thread has run another, or has been idle for a while.

    Tables are shared for as long as anything holds them, so the next task finds its own ready.
    """
    results, released = run_task(task), threading.Event()
    threading.Thread(target=_hold, args=(task, released), name="rigsim-sweep-meshes", daemon=True).start()
    if earlier := getattr(_thread, "released", None):
        earlier.set()
    _thread.released = released
    return results


def _hold(task: Task, released: threading.Event) -> None:
    released.wait(KEPT_SECONDS)
