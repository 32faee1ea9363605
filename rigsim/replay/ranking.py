"""Judging two runs by how they disagree within windows, in a way that a hard landing does not decide.

A landing shakes every joint of a character at once, and then no two solvers agree. An edit shows in a few joints,
window after window. docs/replay.md gives the rule in words.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from rigsim.maths.arrays import Array
from rigsim.replay.manifest import Row
from rigsim.replay.phrases import counted

_STILL = np.array([1.0, 0.5])  # mm, deg
_SHAKEN = np.array([2.0, 1.0])  # mm and deg, of the median joint
_FEW_WINDOWS, _SHOWN = 4, 5
Limits = Mapping[str, tuple[float, int]]
"""By joint: how many degrees its limits are known to differ by, apart from any window, and a frame that shows it."""
_NONE: Limits = MappingProxyType({})


class Part(NamedTuple):
    """A joint, or a body that hangs from none."""

    row: Row
    is_joint: bool


class Sample(NamedTuple):
    """One window of one character, or of one body or joint of the scene. Pairs are mm and deg."""

    first_frame: int
    parts: tuple[Part, ...]
    travel: float
    """mm: the farthest that any of its bodies went."""
    apart: Array
    """(parts, 2): the mean distance between the two runs."""
    outside: Array
    """(parts, 2): the mean amount by which one run's poses break the other run's joint."""

    @property
    def is_still(self) -> bool:
        return bool(self.travel < _STILL[0] and (np.maximum(self.apart, self.outside) < _STILL).all())

    @property
    def shaking(self) -> float:
        """Over 1 if most of its parts disagree."""
        return float(np.median((self.apart / _SHAKEN).max(axis=1)))


@dataclass(frozen=True)
class Disagreement:
    """How far two runs part at one joint, as the child's pose on its parent; or at a body that hangs from none."""

    name: str
    character: str | None
    slot: int | None
    is_joint: bool
    mm: float
    deg: float
    outside_mm: float
    outside_deg: float
    """How far one run's poses lie outside what the other's joint allows. That marks a cause, and not an effect."""
    frame: int
    """Where to look: the start of a window that shows it, or a frame in which a limit does."""
    passed: bool

    def __str__(self) -> str:
        kind = "body" if not self.is_joint else "joint" if self.slot is None else f"slot {self.slot}"
        return f"{self.name} ({kind})"


@dataclass(frozen=True)
class Windows:
    """What was found by restarting every `length` frames. The counts are those of the busiest character."""

    length: int
    count: int
    moving: int
    set_aside: int
    ranking: tuple[Disagreement, ...]
    """The likeliest cause is first."""

    @property
    def culprit(self) -> Disagreement | None:
        """The first in the ranking, unless all pass."""
        return next((entry for entry in self.ranking if not entry.passed), None)

    @property
    def passed(self) -> bool:
        return self.culprit is None

    def lines(self, tolerance: object) -> Iterator[str]:
        failed = sum(not entry.passed for entry in self.ranking)
        shown = [entry for entry in self.ranking[:_SHOWN] if max(entry.mm, entry.deg) >= 0.005]
        if shown:
            yield f"Disagreement within windows; {failed or 'none'} beyond the tolerance of {tolerance}:"
        width = max((len(str(entry)) for entry in shown), default=0)
        for entry in shown:
            line = f"  {entry!s:<{width}} {entry.mm:8.2f} mm {entry.deg:7.2f} deg  near frame {entry.frame}"
            if not entry.passed and entry.outside_mm > _SHAKEN[0] and 2 * entry.outside_mm > entry.mm:
                line += f"; its anchors differ by {entry.outside_mm:.0f} mm"
            if not entry.passed and entry.outside_deg > _SHAKEN[1] and 2 * entry.outside_deg > entry.deg:
                line += f"; one run is {entry.outside_deg:.0f} deg past the other's limit"
            yield line
        if self.length > 1 and 0 < self.moving < _FEW_WINDOWS:
            yield f"With only {counted(self.moving, 'window')} in motion, this says little. Use a shorter window."

    def __str__(self) -> str:
        return (
            f"{counted(self.count, 'window')} of {counted(self.length, 'frame')}; "
            f"{self.moving:,} in motion, of which {self.set_aside:,} set aside as landings"
        )


def _calm(samples: Sequence[Sample]) -> list[bool]:
    """Say which windows count. The shaken ones do not, unless they are most: then the change is everywhere."""
    shaking = np.array([sample.shaking for sample in samples])
    return [bool(each) for each in shaking <= max(1.0, np.median(shaking))]


def _high(values: Array) -> Array:
    """Return each column's highest value, once the top tenth is left out, and always the top one of several."""
    return np.asarray(np.sort(values, axis=0)[-min(len(values), 1 + max(1, len(values) // 10))])


def _ranked(
    part: Part, table: Array, allowed: Array, limit: tuple[float, int] | None
) -> tuple[tuple[float, ...], Disagreement]:
    """Each row of the table is a window: its first frame, whether it counts, `apart` and `outside`."""
    frames, counts, apart, outside = table[:, 0], table[:, 1:2], table[:, 2:4], _high(table[:, 4:6])
    typical = _high(apart[counts[:, 0] > 0]) if counts.any() else np.zeros(2)
    if limit and limit[0] > outside[1]:
        outside[1] = limit[0]
    found = np.maximum(typical, outside)
    scale = np.where(allowed > 0, allowed, 1e-9)
    unit = int(np.argmax(found / scale))
    seen = (apart * counts if typical[unit] >= outside[unit] else table[:, 4:6])[:, unit]
    passed = bool((found <= allowed).all())
    (mm, deg), (outside_mm, outside_deg) = found.tolist(), outside.tolist()
    frame = limit[1] if limit and limit[0] == found[unit] else int(frames[np.argmax(seen == found[unit])])
    entry = Disagreement(*part.row, part.is_joint, mm, deg, outside_mm, outside_deg, frame, passed)
    is_cause = not passed and (2 * outside > allowed).any()
    return (
        passed,
        not is_cause,
        not (part.is_joint or passed),
        -((outside if is_cause else found) / scale).max(),
    ), entry


def rank(owners: Sequence[Sequence[Sample]], length: int, mm: float, deg: float, limits: Limits = _NONE) -> Windows:
    """Judge the windows of each character, and of each body and joint of the scene."""
    tables: dict[Part, list[Array]] = {}
    counts = [(0, 0)]
    for samples in owners:
        if moving := [sample for sample in samples if not sample.is_still]:
            calm = _calm(moving)
            counts.append((len(moving), calm.count(False)))
            for sample, is_calm in zip(moving, calm, strict=True):
                heads = np.tile([sample.first_frame, is_calm], (len(sample.parts), 1))
                for part, row in zip(sample.parts, np.hstack([heads, sample.apart, sample.outside]), strict=True):
                    tables.setdefault(part, []).append(row)
    ranked = [
        _ranked(part, np.array(rows), np.array([mm, deg]), limits.get(part.row.name) if part.is_joint else None)
        for part, rows in tables.items()
    ]
    ranking = tuple(entry for _, entry in sorted(ranked, key=lambda pair: pair[0]))
    return Windows(length, max(map(len, owners), default=0), *max(counts), ranking)
