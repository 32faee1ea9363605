"""Whether a body that outran its margin came near any triangle. A level's bounds are too wide to say."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.collision.margins import path_of
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import MESH
from rigsim.kernels.dynamics.scalar_vectors import UNIT, add, into, sub, width_along
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.frames import frame_of
from rigsim.kernels.spatial.tree import find_triangles


@scalar_kernel
def path_meets_shapes(w: Arrays, body: int, obstacle: int) -> int:
    """Return 0 if a cluster is nothing but meshes, and a body's path is clear of all their triangles."""
    other, row = w.clusters[obstacle], w.cluster_rows[w.body_topology[body].cluster].body_row + body
    (x0, x1), (y0, y1), (z0, z1) = path_of(w, body, row, 0), path_of(w, body, row, 1), path_of(w, body, row, 2)
    half, margin = (0.5 * (x1 - x0), 0.5 * (y1 - y0), 0.5 * (z1 - z0)), np.float64(other.margin)
    for shape in range(other.first_shape, other.last_shape):
        if w.shapes[shape].type != MESH:
            return 1
        position, (x, y, z) = frame_of(w, shape)
        centre = into((x, y, z), sub(add((x0, y0, z0), half), position))
        size = (
            width_along(UNIT, half, x) + margin,
            width_along(UNIT, half, y) + margin,
            width_along(UNIT, half, z) + margin,
        )
        if find_triangles(w, w.surfaces[w.shapes[shape].surface], sub(centre, size), add(centre, size), 0):
            return 1
    return 0
