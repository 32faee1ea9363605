"""Measuring, frame by frame, how far a world's joints are from some given poses."""

from __future__ import annotations

from itertools import groupby

import numpy as np

from rigsim.kernels.data.tables import DYNAMIC
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.replay.capture import named_rows
from rigsim.replay.manifest import Row
from rigsim.replay.ranking import Part, Sample
from rigsim.world import MassFrames, WorldState, present_frames

UNITS = np.array([1000, 180 / np.pi])
"""From m and rad to mm and deg."""


def joint_errors(reports: Array) -> Array:
    """Return (joints, 2): the mm and deg by which each is outside its limits."""
    return np.asarray(np.column_stack([reports["gap"], reports["excess"]]) * UNITS)


class _Window:
    """What is measured stays as it was when the window began. It ends early if bodies or joints come or go."""

    def __init__(self, state: WorldState, given: Array | None) -> None:
        w, (bodies, joints) = state.arrays, named_rows(state)
        self.first_frame, self.names = state.frame, (state.packed.body_names, state.packed.joint_names)
        moves = w.clusters["motion"][w.body_topology["cluster"]] == DYNAMIC
        known = moves if given is None else moves & np.isin(np.arange(len(moves)), given)
        a, b = w.joint_ends["body_a"], w.joint_ends["body_b"]
        held = (w.joint_ends["kind"] >= 0) & (known[a] | known[b]) & (known | ~moves)[a] & (known | ~moves)[b]
        self.joints = np.flatnonzero(held)
        slots = [row for row in self.joints.tolist() if joints[row].character is not None]
        free = np.setdiff1d(np.flatnonzero(known), a[slots])
        self.parts = [*(Part(joints[row], True) for row in self.joints), *(Part(bodies[row], False) for row in free)]
        self.a, self.b = np.r_[a[held], free], np.r_[b[held], np.zeros_like(free)]
        self.anchors = np.vstack([w.joint_settings["anchor_a"][held], np.zeros((len(free), 3))])
        self.start, self.travel = present_frames(state).centres, np.zeros(len(self.parts))
        self.apart, self.outside = np.zeros((2, len(self.parts), 2))
        self.frames = 0

    def _relative(self, frames: MassFrames) -> tuple[Array, Array]:
        (centres, turns), back = frames, r.inverse(frames.turns[self.b])
        away = centres[self.a] + r.rotate(turns[self.a], self.anchors) - centres[self.b]
        return r.rotate(back, away), r.multiply(back, turns[self.a])

    def see(self, state: WorldState, given: MassFrames, outside: Array | None) -> None:
        (p, q), (given_p, given_q) = self._relative(present_frames(state)), self._relative(given)
        self.apart += np.hstack([r.length(p - given_p), r.angle(r.multiply(r.inverse(q), given_q))]) * UNITS
        if outside is not None:
            self.outside[: len(self.joints)] += outside[self.joints]
        self.travel = np.maximum(self.travel, UNITS[0] * r.length(given.centres - self.start)[self.a, 0])
        self.frames += 1

    def samples(self) -> dict[Row, Sample]:
        def owner(index: int) -> Row:
            return self.parts[index].row.owner

        found = {}
        order = sorted(range(len(self.parts)), key=lambda index: owner(index).name)
        for key, members in groupby(order, owner):
            own = list(members)
            means = self.apart[own] / self.frames, self.outside[own] / self.frames
            found[key] = Sample(self.first_frame, tuple(self.parts[i] for i in own), self.travel[own].max(), *means)
        return found


class Gauge:
    """Is shown a world after each restart, and after each step with the poses that it should have."""

    def __init__(self) -> None:
        self._window: _Window | None = None
        self._samples: dict[Row, list[Sample]] = {}
        self.joint_states = 0

    def begin(self, state: WorldState, given: Array | None = None) -> None:
        """Start a window. `given` has the rows of the bodies whose poses are known, if not all are."""
        self._close()
        self._window = _Window(state, given)

    def see(self, state: WorldState, given: MassFrames, outside: Array | None) -> None:
        """`given` has every body, and `outside` every joint's mm and deg."""
        assert self._window is not None
        if self._window.names != (state.packed.body_names, state.packed.joint_names):
            self.begin(state)
        self._window.see(state, given, outside)
        self.joint_states += len(self._window.joints)

    def _close(self) -> None:
        if self._window and self._window.frames:
            for owner, sample in self._window.samples().items():
                self._samples.setdefault(owner, []).append(sample)
        self._window = None

    def samples(self) -> list[list[Sample]]:
        """Return the windows of each character, and of each body and joint of the scene."""
        self._close()
        return list(self._samples.values())
