"""Which function finds the contacts between each two types of shape, and which kinds of constraint it makes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rigsim.kernels.collision.boxes import collide_box_box, collide_box_plane, collide_capsule_box
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import BOX, CAPSULE, PLANE, SHAPE_TYPES
from rigsim.kernels.dynamics.constraint import BALL_BOX, BOX_EDGE, BOX_FACE, CAPSULES, FLOOR
from rigsim.kernels.jit.decorators import Entry
from rigsim.kernels.jit.loader import address_of


class PairFunction(NamedTuple):
    collide: Entry | None
    """Takes the arrays, a lane of `pending_pairs`, and 1 if the two shapes there are in the other order.
    It is None for the pairs that a ragdoll is made of, which the narrow phase handles itself."""
    kinds: tuple[int, ...]


PAIR_FUNCTIONS: dict[tuple[int, int], PairFunction] = {
    (CAPSULE, CAPSULE): PairFunction(None, (CAPSULES,)),
    (CAPSULE, BOX): PairFunction(collide_capsule_box, (BALL_BOX, BOX_EDGE, BOX_FACE)),
    (CAPSULE, PLANE): PairFunction(None, (FLOOR,)),
    (BOX, BOX): PairFunction(collide_box_box, (BOX_FACE,)),
    (BOX, PLANE): PairFunction(collide_box_plane, (FLOOR,)),
}
"""By two types, the lower first."""


def load_pair_functions(w: Arrays) -> list[int]:
    """Fill `pair_functions` for the pairs that a world has, and return the kinds of constraint that they make."""
    counts, kinds = np.bincount(w.shapes["type"], minlength=SHAPE_TYPES), list[int]()
    counts[PLANE] = w.options[0].has_ground
    for (a, b), function in PAIR_FUNCTIONS.items():
        if counts[a] and counts[b] > (a == b):
            w.pair_functions[a, b] = w.pair_functions[b, a] = address_of(function.collide) if function.collide else 0
            kinds += function.kinds
    return kinds
