"""A slider, with boxes in which its numbers are typed whole.

viser's own boxes send each keystroke, and clamp it to the slider. These send on Enter, or when they are left.
`panels.js` is their other half, and relies on the order of the three rows.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import viser

from rigsim.documents import scalars
from rigsim.documents.faults import ValidationFailure, shown
from rigsim.errors import UsageError
from rigsim.view import text
from rigsim.view.event_queue import EventQueue, put

Numbers = tuple[float, ...]
"""One number, or the two ends of a range."""
Span = tuple[float, float, float]
"""A slider's least, its most, and its step."""


def _spelled(number: float) -> str:
    return f"{number + 0.0:.12g}"


def check_range(number: float, low: float, high: float) -> None:
    if not low <= number <= high:
        raise UsageError(f"{_spelled(number)} is out of range. Type a number from {_spelled(low)} to {_spelled(high)}.")


def _with_typed(numbers: Numbers, end: int, typed: str) -> Numbers:
    try:
        number = scalars.number(typed)
    except ValidationFailure:
        found = shown(typed) if typed.strip() else "An empty box"
        raise UsageError(f"{found} is not a number. Type one such as 2, -0.45 or 3e4, with no unit.") from None
    result = tuple(number if index == end else held for index, held in enumerate(numbers))
    if result[0] > result[-1]:
        low, high = map(_spelled, result)
        raise UsageError(f"The range would run backwards, from {low} to {high}. Change its other end first.")
    return result


class NumberControl:
    """`action` gets the new numbers. It calls `show` to accept them, or raises `UsageError`, which appears below.

    `on_use` is called first, also when what was typed is no number.
    """

    def __init__(
        self,
        gui: viser.GuiApi,
        events: EventQueue,
        label: str,
        numbers: Numbers,
        span: Span,
        action: Callable[[Numbers], object],
        on_use: Callable[[], object] = lambda: None,
        hint: str | None = None,
    ) -> None:
        self.numbers, self._action, self._refusal, self._replies = numbers, action, "", 0
        self._on_use = on_use
        self._dragged: Numbers | None = None
        """Where the slider was last heard to be. It may have moved on, so it is not set back there."""
        carrier = events.on(gui.add_text("", "", visible=False), self._type, every=True)
        labels = [label] if len(numbers) == 1 else [f"{label}, from", f"{label}, to"]
        gui.add_html(text.number_boxes(labels, carrier._impl.uuid))
        low, high, step = map(float, span)
        self._slider: Any = (
            gui.add_slider(label, low, high, step, float(numbers[0]), marks=(), hint=hint)
            if len(numbers) == 1
            else gui.add_multi_slider(label, low, high, step, numbers, min_range=0.0, marks=())
        )
        events.on(self._slider, self._drag)
        self._reply = gui.add_html("")
        self.show(numbers)

    def cover(self, span: Span) -> None:
        self._slider.min, self._slider.max, self._slider.step = map(float, span)

    def show(self, numbers: Numbers, span: Span | None = None) -> None:
        """The slider takes the new span only if the numbers have left its own."""
        if span and not self._slider.min <= numbers[0] <= numbers[-1] <= self._slider.max:
            self.cover(span)
        if numbers != self.numbers:
            self.numbers, self._refusal = numbers, ""
        if numbers != self._dragged:
            self._dragged = None
            put(self._slider, tuple(map(float, numbers)) if len(numbers) > 1 else numbers[0])
        self._reply.content = text.reply(self._refusal, self._replies, map(_spelled, numbers))

    def _drag(self, value: Any) -> None:
        # A slider's steps add up to such as 0.30000000000000004, and it rounds an end that was not moved.
        ends = value if isinstance(value, tuple) else (value,)
        self._dragged = numbers = tuple(
            held if len(ends) > 1 and abs(end - held) < 1e-6 else round(end, 6)
            for end, held in zip(ends, self.numbers, strict=True)
        )
        self._ask(lambda: numbers)

    def _type(self, message: str) -> None:
        end, _, typed = message.partition(" ")[2].partition(" ")
        self._replies += 1
        self._ask(lambda: _with_typed(self.numbers, int(end == "1"), typed))

    def _ask(self, read: Callable[[], Numbers]) -> None:
        self._refusal = ""
        self._on_use()
        try:
            self._action(read())
        except UsageError as error:
            self._refusal = str(error)
        self.show(self.numbers)
