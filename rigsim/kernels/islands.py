"""Islands: gathering the clusters that may meet, and filling groups with those that ask for the same pace."""

from __future__ import annotations

from rigsim.kernels.collision.broad_phase import (
    ID_BITS,
    ID_MASK,
    bound_clusters,
    find_cluster_pairs,
    share_margins,
    sort,
)
from rigsim.kernels.collision.margins import list_obstacles
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC, KINEMATIC
from rigsim.kernels.data.tuning import LEAST_SHARE
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.paces import pace_of, substeps_at

NONE = -1


@scalar_kernel
def root_of(w: Arrays, number: int) -> int:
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
        i, j = root_of(w, i), root_of(w, j)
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
    for place in range(cluster.first_joint, cluster.last_joint if cluster.has_outer_joints else 0):
        joint = w.joint_ends[w.joint_order[place]]
        if joint.kind != NONE:
            _join_bodies(w, cluster.first_body, joint.body_a)
            _join_bodies(w, cluster.first_body, joint.body_b)
            for more in range(joint.first_more, joint.last_more):
                _join_bodies(w, cluster.first_body, w.more_bodies[more])


@scalar_kernel
def join_in_contact(w: Arrays, only_touching: bool) -> None:
    """Sort this worker's own clusters into sets by their joints and contacts, speculative or only those that touch."""
    counts = w.counts[0]
    for place in range(counts.own):
        w.clusters[w.group_clusters[place]].parent = w.group_clusters[place]
    for place in range(counts.neighbour_contacts):
        contact = w.contacts[place]
        if not only_touching or contact.total > 0.0 or contact.was_touching:
            _join_bodies(w, w.shapes[contact.shape_a].body, w.shapes[contact.shape_b].body)
    for place in range(counts.own):
        _join_jointed(w, w.group_clusters[place])


@scalar_kernel
def _list_islands(w: Arrays, pairs: int) -> None:
    """Chain each island's clusters from its root, in order."""
    for number in range(len(w.clusters)):
        cluster = w.clusters[number]
        cluster.parent, cluster.next = number, NONE
        cluster.island_bodies = cluster.island_pace = cluster.active = 0
    for place in range(pairs):
        _join(w, w.pairs[place] >> ID_BITS, w.pairs[place] & ID_MASK)
    for number in range(len(w.clusters)):
        _join_jointed(w, number)
    for number in range(len(w.clusters)):
        cluster, root = w.clusters[number], w.clusters[root_of(w, number)]
        if root.island_bodies:
            w.clusters[root.tail].next = number
        root.tail = number
        root.island_bodies += cluster.last_body - cluster.first_body
        root.island_pace, cluster.substeps, cluster.interventions = max(root.island_pace, pace_of(w, cluster)), 0, 0
        root.active |= cluster.speed > 0.0 if cluster.motion != DYNAMIC else cluster.asleep == 0


@scalar_kernel
def _fill_groups(w: Arrays, motion: int, first: int, bodies: int) -> int:
    """Chain the active islands of one kind of motion into groups from `first` on, and return the next free group."""
    count = first
    for number in range(len(w.clusters)):
        root = w.clusters[number]
        if root.parent == number and root.active and root.motion == motion:
            latest = w.open_groups[root.island_pace]
            group = w.groups[latest if first <= latest < count else count]
            if first <= latest < count and group.pace == root.island_pace and group.bodies < bodies:
                w.clusters[group.last_cluster].next = number
            else:
                group, w.open_groups[root.island_pace], count = w.groups[count], count, count + 1
                group.first_cluster, group.pace, group.bodies, group.has_begun = number, root.island_pace, 0, 0
            group.bodies, group.last_cluster = group.bodies + root.island_bodies, root.tail
    return count


@scalar_kernel
def _share_groups(w: Arrays, threads: int) -> int:
    """Put the costliest dynamic groups first, so that threads end together. Return how many are worth waking."""
    total = largest = 0
    for number in range(w.options[0].groups):
        cost = w.groups[number].bodies * substeps_at(w.groups[number].pace)
        w.group_order[number], total, largest = -cost << ID_BITS | number, total + cost, max(largest, cost)
    sort(w.group_order, 0, w.options[0].groups)
    return int(max(min(threads, w.options[0].groups, 1 + (total - largest) // max(LEAST_SHARE, largest // 8)), 1))


@scalar_kernel
def plan_frame(w: Arrays, group_bodies: int, threads: int) -> int:
    """Plan the frame's groups, and return how many there are; −1 if `pairs` is too small.

    The first `options.groups` are dynamic and independent. The rest move the kinematic bodies, which
    the others read, and so must wait for them. If the last frame had several threads, they have found the bounds.
    """
    if w.options[0].threads <= 1:
        bound_clusters(w, 0, len(w.clusters))
    share_margins(w)
    pairs = find_cluster_pairs(w)
    if pairs < 0:
        return -1
    list_obstacles(w)
    _list_islands(w, pairs)
    count = 0
    for motion in (DYNAMIC, KINEMATIC):
        w.options[0].groups = count
        count = _fill_groups(w, motion, count, group_bodies)
    for number in range(count):
        w.group_order[number] = number
    w.options[0].threads = _share_groups(w, threads) if threads > 1 else 1
    return count
