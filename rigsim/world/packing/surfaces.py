"""The meshes and hulls of a world as the solver's arrays. Worlds that have the same ones share those."""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakValueDictionary

import numpy as np

from rigsim.kernels.data import geometry
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.record_arrays import runs
from rigsim.kernels.data.tables import HULL
from rigsim.kernels.spatial.building import build_tree
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model.bodies.geometry import Surface
from rigsim.model.bodies.mass import mass_of
from rigsim.model.bodies.overlap import unit_cube
from rigsim.model.bodies.shapes import Faceted, Hull

_RUNS = {
    "vertex": "vertices",
    "triangle": "triangles",
    "node": "tree_links",
    "leaf": "tree_leaves",
    "plane": "hull_planes",
    "edge": "hull_edges",
}


def _parts_of(shape: Faceted) -> dict[str, Array]:
    """Return one surface's share of each array."""
    vertices, triangles = shape.surface
    tree = vertices.derived((build_tree, triangles.digest), lambda: build_tree(vertices.values, triangles.values))
    record, planes, edges = np.zeros(1, geometry.SURFACE), np.zeros((0, 4)), np.zeros((0, 4), np.int32)
    record["extent"] = np.abs(shape.surface.bounds).max()
    if isinstance(shape, Hull):
        planes, edges = shape.polytope.planes, shape.polytope.edges
        record["middle"] = middle = mass_of([shape]).center
        record["inner_radius"] = (planes[:, 3:] - r.dot(planes[:, :3], np.array(middle))).min()
        record["outer_radius"] = np.sqrt(r.dot(vertices.values - middle, vertices.values - middle).max())
    return {
        "surfaces": record,
        "vertices": vertices.values,
        "triangles": triangles.values,
        "tree_bounds": tree.bounds,
        "tree_links": tree.links,
        "tree_leaves": tree.leaves,
        "hull_planes": planes,
        "hull_edges": edges,
    }


class Surfaces:
    """The arrays for some shapes, after the cube."""

    def __init__(self, shapes: Sequence[Faceted]) -> None:
        parts = [_parts_of(shape) for shape in (unit_cube(), *shapes)]
        self.arrays: dict[str, Array] = {}
        for name in parts[0]:
            pieces = [geometry.TRIANGLE_EDGES] * (name == "hull_edges") + [part[name] for part in parts]
            self.arrays[name] = np.concatenate(pieces, out=Arrays.fields[name].zeros(sum(map(len, pieces))))
        for run, name in _RUNS.items():
            first = len(geometry.TRIANGLE_EDGES) * (name == "hull_edges")
            runs(self.arrays["surfaces"], run, [len(part[name]) for part in parts], first)
        self.arrays["folds"] = Arrays.fields["folds"].zeros(len(self.arrays["triangles"]))


_shared: WeakValueDictionary[tuple[tuple[Surface, bool], ...], Surfaces] = WeakValueDictionary()


def _key(shape: Faceted) -> tuple[Surface, bool]:
    return shape.surface, isinstance(shape, Hull)


def shared_surfaces(shapes: Sequence[Faceted]) -> Surfaces | None:
    """Return the arrays of just these shapes, if some world has them."""
    return _shared.get(tuple(dict.fromkeys(map(_key, shapes))))


def pack_surfaces(w: Arrays, shapes: Sequence[Faceted]) -> Surfaces | None:
    """Pack the surfaces of all the meshes and hulls in `shapes`. They are shared for as long as the result lives."""
    if not shapes:
        return None
    keys = list(map(_key, shapes))
    distinct = dict(zip(keys, shapes, strict=True))
    if (surfaces := _shared.get(tuple(distinct))) is None:
        surfaces = _shared[tuple(distinct)] = Surfaces(list(distinct.values()))
    numbers = {key: number for number, key in enumerate(distinct, geometry.CUBE + 1)}
    w.shapes["surface"][w.shapes["type"] >= HULL] = [numbers[key] for key in keys]
    for name, array in surfaces.arrays.items():
        setattr(w, name, array)
    return surfaces
