"""Cutting from a humanoid's flesh what only its anatomy shows to be carried, even if it is one mesh with the skin."""

from collections.abc import Callable, Iterator, Mapping
from itertools import permutations, product

import numpy as np

from rigsim.authoring.checks.symmetry import twins
from rigsim.exchange.importing.flesh import FEW, Flesh
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_LARGER = 0.4
"""By what share of its twin's size a limb must stick out beyond it, to be carrying something."""
_STRAND, _ROUND = 2.4, 1.3
"""In a head's usual radius: what reaches as far as the first is a strand, and is cut at the second."""
_SECTORS = r.unit([step for step in product((-2, -1, 0, 1, 2), repeat=3) if max(map(abs, step)) == 2])

Cut = Callable[[Array], Array]
"""Says which of some points are kept."""


def _like_twin(points: Array, twin: Array, least: float) -> Cut | None:
    low, high = (twin * (1, -1, 1)).min(axis=0), (twin * (1, -1, 1)).max(axis=0)
    size = max(float((high - low).max()), least)

    def beyond(some: Array) -> Array:
        return np.asarray(np.maximum(low - some, some - high).max(axis=1) / size)

    is_larger = beyond(points).max() > _LARGER and np.ptp(points, axis=0).max() > (high - low).max()
    return (lambda some: beyond(some) < 0.02) if is_larger else None


def _without_strands(points: Array, bulk: Array) -> Cut | None:
    middle = np.median(bulk[bulk[:, 2] >= np.median(bulk[:, 2])], axis=0)  # Hair hangs, so the top half is the head's.

    def polar(some: Array) -> tuple[Array, Array]:
        return r.dot(some[:, None] - middle, _SECTORS)[..., 0].argmax(axis=1), r.length(some - middle)[:, 0]

    def is_kept(some: Array) -> Array:
        sectors, distances = polar(some)
        return np.asarray(~is_strand[sectors] | (distances < _ROUND * usual))

    reaches = np.zeros(len(_SECTORS))
    np.maximum.at(reaches, *polar(points))
    usual = float(np.percentile(reaches[reaches > 0], 70))
    is_strand = reaches > _STRAND * usual
    if (kept := is_kept(points)).all():
        return None
    is_thin = np.ptp(points[~kept], axis=0)[:2].min() < 0.6 * np.ptp(points[kept], axis=0)[:2].min()
    return is_kept if is_thin else None  # Otherwise the head is long.


def _cuts(flesh: Flesh) -> Iterator[tuple[str, Cut | None]]:
    least = float(np.median([np.ptp(points, axis=0).max() for points in flesh.points.values()] or [0])) / 2
    for pair in twins(flesh.points):
        for body, twin in permutations(pair):
            yield body, _like_twin(flesh.points[body], flesh.points[twin], least)
    if "head" in flesh.points:
        yield "head", _without_strands(flesh.points["head"], flesh.bulk["head"])


def trimmed(flesh: Flesh, bones: Mapping[str, str]) -> Flesh:
    """Cut a limb down to its twin, and strands off the head. `bones` names the bone of each standard body."""
    points, bulk, carried = dict(flesh.points), dict(flesh.bulk), list(flesh.carried)
    for body, cut in _cuts(flesh):
        if cut and body in bones and len(kept := bulk[body][cut(bulk[body])]) >= FEW:
            points[body], bulk[body] = points[body][cut(points[body])], kept
            carried.append(f"a mesh on {bones[body]}")
    return Flesh(points, bulk, list(dict.fromkeys(carried)))
