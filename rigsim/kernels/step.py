"""One frame of one group: find its constraints, run every substep while it is in cache, and write it back."""

from __future__ import annotations

from rigsim.kernels.collision.broad_phase import ID_MASK
from rigsim.kernels.collision.contact_cache import recall_contacts, remember_contacts
from rigsim.kernels.collision.narrow_phase import collide_clusters, collide_ground, place_shapes
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.kernels.data.tuning import BOUNCE_SWEEPS, GROUP_BODIES
from rigsim.kernels.dynamics.colouring import KIND, LINK, ROW, add_item, schedule_items, seat_bodies
from rigsim.kernels.dynamics.constraint import BOUNCE, BOX_FACE, FLOOR, LINKS, LOAD, PREPARE, RELAX, SOLVE, STORE, WATCH
from rigsim.kernels.dynamics.integration import FLIGHT_WORDS, accelerate_bodies, load_bodies, move_bodies, store_bodies
from rigsim.kernels.dynamics.planar import keep_in_plane
from rigsim.kernels.islands import NONE, settle
from rigsim.kernels.jit.decorators import call, prefetch, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH

DONE, NOT_FINITE, MORE_CONTACTS, MORE_POOL, MORE_CACHE = range(5)
"""How a group ends. One that asks for more room has changed nothing, and is tried again."""
_NEIGHBOURS, _SELF, _JOINTS, _SCENERY, _GROUND = range(5)
"""The order of a sweep. Each part is coloured by itself, so a near miss reorders nothing else."""


@scalar_kernel
def _add_joints(w: Arrays, number: int) -> None:
    cluster = w.clusters[number]
    for place in range(cluster.first_joint, cluster.last_joint):
        record = w.joint_order[place]
        joint = w.joint_ends[record]
        if joint.kind != NONE:
            seat_bodies(w, w.body_links[joint.body_a].cluster)
            seat_bodies(w, w.body_links[joint.body_b].cluster)
            hint = int(w.joint_settings[record].is_hinge)
            item = add_item(w, joint.kind, record, joint.body_a, joint.body_b, hint)
            item.owner, item.first_more, item.last_more = number, joint.first_more, joint.last_more
            for more in range(joint.first_more, joint.last_more):
                seat_bodies(w, w.body_links[w.more_bodies[more]].cluster)


@scalar_kernel
def _add_constraints(w: Arrays, number: int, part: int) -> None:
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
            if (w.clusters[other].motion != DYNAMIC) == (part == _SCENERY):
                place_shapes(w, other)
                collide_clusters(w, number, other)


@scalar_kernel
def _gather_group(w: Arrays, first: int) -> int:
    """Fill this worker's arrays with a group's bodies and batches."""
    tally = w.tally[0]
    for place in range(tally.seated):
        w.seats[w.seated[place]].taken = 0
    tally.seated = tally.shapes = tally.contacts = tally.batches = tally.pool = tally.links = 0
    tally.bodies = 1
    number = first
    while number != NONE:
        place_shapes(w, number)
        recall_contacts(w, w.clusters[number])
        number = w.clusters[number].next
    tally.own = tally.seated
    if w.clusters[first].motion == DYNAMIC:
        seat_bodies(w, 0)
        for part in range(_GROUND + 1):
            for place in range(tally.own):
                _add_constraints(w, w.seated[place], part)
            schedule_items(w)
    tally.body_row, tally.body_batches = tally.pool, (tally.bodies + WIDTH - 2) // WIDTH
    for spare in range(tally.bodies, 1 + tally.body_batches * WIDTH):  # The last batch is filled with the fixed world.
        w.members[spare].body, w.members[spare].target, w.members[spare].home = 0, 0, -1
    tally.pool += tally.body_batches * FLIGHT_WORDS
    if tally.contacts == len(w.contacts) - 1:
        return MORE_CONTACTS
    for place in range(tally.own):
        cluster = w.clusters[w.seated[place]]
        if cluster.wanted > cluster.last_cached - cluster.first_cached:
            return MORE_CACHE
    return MORE_POOL if tally.pool > len(w.pool) else DONE


@scalar_kernel
def _aim_ahead(w: Arrays, number: int) -> None:
    """Choose the group whose records `_fetch_ahead` brings in. Past the last there is none."""
    tally = w.tally[0]
    tally.ahead = 0
    if number < w.options[0].groups:
        cluster = w.clusters[w.groups[number].first_cluster]
        tally.joint_ahead, tally.body_ahead, tally.ahead = cluster.first_joint, cluster.first_body, GROUP_BODIES
        tally.shape_ahead = cluster.first_shape


@scalar_kernel
def _fetch_ahead(w: Arrays) -> None:
    """Prefetch a little of the next group while this one computes. Its records mostly lie in runs."""
    tally = w.tally[0]
    tally.ahead -= 1
    joint, body, shape = (
        tally.joint_ahead + tally.ahead,
        tally.body_ahead + tally.ahead,
        tally.shape_ahead + tally.ahead,
    )
    prefetch(w.joint_ends, joint, joint + 1)
    prefetch(w.joint_settings, joint, joint + 1)
    prefetch(w.joint_states, joint, joint + 1)
    prefetch(w.drive_targets, joint, joint + 1)
    prefetch(w.workspaces, joint, joint + 1)
    prefetch(w.bodies, body, body + 1)
    prefetch(w.masses, body, body + 1)
    prefetch(w.body_links, body, body + 1)
    prefetch(w.shapes, shape, shape + 1)


@scalar_kernel
def _sweep(w: Arrays, phase: int) -> None:
    for batch in range(w.tally[0].batches):
        if phase == SOLVE and w.tally[0].ahead:
            _fetch_ahead(w)
        address = w.kinds[w.batches[batch, KIND], phase]
        if address:
            call(address, w, w.batches[batch, ROW], w.batches[batch, LINK])


@scalar_kernel
def _run_substeps(w: Arrays) -> None:
    options, batches, row = w.options[0], w.tally[0].body_batches, w.tally[0].body_row
    for batch in range(batches):
        load_bodies(w, row, batch)
    _sweep(w, LOAD)
    for _ in range(options.substeps):
        if options.has_bounce:
            _sweep(w, WATCH)
        for batch in range(batches):
            accelerate_bodies(w, row, batch)
        _sweep(w, PREPARE)
        _sweep(w, SOLVE)
        keep_in_plane(w)
        for batch in range(batches):
            move_bodies(w, row, batch)
        _sweep(w, RELAX)
    for _ in range(BOUNCE_SWEEPS if options.has_bounce else 0):
        _sweep(w, BOUNCE)
    keep_in_plane(w)


@scalar_kernel
def _spare_sleepers(w: Arrays) -> None:
    """Keep the joints that slept through the frame from being stored."""
    for batch in range(w.tally[0].batches):
        link = w.batches[batch, LINK]
        for lane in range(WIDTH):
            dynamic = 0
            for target in range(link + 2, link + w.kinds[w.batches[batch, KIND], LINKS], 2):
                dynamic = max(dynamic, w.links[target, lane])
            if not w.clusters[w.body_links[w.members[dynamic].body].cluster].active:
                w.links[link, lane] = -1


@scalar_kernel
def _store_group(w: Arrays, first: int) -> None:
    tally = w.tally[0]
    sleeps = w.options[0].sleep_frames > 0 and w.clusters[first].motion == DYNAMIC
    _store_batches(w, False)
    if sleeps and settle(w, first):
        _spare_sleepers(w)
    _store_batches(w, True)
    for place in range(tally.own):
        cluster, seat = w.clusters[w.seated[place]], w.seats[w.seated[place]]
        cluster.active |= not sleeps
        if cluster.active:
            cluster.cached = 0
            for body in range(cluster.first_body, cluster.last_body):
                w.members[seat.body + body].home = body
                for axis in range(3 if cluster.asleep else 0):
                    w.motions[seat.body + body].velocity[axis] = w.motions[seat.body + body].spin[axis] = 0.0
    remember_contacts(w)
    for batch in range(tally.body_batches):
        failed = store_bodies(w, tally.body_row, batch)
        if failed:
            w.options[0].failed = 1


@scalar_kernel
def _store_batches(w: Arrays, joints: bool) -> None:
    for batch in range(w.tally[0].batches):
        kind = w.batches[batch, KIND]
        if (FLOOR <= kind <= BOX_FACE) != joints:
            call(w.kinds[kind, STORE], w, w.batches[batch, ROW], w.batches[batch, LINK])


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
