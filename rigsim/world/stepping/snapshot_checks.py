"""Kernels trust their arrays, so a snapshot from elsewhere is checked before it gets to them."""

from __future__ import annotations

import numpy as np

from rigsim.documents import bounds
from rigsim.documents.faults import dotted
from rigsim.kernels.data import reflexes
from rigsim.kernels.data.animation import ALOFT, FROM_CLIP, GIVEN_BEFORE, UNPLACED
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.control import DYNAMIC_CONTACTS, KINEMATIC_CONTACTS, STATIC_CONTACTS
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.maths.arrays import Array
from rigsim.model import Cue
from rigsim.model.characters.character import check_direction
from rigsim.model.scene import check_in_scene
from rigsim.world.packing.reflexes import can_go_on
from rigsim.world.packing.state import WorldState

_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("clocks.time", "clocks.blend", "clocks.blended"), (0, 1e15)),
    **dict.fromkeys(("clocks.rebase", "clocks.busy", "clocks.drag", "clocks.is_stopped", "clusters.asleep"), (0, 1)),
    **dict.fromkeys(("clusters.cached", "clusters.still_frames"), (0, np.inf)),
    **dict.fromkeys(("clusters.next_substeps", "clusters.recent_substeps", "clusters.substeps"), (0, bounds.SUBSTEPS)),
    **dict.fromkeys(("clusters.steady_frames", "clusters.missed_frames", "clusters.excused"), (0, np.inf)),
    **dict.fromkeys(("clusters.force_cap", "joint_states.substep", "cache.substep"), (0, np.inf)),
    "clusters.yielding": (0, STATIC_CONTACTS | KINEMATIC_CONTACTS | DYNAMIC_CONTACTS),
    "clocks.source": (FROM_CLIP, GIVEN_BEFORE),
    "clocks.footing": (UNPLACED, ALOFT),
    "clocks.wall": (0, 0),
    **{
        f"reactions.{name}": (0, 1)
        for name in reflexes.REACTION.names or ()
        if name.startswith(("is_", "has_", "was_"))
    },
    "reactions.tries": (0, 1000),
    "reactions.stepped": (0, 1),
    "reactions.side": (0, reflexes.FIGURE["get_ups"].shape[0] - 1),
    **dict.fromkeys(("reactions.swing", "reactions.recovering"), (0, 2)),
    **{f"reactions.{name}": (0, 1e15) for name in ("clock", "fade", "get_up_time", "step_clock", "step_time")},
    "reactions.phase": (reflexes.IDLE, reflexes.RISING),
    "reactions.activity": (0, len(reflexes.ACTIVITIES) - 1),
    "reactions.events": (0, (1 << len(reflexes.EVENTS)) - 1),
}


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _within(numbers: Array, low: float, high: float) -> bool:
    return bool(((numbers >= low) & (numbers <= high)).all())


def check_columns(w: Arrays, own: dict[str, Array], columns: dict[str, Array]) -> None:
    """Compare a snapshot's columns with the world's own."""
    counts = columns["clusters.cached"]
    for name, column in columns.items():
        rows = int(counts.sum(dtype=np.int64)) if name.startswith("cache.") else len(own[name])
        shape = (rows, *own[name].shape[1:])
        require(column.shape == shape, f"{name} has the shape {column.shape} where {shape} is needed")
        require(column.dtype == own[name].dtype, f"{name} has the wrong type")
        require(np.isfinite(column).all(), f"{name} is not finite")
        require(name not in _RANGES or _within(column, *_RANGES[name]), f"{name} is out of range")
    ends = np.stack([columns["cache.shape_a"], columns["cache.shape_b"]])
    require(_within(ends, 0, len(w.shapes) - 1), "its contacts name shapes that do not exist")
    a, b = w.body_topology["cluster"][w.shapes["body"][ends]]
    owners = np.where(w.clusters["motion"][a] == DYNAMIC, a, b)
    require((owners == np.repeat(np.arange(len(counts)), counts)).all(), "its contacts are kept by the wrong bodies")


def check_controls(state: WorldState) -> None:
    """Put each character's direction through the checks that a call from Python gets."""
    for name, character in state.packed.characters.items():
        control = character.control
        if control != state.packed.first_control(name, character.definition):
            require(control.strengths.keys() == {"normal", "ragdoll"}, f"{name} lacks a strength")
            require(control.limbs.keys() <= character.rig.joints.keys(), f"{name} has no such limb")
            keys = {"mode": control.mode, "root": control.root, "clip_speed": control.speed, "limbs": control.limbs}
            clip = state.packed.library.clips[control.clip]
            for strength in control.strengths.values():
                Cue(frame=0, character=name, clip=clip, strength=strength, **keys)
            rises = control.is_rising or control.is_planted
            given = {"reflexes": control.reflexes, "assist": control.assist, "get_up": rises}
            cue = Cue(frame=0, character=name, root=control.root, **given)
            is_exact = cue.to_document().items() >= {key: value for key, value in given.items() if value}.items()
            require(is_exact and type(rises) is bool, f"{name} has reflexes that no command could give")
            for fault in (*check_direction(character.rig, cue), *check_in_scene(state.scene, cue)):
                raise ValueError(f"{dotted((name, *fault.path))}: {fault.message}")


def check_reactions(state: WorldState) -> None:
    for name, character in state.packed.characters.items():
        require(can_go_on(state.arrays, character.number), f"{name} is in the middle of a reflex that it lacks")
