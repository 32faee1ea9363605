"""Measuring slots on request."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rigsim.kernels.data.joints import OPEN
from rigsim.kernels.data.record_arrays import read_only
from rigsim.maths.arrays import Array
from rigsim.world.packing.state import WorldState


class SlotMeasures(NamedTuple):
    """One row for each slot, in order. Forces and torques act on the child, and are means over the last frame."""

    swing: Array
    """(slots, 2) rad: about the joint's Y and Z. A hinge's angle is the first, and counts whole turns."""
    twist: Array
    """(slots,) rad"""
    limit_distance: Array
    """(slots, 2) rad: from swing and twist to their nearer limits. Negative past them, and infinite if free."""
    gap: Array
    """(slots,) m: how far the anchors are outside the linear limits."""
    force: Array
    """(slots, 3) N, in world axes."""
    torque: Array
    """(slots, 3) N·m about the anchor, from limits and friction, in world axes."""
    drive_torque: Array
    """(slots, 3) N·m, in world axes."""


def measure_slots(state: WorldState, rows: slice) -> SlotMeasures:
    reports, states = state.reports(rows), state.arrays.joint_states[rows]
    room = np.stack([reports["swing_room"], reports["twist_room"]], axis=1)
    totals = (states[name] * np.float32(state.scene.rate) for name in ("linear_total", "angular_total", "drive_total"))
    swing = np.stack([reports["swing_y"], reports["swing_z"]], axis=1)
    return SlotMeasures(
        *map(read_only, (swing, reports["twist"], np.where(room > OPEN / 2, np.inf, room), reports["gap"], *totals))
    )
