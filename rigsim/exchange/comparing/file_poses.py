"""Poses as a file has them: every frame of every name, in the file's own units and axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rigsim.exchange.readers.pose_table import POSITION, ROTATION, SPIN, VELOCITY, PoseRows
from rigsim.exchange.readers.skeleton import SkeletonFile, refuse
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_UNIT_SLACK = 0.03


class FilePoses(NamedTuple):
    """Arrays are (frames, names, 3 or 4)."""

    positions: Array
    rotations: Array
    velocities: Array | None = None
    spins: Array | None = None

    def at(self, index: Any) -> FilePoses:
        velocities, spins = (None if part is None else part[index] for part in self[2:])
        return FilePoses(self.positions[index], self.rotations[index], velocities, spins)


def _check_steps(rows: PoseRows, frames: Array) -> None:
    """Frames may be thinned evenly. Any other hole would be taken for a jump."""
    steps = np.diff(frames)
    for index in np.flatnonzero(steps != steps.min())[:1]:
        first, last = frames[index] + steps.min(), frames[index + 1] - steps.min()
        missing = f"frame {first} is" if first >= last else f"frames {first} to {last} are"
        line = int(rows.lines[np.argmax(rows.frames == frames[index + 1])])
        message = f"{missing} missing: it goes from {frames[index]} to {frames[index + 1]}."
        refuse(rows.path, f"{message} Write every frame, or keep the rows on one side.", "frame", line)


def from_rows(rows: PoseRows, names: Sequence[str]) -> tuple[Array, FilePoses]:
    """Return the frames' numbers, and the poses of some names. Rows may come in any order."""
    places = {name: place for place, name in enumerate(names)}
    used = np.flatnonzero([name in places for name in rows.names])
    frames, at = np.unique(rows.frames[used], return_inverse=True)
    if len(frames) < 2:
        refuse(rows.path, f"it has only frame {frames[0]}. Motion takes two or more.")
    _check_steps(rows, frames)
    table: dict[tuple[int, int], int] = {}
    for row, index in zip(used.tolist(), at.tolist(), strict=True):
        if (earlier := table.setdefault((index, places[rows.names[row]]), row)) != row:
            message = f"{rows.names[row]} has frame {frames[index]} twice, here and on line {rows.lines[earlier]}."
            refuse(
                rows.path, f"{message} Keep one run to a file, and give each body its own name.", line=rows.lines[row]
            )
    grid = np.empty((len(frames), len(names)), np.int64)
    for index, place in np.ndindex(grid.shape):
        if (index, place) not in table:
            line = int(rows.lines[np.argmax(rows.frames == frames[index])])
            refuse(
                rows.path, f"{names[place]} is missing from frame {frames[index]}. Give it in every frame.", line=line
            )
        grid[index, place] = table[index, place]
    lengths = r.length(rows.columns[ROTATION])[:, 0]
    for row in used[abs(lengths[used] - 1) > _UNIT_SLACK][:1]:
        message = f"a quaternion has length 1, but this one has {lengths[row]:.4g}. Check those columns."
        refuse(rows.path, message, ", ".join(ROTATION), int(rows.lines[row]))
    velocities, spins = (rows.columns[group][grid] if group in rows.columns else None for group in (VELOCITY, SPIN))
    return frames, FilePoses(rows.columns[POSITION][grid], r.unit(rows.columns[ROTATION][grid]), velocities, spins)


def from_motion(file: SkeletonFile, clip: int, names: Sequence[str]) -> tuple[Array, FilePoses]:
    """Return the keys' times, and the poses of some bones."""
    times, local = file.motion(clip)
    if len(times) < 2:
        refuse(file.path, "it has only one frame. Motion takes two or more.")
    bones = [file.skeleton.names.index(name) for name in names]
    positions, rotations, _ = file.skeleton.forward(local)
    return times, FilePoses(positions[:, bones], r.unit(rotations[:, bones]))
