"""A slot's measures by frame, with a line at the frame that is showing."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from time import monotonic
from typing import Any

import numpy as np
import viser

from rigsim.maths.arrays import Array
from rigsim.view import palette, readings, text
from rigsim.view.frame_history import FrameHistory

_MOST_POINTS = 2000
_INTERVAL = 0.1  # s between moves of the line, since each sends the plots again
_RED, _GREEN, _BLUE = palette.AXES
_PLOTS = {
    "Angles, deg": {"swing Y": _GREEN, "swing Z": _BLUE, "twist": _RED},
    "Gap, mm": {"gap": palette.JOINT},
    "Torque, N·m": {"limits": palette.AT_LIMIT, "drive": palette.GHOST},
}


def _marked(table: Array, frame: int) -> tuple[Array, ...]:
    """Return a table whose first row is frames, with a last row that leaps from below 0 to above 1 at a frame."""
    at = int(np.searchsorted(table[0], frame))
    column = np.array([frame, *(np.interp(frame, table[0], row) for row in table[1:])])
    wider = np.column_stack([table[:, :at], column, column, table[:, at:]])
    return (*np.ascontiguousarray(wider), np.where(np.arange(wider.shape[1]) <= at, -1.0, 2.0))


def _add_plot(gui: viser.GuiApi, title: str, is_pair: bool) -> viser.GuiUplotHandle:
    lines: list[Any] = [{"label": n, "stroke": palette.css(c), "width": 1.5} for n, c in _PLOTS[title].items()]
    if is_pair:
        lines += [line | {"dash": (4, 4)} for line in lines]
    lines.append({"label": "now", "scale": "now", "stroke": palette.css(palette.NEEDLE), "points": {"show": False}})
    gui.add_html(text.legend(_PLOTS[title], title))
    axis = {"font": "11px sans-serif", "ticks": {"size": 3}, "gap": 2}
    axes: Any = (axis | {"size": 20}, axis | {"size": 44, "space": 22})
    return gui.add_uplot(
        tuple(np.zeros((len(lines) + 1, 1))),
        ({"label": "frame"}, *lines),
        scales={"x": {"time": False}, "now": {"range": (0, 1)}},
        axes=axes,
        legend={"show": False},
        height=115,
        padding=(6, 10, 0, 0),
    )


class Plots:
    def __init__(self, gui: viser.GuiApi, is_pair: bool) -> None:
        self._plots = {title: _add_plot(gui, title, is_pair) for title in _PLOTS}
        self._tables: dict[str, Array] = {}
        self._frame: int | None = None
        self._sent_at = -inf

    def follow(self, histories: Sequence[FrameHistory], joint: str | None) -> None:
        first, last = min(run.first for run in histories), max(run.last for run in histories)
        frames = range(first, last + 1, 1 + (last - first) // _MOST_POINTS)
        runs = [readings.series(history, joint, frames) for history in histories] if joint else []
        self._frame, self._sent_at = None, -inf
        self._tables = {
            title: np.array([frames, *(run[name] for run in runs for name in names)], float)
            for title, names in _PLOTS.items()
            if runs
        }

    def mark(self, frame: int) -> None:
        """Call it on every tick: a move that comes too soon is left for a later call."""
        if frame != self._frame and monotonic() - self._sent_at > _INTERVAL:
            self._frame, self._sent_at = frame, monotonic()
            for title, table in self._tables.items():
                self._plots[title].data = _marked(table, frame)
