"""A second run to lay over the first: another recording, or poses from outside."""

from __future__ import annotations

from dataclasses import astuple
from typing import NamedTuple

from rigsim.errors import UsageError
from rigsim.model import Scene
from rigsim.replay.frame_report import ACROSS_ENGINES, WINDOW
from rigsim.replay.report import edit_line
from rigsim.replay.verify import diff_recordings
from rigsim.view import palette, text
from rigsim.view.drawing import Blame
from rigsim.view.frame_history import FrameHistory
from rigsim.view.sources import Source, history_of

_MOST_EDITS = 4


class Pair(NamedTuple):
    title: str
    history: FrameHistory
    verdict: str
    blame: Blame | None
    edits: tuple[str, ...] = ()
    """What differs between two recordings' scenes and commands, as `rigsim diff` lists it."""

    @classmethod
    def of(cls, first: Source, second: Source) -> Pair:
        if not (first.recording and second.recording):
            name = second.name if first.recording else first.name
            raise UsageError(
                f"{name}: only recordings, and files of poses, can be overlaid. "
                "Make a recording with `rigsim run SCENE --record FILE`."
            )
        start, end = first.span
        found = diff_recordings(first.recording, second.recording, first=start, last=end)
        verdict = f"First difference: {found.first}" if found.first else " ".join(found.notes)
        edits = tuple(map(edit_line, found.edits)) or (("No field of the scene differs.",) if found.first else ())
        return cls(second.title, second.history(), verdict or "The two are the same.", Blame.of(found.first), edits)

    @classmethod
    def of_poses(cls, source: Source, scene: Scene) -> Pair:
        """`scene` is the source's, with any edits."""
        from rigsim.replay.resimulation import resimulate
        from rigsim.replay.stand_in import as_given

        assert source.poses is not None
        span = source.poses.span(*source.span)
        found = resimulate(source.poses, scene, span, WINDOW, *astuple(ACROSS_ENGINES))
        restarts = "" if source.recording else f" The scene restarts from them every {WINDOW} frames."
        history = history_of(as_given(source.poses, scene, *span), span[1] - span[0])
        verdict = f"These poses are {found.headline}.{restarts}"
        return cls(source.poses.path.name, history, verdict, Blame.of_ranked(found.windows.culprit))

    def frames_with(self, history: FrameHistory) -> range:
        """Return the frames that either run has."""
        return range(min(history.first, self.history.first), max(history.last, self.history.last) + 1)

    def caption(self) -> str:
        rest = len(self.edits) - _MOST_EDITS
        edits = [*self.edits[:_MOST_EDITS], *([f"And {rest:,} more: see `rigsim diff`."] if rest > 0 else [])]
        listed = "".join(text.message(edit, palette.OTHER_RUN) for edit in edits)
        return text.legend({self.title: palette.OTHER_RUN}) + text.message(self.verdict, palette.MARKED) + listed
