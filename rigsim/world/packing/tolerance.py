"""What a scene's `tolerance`, `substeps` and `max_substeps` mean to error control."""

from __future__ import annotations

from math import ceil, sqrt
from typing import Any

import numpy as np

from rigsim.kernels.data import tuning as t
from rigsim.kernels.data.tables import Constants
from rigsim.model.scene import Scene
from rigsim.model.tolerance import DEFAULT_MAX_SUBSTEPS, Tolerance


def pack_tolerance(scene: Scene, options: Any, constants: Constants) -> None:
    usual = Tolerance()
    tolerance = scene.tolerance or usual
    gap, angle = tolerance.gap, tolerance.angle
    options.substeps, options.max_substeps = scene.substeps or 0, scene.max_substeps or DEFAULT_MAX_SUBSTEPS
    constants.gap_tolerance, constants.angle_tolerance = (t.HUGE, t.HUGE) if scene.substeps else (gap, angle)
    constants.depth_tolerance = options.depth_tolerance = np.clip(t.DEPTH_TOLERANCE * gap, *t.DEPTH_TOLERANCE_RANGE)
    looseness = np.clip(sqrt(min(gap / usual.gap, angle / usual.angle)), 1, t.MOST_LOOSENESS)
    options.least_substeps, options.typical_error = ceil(t.LEAST_SUBSTEPS / looseness), t.AIM_TYPICAL * looseness
    options.prop_substeps = ceil(t.USUAL_SUBSTEPS * min(usual.gap / gap, 1))
