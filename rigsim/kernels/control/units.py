"""Splitting a group's islands into *units*: the clusters that must be solved together, at the fastest of their paces.

A unit starts as an island. It is split where the narrow phase finds no contact. If clusters in it then turn out not
to touch, those that asked for a slower pace are solved again at their own. So a near miss changes no bit.
"""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.control import NO_REMEDY
from rigsim.kernels.islands import NONE, join_in_contact, root_of
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.paces import pace_of


@scalar_kernel
def begin_units(w: Arrays, first: int) -> None:
    number = first
    while number != NONE:
        attempt = w.attempts[number]
        attempt.is_pending, attempt.unit, attempt.remedy = 1, root_of(w, number), NO_REMEDY
        attempt.judged = attempt.widenings = attempt.failed_caps = attempt.is_conflict = attempt.last_substeps = 0
        number = w.clusters[number].next


@scalar_kernel
def next_pace(w: Arrays, first: int) -> int:
    """Give each unit of a group its pace, and return that of the first that is pending; 0 if none is."""
    found = 0
    for sweep in range(2):
        number = first
        while number != NONE:
            if w.attempts[number].is_pending:
                unit = w.attempts[w.attempts[number].unit]
                unit.unit_pace = max(unit.unit_pace, pace_of(w, w.clusters[number])) if sweep else 0
                unit.unit_fails, found = 0, found or w.attempts[number].unit + 1
            number = w.clusters[number].next
    return int(w.attempts[found - 1].unit_pace) if found else 0


@scalar_kernel
def is_due(w: Arrays, number: int) -> bool:
    """Say whether a cluster is one of those to be solved at this worker's pace."""
    attempt = w.attempts[number]
    return bool(attempt.is_pending and w.attempts[attempt.unit].unit_pace == w.counts[0].pace)


@scalar_kernel
def split_units(w: Arrays, first: int) -> bool:
    """Split the gathered units by their speculative contacts, and say whether that changes any cluster's pace."""
    counts, is_mixed = w.counts[0], False
    for place in range(counts.own):
        is_mixed |= pace_of(w, w.clusters[w.group_clusters[place]]) != counts.pace
    if not is_mixed:
        return False
    join_in_contact(w, False)
    for place in range(counts.own):
        w.attempts[w.group_clusters[place]].unit = root_of(w, w.group_clusters[place])
    next_pace(w, first)
    is_changed = False
    for place in range(counts.own):
        is_changed |= not is_due(w, w.group_clusters[place])
    return is_changed
