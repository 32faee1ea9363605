"""Finding the floor under a character that takes up its clip again, or recovers."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from rigsim.kernels.collision.contact_cache import cached_rows
from rigsim.kernels.data.animation import ALOFT, ON_FLOOR, UNPLACED
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.kernels.data.tuning import FLOOR_TOLERANCE, STEP_HEIGHT
from rigsim.kernels.jit.loader import runner
from rigsim.kernels.spatial.queries import find_floors
from rigsim.maths.arrays import Array
from rigsim.world.packing.instances import CharacterInstance, Instance
from rigsim.world.packing.state import WorldState
from rigsim.world.packing.stature import extremes, lowest_of
from rigsim.world.packing.templates import mass_pose

_SINKING, _ROUNDING = 0.02, 0.001
"""m: a pose that sinks into a level floor by no more than the first is left as it was made."""


def _falls(state: WorldState, character: CharacterInstance, centres: Array, radii: Array) -> Array:
    """Return how far each of some balls would fall before it met the ground or the scenery."""
    w = state.arrays
    state.fit_scenery()
    w.allocate(rays=len(radii))
    w.rays["origin"], w.rays["radius"] = centres, radii
    runner(find_floors)(w, int(w.clusters[character.cluster].scene_id), 0)
    return w.rays["distance"]


def _floor_under(state: WorldState, character: CharacterInstance) -> float:
    """Return the height of the floor under the root, or −∞."""
    centre = mass_pose(state.arrays.bodies[character.root]).position
    return centre[2] - float(_falls(state, character, np.array([centre]), np.zeros(1))[0])


def _lowest(state: WorldState, character: CharacterInstance) -> float:
    bodies = state.arrays.bodies[character.bodies]
    return lowest_of(character.template, bodies["position"], bodies["rotation"])


def _supports(state: WorldState, character: CharacterInstance, props: Iterable[Instance] = ()) -> tuple[bool, bool]:
    """Say whether a character touches the ground or scenery, and whether it touches only dynamic bodies."""
    w, own = state.arrays, [character.cluster, *(prop.cluster for prop in props)]
    contacts = w.cache[cached_rows(w)]
    contacts = contacts[contacts["total"] > 0]
    a, b = (w.body_topology["cluster"][w.shapes["body"][contacts[end]]] for end in ("shape_a", "shape_b"))
    others = np.setdiff1d(np.concatenate([a[np.isin(b, own)], b[np.isin(a, own)]]), own)
    is_grounded = bool((w.clusters["motion"][others] != DYNAMIC).any())
    return is_grounded, len(others) > 0 and not is_grounded


def find_footing(state: WorldState, character: CharacterInstance, height: float) -> None:
    """Set the height from which a root takes up following. `height` is the one that would leave it where it is."""
    clock, stature = state.arrays.clocks[character.number], character.template.stature
    floor, tolerance = _floor_under(state, character), FLOOR_TOLERANCE * stature.height
    on_floor, footing = floor - stature.sole, clock.footing
    clock.footing, clock.climb, clock.hover = UNPLACED, 0, 0
    has_stayed = footing != ON_FLOOR and abs(height - clock.anchor[2]) <= tolerance
    if floor == -np.inf or has_stayed or abs(on_floor - clock.anchor[2]) <= tolerance:
        return
    if _supports(state, character)[1]:
        clock.anchor[2] = _lowest(state, character) - stature.sole if footing == ON_FLOOR else clock.anchor[2]
    elif _lowest(state, character) - floor < STEP_HEIGHT * stature.height:
        clock.anchor[2] = on_floor
    elif footing != ALOFT:  # It is falling, and goes on doing so.
        clock.anchor[2], clock.footing = max(height, on_floor), ON_FLOOR
        clock.climb = min(state.arrays.bodies[character.root].velocity[2], 0)


def standing_level(state: WorldState, character: CharacterInstance, props: Iterable[Instance]) -> tuple[float, bool]:
    """Return the height at which a character stands up, and whether it then belongs on the floor.

    One that is in the air, or on a dynamic body, stands at the height of its lowest point.
    """
    floor, lowest = _floor_under(state, character), _lowest(state, character)
    (is_grounded, is_riding), is_near = (
        _supports(state, character, props),
        lowest - floor < character.template.stature.height,
    )
    is_aloft = state.arrays.clocks[character.number].footing == ALOFT and character.control.follows
    return floor if is_grounded and is_near else max(lowest, floor), is_near and not (is_riding or is_aloft)


def depth_in_floor(state: WorldState, character: CharacterInstance, instance: Instance, level: float) -> float:
    """Return how far a character that stands at a level must rise, for itself or a prop to be clear of the floor."""
    bodies = state.arrays.bodies[instance.bodies]
    centres, radii = extremes(instance.template, bodies["position"], bodies["rotation"])
    drops = np.maximum(level + STEP_HEIGHT * character.template.stature.height + radii - centres[:, 2], 0)
    centres[:, 2] += drops
    falls = _falls(state, character, centres, radii)
    depth = float((drops - falls)[falls > 0].max(initial=0))  # One that starts inside something is in a wall.
    own_depth = min(level - lowest_of(instance.template, bodies["position"], bodies["rotation"]), _SINKING)
    return depth if depth > max(own_depth, 0.0) + _ROUNDING else 0.0
