"""Running a recording's commands again, and capturing what comes of them."""

from __future__ import annotations

from collections.abc import Iterator

from rigsim.errors import SimulationError
from rigsim.model import Scene
from rigsim.replay.capture import Capture
from rigsim.replay.frames import Chunk
from rigsim.replay.manifest import HASHES
from rigsim.replay.recording import Recording
from rigsim.replay.script import step_as_recorded
from rigsim.replay.seeking import seek
from rigsim.world import Simulation


def played(recording: Recording, first: int, last: int, scene: Scene | None = None) -> Iterator[Simulation]:
    """Yield a world at each frame, run again for its contacts and loads.

    Its state is the recorded one if the recording has that for every frame, unless another scene takes over.
    """
    simulation, imposes = seek(recording, first, scene, 1), scene is None and recording.level == "full"
    capture = Capture(simulation, hashes=False)
    for chunk in recording._chunks(first, last):
        for frame in chunk.frames:
            if frame > first:
                step_as_recorded(simulation, chunk)
            if imposes:
                capture = Capture(simulation, hashes=False) if capture.is_stale else capture
                capture.impose(chunk, frame)
            yield simulation


class Rerun:
    """Steps a world through recorded frames, and captures them as the recorder would."""

    def __init__(self, simulation: Simulation, hashes: bool, previous: Chunk | None) -> None:
        """With `previous`, the chunk of the present frame, every step starts from the recorded state."""
        self._simulation, self._hashes, self._previous = simulation, hashes, previous
        self._capture, simulation.is_watched = Capture(simulation, hashes), True

    def follow(self, recorded: Chunk, script: Chunk) -> Iterator[tuple[Chunk, Chunk]]:
        """Yield recorded and current frames in pairs. Each pair is good until the next is asked for."""
        simulation, posed = self._simulation, set(recorded.posed.tolist() if HASHES in recorded.tables else ())
        for frame in recorded.frames:
            if self._previous:
                self._capture.impose(self._previous, frame - 1)
                self._previous = recorded
            try:
                step_as_recorded(simulation, script)
            except SimulationError:
                yield from self._pair(recorded)
                raise
            if self._capture.is_stale:
                yield from self._pair(recorded)
                self._capture = Capture(simulation, self._hashes)
            elif self._capture.is_full:
                yield from self._pair(recorded)
            self._capture.add()
            if frame in posed:
                self._capture.add_poses()
        yield from self._pair(recorded)

    def _pair(self, recorded: Chunk) -> Iterator[tuple[Chunk, Chunk]]:
        if self._capture.count:
            current = self._capture.take()
            yield recorded.between(current.frames[0], current.frames[-1]), current
