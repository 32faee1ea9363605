"""Holding outside frames against the rig, frame by frame."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rigsim.maths.arrays import Array
from rigsim.replay.frame_report import Audit
from rigsim.replay.gauge import UNITS, joint_errors
from rigsim.replay.ranking import Limits
from rigsim.replay.report import Peak
from rigsim.replay.sinking import Sinking
from rigsim.replay.stand_in import StandIn
from rigsim.replay.stops import ANGLES, find_stops
from rigsim.world import posed

_NOTICED, _ROOM = 1.0, 2.5  # mm or deg; deg
_LASTING = 5
"""A limit that is passed for fewer frames may only have given way under a blow."""


class _Worst:
    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._amounts, self._frames = names, np.zeros(len(names)), np.zeros(len(names), int)

    def see(self, amounts: Array, frame: int) -> None:
        self._frames[amounts > self._amounts] = frame
        self._amounts = np.maximum(self._amounts, amounts)

    def peaks(self) -> tuple[Peak, ...]:
        rows = [row for row in np.argsort(-self._amounts, kind="stable") if self._amounts[row] >= _NOTICED]
        return tuple(Peak(float(self._amounts[row]), self._names[row], int(self._frames[row])) for row in rows)


def _angles(reports: Array) -> Array:
    return np.column_stack(
        [np.degrees(reports[name]) for name in (*ANGLES, "excess", "swing_room", "swing_room", "twist_room")]
    )


class Auditor:
    """Is shown every frame from the first. Joints are as the scene has them in that frame."""

    def __init__(self, stand_in: StandIn, bodies: tuple[str, ...]) -> None:
        packed, self._first = stand_in.state.packed, stand_in.state.frame
        self._stand_in, self._sinking, self._joints = stand_in, Sinking(stand_in.state, bodies), packed.joint_names
        self._gaps, self._limits, self._depths = map(_Worst, (self._joints, self._joints, packed.body_names))
        self._given, self._own = list[Array](), list[Array]()
        self.errors = np.zeros((len(self._joints), 2))
        """Each joint's mm and deg outside its limits, in the latest pose."""

    def see(self) -> None:
        """Gaps and depths are those of the file's own poses, as poses between them cut corners."""
        state, measured = self._stand_in.state, self._stand_in.measured()[:, None]
        for frames in self._stand_in.samples():
            with posed(state, frames):
                self.errors = joint_errors(state.reports(slice(None))) * measured
            self._gaps.see(self.errors[:, 0], state.frame)
            self._limits.see(self.errors[:, 1], state.frame)
            self._depths.see(UNITS[0] * self._sinking.depths(frames), state.frame)
        self._own.append(_angles(state.reports(slice(None))) * measured)
        with posed(state, self._stand_in.wanted()):
            self._given.append(_angles(state.reports(slice(None))) * measured)

    def conclude(self) -> tuple[Audit, Limits]:
        """Return the audit, and for each joint by how many degrees its limits seem to be other than the rig's."""
        given, own = np.array(self._given), np.array(self._own)
        angles, excess = given[..., :3], given[..., 3]
        stops = [
            stop
            for character in self._stand_in.state.packed.characters.values()
            if self._joints[rows := character.joints]
            for stop in find_stops(
                self._joints[rows], self._first, angles[:, rows], own[:, rows, :3], given[:, rows, 4:] > _ROOM
            )
        ]
        stops.sort(key=lambda stop: -stop.overrun_deg)
        lasting = np.argsort(excess, axis=0)[-min(_LASTING, len(excess))].tolist()
        peaks = [Peak(float(excess[at, row]), self._joints[row], self._first + at) for row, at in enumerate(lasting)]
        peaks += [Peak(stop.overrun_deg, stop.name, stop.frame) for stop in stops]
        audit = Audit(self._gaps.peaks(), self._limits.peaks(), tuple(stops), self._depths.peaks())
        return audit, {peak.name: (peak.amount, peak.frame) for peak in sorted(peaks, key=lambda peak: peak.amount)}
