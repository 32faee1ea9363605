"""A run of recorded frames, as arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from rigsim.errors import RecordingError
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths.arrays import Array
from rigsim.replay.manifest import BODIES, FRAME_WORDS, HASHED, HASHES, WORKSPACES, Hasher, Manifest, shared

ByFrame: TypeAlias = Mapping[int, list[dict[str, Any]]]
_NAN = 0x7FC00000


@dataclass(frozen=True, eq=False, repr=False)
class Chunk:
    """Consecutive frames with one manifest. Each table is (frames, rows, words) uint32."""

    manifest: Manifest
    frames: range
    posed: Array
    """The frames that the table of bodies has. Beside hashes, that is only a few."""
    tables: Mapping[str, Array]
    commands: ByFrame
    events: ByFrame

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The first release pickled `manifest` as `roster`."""
        vars(self).update({"manifest" if name == "roster" else name: value for name, value in state.items()})

    def between(self, first: int, last: int) -> Chunk:
        """Return the frames from `first` to `last` that are here."""
        frames = range(max(first, self.frames.start), min(last + 1, self.frames.stop))
        if frames == self.frames:
            return self
        rows = slice(frames.start - self.frames.start, frames.stop - self.frames.start)
        poses = slice(*np.searchsorted(self.posed, (frames.start, frames.stop)))
        tables = {name: table[poses if name == BODIES else rows] for name, table in self.tables.items()}
        commands, events = ({n: v for n, v in held.items() if n in frames} for held in (self.commands, self.events))
        return Chunk(self.manifest, frames, self.posed[poses], tables, commands, events)

    def calls(self, frame: int) -> list[dict[str, Any]]:
        """Return the commands that came from Python in the step to a frame. The scene's timeline issues the others."""
        return [command for command in self.commands.get(frame, ()) if not command.get("from_timeline")]

    def hashed(self) -> Chunk:
        """Return these frames as a recording of hashes would have them."""
        if HASHES in self.tables:
            return self
        frame = {name: np.empty(self.manifest.shape(name), "<u4") for name in HASHED}
        hasher, hashes = Hasher(self.manifest, frame), np.empty((len(self.frames), len(self.manifest.parts), 1), "<u8")
        for index in range(len(self.frames)):
            for name, table in frame.items():
                table[...] = self.tables[name][index]
            hashes[index, :, 0] = hasher()
        return replace(self, tables={BODIES: self.tables[BODIES], HASHES: hashes.view("<u4")})

    def field(self, name: str, parts: str = "xyz") -> list[Array]:
        """Return each component of a field of the bodies, as (posed frames, bodies) float32."""
        words, names = self.tables[BODIES].view(np.float32), self.manifest.words[BODIES]
        return [words[..., names.index(f"{name}.{part}")] for part in parts]

    def poses(self) -> tuple[Array, Array]:
        """Return the positions and rotations of the authored frames, with the same bits as the world gave."""
        turn, authored = Quat(*self.field("rotation", "xyzw")), self.manifest.authored.T
        with np.errstate(all="ignore"):
            offset = Vec3(*self.field("position_rest")) + turn.rotate(Vec3(*authored[:3]))
            position, rotation = Vec3(*self.field("position")) + offset, turn * Quat(*authored[3:])
        return np.stack(list(position), -1), np.stack([rotation.x, rotation.y, rotation.z, rotation.w], -1)


def aligned(ours: Iterable[Chunk], theirs: Iterable[Chunk]) -> Iterator[tuple[Chunk, Chunk]]:
    """Pair up two streams of chunks, cut so that each pair holds the same frames."""
    others = iter(theirs)
    other = next(others, None)
    for chunk in ours:
        while other is not None and other.frames.start < chunk.frames.stop:
            first, last = max(chunk.frames[0], other.frames[0]), min(chunk.frames[-1], other.frames[-1])
            if first <= last:
                yield chunk.between(first, last), other.between(first, last)
            if other.frames.stop > chunk.frames.stop:
                break
            other = next(others, None)


class RecordedFrames:
    """Frames of a recording as float32 arrays. A body or joint that does not exist in some frame is NaN there."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self._chunks = chunks
        manifests = list(dict.fromkeys(chunk.manifest for chunk in chunks))
        self.body_names = list(dict.fromkeys(row.name for manifest in manifests for row in manifest.bodies))
        self.joint_names = list(dict.fromkeys(row.name for manifest in manifests for row in manifest.joints))
        self.frames: Array = np.concatenate([chunk.posed for chunk in chunks])
        """The frame of each array's rows. A recording of hashes has only a few of its frames here."""
        self.commands: ByFrame = {frame: given for chunk in chunks for frame, given in chunk.commands.items()}
        self.events: ByFrame = {frame: seen for chunk in chunks for frame, seen in chunk.events.items()}

    def __repr__(self) -> str:
        return f"<RecordedFrames: {len(self.frames)} frames, {len(self.body_names)} bodies>"

    @property
    def positions(self) -> Array:
        """(frames, bodies, 3): the origins of the authored frames."""
        return self._joined(BODIES, [chunk.poses()[0] for chunk in self._chunks])

    @property
    def rotations(self) -> Array:
        """(frames, bodies, 4): the orientations of the authored frames."""
        return self._joined(BODIES, [chunk.poses()[1] for chunk in self._chunks])

    @property
    def velocities(self) -> Array:
        """(frames, bodies, 3): of the centres of mass, in world axes."""
        return self._joined(BODIES, [np.stack(chunk.field("velocity"), -1) for chunk in self._chunks])

    @property
    def angular_velocities(self) -> Array:
        """(frames, bodies, 3): in world axes."""
        return self._joined(BODIES, [np.stack(chunk.field("spin"), -1) for chunk in self._chunks])

    @property
    def frame_words(self) -> Array:
        """(frames, joints, 20): each joint's frames and anchors, in mass frames."""
        return self._joint_table(FRAME_WORDS)

    @property
    def workspaces(self) -> Array:
        """(frames, joints, 96): as built for each frame's first substep, before any solving."""
        return self._joint_table(WORKSPACES)

    def _joint_table(self, table: str) -> Array:
        if table not in self._chunks[0].tables:
            raise RecordingError(f"This recording holds only hashes of its {table}. Record it at level full.")
        return self._joined(table, [chunk.tables[table].view(np.float32) for chunk in self._chunks])

    def _joined(self, table: str, pieces: list[Array]) -> Array:
        names = self.body_names if table == BODIES else self.joint_names
        whole, start = np.full((len(self.frames), len(names), pieces[0].shape[-1]), _NAN, np.uint32), 0
        for chunk, piece in zip(self._chunks, pieces, strict=True):
            _, rows = shared([row.name for row in chunk.manifest.rows(table)], names)
            whole[start : start + len(piece), rows] = piece.view(np.uint32)
            start += len(piece)
        return whole.view(np.float32)
