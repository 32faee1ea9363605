"""Running a recording's commands again, from any of its frames."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rigsim.errors import RecordingError, RigsimError, SimulationError, SnapshotError
from rigsim.model import Scene
from rigsim.replay.capture import Capture
from rigsim.replay.frames import Chunk
from rigsim.replay.recording import Recording
from rigsim.replay.roster import HASHES
from rigsim.world import snapshots
from rigsim.world.commands import Command
from rigsim.world.simulation import Simulation


def _step(simulation: Simulation, script: Chunk) -> None:
    """Take one step with the commands that came from Python. The scene's timeline issues the others again."""
    frame = simulation.frame + 1
    documents: list[dict[str, Any]] = [c for c in script.commands.get(frame, ()) if not c.get("from_timeline")]
    if not documents:
        return simulation.step()
    try:
        simulation.queue += [Command(**document) for document in documents]
        simulation.step()
    except SimulationError:
        raise
    except (RigsimError, LookupError, TypeError, ValueError, ArithmeticError) as error:
        raise SimulationError(f"A recorded command of frame {frame} does not fit this scene: {error!r}.") from None


def _restore(simulation: Simulation, snapshot: bytes) -> None:
    snapshots.restore(simulation, snapshot, any_scene=True)
    simulation.queue.clear()  # They are recorded with the frame that applied them.


def _as_recorded(recording: Recording, frame: int, threads: int) -> Simulation:
    simulation = Simulation(recording.scene, threads)
    try:
        _restore(simulation, recording._snapshot_before(frame))
    except SnapshotError:
        if recording.first_frame:  # Otherwise the start will do, as when a later solver keeps other state.
            raise
    for chunk in recording._chunks(simulation.frame + 1, frame):
        for _ in chunk.frames:
            _step(simulation, chunk)
    return simulation


def seek(recording: Recording, frame: int, scene: Scene | None, threads: int) -> Simulation:
    """Return a world at a frame of a recording. Another scene takes over only there, so its edits show from then on."""
    if frame == 0:
        return Simulation(scene or recording.scene, threads)
    try:
        simulation = _as_recorded(recording, frame, threads)
        if scene is not None:
            recorded, simulation = simulation, Simulation(scene, threads)
            _restore(simulation, snapshots.take(recorded))
            old, new = recorded.layout, simulation.layout
            if (old.body_names, old.joint_names) != (new.body_names, new.joint_names):
                raise SnapshotError("The scene has other bodies or joints than the recorded one, or another order.")
    except SnapshotError as error:
        raise RecordingError(f"{recording.path}: cannot start from the state of frame {frame}. {error}") from None
    return simulation


class Rerun:
    """Steps a world through recorded frames, and captures them as the recorder would."""

    def __init__(self, simulation: Simulation, hashes: bool, previous: Chunk | None) -> None:
        """With `previous`, the chunk of the present frame, every step starts from the recorded state."""
        self._simulation, self._hashes, self._previous = simulation, hashes, previous
        self._capture = Capture(simulation, hashes)

    def follow(self, recorded: Chunk, script: Chunk) -> Iterator[tuple[Chunk, Chunk]]:
        """Yield recorded and current frames in pairs. Each pair is good until the next is asked for."""
        simulation, posed = self._simulation, set(recorded.posed.tolist() if HASHES in recorded.tables else ())
        for frame in recorded.frames:
            if self._previous:
                self._capture.impose(self._previous, frame - 1)
                self._previous = recorded
            try:
                _step(simulation, script)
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
