"""One frame of one group: find its constraints, run every substep while it is in cache, and write it back."""

from __future__ import annotations

from rigsim.kernels.collision.broad_phase import ID_MASK
from rigsim.kernels.collision.contact_cache import index_contact_cache, store_contact_cache
from rigsim.kernels.collision.narrow_phase import collide_clusters, collide_ground, place_shapes
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import (
    DYNAMIC,
    INDEX_ROWS,
    IS_CONTACT,
    LOAD,
    PREPARE,
    RECORD_APPROACH,
    RELAX,
    RESTITUTION,
    SOLVE,
    STORE,
)
from rigsim.kernels.data.tuning import GROUP_BODIES, RESTITUTION_ITERATIONS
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
    store_bodies,
)
from rigsim.kernels.dynamics.planar import keep_in_plane
from rigsim.kernels.islands import NONE, update_sleep
from rigsim.kernels.jit.decorators import call, prefetch, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH

DONE, NOT_FINITE, MORE_CONTACTS, MORE_POOL, MORE_CACHE = range(5)
"""How a group ends. One that asks for more room has changed nothing, and is tried again."""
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


@scalar_kernel
def _add_part(w: Arrays, number: int, part: int) -> None:
    cluster = w.clusters[number]
    if part == _JOINTS:
        _add_joints(w, number)
    elif part == _GROUND:
        if w.options[0].has_ground:
            collide_ground(w, number)
    else:
        first, last = (0, 1) if part == _SELF else (cluster.first_pair, cluster.last_pair)
        for place in range(first, last):
            other = number if part == _SELF else w.pairs[place] & ID_MASK
            if (w.clusters[other].motion != DYNAMIC) == (part == _STATIC):
                place_shapes(w, other)
                collide_clusters(w, number, other)


@scalar_kernel
def _gather_group(w: Arrays, first: int) -> int:
    """Fill this worker's arrays with a group's bodies and batches."""
    counts = w.counts[0]
    for place in range(counts.clusters):
        w.cluster_rows[w.group_clusters[place]].taken = 0
    counts.clusters = counts.shapes = counts.contacts = counts.batches = counts.pool = counts.indices = 0
    counts.bodies = 1
    number = first
    while number != NONE:
        place_shapes(w, number)
        index_contact_cache(w, w.clusters[number])
        number = w.clusters[number].next
    counts.own = counts.clusters
    if w.clusters[first].motion == DYNAMIC:
        add_solver_bodies(w, 0)
        for part in range(_GROUND + 1):
            for place in range(counts.own):
                _add_part(w, w.group_clusters[place], part)
            schedule_constraints(w)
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
def _aim_ahead(w: Arrays, number: int) -> None:
    """Choose the group whose records `_fetch_ahead` brings in. Past the last there is none."""
    counts = w.counts[0]
    counts.ahead = 0
    if number < w.options[0].groups:
        cluster = w.clusters[w.groups[number].first_cluster]
        counts.joint_ahead, counts.body_ahead, counts.ahead = cluster.first_joint, cluster.first_body, GROUP_BODIES
        counts.shape_ahead = cluster.first_shape


@scalar_kernel
def _fetch_ahead(w: Arrays) -> None:
    """Prefetch a little of the next group while this one computes. Its records mostly lie in runs."""
    counts = w.counts[0]
    counts.ahead -= 1
    joint, body, shape = (
        counts.joint_ahead + counts.ahead,
        counts.body_ahead + counts.ahead,
        counts.shape_ahead + counts.ahead,
    )
    prefetch(w.joint_ends, joint, joint + 1)
    prefetch(w.joint_settings, joint, joint + 1)
    prefetch(w.joint_states, joint, joint + 1)
    prefetch(w.drive_targets, joint, joint + 1)
    prefetch(w.workspaces, joint, joint + 1)
    prefetch(w.bodies, body, body + 1)
    prefetch(w.masses, body, body + 1)
    prefetch(w.body_topology, body, body + 1)
    prefetch(w.shapes, shape, shape + 1)


@scalar_kernel
def _iterate(w: Arrays, phase: int) -> None:
    for batch in range(w.counts[0].batches):
        if phase == SOLVE and w.counts[0].ahead:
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
    for _ in range(options.substeps):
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
def _spare_sleepers(w: Arrays) -> None:
    """Keep the joints that slept through the frame from being stored."""
    for batch in range(w.counts[0].batches):
        index_row = w.batches[batch, INDEX_ROW]
        for lane in range(WIDTH):
            dynamic = 0
            for target in range(index_row + 2, index_row + w.kinds[w.batches[batch, KIND], INDEX_ROWS], 2):
                dynamic = max(dynamic, w.indices[target, lane])
            if not w.clusters[w.body_topology[w.solver_bodies[dynamic].body].cluster].active:
                w.indices[index_row, lane] = -1


@scalar_kernel
def _store_group(w: Arrays, first: int) -> None:
    counts = w.counts[0]
    sleeps = w.options[0].sleep_frames > 0 and w.clusters[first].motion == DYNAMIC
    _store_batches(w, False)
    if sleeps and update_sleep(w, first):
        _spare_sleepers(w)
    _store_batches(w, True)
    for place in range(counts.own):
        cluster, rows = w.clusters[w.group_clusters[place]], w.cluster_rows[w.group_clusters[place]]
        cluster.active |= not sleeps
        if cluster.active:
            cluster.cached = 0
            for body in range(cluster.first_body, cluster.last_body):
                w.solver_bodies[rows.body_row + body].home = body
                for axis in range(3 if cluster.asleep else 0):
                    w.motions[rows.body_row + body].velocity[axis] = w.motions[rows.body_row + body].spin[axis] = 0.0
    store_contact_cache(w)
    for batch in range(counts.body_batches):
        failed = store_bodies(w, counts.body_row, batch)
        if failed:
            w.options[0].failed = 1


@scalar_kernel
def _store_batches(w: Arrays, joints: bool) -> None:
    for batch in range(w.counts[0].batches):
        kind = w.batches[batch, KIND]
        if bool(w.kinds[kind, IS_CONTACT]) != joints:
            call(w.kinds[kind, STORE], w, w.batches[batch, POOL_ROW], w.batches[batch, INDEX_ROW])


@scalar_kernel
def step_groups(w: Arrays, worker: int, workers: int) -> int:
    """Step this worker's share of the dynamic groups. With `workers` = −n, step all n groups in order."""
    last = -workers if workers < 0 else w.options[0].groups
    for number in range(worker, last, max(workers, 1)):
        group = w.groups[number]
        if not group.done:
            outcome = _gather_group(w, group.first_cluster)
            if outcome != DONE:
                return outcome
            _aim_ahead(w, number + max(workers, 1))
            _run_substeps(w)
            _store_group(w, group.first_cluster)
            group.done = 1
    return NOT_FINITE if w.options[0].failed else DONE
