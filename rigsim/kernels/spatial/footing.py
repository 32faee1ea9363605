"""Keeping a clip's origin on the floor.

The height goes through a critically damped filter, which turns stairs into a ramp. The floor is sampled ahead by
just the time that the filter lags, so on a slope there is no error.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.data.animation import ALOFT, ON_FLOOR, UNPLACED
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tuning import (
    FLOOR_LAG,
    FLOOR_LOOK_AHEAD,
    FLOOR_TOLERANCE,
    FOOTPRINT,
    HUGE,
    LEVEL_ROUNDING,
    STEP_HEIGHT,
    WALKABLE_COSINE,
)
from rigsim.kernels.dynamics.scalar_vectors import DOWNWARDS, UNIT, Vec3d, along, axes_of, cross, scaled, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.queries import floor_beneath
from rigsim.kernels.spatial.root_path import key_of, offset_of, turned

Floor = tuple[float, Vec3d, Any]
"""A height, a normal and a body. Where there is none, the height is −∞."""


@scalar_kernel
def sole_level(w: Arrays, number: int) -> float:
    """Return the height of the floor that the clip takes to be under the root. A tilted rig's floor slopes."""
    playback, offset = w.playbacks[number], offset_of(w, number)
    in_rig = playback.origin[0] + offset[0], playback.origin[1] + offset[1], playback.sole
    return float(w.clocks[number].anchor[2] + turned(w.root_aims[number].facing, in_rig)[2])


@scalar_kernel
def step_height(w: Arrays, number: int) -> float:
    """Return the highest step that a character takes. It is lower in a crouch, so that a seat is not one."""
    return float(STEP_HEIGHT * max(w.playbacks[number].height + min(offset_of(w, number)[2], 0.0), 0.0))


@scalar_kernel
def leap_height(w: Arrays, number: int) -> float:
    """Return how far the clip itself has lifted the character off its floor."""
    return float(max(offset_of(w, number)[2] - w.playbacks[number].take_off, 0.0))


@scalar_kernel
def _floor_at(w: Arrays, number: int, place: Vec3d, top: float) -> Floor:
    """Return the floor under a height. There is none for a point that is inside something."""
    scene_id = w.clusters[w.playbacks[number].cluster].scene_id
    distance, normal, body = floor_beneath(w, scene_id, (place[0], place[1], top), DOWNWARDS, HUGE)
    return top - distance if distance > 0.0 else -np.inf, normal, body


@scalar_kernel
def _support(w: Arrays, number: int, place: Vec3d, level: float, step: float) -> Floor:
    """Return the floor under a place; or, over a gap or just past an edge, what the feet could still stand on."""
    top, reach = level + leap_height(w, number) + step, FOOTPRINT * w.playbacks[number].height
    floor = _floor_at(w, number, place, top)
    for side in range(4 if floor[0] < level - step else 0):
        near = _floor_at(w, number, along(place, UNIT[side % 2], reach if side < 2 else -reach), top)
        if near[0] >= level - step and near[0] > floor[0]:
            floor = near
    return floor


@scalar_kernel
def _take_footing(clock: Any, floor: Floor, gap: float, tolerance: float) -> None:
    """Decide whether a character stands on a floor. On a level one, it keeps the small gap that it was placed at."""
    if gap > (tolerance if clock.footing == UNPLACED else 0.0):
        clock.footing = ALOFT
        return
    is_meant = clock.footing == UNPLACED and floor[1][2] > 1.0 - LEVEL_ROUNDING and (gap > -tolerance or floor[2] == 0)
    clock.footing, clock.hover, clock.climb = ON_FLOOR, gap if is_meant else 0.0, 0.0


@scalar_kernel
def _rise_of(w: Arrays, body: int, point: Vec3d) -> float:
    """Return how fast a floor is being lifted at a point."""
    state = w.bodies[body]
    return float(np.float64(state.velocity[2]) + cross(vec3d(state.spin), along(point, vec3d(state.position), -1.0))[2])


@scalar_kernel
def follow_floor(w: Arrays, number: int, place: Vec3d, seconds: float) -> bool:
    """Move `anchor[2]` for one frame, towards the floor under the x and y of `place`, and say whether it moved.

    `climb` is then its speed. A character in the air, or whose clip climbs by itself, keeps its height.
    """
    playback, clock, facing = w.playbacks[number], w.clocks[number], w.root_aims[number].facing
    if playback.climbs or axes_of(facing)[2][2] < WALKABLE_COSINE:
        clock.climb = 0.0
        return False
    level, step = sole_level(w, number) - clock.hover, step_height(w, number)
    floor = _support(w, number, place, level, step)
    here, normal, body = floor
    if clock.footing != ON_FLOOR:
        _take_footing(clock, floor, level + clock.hover - here, FLOOR_TOLERANCE * playback.height)
        return False
    if here == -np.inf:
        clock.climb = 0.0
        return False
    key = w.keys[key_of(w, number)]
    pace = playback.speed * (1.0 - clock.drag) * (1 - clock.is_stopped)
    velocity = turned(facing, scaled((key.velocity[0], key.velocity[1], 0.0), pace))
    speed = np.sqrt(velocity[0] * velocity[0] + velocity[1] * velocity[1])
    lag = min(FLOOR_LAG, FLOOR_LOOK_AHEAD * playback.height / max(speed, LEVEL_ROUNDING))
    ahead, leap, goal = along(place, velocity, lag), leap_height(w, number), here
    if len(w.scenery):
        there, normal, _ = _floor_at(w, number, ahead, here + step)
        goal = there if there >= here - step and normal[2] >= WALKABLE_COSINE else here
        goal += _rise_of(w, body, (place[0], place[1], here)) * (lag + seconds)
    goal -= velocity[2] * lag
    error = (max(goal - leap, level) if leap > 0.0 else goal) - level
    if abs(error) < LEVEL_ROUNDING and abs(clock.climb) < LEVEL_ROUNDING:
        clock.climb = 0.0
        return False
    rate, scene_id = 2.0 / lag, w.clusters[playback.cluster].scene_id
    damping, pull = 1.0 + rate * seconds, max(-np.float64(w.scene_parameters[scene_id].gravity[2]), 0.0)
    filtered = (clock.climb + seconds * rate * rate * error) / (damping * damping)
    clock.climb = max(filtered, min(clock.climb, 0.0) - pull * seconds)
    clock.anchor[2] += clock.climb * seconds
    return bool(clock.climb != 0.0)
