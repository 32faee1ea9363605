"""One point of contact: no closing, and Coulomb friction.

n: the normal, from B to A.  v: A's velocity at the point minus B's.  λ: the normal impulse.  h: the substep.
While the shapes are a distance d apart, v·n ≥ −d/h, so a fast shape stops at the surface and not beyond it.
"""

from __future__ import annotations

from typing import NamedTuple

from rigsim.kernels.data.tuning import (
    CONTACT_BIAS,
    CONTACT_IMPULSE_SCALE,
    LOADED_IMPULSE_SCALE,
    MAX_DEPENETRATION_SPEED,
    PARTING_SHARE,
    RESTITUTION_THRESHOLD,
    SOFT_DEPTH,
    TOUCHING_IMPULSE,
)
from rigsim.kernels.lanes.core import Lanes, Mask, maximum, minimum, reciprocal, select
from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import ZERO, Sym3, Vec3, minus, minus_times, plus, plus_times, times


class Point(Record):
    arm_a = Field(Vec3)
    arm_b = Field(Vec3)
    normal_response = Field(Vec3, "1/kg", "the change in v per unit of λ")
    normal_mass = Field(float, "kg")
    friction_mass = Field(float, "kg", "no more than the mass in any direction along the surface")
    bias_speed = Field(float, "m/s", "the least v·n while errors are corrected")
    relax_speed = Field(float, "m/s", "the least v·n while they are not")
    impulse = Field(float, "N·s")
    friction = Field(Vec3, "N·s")
    total = Field(float, "N·s")
    peak = Field(float, "N·s", "the most in any substep")
    shed = Field(float, "", "the share of λ that the next biased iteration lets go")
    approach = Field(float, "m/s", "v·n just before the first impulse")
    restitution_impulse = Field(float, "N·s")


class Side(NamedTuple):
    """A body, as seen from a point on it."""

    arm: Vec3
    inverse_mass: Lanes
    inverse_inertia: Sym3

    def turning(self, direction: Vec3) -> Vec3:
        """Return the point's velocity that turning gives, per unit of impulse in a direction."""
        return (self.inverse_inertia @ self.arm.cross(direction)).cross(self.arm)

    def turning_trace(self) -> Lanes:
        """Return the sum of that, along itself, over three perpendicular directions."""
        arm, inverse = self.arm, self.inverse_inertia
        return minus(times(arm.dot(arm), inverse.trace()), arm.dot(inverse @ arm))


def build_masses(point: Point, a: Side, b: Side, normal: Vec3) -> Lanes:
    """Return the change in v·n per unit of λ."""
    turning, inverse_mass = a.turning(normal) + b.turning(normal), plus(a.inverse_mass, b.inverse_mass)
    along = turning.dot(normal)
    response = inverse_mass + along
    point.normal_response, point.normal_mass = turning, reciprocal(response)
    point.friction_mass = reciprocal(inverse_mass + (plus(a.turning_trace(), b.turning_trace()) - along))
    return response


def build_open(point: Point, distance: Lanes, substep_rate: Lanes) -> None:
    """Set the speeds of a point that is apart and does not push. They need no masses."""
    point.bias_speed = arriving = -distance * substep_rate
    point.relax_speed = minimum(arriving, 0.0)


def build_point(point: Point, a: Side, b: Side, normal: Vec3, distance: Lanes, substep_rate: Lanes) -> None:
    """Go on from `build_open`, for a point that may push."""
    response, arriving = build_masses(point, a, b, normal), point.bias_speed
    # The cap is on the net speed, not on the bias: otherwise a heavy load would press a light body through the floor.
    load = response * point.impulse
    decay = minimum(
        CONTACT_IMPULSE_SCALE * load, LOADED_IMPULSE_SCALE * load + CONTACT_BIAS * SOFT_DEPTH * substep_rate
    )
    recovering = minimum(CONTACT_BIAS * arriving - decay, MAX_DEPENETRATION_SPEED)
    shed = 0.0 if type(b.inverse_mass) is float else point.shed
    point.bias_speed = minus_times(select(distance > 0.0, arriving, recovering), shed, load)
    point.total = maximum(point.total, select(distance < 0.0, TOUCHING_IMPULSE, 0.0))


def normal_impulse(point: Point, closing: Lanes, least: Lanes) -> Lanes:
    """Return the λ that makes v·n ≥ least."""
    return maximum(plus_times(point.impulse, point.normal_mass, least - closing), 0.0)


def solve_point(point: Point, normal: Vec3, velocity: Vec3, impulse: Lanes, friction: Lanes) -> Vec3:
    """Take the new λ, solve friction under it, and return the impulse to add on A."""
    added, held = impulse - point.impulse, point.friction
    held = held.without(normal) if type(normal.z) is float else held
    sliding = velocity.plus_scaled(point.normal_response, added).without(normal)
    new = select(impulse > 0.0, held.plus_scaled(sliding, -point.friction_mass).capped(friction * impulse), ZERO)
    point.impulse, point.friction = impulse, new
    new = new.without(normal) if type(normal.z) is float else new
    return (new - held).plus_scaled(normal, added)


def let_go(point: Point, a: Side, b: Side, is_parting: Mask) -> None:
    """Shed most of a parting point's λ.

    Under a heavy body, a light one's λ takes many substeps to build up. If it took as many to unwind, it would be an
    undamped spring. Two movable bodies shed it within an iteration, so that whatever holds the light one up follows.
    Against an immovable one, which is solved last, that would press the body in; so the warm start is cut instead.
    """
    share = select(is_parting, PARTING_SHARE, 0.0)
    if type(b.inverse_mass) is not float:
        point.shed, share = select(minimum(a.inverse_mass, b.inverse_mass) > 0.0, (share, 0.0), (0.0, share))
    point.impulse = minus_times(point.impulse, share, point.impulse)


def solve_restitution(point: Point, closing: Lanes, restitution: Lanes) -> Lanes:
    """Return the normal impulse to add so that a point that struck in this frame leaves at its share of that speed."""
    struck = (point.total > 0.0) & (point.approach < -RESTITUTION_THRESHOLD) & (restitution > 0.0)
    before = point.restitution_impulse
    after = select(struck, maximum(before - point.normal_mass * (closing + restitution * point.approach), 0.0), 0.0)
    point.restitution_impulse = after
    return after - before
