"""The reference pose that some tools put in front of a motion."""

import numpy as np

from rigsim.exchange.readers.skeleton import Motion, Transforms
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.tuples import DEGREE

_LEAD_IN = 10
"""The most frames for which a reference pose is held."""
_HELD = 1e-6
"""Captured motion always turns some bone by more radians than this in a frame."""
_JUMP = 4.0
"""How many times the later steps a step must be, to be a cut and not motion."""


def turn_steps(rotations: Array) -> Array:
    """Return how far each bone turns from each frame to the next."""
    return r.angle(r.multiply(r.inverse(rotations[:-1]), rotations[1:]))[..., 0]


def without_lead_in(motion: Motion) -> Motion:
    """Replace a leading T-pose with the motion that follows it, carried backwards. Frames keep their times."""
    moves, turns, scales = motion.local.at(slice(2 * _LEAD_IN + 2))
    size = max(float(np.cumsum(r.length(moves[0, 1:]))[-1:].max(initial=0)), 1e-30)
    steps = np.maximum(turn_steps(turns).max(axis=1), 10 * r.length(np.diff(moves, axis=0)).max(axis=(1, 2)) / size)
    cut = int(np.argmax(steps > 0.5 * DEGREE)) + 1 if len(steps) else 0
    if not 0 < cut <= min(_LEAD_IN, len(steps) - 1) or motion.times[cut] - motion.times[cut - 1] > 0.11:
        return motion
    if steps[cut - 1] < max(20 * DEGREE, _JUMP * float(np.median(steps[cut : cut + _LEAD_IN]))):
        return motion
    # One held pose after another is stepped animation, and so is a snap of a single bone.
    turned = turn_steps(turns[cut - 1 : cut + 1])[0]
    if (cut > 1 and steps[cut] < _HELD) or (turned > _HELD).sum() == 1:
        return motion
    local = Transforms(*(part.copy() for part in motion.local))
    share = ((motion.times[:cut] - motion.times[cut]) / (motion.times[cut + 1] - motion.times[cut]))[:, None, None]
    local.translations[:cut] = moves[cut] + (moves[cut + 1] - moves[cut]) * share
    local.rotations[:cut], local.scales[:cut] = r.slerp(turns[cut], turns[cut + 1], share), scales[cut]
    return Motion(motion.times, local)
