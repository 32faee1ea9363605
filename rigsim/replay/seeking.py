"""Bringing a world to any frame of a recording, under the recorded scene or today's."""

from __future__ import annotations

from rigsim.errors import RecordingError, SnapshotError
from rigsim.model import Scene
from rigsim.replay.recording import Recording
from rigsim.replay.script import step_as_recorded
from rigsim.replay.takeover import Takeover, share_clips
from rigsim.world import Simulation, load_snapshot, parse_snapshot


def _as_recorded(recording: Recording, frame: int, threads: int) -> Simulation:
    simulation = Simulation(recording.scene, threads)
    try:
        header, columns = parse_snapshot(recording._snapshot_before(frame), recording._shape_tables)
        load_snapshot(simulation, header | {"queue": []}, columns)  # The frame that applied them has them too.
    except SnapshotError:
        if recording.first_frame:  # Otherwise the start will do, as when a later solver keeps other state.
            raise
    for chunk in recording._chunks(simulation.state.frame + 1, frame):
        for _ in chunk.frames:
            step_as_recorded(simulation, chunk)
    return simulation


def seek(recording: Recording, frame: int, scene: Scene | None, threads: int) -> Simulation:
    """Return a world at a frame of a recording. Another scene takes over only there, so its edits show from then on."""
    if frame == 0:
        start = Simulation(recording.scene, threads)
        return start if scene is None else share_clips(start, Simulation(scene, threads))
    try:
        simulation = _as_recorded(recording, frame, threads)
        return simulation if scene is None else Takeover(recording, scene, recording, threads).start_from(simulation)
    except SnapshotError as error:
        raise RecordingError(f"{recording.path}: cannot start from the state of frame {frame}. {error}") from None
