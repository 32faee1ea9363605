"""Finding where outside frames have a limit that the rig lacks.

A narrower limit breaks no rule of the rig, and may act in one landing alone. It shows as an angle that runs into a
value at speed, stays there while the rest of the character moves, and never goes further, although rigsim does
from the same angle. Where the two had parted before, as a toe may in a landing, going further shows nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rigsim.maths.arrays import Array

ANGLES = ("swing_y", "swing_z", "twist")
_FLAT, _OVERSHOOT, _RUN_UP, _STIR, _TOGETHER, _NOTICED = 0.5, 3.0, 3.0, 0.3, 3.0, 8.0  # deg
_HELD, _OTHERS = 3, 3  # frames; joints


@dataclass(frozen=True)
class Stop:
    """An angle at which the frames hold a joint, and how far past it rigsim takes that joint from the same states."""

    name: str
    angle: str
    """swing_y, swing_z or twist."""
    at_deg: float
    overrun_deg: float
    frame: int

    def __str__(self) -> str:
        place = f"{self.name} at a {self.angle.replace('_', ' ')} of {self.at_deg:.0f} deg"
        return f"{place} (rigsim goes {self.overrun_deg:.0f} deg further, frame {self.frame})"


def _holds(given: Array, own: Array, may_hold: Array, stirs: Array) -> tuple[float, Array]:
    """Return an angle's upper extreme, and the frames in which it is held there since rigsim was last with it."""
    level = float(np.median(given[given > given.max() - _OVERSHOOT]))
    held = np.flatnonzero((abs(given - level) < _FLAT) & may_hold)
    runs = np.split(held, np.flatnonzero(np.diff(held) > 1) + 1)
    is_stop = any(stirs[run].sum() >= _HELD and level - given[max(run[0] - _HELD, 0)] >= _RUN_UP for run in runs)
    is_together = abs(own - given) < _TOGETHER
    since = [run[np.maximum.accumulate(is_together[np.maximum(run - 1, 0)])] for run in runs if is_stop]
    return level, np.concatenate([held[:0], *since])


def find_stops(names: Sequence[str], first: int, given: Array, own: Array, has_room: Array) -> Iterator[Stop]:
    """Look at one character. Angles are (frames, joints, 3) deg from frame `first`; `has_room` is by the rig."""
    steps = np.sort(abs(np.diff(given, axis=0, prepend=given[:1])).max(axis=2), axis=1)
    stirs = steps[:, -min(_OTHERS, len(names))] > _STIR if len(names) >= 2 * _OTHERS else np.ones(len(given), bool)
    for sign in (1, -1):
        for joint, axis in np.argwhere((sign * own).max(axis=0) - (sign * given).max(axis=0) > _NOTICED - _OVERSHOOT):
            theirs, ours = (sign * angles[:, joint, axis] for angles in (given, own))
            level, held = _holds(theirs, ours, has_room[:, joint, axis], stirs)
            overrun = ours[held] - level
            if overrun.max(initial=0) > _NOTICED:
                frame = first + int(held[overrun.argmax()])
                yield Stop(names[joint], ANGLES[axis], sign * level, float(overrun.max()), frame)
