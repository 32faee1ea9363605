"""Capsules for bones, fitted to the skin where there is one."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_CELLS = np.array(list(product((np.arange(14) + 0.5) / 14, repeat=3)))


class Rod(NamedTuple):
    """A capsule in the rig's axes and the file's units."""

    start: Array
    end: Array
    radius: float

    def distances(self, points: Array) -> Array:
        """Return how far outside it each point is."""
        return np.asarray(r.from_segment(points - self.start, self.end - self.start)[:, 0] - self.radius)


def mirrored(point: Array, middle: float) -> Array:
    """Return a point's image on the other side of the figure, whose midline has the given Y."""
    return np.array([point[0], 2 * middle - point[1], point[2]])


def box_round(rods: Sequence[Rod]) -> tuple[Array, Array]:
    low = np.min([np.minimum(rod.start, rod.end) - rod.radius for rod in rods], axis=0)
    return low, np.max([np.maximum(rod.start, rod.end) + rod.radius for rod in rods], axis=0)


def volumes(rods: Mapping[str, Sequence[Rod]]) -> dict[str, float]:
    """Return the space that each body fills. Where bodies overlap, they share it."""
    boxes, found = {body: box_round(own) for body, own in rods.items()}, {}

    def holds(body: str, points: Array) -> Array:
        return np.asarray(np.min([rod.distances(points) for rod in rods[body]], axis=0) <= 0)

    for body, (low, high) in boxes.items():
        cells = low + _CELLS * (high - low)
        cells = cells[holds(body, cells)]
        near = [other for other, (start, end) in boxes.items() if (start <= high).all() and (low <= end).all()]
        sharers = np.sum([holds(other, cells) for other in near], axis=0)
        x, y, z = (high - low).tolist()
        found[body] = x * y * z * float(np.cumsum(np.append(1 / sharers, 0.1))[-1]) / len(_CELLS)
    return found


def bounds(points: Array) -> tuple[Array, Array]:
    """Return the corners of the box round some points, leaving out strays."""
    low, high = np.percentile(points, (2, 98), axis=0)
    return low, high


def fitted(points: Array, direction: Array, reaching: tuple[Array, Array] | None = None) -> Rod:
    """Return a capsule along a direction that is as thick as the points lie, and as long, or else `reaching` two."""
    frame = r.between(r.X, direction)
    low, high = bounds(points := r.rotate(r.inverse(frame), points))
    middle, half = (low + high) / 2, (high - low) / 2
    usual = np.median(r.length(r.without(points - middle, r.X)))  # A hat's brim does not widen a head.
    radius = float(max(min(0.97 * (half[1] + half[2]) / 2, 1.15 * usual), 0.05 * half[0]))
    ends = middle[0] + max(half[0] - radius, 0.0) * np.array([-1, 1])
    if reaching is not None:
        ends = r.dot(np.array(reaching), r.unit(direction))[:, 0]
    start, end = (r.rotate(frame, (along, middle[1], middle[2])) for along in ends)
    return Rod(start, end, radius)
