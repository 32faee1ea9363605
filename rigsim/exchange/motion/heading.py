"""Which way a humanoid's whole clip is bound, so that it can be played along +X."""

from collections.abc import Mapping

import numpy as np

from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_EXACT, _NEAR, _ROUGHLY = 0.996, 0.94, 0.8
"""The cosines of 5°, 20° and 37°."""
_STEADY = 0.6
"""A mean direction shorter than this is that of a figure that turns about."""


def _facing(frame: Array) -> Array:
    """Return the level direction that a body faces in each frame. Leaning does not turn it."""
    return r.cross(r.rotate(frame, r.Y), r.Z)


def heading(frames: Mapping[str, Array], path: Array, leg: float, resting: Array) -> Array:
    """Return a level direction, given the standard bodies' frames, the hips' path and the way it faces at rest.

    A clip that travels forwards is bound that way. Any other is bound the way it mostly faces, unless it shows the
    heading that it was made with: a fighter stands at an angle but looks ahead, and a turn starts from there.
    """
    facings, gaze = (_facing(frames["pelvis"]) + _facing(frames["chest"])) / 2, r.mean(_facing(frames["head"]))
    usual, first = r.mean(facings), r.mean(facings[: len(facings) // 8 + 1])
    ahead = r.snapped(resting, _EXACT) if r.length(resting) > _STEADY else r.X
    travel = r.without(path[-1] - path[0], r.Z)
    walked = np.cumsum(np.append(r.length(r.without(np.diff(path, axis=0), r.Z)), 0))[-1]
    forwardness = r.dot(r.unit(travel), r.unit(usual)) * (r.length(travel) > max(leg / 2, 0.8 * walked))
    if forwardness > _NEAR:
        return r.snapped(travel, _EXACT)
    is_lying = r.rotate(frames["pelvis"], r.Z)[:, 2].max() < 0.5
    if is_lying or (r.dot(r.unit(first), ahead) > _EXACT and forwardness < _ROUGHLY):
        return ahead
    for made in (ahead, -ahead, r.cross(r.Z, ahead), r.cross(ahead, r.Z)):
        if max(r.dot(r.unit(gaze), made), r.dot(r.unit(usual), made)) > _NEAR and r.dot(usual, made) > 0.4:
            return r.snapped(travel, _EXACT) if forwardness > 0 and r.dot(r.unit(travel), made) > _NEAR else made
    if forwardness > _ROUGHLY:
        return r.snapped(travel, _EXACT)
    chosen = usual if r.length(usual) > _STEADY else first
    return r.unit(chosen) if r.length(chosen) > 0.3 else ahead
