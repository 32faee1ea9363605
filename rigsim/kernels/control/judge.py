"""Deciding, after an attempt, whose results are kept."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.control.errors import collect_errors
from rigsim.kernels.control.policy import is_at_cap, must_redo, plan_next_frame
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.control import ADDED_INERTIA, GAVE_WAY
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.kernels.islands import join_in_contact, root_of
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.paces import substeps_at


@scalar_kernel
def _merge(w: Arrays, number: int, root_number: int) -> None:
    """Let the root of a set speak for one of its clusters. The one that has been tried most has the history."""
    cluster, root = w.clusters[number], w.clusters[root_number]
    root.active |= not cluster.asleep
    if number != root_number:
        own, attempt = w.attempts[number], w.attempts[root_number]
        if own.judged > attempt.judged:
            _copy_history(own, attempt)


@scalar_kernel
def _copy_history(source: Any, target: Any) -> None:
    target.remedy, target.failed_caps, target.is_conflict = source.remedy, source.failed_caps, source.is_conflict
    target.last_substeps, target.last_error = source.last_substeps, source.last_error
    target.last_load = source.last_load


@scalar_kernel
def _take_plan(cluster: Any, root: Any) -> None:
    """Clusters that have just met go on with the most drastic of their plans."""
    root.excused, root.missed_frames = (
        max(root.excused, cluster.excused),
        max(root.missed_frames, cluster.missed_frames),
    )
    root.recent_substeps = max(root.recent_substeps, cluster.recent_substeps)
    if cluster.yielding > root.yielding:
        root.yielding, root.force_cap = cluster.yielding, cluster.force_cap


@scalar_kernel
def _copy_plan(root: Any, cluster: Any) -> None:
    cluster.next_substeps, cluster.yielding, cluster.force_cap = root.next_substeps, root.yielding, root.force_cap
    cluster.excused, cluster.missed_frames = root.excused, root.missed_frames
    cluster.steady_frames, cluster.recent_substeps = root.steady_frames, root.recent_substeps


@scalar_kernel
def _choose_judged(w: Arrays) -> None:
    """A set is judged if something in it is awake, and it was solved at its own pace."""
    counts = w.counts[0]
    for place in range(counts.own):
        w.clusters[w.group_clusters[place]].active = 0
    for place in range(counts.own):
        _merge(w, w.group_clusters[place], root_of(w, w.group_clusters[place]))
    for place in range(counts.own):
        number = w.group_clusters[place]
        cluster, attempt, root = w.clusters[number], w.attempts[number], root_of(w, number)
        cluster.active = w.clusters[root].active
        attempt.is_judged = cluster.active and w.errors[root].pace == counts.pace
        if attempt.is_judged:
            attempt.judged += 1
            _take_plan(cluster, w.clusters[root])
            w.clusters[root].next_substeps = substeps_at(counts.pace)


@scalar_kernel
def _report(w: Arrays, number: int, gave_way: bool) -> None:
    cluster = w.clusters[number]
    cluster.substeps, cluster.interventions = substeps_at(w.counts[0].pace), GAVE_WAY if gave_way else 0
    for body in range(cluster.first_body, cluster.last_body):
        if w.travels[w.cluster_rows[number].body_row + body].was_raised:
            cluster.interventions |= ADDED_INERTIA


@scalar_kernel
def judge_attempt(w: Arrays) -> None:
    """Set `is_judged` and `is_kept` for the clusters just solved. If a set fails, its whole unit is redone."""
    own = w.counts[0].own
    if w.clusters[w.group_clusters[0]].motion != DYNAMIC:
        for place in range(own):
            attempt = w.attempts[w.group_clusters[place]]
            attempt.is_judged, attempt.is_kept, attempt.is_pending = 0, 1, 0
        return
    join_in_contact(w, True)
    collect_errors(w)
    _choose_judged(w)
    for place in range(own):
        number = w.group_clusters[place]
        cluster, attempt = w.clusters[number], w.attempts[number]
        if attempt.is_judged and cluster.parent == number and must_redo(w, cluster, attempt, w.errors[number]):
            w.attempts[attempt.unit].unit_fails = 1
    for place in range(own):
        number = w.group_clusters[place]
        attempt, root = w.attempts[number], root_of(w, number)
        attempt.is_kept = attempt.is_judged and not w.attempts[attempt.unit].unit_fails
        if attempt.is_kept:
            _report(w, number, is_at_cap(w.clusters[root], w.errors[root]))
    for place in range(own):
        number = w.group_clusters[place]
        if w.attempts[number].is_kept and w.clusters[number].parent == number and not w.options[0].substeps:
            plan_next_frame(w, w.clusters[number], w.attempts[number], w.errors[number])
    for place in range(own):
        number = w.group_clusters[place]
        cluster, attempt, root = w.clusters[number], w.attempts[number], root_of(w, number)
        if attempt.is_judged:
            _copy_plan(w.clusters[root], cluster)
            _copy_history(w.attempts[root], attempt)
        attempt.is_pending = not attempt.is_kept and (cluster.active or w.attempts[attempt.unit].unit_fails)
