"""A *pace* is how an attempt is solved, as one number: 4 · substeps + 2 · guarded + gentle.

Guarded, overloaded bodies are given inertia. Gentle, joints close their gaps slowly.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC, Constants
from rigsim.kernels.data.tuning import USUAL_SUBSTEPS
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.lanes.core import WIDTH

_SUBSTEP, _SUBSTEP_RATE = Constants.substep.start, Constants.substep_rate.start
_IS_GUARDED, _IS_GENTLE = Constants.is_guarded.start, Constants.is_gentle.start
_GENTLE, _GUARDED, PACES_PER_COUNT = 1, 2, 4


@scalar_kernel
def pace_of(w: Arrays, cluster: Any) -> int:
    """Return what a cluster asks for. Inertia is added only where refining is not allowed, or has failed."""
    options = w.options[0]
    if options.substeps:
        return int(PACES_PER_COUNT * options.substeps + _GUARDED)
    if cluster.motion != DYNAMIC:
        return int(PACES_PER_COUNT * min(USUAL_SUBSTEPS, options.max_substeps))
    count = min(max(cluster.next_substeps, options.least_substeps), options.max_substeps)
    is_guarded = count == options.max_substeps or cluster.excused > 0.0
    return int(PACES_PER_COUNT * count + _GUARDED * is_guarded + _GENTLE * (cluster.missed_frames > 0))


@scalar_kernel
def substeps_at(pace: int) -> int:
    return pace // PACES_PER_COUNT


@scalar_kernel
def set_pace(w: Arrays, pace: int) -> None:
    """Give this worker's kernels a pace."""
    rate = w.frame_rate[0] * substeps_at(pace)
    w.counts[0].pace = pace
    for lane in range(WIDTH):
        w.constants[_SUBSTEP, lane], w.constants[_SUBSTEP_RATE, lane] = 1.0 / rate, rate
        w.constants[_IS_GUARDED, lane] = 1.0 if pace & _GUARDED else 0.0
        w.constants[_IS_GENTLE, lane] = 1.0 if pace & _GENTLE else 0.0


@scalar_kernel
def rung_from(w: Arrays, wanted: float, shares_lanes: bool) -> int:
    """Return the first count that is enough. Only equal counts share lanes, so those go … 7, 8, 10, 12, 14, 16, 20 …"""
    count, most, step = int(w.options[0].least_substeps), int(w.options[0].max_substeps), 1
    while count < most and np.float64(count) < wanted:
        step *= 2 if shares_lanes and count == 8 * step else 1
        count += step
    return min(count, most)
