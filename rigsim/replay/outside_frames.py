"""Poses that came from outside rigsim, as the authored frames of a scene's bodies."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, floor
from pathlib import Path

import numpy as np

from rigsim.documents.arguments import whole
from rigsim.errors import UsageError
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array


@dataclass(frozen=True, eq=False)
class OutsideFrames:
    """Arrays are (samples, bodies, 3 or 4), in SI units and the world's axes."""

    path: Path
    body_names: tuple[str, ...]
    frames: Array
    """When each sample is, in the scene's frames. They rise, and need not be whole."""
    positions: Array
    rotations: Array
    velocities: Array | None
    """Of the centres of mass."""
    spins: Array | None
    read_as: str
    notes: tuple[str, ...]

    def span(self, first: int | None, last: int | None) -> tuple[int, int]:
        """Check a range of the scene's frames, and fill in its open ends."""
        low, high = ceil(self.frames[0]), floor(self.frames[-1])
        if low >= high:
            raise UsageError(f"{self.path} lasts less than one of the scene's frames. Check --rate.")
        first = low if first is None else whole("from", first, low, high - 1)
        return first, high if last is None else whole("to", last, first + 1, high)

    def around(self, frame: int) -> tuple[int, float]:
        """Return the sample that begins the stretch in which a frame lies, and how far along that it is."""
        index = min(max(int(np.searchsorted(self.frames, frame, "right")) - 1, 0), len(self.frames) - 2)
        return index, float((frame - self.frames[index]) / (self.frames[index + 1] - self.frames[index]))


def blended(values: Array, index: int, share: float) -> Array:
    """Return vectors or quaternions part of the way from one sample to the next."""
    start, end = values[index], values[index + 1]
    if not share:
        return np.asarray(start)
    return r.slerp(start, end, share) if values.shape[-1] == 4 else np.asarray(start + (end - start) * share)


def rates_of_change(values: Array, seconds: Array) -> Array:
    """Return the velocity of points, or the spin of rotations, by differences that are exact in free flight."""
    if values.shape[-1] == 4:
        turns = r.short_way(r.multiply(values[1:], r.inverse(values[:-1])))
        values = np.cumsum([np.zeros_like(turns[0, :, :3]), *(r.unit(turns[..., :3]) * r.angle(turns))], axis=0)
    return np.asarray(np.gradient(values, seconds, axis=0, edge_order=2 if len(seconds) > 2 else 1))
