"""Seating a group's bodies, and colouring its constraints into batches of eight.

A constraint takes the first colour that none of its dynamic bodies has yet, and that does not hold
a whole batch of its own cluster's joints. That depends only on its own island, so the order in which
a body meets its constraints, and hence its bits, is the same in any group, in any lane and on any thread.
"""

from __future__ import annotations

from typing import Any

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC, INDEX_ROWS, POOL_ROWS
from rigsim.kernels.dynamics.constraint import FIXED, MESH_FACE, MESH_POINT
from rigsim.kernels.jit.decorators import lowest_bit, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH

COLOURS = 62
"""As many as a mask holds. A body with more constraints counts on from there."""
KIND, POOL_ROW, INDEX_ROW = range(3)
"""The columns of `batches`."""
_COUNTED = 15
"""The colours whose joints are counted, in four bits each: the highest is set at eight."""
_COUNT, _INDEX_ROW, _FRONT, _BACK = range(4)


@scalar_kernel
def add_solver_bodies(w: Arrays, number: int) -> None:
    """Give a cluster's bodies rows in this worker's arrays, unless they have them."""
    rows, cluster, counts = w.cluster_rows[number], w.clusters[number], w.counts[0]
    if rows.taken:
        return
    rows.taken, rows.body_row, rows.shape_row = 1, counts.bodies - cluster.first_body, -1
    w.group_clusters[counts.clusters] = number
    counts.clusters += 1
    for body in range(cluster.first_body, cluster.last_body):
        own = w.solver_bodies[counts.bodies]
        own.body, own.target, own.home = body, counts.bodies if cluster.motion == DYNAMIC else 0, -1
        counts.bodies += 1


@scalar_kernel
def _row_of(w: Arrays, body: int) -> int:
    return w.cluster_rows[w.body_topology[body].cluster].body_row + body


@scalar_kernel
def add_constraint(w: Arrays, kind: int, record: int, body_a: int, body_b: int, hint: int) -> Any:
    constraint = w.constraints[w.counts[0].constraints]
    w.counts[0].constraints += 1
    constraint.kind, constraint.record, constraint.hint, constraint.owner = kind, record, hint, 0
    constraint.body_a, constraint.body_b, constraint.first_more, constraint.last_more = (
        _row_of(w, body_a),
        _row_of(w, body_b),
        0,
        0,
    )
    return constraint


@scalar_kernel
def _take(w: Arrays, body: int, colour: int) -> None:
    if colour < COLOURS:
        w.colours[body, 0] |= 1 << int(colour)
    else:
        w.colours[body, 1] = colour - COLOURS + 1


@scalar_kernel
def _is_fixed(constraint: Any) -> bool:
    return bool(MESH_FACE + FIXED <= constraint.kind <= MESH_POINT + FIXED)


@scalar_kernel
def _count_off(w: Arrays, hint: int) -> int:
    """Colour the contacts with static meshes and hulls that have a hint, and return how many buckets there may be.

    A body has many, and few touch. With each kind counted by itself, and those that touched first, most batches idle.
    """
    buckets = 0
    for place in range(w.counts[0].constraints):
        constraint = w.constraints[place]
        if _is_fixed(constraint) and constraint.hint == hint:
            body, column = w.solver_bodies[constraint.body_a].target, 2 + constraint.kind - (MESH_FACE + FIXED)
            constraint.bucket = w.colours[body, column] * len(w.kinds) + constraint.kind
            w.colours[body, column] += 1
            w.buckets[constraint.bucket, _COUNT] += 1
            buckets = max(buckets, constraint.bucket + 1)
    return buckets


@scalar_kernel
def _colour(w: Arrays) -> int:
    """Give each item a bucket, one to a colour and kind, and return how many buckets there may be."""
    buckets = owner = counts = full = 0
    has_fixed = False
    for place in range(w.counts[0].constraints):
        constraint = w.constraints[place]
        if _is_fixed(constraint):
            has_fixed = True
            continue
        if constraint.owner != owner:
            owner, counts, full = constraint.owner, 0, 0
        a, b = w.solver_bodies[constraint.body_a].target, w.solver_bodies[constraint.body_b].target
        taken, beyond = w.colours[a, 0] | w.colours[b, 0], max(w.colours[a, 1], w.colours[b, 1])
        for more in range(constraint.first_more, constraint.last_more):
            other = w.solver_bodies[_row_of(w, w.more_bodies[more])].target
            taken, beyond = taken | w.colours[other, 0], max(beyond, w.colours[other, 1])
        colour = lowest_bit(~(taken | full))
        colour += beyond if colour == COLOURS else 0
        if owner and colour < _COUNTED:
            counts += 1 << 4 * colour
            full |= (counts >> 4 * colour + 3 & 1) << colour
        _take(w, a, colour)
        _take(w, b, colour)
        for more in range(constraint.first_more, constraint.last_more):
            _take(w, w.solver_bodies[_row_of(w, w.more_bodies[more])].target, colour)
        w.colours[0, 0] = w.colours[0, 1] = 0
        constraint.bucket = colour * len(w.kinds) + constraint.kind
        w.buckets[constraint.bucket, _COUNT] += 1
        buckets = max(buckets, constraint.bucket + 1)
    return max(buckets, _count_off(w, 1), _count_off(w, 0)) if has_fixed else buckets


@scalar_kernel
def schedule_constraints(w: Arrays) -> None:
    """Turn the pending constraints into batches, after those that the group already has."""
    counts = w.counts[0]
    buckets = _colour(w)
    for bucket in range(buckets):
        count = w.buckets[bucket, _COUNT]
        if not count:
            continue
        kind = bucket % len(w.kinds)
        w.buckets[bucket, _INDEX_ROW], w.buckets[bucket, _FRONT], w.buckets[bucket, _BACK] = counts.indices, 0, count
        for _ in range(0, count, WIDTH):
            w.batches[counts.batches, KIND], w.batches[counts.batches, POOL_ROW] = kind, counts.pool
            w.batches[counts.batches, INDEX_ROW] = counts.indices
            counts.batches += 1
            counts.pool += w.kinds[kind, POOL_ROWS]
            counts.indices += w.kinds[kind, INDEX_ROWS]
    for place in range(counts.constraints):
        constraint = w.constraints[place]
        w.buckets[constraint.bucket, _BACK] -= 1 - constraint.hint
        position = w.buckets[constraint.bucket, _FRONT if constraint.hint else _BACK]
        w.buckets[constraint.bucket, _FRONT] += constraint.hint
        index_row, lane = (
            w.buckets[constraint.bucket, _INDEX_ROW] + (position >> 3) * w.kinds[constraint.kind, INDEX_ROWS],
            position & 7,
        )
        a, b = w.solver_bodies[constraint.body_a].target, w.solver_bodies[constraint.body_b].target
        w.indices[index_row, lane] = constraint.record
        w.indices[index_row + 1, lane], w.indices[index_row + 2, lane] = constraint.body_a, a
        w.indices[index_row + 3, lane], w.indices[index_row + 4, lane] = constraint.body_b, b
        w.colours[a, 0] = w.colours[a, 1] = w.colours[b, 0] = w.colours[b, 1] = 0
        w.colours[a, 2] = w.colours[a, 3] = w.colours[a, 4] = 0
        for more in range(constraint.first_more, constraint.last_more):
            row, index_row = _row_of(w, w.more_bodies[more]), index_row + 2
            target = w.solver_bodies[row].target
            w.indices[index_row + 3, lane], w.indices[index_row + 4, lane] = row, target
            w.colours[target, 0] = w.colours[target, 1] = 0
    for bucket in range(buckets):
        count = w.buckets[bucket, _COUNT]
        if count % WIDTH:
            rows = w.kinds[bucket % len(w.kinds), INDEX_ROWS]
            last = w.buckets[bucket, _INDEX_ROW] + count // WIDTH * rows
            for index_row in range(last, last + rows):
                for lane in range(count % WIDTH, WIDTH):
                    w.indices[index_row, lane] = w.indices[index_row, 0]
        w.buckets[bucket, _COUNT] = 0
    counts.constraints = 0
