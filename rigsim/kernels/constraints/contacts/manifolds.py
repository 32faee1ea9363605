"""The geometry of each kind of contact. Limbs spin fast, so no contact point is kept from one substep to the next."""

from __future__ import annotations

from rigsim.kernels.constraints.contacts.phases import ContactKind, ManifoldPoint
from rigsim.kernels.data.geometry import PointContact
from rigsim.kernels.data.tables import Contact, Shape
from rigsim.kernels.data.tuning import PARALLEL_SEGMENTS
from rigsim.kernels.lanes.core import Lanes, clamp, maximum, select
from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Quat, Vec3, X, Y, Z


def nearest_on_segments(between: Vec3, axis_a: Vec3, half_a: Lanes, axis_b: Vec3, half_b: Lanes) -> tuple[Lanes, Vec3]:
    """Return how far along A its nearest point is, and the vector to that from B. `between` is centre A − centre B."""
    cosine, on_a, on_b = axis_a.dot(axis_b), axis_a.dot(between), axis_b.dot(between)
    along_a = clamp((cosine * on_b - on_a) / maximum(1.0 - cosine * cosine, PARALLEL_SEGMENTS), -half_a, half_a)
    along_b = clamp(cosine * along_a + on_b, -half_b, half_b)
    along_a = clamp(cosine * along_b - on_a, -half_a, half_a)
    return along_a, between + axis_a * along_a - axis_b * along_b


def direction_of(vector: Vec3) -> tuple[Vec3, Lanes]:
    """Return a unit vector and a length. Where the length is nothing, the direction is up."""
    length = vector.length()
    return select(length > 1e-9, vector * (1.0 / length), Z), length


class _Rod(Record):
    centre = Field(Vec3)
    half = Field(Vec3)
    radius = Field(float)


class Floor(ContactKind[_Rod]):
    """Both ends of a capsule, or of one of a box's four edges along its X, on the ground.

    The contact's `point` is that edge's middle, in the box's frame. With an `extent` of 1 it is midway between two
    corners of a hull, and `direction` leads to one of them.
    """

    geometry, points, is_fixed, on_ground = _Rod, 2, True, True

    def load_geometry(self, geometry: _Rod, a: Shape, b: Shape, contact: Contact) -> None:
        geometry.centre, geometry.radius = a.centre + a.rotation.rotate(contact.point), a.radius
        geometry.half = select(contact.extent > 0.0, a.rotation.rotate(contact.direction), a.axis * a.half_length)

    def manifold(self, geometry: _Rod, offset: Vec3, turn_a: Quat, turn_b: Quat) -> tuple[Vec3, list[ManifoldPoint]]:
        axes = turn_a.axes()
        bottom, half = axes @ geometry.centre - Z * geometry.radius, axes @ geometry.half
        return Z, [ManifoldPoint(arm, offset.z + arm.z) for arm in (bottom - half, bottom + half)]


class _Segments(Record):
    centre_a = Field(Vec3)
    axis_a = Field(Vec3)
    half_a = Field(float)
    radius_a = Field(float)
    centre_b = Field(Vec3)
    axis_b = Field(Vec3)
    half_b = Field(float)
    radius_b = Field(float)


class Capsules(ContactKind[_Segments]):
    """Two capsules, either of which may be a sphere."""

    geometry = _Segments

    def load_geometry(self, geometry: _Segments, a: Shape, b: Shape, contact: Contact) -> None:
        geometry.centre_a, geometry.axis_a, geometry.half_a, geometry.radius_a = (
            a.centre,
            a.axis,
            a.half_length,
            a.radius,
        )
        geometry.centre_b, geometry.axis_b, geometry.half_b, geometry.radius_b = (
            b.centre,
            b.axis,
            b.half_length,
            b.radius,
        )

    def manifold(
        self, geometry: _Segments, offset: Vec3, turn_a: Quat, turn_b: Quat
    ) -> tuple[Vec3, list[ManifoldPoint]]:
        axes_a, axes_b = turn_a.axes(), turn_b.axes()
        centre, axis = axes_a @ geometry.centre_a, axes_a @ geometry.axis_a
        between = offset + centre - axes_b @ geometry.centre_b
        along, apart = nearest_on_segments(between, axis, geometry.half_a, axes_b @ geometry.axis_b, geometry.half_b)
        normal, length = direction_of(apart)
        arm = centre + axis * along - normal * geometry.radius_a
        return normal, [ManifoldPoint(arm, length - (geometry.radius_a + geometry.radius_b))]


class BoxEdge(Capsules):
    """A capsule and one edge of box B: its middle `point`, `direction` and half-length `extent`, in the box's frame."""

    def load_geometry(self, geometry: _Segments, a: Shape, b: Shape, contact: Contact) -> None:
        super().load_geometry(geometry, a, b, contact)
        geometry.centre_b = b.centre + b.rotation.rotate(contact.point)
        geometry.axis_b, geometry.half_b = b.rotation.rotate(contact.direction), contact.extent


class _BallAndBox(Record):
    ball = Field(Vec3)
    radius = Field(float)
    centre = Field(Vec3)
    rotation = Field(Quat)
    half_size = Field(Vec3)


class BallBox(ContactKind[_BallAndBox]):
    """One end of a capsule, at `point` in its own frame, and box B."""

    geometry = _BallAndBox

    def load_geometry(self, geometry: _BallAndBox, a: Shape, b: Shape, contact: Contact) -> None:
        geometry.ball, geometry.radius = a.centre + a.rotation.rotate(contact.point), a.radius
        geometry.centre, geometry.rotation = b.centre, b.rotation
        geometry.half_size = Vec3(b.half_length, b.half_width, b.half_height)

    def manifold(
        self, geometry: _BallAndBox, offset: Vec3, turn_a: Quat, turn_b: Quat
    ) -> tuple[Vec3, list[ManifoldPoint]]:
        ball, axes = turn_a.rotate(geometry.ball), (turn_b * geometry.rotation).axes()
        local = axes.transposed() @ (offset + ball - turn_b.rotate(geometry.centre))
        beyond = abs(local) - geometry.half_size
        outward, outside = direction_of(Vec3(*(maximum(part, 0.0) for part in beyond)))
        depth = beyond.largest()
        nearest_face = select(beyond.x >= depth, X, select(beyond.y >= depth, Y, Z))
        outward, distance = select(depth > 1e-8, (outward, outside), (nearest_face, depth))
        normal = axes @ Vec3(*(select(side < 0.0, -part, part) for side, part in zip(local, outward, strict=True)))
        return normal, [ManifoldPoint(ball - normal * geometry.radius, distance - geometry.radius)]


class BoxFace(ContactKind[PointContact]):
    """`point` in shape A's frame, and the plane `direction` · x = `extent` in box B's frame."""

    geometry = PointContact

    def load_geometry(self, geometry: PointContact, a: Shape, b: Shape, contact: Contact) -> None:
        geometry.point, geometry.radius = a.centre + a.rotation.rotate(contact.point), a.radius
        geometry.normal = b.rotation.rotate(contact.direction)
        geometry.level = contact.extent + geometry.normal.dot(b.centre)

    def manifold(
        self, geometry: PointContact, offset: Vec3, turn_a: Quat, turn_b: Quat
    ) -> tuple[Vec3, list[ManifoldPoint]]:
        normal = turn_b.rotate(geometry.normal)
        arm = turn_a.rotate(geometry.point) - normal * geometry.radius
        return normal, [ManifoldPoint(arm, normal.dot(offset + arm) - geometry.level)]
