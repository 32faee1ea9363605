"""More capsules for a body whose skin would sink into a floor: at a chin, a thumb, the corners of a box.

A floor meets only a body's convex hull, so skin and capsules are compared by how far they reach in each direction.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from rigsim.exchange.importing.capsule_fit import Rod, mirrored
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_MOST = 12
"""The most capsules that one body is given."""
_DIRECTIONS = r.unit([step for step in product(range(-4, 5), repeat=3) if max(map(abs, step)) == 4])
_DOWN = int(np.argmin(_DIRECTIONS[:, 2]))
_RADII = (0.8, 0.55, 0.35, 0.2, 0.1)
"""The radii that are tried, as shares of the body's largest."""
_TRIED = 48


def _along(points: Array) -> Array:
    """Return how far each point lies in each direction."""
    return r.dot(points[:, None], _DIRECTIONS)[..., 0]


def _reach(rods: Sequence[Rod]) -> Array:
    return np.asarray(np.max([_along(np.array([rod.start, rod.end])).max(axis=0) + rod.radius for rod in rods], axis=0))


def _outermost(points: Array) -> Array:
    """Return the point that lies farthest in each direction."""
    x, y, z = points.T.copy()
    return points[[np.argmax(a * x + b * y + c * z) for a, b, c in _DIRECTIONS.tolist()]]


def _seated(centres: Array, room: Array) -> Array:
    """Return those centres that can be moved to lie within `room` in every direction, where they then are."""
    for _ in range(12):
        beyond = _along(centres) - room
        centres = centres - np.maximum(beyond.max(axis=1), 0)[:, None] * _DIRECTIONS[beyond.argmax(axis=1)]
    return np.asarray(centres[(_along(centres) - room).max(axis=1) <= 1e-3 * np.ptp(room)])


def _best(tips: Array, reached: Array, room: Array, radius: float, middle: float) -> tuple[float, Rod] | None:
    """Return the capsule of one radius that does most to reach some points, and how much that is."""
    wanted = r.dot(tips, _DIRECTIONS)[:, 0]

    def gains(centres: Array, before: Array) -> Array:
        old, new = np.maximum(wanted - reached, 0), np.maximum(wanted - np.maximum(before, _along(centres) + radius), 0)
        return r.mean((old * old - new * new).T)

    short = np.flatnonzero(wanted > reached)
    short = np.append(short[:: len(short) // _TRIED + 1], np.argmax(wanted - reached))
    if not len(centres := _seated(tips[short] - radius * _DIRECTIONS[short], room - radius)):
        return None
    start = centres[np.argmax(gains(centres, reached))]
    with_start = np.maximum(reached, _along(start[None])[0] + radius)
    opposite = _seated(mirrored(start, middle)[None], room - radius)
    ends = np.vstack([opposite, centres])
    found = gains(ends, with_start)
    is_even = len(opposite) and r.length(opposite[0] - mirrored(start, middle)) < 0.1 * radius
    choice = 0 if is_even else int(np.argmax(found))  # A body on the midline stays symmetric.
    return float(found[choice]), Rod(start, ends[choice], radius)


def padded(
    rods: Sequence[Rod], beside: Sequence[Rod], skin: Array, tolerance: float, ground: Array
) -> tuple[list[Rod], float]:
    """Return a body's capsules with more added until its skin is within a tolerance of them, and how far it then is.

    Skin that is in a capsule `beside` the body is left to that. `ground` is on the floor and on the figure's midline.
    """
    rods, bare = list(rods), skin
    for rod, margin in [*product(rods, [tolerance]), *product(beside, [tolerance / 2])]:
        bare = bare[rod.distances(bare) > margin]
    if not len(bare):
        return rods, 0.0
    tips, largest = _outermost(bare), max(rod.radius for rod in rods)
    room = r.dot(_outermost(skin), _DIRECTIONS)[:, 0] + 0.6 * tolerance
    room[_DOWN] = min(room[_DOWN], -ground[2] - 0.2 * tolerance)  # The soles alone carry a figure that stands.
    radii = dict.fromkeys(max(share * largest, 0.6 * tolerance) for share in _RADII)
    wanted = r.dot(tips, _DIRECTIONS)[:, 0]
    while (gap := float((wanted - (reached := _reach(rods))).max())) > tolerance and len(rods) < _MOST:
        tried = [best for radius in radii if (best := _best(tips, reached + tolerance / 2, room, radius, ground[1]))]
        if (most := max((gain for gain, _ in tried), default=0.0)) <= 0:
            break
        rods.append(next(rod for gain, rod in tried if gain > 0.9 * most))  # Thick ones are safer in a collision.
    return rods, gap
