"""One iteration over a few rows that act on the same two bodies, of which any may be locked.

K: the change in each row's rate per unit of each row's impulse.  λ: the impulses so far in this substep.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from rigsim.kernels.data.tuning import LEAST_RESPONSE, SLIDING_BLOCK_ROUNDING, Softness
from rigsim.kernels.dynamics.soft_step import bounded_impulse
from rigsim.kernels.lanes.core import Lanes, maximum, reciprocal, select
from rigsim.kernels.lanes.vectors import Vec3, minus, plus, times


class Bounded(NamedTuple):
    """low ≤ rate ≤ high. The rate includes the bias."""

    impulse: Lanes
    rate: Lanes
    low: Lanes
    high: Lanes


def speeds_allowed(impulse: Vec3, low: Vec3, high: Vec3, soft: Softness) -> tuple[Vec3, Vec3]:
    """Return three rows' bounds for an iteration. Once the bodies have moved, a stop that pushes has no room left.

    Otherwise a loaded row that rests a hair inside its limit is let go in every substep, and never comes to rest.
    """
    if soft.bias:
        return low, high
    return (
        Vec3(*(select(push > 0.0, 0.0, bound) for push, bound in zip(impulse, low, strict=True))),
        Vec3(*(select(push < 0.0, 0.0, bound) for push, bound in zip(impulse, high, strict=True))),
    )


def solve_block(rows: Sequence[Bounded], response: Sequence[Sequence[Lanes]], soft: Softness) -> list[Lanes]:
    """Return the change in each λ. Only K's upper triangle is read.

    The locked rows are eliminated as in L·D·Lᵀ, the others take turns on what is left of K, and the
    locked ones are then found backwards. Those are exact, apart from a decay that shrinks them all alike.
    """
    numbers = range(len(rows))
    pairs = list(combinations_with_replacement(numbers, 2))
    left = {(i, j): response[i][j] * (1.0 + SLIDING_BLOCK_ROUNDING) if i == j else response[i][j] for i, j in pairs}
    locked = [row.low >= row.high for row in rows]
    rates = [row.rate - select(lock, row.low, 0.0) for row, lock in zip(rows, locked, strict=True)]

    def column(i: int) -> list[Lanes]:
        return [left[min(i, j), max(i, j)] for j in numbers]

    eliminated = []
    for i in numbers:
        mass = select(locked[i], reciprocal(maximum(left[i, i], SLIDING_BLOCK_ROUNDING * response[i][i])), 0.0)
        entries = [0.0 if j == i else select(locked[j], 0.0, k) if j < i else k for j, k in enumerate(column(i))]
        shares = [times(entry, mass) for entry in entries]
        eliminated.append((rates[i] * mass, shares))
        rates = [minus(rate, times(share, rates[i])) for rate, share in zip(rates, shares, strict=True)]
        left = {(j, k): minus(left[j, k], times(shares[j], entries[k])) for j, k in pairs}

    changes = []
    for i, row in enumerate(rows):
        mass = reciprocal(maximum(left[i, i], LEAST_RESPONSE * response[i][i]))
        change = bounded_impulse(row.impulse, rates[i], row.low, row.high, mass, soft) - row.impulse
        changes.append(select(locked[i], 0.0, change))
        rates = [rate + entry * changes[i] for rate, entry in zip(rates, column(i), strict=True)]

    decays = [times(row.impulse, soft.impulse_scale) for row in rows]
    for i in reversed(numbers):
        own, shares = eliminated[i]
        pull = times(own, soft.mass_scale)
        for share, change, decay in zip(shares, changes, decays, strict=True):
            pull = plus(pull, times(share, plus(change, decay)))
        changes[i] = select(locked[i], -plus(pull, decays[i]), changes[i])
    return changes
