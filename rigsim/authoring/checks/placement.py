"""Characters and props that start inside the ground, inside each other, or across a level's face."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.documents import bounds
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.overlap import Collider, penetration
from rigsim.model.bodies.shapes import Capsule, Sheet

DEPTH = 0.005000001  # m
_WAYS = (g.Z, g.X, g.Y, g.scale(g.X, -1), g.scale(g.Y, -1), g.scale(g.Z, -1))
_GROWTH = 1.5
Excused = Collection[frozenset[str]]


class _Overlap(NamedTuple):
    depth: float
    own: str
    theirs: str
    is_across: bool


class Unit:
    """The colliding shapes of a character or a prop, where it starts, each with its bounding box."""

    def __init__(
        self, bodies: Mapping[str, Body], poses: Mapping[str, Pose], position: Vector, location: Location
    ) -> None:
        self.position, self.location = position, location.at("position")
        owned = [(name, shape) for name, body in bodies.items() if body.collide for shape in body.shapes]
        self.names = [name for name, _ in owned]
        self.dynamic = [bodies[name].motion == "dynamic" for name in self.names]
        self.parts = [Collider(shape, poses[name]) for name, shape in owned]
        self.sheets = [part for part in self.parts if isinstance(part.shape, Sheet)]
        self.low, self.high = np.array([part.bounds for part in self.parts]).reshape(-1, 2, 3).swapaxes(0, 1)

    def _depths(self, other: "Unit", excused: Excused, shift: Vector, enough: float) -> Iterator[_Overlap]:
        near = ((self.low[:, None] + shift < other.high) & (self.high[:, None] + shift > other.low)).all(axis=2)
        for own, theirs in np.argwhere(near):
            names, part = (self.names[own], other.names[theirs]), other.parts[theirs]
            if (self.dynamic[own] or other.dynamic[theirs]) and frozenset(names) not in excused:
                moved = self.parts[own].shifted(shift)
                yield _Overlap(penetration(moved, part, enough), *names, isinstance(part.shape, Sheet))

    def deepest(self, other: "Unit", excused: Excused) -> _Overlap:
        return max(self._depths(other, excused, g.ZERO, inf), default=_Overlap(0.0, "", "", False))

    def way_out(self, other: "Unit", excused: Excused, depth: float) -> Vector:
        """Return a short shift along one axis that parts the two. It is downwards only from a level's ceiling."""

        def is_stuck(direction: Vector, length: float) -> bool:
            return any(found.depth > 0 for found in self._depths(other, excused, g.scale(direction, length), 0.0))

        ahead, back = other.high.max(axis=0) - self.low.min(axis=0), self.high.max(axis=0) - other.low.min(axis=0)
        ways = zip(ahead[[2, 0, 1]].tolist() + back[:2].tolist(), _WAYS[:-1], strict=True)
        (clear, direction), stuck = min(ways), 0.0
        length, farthest = depth, clear + 2 * float((self.high.max(axis=0) - self.low.min(axis=0)).max())
        while other.sheets and length < farthest:  # A level has room inside it: seek the nearest that has a floor.
            length *= _GROWTH
            free = (way for way in _WAYS if not is_stuck(way, length))
            if found := next((way for way in free if self._is_over(other, g.scale(way, length))), None):
                clear, direction, stuck = length, found, length / _GROWTH * is_stuck(found, length / _GROWTH)
                break
        for _ in range(8):
            middle = (stuck + clear) / 2
            stuck, clear = (middle, clear) if is_stuck(direction, middle) else (stuck, middle)
        return g.scale(direction, _whole_millimetres(clear))

    def _is_over(self, other: "Unit", shift: Vector) -> bool:
        """Say whether, were this one shifted, a mesh or a height field of the other would be below its middle."""
        middle = g.add(tuple(((self.low.min(axis=0) + self.high.max(axis=0)) / 2).tolist()), shift)
        drop = min(max(middle[2] - float(other.low[:, 2].min()), 0.0), bounds.DISTANCE)
        plumb_line = Collider(Capsule(start=g.ZERO, end=(0, 0, -drop), radius=bounds.SIZE[0]), Pose(middle))
        return any(penetration(plumb_line, sheet, 0.0) > 0 for sheet in other.sheets)


def _whole_millimetres(length: float) -> float:
    return ceil(1000 * length - 1e-6) / 1000


def check_ground(unit: Unit) -> Iterator[Finding]:
    depths = zip((-unit.low[:, 2]).tolist(), unit.names, unit.dynamic, strict=True)
    sunk, name = max(((amount, name) for amount, name, dynamic in depths if dynamic), default=(0.0, ""))
    if sunk > DEPTH:
        raised = g.add(unit.position, (0.0, 0.0, _whole_millimetres(sunk)))
        message = f"{name} starts {1000 * sunk:.0f} mm inside the ground."
        yield unit.location.finding("inside-ground", message, sunk, "m", raised)


def check_crowding(units: Sequence[Unit], excused: Excused) -> Iterator[Finding]:
    """Find each character or body that starts inside a static body or an earlier one."""
    units = sorted((unit for unit in units if unit.parts), key=lambda unit: any(unit.dynamic))
    low = np.array([unit.low.min(axis=0) for unit in units])
    high = np.array([unit.high.max(axis=0) for unit in units])
    for index, unit in enumerate(units):
        if not any(unit.dynamic):
            continue
        for earlier in np.flatnonzero(((low[:index] < high[index]) & (high[:index] > low[index])).all(axis=1)):
            amount, own, theirs, is_across = unit.deepest(units[earlier], excused)
            if amount > DEPTH:
                moved = g.add(unit.position, unit.way_out(units[earlier], excused, amount))
                message = (
                    f"{own} starts {1000 * amount:.0f} mm {'across a face of' if is_across else 'inside'} {theirs}."
                )
                yield unit.location.finding("overlap", message, amount, "m", moved)
                break
