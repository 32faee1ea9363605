"""A position and a rotation."""

from typing import NamedTuple

from rigsim.maths import tuples as g
from rigsim.maths.tuples import IDENTITY, ZERO, Quaternion, Vector


class Pose(NamedTuple):
    """A body's authored frame, in rig or world space."""

    position: Vector = ZERO
    rotation: Quaternion = IDENTITY

    def point_outward(self, local: Vector) -> Vector:
        return g.add(self.position, g.rotate(self.rotation, local))

    def point_inward(self, point: Vector) -> Vector:
        return g.rotate(g.conjugate(self.rotation), g.sub(point, self.position))

    def frame_outward(self, local: Quaternion) -> Quaternion:
        return g.multiply(self.rotation, local)

    def frame_inward(self, frame: Quaternion) -> Quaternion:
        return g.multiply(g.conjugate(self.rotation), frame)
