"""Keeping forces continuous when the count of substeps changes.

h: the substep. A stiff row is a spring whose stiffness goes with 1 / h², so a finer step would stiffen a spring that
is already stretched, and pump energy in. The part of the stretch that the load does not need is forgiven instead, and
taken up slowly.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from rigsim.kernels.data.joints import JointState
from rigsim.kernels.data.tables import Constants
from rigsim.kernels.data.tuning import FORGIVEN_MOST, FORGIVEN_RATE
from rigsim.kernels.lanes.core import Lanes, clamp, maximum, minimum, select, select_lazily, sqrt
from rigsim.kernels.lanes.vectors import plus


def _ratio(last_substep: Lanes, world: Constants) -> Lanes:
    return select(last_substep > 0.0, world.substep / last_substep, 1.0)


def warm_start_scale(last_substep: Lanes, world: Constants) -> Lanes:
    """Return what turns the last frame's impulses into this one's. A far longer substep could not bear their force."""
    ratio = _ratio(last_substep, world)
    return minimum(ratio, 4.0 / ratio)


def rescale_joint(state: JointState, world: Constants) -> Lanes:
    """Move a joint's state to the present substep, and return the scale of its warm start."""
    ratio, scale = _ratio(state.substep, world), warm_start_scale(state.substep, world)

    def forgiven(before: Lanes, error: Lanes, tolerance: Lanes) -> Lanes:
        return clamp(before + (error - before) * (1.0 - ratio * ratio), 0.0, FORGIVEN_MOST * tolerance)

    state.linear_forgiven = forgiven(state.linear_forgiven, state.gap, world.gap_tolerance)
    state.angular_forgiven = forgiven(state.angular_forgiven, state.excess, world.angle_tolerance)
    state.substep = world.substep
    return scale


def size_of(errors: Sequence[Lanes]) -> Lanes:
    return sqrt(reduce(plus, (error * error for error in errors), 0.0))


def forgive(errors: Sequence[Lanes], forgiven: Lanes, tolerance: Lanes, substep: Lanes) -> tuple[list[Lanes], Lanes]:
    """Return some errors without what is forgiven, and how much that is a substep later."""

    def shorten() -> tuple[Lanes, ...]:
        size = size_of(errors)
        left = maximum(minimum(forgiven, size) - FORGIVEN_RATE * tolerance * substep, 0.0)
        share = 1.0 - left / maximum(size, 1e-30)
        return *(error * share for error in errors), left

    *shortened, left = select_lazily(forgiven > 0.0, shorten, (*errors, forgiven))
    return shortened, left
