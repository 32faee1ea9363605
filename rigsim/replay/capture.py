"""Copying a live world's rows into chunks, and a recorded frame back into a live world."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rigsim.kernels.data.joints import FRAME_WORD_COUNT, JointSettings, JointState, Workspace
from rigsim.kernels.data.record_arrays import words
from rigsim.kernels.data.rows import ROW_WORD_NAMES, RowWorkspace
from rigsim.kernels.data.tables import CLUSTER_WORDS, BodyState, Cluster
from rigsim.kernels.lanes.records import Record
from rigsim.maths.arrays import Array
from rigsim.replay.frames import Chunk
from rigsim.replay.manifest import (
    BODIES,
    CARRIED,
    FRAME_WORDS,
    HASHES,
    SLEEP,
    WORKSPACES,
    Hasher,
    Manifest,
    Row,
    shared,
)

if TYPE_CHECKING:
    from rigsim.world import WorldState, WorldView

CHUNK_FRAMES, _CHUNK_BYTES = 120, 8 << 20


def _names(table: type[Record]) -> list[str]:
    return table.names + [f"reserved_{word}" for word in range(len(table.names), table.size)]


WORD_NAMES = {
    FRAME_WORDS: JointSettings.names[:FRAME_WORD_COUNT],
    WORKSPACES: _names(Workspace),
    BODIES: _names(BodyState),
    CARRIED: _names(JointState),
    SLEEP: Cluster.names[CLUSTER_WORDS],
}


def named_rows(state: WorldState) -> tuple[list[Row], list[Row]]:
    """Return every body, the fixed world too, and every joint."""
    packed = state.packed
    bodies, joints = ([Row(name) for name in names] for names in (packed.body_names, packed.joint_names))
    for name, instance in packed.characters.items():
        bodies[instance.bodies] = [Row(row.name, name) for row in bodies[instance.bodies]]
        slots = zip(joints[instance.joints], instance.template.joints.values(), strict=True)
        joints[instance.joints] = [Row(row.name, name, joint.slot) for row, joint in slots]
    return bodies, joints


def _manifest(view: WorldView) -> Manifest:
    packed, masses, (bodies, joints) = view.state.packed, view.state.arrays.masses[1:], named_rows(view.state)
    of_rows = [scene_joint for scene_joint in packed.scene_joints.values() if scene_joint.is_row_joint]
    own = {
        scene_joint.name: ROW_WORD_NAMES[: RowWorkspace.size * int(scene_joint.rows.stop - scene_joint.rows.start)]
        for scene_joint in of_rows
    }
    return Manifest(bodies[1:], joints, WORD_NAMES, np.hstack([masses["origin"], masses["orientation"]]), own)


class Capture:
    """Gathers frames of a world for as long as its contents stay the same. Row 0, the fixed world, is left out."""

    def __init__(self, view: WorldView, hashes: bool) -> None:
        w = view.state.arrays
        self._view, self._bodies, self._workspaces = view, w.bodies, w.workspaces
        self.manifest = manifest = _manifest(view)
        self._live = {
            FRAME_WORDS: words(w.joint_settings)[:, :FRAME_WORD_COUNT],
            WORKSPACES: words(w.workspaces),
            BODIES: words(w.bodies)[1:],
            CARRIED: words(w.joint_states),
            SLEEP: words(w.clusters)[1:, CLUSTER_WORDS],
        }
        self._hasher = Hasher(manifest, self._live) if hashes else None
        shapes = {name: manifest.shape(name) for name in ([HASHES] if hashes else self._live)}
        frame_bytes = sum(4 * rows * width for rows, width in shapes.values())
        self._room = max(1, min(CHUNK_FRAMES, _CHUNK_BYTES // max(frame_bytes, 1)))
        self._tables = {name: np.empty((self._room, *shape), np.uint32) for name, shape in shapes.items()}
        self._copies = [] if hashes else [(self._tables[name], live) for name, live in self._live.items()]
        self._first = self.count = 0
        self._poses: dict[int, Array] = {}
        self._commands: dict[int, list[dict[str, Any]]] = {}
        self._events: dict[int, list[dict[str, Any]]] = {}

    @property
    def is_stale(self) -> bool:
        """Whether the world has been packed again."""
        held = self._view.state.arrays.held
        return held["bodies"] is not self._bodies or held["workspaces"] is not self._workspaces

    @property
    def is_full(self) -> bool:
        return self.count == self._room

    def add(self) -> None:
        """Add the world's present frame."""
        view, index = self._view, self.count
        if not index:
            self._first = view.state.frame
        for table, live in self._copies:
            table[index] = live
        if self._hasher:
            self._tables[HASHES].view(np.uint64)[index, :, 0] = self._hasher()
        if view.applied:
            self._commands[view.state.frame] = [command.to_document() for command in view.applied]
        if view.events:
            self._events[view.state.frame] = [dict(event) for event in view.events]
        self.count = index + 1

    def add_poses(self) -> None:
        """Keep the bodies of the frame just added, even beside hashes."""
        if self._hasher:
            self._poses[self._view.state.frame] = self._live[BODIES].copy()

    def take(self) -> Chunk:
        """Return the frames gathered, and start again. The next frames overwrite the chunk's arrays."""
        frames = range(self._first, self._first + self.count)
        tables, posed = {name: table[: self.count] for name, table in self._tables.items()}, list(frames)
        if self._hasher:
            posed = list(self._poses)
            tables[BODIES] = np.array(list(self._poses.values()), np.uint32).reshape(
                len(posed), *self.manifest.shape(BODIES)
            )
        chunk = Chunk(self.manifest, frames, np.array(posed, np.int64), tables, self._commands, self._events)
        self.count, self._poses, self._commands, self._events = 0, {}, {}, {}
        return chunk

    def impose(self, chunk: Chunk, frame: int) -> None:
        """Give the world a recorded frame's state, in every row and word whose name both have."""
        for table in (BODIES, CARRIED, SLEEP, WORKSPACES):
            recorded, live = chunk.tables[table][frame - chunk.frames.start], self._live[table]
            rows, names = self.manifest.rows(table), self.manifest.words[table]
            if rows == chunk.manifest.rows(table) and names == chunk.manifest.words[table]:
                live[...] = recorded
            else:
                to_rows, from_rows = shared([r.name for r in rows], [r.name for r in chunk.manifest.rows(table)])
                to_words, from_words = shared(names, chunk.manifest.words[table])
                live[np.ix_(to_rows, to_words)] = recorded[np.ix_(from_rows, from_words)]
