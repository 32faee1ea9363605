"""The mass, centre of mass and principal axes of shapes.

m  mass     r  radius     h  a capsule's length between its cap centres     d  a part's offset from the centroid
"""

from collections.abc import Sequence
from math import pi, sqrt
from typing import NamedTuple

import numpy as np

from rigsim.maths import arrays
from rigsim.maths import tuples as g
from rigsim.maths.convex_hull import Polytope
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.model.bodies.shapes import Box, Hull, Shape, Sheet, Sphere

_AXES = (g.X, g.Y, g.Z)
_JACOBI_SWEEPS = 32

Matrix = list[list[float]]


class MassFrame(NamedTuple):
    """Mass (kg), and the centre (m) and principal axes in the authored frame, with the moments about them (kg·m²)."""

    mass: float
    center: Vector
    rotation: Quaternion
    inertia: Vector


def mass_of(shapes: Sequence[Shape]) -> MassFrame:
    """Return the mass frame of some shapes together, at unit density."""
    return combine([_solid(shape) for shape in shapes])


def _solid(shape: Shape) -> MassFrame:
    """Return the mass frame of one shape at unit density."""
    assert not isinstance(shape, Sheet)
    if isinstance(shape, Hull):
        return _polytope(shape.polytope)
    if isinstance(shape, Box):
        x, y, z = shape.size
        m = x * y * z
        moments = g.scale((y * y + z * z, x * x + z * z, x * x + y * y), m / 12)
        return MassFrame(m, shape.center, shape.rotation, moments)
    r = shape.radius
    ball = 4 / 3 * pi * r * r * r
    ball_moment = 0.4 * ball * r * r
    if isinstance(shape, Sphere):
        return MassFrame(ball, shape.center, g.IDENTITY, (ball_moment, ball_moment, ball_moment))
    axis = g.sub(shape.end, shape.start)
    h = g.norm(axis)
    tube = pi * r * r * h
    along = tube * r * r / 2 + ball_moment
    across = tube * (r * r / 4 + h * h / 12) + ball_moment + ball * (h * h / 4 + 3 * h * r / 8)
    rotation = g.between(g.X, g.unit(axis), g.Y) if h > 1e-12 else g.IDENTITY
    return MassFrame(tube + ball, g.scale(g.add(shape.start, shape.end), 0.5), rotation, (along, across, across))


def _polytope(hull: Polytope) -> MassFrame:
    """Add up the tetrahedra between a point inside and each triangle (a, b, c).

    With s = a + b + c, one of mass m has ∫ x xᵀ dm = m / 20 · (a aᵀ + b bᵀ + c cᵀ + s sᵀ).
    """
    inside = arrays.mean(hull.vertices)
    a, b, c = np.moveaxis(hull.vertices[hull.triangles] - inside, 1, 0)
    masses, s = arrays.dot(a, arrays.cross(b, c)) / 6, a + b + c
    mass = float(np.cumsum(masses)[-1])
    d = np.cumsum(masses * s, axis=0)[-1] / (4 * mass)
    outer = [v[:, :, None] * v[:, None, :] for v in (a, b, c, s)]
    spread = np.cumsum((outer[0] + outer[1] + outer[2] + outer[3]) * masses[:, :, None], axis=0)[-1] / 20
    spread = spread - mass * (d[:, None] * d)
    tensor = (spread[0, 0] + spread[1, 1] + spread[2, 2]) * np.eye(3) - spread
    return MassFrame(mass, tuple((inside + d).tolist()), *_principal_axes(tensor.tolist()))


def combine(parts: list[MassFrame]) -> MassFrame:
    """Join parts by the parallel axis theorem: I = Σ (R diag(moments) Rᵀ + m (d·d − d dᵀ))."""
    if not parts:
        return MassFrame(0.0, g.ZERO, g.IDENTITY, g.ZERO)
    mass, weighted = 0.0, g.ZERO
    for part in parts:
        mass += part.mass
        weighted = g.add(weighted, g.scale(part.center, part.mass))
    center = parts[0].center if len(parts) == 1 else g.scale(weighted, 1 / mass)
    tensor = [[0.0] * 3 for _ in range(3)]
    for part in parts:
        d = g.sub(part.center, center)
        for axis, moment in zip(_AXES, part.inertia, strict=True):
            _add_outer(tensor, g.rotate(part.rotation, axis), moment)
            _add_outer(tensor, axis, part.mass * g.dot(d, d))
        _add_outer(tensor, d, -part.mass)
    return MassFrame(mass, center, *_principal_axes(tensor))


def _add_outer(tensor: Matrix, v: Vector, weight: float) -> None:
    for row in range(3 if weight else 0):
        for column in range(3):
            tensor[row][column] += weight * (v[row] * v[column])


def _principal_axes(tensor: Matrix) -> tuple[Quaternion, Vector]:
    """Diagonalise a symmetric tensor in place, by Jacobi rotations. One that is diagonal keeps its axes."""
    axes = list(_AXES)
    negligible = 1e-15 * (tensor[0][0] + tensor[1][1] + tensor[2][2])
    for _ in range(_JACOBI_SWEEPS):
        if max(abs(tensor[0][1]), abs(tensor[0][2]), abs(tensor[1][2])) <= negligible:
            break
        for p, q, other in ((0, 1, 2), (0, 2, 1), (1, 2, 0)):
            coupling = tensor[p][q]
            if abs(coupling) <= negligible:
                continue
            ratio = (tensor[q][q] - tensor[p][p]) / (2 * coupling)
            tangent = (1 if ratio >= 0 else -1) / (abs(ratio) + sqrt(ratio * ratio + 1))
            cosine = 1 / sqrt(tangent * tangent + 1)
            sine = tangent * cosine
            tensor[p][p] -= tangent * coupling
            tensor[q][q] += tangent * coupling
            tensor[p][q] = tensor[q][p] = 0.0
            with_p, with_q = tensor[other][p], tensor[other][q]
            tensor[other][p] = tensor[p][other] = cosine * with_p - sine * with_q
            tensor[other][q] = tensor[q][other] = sine * with_p + cosine * with_q
            axes[p], axes[q] = (
                g.sub(g.scale(axes[p], cosine), g.scale(axes[q], sine)),
                g.add(g.scale(axes[p], sine), g.scale(axes[q], cosine)),
            )
    return g.from_axes(axes[0], axes[1]), (tensor[0][0], tensor[1][1], tensor[2][2])


def inward(frame: MassFrame) -> Pose:
    """Return the authored frame as seen from the mass frame."""
    own = Pose(frame.center, frame.rotation)
    return Pose(own.point_inward(g.ZERO), own.frame_inward(g.IDENTITY))
