"""What holding outside frames against a scene found, as data and as text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from rigsim.replay.phrases import counted, some
from rigsim.replay.ranking import Windows
from rigsim.replay.report import DriftBounds, Peak
from rigsim.replay.stops import Stop

WINDOW, ACROSS_ENGINES = 10, DriftBounds(mm=15.0, deg=20.0)


@dataclass(frozen=True)
class Audit:
    """Where the frames themselves are at odds with the rig: each joint's or body's worst, the worst first."""

    gaps_mm: tuple[Peak, ...]
    limits_deg: tuple[Peak, ...]
    stops: tuple[Stop, ...]
    sinking_mm: tuple[Peak, ...]

    def lines(self) -> Iterator[str]:
        yield "The frames against the rig, at their worst:"
        rows = (
            ("gaps", self.gaps_mm, "mm"),
            ("limits passed", self.limits_deg, "deg"),
            ("sinking", self.sinking_mm, "mm"),
        )
        for label, peaks, unit in rows:
            worst = [f"{peak.amount:,.1f} {unit} ({peak.name}, frame {peak.frame})" for peak in peaks]
            yield f"  {label:<15}{some(worst, 2) or 'none'}"
        if self.stops:
            yield f"  {'stops short':<15}{some(list(map(str, self.stops)), 2)}"


@dataclass(frozen=True, repr=False)
class FrameComparison:
    """The outcome of `compare_frames`. It is true if it passed, and prints as the command's report."""

    verdict: Literal["close", "different"]
    frames: int
    bodies: int
    read_as: str
    audit: Audit
    windows: Windows
    tolerance: DriftBounds
    notes: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return self.verdict != "different"

    def __bool__(self) -> bool:
        return self.passed

    def to_document(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {"passed": self.passed, **asdict(self)}

    def __repr__(self) -> str:
        return f"<FrameComparison: {self.headline}>"

    @property
    def headline(self) -> str:
        blamed = self.windows.culprit
        return f"close (within {self.tolerance})" if self.passed else f"different{f' at {blamed}' if blamed else ''}"

    def __str__(self) -> str:
        lines = [
            f"{self.headline}: {counted(self.frames, 'frame')} in {self.windows}",
            f"Read as {self.bodies:,} {self.read_as}.",
            *self.notes,
            *self.audit.lines(),
            *self.windows.lines(self.tolerance),
        ]
        return "\n".join(lines)
