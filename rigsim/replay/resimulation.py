"""Running a scene from outside frames, a few frames at a time."""

from __future__ import annotations

from rigsim.errors import SimulationError
from rigsim.model import Scene
from rigsim.replay.audit import Auditor
from rigsim.replay.frame_report import FrameComparison
from rigsim.replay.gauge import Gauge
from rigsim.replay.outside_frames import OutsideFrames
from rigsim.replay.phrases import some
from rigsim.replay.ranking import rank
from rigsim.replay.report import DriftBounds
from rigsim.replay.stand_in import StandIn


def resimulate(
    given: OutsideFrames, scene: Scene, span: tuple[int, int], length: int, mm: float, deg: float
) -> FrameComparison:
    (first, last), gauge, notes, failed = span, Gauge(), list(given.notes), False
    stand_in = StandIn(given, scene, first)
    state, auditor = stand_in.state, Auditor(stand_in, given.body_names)
    if free := stand_in.free():
        notes.append(f"The frames lack these, so they are simulated freely: {some(free)}.")
    auditor.see()
    try:
        for _ in stand_in.run(last, length, lambda: gauge.begin(state, stand_in.rows)):
            auditor.see()
            gauge.see(state, stand_in.wanted(), auditor.errors)
    except SimulationError as error:
        notes, failed = [*notes, f"The new run stopped. {error}"], True
    audit, limits = auditor.conclude()
    windows = rank(gauge.samples(), length, mm, deg, limits)
    return FrameComparison(
        verdict="close" if windows.passed and not failed else "different",
        frames=state.frame - first,
        bodies=len(given.body_names),
        read_as=given.read_as,
        audit=audit,
        windows=windows,
        tolerance=DriftBounds(mm, deg),
        notes=tuple(notes),
    )
