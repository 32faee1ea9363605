"""Where bodies and shapes are as a frame begins, in float64."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import HULL
from rigsim.kernels.dynamics.scalar_vectors import UNIT, Axes, Vec3d, add, axes_of, out_of, vec3d, width_along
from rigsim.kernels.jit.decorators import scalar_kernel

Frame: TypeAlias = tuple[Vec3d, Axes]
ROUNDING = 1e-6
"""Boxes are tested in float32, and so are widened by this share of the coordinates."""


@scalar_kernel
def half_size_of(shape: Any) -> Vec3d:
    return np.float64(shape.half_length), np.float64(shape.half_width), np.float64(shape.half_height)


@scalar_kernel
def mass_frame_of(w: Arrays, body: int) -> Frame:
    state = w.bodies[body]
    return add(vec3d(state.position), vec3d(state.position_rest)), axes_of(state.rotation)


@scalar_kernel
def _placed(frame: Frame, origin: Any, rotation: Any) -> Frame:
    (position, axes), (x, y, z) = frame, axes_of(rotation)
    return add(position, out_of(axes, vec3d(origin))), (out_of(axes, x), out_of(axes, y), out_of(axes, z))


@scalar_kernel
def box_frame_of(w: Arrays, number: int) -> Frame:
    """Return the frame of a box or capsule, or of the box round a mesh or hull."""
    shape = w.shapes[number]
    return _placed(mass_frame_of(w, shape.body), shape.centre, shape.rotation)


@scalar_kernel
def frame_of(w: Arrays, number: int) -> Frame:
    """Return a shape's own frame. That of a mesh or hull is its body's authored frame, which its vertices are in."""
    shape = w.shapes[number]
    origin = w.masses[shape.body].origin if shape.type >= HULL else shape.centre
    return _placed(mass_frame_of(w, shape.body), origin, shape.rotation)


@scalar_kernel
def bounds_of(w: Arrays, number: int, axis: int) -> tuple[float, float]:
    """Return two coordinates that a shape lies between, along one of the world's axes."""
    shape, (centre, axes) = w.shapes[number], box_frame_of(w, number)
    reach = width_along(axes, half_size_of(shape), UNIT[axis]) + np.float64(shape.radius)
    origin = vec3d(w.bodies[shape.body].position)
    reach += ROUNDING * (reach + abs(centre[0]) + abs(centre[1]) + abs(centre[2]) + abs(origin[axis]))
    return centre[axis] - reach, centre[axis] + reach
