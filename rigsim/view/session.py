"""The files being viewed, the edits made to them, and the last run of both that worked."""

from __future__ import annotations

import os
from collections.abc import Sequence
from math import inf
from time import monotonic

from rigsim.errors import DefinitionError, RigsimError
from rigsim.model import Scene
from rigsim.view.edits import Edits
from rigsim.view.frame_history import FrameHistory
from rigsim.view.notes import noting
from rigsim.view.overlay import Pair
from rigsim.view.skins import Skins
from rigsim.view.sources import Source

_SLOW, _SPACING = 0.5, 10  # s; times as long as it took


def _stamp(file: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _next_try(began: float) -> float:
    """Return when to repeat a load that has just failed. One that reads a large mesh must not take all the time."""
    took = monotonic() - began
    return began + _SPACING * took if took > _SLOW else began


class Session:
    """After it is made, nothing raises: a mistake is kept as text, and the last good run stays."""

    scene: Scene
    """With the edits."""
    history: FrameHistory

    def __init__(self, sources: Sequence[Source]) -> None:
        self.file_error = self.edit_error = ""
        self._retry_at, self._stamps = inf, {file: _stamp(file) for source in sources for file in source.files}
        self._run(sources, Edits())

    @property
    def source(self) -> Source:
        return self._sources[0]

    def _run(self, sources: Sequence[Source], edits: Edits) -> None:
        with noting() as notes:
            pair = Pair.of(*sources) if len(sources) > 1 else None
            scene = edits.applied(sources[0].scene) if edits else sources[0].scene
            pair = Pair.of_poses(sources[0], scene) if sources[0].poses else pair
            history = sources[0].history(scene if edits else None)
            skins = Skins(history, sources[0].name)
        self.skins = skins
        self._sources, self.edits, self.scene, self.history, self.pair = sources, edits, scene, history, pair
        self.notes, self.edit_error = list(dict.fromkeys(notes)), ""

    def edit(self, edits: Edits) -> None:
        try:
            self._run(self._sources, edits)
        except RigsimError as error:
            self.refuse(error)

    def refuse(self, error: RigsimError) -> None:
        self.edit_error = f"That change was not made. {error}"

    def reload(self) -> bool:
        """Load the files again if one was saved, and say whether there is a new run."""
        stamps, began = {file: _stamp(file) for file in self._stamps}, monotonic()
        if stamps == self._stamps and began < self._retry_at:
            return False
        self._stamps = stamps
        try:
            with noting() as notes:
                sources = [Source.open(source.name, *source.span, source.read_poses) for source in self._sources]
            try:
                self._run(sources, self.edits.carried(self.source.scene, sources[0].scene))
            except RigsimError as error:
                self._run(sources, Edits())
                self.edit_error = f"The changes made on this page no longer fit, and were dropped. {error}"
        except RigsimError as error:
            self.file_error = f"{error}\nThis is the last version that loaded."
            # The fix may come in a file that is not watched yet.
            self._retry_at = _next_try(began) if isinstance(error, DefinitionError) else inf
            return False
        self.file_error, self._retry_at, self.notes = "", inf, notes + self.notes
        self._stamps = {file: stamps.get(file) or _stamp(file) for source in sources for file in source.files}
        return True
