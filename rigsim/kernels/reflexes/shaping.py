"""Small functions that shape a controller's numbers."""

from __future__ import annotations

from rigsim.kernels.dynamics.scalar_vectors import Vec3d, along, length_of, scaled, sub
from rigsim.kernels.jit.decorators import scalar_kernel

AHEAD: Vec3d = (1.0, 0.0, 0.0)
LEFT: Vec3d = (0.0, 1.0, 0.0)
UP: Vec3d = (0.0, 0.0, 1.0)


@scalar_kernel
def clamped(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@scalar_kernel
def eased(share: float) -> float:
    """Go from 0 to 1 as `share` does, with no slope at either end."""
    share = clamped(share, 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


@scalar_kernel
def growth(exponent: float) -> float:
    """Return about e to a power of up to 3."""
    part = exponent * 0.125
    value = 1.0 + part * (1.0 + part * (0.5 + part * (1.0 / 6.0)))
    for _ in range(3):
        value *= value
    return value


@scalar_kernel
def flat(v: Vec3d) -> Vec3d:
    return v[0], v[1], 0.0


@scalar_kernel
def capped(v: Vec3d, most: float) -> Vec3d:
    return scaled(v, min(1.0, most / (length_of(v) + 1e-30)))


@scalar_kernel
def mixed(start: Vec3d, end: Vec3d, share: float) -> Vec3d:
    return along(start, sub(end, start), share)


@scalar_kernel
def outward(side: int) -> float:
    """Return the sign of Y on the left, which is side 0, or on the right."""
    return 1.0 - 2.0 * side
