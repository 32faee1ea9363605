"""The phases that all contacts share. A kind adds only its geometry, which is found again in every substep."""

from __future__ import annotations

from abc import abstractmethod
from functools import reduce
from typing import Any, Generic, NamedTuple

from rigsim.kernels.constraints.contacts.point import (
    Point,
    Side,
    build_masses,
    build_open,
    build_point,
    let_go,
    normal_impulse,
    solve_point,
    solve_restitution,
)
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.control import ContactError
from rigsim.kernels.data.tables import Contact, Shape
from rigsim.kernels.data.tuning import CURVED_CONTACT_TURN, HUGE, PARTING_SPEED
from rigsim.kernels.dynamics.constraint import (
    STILL,
    Kind,
    Velocity,
    constants,
    contact_fade,
    ends,
    offset_between,
    parameters_of,
)
from rigsim.kernels.dynamics.rescaling import warm_start_scale
from rigsim.kernels.jit.decorators import Entry
from rigsim.kernels.lanes.core import (
    Lanes,
    Mask,
    Rows,
    lookup,
    maximum,
    minimum,
    only_if,
    reciprocal,
    rows_at,
    select,
    select_lazily,
)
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
    radius_a = Field(float, "m", "of the shape; 0 for a box")
    radius_b = Field(float)
    cap = Field(float, "N·s", "on each point's normal impulse")
    has_masses = Field(float, "", "1 once they are found in this substep; most batches that are apart never need them")


class _Batch:
    """A batch in the pool, with its bodies' velocities while a phase works on them."""

    a: Velocity
    b: Velocity

    def __init__(self, kind: ContactKind[Any], w: Arrays, row: int, index_row: int) -> None:
        layout = Layout(w.pool, row)
        self.on_ground, self.is_fixed, self.ends = kind.on_ground, kind.is_fixed, ends(w, index_row)
        self.pair, self.points = layout.take(Pair), [layout.take(Point) for _ in range(kind.points)]
        self.geometry = layout.take(kind.geometry)

    @property
    def normal(self) -> Vec3:
        return Z if self.on_ground else self.pair.normal

    def sides(self, point: Point) -> tuple[Side, Side]:
        pair = self.pair
        b = _IMMOVABLE if self.is_fixed else Side(point.arm_b, pair.inverse_mass_b, pair.inverse_inertia_b)
        return Side(point.arm_a, pair.inverse_mass_a, pair.inverse_inertia_a), b

    def read_masses(self) -> None:
        pair, a = self.pair, self.ends[0].inertia()
        pair.inverse_mass_a, pair.inverse_inertia_a, pair.has_masses = a.inverse_mass, a.inverse, 1.0
        if not self.is_fixed:
            b = self.ends[1].inertia()
            pair.inverse_mass_b, pair.inverse_inertia_b = b.inverse_mass, b.inverse

    def find_masses(self) -> None:
        self.read_masses()
        for point in self.points:
            build_masses(point, *self.sides(point), self.normal)

    def read(self) -> None:
        self.a, self.b = self.ends[0].velocity(), STILL if self.is_fixed else self.ends[1].velocity()

    def velocity(self, point: Point) -> Vec3:
        return self.a.at(point.arm_a) - self.b.at(point.arm_b)

    def apply_impulse(self, point: Point, impulse: Vec3) -> None:
        a, b = self.sides(point)
        self.a = self.a.plus_impulse(a.inverse_mass, a.inverse_inertia, impulse, a.arm.cross(impulse))
        self.b = self.b.minus_impulse(b.inverse_mass, b.inverse_inertia, impulse, b.arm.cross(impulse))

    def follow_curves(self, pushing: list[Mask], substep: Lanes) -> None:
        """Allow for a pushing point's going round its body, as a joint does. Otherwise a spinning body gains energy."""
        pair, normal = self.pair, self.normal
        spins = maximum(self.a.spin.dot(self.a.spin), self.b.spin.dot(self.b.spin))
        is_fast = spins * (substep * substep) > CURVED_CONTACT_TURN * CURVED_CONTACT_TURN

        def follow() -> None:
            for point, pushes in zip(self.points, pushing, strict=True):
                bend = self.a.bend(point.arm_a.plus_scaled(normal, pair.radius_a), substep, contact_fade)
                if not self.is_fixed:
                    bend = bend - self.b.bend(point.arm_b.plus_scaled(normal, -pair.radius_b), substep, contact_fade)
                speed = select(is_fast & pushes, bend.dot(normal), 0.0)
                point.bias_speed, point.relax_speed = point.bias_speed - speed, point.relax_speed - speed

        only_if(is_fast, follow)

    def write(self) -> None:
        self.ends[0].set_velocity(self.a)
        if not self.is_fixed:
            self.ends[1].set_velocity(self.b)


class ContactKind(Kind, Generic[Table]):
    geometry: type[Table]
    points = 1
    is_fixed = False
    """Whether B never moves, and so is never read."""
    on_ground = False
    keeps_place = False
    """Whether a contact ends the frame with its arm from A in `point`, its normal in `direction`, and its depth in
    `extent`. The others' can be found again from their records."""
    is_contact = True

    def __init__(self) -> None:
        self.words = Pair.size + self.points * Point.size + self.geometry.size

    @abstractmethod
    def load_geometry(self, geometry: Table, a: Shape, b: Shape, contact: Contact) -> None:
        """Fill in what the frame needs to know of the two shapes."""

    def load_found_geometry(self, geometry: Table, w: Arrays, records: Rows) -> None:
        """Fill in whatever the narrow phase left elsewhere."""

    @abstractmethod
    def manifold(self, geometry: Table, offset: Vec3, turn_a: Quat, turn_b: Quat) -> tuple[Vec3, list[ManifoldPoint]]:
        """Return the normal and each point, with A's centre at `offset` from B's."""

    def phases(self, options: Any) -> list[Entry | None]:
        bouncing = [self.record_approach, self.apply_restitution] if options.has_restitution else []
        return [*super().phases(options), *bouncing]

    def load(self, w: Arrays, row: int, index_row: int) -> None:
        batch, records = _Batch(self, w, row, index_row), rows_at(w.indices, index_row)
        contact = Contact.gather(w.contacts, records)
        a, b = (Shape.gather(w.shapes, lookup(w.contacts, end, records)) for end in ("shape_a", "shape_b"))
        self.load_geometry(batch.geometry, a, b, contact)
        self.load_found_geometry(batch.geometry, w, records)
        is_local = self.is_fixed and not self.on_ground
        batch.pair.offset = ZERO if is_local else offset_between(batch.ends[0].start(), batch.ends[1].start())
        body = lookup(w.shapes, "body", lookup(w.contacts, "shape_a", records))
        surface = parameters_of(w, body) if self.on_ground else b
        batch.pair.radius_a, batch.pair.radius_b = a.radius, b.radius
        batch.pair.friction = a.root_friction * surface.root_friction
        batch.pair.restitution = maximum(a.restitution, surface.restitution)
        warm_starts = (contact.impulse, contact.friction), (contact.second_impulse, contact.second_friction)
        scale = warm_start_scale(contact.substep, constants(w))
        batch.pair.cap = cap = contact.force_cap * constants(w).substep
        for point, (impulse, friction) in zip(batch.points, warm_starts, strict=False):
            kept = minimum(scale, cap / maximum(impulse, 1e-10))
            point.impulse, point.friction = impulse * kept, friction * kept
            point.shed = point.peak = point.total = point.approach = point.restitution_impulse = 0.0

    def _locate(self, batch: _Batch) -> list[Lanes]:
        """Set the normal and the arms, and return each point's distance."""
        a = batch.ends[0].pose()
        if self.is_fixed:
            offset, turn_b = batch.pair.offset + a.shift, a.rotation
        else:
            b = batch.ends[1].pose()
            offset, turn_b = batch.pair.offset + (a.shift - b.shift), b.rotation
        normal, manifold = self.manifold(batch.geometry, offset, a.rotation, turn_b)
        for point, found in zip(batch.points, manifold, strict=True):
            point.arm_a = found.arm_a
            if not self.is_fixed:
                point.arm_b = offset + found.arm_a
        if not self.on_ground:
            batch.pair.normal = normal
        return [found.distance for found in manifold]

    def prepare(self, w: Arrays, row: int, index_row: int) -> None:
        batch = _Batch(self, w, row, index_row)
        distances, rate = self._locate(batch), constants(w).substep_rate
        for point, distance in zip(batch.points, distances, strict=True):
            build_open(point, distance, rate)
        pushing = [(point.impulse > 0.0) | ~(d > 0.0) for point, d in zip(batch.points, distances, strict=True)]
        batch.pair.has_masses = 0.0

        def warm_start() -> None:
            batch.read_masses()
            for point, distance in zip(batch.points, distances, strict=True):
                build_point(point, *batch.sides(point), batch.normal, distance, rate)
            batch.read()
            batch.follow_curves(pushing, constants(w).substep)
            for point in batch.points:
                friction = point.friction.without(batch.normal)
                point.friction = select(point.impulse > 0.0, friction, ZERO)
                batch.apply_impulse(point, batch.normal * point.impulse + friction)
            batch.write()

        only_if(pushing[0] | pushing[-1], warm_start)

    def _iterate(self, batch: _Batch, least: list[Lanes], may_lack_masses: bool = False) -> None:
        normal, points = batch.normal, batch.points
        wanted = [(p.impulse > 0.0) | (batch.velocity(p).dot(normal) < v) for p, v in zip(points, least, strict=True)]

        def solve() -> None:
            if may_lack_masses:
                only_if(batch.pair.has_masses < 0.5, batch.find_masses)
            for point, speed in zip(points, least, strict=True):
                velocity = batch.velocity(point)
                impulse = minimum(normal_impulse(point, velocity.dot(normal), speed), batch.pair.cap)
                batch.apply_impulse(point, solve_point(point, normal, velocity, impulse, batch.pair.friction))
            batch.write()

        only_if(wanted[0] | wanted[-1], solve)

    def solve(self, w: Arrays, row: int, index_row: int) -> None:
        batch = _Batch(self, w, row, index_row)
        batch.read()
        self._iterate(batch, [point.bias_speed for point in batch.points], may_lack_masses=True)

    def relax(self, w: Arrays, row: int, index_row: int) -> None:
        batch = _Batch(self, w, row, index_row)
        touching = [(point.impulse > 0.0) | (point.relax_speed >= 0.0) for point in batch.points]

        def relax_touching() -> None:
            """A point that is open and has not pushed can wait for the next substep."""
            batch.read()
            parting = [
                batch.velocity(p).dot(batch.normal) > maximum(p.relax_speed, 0.0) + PARTING_SPEED for p in batch.points
            ]
            self._iterate(
                batch, [select(on, p.relax_speed, -HUGE) for on, p in zip(touching, batch.points, strict=True)]
            )
            for point, parts in zip(batch.points, parting, strict=True):
                point.total, point.peak = point.total + point.impulse, maximum(point.peak, point.impulse)
                let_go(point, *batch.sides(point), parts)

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
        batch.find_masses()
        batch.read()
        for point in batch.points:
            closing = batch.velocity(point).dot(batch.normal)
            batch.apply_impulse(point, batch.normal * solve_restitution(point, closing, batch.pair.restitution))
        batch.write()

    def measure(self, w: Arrays, row: int, index_row: int) -> None:
        batch, world = _Batch(self, w, row, index_row), constants(w)
        first, last = batch.points[0], batch.points[-1]

        def first_depth() -> Lanes:
            turns = [end.start().rotation for end in batch.ends]
            return -reduce(minimum, [p.distance for p in self.manifold(batch.geometry, batch.pair.offset, *turns)[1]])

        def measure_touching() -> None:
            depth = -reduce(minimum, self._locate(batch))
            ContactError(
                depth=depth,
                first_depth=select_lazily(depth > world.depth_tolerance, first_depth, 0.0),
                force=maximum(first.peak, last.peak) * world.substep_rate,
            ).scatter(w.contact_errors, rows_at(w.indices, index_row))

        only_if(maximum(first.total, last.total) > 0.0, measure_touching)

    def store(self, w: Arrays, row: int, index_row: int) -> None:
        batch, records = _Batch(self, w, row, index_row), rows_at(w.indices, index_row)
        first, *others = batch.points
        contact = Contact.gather(w.contacts, records)
        contact.impulse, contact.friction, contact.total = (
            first.impulse,
            first.friction,
            first.total + first.restitution_impulse,
        )
        for second in others:
            contact.second_impulse, contact.second_friction = second.impulse, second.friction
            contact.total = contact.total + (second.total + second.restitution_impulse)
        if self.keeps_place:
            contact.extent, last = -reduce(minimum, self._locate(batch)), batch.points[-1]
            share = last.total * reciprocal(first.total + last.total)
            contact.point, contact.direction = first.arm_a.plus_scaled(last.arm_a - first.arm_a, share), batch.normal
        contact.scatter(w.contacts, records, blocks=2)
