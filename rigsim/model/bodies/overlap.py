"""How deeply shapes overlap each other and the ground."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from math import inf
from typing import NamedTuple

import numpy as np

from rigsim.maths import arrays as r
from rigsim.maths import separating_axes
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.maths.memo import memoised
from rigsim.maths.pose import Pose
from rigsim.maths.separating_axes import Convex
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.shapes import Box, Capsule, Faceted, Hull, Shape, Sheet

_AXES = (g.X, g.Y, g.Z)
_TRIANGLES_AT_ONCE = 512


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


@cache
def unit_cube() -> Hull:
    """Return the cube from −1 to 1. A box is that, scaled."""
    return Hull.read({"points": list(product((-1, 1), repeat=3))})


@dataclass(frozen=True, eq=False)
class Collider:
    """A shape, with the pose of its body's authored frame. Unlike a `Solid`, it is exact for every type."""

    shape: Shape
    pose: Pose

    @cached_property
    def solid(self) -> Solid:
        return solid(self.shape).placed(self.pose)

    @cached_property
    def bounds(self) -> tuple[Vector, Vector]:
        """The corners of a box along the axes. Only that of a turned mesh or height field has room to spare."""
        if isinstance(self.shape, Hull):
            return tuple(self.convex.vertices.min(axis=0).tolist()), tuple(self.convex.vertices.max(axis=0).tolist())
        x, y, z = map(self.solid.reach, _AXES)
        return g.sub(self.solid.center, (x, y, z)), g.add(self.solid.center, (x, y, z))

    @cached_property
    def convex(self) -> Convex:
        """A hull's or a box's faces."""
        if isinstance(self.shape, Hull):
            (origin, turn), polytope, scale = self.pose, self.shape.polytope, (1.0, 1.0, 1.0)
        else:
            (origin, turn, scale, _), polytope = self.solid, unit_cube().polytope
        vertices = r.rotate(turn, polytope.vertices * scale) + origin
        return Convex(vertices, r.rotate(turn, polytope.planes[:, :3]), polytope.edges)

    @property
    def segment(self) -> Array:
        """The ends of a capsule's or a sphere's axis."""
        reach = g.rotate(self.solid.rotation, self.solid.half_size)
        return np.array([g.sub(self.solid.center, reach), g.add(self.solid.center, reach)])

    def shifted(self, shift: Vector) -> "Collider":
        return Collider(self.shape, self.pose._replace(position=g.add(self.pose.position, shift)))


def _sheet_depth(part: Collider, sheet: Sheet, pose: Pose, enough: float) -> float:
    local = Collider(part.shape, Pose(pose.point_inward(part.pose.position), pose.frame_inward(part.pose.rotation)))
    deepest = 0.0
    for corners in sheet.surface.tree.near(*local.bounds, _TRIANGLES_AT_ONCE):
        if radius := local.solid.radius:
            deepest = separating_axes.capsule_in_triangles(local.segment, radius, corners, deepest)
        else:
            deepest = separating_axes.convex_in_triangles(local.convex, corners, deepest)
        if deepest > enough:
            break
    return deepest


def penetration(a: Collider, b: Collider, enough: float = inf) -> float:
    """Return how deeply two shapes overlap, or no more than 0 if they do not. The search may end past `enough`.

    In a mesh or a height field, it is the most that any one triangle is crossed by. Two of those never collide.
    """
    if isinstance(b.shape, Sheet):
        return 0.0 if isinstance(a.shape, Sheet) else _sheet_depth(a, b.shape, b.pose, enough)
    if isinstance(a.shape, Sheet):
        return penetration(b, a, enough)
    if not isinstance(a.shape, Hull) and not isinstance(b.shape, Hull):
        return depth(a.solid, b.solid)
    for rounded, other in ((a, b), (b, a)):
        if rounded.solid.radius:
            return separating_axes.capsule_depth(rounded.segment, rounded.solid.radius, other.convex)
    return separating_axes.convex_depth(a.convex, b.convex)


@memoised
def colliders(body: Body) -> list[Collider]:
    """Return a body's colliding shapes, where the body stands."""
    return [Collider(shape, Pose(body.position, body.rotation)) for shape in body.shapes if body.collide]


_known_penetration = memoised(penetration)


def overlaps(bodies: Sequence[Body]) -> Iterator[tuple[int, int, float]]:
    """Yield the indices of two bodies and the depth in metres, for each pair of their shapes that overlaps."""
    owned = [(index, part) for index, body in enumerate(bodies) for part in colliders(body)]
    low, high = np.array([part.bounds for _, part in owned]).reshape(-1, 2, 3).swapaxes(0, 1)
    for place, (index, part) in enumerate(owned):
        near = ((low[:place] < high[place]) & (high[:place] > low[place])).all(axis=1)
        for other, other_part in (owned[earlier] for earlier in np.flatnonzero(near)):
            if other != index and (amount := _known_penetration(part, other_part)) > 1e-9:
                yield other, index, amount
