"""Whether a motion comes round to its start."""

import numpy as np

from rigsim.exchange.anatomy.lead_in import turn_steps
from rigsim.maths.arrays import Array
from rigsim.maths.tuples import DEGREE


def closed(times: Array, rotations: Array, offsets: Array) -> tuple[Array, Array, Array] | None:
    """Return a cycle with its last key the same as its first, or None if the end is not a step from the start.

    `rotations` is (frames, tracks, 4), and `offsets` the root's (frames, 3) in metres.
    """
    if len(times) < 4:
        return None
    ends = [0, 1, -2, -1]
    steps, rises = turn_steps(rotations[ends]), abs(np.diff(offsets[ends, 2]))
    gaps, rise = turn_steps(rotations[[-1, 0]])[0], abs(offsets[-1, 2] - offsets[0, 2])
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
