"""The broad phase: which clusters may meet in this frame, by sweep and prune."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.collision.margins import may_reach
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC, STATIC, Aabb, BodyMass, BodyState, Constants
from rigsim.kernels.data.tuning import SPECULATIVE_MARGIN, STATIC_MARGIN_SCALE
from rigsim.kernels.dynamics.constraint import constants
from rigsim.kernels.jit.decorators import lane_kernel, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH, consecutive
from rigsim.maths.arrays import Array

ID_BITS = 24
ID_MASK = (1 << ID_BITS) - 1
"""A sort key keeps a cluster's number in its low bits."""
_FAR = float(1 << 36)
_FRAME_TIME = Constants.frame_time.start


@scalar_kernel
def frame_time(w: Arrays) -> float:
    return np.float64(w.constants[_FRAME_TIME, 0])


@lane_kernel
def _bound_bodies(w: Arrays, first: int, last: int) -> None:
    rows = consecutive(first, last)
    state, mass = BodyState.gather(w.bodies, rows), BodyMass.gather(w.masses, rows)
    reach, time = state.rotation.axes().reach(mass.half_size), constants(w).frame_time
    speed = state.velocity.length() + state.force.length() * (mass.inverse_mass * time)
    spin = state.spin.length() + state.torque.length() * (mass.inverse_inertia.largest() * time)
    bounds = Aabb(low=state.position - reach, high=state.position + reach, speed=speed + spin * mass.radius)
    bounds.scatter(w.body_bounds, rows)


@scalar_kernel
def bound_clusters(w: Arrays, first: int, last: int) -> int:
    last_body = w.clusters[last - 1].last_body
    for body in range(w.clusters[first].first_body, last_body, WIDTH):
        _bound_bodies(w, body, last_body - 1)
    for number in range(first, last):
        cluster = w.clusters[number]
        bounds = w.body_bounds[cluster.first_body]
        x0, y0, z0, x1, y1, z1 = (
            bounds.low[0],
            bounds.low[1],
            bounds.low[2],
            bounds.high[0],
            bounds.high[1],
            bounds.high[2],
        )
        speed = bounds.speed
        for body in range(cluster.first_body + 1, cluster.last_body):
            bounds = w.body_bounds[body]
            x0, y0, z0 = min(x0, bounds.low[0]), min(y0, bounds.low[1]), min(z0, bounds.low[2])
            x1, y1, z1 = max(x1, bounds.high[0]), max(y1, bounds.high[1]), max(z1, bounds.high[2])
            speed = max(speed, bounds.speed)
        cluster.low[0], cluster.low[1], cluster.low[2] = x0, y0, z0
        cluster.high[0], cluster.high[1], cluster.high[2] = x1, y1, z1
        reach = STATIC_MARGIN_SCALE * np.float64(speed) * frame_time(w) + w.scene_parameters[cluster.scene_id].fall
        cluster.speed, cluster.margin = speed, 0.0 if cluster.motion == STATIC else reach + SPECULATIVE_MARGIN
    return 0


@scalar_kernel
def sort(keys: Array, count: int) -> None:
    """Shell sort: in place, and quick on keys that are nearly in order."""
    gap = 1
    while gap * 3 < count:
        gap = gap * 3 + 1
    while gap > 0:
        for first in range(gap, count):
            key, place = keys[first], first
            while place >= gap and keys[place - gap] > key:
                keys[place] = keys[place - gap]
                place -= gap
            keys[place] = key
        gap //= 3


@scalar_kernel
def _widest_axis(w: Arrays) -> int:
    best, widest = 0, -1.0
    for axis in range(3):
        total = squares = 0.0
        for cluster in w.clusters:
            place = np.float64(cluster.low[axis])
            total, squares = total + place, squares + place * place
        spread = squares - total * total / len(w.clusters)
        if spread > widest:
            best, widest = axis, spread
    return best


@scalar_kernel
def _cell(place: float, scene_id: int) -> int:
    """Return a place in millimetres or so. Scenes lie a kilometre apart, so that the sweep seldom mixes them."""
    return int(min(max((place + 1024.0 * scene_id) * 1024.0, -_FAR), _FAR) + _FAR)


@scalar_kernel
def find_cluster_pairs(w: Arrays) -> int:
    """Fill `pairs` in order, each with a dynamic cluster in its high bits. Return how many; −1 if too many."""
    axis, count, found = _widest_axis(w), len(w.sweep), 0
    for place in range(count):
        number = w.sweep[place] & ID_MASK
        cluster = w.clusters[number]
        w.sweep[place] = _cell(np.float64(cluster.low[axis]) - cluster.margin, cluster.scene_id) << ID_BITS | number
    sort(w.sweep, count)
    for place in range(count):
        i = w.sweep[place] & ID_MASK
        a = w.clusters[i]
        end = _cell(np.float64(a.high[axis]) + a.margin, a.scene_id) << ID_BITS | ID_MASK
        for later in range(place + 1, count):
            if w.sweep[later] > end:
                break
            j = w.sweep[later] & ID_MASK
            b = w.clusters[j]
            if may_reach(a, b, np.float64(a.margin)) and (a.motion == DYNAMIC or b.motion == DYNAMIC):
                if found == len(w.pairs):
                    return -1
                leads = a.motion == DYNAMIC and (b.motion != DYNAMIC or i < j)
                w.pairs[found] = i << ID_BITS | j if leads else j << ID_BITS | i
                found += 1
    sort(w.pairs, found)
    return found
