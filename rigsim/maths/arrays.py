"""Arrays of vectors (..., 3) and quaternions (..., 4), which broadcast against each other.

As in `tuples.py`, only + − × ÷ and sqrt are used, in a fixed order, because clips are made from these.
"""

from itertools import permutations
from math import factorial, pi
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from rigsim.maths import tuples as g

Array: TypeAlias = npt.NDArray[Any]
Like: TypeAlias = npt.ArrayLike

X, Y, Z, IDENTITY = (np.array(constant) for constant in (g.X, g.Y, g.Z, g.IDENTITY))
_TINY = 1e-150


def parts(value: Like) -> Any:
    """Return the components, in the form that `tuples.py` takes."""
    array = np.asarray(value, float)
    return tuple(array[..., index] for index in range(array.shape[-1]))


def joined(components: Any) -> Array:
    return np.stack(np.broadcast_arrays(*components), axis=-1)


def dot(a: Like, b: Like) -> Array:
    """Return the dot product, with a last axis of length 1 so that it scales a vector."""
    first, *others = parts(np.multiply(a, b))
    for other in others:
        first = first + other
    return np.asarray(first)[..., None]


def length(v: Like) -> Array:
    return np.asarray(np.sqrt(dot(v, v)))


def unit(v: Like) -> Array:
    """Return a vector or a quaternion at length 1. Zero stays zero."""
    return np.asarray(v / np.maximum(length(v), _TINY))


def cross(a: Like, b: Like) -> Array:
    return joined(g.cross(parts(a), parts(b)))


def without(v: Like, direction: Like) -> Array:
    """Return the part of a vector that is perpendicular to a unit vector."""
    return np.asarray(np.subtract(v, dot(v, direction) * direction))


def from_segment(away: Array, span: Array) -> Array:
    """Return how far points are from segments, given the ways to the points and to the ends from the starts."""
    return length(away - np.clip(dot(away, span) / np.maximum(dot(span, span), 1e-30), 0, 1) * span)


def mean(values: Array) -> Array:
    """Return the mean along the first axis, added in order."""
    return np.asarray(np.cumsum(values, axis=0)[-1] / len(values))


def multiply(*rotations: Like) -> Array:
    """Return the product: the last rotation is applied first."""
    product = parts(rotations[0])
    for rotation in rotations[1:]:
        product = g.multiply(product, parts(rotation))
    return joined(product)


def inverse(q: Like) -> Array:
    return np.asarray(np.multiply(q, (-1.0, -1.0, -1.0, 1.0)))


def rotate(q: Like, v: Like) -> Array:
    return joined(g.rotate(parts(q), parts(v)))


def about(axis: Like, angle: Like) -> Array:
    """Return the turn about a unit axis (..., 3) by an angle (..., 1) of any size."""
    half = np.asarray(angle, float) / 2
    half = half - 2 * pi * np.rint(half / (2 * pi))
    sine = cosine = np.zeros_like(half)
    for n in range(30, -1, -2):
        sine, cosine = 1 / factorial(n + 1) - sine * half * half, 1 / factorial(n) - cosine * half * half
    return joined((*parts(axis * (sine * half)), *parts(np.atleast_1d(cosine))))


def atan2(y: Array, x: Array) -> Array:
    small, large = np.minimum(abs(x), abs(y)), np.maximum(abs(x), abs(y))
    tangent = small / np.maximum(large, _TINY)
    for _ in range(2):  # Each pass halves the angle, so that the series is short.
        tangent = tangent / (1 + np.sqrt(1 + tangent * tangent))
    series = np.zeros_like(tangent)
    for n in range(27, 0, -2):
        series = 1 / n - series * tangent * tangent
    angle = np.where(abs(y) > abs(x), pi / 2 - 4 * tangent * series, 4 * tangent * series)
    angle = np.where(x < 0, pi - angle, angle)
    return np.asarray(np.where(y < 0, -angle, angle))


def short_way(q: Array) -> Array:
    return np.asarray(np.where(q[..., 3:] < 0, -q, q))


def angle(q: Array) -> Array:
    """Return how far each rotation turns (..., 1), from 0 to π."""
    return np.asarray(2 * atan2(length(q[..., :3]), abs(q[..., 3:])))


def slerp(start: Array, end: Array, share: Like) -> Array:
    """Return the rotation a share (..., 1) of the short way from one to another."""
    step = short_way(multiply(inverse(start), end))
    return multiply(start, about(unit(step[..., :3]), angle(step) * share))


def between(start: Like, end: Like) -> Array:
    """Return the shortest turn from one direction to another. If either has no length, there is no turn."""
    start, end = unit(start), unit(end)
    turn = joined((*parts(cross(start, end)), 1 + dot(start, end)[..., 0]))
    aside = unit(cross(start, np.where(abs(start[..., :1]) < 0.9, X, Y)))
    return np.where(length(turn) < 1e-9, joined((*parts(aside), 0.0)), unit(turn))


def from_axes(x: Like, near_y: Like) -> Array:
    """Return the frame whose X is along `x`, and whose Y is as near to `near_y` as it can be."""
    swing = between(X, x)
    y = rotate(inverse(swing), near_y)
    return multiply(swing, about(X, atan2(y[..., 2:], y[..., 1:2])))


def continuous(q: Array) -> Array:
    """Return rotations with signs chosen so that each along the first axis is near the one before."""
    signs = np.cumprod(np.where(dot(q[1:], q[:-1]) < 0, -1.0, 1.0), axis=0)
    return np.concatenate([q[:1], q[1:] * signs])


def nearest_axis(v: Array) -> Array:
    """Return the one of ±X, ±Y and ±Z that is nearest to a direction."""
    index = int(np.argmax(abs(v)))
    return np.asarray(np.eye(3)[index] * (-1.0 if v[index] < 0 else 1.0) + 0.0)


def snapped(v: Array, cosine: float) -> Array:
    """Return a direction at length 1, or the nearest axis if that is within the angle of this cosine."""
    return nearest_axis(v) if abs(unit(v)).max() >= cosine else unit(v)


def upright(up: Like, left: Like) -> Array:
    """Return the frame whose Z is `up`, and whose Y is as near to `left` as it can be."""
    return from_axes(cross(left, up), without(left, unit(up)))


SQUARE_TURNS = np.array([from_axes(x, y) for x, y in permutations([*np.eye(3), *-np.eye(3)], 2) if not dot(x, y)])
"""The 24 turns that take axes to axes."""
