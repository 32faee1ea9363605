"""How deeply shapes overlap each other and the ground."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rigsim.maths import tuples as g
from rigsim.maths.memo import memoised
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.shapes import Box, Capsule, Faceted, Shape

_AXES = (g.X, g.Y, g.Z)


class Solid(NamedTuple):
    """Any shape as a box with rounded edges. A capsule lies along its X; a box has no radius."""

    center: Vector
    rotation: Quaternion
    half_size: Vector
    radius: float

    def placed(self, pose: Pose) -> "Solid":
        return self._replace(center=pose.point_outward(self.center), rotation=pose.frame_outward(self.rotation))

    def axes(self) -> list[Vector]:
        return [g.rotate(self.rotation, axis) for axis in _AXES]

    def reach(self, direction: Vector) -> float:
        """Return how far the surface extends from the centre along a unit vector."""
        x, y, z = g.rotate(g.conjugate(self.rotation), direction)
        return g.dot((abs(x), abs(y), abs(z)), self.half_size) + self.radius

    def distance(self, point: Vector) -> float:
        """Return the distance from the surface to a point, negative inside."""
        local = Pose(self.center, self.rotation).point_inward(point)
        beyond = [abs(place) - half for place, half in zip(local, self.half_size, strict=True)]
        return g.norm(tuple(max(part, 0.0) for part in beyond)) + min(max(beyond), 0.0) - self.radius


def solid(shape: Shape) -> Solid:
    """Return a shape as a solid. For a hull, a mesh or a height field, that is the box round it."""
    if isinstance(shape, Faceted):
        low, high = shape.surface.bounds
        return Solid(g.scale(g.add(low, high), 0.5), g.IDENTITY, g.scale(g.sub(high, low), 0.5), 0.0)
    if isinstance(shape, Box):
        return Solid(shape.center, shape.rotation, g.scale(shape.size, 0.5), 0.0)
    if not isinstance(shape, Capsule):
        return Solid(shape.center, g.IDENTITY, g.ZERO, shape.radius)
    span = g.sub(shape.end, shape.start)
    length = g.norm(span)
    rotation = g.between(g.X, g.unit(span), g.Y) if length > 1e-12 else g.IDENTITY
    return Solid(g.scale(g.add(shape.start, shape.end), 0.5), rotation, (length / 2, 0.0, 0.0), shape.radius)


def solids(body: Body) -> list[Solid]:
    """Return a body's colliding shapes, where the body stands."""
    return [solid(shape).placed(Pose(body.position, body.rotation)) for shape in body.shapes if body.collide]


def _clamped(value: float, half: float) -> float:
    return min(max(value, -half), half)


def depth(a: Solid, b: Solid) -> float:
    """Return how deeply two solids overlap; it is negative if they do not."""
    between = g.sub(a.center, b.center)
    if a.radius == b.radius == 0.0:  # two boxes: the least overlap along any separating axis
        crossed = [g.cross(p, q) for p in a.axes() for q in b.axes()]
        axes = a.axes() + b.axes() + [g.unit(axis) for axis in crossed if g.norm(axis) > 1e-6]
        return min(a.reach(axis) + b.reach(axis) - abs(g.dot(axis, between)) for axis in axes)
    if a.radius == 0.0:
        return depth(b, a)
    axis, half = g.rotate(a.rotation, g.X), a.half_size[0]

    def inside(along: float) -> float:
        return a.radius - b.distance(g.add(a.center, g.scale(axis, along)))

    if b.radius > 0.0:
        other = g.rotate(b.rotation, g.X)
        cosine, on_a, on_b = g.dot(axis, other), g.dot(axis, between), g.dot(other, between)
        along = _clamped((cosine * on_b - on_a) / max(1.0 - cosine * cosine, 1e-12), half)
        return inside(_clamped(cosine * _clamped(cosine * along + on_b, b.half_size[0]) - on_a, half))
    low, high = -half, half
    for _ in range(40):  # the distance to a box is convex along a line
        left, right = low + (high - low) / 3, high - (high - low) / 3
        low, high = (low, right) if inside(left) > inside(right) else (left, high)
    return inside(low)


@memoised
def _bounded(body: Body) -> list[tuple[Solid, list[float]]]:
    return [(part, [part.reach(axis) for axis in _AXES]) for part in solids(body)]


_known_depth = memoised(depth)


def overlaps(bodies: Sequence[Body]) -> Iterator[tuple[int, int, float]]:
    """Yield the indices of two bodies and the depth in metres, for each pair of their shapes that overlaps."""
    owned = [(index, *bounded) for index, body in enumerate(bodies) for bounded in _bounded(body)]
    centers = np.array([part.center for _, part, _ in owned]).reshape(-1, 3)
    reaches = np.array([reach for _, _, reach in owned]).reshape(-1, 3)
    for place, (index, part, _) in enumerate(owned):
        near = (abs(centers[:place] - centers[place]) < reaches[:place] + reaches[place]).all(axis=1)
        for other, other_part, _ in (owned[earlier] for earlier in np.flatnonzero(near)):
            if other != index and (amount := _known_depth(part, other_part)) > 1e-9:
                yield other, index, amount
