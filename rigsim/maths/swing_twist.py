"""The swing-twist decomposition of a joint's rotation, as the kernels define it: q = swing · twist.

X is the twist axis and Y the hinge axis. a is where q takes X. Angles are in radians.
"""

from math import hypot
from typing import NamedTuple

import numpy as np

from rigsim.maths import arrays as r
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array, Like
from rigsim.maths.tuples import Quaternion, Vector


class Angles(NamedTuple):
    y: float
    z: float
    twist: float


def twist_part(q: Quaternion, axis: Vector = g.X) -> Quaternion:
    """Return the twist about a unit axis, not normalised. Its length is the cosine of half the swing."""
    return (*g.scale(axis, g.dot(q[:3], axis)), q[3])


def decompose(q: Array, axis: Like) -> tuple[Array, Array]:
    """Return the swings and the twists of rotations (..., 4). A swing of 180° has no twist."""
    along = r.joined(twist_part(r.parts(q), r.parts(axis)))
    twist = np.where(r.length(along) < 1e-9, r.IDENTITY, r.unit(along))
    return r.multiply(q, r.inverse(twist)), twist


def swing_angle(q: Quaternion) -> float:
    """Return the angle from X to a."""
    a = g.rotate(q, g.X)
    return g.atan2(hypot(a[1], a[2]), a[0])


def cone_angles(q: Quaternion) -> Angles:
    """Return the rotation vector of the shortest swing, and the twist that is left."""
    a, angle, (x, _, _, w) = g.rotate(q, g.X), swing_angle(q), twist_part(q)
    sine = hypot(a[1], a[2])
    y, z = (-a[2] * angle / sine, a[1] * angle / sine) if sine > 1e-12 else (angle, 0.0)
    return Angles(y, z, g.atan2(2 * x * w, w * w - x * x))


def hinge_angles(q: Quaternion) -> Angles:
    """Return a's angle about Y, its angle off the XZ plane, and the twist. These hold as a wheel passes 180°."""
    a = g.rotate(q, g.X)
    twist = g.atan2(-g.rotate(q, g.Z)[1], g.rotate(q, g.Y)[1])
    return Angles(g.atan2(-a[2], a[0]), g.atan2(a[1], hypot(a[0], a[2])), twist)


def from_cone_angles(y: float, z: float, twist: float) -> Quaternion:
    swing = (0.0, y, z)
    swung = g.from_axis_angle(swing, g.norm(swing)) if g.norm(swing) > 1e-12 else g.IDENTITY
    return g.multiply(swung, g.from_axis_angle(g.X, twist))
