"""Float64 quaternions (x, y, z, w) as tuples, with trigonometry from + − × ÷ and square roots alone."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from rigsim.kernels.dynamics.scalar_vectors import Vec3d, add, along, cross, dot, length_of, scaled, sign
from rigsim.kernels.jit.decorators import scalar_kernel

Quat4d: TypeAlias = tuple[float, float, float, float]
UNTURNED: Quat4d = (0.0, 0.0, 0.0, 1.0)


@scalar_kernel
def quat4d(values: Any) -> Quat4d:
    return np.float64(values[0]), np.float64(values[1]), np.float64(values[2]), np.float64(values[3])


@scalar_kernel
def put_quat(values: Any, q: Quat4d) -> None:
    values[0], values[1], values[2], values[3] = q


@scalar_kernel
def normalized(q: Quat4d) -> Quat4d:
    scale = 1.0 / max(np.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]), 1e-150)
    return q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale


@scalar_kernel
def times(a: Quat4d, b: Quat4d) -> Quat4d:
    """Return the rotation by b, and then by a."""
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
        a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@scalar_kernel
def inverse(q: Quat4d) -> Quat4d:
    return -q[0], -q[1], -q[2], q[3]


@scalar_kernel
def rotate(q: Quat4d, v: Vec3d) -> Vec3d:
    axis = (q[0], q[1], q[2])
    twice = scaled(cross(axis, v), 2.0)
    return add(along(v, twice, q[3]), cross(axis, twice))


@scalar_kernel
def unrotate(q: Quat4d, v: Vec3d) -> Vec3d:
    return rotate(inverse(q), v)


@scalar_kernel
def from_turn(turn: Vec3d) -> Quat4d:
    """Return the rotation by axis times angle, for angles up to a whole turn."""
    square = dot(turn, turn) * (1.0 / 16.0)  # of a quarter of the angle, which the last lines double
    sine = cosine = 1.0
    for n in (12.0, 10.0, 8.0, 6.0, 4.0, 2.0):
        sine, cosine = 1.0 - sine * square * (1.0 / (n * n + n)), 1.0 - cosine * square * (1.0 / (n * n - n))
    x, y, z = scaled(turn, 0.5 * sine * cosine)
    return x, y, z, 1.0 - 2.0 * square * sine * sine


@scalar_kernel
def turn_of(q: Quat4d) -> Vec3d:
    """Return axis times angle, the short way round. It is right to 1e-7 rad."""
    v = scaled((q[0], q[1], q[2]), sign(q[3]) / (1.0 + abs(q[3])))  # as long as the tangent of a quarter of the angle
    halving = 1.0 / (1.0 + np.sqrt(1.0 + dot(v, v)))
    square, series = dot(v, v) * halving * halving, 0.0
    for n in (15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0):
        series = 1.0 / n - series * square
    return scaled(v, 8.0 * halving * series)


@scalar_kernel
def turn_between(start: Quat4d, end: Quat4d) -> Vec3d:
    return turn_of(times(end, inverse(start)))


@scalar_kernel
def turned(q: Quat4d, turn: Vec3d) -> Quat4d:
    return times(from_turn(turn), q)


@scalar_kernel
def shortest_arc(start: Vec3d, end: Vec3d) -> Quat4d:
    """Return the least rotation that takes one direction to another."""
    x, y, z = cross(start, end)
    return normalized((x, y, z, length_of(start) * length_of(end) + dot(start, end) + 1e-30))


@scalar_kernel
def blended(a: Quat4d, b: Quat4d, share: float) -> Quat4d:
    """Return the rotation that is a share of the way from a to b, along the chord."""
    left, share = 1.0 - share, share * sign(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3])
    x, y, z = along(scaled((a[0], a[1], a[2]), left), (b[0], b[1], b[2]), share)
    return normalized((x, y, z, a[3] * left + b[3] * share))


@scalar_kernel
def heading_of(q: Quat4d) -> Quat4d:
    """Return the nearest rotation about Z."""
    return normalized((0.0, 0.0, q[2], q[3] + 1e-30))
