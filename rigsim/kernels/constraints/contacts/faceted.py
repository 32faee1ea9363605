"""The contacts of meshes and hulls. Their geometry is found afresh each frame, and waits beside `contacts`.

Each kind comes in two forms. If B moves, B's part is in its mass frame. If B is static, that part is in world axes
about where A's centre began the frame, so it is as exact at the far end of a level as at its origin.
"""

from __future__ import annotations

from rigsim.kernels.constraints.contacts.manifolds import direction_of, nearest_on_segments
from rigsim.kernels.constraints.contacts.phases import ContactKind, ManifoldPoint
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.geometry import EdgeContact, FaceContact, PointContact
from rigsim.kernels.data.tables import Contact, Shape
from rigsim.kernels.data.tuning import EDGE_GATE
from rigsim.kernels.lanes.core import Rows, maximum, minimum, select
from rigsim.kernels.lanes.records import Table
from rigsim.kernels.lanes.vectors import Quat, Vec3

_SHUT = 1e3
"""m: the distance of a contact that does not apply where A is now."""


class FacetedKind(ContactKind[Table]):
    array: str
    """Where its geometry waits."""
    keeps_place = True

    def __init__(self, is_fixed: bool) -> None:
        super().__init__()
        self.is_fixed = is_fixed

    def __str__(self) -> str:
        return ("Fixed" if self.is_fixed else "Moving") + super().__str__()

    def load_geometry(self, geometry: Table, a: Shape, b: Shape, contact: Contact) -> None:
        """The shapes and the contact hold none of it."""

    def load_found_geometry(self, geometry: Table, w: Arrays, records: Rows) -> None:
        geometry.assign(self.geometry.gather(getattr(w, self.array), records))

    def turned(self, turn: Quat, vector: Vec3) -> Vec3:
        return vector if self.is_fixed else turn.rotate(vector)


class MeshFace(FacetedKind[FaceContact]):
    """The two ends of the part of a rod that is over a triangle. Its normal is the face's, so no seam can snag.

    A rod is kept on the side that it came in on, however deep it is pressed.
    """

    geometry, array, points = FaceContact, "face_contacts", 2

    def manifold(
        self, geometry: FaceContact, offset: Vec3, turn_a: Quat, turn_b: Quat
    ) -> tuple[Vec3, list[ManifoldPoint]]:
        axes, back = turn_a.axes(), turn_b.inverse()
        centre, half = axes @ geometry.centre, axes @ geometry.half
        place, span, low, high = self.turned(back, offset + centre), self.turned(back, half), -1.0, 1.0
        for wall, level in zip((geometry.wall_0, geometry.wall_1, geometry.wall_2), geometry.wall_levels, strict=True):
            rate = wall.dot(span)
            falls = rate < -1e-9
            limit = (level - wall.dot(place)) / select(falls, rate, maximum(rate, 1e-9))
            low, high = select(falls, (maximum(limit, low), high), (low, minimum(limit, high)))
        is_over, low, high = low <= high, minimum(low, 1.0), maximum(high, -1.0)
        normal, radius, side = geometry.normal, geometry.radius, geometry.side
        height, slope = normal.dot(place) - geometry.level, normal.dot(span)
        heights = height + slope * low, height + slope * high
        side = select(abs(side) > 0.0, side, select(heights[0] + heights[1] < 0.0, -1.0, 1.0))
        geometry.side = select(is_over, side, 0.0)
        normal = self.turned(turn_b, normal) * side
        bottom = centre.plus_scaled(normal, -radius)
        return normal, [
            ManifoldPoint(bottom.plus_scaled(half, share), select(is_over, above * side - radius, _SHUT))
            for share, above in zip((low, high), heights, strict=True)
        ]


class MeshEdge(FacetedKind[EdgeContact]):
    """A rod and a sharp edge, while the rod is over neither of the edge's faces."""

    geometry, array = EdgeContact, "edge_contacts"

    def manifold(
        self, geometry: EdgeContact, offset: Vec3, turn_a: Quat, turn_b: Quat
    ) -> tuple[Vec3, list[ManifoldPoint]]:
        axes = turn_a.axes()
        centre, axis = axes @ geometry.centre, axes @ geometry.axis
        between, edge = offset + centre - self.turned(turn_b, geometry.edge_centre), geometry.edge_axis
        along, apart = nearest_on_segments(
            between, axis, geometry.half_length, self.turned(turn_b, edge), geometry.edge_half_length
        )
        normal, length = direction_of(apart)
        own = self.turned(turn_b.inverse(), normal)
        applies = minimum(own.dot(geometry.gate_0), own.dot(geometry.gate_1)) > -EDGE_GATE
        arm = centre.plus_scaled(axis, along).plus_scaled(normal, -geometry.radius)
        return normal, [ManifoldPoint(arm, select(applies, length - geometry.radius, _SHUT))]


class MeshPoint(FacetedKind[PointContact]):
    """A point or ball of A, and a plane that holds for the whole frame."""

    geometry, array = PointContact, "point_contacts"

    def manifold(
        self, geometry: PointContact, offset: Vec3, turn_a: Quat, turn_b: Quat
    ) -> tuple[Vec3, list[ManifoldPoint]]:
        normal = self.turned(turn_b, geometry.normal)
        arm = turn_a.rotate(geometry.point).plus_scaled(normal, -geometry.radius)
        return normal, [ManifoldPoint(arm, normal.dot(offset + arm) - geometry.level)]
