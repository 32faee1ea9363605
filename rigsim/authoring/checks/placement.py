"""Characters and props that start inside the ground or inside each other."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from math import ceil

import numpy as np

from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.overlap import depth, solid

DEPTH = 0.005000001  # m
_AXES = (g.X, g.Y, g.Z)
_WAYS = (*_AXES, g.scale(g.X, -1), g.scale(g.Y, -1))
Excused = Collection[frozenset[str]]


class Unit:
    """The colliding shapes of a character or a prop, where it starts, each with its bounding box."""

    def __init__(
        self, bodies: Mapping[str, Body], poses: Mapping[str, Pose], position: Vector, location: Location
    ) -> None:
        self.position, self.location = position, location.at("position")
        owned = [(name, shape) for name, body in bodies.items() if body.collide for shape in body.shapes]
        self.names = [name for name, _ in owned]
        self.dynamic = [bodies[name].motion == "dynamic" for name in self.names]
        self.parts = [solid(shape).placed(poses[name]) for name, shape in owned]
        centers = np.array([part.center for part in self.parts]).reshape(-1, 3)
        reaches = np.array([[part.reach(axis) for axis in _AXES] for part in self.parts]).reshape(-1, 3)
        self.low, self.high = centers - reaches, centers + reaches

    def deepest(self, other: "Unit", excused: Excused, shift: Vector = g.ZERO) -> tuple[float, str, str]:
        """Return the worst overlap with another unit, were this one shifted, and the two bodies' names."""
        near = ((self.low[:, None] + shift < other.high) & (self.high[:, None] + shift > other.low)).all(axis=2)
        worst = (0.0, "", "")
        for own, theirs in np.argwhere(near):
            names, part = (self.names[own], other.names[theirs]), self.parts[own]
            if (self.dynamic[own] or other.dynamic[theirs]) and frozenset(names) not in excused:
                moved = part._replace(center=g.add(part.center, shift))
                worst = max(worst, (depth(moved, other.parts[theirs]), *names))
        return worst

    def way_out(self, other: "Unit", excused: Excused) -> Vector:
        """Return a short shift along one axis, never downwards, that parts the two."""
        ahead, back = other.high.max(axis=0) - self.low.min(axis=0), self.high.max(axis=0) - other.low.min(axis=0)
        ways = zip(ahead.tolist() + back.tolist()[:2], _WAYS, strict=True)
        (clear, direction), stuck = min(ways), 0.0
        for _ in range(8):
            middle = (stuck + clear) / 2
            is_stuck = self.deepest(other, excused, g.scale(direction, middle))[0] > 0
            stuck, clear = (middle, clear) if is_stuck else (stuck, middle)
        return g.scale(direction, _whole_millimetres(clear))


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
            amount, own, theirs = unit.deepest(units[earlier], excused)
            if amount > DEPTH:
                moved = g.add(unit.position, unit.way_out(units[earlier], excused))
                message = f"{own} starts {1000 * amount:.0f} mm inside {theirs}."
                yield unit.location.finding("overlap", message, amount, "m", moved)
                break
