"""Which side of a triangle a shape belongs on: the side that its middle can be reached from without crossing the mesh.

The triangle's plane cannot say. On curved ground, a long shape's middle is under the planes at its ends.
"""

from __future__ import annotations

from typing import Any

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tuning import SAME_SIDE_COSINE
from rigsim.kernels.dynamics.scalar_vectors import Vec3d, dot, length_of, row_of, sign, sub, unit, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.rays import cast_at_surface


@scalar_kernel
def side_of(facet: Any, point: Vec3d) -> float:
    return sign(dot(vec3d(facet.normal), sub(point, row_of(facet.corners, 0))))


@scalar_kernel
def way_out(w: Arrays, m: Any, facet: Any, point: Vec3d) -> float:
    """If a point of A has sunk through a face that lies much as a facet does, return the side it came from; else 0."""
    surface = w.surfaces[w.shapes[m.shape_b].surface]
    _, normal, _ = cast_at_surface(w, surface, vec3d(m.origin), unit(point), 0.0, length_of(point))
    leaning = dot(normal, vec3d(facet.normal))
    return sign(leaning) if abs(leaning) > SAME_SIDE_COSINE else 0.0
