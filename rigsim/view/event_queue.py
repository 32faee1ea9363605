"""Passing what happens on the page to the one thread that acts on it."""

from __future__ import annotations

import contextlib
import queue
from collections.abc import Callable
from typing import Any, TypeVar

H = TypeVar("H")


def put(control: Any, value: object) -> None:
    """Set a control's value, unless it has it."""
    if control.value != value:
        control.value = value


class EventQueue:
    def __init__(self) -> None:
        # A SimpleQueue waits for ever if a signal, such as Ctrl-C, is handled just as its time runs out.
        self._waiting: queue.Queue[tuple[object, Callable[[], object]]] = queue.Queue()

    def post(self, action: Callable[[], object], source: object = None) -> None:
        self._waiting.put((source or action, action))

    def on(self, control: H, action: Callable[[Any], object], every: bool = False) -> H:
        """Call `action` with a control's value whenever a person, and not this program, uses it.

        With `every`, no value is skipped for a later one.
        """
        handle: Any = control
        is_button = hasattr(handle, "on_click")

        async def heard(event: Any) -> None:  # viser keeps the order of async callbacks
            value = handle.value
            if event.client is not None:
                self.post(lambda: action(value), None if is_button or every else handle)

        (handle.on_click if is_button else handle.on_update)(heard)
        return control

    def deliver(self, seconds: float) -> bool:
        """Wait a while for actions, and carry them out. Of one slider's moves in a row, only the last counts."""
        waiting = []
        with contextlib.suppress(queue.Empty):
            waiting.append(self._waiting.get(timeout=max(seconds, 0.001)))
            while True:
                waiting.append(self._waiting.get_nowait())
        for index, (source, action) in enumerate(waiting, 1):
            if index == len(waiting) or waiting[index][0] is not source:
                action()
        return bool(waiting)
