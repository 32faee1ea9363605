"""Float64 vectors as tuples, for the once-a-frame geometry of boxes and meshes, which branches too much for lanes."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from rigsim.kernels.jit.decorators import scalar_kernel

Vec3d: TypeAlias = tuple[float, float, float]
Axes: TypeAlias = tuple[Vec3d, Vec3d, Vec3d]

UNIT: Axes = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
ORIGIN: Vec3d = (0.0, 0.0, 0.0)
DOWNWARDS: Vec3d = (0.0, 0.0, -1.0)


@scalar_kernel
def vec3d(values: Any) -> Vec3d:
    return np.float64(values[0]), np.float64(values[1]), np.float64(values[2])


@scalar_kernel
def put(values: Any, v: Vec3d) -> None:
    values[0], values[1], values[2] = v


@scalar_kernel
def row_of(table: Any, row: int) -> Vec3d:
    """Return the first three columns of a row of float64."""
    return table[row, 0], table[row, 1], table[row, 2]


@scalar_kernel
def put_row(table: Any, row: int, v: Vec3d) -> None:
    table[row, 0], table[row, 1], table[row, 2] = v


@scalar_kernel
def rows_of(table: Any) -> Axes:
    return row_of(table, 0), row_of(table, 1), row_of(table, 2)


@scalar_kernel
def add(a: Vec3d, b: Vec3d) -> Vec3d:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@scalar_kernel
def sub(a: Vec3d, b: Vec3d) -> Vec3d:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@scalar_kernel
def scaled(v: Vec3d, scale: float) -> Vec3d:
    return v[0] * scale, v[1] * scale, v[2] * scale


@scalar_kernel
def along(start: Vec3d, direction: Vec3d, distance: float) -> Vec3d:
    return start[0] + direction[0] * distance, start[1] + direction[1] * distance, start[2] + direction[2] * distance


@scalar_kernel
def dot(a: Vec3d, b: Vec3d) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@scalar_kernel
def length_of(v: Vec3d) -> Any:
    return np.sqrt(dot(v, v))


@scalar_kernel
def unit(v: Vec3d) -> Vec3d:
    return scaled(v, 1.0 / max(length_of(v), 1e-150))


@scalar_kernel
def cross(a: Vec3d, b: Vec3d) -> Vec3d:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@scalar_kernel
def axes_of(rotation: Any) -> Axes:
    (x, y, z), w = vec3d(rotation), np.float64(rotation[3])
    return (
        (1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)),
        (2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)),
        (2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)),
    )


@scalar_kernel
def into(axes: Axes, v: Vec3d) -> Vec3d:
    """Return a vector's coordinates along the axes."""
    return dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)


@scalar_kernel
def out_of(axes: Axes, v: Vec3d) -> Vec3d:
    """Return the vector that has these coordinates along the axes."""
    return along(along(scaled(axes[0], v[0]), axes[1], v[1]), axes[2], v[2])


@scalar_kernel
def width_along(axes: Axes, half_size: Vec3d, direction: Vec3d) -> float:
    """Return how far a box reaches from its centre in a direction."""
    x, y, z = into(axes, direction)
    return abs(x) * half_size[0] + abs(y) * half_size[1] + abs(z) * half_size[2]


@scalar_kernel
def sign(value: float) -> float:
    return -1.0 if value < 0.0 else 1.0


@scalar_kernel
def narrowed(span: tuple[float, float], start: float, rate: float, bound: float) -> tuple[float, float]:
    """Return the part of a span of t in which |start + rate · t| ≤ bound. It is empty if its ends are crossed."""
    if abs(rate) < 1e-12 or bound < 0.0:
        return span if abs(start) <= bound else (1.0, -1.0)
    one, other = (-bound - start) / rate, (bound - start) / rate
    return max(span[0], min(one, other)), min(span[1], max(one, other))


@scalar_kernel
def below(span: tuple[float, float], start: float, rate: float) -> tuple[float, float]:
    """Return the part of a span of t in which start + rate · t ≤ 0."""
    if abs(rate) < 1e-12:
        return span if start <= 0.0 else (1.0, -1.0)
    return (span[0], min(span[1], -start / rate)) if rate > 0.0 else (max(span[0], -start / rate), span[1])


@scalar_kernel
def nearest_places(between: Vec3d, axis_a: Vec3d, half_a: float, axis_b: Vec3d, half_b: float) -> tuple[float, float]:
    """Return how far along each of two segments its nearest point is. `between` is centre A − centre B."""
    cosine, on_a, on_b = dot(axis_a, axis_b), dot(axis_a, between), dot(axis_b, between)
    place_a = min(max((cosine * on_b - on_a) / max(1.0 - cosine * cosine, 1e-12), -half_a), half_a)
    place_b = min(max(cosine * place_a + on_b, -half_b), half_b)
    return min(max(cosine * place_b - on_a, -half_a), half_a), place_b
