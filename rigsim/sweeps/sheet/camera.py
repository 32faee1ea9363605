"""One orthographic camera for a whole sheet, so that sizes and directions compare between rows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rigsim.maths.arrays import Array
from rigsim.sweeps.sheet.tracks import Track

_ELEVATION, _TURN = math.radians(22), math.radians(20)  # above the horizon, and round to the front
_VIEW, _MOST_PROPS = 1.3, 5.0  # in lengths of the subject at the start
_FULL = 0.92  # of a picture


@dataclass(frozen=True)
class Camera:
    axes: Array
    """Its rows point right, up and back at the viewer. Aims and bounds are along these."""
    span: float
    """The metres across a picture."""
    fixed_aim: Array | None
    """Where it looks, if one view holds the subject in every picture. Otherwise it follows the subject."""

    @classmethod
    def seeing(cls, tracks: Sequence[Track], times: Sequence[float], is_character: bool) -> Camera:
        """Stand to one side of the way that the runs travel."""
        size = max(float(np.ptp(_bounds(track.balls[0], np.eye(3)), axis=0).max()) for track in tracks)
        x, y, _ = np.mean([(track.balls[-1] - track.balls[0])[:, :3].mean(axis=0) for track in tracks], axis=0)
        heading = _TURN + (math.pi / 2 * math.copysign(1, y) if abs(y) > max(abs(x), size / 2) else 0)
        right = np.array([math.cos(heading), math.sin(heading), 0.0])
        back = math.cos(_ELEVATION) * np.cross(right, (0, 0, 1)) + (0, 0, math.sin(_ELEVATION))
        axes = np.array([right, np.cross(back, right), back])
        low, high = _bounds(np.concatenate([track.at(time) for track in tracks for time in times]), axes)
        whole = float((high - low)[:2].max())
        span = _VIEW * (size if is_character else min(max(whole, size), _MOST_PROPS * size))
        return cls(axes, span, (low + high) / 2 if whole <= _FULL * span else None)

    def bounds(self, balls: Array) -> Array:
        return _bounds(balls, self.axes)

    def aim(self, balls: Array) -> Array:
        """Return the middle of the picture of a subject."""
        low, high = self.bounds(balls)
        if self.fixed_aim is not None:
            return np.array([*self.fixed_aim[:2], (low[2] + high[2]) / 2])
        room = max(_FULL * self.span - (high[1] - low[1]), 0)
        return np.array((low + high) / 2 - (0, room / 4, 0))  # lowered, to show what is underneath


def _bounds(balls: Array, axes: Array) -> Array:
    along, radii = balls[:, :3] @ axes.T, balls[:, 3:]
    return np.array([(along - radii).min(axis=0), (along + radii).max(axis=0)])
