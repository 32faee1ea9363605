"""Which way a humanoid's whole clip is bound, so that it can be played along +X."""

from collections.abc import Mapping

import numpy as np

from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_NEAR, _AHEAD = 0.94, 0.5
"""The cosines of the angles within which a direction is along an axis, and within which it is ahead."""
_STEADY = 0.6
"""A mean direction shorter than this is that of a figure that turns about."""


def _facing(frames: Mapping[str, Array]) -> Array:
    """Return the level direction that hips and chest face in each frame. Leaning or lying does not turn it."""
    left = r.rotate(frames["pelvis"], r.Y) + r.rotate(frames["chest"], r.Y)
    return r.cross(left / 2, r.Z)


def heading(frames: Mapping[str, Array], path: Array, leg: float, is_authored: bool) -> Array:
    """Return a level direction, given the standard bodies' frames and the path of the hips, with Z up.

    A clip that travels forwards is bound that way, and any other the way that it mostly faces. One that `is_authored`
    on a figure that rests facing +X keeps that heading, even if it stands at an angle or turns away.
    """
    facings = _facing(frames)
    usual, first = r.mean(facings), r.mean(facings[: len(facings) // 8 + 1])
    travel = r.without(path[-1] - path[0], r.Z)
    walked = np.cumsum(np.append(r.length(r.without(np.diff(path, axis=0), r.Z)), 0))[-1]
    if r.length(travel) > max(leg, 0.8 * walked) and r.dot(r.unit(travel), r.unit(usual)) > 0.8:
        return r.snapped(travel, 0.996)
    if is_authored and max(r.unit(usual)[0], r.unit(first)[0]) > _AHEAD:
        return r.X
    chosen = usual if r.length(usual) > _STEADY else first
    return r.snapped(chosen, _NEAR) if r.length(chosen) > 0.3 else r.X
