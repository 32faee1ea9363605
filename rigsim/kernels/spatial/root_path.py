"""Where a clip puts a character's root, as its clock runs and its loop goes round."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.dynamics.scalar_vectors import ORIGIN, Vec3d, add, along, axes_of, put, sub, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel


@scalar_kernel
def turned(rotation: Any, v: Vec3d) -> Vec3d:
    x, y, z = axes_of(rotation)
    return along(along(along(ORIGIN, x, v[0]), y, v[1]), z, v[2])


@scalar_kernel
def key_at(w: Arrays, first_key: int, last_key: int, time: float) -> int:
    """Return the last key of a run that is not after a time."""
    index, beyond = np.int64(first_key), np.int64(last_key)
    while beyond - index > 1:
        middle = (index + beyond) // 2
        index, beyond = (middle, beyond) if w.keys[middle].time <= time else (index, middle)
    return int(index)


@scalar_kernel
def key_of(w: Arrays, number: int) -> int:
    """Return the last key that a character's clock has passed."""
    return key_at(w, w.playbacks[number].first_key, w.playbacks[number].last_key, w.clocks[number].time)


@scalar_kernel
def offset_of(w: Arrays, number: int) -> Vec3d:
    """Return the clip's root motion, in rig space."""
    key = w.keys[key_of(w, number)]
    return along(vec3d(key.offset), vec3d(key.velocity), w.clocks[number].time - key.time)


@scalar_kernel
def place_of(w: Arrays, number: int) -> Vec3d:
    """Return where in the world the clip puts the root's origin."""
    in_rig = add(offset_of(w, number), vec3d(w.playbacks[number].origin))
    return add(vec3d(w.clocks[number].anchor), turned(w.root_aims[number].facing, in_rig))


@scalar_kernel
def _go_round(w: Arrays, number: int, laps: int) -> None:
    """Move and turn the rig's origin so that the clip's first key is where its last was, that many times over."""
    playback, anchor, facing = w.playbacks[number], w.clocks[number].anchor, w.root_aims[number].facing
    first, last = w.keys[playback.first_key], w.keys[playback.last_key - 1]
    travel = (last.offset[0] - first.offset[0], last.offset[1] - first.offset[1], 0.0)
    if playback.turn[2] == 0.0:
        put(anchor, along(vec3d(anchor), turned(facing, travel), float(laps)))
        return
    start, sine, cosine = add(vec3d(playback.origin), vec3d(first.offset)), playback.turn[2], playback.turn[3]
    travel = add(travel, sub(start, turned(playback.turn, start)))
    while laps:  # by repeated squaring, as a very short clip may go round often in a frame
        if laps & 1:
            put(anchor, add(vec3d(anchor), turned(facing, travel)))
            (x, y, z), real = vec3d(facing), np.float64(facing[3])
            size = np.sqrt(x * x + y * y + z * z + real * real)
            facing[0], facing[1] = (x * cosine + y * sine) / size, (y * cosine - x * sine) / size
            facing[2], facing[3] = (z * cosine + real * sine) / size, (real * cosine - z * sine) / size
        travel = add(travel, turned((0.0, 0.0, sine, cosine), travel))
        sine, cosine, laps = 2.0 * sine * cosine, cosine * cosine - sine * sine, laps >> 1


@scalar_kernel
def advance_clock(w: Arrays, number: int, seconds: float) -> bool:
    """Move a character's clock on, and say whether its clip is running. A loop carries the anchor and facing on."""
    playback, clock = w.playbacks[number], w.clocks[number]
    duration, before = w.keys[playback.last_key - 1].time, clock.time
    clock.time += seconds * playback.speed * (1.0 - clock.drag)
    if not playback.loops:
        clock.time = min(clock.time, duration)
        return bool(clock.time != before or (clock.drag > 0.0 and clock.time < duration))
    laps = int(clock.time / duration)
    clock.time = max(clock.time - laps * duration, 0.0)
    _go_round(w, number, laps)
    return bool(playback.speed > 0.0)
