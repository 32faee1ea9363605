"""Trigonometry from + − × ÷ alone, because libm's last bit depends on the processor."""

from __future__ import annotations

from math import pi, tau

from rigsim.kernels.lanes.core import Lanes, fused, maximum, minimum, nearest_whole, select
from rigsim.kernels.lanes.vectors import Quat, Vec3

_TAN_EIGHTH_PI = 0.41421357
_ATAN = (-0.333332866, 0.199912377, -0.140241428, 0.0852049196)
"""(atan(t) / t − 1) / t² in powers of t², through its Chebyshev points for |t| ≤ tan(π/8). Error: 3e-8 rad."""


def atan2(y: Lanes, x: Lanes) -> Lanes:
    """Return the angle of (x, y) in [−π, π]; 0 at the origin."""
    across, up = abs(x), abs(y)
    small, large = minimum(across, up), maximum(across, up)
    folded = small > _TAN_EIGHTH_PI * large
    t = select(folded, small - large, small) / maximum(select(folded, small + large, large), 1e-30)
    square = t * t
    series = fused(fused(_ATAN[3], square, _ATAN[2]), square * square, fused(_ATAN[1], square, _ATAN[0]))
    angle = fused(t * square, series, t + select(folded, pi / 4, 0.0))
    angle = select(up > across, pi / 2 - angle, angle)
    angle = select(x < 0.0, pi - angle, angle)
    return select(y < 0.0, -angle, angle)


def unwrapped(angle: Lanes, near: Lanes) -> Lanes:
    """Return the angle plus the whole turns that bring it closest to `near`."""
    return angle + tau * nearest_whole((near - angle) * (1.0 / tau))


def rotation_vector(rotation: Quat) -> Vec3:
    """Return axis times angle, the short way round, so q and −q agree."""
    sine = rotation.vector.length()
    scale = 2.0 * atan2(sine, abs(rotation.w)) / maximum(sine, 1e-30)
    return rotation.vector * select(rotation.w < 0.0, -scale, scale)


def from_rotation_vector(turn: Vec3) -> Quat:
    """Return the rotation by axis times angle, for angles up to a whole turn."""
    square = turn.dot(turn) * (1.0 / 16.0)  # of a quarter of the angle, which the last line doubles
    sine = cosine = 1.0
    for n in range(12, 0, -2):  # Taylor's series of sin(x) / x and cos(x)
        sine, cosine = 1.0 - sine * square * (1.0 / (n * (n + 1))), 1.0 - cosine * square * (1.0 / (n * (n - 1)))
    x, y, z = turn * (0.5 * sine * cosine)
    return Quat(x, y, z, 1.0 - 2.0 * square * sine * sine)
