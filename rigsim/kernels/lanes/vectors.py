"""Vectors, quaternions and small matrices whose components are lanes.

A component may be the Python constant 0.0 or 1.0, and arithmetic with it is then left out.
That is how one contact solver also serves, at no cost, for a floor that never moves.
"""

from __future__ import annotations

from dataclasses import dataclass

from rigsim.kernels.lanes.core import Bundle, Lanes, maximum, reciprocal, sqrt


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
        x, y, z = self.each_times(other)
        return plus(plus(x, y), z)

    def cross(self, other: Vec3) -> Vec3:
        return Vec3(
            minus(times(self.y, other.z), times(self.z, other.y)),
            minus(times(self.z, other.x), times(self.x, other.z)),
            minus(times(self.x, other.y), times(self.y, other.x)),
        )

    def length(self) -> Lanes:
        return sqrt(self.dot(self))

    def largest(self) -> Lanes:
        return maximum(maximum(self.x, self.y), self.z)

    def without(self, unit: Vec3) -> Vec3:
        """Return the part that is perpendicular to a unit vector."""
        return Vec3(self.x, self.y, 0.0) if unit is Z else self - unit * self.dot(unit)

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
        return self.x * v.x + self.y * v.y + self.z * v.z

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
        return Vec3(*(column.dot(v) for column in self.columns()))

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
        second = reciprocal(self.yy - yx * self.xy)
        rest = self.yz - zx * self.xy
        zy = rest * second
        return Factors(yx, zx, zy, first, second, reciprocal(self.zz - zx * self.xz - zy * rest))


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
        y = v.y - self.yx * v.x
        return Vec3(v.x, y, v.z - self.zx * v.x - self.zy * y)

    def backward(self, v: Vec3) -> Vec3:
        """Return L⁻ᵀ·v."""
        y = v.y - self.zy * v.z
        return Vec3(v.x - self.zx * v.z - self.yx * y, y, v.z)

    def upper(self, v: Vec3) -> Vec3:
        """Return Lᵀ·v."""
        return Vec3(v.x + self.yx * v.y + self.zx * v.z, v.y + self.zy * v.z, v.z)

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
        x, y, z = u * other.w + v * self.w + u.cross(v)
        return Quat(x, y, z, times(self.w, other.w) - u.dot(v))

    def inverse(self) -> Quat:
        return Quat(-self.x, -self.y, -self.z, self.w)

    def dot(self, other: Quat) -> Lanes:
        return (self.x * other.x + self.y * other.y) + (self.z * other.z + self.w * other.w)

    def scaled(self, scale: Lanes) -> Quat:
        return Quat(*(part * scale for part in self))

    def normalized(self) -> Quat:
        return self.scaled(1.0 / sqrt(self.dot(self)))

    def rotate(self, v: Vec3) -> Vec3:
        half = self.vector.cross(v)
        whole = half + half
        return v + whole * self.w + self.vector.cross(whole)

    def axes(self) -> Mat3:
        """Return the rotation matrix: its columns are the turned X, Y and Z."""
        x, y, z, w = self
        x2, y2, z2 = x + x, y + y, z + z
        xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x2, y * y2, z * z2, x * y2, x * z2, y * z2, w * x2, w * y2, w * z2
        return Mat3(
            Vec3(1.0 - (yy + zz), xy + wz, xz - wy),
            Vec3(xy - wz, 1.0 - (xx + zz), yz + wx),
            Vec3(xz + wy, yz - wx, 1.0 - (xx + yy)),
        )

    def turned(self, turn: Vec3) -> Quat:
        """Return this rotation followed by a small rotation vector."""
        x, y, z = turn * (0.5 + turn.dot(turn) * (1.0 / 24.0))  # tan(θ/2) / θ, to third order
        return (Quat(x, y, z, 1.0) * self).normalized()
