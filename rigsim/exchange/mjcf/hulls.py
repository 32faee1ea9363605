"""The corners of the hulls that stand for MuJoCo's meshes and cylinders, in a geom's own frame."""

from __future__ import annotations

from math import tau
from typing import Any

import numpy as np

from rigsim.documents import bounds
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.convex_hull import FlatError, Polytope, convex_hull

SIDES = 24
_CORNERS = (32, 64, 128, 256)
"""The counts that are tried in turn, until a hull is near enough to its mesh."""
_LEFT_OUT, _LEFT_OUT_SHARE = 1e-3, 0.01
"""How far outside its hull a mesh's vertex may be: in metres, and as a share of the mesh's size."""


def cylinder_corners(radius: float, half_length: float) -> Array:
    rim = r.rotate(r.about(r.Z, np.arange(SIDES)[:, None] * (tau / SIDES)), (radius, 0.0, 0.0))
    return np.concatenate([rim - half_length * r.Z, rim + half_length * r.Z])


def mesh_hull(model: Any, mesh: int) -> Polytope | None:
    """Return a mesh's hull with few corners, since each costs time in every contact. None if it is flat."""
    points = np.array(model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]], float)
    if (graph := model.mesh_graphadr[mesh]) >= 0:  # MuJoCo has chosen the corners, and has obeyed `maxhullvert`.
        count = model.mesh_graph[graph]
        points = points[np.sort(model.mesh_graph[graph + 2 + count :][:count])]
    size = np.ptp(points, axis=0)
    if size.min() < 2 * bounds.SIZE[0]:
        return None
    try:
        for most in _CORNERS:
            if (hull := convex_hull(points, most)).left_out <= min(_LEFT_OUT, _LEFT_OUT_SHARE * size.max()):
                break
    except FlatError:
        return None
    return hull
