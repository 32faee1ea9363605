"""Checking that no body went farther than the margin within which it was given contacts."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.collision.narrow_phase import collide_clusters, collide_ground
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.kernels.data.tuning import MARGIN_GROWTH
from rigsim.kernels.jit.decorators import call, scalar_kernel


@scalar_kernel
def _may_reach(a: Any, b: Any, margin: float) -> bool:
    """Say whether two clusters, of which the first has this margin, may meet in this frame."""
    margin, apart = margin + np.float64(b.margin), a.scene_id != b.scene_id
    for axis in range(3):
        apart |= (a.low[axis] > b.high[axis] + margin) | (b.low[axis] > a.high[axis] + margin)
    return not apart


@scalar_kernel
def path_of(w: Arrays, body: int, row: int, axis: int) -> tuple[float, float]:
    """Return the range along an axis that holds a body's path through the frame."""
    shift, turning = np.float64(w.poses[row].shift[axis]), np.float64(w.travels[row].turning)
    bounds = w.body_bounds[body]
    return bounds.low[axis] + min(shift, 0.0) - turning, bounds.high[axis] + max(shift, 0.0) + turning


@scalar_kernel
def _may_have_hit(w: Arrays, number: int, obstacle: int) -> bool:
    """Say whether a body that outran its margin crossed the bounds of a cluster. The fixed world's are the ground."""
    cluster, other = w.clusters[number], w.clusters[obstacle]
    for body in range(cluster.first_body, cluster.last_body):
        row = w.cluster_rows[number].body_row + body
        crosses = w.travels[row].distance > cluster.margin
        if crosses and other.first_body == 0:
            crosses = path_of(w, body, row, 2)[0] < 0.0
        elif crosses:
            for axis in range(3):
                low, high = path_of(w, body, row, axis)
                margin = np.float64(other.margin)
                crosses &= (low < other.high[axis] + margin) & (high > other.low[axis] - margin)
            crosses = crosses and (w.path_test[0] == 0 or call(w.path_test[0], w, body, obstacle) > 0)
        if crosses:
            return True
    return False


@scalar_kernel
def collide_obstacles(w: Arrays, number: int) -> None:
    """Add a cluster's contacts with the static and kinematic ones within its margin, paired with it or not."""
    cluster = w.clusters[number]
    for place in range(w.options[0].obstacles):
        if _may_reach(cluster, w.clusters[w.obstacles[place]], np.float64(cluster.margin)):
            collide_clusters(w, number, w.obstacles[place])


@scalar_kernel
def _contacts_within(w: Arrays, number: int, margin: float) -> int:
    """Return a checksum of the contacts with scenery and the ground that a margin gives a cluster, and add none."""
    cluster, counts = w.clusters[number], w.counts[0]
    own, contacts = cluster.margin, counts.contacts
    cluster.margin, counts.contacts, counts.left_out = margin, len(w.contacts) - 1, 0
    collide_obstacles(w, number)
    if w.options[0].has_ground:
        collide_ground(w, number)
    cluster.margin, counts.contacts = own, contacts
    return int(counts.left_out)


@scalar_kernel
def widen_margin(w: Arrays, number: int, distance: float) -> bool:
    """Widen the margin of a cluster that went that far, and return True, if it may have missed a contact.

    Only the ground and static or kinematic bodies count. Joints and blows can give a body any speed within a frame.
    Nothing was missed if a margin that covers the distance finds the same contacts, as for a crate that is knocked
    along the floor. That matters in a pile, where all are solved again for the sake of one.
    """
    cluster = w.clusters[number]
    is_doubtful = bool(w.options[0].has_ground) and _may_have_hit(w, number, 0)
    for place in range(w.options[0].obstacles):
        other = w.obstacles[place]
        is_doubtful = is_doubtful or (
            _may_reach(cluster, w.clusters[other], distance) and _may_have_hit(w, number, other)
        )
    margin = np.float64(cluster.margin)
    if not is_doubtful or _contacts_within(w, number, distance) == _contacts_within(w, number, margin):
        return False
    cluster.margin = MARGIN_GROWTH * distance
    return True


@scalar_kernel
def list_obstacles(w: Arrays) -> None:
    """List the static and kinematic clusters that have shapes."""
    count = 0
    for number in range(len(w.clusters)):
        cluster = w.clusters[number]
        if cluster.motion != DYNAMIC and cluster.last_shape > cluster.first_shape:
            w.obstacles[count] = number
            count += 1
    w.options[0].obstacles = count
