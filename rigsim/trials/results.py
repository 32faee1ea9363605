"""What trials found: for each expectation, its readings over the variations, and how another rig compares."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import inf, isfinite, isnan
from statistics import median_low
from typing import Any

from rigsim.model import Expectation, Scene
from rigsim.trials.measuring import Reading

_NEGLIGIBLE = 0.01
"""The share of its bound by which a measure must move to count as changed."""


def _number(value: float | None) -> float | None:
    """JSON has no infinity."""
    return value if value is not None and isfinite(value) else None


def _median(readings: list[Reading]) -> float | None:
    values = [reading.value for reading in readings if not isnan(reading.value)]
    return median_low(values) if values else None


@dataclass
class Check:
    """One expectation of one trial."""

    expectation: Expectation
    readings: list[Reading]
    """One for each variation. That of a run which blew up is NaN, and fails."""
    against: list[Reading] = field(default_factory=list)
    """The other rig's."""

    def _excess(self, reading: Reading) -> float:
        """Return how far a reading is past its nearer bound; negative within them."""
        low, high, value = self.expectation.min, self.expectation.max, reading.value
        if isnan(value):
            return inf
        return max(-inf if low is None else low - value, -inf if high is None else value - high)

    @property
    def passes(self) -> int:
        return sum(self.expectation.holds(reading.value) for reading in self.readings)

    @property
    def passed(self) -> bool:
        return self.passes == len(self.readings)

    @property
    def variation(self) -> int:
        """The number of the worst variation that ran to its end."""
        ranks = [(not isnan(reading.value), self._excess(reading)) for reading in self.readings]
        return ranks.index(max(ranks))

    @property
    def worst(self) -> Reading:
        return self.readings[self.variation]

    @property
    def median(self) -> float | None:
        return _median(self.readings)

    @property
    def spread(self) -> tuple[float, float] | None:
        """The lowest and highest value."""
        values = [reading.value for reading in self.readings if not isnan(reading.value)]
        return (min(values), max(values)) if values else None

    @property
    def median_against(self) -> float | None:
        return _median(self.against)

    @property
    def change(self) -> str | None:
        """`better` or `worse` than the other rig, if the middle three fifths of their runs are apart; else `same`."""
        if not self.against:
            return None
        ours, theirs = (sorted(map(self._excess, readings)) for readings in (self.readings, self.against))
        low, high = len(ours) // 5, -1 - len(ours) // 5
        least = _NEGLIGIBLE * max(abs(bound or 0) for bound in (self.expectation.min, self.expectation.max))
        return "worse" if ours[low] > theirs[high] + least else "better" if theirs[low] > ours[high] + least else "same"

    def to_document(self) -> dict[str, Any]:
        expectation, worst = self.expectation, self.worst
        document = {
            "measure": expectation.label,
            "unit": expectation.unit,
            "min": expectation.min,
            "max": expectation.max,
            "passed": self.passed,
            "pass_rate": self.passes / len(self.readings),
            "worst": worst._asdict() | {"value": _number(worst.value), "variation": self.variation},
            "median": _number(self.median),
            "values": [_number(reading.value) for reading in self.readings],
        }
        if self.against:
            values = [_number(reading.value) for reading in self.against]
            document["against"] = {"change": self.change, "median": _number(self.median_against), "values": values}
        return document


@dataclass
class TrialResult:
    name: str
    scenes: list[Scene] = field(default_factory=list, repr=False)
    """One for each variation; none if the trial cannot apply."""
    checks: list[Check] = field(default_factory=list)
    errors: dict[int, str] = field(default_factory=dict)
    """By variation: why it did not run to its end."""
    note: str = ""
    recordings: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        """`passed`, `failed` or `skipped`."""
        return "skipped" if not self.scenes else "passed" if all(check.passed for check in self.checks) else "failed"

    @property
    def passes(self) -> int:
        """In how many variations every expectation held."""
        held = ([check.expectation.holds(reading.value) for reading in check.readings] for check in self.checks)
        return sum(map(all, zip(*held, strict=True)))

    def to_document(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "status": self.status,
            "note": self.note or None,
            "pass_rate": self.passes / len(self.scenes) if self.scenes else None,
            "checks": [check.to_document() for check in self.checks],
            "errors": [{"variation": number, "message": message} for number, message in self.errors.items()],
            "recordings": self.recordings,
        }
