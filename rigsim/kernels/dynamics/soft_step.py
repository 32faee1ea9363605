"""The soft step of one row, which every kind of joint shares. `Softness` has the formula."""

from __future__ import annotations

from collections.abc import Callable

from rigsim.kernels.data.tables import Constants
from rigsim.kernels.data.tuning import GENTLE_RATE, GENTLE_SPEED, MAX_LINEAR_BIAS, Softness
from rigsim.kernels.lanes.core import Lanes, clamp, maximum, minimum, select_lazily
from rigsim.kernels.lanes.vectors import plus_times, times


def bounded_impulse(impulse: Lanes, rate: Lanes, low: Lanes, high: Lanes, mass: Lanes, soft: Softness) -> Lanes:
    """Return the impulse that keeps low ≤ rate ≤ high. It serves a locked, a limited and a free row alike."""
    kept, scaled = times(impulse, 1.0 - soft.impulse_scale), times(mass, soft.mass_scale)
    return maximum(plus_times(kept, scaled, low - rate), 0.0) + minimum(plus_times(kept, scaled, high - rate), 0.0)


def limited_bias(bias: Lanes, decay: Lanes, most: Lanes) -> Lanes:
    """Return the bias, cut to what offsets the decay and `most` besides.

    So a joint bears any load, but one that was forced wide open is not shut fast enough to throw its bodies.
    """
    bound = abs(decay) + most
    return clamp(bias, -bound, bound)


def closing_speed(gap: Callable[[], Lanes], world: Constants) -> Lanes:
    """Return the most speed that correcting a joint's gap may add."""
    return select_lazily(
        world.is_gentle > 0.5, lambda: clamp(gap() * GENTLE_RATE, GENTLE_SPEED, MAX_LINEAR_BIAS), MAX_LINEAR_BIAS
    )
