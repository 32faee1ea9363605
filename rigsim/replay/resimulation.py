"""Auditing outside frames against a scene's rigs, and running the scene from them a few frames at a time."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rigsim.errors import SimulationError
from rigsim.maths.arrays import Array
from rigsim.model import Scene
from rigsim.replay.frame_report import Audit, FrameComparison
from rigsim.replay.gauge import UNITS, Gauge, joint_errors
from rigsim.replay.outside_frames import OutsideFrames
from rigsim.replay.phrases import some
from rigsim.replay.ranking import rank
from rigsim.replay.report import DriftBounds, Peak
from rigsim.replay.sinking import Sinking
from rigsim.replay.stand_in import StandIn
from rigsim.world import posed

_NOTICED = 1.0  # mm or deg


class _Worst:
    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._amounts, self._frames = names, np.zeros(len(names)), np.zeros(len(names), int)

    def see(self, amounts: Array, frame: int) -> None:
        self._frames[amounts > self._amounts] = frame
        self._amounts = np.maximum(self._amounts, amounts)

    def peaks(self) -> tuple[Peak, ...]:
        rows = [row for row in np.argsort(-self._amounts, kind="stable") if self._amounts[row] >= _NOTICED]
        return tuple(Peak(float(self._amounts[row]), self._names[row], int(self._frames[row])) for row in rows)


class _Auditor:
    """Measures the file's own poses, never those between them, against the joints as they stand in each frame."""

    def __init__(self, stand_in: StandIn, given: OutsideFrames) -> None:
        packed = stand_in.state.packed
        self._stand_in, self._sinking = stand_in, Sinking(stand_in.state, given.body_names)
        self._gaps, self._limits, self._depths = map(
            _Worst, (packed.joint_names, packed.joint_names, packed.body_names)
        )
        self.errors = np.zeros((len(packed.joint_names), 2))
        """Each joint's mm and deg in the latest pose."""

    def see(self) -> None:
        state = self._stand_in.state
        for frames in self._stand_in.samples():
            with posed(state, frames):
                self.errors = joint_errors(state.reports(slice(None))) * self._stand_in.measured()[:, None]
            self._gaps.see(self.errors[:, 0], state.frame)
            self._limits.see(self.errors[:, 1], state.frame)
            self._depths.see(UNITS[0] * self._sinking.depths(frames), state.frame)

    def audit(self) -> Audit:
        return Audit(self._gaps.peaks(), self._limits.peaks(), self._depths.peaks())


def resimulate(
    given: OutsideFrames, scene: Scene, span: tuple[int, int], length: int, mm: float, deg: float
) -> FrameComparison:
    (first, last), gauge, notes, failed = span, Gauge(), list(given.notes), False
    stand_in = StandIn(given, scene, first)
    state, auditor = stand_in.state, _Auditor(stand_in, given)
    if free := stand_in.free():
        notes.append(f"The frames lack these, so they are simulated freely: {some(free)}.")
    auditor.see()
    try:
        while state.frame < last:
            if (state.frame - first) % length == 0:
                stand_in.restart()
                gauge.begin(state, stand_in.rows)
            stand_in.simulation.step()
            auditor.see()
            gauge.see(state, stand_in.wanted(), auditor.errors)
    except SimulationError as error:
        notes, failed = [*notes, f"The new run stopped. {error}"], True
    windows = rank(gauge.samples(), length, mm, deg)
    return FrameComparison(
        verdict="close" if windows.passed and not failed else "different",
        frames=state.frame - first,
        bodies=len(given.body_names),
        read_as=given.read_as,
        audit=auditor.audit(),
        windows=windows,
        tolerance=DriftBounds(mm, deg),
        notes=tuple(notes),
    )
