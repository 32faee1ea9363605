"""Going through a recording, and keeping every body's poses for as long as it exists."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rigsim.documents.faults import suggestion
from rigsim.errors import RecordingError, UsageError
from rigsim.exchange.baking.playback import Moment
from rigsim.exchange.readers.skeleton import Transforms
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model import Body, Character, Rig
from rigsim.replay.recording import Recording
from rigsim.replay.verify import replay_recording

if TYPE_CHECKING:
    from rigsim.world import Instance, WorldState

_MOST_ROWS = 10_000_000


def played(recording: Recording, first: int, last: int) -> Iterator[WorldState]:
    """Yield a world at each frame. It is run again, and given the recorded state if the recording has it."""
    from rigsim.replay import rerun  # The solver loads only once the input is known to be good.

    if recording.level != "full" and recording.first_frame < recording.last_frame and replay_recording(recording).first:
        raise RecordingError(
            f"{recording.path} holds only hashes, and does not replay the same, so its motion is lost. "
            "Record the scene again, or use the rigsim that made it."
        )
    yield from (simulation.state for simulation in rerun.played(recording, first, last))


def check_size(frames: float, rows: int) -> None:
    if frames * max(rows, 1) > _MOST_ROWS:
        raise UsageError(
            f"{frames:,.0f} frames of {rows:,} parts pass the limit of {_MOST_ROWS:,} in all. "
            "Choose a lower rate, one character or fewer frames with --from and --to."
        )


def check_character(recording: Recording, character: str | None, found: Collection[str]) -> None:
    if character is not None and character not in found:
        advice = suggestion(character, found) if found else "It has no characters."
        raise UsageError(f"{recording.path} has no character named {character}. {advice}")


def interpolated(keyed: Transforms, places: Array) -> Transforms:
    """Return transforms between their keys, at places that count those from 0."""
    before = np.minimum(places.astype(np.int64), len(keyed.rotations) - 1)
    start, share = keyed.at(before), (places - before)[:, None, None]
    if not share.any():
        return start
    end = keyed.at(np.minimum(before + 1, len(keyed.rotations) - 1))
    moves, scales = (start[part] + (end[part] - start[part]) * share for part in (0, 2))
    return Transforms(moves, r.slerp(start.rotations, end.rotations, share), scales)


@dataclass(frozen=True)
class Clock:
    """The moments to write, between two frames of a recording."""

    rate: float
    first: int
    last: int
    frames: Array
    """Each moment as a number of frames from `first`. It need not be whole."""

    @classmethod
    def of(cls, recording: Recording, rate: float, first: int | None, last: int | None) -> Clock:
        first, last = recording._span(first, last)
        step = recording.scene.rate / rate
        count = int((last - first) / step + 1e-6) + 1
        check_size(count, 1)
        return cls(rate, first, last, np.round(np.arange(count) * step, 6))

    @property
    def times(self) -> Array:
        return np.arange(len(self.frames)) / self.rate

    def sample(self, keyed: Transforms) -> Transforms:
        """Return transforms at these moments, given them at every frame. No rotation changes its sign."""
        found = interpolated(keyed, self.frames)
        return found._replace(rotations=r.continuous(r.unit(found.rotations)))


@dataclass(frozen=True)
class Life:
    """A character or a prop through the frames of a clock. While it is not in the world, it keeps still."""

    name: str
    rig: Rig | None
    bodies: Mapping[str, Body]
    poses: Transforms
    """(frames, bodies): the authored frames."""
    gaps: Array
    """(frames, bodies) m: the gap of the joint that each hangs from."""
    present: Array
    """(frames,) bool"""
    moments: list[Moment | None]
    """What an imported character played. They start with the recording, as a limp bone may hold a pose from then."""


@dataclass(frozen=True)
class Run:
    """What is baked of one recording, as one animation."""

    name: str
    path: Path
    clock: Clock
    lives: list[Life]

    @property
    def characters(self) -> list[str]:
        return list(dict.fromkeys(life.name for life in self.lives if life.rig))

    @property
    def props(self) -> list[Life]:
        return [life for life in self.lives if not life.rig]


class _PoseLog:
    """What is seen of one name with one definition, which may leave the world and join it again."""

    def __init__(self, instance: Instance) -> None:
        self.name = instance.name
        self.rig = instance.definition.rig if isinstance(instance.definition, Character) else None
        self.bodies = dict(
            zip(self.rig.bodies if self.rig else [instance.name], instance.template.definitions, strict=True)
        )
        self.rows: dict[int, Array] = {}
        self.moments: dict[int, Moment] = {}

    def life(self, frames: int, earlier: int) -> Life:
        moments = [self.moments.get(frame) for frame in range(-earlier, frames)] if self.moments else []
        seen, every = np.array(list(self.rows)), np.arange(frames)
        table = np.array(list(self.rows.values()), float)[np.maximum(np.searchsorted(seen, every, "right") - 1, 0)]
        poses = Transforms(table[..., :3], r.unit(table[..., 3:7]), np.broadcast_to(1.0, table[..., :3].shape))
        return Life(self.name, self.rig, self.bodies, poses, table[..., 7], np.isin(every, seen), moments)


def lives_of(recording: Recording, clock: Clock, character: str | None) -> list[Life]:
    """Return the props, and one character or all."""
    frames, earlier = clock.last - clock.first + 1, clock.first - recording.first_frame
    by_instance: dict[Instance, _PoseLog] = {}
    logs: dict[tuple[str, object], _PoseLog] = {}
    characters: dict[str, None] = {}
    count = 0
    for index, state in enumerate(played(recording, recording.first_frame, clock.last), -earlier):
        packed, authored = state.packed, state.authored(slice(None))
        table = np.column_stack([authored["position"], authored["rotation"], np.zeros(len(authored), np.float32)])
        gaps = state.reports(slice(None))["gap"]
        for name, held in packed.characters.items():
            characters |= {name: None} if index >= 0 else {}
            table[held.first_body + held.template.ends[:, 0], 7] = gaps[held.joints]
        for name, instance in packed.instances.items():
            if not instance.first_body or (name in packed.characters and character not in (None, name)):
                continue
            if instance not in by_instance:
                log = _PoseLog(instance)
                by_instance[instance] = logs.setdefault((name, log.rig or instance.definition), log)
                count += len(log.bodies) * (by_instance[instance] is log)
                check_size(max(len(clock.frames), frames), count)
            log = by_instance[instance]
            if log.rig and log.rig.skeleton:
                log.moments[index] = Moment.of(state, name)
            if index >= 0:
                log.rows[index] = table[instance.bodies].copy()
    check_character(recording, character, characters)
    return [log.life(frames, earlier) for log in logs.values() if log.rows]
