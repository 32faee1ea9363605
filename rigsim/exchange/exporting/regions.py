"""The rotations that a joint's limits allow, in rigsim and in the forms that other engines have.

Three angles are always in the order of their axes: X (twist), Y and Z. They are in radians.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import inf, pi, tau
from typing import Literal

import numpy as np

from rigsim.documents.values import Range
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.swing_twist import decompose
from rigsim.maths.tuples import IDENTITY, Quaternion
from rigsim.model import Angular, Cone

LOCKED, FREE = (0.0, 0.0), (-inf, inf)
NAMED_RANGES = {"locked": LOCKED, "free": FREE, "hinge": FREE}
_AXES = np.eye(3)


def _turned(vectors: Array) -> Array:
    """Return the rotations that have these rotation vectors."""
    half = np.linalg.norm(vectors, axis=-1, keepdims=True) / 2
    return np.concatenate([vectors * np.sinc(half / pi) / 2, np.cos(half)], axis=-1)


def _vectors(q: Array) -> Array:
    q = r.short_way(q)
    return np.asarray(r.unit(q[..., :3]) * 2 * np.arctan2(r.length(q[..., :3]), q[..., 3:]))


def _euler_angles(q: Array, order: tuple[int, int, int]) -> Array:
    """Return the angles whose middle one is within a quarter turn. With no middle one, the first goes all round."""
    i, j, k = order
    sign = 1.0 if (j - i) % 3 == 1 else -1.0
    row, column = r.rotate(r.inverse(q), _AXES[i]), r.rotate(q, _AXES[k])
    found = np.empty((*q.shape[:-1], 3))
    found[..., i] = np.arctan2(-sign * column[..., j], column[..., k])
    found[..., j] = np.arctan2(sign * column[..., i], np.hypot(column[..., j], column[..., k]))
    found[..., k] = np.arctan2(-sign * row[..., j], row[..., i])
    return found


@dataclass(frozen=True)
class Region:
    """A set of rotations of frame A relative to frame B: those that three angles in their ranges give."""

    form: Literal["cone", "pyramid", "hinges"]
    """How the angles make a rotation.

    cone: a swing whose rotation vector (y, z) is within four quarter-ellipses, and then a twist.
    pyramid: a swing whose quaternion is along (0, tan y/2, tan z/2, 1), and then a twist, as in Jolt and PhysX.
    hinges: a turn about each axis in `order`.
    """
    ranges: tuple[Range, Range, Range]
    order: tuple[int, int, int] = (1, 2, 0)
    frame_a: Quaternion = IDENTITY
    frame_b: Quaternion = IDENTITY
    """The frames that the angles are measured between, within the joint's own."""

    @property
    def open_axes(self) -> list[int]:
        return [axis for axis in self.order if self.ranges[axis][0] < self.ranges[axis][1]]

    @cached_property
    def bounds(self) -> Array:
        """The low and the high angles (2, 3), with any range of a whole turn or more as one turn."""
        almost = pi - 1e-6  # A pyramid's swing is undefined where both of its angles are half turns.
        return np.array([(-almost, almost) if high - low >= tau else (low, high) for low, high in self.ranges]).T

    @cached_property
    def centre(self) -> Array:
        """0, or the middle of a range that excludes 0."""
        low, high = self.bounds
        return np.where((low <= 0) & (high >= 0), 0.0, (low + high) / 2)

    def rotations(self, angles: Array) -> Array:
        if self.form == "hinges":
            own = r.multiply(*(_turned(angles * _AXES[axis]) for axis in self.order))
        elif self.form == "cone":
            own = r.multiply(_turned(angles * (0, 1, 1)), _turned(angles * r.X))
        else:
            (_, sine_y, sine_z), (_, cosine_y, cosine_z) = r.parts(np.sin(angles / 2)), r.parts(np.cos(angles / 2))
            swing = r.unit(r.joined((0.0, sine_y * cosine_z, cosine_y * sine_z, cosine_y * cosine_z)))
            own = r.multiply(swing, _turned(angles * r.X))
        return (
            own if self.frame_a == self.frame_b == IDENTITY else r.multiply(self.frame_b, own, r.inverse(self.frame_a))
        )

    def angles(self, rotations: r.Like) -> Array:
        """Return the angles of any rotations, each on the turn that is nearest to the middle of its range."""
        own = r.multiply(r.inverse(self.frame_b), rotations, self.frame_a)
        if self.form == "hinges":
            found = _euler_angles(own, self.order)
        else:
            swing, twist = decompose(own, r.X)
            swing = r.short_way(swing)
            found = _vectors(swing) if self.form == "cone" else 2 * np.arctan2(swing[..., :3], swing[..., 3:])
            found = found + _vectors(twist)
        middle = [0.0 if low == -inf else (low + high) / 2 for low, high in self.ranges]
        is_counted = [high - low >= tau and low <= 0 <= high for low, high in self.ranges]
        return np.asarray(found - tau * np.where(is_counted, 0, np.round((found - middle) / tau)))

    def clamped(self, angles: Array) -> Array:
        """Return angles that are inside the region. Those that were so already are kept."""
        low, high = self.bounds
        boxed = np.clip(angles, low, high)
        if self.form != "cone":
            return np.asarray(boxed)
        away = (boxed - self.centre) * (0, 1, 1)
        radii = np.maximum(np.where(away > 0, high - self.centre, self.centre - low), 1e-12)
        return np.asarray(boxed - away + away / np.maximum(r.length(away / radii), 1.0))


def allowed(angular: Angular) -> Region:
    """Return what rigsim allows."""
    limit, twist = angular.swing_limit, angular.twist_limit or NAMED_RANGES[angular.twist]
    if isinstance(limit, Cone):
        return Region("cone", (twist, limit.y, limit.z))
    span = NAMED_RANGES[angular.swing] if limit is None else limit if isinstance(limit, tuple) else (-limit, limit)
    if angular.swing in ("cone", "free"):
        return Region("cone", (twist, span, span))
    return Region("hinges", (twist, span, LOCKED))
