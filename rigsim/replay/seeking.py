"""Bringing a world to any frame of a recording, under the recorded scene or today's."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from rigsim.documents.faults import ValidationFailure
from rigsim.errors import RecordingError, RigsimError, SimulationError, SnapshotError
from rigsim.model import Scene
from rigsim.replay.frames import Chunk
from rigsim.replay.recording import Recording
from rigsim.world import Command, Simulation, apply_commands, load_snapshot, parse_snapshot, redirect, take_snapshot

_ABSENT = object()


@contextlib.contextmanager
def _fitting(frame: int) -> Iterator[None]:
    try:
        yield
    except SimulationError:
        raise
    except (RigsimError, LookupError, TypeError, ValueError, ArithmeticError) as error:
        cause = (
            " ".join(fault.message for fault in error.faults) if isinstance(error, ValidationFailure) else f"{error!r}."
        )
        raise SimulationError(f"A command of frame {frame} does not fit this scene: {cause}") from None


def _from_python(script: Chunk, frame: int) -> list[Command]:
    return [Command(**command) for command in script.calls(frame)]


def step_as_recorded(simulation: Simulation, script: Chunk) -> None:
    frame = simulation.state.frame + 1
    with _fitting(frame):
        simulation.queue += _from_python(script, frame)
        simulation.step()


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


def _contents(simulation: Simulation) -> dict[str, Any]:
    """Return a description that spells out every character's control and every clip, changed or not."""
    packed = simulation.state.packed
    return simulation.describe() | {
        "characters": {name: character.control.to_document() for name, character in packed.characters.items()},
        "clips": {key: clip.to_document() for key, clip in packed.library.clips.items()},
    }


def _start(scene: Scene, recorded: Simulation, threads: int) -> Simulation:
    """Return a new world that knows the recorded one's clips, since recorded commands name them only by digest."""
    simulation = Simulation(scene, threads)
    for clip in recorded.state.packed.library.clips.values():
        simulation.state.packed.library.add(clip)
    return simulation


def _script(scene: Scene, recording: Recording, last: int) -> Iterator[tuple[int, Chunk | None]]:
    """Yield each frame up to `last` whose step may begin with commands, and its chunk if it was recorded."""
    for frame in sorted({cue.frame + 1 for cue in scene.timeline if cue.frame < recording.first_frame}):
        yield frame, None
    for chunk in recording._chunks(recording.first_frame + 1, last):
        yield from ((frame, chunk) for frame in chunk.frames)


def _directed(simulation: Simulation, recording: Recording, last: int) -> dict[str, Any]:
    """Return what the timeline and the recorded commands make of a new world's contents by a frame, moving nothing."""
    for frame, chunk in _script(simulation.state.scene, recording, last):
        with _fitting(frame):
            simulation.state.frame, simulation.queue = frame - 1, _from_python(chunk, frame) if chunk else []
        for command in simulation.next_commands():
            # One may need what Python did before recording began. The recorded world has its effect all the same.
            with contextlib.suppress(SimulationError), _fitting(frame), np.errstate(all="ignore"):
                apply_commands(simulation.state, command)
    simulation.queue = []
    return _contents(simulation)


def _with_edits(recorded: Any, then: Any, today: Any) -> Any:
    """Return `recorded`, with today's value wherever that is not the one from then."""
    if then == today:
        return recorded
    if not all(isinstance(side, dict) for side in (recorded, then, today)):
        return today
    sides = recorded, then, today
    merged = {key: _with_edits(*(side.get(key, _ABSENT) for side in sides)) for key in recorded | today}
    return {key: value for key, value in merged.items() if value is not _ABSENT}


def _take_over(recorded: Simulation, recording: Recording, scene: Scene) -> Simulation:
    """Return a world of today's scene in a recorded world's state, directed as today's scene would have had it."""
    simulation = _start(scene, recorded, recorded.state.threads)
    then = _directed(_start(recording.scene, recorded, 1), recording, recorded.state.frame)
    today = _directed(simulation, recording, recorded.state.frame)
    other = SnapshotError("The scene has other bodies or joints than the recorded one, or another order.")
    if then["characters"].keys() != today["characters"].keys():
        raise other
    header, columns = parse_snapshot(take_snapshot(recorded))
    contents = _with_edits(_contents(recorded), then, today)
    load_snapshot(simulation, header | {"contents": contents}, columns, will_redirect=True)
    old, new = recorded.state.packed, simulation.state.packed
    if (old.body_names, old.joint_names) != (new.body_names, new.joint_names):
        raise other
    redirect(simulation.state, recorded.state)
    return simulation


def seek(recording: Recording, frame: int, scene: Scene | None, threads: int) -> Simulation:
    """Return a world at a frame of a recording. Another scene takes over only there, so its edits show from then on."""
    if frame == 0:
        start = Simulation(recording.scene, threads)
        return start if scene is None else _start(scene, start, threads)
    try:
        simulation = _as_recorded(recording, frame, threads)
        return simulation if scene is None else _take_over(simulation, recording, scene)
    except SnapshotError as error:
        raise RecordingError(f"{recording.path}: cannot start from the state of frame {frame}. {error}") from None
