"""Where a general joint stands: each row's value, its limits, and its Jacobian.

The angular rows are found in B's angular frame, whose axes are X, Y and Z.

a: A's X, the twist axis.        θ: the angle from X to a.
u: the axis of that swing.       e: X × u.
A row's Jacobian is the vector J for which d(value)/dt = J · (ωa − ωb).
"""

from __future__ import annotations

from math import pi, tau
from typing import NamedTuple

from rigsim.kernels.data.joints import OPEN, JointSettings
from rigsim.kernels.data.tuning import SMALL_ANGLE, TWIST_POLE
from rigsim.kernels.lanes.core import Lanes, Mask, clamp, maximum, select, select_lazily, sqrt
from rigsim.kernels.lanes.trig import atan2, unwrapped
from rigsim.kernels.lanes.vectors import Quat, Vec3, Y, plus_times


class Row(NamedTuple):
    """low ≤ value ≤ high."""

    value: Lanes
    low: Lanes
    high: Lanes
    axis: Vec3


class Flat(NamedTuple):
    """A vector in the Y-Z plane."""

    y: Lanes
    z: Lanes

    def length(self) -> Lanes:
        return sqrt(self.dot(self))

    def dot(self, other: Flat) -> Lanes:
        return plus_times(self.y * other.y, self.z, other.z)

    def quarter_turned(self) -> Flat:
        return Flat(-self.z, self.y)

    def direction(self) -> Flat:
        """Return the unit vector, or Y if this is too short to have one."""
        length = self.length()
        inverse = 1.0 / length
        return select(length > 1e-12, Flat(self.y * inverse, self.z * inverse), (1.0, 0.0))


class Swing(NamedTuple):
    outward: Row
    side: Row
    normal: Flat
    """The direction, among swing vectors, that `outward` measures."""


class Angular(NamedTuple):
    twist: Row
    swing: Swing
    near_pole: Mask

    @property
    def rows(self) -> tuple[Row, Row, Row]:
        return self.twist, self.swing.outward, self.swing.side


def _hinge(settings: JointSettings, a: Vec3, angle: Lanes) -> Swing:
    """The hinge angle is that of a about Y. The side row holds a · Y = 0, whose rate is (a × Y) · ω.

    That rate vanishes at 90°, so a joint that is far off its hinge measures the angle instead of its sine.
    """

    def side_angle() -> tuple[Lanes, Vec3]:
        level = Flat(a.x, a.z)
        x, z = level.direction()
        return atan2(a.y, level.length()), Vec3(-z, 0.0, x)

    side, axis = select_lazily((settings.is_hinge > 0.5) & (abs(a.y) > SMALL_ANGLE), side_angle, (a.y, a.cross(Y)))
    outward = Row(angle, settings.angular_min.y, settings.angular_max.y, Y)
    return Swing(outward, Row(side, 0.0, 0.0, axis), Flat(1.0, 0.0))


def _cone(settings: JointSettings, a: Vec3, angle: Lanes, sine: Lanes) -> Swing:
    """The swing vector θ·u stays in four quarter-ellipses.

    The two rows are the sides of the tightest box around that region that faces the swing vector.
    The side row acts only on a cone so narrow that the joint could cross it in one substep.
    Along u the swing vector's rate is u · ω, and along e it is θ / sin θ · (a × u) · ω.
    """
    u = Flat(-a.z, a.y).direction()
    e = u.quarter_turned()
    along_u, along_e = Vec3(0.0, u.y, u.z), Vec3(sine, a.x * e.y, a.x * e.z)
    low, high = settings.angular_min, settings.angular_max

    def lopsided() -> Swing:
        point = Flat(angle * u.y - settings.centre_y, angle * u.z - settings.centre_z)
        stretch = maximum(angle / maximum(sine, select(a.x < 0.0, 0.05, 1e-12)), 1.0)

        def radii(towards: Flat) -> Flat:
            return Flat(select(towards.y > 0.0, high.y, -low.y), select(towards.z > 0.0, high.z, -low.z))

        def extent(towards: Flat) -> Lanes:
            radius = radii(towards)
            return Flat(radius.y * towards.y, radius.z * towards.z).length()

        def row(d: Flat) -> Row:
            axis = along_u * d.dot(u) + along_e * (d.dot(e) * stretch)
            return Row(point.dot(d), -extent(Flat(-d.y, -d.z)), extent(d), axis)

        radius = radii(point)
        ratio = maximum(radius.z, 1e-4) / maximum(radius.y, 1e-4)
        normal = Flat(point.y * ratio, point.z / ratio).direction()
        return Swing(row(normal), row(normal.quarter_turned()), normal)

    round_cone = Swing(Row(angle, low.y, high.y, along_u), Row(0.0, low.y, high.y, along_e), u)
    return select_lazily(settings.is_lopsided > 0.5, lopsided, round_cone)


def angular_rows(settings: JointSettings, relative: Quat, last_twist: Lanes, last_hinge: Lanes) -> Angular:
    """Return the rows for A's frame relative to B's. Whole turns are counted from the last angles."""
    a, own_y, own_z = relative.axes()
    is_hinge, is_cone = settings.is_hinge > 0.5, settings.is_hinge < 0.5
    sine = Flat(a.y, a.z).length()
    angle = atan2(select(is_hinge, -a.z, sine), a.x)
    hinge = _hinge(settings, a, unwrapped(angle, last_hinge))
    swing = select_lazily(is_cone, lambda: _cone(settings, a, angle, sine), hinge)

    # A hinge twists from Y to A's Y about a, which holds as a wheel passes 180°. A cone's twist is what
    # is left after the shortest swing, and its Jacobian is (a + X) / (1 + cos θ).
    x, w = relative.x, relative.w
    twist = atan2(select(is_hinge, -own_z.y, 2.0 * x * w), select(is_hinge, own_y.y, w * w - x * x))
    closeness = 2.0 * (x * x + w * w)
    inverse = 1.0 / maximum(closeness, 1e-4)
    axis = select(is_hinge, a, Vec3(closeness, a.y, a.z) * inverse)
    low, high = settings.angular_min.x, settings.angular_max.x
    counts_turns = is_hinge | (high - low > tau)
    twist = unwrapped(twist, select(counts_turns, last_twist, 0.5 * (low + high)))
    near_pole = is_cone & (closeness < TWIST_POLE)
    opening = select(near_pole, tau - closeness * (tau / TWIST_POLE), 0.0)
    opening = select(opening > pi, OPEN, opening)
    return Angular(Row(twist, low - opening, high + opening, axis), swing, near_pole)


class Placement(NamedTuple):
    """A joint's anchors and frames, in world axes."""

    arm_a: Vec3
    arm_b: Vec3
    """To A's anchor, so that one impulse acts at one point and angular momentum is kept."""
    linear_rotation: Quat
    gap: Vec3
    """A's anchor from B's."""
    frame_b: Quat
    relative: Quat

    @property
    def travel(self) -> Vec3:
        """The gap along the linear axes. For axis n, d/dt = n · (va + ωa × arm_a − vb − ωb × arm_b)."""
        return self.linear_rotation.axes().transposed() @ self.gap


def place(settings: JointSettings, offset: Vec3, turn_a: Quat, turn_b: Quat) -> Placement:
    """Return the placement for two mass frames, with A's centre at `offset` from B's."""
    arm_a = turn_a.rotate(settings.anchor_a)
    arm_b = offset + arm_a
    linear_rotation, frame_b = turn_b * settings.linear_rotation_b, turn_b * settings.rotation_b
    relative = frame_b.inverse() * (turn_a * settings.rotation_a)
    return Placement(arm_a, arm_b, linear_rotation, arm_b - turn_b.rotate(settings.anchor_b), frame_b, relative)


class Limits(NamedTuple):
    """Three rows against their limits. A locked row is one whose limits meet."""

    error: Vec3
    room_below: Vec3
    room_above: Vec3


def against_limits(value: Vec3, low: Vec3, high: Vec3) -> Limits:
    nearest = Vec3(*map(clamp, value, low, high))
    return Limits(value - nearest, low - nearest, high - nearest)


def angular_limits(angular: Angular) -> Limits:
    value, low, high = (Vec3(*(row[part] for row in angular.rows)) for part in range(3))
    return against_limits(value, low, high)
