"""The controls that play, pause, step and scrub."""

from __future__ import annotations

import viser

from rigsim.errors import UsageError
from rigsim.view.event_queue import EventQueue
from rigsim.view.number_control import NumberControl, Numbers, check_range

SPEEDS = {"2×": 2.0, "1×": 1.0, "1/2": 0.5, "1/4": 0.25, "1/10": 0.1, "1/30": 1 / 30}


class Transport:
    def __init__(self, gui: viser.GuiApi, events: EventQueue) -> None:
        self._frames, self._at, self._playing = range(1), 0.0, True
        self._button = events.on(gui.add_button("Pause"), lambda _: self.play(not self._playing))
        self._slider = NumberControl(gui, events, "Frame", (0,), (0, 1, 1), self._ask, lambda: self.play(False))
        events.on(gui.add_button_group("Step", ["Start", "Back", "Next"]), self._step)
        self._speed = gui.add_dropdown("Speed", list(SPEEDS), initial_value="1×")
        self.play(True)

    @property
    def frame(self) -> int:
        return int(self._at)

    def cover(self, frames: range) -> None:
        self._frames = frames
        self._slider.cover((frames[0], max(frames[-1], frames[0] + 1), 1))
        self._move(self._at)

    def play(self, playing: bool) -> None:
        self._playing = playing
        self._button.label = "Pause" if playing else "Play"
        self._button.icon = viser.Icon.PLAYER_PAUSE if playing else viser.Icon.PLAYER_PLAY

    def seek(self, frame: int) -> None:
        self.play(False)
        self._move(frame)

    def advance(self, frames: float) -> None:
        """Let as much time pass as some frames take at full speed. After the end comes the start."""
        if self._playing:
            at = self._at + frames * SPEEDS[self._speed.value]
            self._move(at if at < self._frames.stop else self._frames[0])

    def _ask(self, numbers: Numbers) -> None:
        (frame,) = numbers
        check_range(frame, self._frames[0], self._frames[-1])
        if frame != int(frame):
            raise UsageError("Frames are whole numbers. Type one with no fraction.")
        self._move(frame)

    def _step(self, step: str) -> None:
        self.seek({"Start": self._frames[0], "Back": self.frame - 1, "Next": self.frame + 1}[step])

    def _move(self, at: float) -> None:
        self._at = min(max(at, self._frames[0]), self._frames[-1] + 0.999)
        self._slider.show((self.frame,))
