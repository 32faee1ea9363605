"""Choosing, among the limits that a format has, those that are nearest to a joint's.

Two regions are compared by directed Hausdorff distances: the largest angle by which a rotation in one of them must
turn to get into the other.
"""

from functools import lru_cache
from itertools import product
from math import degrees, inf
from typing import NamedTuple

import numpy as np

from rigsim.exchange.exporting.regions import Region
from rigsim.maths.arrays import Array

_STEPS = np.array(list(product((0, -1, 1), repeat=3)))
_GRID = (5, 13, 13)
_AT_ONCE = 24
_FINE = 2e-3  # rad
_WORTH_IT = 1.0  # degrees that a later choice must save, as the earlier ones are plainer


class Fit(NamedTuple):
    """The limits to write, and the degrees by which they reach beyond the joint's and fall short of them."""

    region: Region
    gained: float
    lost: float


def _apart(cosines: Array) -> Array:
    return np.asarray(2 * np.arccos(np.minimum(abs(cosines), 1.0)))


class _Grid(NamedTuple):
    """Samples all over a region, its rim and its axes included."""

    angles: Array
    rotations: Array
    spacing: Array


@lru_cache(maxsize=16)
def _grid(region: Region) -> _Grid:
    low, high = region.bounds
    lines = [np.unique([*np.linspace(low[n], high[n], _GRID[n]), region.centre[n]]) for n in range(3)]
    angles = region.clamped(np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 3))
    return _Grid(angles, region.rotations(angles), (high - low) / (np.array(_GRID) - 1))


def _guesses(rotations: Array, region: Region) -> Array:
    """Return two guesses (2, n, 3) at the region's nearest angles to each rotation: a sample, and its own clamped."""
    grid = _grid(region)
    cosines = abs(np.einsum("ik,kj->ij", rotations.astype(np.float32), grid.rotations.T.astype(np.float32, "C")))
    return np.stack([grid.angles[cosines.argmax(axis=1)], region.clamped(region.angles(rotations))])


def distances(rotations: Array, region: Region, precision: float = _FINE) -> Array:
    """Return how far each of some rotations (n, 4) is from a region, by a pattern search from each guess."""
    angles, spacing = _guesses(rotations, region).reshape(-1, 3), _grid(region).spacing
    goals, step, rows = np.tile(rotations, (2, 1))[:, None], spacing.max() / 2, np.arange(len(angles))
    steps = _STEPS[~_STEPS[:, spacing == 0].any(axis=1)]
    while True:
        tries = region.clamped(angles[:, None] + steps * step)
        gaps = _apart((region.rotations(tries) * goals).sum(axis=-1))
        angles, step = tries[rows, gaps.argmin(axis=1)], step * 0.6
        if step < precision:
            return np.asarray(gaps.min(axis=1).reshape(2, -1).min(axis=0))


def _upper_bounds(rotations: Array, region: Region) -> Array:
    return np.asarray(_apart((region.rotations(_guesses(rotations, region)) * rotations).sum(axis=-1)).min(axis=0))


def _farthest(angles: Array, own: Region, other: Region, least: float) -> tuple[float, Array | None]:
    """Return the distance and the angles of the one that is farthest from the other region, if beyond `least`."""
    rotations, found = own.rotations(angles), None
    bounds = _upper_bounds(rotations, other)
    waiting = np.argsort(-bounds, kind="stable")
    while len(waiting := waiting[bounds[waiting] > least + _FINE / 4]):
        batch, waiting = waiting[:_AT_ONCE], waiting[_AT_ONCE:]
        if (exact := distances(rotations[batch], other)).max() > least:
            least, found = float(exact.max()), angles[batch[exact.argmax()]]
    return least, found


def reach_beyond(own: Region, other: Region) -> float:
    """Return, in degrees, how far one region reaches beyond another."""
    grid = _grid(own)
    reach, angles = _farthest(grid.angles, own, other, 0.0)
    for share in (2, 4, 8):
        if angles is not None:
            reach, farther = _farthest(own.clamped(angles + _STEPS * grid.spacing / share), own, other, reach)
            angles = angles if farther is None else farther
    return round(degrees(reach), 1)


def _rough_reach(own: Region, other: Region) -> float:
    """The same, from only the likeliest few samples."""
    rotations = _grid(own).rotations
    likeliest = np.argsort(-_upper_bounds(rotations, other), kind="stable")[:8]
    return degrees(distances(rotations[likeliest], other, 5 * _FINE).max())


@lru_cache(maxsize=4096)
def best_fit(wanted: Region, *choices: Region) -> Fit:
    """Return the choice whose degrees gained and lost add up to the least."""
    best, least = choices[0], inf
    for choice in choices if choices[1:] else ():
        if (
            least > _WORTH_IT
            and (total := _rough_reach(choice, wanted) + _rough_reach(wanted, choice)) < least - _WORTH_IT
        ):
            best, least = choice, total
    return Fit(best, reach_beyond(best, wanted), reach_beyond(wanted, best))
