"""What error control did in the last frame, and which joints it left outside the tolerance."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.control import ADDED_INERTIA, GAVE_WAY
from rigsim.maths.arrays import Array
from rigsim.world.packing.packed_world import PackedWorld

InterventionKind = Literal["added_inertia", "contacts_gave_way"]
_KINDS: dict[InterventionKind, int] = {"added_inertia": ADDED_INERTIA, "contacts_gave_way": GAVE_WAY}


class Miss(NamedTuple):
    """A stiff joint that ended a frame outside the scene's tolerance."""

    joint: str
    """A joint of the scene, or `character.slot`."""
    gap: float
    """m"""
    excess: float
    """rad past an angular limit"""


class Intervention(NamedTuple):
    """What the solver did to a character or a body, because more substeps were not allowed or did not help."""

    name: str
    kind: InterventionKind


def missed(w: Arrays) -> Array:
    """Return a mask of the joints that miss."""
    mask: Array = (w.joint_states["error"] > 1) & (w.joint_ends["kind"] >= 0)
    return mask


def misses_of(packed: PackedWorld) -> list[Miss]:
    rows, states = np.flatnonzero(missed(packed.arrays)), packed.arrays.joint_states
    names = packed.joint_names if len(rows) else []
    return [Miss(names[row], float(states["gap"][row]), float(states["excess"][row])) for row in rows]


def interventions_of(packed: PackedWorld) -> list[Intervention]:
    flags = packed.arrays.clusters["interventions"]
    return [
        Intervention(packed.packed_instances[cluster].name, kind)
        for cluster in np.flatnonzero(flags)
        for kind, bit in _KINDS.items()
        if flags[cluster] & bit
    ]
