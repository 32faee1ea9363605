"""Putting a world of today's scene into the state of a recorded one, at one frame or at many."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from rigsim.errors import SimulationError, SnapshotError
from rigsim.maths.arrays import Array
from rigsim.model import Scene
from rigsim.replay.frames import Chunk
from rigsim.replay.recording import Recording
from rigsim.replay.script import fitting, from_python
from rigsim.world import Simulation, WorldState, apply_commands, load_snapshot, parse_snapshot, redirect, take_snapshot

_ABSENT = object()
_OTHER_CONTENTS = "The scene has other bodies or joints than the recorded one, or another order."


def check_contents(state: WorldState, recorded: WorldState) -> None:
    ours, theirs = state.packed, recorded.packed
    if (ours.body_names, ours.joint_names) != (theirs.body_names, theirs.joint_names):
        raise SnapshotError(_OTHER_CONTENTS)


def _contents(simulation: Simulation) -> dict[str, Any]:
    """Return a description that spells out every character's control and every clip, changed or not."""
    packed = simulation.state.packed
    return simulation.describe() | {
        "characters": {name: character.control.to_document() for name, character in packed.characters.items()},
        "clips": {key: clip.to_document() for key, clip in packed.library.clips.items()},
    }


def share_clips(recorded: Simulation, simulation: Simulation) -> Simulation:
    """Let a world know the recorded one's clips, since recorded commands name them only by digest."""
    for clip in recorded.state.packed.library.clips.values():
        simulation.state.packed.library.add(clip)
    return simulation


def _script(scene: Scene, recording: Recording) -> Iterator[tuple[int, Chunk | None]]:
    """Yield each frame whose step may begin with commands, and its chunk if it was recorded."""
    for frame in sorted({cue.frame + 1 for cue in scene.timeline if cue.frame < recording.first_frame}):
        yield frame, None
    for chunk in recording._chunks(recording.first_frame + 1, recording.last_frame):
        yield from ((frame, chunk) for frame in chunk.frames)


class _Direction:
    """What a scene's timeline and a recording's commands make of a world's contents, while nothing is moved."""

    def __init__(self, scene: Scene, recording: Recording) -> None:
        self._simulation, self._script = Simulation(scene, 1), _script(scene, recording)
        self._next = next(self._script, None)

    def contents(self, recorded: Simulation) -> dict[str, Any]:
        """Go on to the recorded world's frame."""
        simulation = share_clips(recorded, self._simulation)
        while self._next and self._next[0] <= recorded.state.frame:
            (frame, chunk), self._next = self._next, next(self._script, None)
            with fitting(frame):
                simulation.state.frame, simulation.queue = frame - 1, from_python(chunk, frame) if chunk else []
            for command in simulation.next_commands():
                # One may need what Python did before recording began. The recorded world has its effect all the same.
                with contextlib.suppress(SimulationError), fitting(frame), np.errstate(all="ignore"):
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


def _without_contacts(columns: dict[str, Array]) -> dict[str, Array]:
    emptied = {name: column[:0] for name, column in columns.items() if name.startswith("cache.")}
    return columns | emptied | {"clusters.cached": np.zeros_like(columns["clusters.cached"])}


class Takeover:
    """Today's scene, directed by the commands in `script`, in place of a recording's scene and commands."""

    def __init__(self, recording: Recording, scene: Scene, script: Recording, threads: int) -> None:
        self._then, self._today = _Direction(recording.scene, recording), _Direction(scene, script)
        self._simulation = Simulation(scene, threads)

    def start_from(self, recorded: Simulation) -> Simulation:
        """Return the world of today's scene in a recorded world's state. Each call must be at a later frame."""
        then, today, simulation = self._then.contents(recorded), self._today.contents(recorded), self._simulation
        contents = _with_edits(_contents(recorded), then, today)
        if then["characters"].keys() != today["characters"].keys():
            raise SnapshotError(_OTHER_CONTENTS)
        with fitting(recorded.state.frame):
            simulation.rebuild(contents)
        old, new = recorded.state, simulation.state
        check_contents(new, old)
        header, columns = parse_snapshot(take_snapshot(recorded))
        if not np.array_equal(old.arrays.shapes[["body", "type"]], new.arrays.shapes[["body", "type"]]):
            columns = _without_contacts(columns)  # They name shapes by number.
        load_snapshot(simulation, header | {"contents": contents}, columns, will_redirect=True)
        redirect(new, old)
        return simulation
