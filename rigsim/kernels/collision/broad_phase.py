"""The broad phase: which clusters may meet in this frame, by sweep and prune."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.collision.contact_cache import cluster_of
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC, STATIC, Aabb, BodyMass, BodyState, Constants
from rigsim.kernels.data.tuning import SPECULATIVE_MARGIN, STATIC_MARGIN_SCALE
from rigsim.kernels.dynamics.constraint import constants
from rigsim.kernels.jit.decorators import lane_kernel, lowest_bit, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH, bits, consecutive
from rigsim.kernels.spatial.tree import Boxes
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
def _margin_at(w: Arrays, cluster: Any, speed: float) -> float:
    return float(speed * frame_time(w) + w.scene_parameters[cluster.scene_id].fall + SPECULATIVE_MARGIN)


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
        margin = _margin_at(w, cluster, STATIC_MARGIN_SCALE * np.float64(speed))
        cluster.speed, cluster.margin = speed, 0.0 if cluster.motion == STATIC else margin
    return 0


@scalar_kernel
def share_margins(w: Arrays) -> None:
    """Widen each dynamic cluster's margin to the speed of those that it touches, which may hand that on.

    Otherwise some part of a large pile outruns its margin in most frames, and all of the pile is solved twice.
    One that only passes close by does not count, since it must change no bit.
    """
    for cluster in w.clusters:
        for place in range(cluster.first_cached, cluster.first_cached + (0 if cluster.asleep else cluster.cached)):
            a, b = cluster_of(w, w.cache[place].shape_a), cluster_of(w, w.cache[place].shape_b)
            if a.first_body == b.first_body or a.motion != DYNAMIC or b.motion != DYNAMIC:
                break  # Contacts with neighbours are cached first.
            a.margin = max(np.float64(a.margin), _margin_at(w, a, np.float64(b.speed)))
            b.margin = max(np.float64(b.margin), _margin_at(w, b, np.float64(a.speed)))


@scalar_kernel
def sort(keys: Array, first: int, last: int) -> None:
    """Shell sort: in place, and quick on keys that are nearly in order."""
    gap = 1
    while gap * 9 < last - first:
        gap = gap * 3 + 1
    while gap > 0:
        for start in range(first + gap, last):
            key, place = keys[start], start
            while place >= first + gap and keys[place - gap] > key:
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
    """Return a place in millimetres or so. Scenes lie a kilometre apart, so that the sweep seldom mixes them.

    It is rounded as in `sweep_bounds` first, or whether two bounds meet would depend on the axis of the sweep.
    """
    return int(min(max((np.float64(np.float32(place)) + 1024.0 * scene_id) * 1024.0, -_FAR), _FAR) + _FAR)


@scalar_kernel
def _line_up(w: Arrays, axis: int) -> None:
    """Sort `sweep` along an axis, and put the clusters' bounds with their margins in that order, eight to a batch."""
    for place in range(len(w.sweep)):
        number = w.sweep[place] & ID_MASK
        cluster = w.clusters[number]
        w.sweep[place] = _cell(np.float64(cluster.low[axis]) - cluster.margin, cluster.scene_id) << ID_BITS | number
    sort(w.sweep, 0, len(w.sweep))
    for place in range(len(w.sweep)):
        cluster, row, lane = w.clusters[w.sweep[place] & ID_MASK], place & -WIDTH, place & WIDTH - 1
        for k in range(3):
            w.sweep_bounds[row + k, lane] = np.float64(cluster.low[k]) - cluster.margin
            w.sweep_bounds[row + 3 + k, lane] = np.float64(cluster.high[k]) + cluster.margin


@lane_kernel
def _bounds_met(w: Arrays, row: int, lane: int, others: int) -> int:
    one = Boxes.at(w.sweep_bounds, row, lane)
    return bits(Boxes.at(w.sweep_bounds, others).meet(one.low, one.high))


@scalar_kernel
def _sweep(w: Arrays, axis: int) -> int:
    """Fill `swept_pairs`, and return how many there are; −1 if too many."""
    count, found = len(w.sweep), 0
    for place in range(count):
        i, row = w.sweep[place] & ID_MASK, place + 1 & -WIDTH
        a = w.clusters[i]
        end = _cell(np.float64(a.high[axis]) + a.margin, a.scene_id) << ID_BITS | ID_MASK
        while row < count and w.sweep[row] <= end:
            met = _bounds_met(w, place & -WIDTH, place & WIDTH - 1, row)
            met &= (1 << min(count - row, WIDTH)) - (1 << max(place + 1 - row, 0))
            while met:
                j = w.sweep[row + lowest_bit(met)] & ID_MASK
                b, met = w.clusters[j], met & met - 1
                if a.scene_id == b.scene_id and (a.motion == DYNAMIC or b.motion == DYNAMIC):
                    if found == len(w.swept_pairs):
                        return -1
                    leads = a.motion == DYNAMIC and (b.motion != DYNAMIC or i < j)
                    w.swept_pairs[found] = i << ID_BITS | j if leads else j << ID_BITS | i
                    found += 1
            row += WIDTH
    return found


@scalar_kernel
def find_cluster_pairs(w: Arrays) -> int:
    """Fill `pairs` in order, and give each dynamic cluster the run that has it in the high bits.

    Return how many there are; −1 if too many.
    """
    axis, first = _widest_axis(w), 0
    _line_up(w, axis)
    found = _sweep(w, axis)
    for cluster in w.clusters:
        cluster.last_pair = 0
    for place in range(found):
        w.clusters[w.swept_pairs[place] >> ID_BITS].last_pair += 1
    for cluster in w.clusters:
        cluster.first_pair, cluster.last_pair, first = first, first, first + cluster.last_pair
    for place in range(found):
        cluster = w.clusters[w.swept_pairs[place] >> ID_BITS]
        w.pairs[cluster.last_pair] = w.swept_pairs[place]
        cluster.last_pair += 1
    for cluster in w.clusters:
        sort(w.pairs, cluster.first_pair, cluster.last_pair)
    return found
