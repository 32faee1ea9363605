"""How far bodies are inside the ground, or inside the scenery under them."""

from __future__ import annotations

from itertools import product

import numpy as np

from rigsim.kernels.data.tables import STATIC
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model import Hull, Shape
from rigsim.model.bodies.overlap import solid
from rigsim.model.bodies.shapes import Sheet
from rigsim.world import MassFrames, WorldState, cast_rays


def _corners(shape: Shape) -> tuple[Array, float]:
    """Return the points, in the authored frame, and the radius round them, whose hull is a shape."""
    if isinstance(shape, Hull):
        return np.asarray(shape.polytope.vertices), 0.0
    part = solid(shape)
    corners = np.unique(np.array(list(product((-1, 1), repeat=3))) * part.half_size + 0.0, axis=0)
    return r.rotate(part.rotation, corners) + part.center, part.radius


class Sinking:
    """Measures some bodies. Under a level's surface, it sees as deep as a body's centre."""

    def __init__(self, state: WorldState, names: tuple[str, ...]) -> None:
        packed, w = state.packed, state.arrays
        bodies, points, radii = list[int](), [np.zeros((0, 3))], list[float]()
        for name in names:
            instance, row = packed.locate(name)[0], packed.row_of(name)
            body = instance.template.definitions[row - instance.first_body]
            for shape in body.shapes if body.motion == "dynamic" else ():
                if not isinstance(shape, Sheet):
                    corners, radius = _corners(shape)
                    points.append(r.rotate(w.masses[row].orientation, corners) + w.masses[row].origin)
                    bodies, radii = bodies + [row] * len(corners), radii + [radius] * len(corners)
        self._state, self._bodies, self._points, self._radii = (
            state,
            np.array(bodies, int),
            np.vstack(points),
            np.array(radii),
        )
        self._movers = [name for name, each in packed.instances.items() if w.clusters[each.cluster].motion != STATIC]
        self._has_scenery = len(packed.instances) - len(self._movers) > 1

    def depths(self, frames: MassFrames) -> Array:
        """Return each body's depth in m."""
        state, centres = self._state, frames.centres[self._bodies]
        points = centres + r.rotate(frames.turns[self._bodies], self._points)
        depths = (self._radii - points[:, 2]) * state.scene.ground
        if self._has_scenery and len(points):
            rise = np.maximum(centres[:, 2] - points[:, 2], 0)
            state.fit_scenery()
            hits = cast_rays(state.packed, points + rise[:, None] * r.Z, -r.Z, rise + 2 * self._radii, 0, self._movers)
            height = np.where(np.isfinite(hits.distance), (hits.distance - rise) * abs(hits.normal[:, 2]), np.inf)
            depths = np.maximum(depths, self._radii - height)
        found = np.zeros(len(frames.centres))
        np.maximum.at(found, self._bodies, depths)
        return found
