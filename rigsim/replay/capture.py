"""Copying a live world's rows into chunks, and a recorded frame back into a live world."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rigsim.kernels.data.joints import FRAME_WORD_COUNT, JointSettings, JointState, Workspace
from rigsim.kernels.data.rows import ROW_WORD_NAMES, RowWords
from rigsim.kernels.data.tables import BodyState, Cluster
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.lanes.records import Words
from rigsim.replay.frames import Chunk
from rigsim.replay.manifest import BODIES, CARRIED, FRAME_WORDS, HASHES, SLEEP, WORKSPACES, Hasher, Roster, Row, shared
from rigsim.world.packing.scene_joints import is_built_from_rows

if TYPE_CHECKING:
    from rigsim.world.stepping.simulation import Simulation

CHUNK_FRAMES, _CHUNK_BYTES = 120, 8 << 20
_SLEEP_WORDS = slice(Cluster.still_frames.start, Cluster.asleep.start + 1)


def _names(table: type[Words]) -> list[str]:
    return table.names + [f"reserved_{word}" for word in range(len(table.names), table.size)]


WORD_NAMES = {
    FRAME_WORDS: JointSettings.names[:FRAME_WORD_COUNT],
    WORKSPACES: _names(Workspace),
    BODIES: _names(BodyState),
    CARRIED: _names(JointState),
    SLEEP: Cluster.names[_SLEEP_WORDS],
}


def _bits(records: Array) -> Array:
    return records.view(np.uint32).reshape(len(records), records.itemsize // 4)


def _roster(simulation: Simulation) -> Roster:
    layout, masses = simulation.layout, simulation.arrays.masses[1:]
    bodies, joints = ([Row(name) for name in names] for names in (layout.body_names, layout.joint_names))
    for name, unit in layout.characters.items():
        bodies[unit.bodies] = [Row(row.name, name) for row in bodies[unit.bodies]]
        slots = zip(joints[unit.joints], unit.template.joints.values(), strict=True)
        joints[unit.joints] = [Row(row.name, name, joint.slot) for row, joint in slots]
    linked = [tie for tie in layout.ties.values() if is_built_from_rows(tie.definition)]
    own = {tie.name: ROW_WORD_NAMES[: RowWords.size * int(tie.rows.stop - tie.rows.start)] for tie in linked}
    return Roster(bodies[1:], joints, WORD_NAMES, np.hstack([masses["origin"], masses["orientation"]]), own)


class Capture:
    """Gathers frames of a world for as long as its contents stay the same. Row 0, the fixed world, is left out."""

    def __init__(self, simulation: Simulation, hashes: bool) -> None:
        w = simulation.arrays
        self._simulation, self._bodies, self._workspaces = simulation, w.bodies, w.workspaces
        self.roster = roster = _roster(simulation)
        self._live = {
            FRAME_WORDS: _bits(w.joint_settings)[:, :FRAME_WORD_COUNT],
            WORKSPACES: _bits(w.workspaces),
            BODIES: _bits(w.bodies)[1:],
            CARRIED: _bits(w.joint_states),
            SLEEP: _bits(w.clusters)[1:, _SLEEP_WORDS],
        }
        self._hasher = Hasher(roster, self._live) if hashes else None
        shapes = {name: roster.shape(name) for name in ([HASHES] if hashes else self._live)}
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
        held = self._simulation.arrays.held
        return held["bodies"] is not self._bodies or held["workspaces"] is not self._workspaces

    @property
    def is_full(self) -> bool:
        return self.count == self._room

    def add(self) -> None:
        """Add the world's present frame."""
        simulation, index = self._simulation, self.count
        if not index:
            self._first = simulation.frame
        for table, live in self._copies:
            table[index] = live
        if self._hasher:
            self._tables[HASHES].view(np.uint64)[index, :, 0] = self._hasher()
        if simulation.applied:
            self._commands[simulation.frame] = [command.to_document() for command in simulation.applied]
        if simulation.events:
            self._events[simulation.frame] = [dict(event) for event in simulation.events]
        self.count = index + 1

    def add_poses(self) -> None:
        """Keep the bodies of the frame just added, even beside hashes."""
        if self._hasher:
            self._poses[self._simulation.frame] = self._live[BODIES].copy()

    def take(self) -> Chunk:
        """Return the frames gathered, and start again. The next frames overwrite the chunk's arrays."""
        frames = range(self._first, self._first + self.count)
        tables, posed = {name: table[: self.count] for name, table in self._tables.items()}, list(frames)
        if self._hasher:
            posed = list(self._poses)
            tables[BODIES] = np.array(list(self._poses.values()), np.uint32).reshape(
                len(posed), *self.roster.shape(BODIES)
            )
        chunk = Chunk(self.roster, frames, np.array(posed, np.int64), tables, self._commands, self._events)
        self.count, self._poses, self._commands, self._events = 0, {}, {}, {}
        return chunk

    def impose(self, chunk: Chunk, frame: int) -> None:
        """Give the world a recorded frame's state, in every row and word whose name both have."""
        for table in (BODIES, CARRIED, SLEEP, WORKSPACES):
            recorded, live = chunk.tables[table][frame - chunk.frames.start], self._live[table]
            rows, names = self.roster.rows(table), self.roster.words[table]
            if rows == chunk.roster.rows(table) and names == chunk.roster.words[table]:
                live[...] = recorded
            else:
                to_rows, from_rows = shared([r.name for r in rows], [r.name for r in chunk.roster.rows(table)])
                to_words, from_words = shared(names, chunk.roster.words[table])
                live[np.ix_(to_rows, to_words)] = recorded[np.ix_(from_rows, from_words)]
