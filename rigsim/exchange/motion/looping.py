"""The two ends of a motion: a pose put in front of it, and whether it comes round to its start."""

import numpy as np

from rigsim.exchange.readers.skeleton import Motion, Transforms
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.tuples import DEGREE

_LEAD_IN = 10
"""The most frames for which a reference pose is held."""
_JUMP = 4.0
"""How many times the later steps a step must be, to be a cut and not motion."""


def _steps(rotations: Array) -> Array:
    """Return how far each bone turns from each frame to the next."""
    return r.angle(r.multiply(r.inverse(rotations[:-1]), rotations[1:]))[..., 0]


def without_lead_in(motion: Motion) -> Motion:
    """Replace a leading T-pose with the motion that follows it, carried backwards. Frames keep their times."""
    moves, turns, scales = motion.local.at(slice(2 * _LEAD_IN + 2))
    size = max(float(np.cumsum(r.length(moves[0, 1:]))[-1:].max(initial=0)), 1e-30)
    steps = np.maximum(_steps(turns).max(axis=1), 10 * r.length(np.diff(moves, axis=0)).max(axis=(1, 2)) / size)
    cut = int(np.argmax(steps > 0.5 * DEGREE)) + 1 if len(steps) else 0
    if not 0 < cut <= min(_LEAD_IN, len(steps) - 1) or motion.times[cut] - motion.times[cut - 1] > 0.11:
        return motion
    if steps[cut - 1] < max(20 * DEGREE, _JUMP * float(np.median(steps[cut : cut + _LEAD_IN]))):
        return motion
    local = Transforms(*(part.copy() for part in motion.local))
    share = ((motion.times[:cut] - motion.times[cut]) / (motion.times[cut + 1] - motion.times[cut]))[:, None, None]
    local.translations[:cut] = moves[cut] + (moves[cut + 1] - moves[cut]) * share
    local.rotations[:cut], local.scales[:cut] = r.slerp(turns[cut], turns[cut + 1], share), scales[cut]
    return Motion(motion.times, local)


def closed(times: Array, rotations: Array, offsets: Array) -> tuple[Array, Array, Array] | None:
    """Return a cycle with its last key the same as its first, or None if the end is not a step from the start.

    `rotations` is (frames, tracks, 4), and `offsets` the root's (frames, 3) in metres.
    """
    if len(times) < 4:
        return None
    ends = [0, 1, -2, -1]
    steps, rises = _steps(rotations[ends]), abs(np.diff(offsets[ends, 2]))
    gaps, rise = _steps(rotations[[-1, 0]])[0], abs(offsets[-1, 2] - offsets[0, 2])
    if (gaps > 2 * steps[[0, 2]].max(axis=0) + 2 * DEGREE).any() or rise > 2 * rises[[0, 2]].max() + 0.005:
        return None
    if gaps.max() > 0.3 * steps[[0, 2]].max():  # The frame that would repeat the first was left out.
        times = np.append(times, 2 * times[-1] - times[-2])
        rotations, offsets = (
            np.concatenate([rotations, rotations[:1]]),
            np.vstack([offsets, 2 * offsets[-1] - offsets[-2]]),
        )
    rotations[-1], offsets[-1, 2] = rotations[0], offsets[0, 2]
    return times, rotations, offsets
