"""Stopping a root that follows at a wall, by casting balls from its trunk along the way that it is going."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tuning import LEG_RADIUS, WALKABLE_COSINE, WALL_MARGIN
from rigsim.kernels.dynamics.scalar_vectors import DOWNWARDS, Vec3d, add, along, length_of, out_of, scaled, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.footing import leap_height, sole_level, step_height
from rigsim.kernels.spatial.frames import mass_frame_of
from rigsim.kernels.spatial.queries import NOTHING, Found, cast_at_scenery, floor_beneath

_LEG_BALLS = 4


@scalar_kernel
def _wall_ahead(w: Arrays, number: int, centre: Vec3d, radius: float, way: Vec3d, most: float) -> Found:
    """Cast a ball. What it meets is a wall unless there is ground fit to walk on within a step below that point."""
    playback = w.playbacks[number]
    scene_id = w.clusters[playback.cluster].scene_id
    distance, normal, body = cast_at_scenery(w, scene_id, centre, way, radius, most)
    if distance == 0.0:  # It overlaps something, perhaps at its side, so only its middle can tell what lies ahead.
        distance, normal, body = cast_at_scenery(w, scene_id, centre, way, 0.0, most + radius)
        if distance == 0.0:
            return NOTHING
        point, distance = along(centre, way, distance), max(distance - radius, 0.0)
    else:
        point = along(along(centre, way, min(distance, most)), normal, -radius)
    if body < 0:
        return NOTHING
    before, step = along(point, normal, 0.01 * radius), step_height(w, number)
    return (
        NOTHING
        if floor_beneath(w, scene_id, before, DOWNWARDS, step)[1][2] >= WALKABLE_COSINE
        else (distance, normal, body)
    )


@scalar_kernel
def _ball(w: Arrays, number: int, index: int) -> tuple[Vec3d, float]:
    """Return a bumper. Those before the first stand in for the legs, under the root and from a step's height up."""
    playback = w.playbacks[number]
    if index >= playback.first_bumper:
        bumper = w.bumpers[index]
        position, axes = mass_frame_of(w, w.clusters[playback.cluster].first_body + bumper.body)
        return add(position, out_of(axes, vec3d(bumper.centre))), float(bumper.radius)
    (x, y, top), radius = mass_frame_of(w, playback.root)[0], LEG_RADIUS * playback.height
    low = min(sole_level(w, number) + step_height(w, number) + 0.5 * radius, top)
    return (x, y, top + (low - top) * (playback.first_bumper - index) / _LEG_BALLS), radius


@scalar_kernel
def _nearest_wall(w: Arrays, number: int, way: Vec3d, most: float) -> Found:
    playback, best = w.playbacks[number], NOTHING
    has_legs = playback.travels and not playback.climbs and leap_height(w, number) == 0.0
    for index in range(playback.first_bumper - (_LEG_BALLS if has_legs else 0), playback.last_bumper):
        centre, radius = _ball(w, number, index)
        found = _wall_ahead(w, number, centre, radius, way, most)
        best = found if found[0] < best[0] else best
    return best


@scalar_kernel
def stop_at_walls(w: Arrays, number: int, move: Vec3d) -> None:
    """Take back from the anchor what a wall leaves no room for, of the root's move in this frame."""
    playback, clock = w.playbacks[number], w.clocks[number]
    length, margin = length_of((move[0], move[1], 0.0)), WALL_MARGIN * playback.height
    clock.is_stopped = 0
    if length < 1e-9:
        return
    way = scaled((move[0], move[1], 0.0), 1.0 / length)
    distance, _, body = _nearest_wall(w, number, way, length + margin)
    if distance == np.inf:
        clock.hush = max(clock.hush - length, 0.0)
        return
    lost = length - max(distance - margin, 0.0)
    clock.anchor[0] -= way[0] * lost
    clock.anchor[1] -= way[1] * lost
    clock.is_stopped, clock.wall, clock.hush = 1, body if clock.hush == 0.0 else 0, playback.height
