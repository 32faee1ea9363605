"""A joint's angles against its limits, in float64, by the definitions that the solver uses."""

from math import ceil, hypot, inf, pi, tau
from typing import NamedTuple

from rigsim.documents.values import Range
from rigsim.kernels.data.tuning import TWIST_POLE
from rigsim.maths import tuples as g
from rigsim.maths.swing_twist import cone_angles, hinge_angles, swing_angle, twist_part
from rigsim.maths.tuples import Quaternion
from rigsim.model.joints.limits import Angular, Cone

_RANGES = {"locked": (0.0, 0.0), "free": (-inf, inf), "hinge": (-inf, inf)}


class JointAngles(NamedTuple):
    """In radians. An excess is how far outside its limits an angle is, or 0."""

    swing: tuple[float, float]
    """About the joint's Y and Z. A hinge's angle is the first."""
    twist: float
    swing_excess: float
    twist_excess: float
    side_excess: float
    """Off the hinge; or, for a lopsided cone, along its rim."""

    @property
    def excess(self) -> float:
        return max(self.swing_excess, self.twist_excess, self.side_excess)


def beyond(value: float, bounds: Range) -> float:
    """Return how far above a range a value is, or below it if negative."""
    return value - min(max(value, bounds[0]), bounds[1])


def first_turn(angle: float, bounds: Range) -> float:
    """Return the angle on the turn on which a new joint starts."""
    low, high = bounds
    near = (low + high) / 2 if high - low < tau else -beyond(0.0, bounds)
    return angle + tau * round((near - angle) / tau)


def middle(bounds: Range) -> float:
    return 0.0 if bounds[0] <= 0.0 <= bounds[1] else (bounds[0] + bounds[1]) / 2


def _cone_excess(cone: Cone, y: float, z: float) -> tuple[float, float]:
    """Measure from the sides of the tightest box round the four quarter-ellipses that faces the swing."""
    middle_y, middle_z = middle(cone.y), middle(cone.z)
    y, z = y - middle_y, z - middle_z

    def radii(u: float, v: float) -> tuple[float, float]:
        return abs(cone.y[u > 0] - middle_y), abs(cone.z[v > 0] - middle_z)

    def extent(u: float, v: float) -> float:
        radius_y, radius_z = radii(u, v)
        return hypot(radius_y * u, radius_z * v)

    def excess(u: float, v: float) -> float:
        return abs(beyond(y * u + z * v, (-extent(-u, -v), extent(u, v))))

    radius_y, radius_z = radii(y, z)
    ratio = max(radius_z, 1e-4) / max(radius_y, 1e-4)
    length = hypot(y * ratio, z / ratio)
    u, v = (y * ratio / length, z / ratio / length) if length > 1e-12 else (1.0, 0.0)
    return excess(u, v), excess(-v, u)


def joint_angles(angular: Angular, relative: Quaternion) -> JointAngles:
    """Measure A's angular frame relative to B's, as for a joint that has just been made."""
    limit = angular.swing_limit
    low, high = angular.twist_limit or _RANGES[angular.twist]
    opening = 0.0
    if angular.swing in ("cone", "free"):
        (y, z, twist), (x, _, _, w) = cone_angles(relative), twist_part(relative)
        opening = max(tau * (1 - 2 * (x * x + w * w) / TWIST_POLE), 0.0)
        if isinstance(limit, Cone):
            outward, side = _cone_excess(limit, y, z)
        else:
            outward, side = max(swing_angle(relative) - limit, 0.0) if isinstance(limit, float) else 0.0, 0.0
    else:
        bounds = limit if isinstance(limit, tuple) else _RANGES[angular.swing]
        y, z, twist = hinge_angles(relative)
        y = first_turn(y, bounds)
        outward, side = abs(beyond(y, bounds)), abs(z)
    twist = first_turn(twist, (low, high))
    twisted = 0.0 if opening > pi else abs(beyond(twist, (low - opening, high + opening)))
    return JointAngles((y, z), twist, outward, twisted, side)


def swing_reach(angular: Angular) -> float:
    """Return the largest swing that a cone allows; for any other mode, half a turn."""
    limit = angular.swing_limit
    if isinstance(limit, Cone):
        return max(map(abs, limit.y + limit.z))
    return limit if isinstance(limit, float) else pi


def whole_degrees(angle: float) -> float:
    """Round away from 0."""
    return (1 if angle > 0 else -1) * ceil(abs(angle) / g.DEGREE - 1e-3) * g.DEGREE


def including(bounds: Range, angle: float) -> Range:
    if beyond(angle, bounds) == 0:
        return bounds
    below = angle < bounds[0]
    rounded = (-1 if below else 1) * ceil((-angle if below else angle) / g.DEGREE - 1e-3) * g.DEGREE
    return (rounded, bounds[1]) if below else (bounds[0], rounded)


def _widened_cone(cone: Cone, y: float, z: float) -> Cone | None:
    span_y, span_z = including(including(cone.y, 0.0), y), including(including(cone.z, 0.0), z)
    stretch = max(hypot(y / (span_y[y > 0] or 1.0), z / (span_z[z > 0] or 1.0)), 1.0)
    span_y, span_z = including(span_y, span_y[y > 0] * stretch), including(span_z, span_z[z > 0] * stretch)
    return Cone(y=span_y, z=span_z) if max(map(abs, span_y + span_z)) <= pi else None


def widened(angular: Angular, relative: Quaternion, slack: float) -> Angular:
    """Return the block with its limits opened until they admit a rotation, to within `slack`."""
    angles, limit = joint_angles(angular, relative), angular.swing_limit
    if isinstance(limit, tuple) and angles.side_excess <= slack < angles.swing_excess:
        angular = angular.replace(swing_limit=including(limit, angles.swing[0]))
    elif max(angles.swing_excess, angles.side_excess) > slack:
        y, z = cone_angles(relative)[:2]
        cone = _widened_cone(limit, y, z) if isinstance(limit, Cone) else None
        angular = angular.replace(swing="cone", swing_limit=cone or min(whole_degrees(hypot(y, z)), pi))
    if (angles := joint_angles(angular, relative)).twist_excess > slack:
        low, high = including(angular.twist_limit or (0.0, 0.0), angles.twist)
        fits = -pi <= low and high <= pi
        angular = angular.replace(twist="limited" if fits else "free", twist_limit=(low, high) if fits else None)
    return angular
