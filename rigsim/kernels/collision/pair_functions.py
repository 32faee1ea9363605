"""Which function finds the contacts between each two types of shape, and which kinds of constraint it makes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rigsim.kernels.collision.boxes import collide_box_box, collide_box_plane, collide_capsule_box
from rigsim.kernels.collision.faceted import entries as faceted
from rigsim.kernels.collision.faceted.paths import path_meets_shapes
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import BOX, CAPSULE, HULL, MESH, PLANE, SHAPE_TYPES, STATIC
from rigsim.kernels.dynamics.constraint import (
    BALL_BOX,
    BOX_EDGE,
    BOX_FACE,
    CAPSULES,
    FIXED,
    FLOOR,
    MESH_EDGE,
    MESH_FACE,
    MESH_POINT,
)
from rigsim.kernels.jit.decorators import Entry
from rigsim.kernels.jit.loader import address_of


class PairFunction(NamedTuple):
    collide: Entry | None
    """Takes the arrays, a lane of `pending_pairs`, and 1 if the two shapes there are in the other order.
    It is None for the pairs that a ragdoll is made of, which the narrow phase handles itself."""
    kinds: tuple[int, ...]


_FACETED = (MESH_FACE, MESH_EDGE, MESH_POINT)
PAIR_FUNCTIONS: dict[tuple[int, int], PairFunction] = {
    (CAPSULE, CAPSULE): PairFunction(None, (CAPSULES,)),
    (CAPSULE, BOX): PairFunction(collide_capsule_box, (BALL_BOX, BOX_EDGE, BOX_FACE)),
    (CAPSULE, PLANE): PairFunction(None, (FLOOR,)),
    (BOX, BOX): PairFunction(collide_box_box, (BOX_FACE,)),
    (BOX, PLANE): PairFunction(collide_box_plane, (FLOOR,)),
    (CAPSULE, HULL): PairFunction(faceted.collide_capsule_facets, _FACETED),
    (CAPSULE, MESH): PairFunction(faceted.collide_capsule_facets, _FACETED),
    (BOX, HULL): PairFunction(faceted.collide_convex_convex, (MESH_POINT,)),
    (BOX, MESH): PairFunction(faceted.collide_convex_mesh, _FACETED),
    (PLANE, HULL): PairFunction(faceted.collide_hull_plane, (FLOOR,)),
    (HULL, HULL): PairFunction(faceted.collide_convex_convex, (MESH_POINT,)),
    (HULL, MESH): PairFunction(faceted.collide_convex_mesh, _FACETED),
}
"""By two types, the lower first. No dynamic cluster has a mesh, so a mesh meets neither another nor the ground."""


def _forms(w: Arrays, kind: int, types: tuple[int, ...]) -> list[int]:
    """Return the forms of a kind that are needed when shape B is of one of some types."""
    if kind not in _FACETED:
        return [kind]
    bodies = w.shapes["body"][np.isin(w.shapes["type"], types)]
    is_static = w.clusters["motion"][w.body_topology["cluster"][bodies]] == STATIC
    return [kind + FIXED * fixed for fixed in np.unique(is_static).tolist()]


def load_pair_functions(w: Arrays) -> list[int]:
    """Fill `pair_functions` for the pairs that a world has, and return the kinds of constraint that they make."""
    counts, kinds = np.bincount(w.shapes["type"], minlength=SHAPE_TYPES), list[int]()
    counts[PLANE] = w.options[0].has_ground
    for (a, b), function in PAIR_FUNCTIONS.items():
        if counts[a] and counts[b] > (a == b):
            w.pair_functions[a, b] = w.pair_functions[b, a] = address_of(function.collide) if function.collide else 0
            types = (a, b) if function.collide is faceted.collide_convex_convex else (b,)
            kinds += [form for kind in function.kinds for form in _forms(w, kind, types)]
    w.path_test[0] = address_of(path_meets_shapes) if counts[MESH] else 0
    return kinds
