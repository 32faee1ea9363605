"""The trials of one rig or scene, as a table and as plain data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import degrees, inf, isnan
from typing import Any

from rigsim.trials.results import Check, TrialResult


def _amount(check: Check, value: float | None) -> str:
    """Spell a value in the unit that reads best."""
    unit = check.expectation.unit
    if value is None or isnan(value):
        return "-"
    if value == inf:
        return "never"
    if unit == "rad":
        value, unit = degrees(value), "deg"
    elif check.expectation.measure in ("joint_gap", "penetration"):
        value, unit = 1000 * value, "mm"
    return f"{value:,.0f} {unit}".strip() if abs(value) >= 100 else f"{round(value, 4) + 0:.3g} {unit}".strip()


def _bounds(check: Check) -> str:
    sides = ((">=", check.expectation.min), ("<=", check.expectation.max))
    return ", ".join(f"{sign} {_amount(check, bound)}" for sign, bound in sides if bound is not None)


def _place(check: Check) -> str:
    _, frame, where = check.worst
    parts = [where, frame and f"frame {frame}", len(check.readings) > 1 and f"variation {check.variation}"]
    return ", ".join(part for part in parts if part) if check.worst.value or not check.passed else ""


def describe(check: Check) -> str:
    """Say in a line what a check found at its worst."""
    place = f" ({place})" if (place := _place(check)) else ""
    rate = f"; {check.passes} of {len(check.readings)} variations pass" if len(check.readings) > 1 else ""
    return f"{check.expectation.label} is {_amount(check, check.worst.value)}{place}; expected {_bounds(check)}{rate}"


@dataclass
class TrialReport:
    """The outcome of some trials. It is true if they passed, and prints as the command's table."""

    name: str
    trials: list[TrialResult]
    variations: int
    seed: int
    against: str | None = None

    @property
    def passed(self) -> bool:
        """Whether every expectation held, in every variation."""
        return all(trial.status != "failed" for trial in self.trials)

    def __bool__(self) -> bool:
        return self.passed

    def to_document(self) -> dict[str, Any]:
        return vars(self) | {"passed": self.passed, "trials": [trial.to_document() for trial in self.trials]}

    def _cells(self, check: Check) -> dict[str, str]:
        cells = {"measure": check.expectation.label, "result": "ok" if check.passed else "FAILED"}
        cells["expected"] = _bounds(check)
        if self.variations == 1:
            cells["value"] = _amount(check, check.worst.value)
        else:
            cells["passes"], cells["median"] = f"{check.passes}/{self.variations}", _amount(check, check.median)
            cells["spread"] = " to ".join(dict.fromkeys(_amount(check, end) for end in check.spread or (None,)))
        if self.against is not None:
            cells["other rig"], cells["change"] = _amount(check, check.median_against), check.change or "-"
        return cells | {"worst at": _place(check)}

    def _table(self) -> Iterator[str]:
        rows = [
            {"trial": "" if place else trial.name} | self._cells(check)
            for trial in self.trials
            for place, check in enumerate(trial.checks)
        ]
        widths = {key: max(len(key), *(len(row[key]) for row in rows)) for key in rows[0]}
        for row in [{key: key for key in widths}, *rows]:
            yield "  ".join(row[key].ljust(width) for key, width in widths.items()).rstrip()

    def _notes(self) -> Iterator[str]:
        for trial in self.trials:
            if trial.note:
                yield f"{trial.name}: {'skipped, as ' * (not trial.scenes)}{trial.note}."
            for number, error in list(trial.errors.items())[:3]:
                yield f"{trial.name}{f', variation {number}' * (self.variations > 1)}: {error}"
            yield from (f"{trial.name}: recorded in {path}" for path in trial.recordings)

    def __str__(self) -> str:
        counts = Counter(trial.status for trial in self.trials)
        heading = ", ".join(
            f"{counts[status]} {status}" for status in ("failed", "passed", "skipped") if counts[status]
        )
        if self.variations > 1:
            heading += f" ({self.variations} variations, seed {self.seed})"
        if self.against is not None:
            changes = Counter(check.change for trial in self.trials for check in trial.checks)
            heading += f"; against {self.against}: {changes['better']} better, {changes['worse']} worse"
        return "\n".join([f"{self.name}: {heading}", *(f"  {line}" for line in (*self._table(), *self._notes()))])
