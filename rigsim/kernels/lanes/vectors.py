"""Vectors, quaternions and small matrices whose components are lanes.

A component may be the Python constant 0.0 or 1.0, and arithmetic with it is then left out.
That is how one contact solver also serves, at no cost, for a floor that never moves.
"""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.lanes.core import Bundle, Lanes, fused, maximum, reciprocal, sqrt


def _is(value: Lanes, constant: float) -> bool:
    return type(value) is float and value == constant


def times(a: Lanes, b: Lanes) -> Lanes:
    if _is(a, 0.0) or _is(b, 0.0):
        return 0.0
    return b if _is(a, 1.0) else a if _is(b, 1.0) else a * b


def plus(a: Lanes, b: Lanes) -> Lanes:
    return b if _is(a, 0.0) else a if _is(b, 0.0) else a + b


def minus(a: Lanes, b: Lanes) -> Lanes:
    return a if _is(b, 0.0) else -b if _is(a, 0.0) else a - b


def _is_plain(*values: Lanes) -> bool:
    return any(type(value) is float and value in (0.0, 1.0) for value in values)


def plus_times(c: Lanes, a: Lanes, b: Lanes) -> Lanes:
    """Return c + a · b, in one instruction."""
    return plus(c, times(a, b)) if _is_plain(a, b) or _is(c, 0.0) else fused(a, b, c)


def minus_times(c: Lanes, a: Lanes, b: Lanes) -> Lanes:
    return minus(c, times(a, b)) if _is_plain(a, b) or _is(c, 0.0) else fused(-a, b, c)


@dataclass(frozen=True)
class Vec3(Bundle):
    x: Lanes
    y: Lanes
    z: Lanes

    def __add__(self, other: Vec3) -> Vec3:
        return Vec3(*map(plus, self, other))

    def __sub__(self, other: Vec3) -> Vec3:
        return Vec3(*map(minus, self, other))

    def __neg__(self) -> Vec3:
        return ZERO - self

    def __mul__(self, scale: Lanes) -> Vec3:
        return Vec3(*(times(part, scale) for part in self))

    __rmul__ = __mul__

    def __abs__(self) -> Vec3:
        return Vec3(*map(abs, self))

    def each_times(self, other: Vec3) -> Vec3:
        return Vec3(*map(times, self, other))

    def dot(self, other: Vec3) -> Lanes:
        return plus_times(plus_times(times(self.x, other.x), self.y, other.y), self.z, other.z)

    def cross(self, other: Vec3) -> Vec3:
        return ZERO.plus_cross(self, other)

    def plus_scaled(self, other: Vec3, scale: Lanes) -> Vec3:
        """Return self + other · scale. Like the next two, it takes fewer instructions than the operators would."""
        return Vec3(*(plus_times(own, part, scale) for own, part in zip(self, other, strict=True)))

    def plus_cross(self, a: Vec3, b: Vec3) -> Vec3:
        return Vec3(
            minus_times(plus_times(self.x, a.y, b.z), a.z, b.y),
            minus_times(plus_times(self.y, a.z, b.x), a.x, b.z),
            minus_times(plus_times(self.z, a.x, b.y), a.y, b.x),
        )

    def plus_product(self, matrix: Mat3, v: Vec3) -> Vec3:
        return self.plus_scaled(matrix.x, v.x).plus_scaled(matrix.y, v.y).plus_scaled(matrix.z, v.z)

    def length(self) -> Lanes:
        return sqrt(self.dot(self))

    def largest(self) -> Lanes:
        return maximum(maximum(self.x, self.y), self.z)

    def without(self, unit: Vec3) -> Vec3:
        """Return the part that is perpendicular to a unit vector."""
        return Vec3(self.x, self.y, 0.0) if unit is Z else self.plus_scaled(unit, -self.dot(unit))

    def capped(self, limit: Lanes) -> Vec3:
        """Return this vector, shortened to `limit` if it is longer."""
        return self * (limit / maximum(self.length(), maximum(limit, 1e-30)))


ZERO = Vec3(0.0, 0.0, 0.0)
X = Vec3(1.0, 0.0, 0.0)
Y = Vec3(0.0, 1.0, 0.0)
Z = Vec3(0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Mat3(Bundle):
    """A matrix, by columns."""

    x: Vec3
    y: Vec3
    z: Vec3

    def __matmul__(self, v: Vec3) -> Vec3:
        return ZERO.plus_product(self, v)

    def transposed(self) -> Mat3:
        return Mat3(*(Vec3(*row) for row in zip(self.x, self.y, self.z, strict=True)))

    def spread(self, diagonal: Vec3) -> Sym3:
        """Return M · diag · Mᵀ."""
        x, y, z = self.transposed()
        dx, dy, dz = (row.each_times(diagonal) for row in (x, y, z))
        return Sym3(dx.dot(x), dy.dot(y), dz.dot(z), dx.dot(y), dx.dot(z), dy.dot(z))

    def reach(self, half_size: Vec3) -> Vec3:
        """Return half the size of the axis-aligned box around a box with these axes."""
        return Mat3(abs(self.x), abs(self.y), abs(self.z)) @ half_size


@dataclass(frozen=True)
class Sym3(Bundle):
    """A symmetric matrix."""

    xx: Lanes
    yy: Lanes
    zz: Lanes
    xy: Lanes
    xz: Lanes
    yz: Lanes

    def __add__(self, other: Sym3) -> Sym3:
        return Sym3(*map(plus, self, other))

    def __sub__(self, other: Sym3) -> Sym3:
        return Sym3(*map(minus, self, other))

    def __matmul__(self, v: Vec3) -> Vec3:
        return self.columns() @ v

    def columns(self) -> Mat3:
        return Mat3(Vec3(self.xx, self.xy, self.xz), Vec3(self.xy, self.yy, self.yz), Vec3(self.xz, self.yz, self.zz))

    def trace(self) -> Lanes:
        return plus(plus(self.xx, self.yy), self.zz)

    def plus_diagonal(self, value: Lanes) -> Sym3:
        return self + Sym3(value, value, value, 0.0, 0.0, 0.0)

    def factored(self) -> Factors:
        """Return L·D·Lᵀ. Unlike an inverse, it stays accurate in float32 for a long thin body."""
        first = reciprocal(self.xx)
        yx, zx = self.xy * first, self.xz * first
        second = reciprocal(minus_times(self.yy, yx, self.xy))
        rest = minus_times(self.yz, zx, self.xy)
        zy = rest * second
        third = reciprocal(minus_times(minus_times(self.zz, zx, self.xz), zy, rest))
        return Factors(yx, zx, zy, first, second, third)


@dataclass(frozen=True)
class Factors(Bundle):
    """A symmetric matrix as L·D·Lᵀ: the three entries under L's unit diagonal, then 1 / D."""

    yx: Lanes
    zx: Lanes
    zy: Lanes
    x: Lanes
    y: Lanes
    z: Lanes

    @property
    def pivots(self) -> Vec3:
        return Vec3(self.x, self.y, self.z)

    def forward(self, v: Vec3) -> Vec3:
        """Return L⁻¹·v."""
        y = minus_times(v.y, self.yx, v.x)
        return Vec3(v.x, y, minus_times(minus_times(v.z, self.zx, v.x), self.zy, y))

    def backward(self, v: Vec3) -> Vec3:
        """Return L⁻ᵀ·v."""
        y = minus_times(v.y, self.zy, v.z)
        return Vec3(minus_times(minus_times(v.x, self.zx, v.z), self.yx, y), y, v.z)

    def upper(self, v: Vec3) -> Vec3:
        """Return Lᵀ·v."""
        return Vec3(Vec3(1.0, self.yx, self.zx).dot(v), plus_times(v.y, self.zy, v.z), v.z)

    def solve(self, v: Vec3) -> Vec3:
        return self.backward(self.forward(v).each_times(self.pivots))


@dataclass(frozen=True)
class Quat(Bundle):
    x: Lanes
    y: Lanes
    z: Lanes
    w: Lanes

    @property
    def vector(self) -> Vec3:
        return Vec3(self.x, self.y, self.z)

    def __mul__(self, other: Quat) -> Quat:
        u, v = self.vector, other.vector
        x, y, z = (u * other.w).plus_scaled(v, self.w).plus_cross(u, v)
        return Quat(x, y, z, plus_times(minus(0.0, u.dot(v)), self.w, other.w))

    def inverse(self) -> Quat:
        return Quat(-self.x, -self.y, -self.z, self.w)

    def dot(self, other: Quat) -> Lanes:
        return plus_times(self.vector.dot(other.vector), self.w, other.w)

    def scaled(self, scale: Lanes) -> Quat:
        return Quat(*(part * scale for part in self))

    def normalized(self) -> Quat:
        return self.scaled(1.0 / sqrt(self.dot(self)))

    def rotate(self, v: Vec3) -> Vec3:
        half = self.vector.cross(v)
        whole = half + half
        return v.plus_scaled(whole, self.w).plus_cross(self.vector, whole)

    def axes(self) -> Mat3:
        """Return the rotation matrix: its columns are the turned X, Y and Z."""
        x, y, z, w = self
        x2, y2, z2 = x + x, y + y, z + z
        xy, xz, yz, not_x, not_y = x * y2, x * z2, y * z2, minus_times(1.0, x, x2), minus_times(1.0, y, y2)
        return Mat3(
            Vec3(minus_times(not_y, z, z2), plus_times(xy, w, z2), minus_times(xz, w, y2)),
            Vec3(minus_times(xy, w, z2), minus_times(not_x, z, z2), plus_times(yz, w, x2)),
            Vec3(plus_times(xz, w, y2), minus_times(yz, w, x2), minus_times(not_x, y, y2)),
        )

    def turned(self, turn: Vec3) -> Quat:
        """Return this rotation followed by a small rotation vector."""
        x, y, z = turn * (0.5 + turn.dot(turn) * (1.0 / 24.0))  # tan(θ/2) / θ, to third order
        return (Quat(x, y, z, 1.0) * self).normalized()
