"""The list of what characters' reflexes have done, and the buttons that go from one event to another."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

import viser

from rigsim.view import text
from rigsim.view.event_queue import EventQueue
from rigsim.view.frame_history import FrameHistory
from rigsim.view.reactions import events_of, told
from rigsim.view.transport import Transport

_SHOWN = 5


class EventPanel:
    """It is hidden in a run that has none."""

    def __init__(self, gui: viser.GuiApi, events: EventQueue, transport: Transport) -> None:
        self._transport, self._lines = transport, dict[int, list[str]]()
        self._frames: list[int] = []
        self._buttons = events.on(gui.add_button_group("Event", ["Earlier", "Later"]), self._jump)
        self._list = gui.add_html("")

    def refresh(self, history: FrameHistory) -> None:
        self._lines = {}
        for frame, event in events_of(history):
            self._lines.setdefault(frame, []).append(f"{event['character']} {told(event)}")
        self._frames = list(self._lines)
        self._buttons.visible = self._list.visible = bool(self._frames)

    def show(self, frame: int) -> None:
        """List the latest, in rows that are always there, so that the controls below keep their places."""
        past = self._frames[: bisect_right(self._frames, frame)][-_SHOWN:]
        rows = [(str(each), line) for each in past for line in self._lines[each]][-_SHOWN:]
        self._list.content = text.table([*rows[::-1], *[("\xa0", "")] * (_SHOWN - len(rows))])

    def _jump(self, way: str) -> None:
        frames, now = self._frames, self._transport.frame
        for frame in (
            frames[bisect_right(frames, now) :][:1] if way == "Later" else frames[: bisect_left(frames, now)][-1:]
        ):
            self._transport.seek(frame)
