"""The least inertia with which a body can bear its joints' loads for one substep.

λ: the impulse at the anchor.  r: its arm.  τ: the angular impulse of the rows and speed limits.
h: the substep.  I: inertia.

A joint's load turns a body by about h · |(λ·r, τ)| / I in a substep, unless other loads balance it. As that nears a
radian the rows, which are straight lines, no longer describe the joint, and each substep overshoots more than the last.
Error control refines such a frame. Where it may not, or has failed, the frame is *guarded*:
each joint adds its load to its bodies' `inertia_floor`, and integration raises inertia that falls far short of it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from rigsim.kernels.data.tuning import INERTIA_FLOOR_NEGLIGIBLE, INERTIA_FLOOR_TURN
from rigsim.kernels.dynamics.constraint import End
from rigsim.kernels.lanes.core import Lanes, only_if, select, sqrt
from rigsim.kernels.lanes.vectors import Sym3, Vec3


class Load(NamedTuple):
    """What a joint does to one body."""

    end: End
    arm: Vec3
    inverse_inertia: Sym3
    pull: Lanes
    """|λ|²"""
    turn: Lanes
    """|τ|²"""


def add_inertia_floors(loads: Sequence[Load], substep: Lanes) -> None:
    scale = substep * (1.0 / INERTIA_FLOOR_TURN)
    squares = [load.pull * load.arm.dot(load.arm) + load.turn for load in loads]
    eases = [load.inverse_inertia.trace() * scale for load in loads]
    least = INERTIA_FLOOR_NEGLIGIBLE * INERTIA_FLOOR_NEGLIGIBLE
    counted = [square * (ease * ease) > least for square, ease in zip(squares, eases, strict=True)]

    def add() -> None:
        for load, square, counts in zip(loads, squares, counted, strict=True):
            load.end.add_inertia_floor(select(counts, sqrt(square) * scale, 0.0))

    only_if(reduce(or_, counted), add)
