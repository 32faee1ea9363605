"""One frame of one group: find its constraints, run every substep while it is in cache, and keep that or try again."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.collision.broad_phase import ID_MASK
from rigsim.kernels.collision.contact_cache import index_contact_cache, store_contact_cache
from rigsim.kernels.collision.margins import collide_obstacles
from rigsim.kernels.collision.narrow_phase import collide_clusters, collide_ground, place_shapes
from rigsim.kernels.control.judge import judge_attempt
from rigsim.kernels.control.units import begin_units, is_due, next_pace, split_units
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import (
    DYNAMIC,
    IS_CONTACT,
    LOAD,
    MEASURE,
    PREPARE,
    RECORD_APPROACH,
    RELAX,
    RESTITUTION,
    SOLVE,
    STORE,
)
from rigsim.kernels.data.tuning import BLOCK_BODIES, RESTITUTION_ITERATIONS
from rigsim.kernels.dynamics.colouring import (
    INDEX_ROW,
    KIND,
    POOL_ROW,
    add_constraint,
    add_solver_bodies,
    schedule_constraints,
)
from rigsim.kernels.dynamics.integration import (
    BODY_BATCH_WORDS,
    integrate_positions,
    integrate_velocities,
    load_bodies,
    measure_travel,
    store_bodies,
)
from rigsim.kernels.dynamics.planar import keep_in_plane
from rigsim.kernels.islands import NONE
from rigsim.kernels.jit.decorators import call, prefetch, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH
from rigsim.kernels.paces import set_pace, substeps_at
from rigsim.kernels.sleep import update_sleep

DONE, NOT_FINITE, MORE_CONTACTS, MORE_POOL, MORE_CACHE, _SPLIT = 0, 1, 2, 4, 8, 16
"""How a group ends, as bits. One that asks for more room goes on from the same attempt, on any thread."""
_NEIGHBOURS, _SELF, _JOINTS, _STATIC, _GROUND = range(5)
"""The order of an iteration. Each part is coloured by itself, so a near miss reorders nothing else."""


@scalar_kernel
def _add_joints(w: Arrays, number: int) -> None:
    cluster = w.clusters[number]
    for place in range(cluster.first_joint, cluster.last_joint):
        record = w.joint_order[place]
        joint = w.joint_ends[record]
        if joint.kind != NONE:
            add_solver_bodies(w, w.body_topology[joint.body_a].cluster)
            add_solver_bodies(w, w.body_topology[joint.body_b].cluster)
            hint = int(w.joint_settings[record].is_hinge)
            constraint = add_constraint(w, joint.kind, record, joint.body_a, joint.body_b, hint)
            constraint.owner, constraint.first_more, constraint.last_more = number, joint.first_more, joint.last_more
            for more in range(joint.first_more, joint.last_more):
                add_solver_bodies(w, w.body_topology[w.more_bodies[more]].cluster)
    if len(w.springs) and w.springs[number].kind:
        add_constraint(w, w.springs[number].kind, number, w.springs[number].body, 0, 0)


@scalar_kernel
def _add_part(w: Arrays, number: int, part: int) -> None:
    cluster = w.clusters[number]
    if part == _JOINTS:
        _add_joints(w, number)
    elif part == _GROUND:
        if w.options[0].has_ground:
            collide_ground(w, number)
    elif part == _STATIC and w.attempts[number].widenings:  # the broad phase's pairs no longer cover its margin
        collide_obstacles(w, number)
    elif part == _SELF:
        collide_clusters(w, number, number)
    else:
        for place in range(cluster.first_pair, cluster.last_pair):
            other = w.pairs[place] & ID_MASK
            is_dynamic, attempt = w.clusters[other].motion == DYNAMIC, w.attempts[other]
            is_neighbour = is_dynamic and attempt.is_pending and attempt.unit == w.attempts[number].unit
            if is_neighbour if part == _NEIGHBOURS else not is_dynamic:
                collide_clusters(w, number, other)


@scalar_kernel
def _schedule_part(w: Arrays, part: int, first: int, last: int) -> None:
    for place in range(first, last):
        _add_part(w, w.group_clusters[place], part)
    schedule_constraints(w)


@scalar_kernel
def _block_size(w: Arrays) -> int:
    """Return how many clusters take their later parts together. Those share no body, unless a joint is between two."""
    bodies = 0
    for place in range(w.counts[0].own):
        cluster = w.clusters[w.group_clusters[place]]
        if cluster.has_outer_joints:
            return int(w.counts[0].own)
        bodies += cluster.last_body - cluster.first_body
    return int(1 + BLOCK_BODIES * w.counts[0].own // bodies)


@scalar_kernel
def _gather_group(w: Arrays, first: int) -> int:
    """Fill this worker's arrays with the bodies and batches of a group's units that are due."""
    counts = w.counts[0]
    for place in range(counts.clusters):
        w.cluster_rows[w.group_clusters[place]].taken = 0
    counts.clusters = counts.shapes = counts.contacts = counts.batches = counts.pool = counts.indices = 0
    counts.bodies = 1
    number = first
    while number != NONE:
        if is_due(w, number):
            place_shapes(w, number)
            index_contact_cache(w, w.clusters[number])
        number = w.clusters[number].next
    counts.own = counts.clusters
    if w.clusters[first].motion == DYNAMIC:
        add_solver_bodies(w, 0)
        _schedule_part(w, _NEIGHBOURS, 0, counts.own)
        counts.neighbour_contacts, block = counts.contacts, _block_size(w)
        if counts.contacts < len(w.contacts) - 1 and split_units(w, first):
            return _SPLIT
        for place in range(0, counts.own, block):
            for part in range(_SELF, _GROUND + 1):
                _schedule_part(w, part, place, min(place + block, counts.own))
    counts.body_row, counts.body_batches = counts.pool, (counts.bodies + WIDTH - 2) // WIDTH
    for spare in range(
        counts.bodies, 1 + counts.body_batches * WIDTH
    ):  # The last batch is filled with the fixed world.
        w.solver_bodies[spare].body, w.solver_bodies[spare].target, w.solver_bodies[spare].home = 0, 0, -1
    counts.pool += counts.body_batches * BODY_BATCH_WORDS
    if counts.contacts == len(w.contacts) - 1:
        return MORE_CONTACTS
    for place in range(counts.own):
        cluster = w.clusters[w.group_clusters[place]]
        if cluster.wanted > cluster.last_cached - cluster.first_cached:
            return MORE_CACHE
    return MORE_POOL if counts.pool > len(w.pool) else DONE


@scalar_kernel
def _fetch_ahead(w: Arrays) -> None:
    """Prefetch a little of the next group while this one computes."""
    counts = w.counts[0]
    cluster, row = w.clusters[counts.cluster_ahead], counts.row_ahead
    joint, body, shape = cluster.first_joint + row, cluster.first_body + row, cluster.first_shape + row
    counts.row_ahead += 1
    if body + 1 >= cluster.last_body:
        counts.cluster_ahead, counts.row_ahead = cluster.next, 0
    prefetch(w.joint_ends, joint, joint + 1)
    prefetch(w.joint_settings, joint, joint + 1)
    prefetch(w.joint_states, joint, joint + 1)
    prefetch(w.drives, joint, joint + 1)
    prefetch(w.workspaces, joint, joint + 1)
    prefetch(w.bodies, body, body + 1)
    prefetch(w.masses, body, body + 1)
    prefetch(w.body_topology, body, body + 1)
    prefetch(w.shapes, shape, shape + 1)


@scalar_kernel
def _iterate(w: Arrays, phase: int) -> None:
    for batch in range(w.counts[0].batches):
        if phase == SOLVE and w.counts[0].cluster_ahead != NONE:
            _fetch_ahead(w)
        address = w.kinds[w.batches[batch, KIND], phase]
        if address:
            call(address, w, w.batches[batch, POOL_ROW], w.batches[batch, INDEX_ROW])


@scalar_kernel
def _run_substeps(w: Arrays) -> None:
    options, batches, row = w.options[0], w.counts[0].body_batches, w.counts[0].body_row
    for batch in range(batches):
        load_bodies(w, row, batch)
    _iterate(w, LOAD)
    for _ in range(substeps_at(w.counts[0].pace)):
        if options.has_restitution:
            _iterate(w, RECORD_APPROACH)
        for batch in range(batches):
            integrate_velocities(w, row, batch)
        _iterate(w, PREPARE)
        _iterate(w, SOLVE)
        keep_in_plane(w)
        for batch in range(batches):
            integrate_positions(w, row, batch)
        _iterate(w, RELAX)
    for _ in range(RESTITUTION_ITERATIONS if options.has_restitution else 0):
        _iterate(w, RESTITUTION)
    keep_in_plane(w)


@scalar_kernel
def _choose_rows(w: Arrays, number: int) -> None:
    """Say where a cluster's results go. A workspace is the first attempt's, so it depends only on the state before."""
    cluster, attempt, first_row = w.clusters[number], w.attempts[number], w.cluster_rows[number].body_row
    for place in range(cluster.first_joint, cluster.last_joint):
        record = w.joint_order[place]
        w.joint_errors[record].state_row = record if attempt.is_kept else -1
        w.joint_errors[record].workspace_row = record if attempt.is_judged and attempt.judged == 1 else -1
    if len(w.springs):
        w.springs[number].help_row = w.springs[number].character if attempt.is_kept else -1
    if attempt.is_kept:
        cluster.cached = 0
        for body in range(cluster.first_body, cluster.last_body):
            w.solver_bodies[first_row + body].home = body
            for axis in range(3 if cluster.asleep else 0):
                w.motions[first_row + body].velocity[axis] = w.motions[first_row + body].spin[axis] = 0.0


@scalar_kernel
def _finish_attempt(w: Arrays, first: int) -> None:
    counts = w.counts[0]
    _store_batches(w, False)
    _iterate(w, MEASURE)
    for batch in range(counts.body_batches):
        measure_travel(w, counts.body_row, batch)
    judge_attempt(w)
    if w.options[0].sleep_frames > 0 and w.clusters[first].motion == DYNAMIC:
        update_sleep(w)
    for place in range(counts.own):
        _choose_rows(w, w.group_clusters[place])
    _store_batches(w, True)
    store_contact_cache(w)
    for batch in range(counts.body_batches):
        unsound = store_bodies(w, counts.body_row, batch)
        for lane in range(WIDTH if unsound else 0):
            if unsound >> lane & 1 and w.solver_bodies[1 + batch * WIDTH + lane].home >= 0:
                w.options[0].failed = 1


@scalar_kernel
def _store_batches(w: Arrays, joints: bool) -> None:
    for batch in range(w.counts[0].batches):
        kind = w.batches[batch, KIND]
        if bool(w.kinds[kind, IS_CONTACT]) != joints:
            call(w.kinds[kind, STORE], w, w.batches[batch, POOL_ROW], w.batches[batch, INDEX_ROW])


@scalar_kernel
def _step_group(w: Arrays, group: Any) -> int:
    """Make attempts until every cluster of a group has one that is kept."""
    if not group.has_begun:
        begin_units(w, group.first_cluster)
        group.has_begun = 1
    while True:
        pace = next_pace(w, group.first_cluster)
        if not pace:
            return DONE
        set_pace(w, pace)
        outcome = _gather_group(w, group.first_cluster)
        if outcome == DONE:
            _run_substeps(w)
            _finish_attempt(w, group.first_cluster)
        elif outcome != _SPLIT:
            return outcome


@scalar_kernel
def step_groups(w: Arrays, first: int, last: int) -> int:
    """Step a run of `group_order`."""
    for place in range(first, last):
        following, w.counts[0].cluster_ahead, w.counts[0].row_ahead = place + w.options[0].threads, NONE, 0
        if following < w.options[0].groups:
            w.counts[0].cluster_ahead = w.groups[w.group_order[following] & ID_MASK].first_cluster
        outcome = _step_group(w, w.groups[w.group_order[place] & ID_MASK])
        if outcome != DONE:
            return outcome
    return NOT_FINITE if w.options[0].failed else DONE
