"""A second recording, to lay over the first."""

from __future__ import annotations

from typing import NamedTuple

from rigsim.errors import UsageError
from rigsim.replay.report import Comparison
from rigsim.replay.verify import diff_recordings
from rigsim.view import palette, text
from rigsim.view.drawing import Blame
from rigsim.view.frame_history import FrameHistory
from rigsim.view.sources import Source


class Pair(NamedTuple):
    title: str
    history: FrameHistory
    comparison: Comparison

    @classmethod
    def of(cls, first: Source, second: Source) -> Pair:
        if not (first.recording and second.recording):
            name = second.name if first.recording else first.name
            raise UsageError(
                f"{name}: only recordings can be overlaid. Make one with `rigsim run SCENE --record FILE`."
            )
        start, end = first.span
        return cls(
            second.title, second.history(), diff_recordings(first.recording, second.recording, first=start, last=end)
        )

    @property
    def blame(self) -> Blame | None:
        return Blame.of(self.comparison.first) if self.comparison.first else None

    def frames_with(self, history: FrameHistory) -> range:
        """Return the frames that either run has."""
        return range(min(history.first, self.history.first), max(history.last, self.history.last) + 1)

    def caption(self) -> str:
        found = self.comparison
        verdict = (
            f"First difference: {found.first}" if found.first else " ".join(found.notes) or "The two are the same."
        )
        return text.legend({self.title: palette.OTHER_RUN}) + text.message(verdict, palette.MARKED)
