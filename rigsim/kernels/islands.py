"""Islands: gathering the clusters that may meet into groups, and putting those that touch to sleep together.

A sleeping cluster that an awake one may reach is solved with it, and its result is thrown away
unless they did touch. So a hit meets its real mass, and a near miss changes none of its bits.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.collision.broad_phase import ID_BITS, ID_MASK, bound_clusters, find_cluster_pairs, frame_time
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC, KINEMATIC
from rigsim.kernels.data.tuning import SLEEP_ACCELERATION, SLEEP_DRIFT, SLEEP_SPEED
from rigsim.kernels.jit.decorators import scalar_kernel

NONE = -1


@scalar_kernel
def _root(w: Arrays, number: int) -> int:
    while w.clusters[number].parent != number:
        cluster = w.clusters[number]
        cluster.parent = w.clusters[cluster.parent].parent
        number = cluster.parent
    return number


@scalar_kernel
def _join(w: Arrays, i: int, j: int) -> None:
    """Put two dynamic clusters in one set, whose root is its lowest number. One that is driven wakes the other."""
    a, b = w.clusters[i], w.clusters[j]
    if a.motion == DYNAMIC and b.motion == DYNAMIC:
        i, j = _root(w, i), _root(w, j)
        w.clusters[max(i, j)].parent = min(i, j)
    for cluster, other in ((a, b), (b, a)):
        if cluster.motion == DYNAMIC and other.motion == KINEMATIC and other.speed > 0.0:
            cluster.asleep = cluster.still_frames = 0


@scalar_kernel
def _join_bodies(w: Arrays, a: int, b: int) -> None:
    i, j = w.body_topology[a].cluster, w.body_topology[b].cluster
    if i != j:
        _join(w, i, j)


@scalar_kernel
def _join_jointed(w: Arrays, number: int) -> None:
    cluster = w.clusters[number]
    for place in range(cluster.first_joint, cluster.last_joint):
        joint = w.joint_ends[w.joint_order[place]]
        if joint.kind != NONE:
            _join_bodies(w, cluster.first_body, joint.body_a)
            _join_bodies(w, cluster.first_body, joint.body_b)
            for more in range(joint.first_more, joint.last_more):
                _join_bodies(w, cluster.first_body, w.more_bodies[more])


@scalar_kernel
def _list_islands(w: Arrays, pairs: int) -> None:
    """Chain each island's clusters from its root, in order."""
    for number in range(len(w.clusters)):
        cluster = w.clusters[number]
        cluster.parent, cluster.next = number, NONE
        cluster.first_pair = cluster.last_pair = cluster.island_bodies = cluster.active = 0
    for place in range(pairs):
        cluster = w.clusters[w.pairs[place] >> ID_BITS]
        if cluster.last_pair == 0:
            cluster.first_pair = place
        cluster.last_pair = place + 1
        _join(w, w.pairs[place] >> ID_BITS, w.pairs[place] & ID_MASK)
    for number in range(len(w.clusters)):
        _join_jointed(w, number)
    for number in range(len(w.clusters)):
        cluster, root = w.clusters[number], w.clusters[_root(w, number)]
        if root.island_bodies:
            w.clusters[root.tail].next = number
        root.tail = number
        root.island_bodies += cluster.last_body - cluster.first_body
        root.active |= cluster.speed > 0.0 if cluster.motion != DYNAMIC else cluster.asleep == 0


@scalar_kernel
def _fill_groups(w: Arrays, motion: int, first: int, bodies: int) -> int:
    """Chain the active islands of one kind of motion into groups from `first` on, and return the next free group."""
    count, size, tail = first, 0, NONE
    for number in range(len(w.clusters)):
        root = w.clusters[number]
        if root.parent == number and root.active and root.motion == motion:
            if tail == NONE or size >= bodies:
                w.groups[count].first_cluster, w.groups[count].done = number, 0
                count, size = count + 1, 0
            else:
                w.clusters[tail].next = number
            size, tail = size + root.island_bodies, root.tail
    return count


@scalar_kernel
def plan_frame(w: Arrays, group_bodies: int, _: int) -> int:
    """Plan the frame's groups, and return how many there are; −1 if `pairs` is too small.

    The first `options.groups` are dynamic and independent. The rest move the kinematic bodies, which
    the others read, and so must wait for them.
    """
    bound_clusters(w)
    pairs = find_cluster_pairs(w)
    if pairs < 0:
        return -1
    _list_islands(w, pairs)
    count = 0
    for motion in (DYNAMIC, KINEMATIC):
        w.options[0].groups = count
        count = _fill_groups(w, motion, count, group_bodies)
    return count


@scalar_kernel
def _distance(a: Any, b: Any, size: int) -> float:
    total = 0.0
    for axis in range(size):
        apart = np.float64(a[axis]) - np.float64(b[axis])
        total += apart * apart
    return float(np.sqrt(total))


@scalar_kernel
def _may_sleep(w: Arrays, number: int) -> bool:
    """Judge a cluster that has been slow for long enough by what this frame did to it.

    Easing a joint shut, or a shape out of another, moves bodies and leaves them no speed: its wait begins again.
    A sleeper keeps its last reactions, so one that still rings waits, at most as long again, for a frame of balance.
    """
    cluster, time, balanced = w.clusters[number], frame_time(w), True
    for body in range(cluster.first_body, cluster.last_body):
        row, start = w.cluster_rows[number].body_row + body, w.bodies[body]
        pose = w.poses[row]
        x, y, z = np.float64(pose.shift[0]), np.float64(pose.shift[1]), np.float64(pose.shift[2])
        turn = 2.0 * _distance(pose.rotation, start.rotation, 4)
        if np.sqrt(x * x + y * y + z * z) + turn * np.float64(w.masses[body].radius) > SLEEP_DRIFT * time:
            cluster.still_frames = 0
            return False
        if _distance(w.motions[row].velocity, start.velocity, 3) > SLEEP_ACCELERATION * time:
            balanced = False
    return balanced or bool(cluster.still_frames >= 2 * w.options[0].sleep_frames)


@scalar_kernel
def update_sleep(w: Arrays, first: int) -> bool:
    """Decide who in a solved group is awake. Clears `active` of those that slept through it, and says if any did."""
    number = first
    while number != NONE:
        cluster = w.clusters[number]
        cluster.parent, cluster.active, cluster.can_sleep = number, 0, 1
        number = cluster.next
    for place in range(w.counts[0].contacts):
        contact = w.contacts[place]
        if contact.total > 0.0 or contact.was_touching:
            _join_bodies(w, w.shapes[contact.shape_a].body, w.shapes[contact.shape_b].body)
    number = first
    while number != NONE:
        _join_jointed(w, number)
        number = w.clusters[number].next
    number = first
    while number != NONE:
        cluster, root = w.clusters[number], w.clusters[_root(w, number)]
        if not cluster.asleep:
            root.active = 1
            cluster.still_frames = cluster.still_frames + 1 if np.float64(cluster.speed) < SLEEP_SPEED else 0
        if cluster.still_frames < w.options[0].sleep_frames or not (cluster.asleep or _may_sleep(w, number)):
            root.can_sleep = 0
        number = cluster.next
    number, slept = first, False
    while number != NONE:
        cluster, root = w.clusters[number], w.clusters[_root(w, number)]
        cluster.active = root.active
        if root.active:
            cluster.asleep = root.can_sleep
        else:
            slept = True
        number = cluster.next
    return slept
