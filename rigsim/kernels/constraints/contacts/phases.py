"""The phases that all contacts share. A kind adds only its geometry, which is found again in every substep."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Generic, NamedTuple

from rigsim.kernels.constraints.contacts.point import (
    Point,
    Side,
    build_point,
    normal_impulse,
    solve_bounce,
    solve_point,
)
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import Contact, Shape
from rigsim.kernels.dynamics.constraint import STILL, Kind, Moving, constants, ends, offset_between, realms_of
from rigsim.kernels.dynamics.integration import HUGE
from rigsim.kernels.jit.decorators import Entry
from rigsim.kernels.lanes.core import Lanes, lookup, maximum, only_if, rows_at, select
from rigsim.kernels.lanes.records import Layout, Table, Word, Words
from rigsim.kernels.lanes.vectors import ZERO, Quat, Sym3, Vec3, Z

_IMMOVABLE = Side(ZERO, 0.0, Sym3(*[0.0] * 6))


class Touch(NamedTuple):
    arm_a: Vec3
    """From A's centre of mass to the nearest point of its surface."""
    distance: Lanes


class Pair(Words):
    normal = Word(Vec3)
    inverse_mass_a = Word(float)
    inverse_inertia_a = Word(Sym3)
    inverse_mass_b = Word(float)
    inverse_inertia_b = Word(Sym3)
    offset = Word(Vec3, "m", "A's centre minus B's, as the frame begins")
    friction = Word(float)
    restitution = Word(float)


class _Batch:
    """A batch in the pool, with its bodies' velocities while a phase works on them."""

    a: Moving
    b: Moving

    def __init__(self, kind: ContactKind[Any], w: Arrays, row: int, link: int) -> None:
        layout = Layout(w.pool, row)
        self.on_ground, self.ends = kind.on_ground, ends(w, link)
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
        self.a, self.b = self.ends[0].moving(), STILL if self.on_ground else self.ends[1].moving()

    def velocity(self, point: Point) -> Vec3:
        return self.a.at(point.arm_a) - self.b.at(point.arm_b)

    def push(self, point: Point, impulse: Vec3) -> None:
        a, b = self.sides(point)
        self.a = self.a.pushed(a.inverse_mass, a.inverse_inertia, impulse, a.arm.cross(impulse))
        self.b = self.b.pulled(b.inverse_mass, b.inverse_inertia, impulse, b.arm.cross(impulse))

    def write(self) -> None:
        self.ends[0].move(self.a)
        if not self.on_ground:
            self.ends[1].move(self.b)


class ContactKind(Kind, Generic[Table]):
    geometry: type[Table]
    points = 1
    on_ground = False

    def __init__(self) -> None:
        self.words = Pair.size + self.points * Point.size + self.geometry.size

    @abstractmethod
    def describe(self, geometry: Table, a: Shape, b: Shape, contact: Contact) -> None:
        """Fill in what the frame needs to know of the two shapes."""

    @abstractmethod
    def touch(self, geometry: Table, offset: Vec3, turn_a: Quat, turn_b: Quat) -> tuple[Vec3, list[Touch]]:
        """Return the normal and each point, with A's centre at `offset` from B's."""

    def phases(self, bounces: bool) -> list[Entry]:
        return [*super().phases(bounces), *([self.watch, self.bounce] if bounces else [])]

    def load(self, w: Arrays, row: int, link: int) -> None:
        batch, records = _Batch(self, w, row, link), rows_at(w.links, link)
        contact = Contact.gather(w.contacts, records)
        a, b = (Shape.gather(w.shapes, lookup(w.contacts, end, records)) for end in ("shape_a", "shape_b"))
        self.describe(batch.geometry, a, b, contact)
        batch.pair.offset = offset_between(batch.ends[0].start(), batch.ends[1].start())
        body = lookup(w.shapes, "body", lookup(w.contacts, "shape_a", records))
        surface = realms_of(w, body) if self.on_ground else b
        batch.pair.friction = a.root_friction * surface.root_friction
        batch.pair.restitution = maximum(a.restitution, surface.restitution)
        carried = (contact.impulse, contact.friction), (contact.second_impulse, contact.second_friction)
        for point, (impulse, friction) in zip(batch.points, carried, strict=False):
            point.impulse, point.friction = impulse, friction
            point.total = point.approach = point.bounce = 0.0

    def _locate(self, batch: _Batch) -> list[Lanes]:
        """Set the normal and the arms, and return each point's distance."""
        a = batch.ends[0].pose()
        if self.on_ground:
            offset, turn_b = batch.pair.offset + a.shift, a.rotation
        else:
            b = batch.ends[1].pose()
            offset, turn_b = batch.pair.offset + (a.shift - b.shift), b.rotation
        normal, touches = self.touch(batch.geometry, offset, a.rotation, turn_b)
        for point, touch in zip(batch.points, touches, strict=True):
            point.arm_a = touch.arm_a
            if not self.on_ground:
                batch.pair.normal, point.arm_b = normal, offset + touch.arm_a
        return [touch.distance for touch in touches]

    def prepare(self, w: Arrays, row: int, link: int) -> None:
        batch = _Batch(self, w, row, link)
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
                batch.push(point, batch.normal * point.impulse + friction)
            batch.write()

        only_if(maximum(batch.points[0].impulse, batch.points[-1].impulse) > 0.0, warm_start)

    def _sweep(self, batch: _Batch, least: list[Lanes]) -> None:
        batch.read()
        normal, points = batch.normal, batch.points
        wanted = [
            normal_impulse(p, batch.velocity(p).dot(normal), v) + p.impulse for p, v in zip(points, least, strict=True)
        ]

        def solve() -> None:
            for point, speed in zip(points, least, strict=True):
                velocity = batch.velocity(point)
                impulse = normal_impulse(point, velocity.dot(normal), speed)
                batch.push(point, solve_point(point, normal, velocity, impulse, batch.pair.friction))
            batch.write()

        only_if(maximum(wanted[0], wanted[-1]) > 0.0, solve)

    def solve(self, w: Arrays, row: int, link: int) -> None:
        batch = _Batch(self, w, row, link)
        self._sweep(batch, [point.push for point in batch.points])

    def relax(self, w: Arrays, row: int, link: int) -> None:
        batch = _Batch(self, w, row, link)
        touching = [(point.impulse > 0.0) | (point.allowed >= 0.0) for point in batch.points]

        def relax_touching() -> None:
            """A point that is open and has not pushed can wait for the next substep."""
            self._sweep(batch, [select(on, p.allowed, -HUGE) for on, p in zip(touching, batch.points, strict=True)])
            for point in batch.points:
                point.total = point.total + point.impulse

        only_if(touching[0] | touching[-1], relax_touching)

    def watch(self, w: Arrays, row: int, link: int) -> None:
        """Every substep, first: note how fast the points that have not touched yet are closing."""
        batch = _Batch(self, w, row, link)
        self._locate(batch)
        batch.read()
        for point in batch.points:
            point.approach = select(point.total > 0.0, point.approach, batch.velocity(point).dot(batch.normal))

    def bounce(self, w: Arrays, row: int, link: int) -> None:
        """After the last substep: one sweep of restitution."""
        batch = _Batch(self, w, row, link)
        batch.read()
        for point in batch.points:
            closing = batch.velocity(point).dot(batch.normal)
            batch.push(point, batch.normal * solve_bounce(point, closing, batch.pair.restitution))
        batch.write()

    def store(self, w: Arrays, row: int, link: int) -> None:
        first, *others = _Batch(self, w, row, link).points
        records = rows_at(w.links, link)
        contact = Contact.gather(w.contacts, records)
        contact.impulse, contact.friction, contact.total = first.impulse, first.friction, first.total + first.bounce
        for second in others:
            contact.second_impulse, contact.second_friction = second.impulse, second.friction
            contact.total = contact.total + (second.total + second.bounce)
        contact.scatter(w.contacts, records, blocks=2)
