"""The phases that all contacts share. A kind adds only its geometry, which is found again in every substep."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Generic, NamedTuple

from rigsim.kernels.constraints.contacts.point import (
    Point,
    Side,
    build_point,
    normal_impulse,
    solve_point,
    solve_restitution,
)
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import Contact, Shape
from rigsim.kernels.data.tuning import HUGE
from rigsim.kernels.dynamics.constraint import STILL, Kind, Velocity, constants, ends, offset_between, parameters_of
from rigsim.kernels.jit.decorators import Entry
from rigsim.kernels.lanes.core import Lanes, lookup, maximum, only_if, rows_at, select
from rigsim.kernels.lanes.records import Field, Layout, Record, Table
from rigsim.kernels.lanes.vectors import ZERO, Quat, Sym3, Vec3, Z

_IMMOVABLE = Side(ZERO, 0.0, Sym3(*[0.0] * 6))


class ManifoldPoint(NamedTuple):
    arm_a: Vec3
    """From A's centre of mass to the nearest point of its surface."""
    distance: Lanes


class Pair(Record):
    normal = Field(Vec3)
    inverse_mass_a = Field(float)
    inverse_inertia_a = Field(Sym3)
    inverse_mass_b = Field(float)
    inverse_inertia_b = Field(Sym3)
    offset = Field(Vec3, "m", "A's centre minus B's, as the frame begins")
    friction = Field(float)
    restitution = Field(float)


class _Batch:
    """A batch in the pool, with its bodies' velocities while a phase works on them."""

    a: Velocity
    b: Velocity

    def __init__(self, kind: ContactKind[Any], w: Arrays, row: int, index_row: int) -> None:
        layout = Layout(w.pool, row)
        self.on_ground, self.ends = kind.on_ground, ends(w, index_row)
        self.pair, self.points = layout.take(Pair), [layout.take(Point) for _ in range(kind.points)]
        self.geometry = layout.take(kind.geometry)

    @property
    def normal(self) -> Vec3:
        return Z if self.on_ground else self.pair.normal

    def sides(self, point: Point) -> tuple[Side, Side]:
        pair = self.pair
        b = _IMMOVABLE if self.on_ground else Side(point.arm_b, pair.inverse_mass_b, pair.inverse_inertia_b)
        return Side(point.arm_a, pair.inverse_mass_a, pair.inverse_inertia_a), b

    def read(self) -> None:
        self.a, self.b = self.ends[0].velocity(), STILL if self.on_ground else self.ends[1].velocity()

    def velocity(self, point: Point) -> Vec3:
        return self.a.at(point.arm_a) - self.b.at(point.arm_b)

    def apply_impulse(self, point: Point, impulse: Vec3) -> None:
        a, b = self.sides(point)
        self.a = self.a.plus_impulse(a.inverse_mass, a.inverse_inertia, impulse, a.arm.cross(impulse))
        self.b = self.b.minus_impulse(b.inverse_mass, b.inverse_inertia, impulse, b.arm.cross(impulse))

    def write(self) -> None:
        self.ends[0].set_velocity(self.a)
        if not self.on_ground:
            self.ends[1].set_velocity(self.b)


class ContactKind(Kind, Generic[Table]):
    geometry: type[Table]
    points = 1
    on_ground = False
    is_contact = True

    def __init__(self) -> None:
        self.words = Pair.size + self.points * Point.size + self.geometry.size

    @abstractmethod
    def load_geometry(self, geometry: Table, a: Shape, b: Shape, contact: Contact) -> None:
        """Fill in what the frame needs to know of the two shapes."""

    @abstractmethod
    def manifold(self, geometry: Table, offset: Vec3, turn_a: Quat, turn_b: Quat) -> tuple[Vec3, list[ManifoldPoint]]:
        """Return the normal and each point, with A's centre at `offset` from B's."""

    def phases(self, has_restitution: bool) -> list[Entry]:
        return [
            *super().phases(has_restitution),
            *([self.record_approach, self.apply_restitution] if has_restitution else []),
        ]

    def load(self, w: Arrays, row: int, index_row: int) -> None:
        batch, records = _Batch(self, w, row, index_row), rows_at(w.indices, index_row)
        contact = Contact.gather(w.contacts, records)
        a, b = (Shape.gather(w.shapes, lookup(w.contacts, end, records)) for end in ("shape_a", "shape_b"))
        self.load_geometry(batch.geometry, a, b, contact)
        batch.pair.offset = offset_between(batch.ends[0].start(), batch.ends[1].start())
        body = lookup(w.shapes, "body", lookup(w.contacts, "shape_a", records))
        surface = parameters_of(w, body) if self.on_ground else b
        batch.pair.friction = a.root_friction * surface.root_friction
        batch.pair.restitution = maximum(a.restitution, surface.restitution)
        warm_starts = (contact.impulse, contact.friction), (contact.second_impulse, contact.second_friction)
        for point, (impulse, friction) in zip(batch.points, warm_starts, strict=False):
            point.impulse, point.friction = impulse, friction
            point.total = point.approach = point.restitution_impulse = 0.0

    def _locate(self, batch: _Batch) -> list[Lanes]:
        """Set the normal and the arms, and return each point's distance."""
        a = batch.ends[0].pose()
        if self.on_ground:
            offset, turn_b = batch.pair.offset + a.shift, a.rotation
        else:
            b = batch.ends[1].pose()
            offset, turn_b = batch.pair.offset + (a.shift - b.shift), b.rotation
        normal, manifold = self.manifold(batch.geometry, offset, a.rotation, turn_b)
        for point, found in zip(batch.points, manifold, strict=True):
            point.arm_a = found.arm_a
            if not self.on_ground:
                batch.pair.normal, point.arm_b = normal, offset + found.arm_a
        return [found.distance for found in manifold]

    def prepare(self, w: Arrays, row: int, index_row: int) -> None:
        batch = _Batch(self, w, row, index_row)
        distances, pair, a = self._locate(batch), batch.pair, batch.ends[0].inertia()
        pair.inverse_mass_a, pair.inverse_inertia_a = a.inverse_mass, a.inverse
        if not self.on_ground:
            b = batch.ends[1].inertia()
            pair.inverse_mass_b, pair.inverse_inertia_b = b.inverse_mass, b.inverse
        for point, distance in zip(batch.points, distances, strict=True):
            build_point(point, *batch.sides(point), batch.normal, distance, constants(w).substep_rate)

        def warm_start() -> None:
            batch.read()
            for point in batch.points:
                friction = point.friction.without(batch.normal)
                point.friction = select(point.impulse > 0.0, friction, ZERO)
                batch.apply_impulse(point, batch.normal * point.impulse + friction)
            batch.write()

        only_if(maximum(batch.points[0].impulse, batch.points[-1].impulse) > 0.0, warm_start)

    def _iterate(self, batch: _Batch, least: list[Lanes]) -> None:
        batch.read()
        normal, points = batch.normal, batch.points
        wanted = [
            normal_impulse(p, batch.velocity(p).dot(normal), v) + p.impulse for p, v in zip(points, least, strict=True)
        ]

        def solve() -> None:
            for point, speed in zip(points, least, strict=True):
                velocity = batch.velocity(point)
                impulse = normal_impulse(point, velocity.dot(normal), speed)
                batch.apply_impulse(point, solve_point(point, normal, velocity, impulse, batch.pair.friction))
            batch.write()

        only_if(maximum(wanted[0], wanted[-1]) > 0.0, solve)

    def solve(self, w: Arrays, row: int, index_row: int) -> None:
        batch = _Batch(self, w, row, index_row)
        self._iterate(batch, [point.bias_speed for point in batch.points])

    def relax(self, w: Arrays, row: int, index_row: int) -> None:
        batch = _Batch(self, w, row, index_row)
        touching = [(point.impulse > 0.0) | (point.relax_speed >= 0.0) for point in batch.points]

        def relax_touching() -> None:
            """A point that is open and has not pushed can wait for the next substep."""
            self._iterate(
                batch, [select(on, p.relax_speed, -HUGE) for on, p in zip(touching, batch.points, strict=True)]
            )
            for point in batch.points:
                point.total = point.total + point.impulse

        only_if(touching[0] | touching[-1], relax_touching)

    def record_approach(self, w: Arrays, row: int, index_row: int) -> None:
        """Every substep, first: note how fast the points that have not touched yet are closing."""
        batch = _Batch(self, w, row, index_row)
        self._locate(batch)
        batch.read()
        for point in batch.points:
            point.approach = select(point.total > 0.0, point.approach, batch.velocity(point).dot(batch.normal))

    def apply_restitution(self, w: Arrays, row: int, index_row: int) -> None:
        """After the last substep: one iteration of restitution."""
        batch = _Batch(self, w, row, index_row)
        batch.read()
        for point in batch.points:
            closing = batch.velocity(point).dot(batch.normal)
            batch.apply_impulse(point, batch.normal * solve_restitution(point, closing, batch.pair.restitution))
        batch.write()

    def store(self, w: Arrays, row: int, index_row: int) -> None:
        first, *others = _Batch(self, w, row, index_row).points
        records = rows_at(w.indices, index_row)
        contact = Contact.gather(w.contacts, records)
        contact.impulse, contact.friction, contact.total = (
            first.impulse,
            first.friction,
            first.total + first.restitution_impulse,
        )
        for second in others:
            contact.second_impulse, contact.second_friction = second.impulse, second.friction
            contact.total = contact.total + (second.total + second.restitution_impulse)
        contact.scatter(w.contacts, records, blocks=2)
