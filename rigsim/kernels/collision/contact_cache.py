"""The group's list of contacts, and the cache that carries their impulses from frame to frame."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.record_arrays import runs, words
from rigsim.kernels.data.tables import DYNAMIC, Constants
from rigsim.kernels.data.tuning import HUGE
from rigsim.kernels.dynamics.colouring import add_constraint
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.maths.arrays import Array

_SUBSTEP = Constants.substep.start
_MULTIPLIER, _PRIME = 48271, 2**31 - 1


def lay_out_cache(w: Arrays, room: Array, spare: int = 0) -> None:
    """Give each cluster that much room in `cache`, and keep what it holds."""
    clusters = w.clusters
    kept = words(w.cache)[cached_rows(w)] if clusters["cached"].any() else None
    clusters["last_cached"] = np.cumsum(room)
    clusters["first_cached"] = clusters["last_cached"] - room
    w.allocate(**dict.fromkeys(("cache", "touching", "touching_totals"), int(room.sum()) + spare))
    if kept is not None:
        words(w.cache)[cached_rows(w)] = kept


def extend_cache(w: Arrays, room: Array) -> None:
    """Give the last clusters, which are new, that much room. The others move only once the spare room has run out."""
    old, ends = len(w.clusters) - len(room), w.clusters["last_cached"]
    runs(w.clusters[old:], "cached", room, first=int(ends[:old].max()))
    if ends[-1] > len(w.cache):
        rooms = w.clusters["last_cached"] - w.clusters["first_cached"]
        lay_out_cache(w, rooms, spare=int(rooms.sum()) // 4)


def cached_rows(w: Arrays) -> Array:
    """Return the rows of `cache` that are in use, cluster by cluster."""
    counts = w.clusters["cached"]
    return np.arange(counts.sum()) + np.repeat(w.clusters["first_cached"] - (np.cumsum(counts) - counts), counts)


def fill_cache(w: Arrays, counts: Array, contacts: Array) -> None:
    """Replace what the cache holds with some contacts, of which each cluster in turn gets its count."""
    w.clusters["cached"] = 0
    lay_out_cache(w, np.maximum(w.clusters["last_cached"] - w.clusters["first_cached"], 2 * counts))
    w.clusters["cached"] = counts
    w.cache[cached_rows(w)] = contacts


@scalar_kernel
def cluster_of(w: Arrays, shape: int) -> Any:
    return w.clusters[w.body_topology[w.shapes[shape].body].cluster]


@scalar_kernel
def owner_of(w: Arrays, contact: Any) -> int:
    """Return the shape whose cluster caches a contact."""
    return contact.shape_a if cluster_of(w, contact.shape_a).motion == DYNAMIC else contact.shape_b


@scalar_kernel
def owning_cluster(w: Arrays, contact: Any) -> int:
    return int(w.body_topology[w.shapes[owner_of(w, contact)].body].cluster)


@scalar_kernel
def index_contact_cache(w: Arrays, cluster: Any) -> None:
    """Index a cluster's cache by shape."""
    cluster.wanted = 0
    for shape in range(cluster.first_shape, cluster.last_shape):
        w.first_cached[shape] = -1
    for place in range(cluster.first_cached, cluster.first_cached + cluster.cached):
        owner = owner_of(w, w.cache[place])
        w.cache[place].next, w.first_cached[owner] = w.first_cached[owner], place


@scalar_kernel
def _force_cap(a: Any, b: Any) -> float:
    """Return the most that a contact between two clusters pushes with."""
    cap = HUGE
    for cluster in (a, b):
        cap = min(cap, np.float64(cluster.force_cap)) if cluster.yielding >> min(a.motion, b.motion) & 1 else cap
    return cap


@scalar_kernel
def add_contact(w: Arrays, kind: int, shape_a: int, shape_b: int, feature: int) -> Any:
    """Add a contact with the impulses that it ended the last frame with, and return its record.

    The last row of `contacts` takes whatever does not fit, and `left_out` is a checksum of that. The group is then
    tried again with more room, unless the checksum was all that was wanted.
    """
    counts = w.counts[0]
    contact = w.contacts[counts.contacts]
    if counts.contacts == len(w.contacts) - 1:
        for word in (kind, shape_a, shape_b, feature):
            counts.left_out = (int(counts.left_out) * _MULTIPLIER + int(word) + 1) % _PRIME
        return contact
    w.contacts[counts.contacts] = w.blank_contact[0]
    contact.kind, contact.shape_a, contact.shape_b, contact.feature = kind, shape_a, shape_b, feature
    owner = owner_of(w, contact)
    cluster_of(w, owner).wanted += 1
    place = w.first_cached[owner]
    while place >= 0:
        old = w.cache[place]
        if old.shape_b == shape_b and old.shape_a == shape_a and old.feature == feature and old.kind == kind:
            w.contacts[counts.contacts] = old
            contact.was_touching = 1
            break
        place = old.next
    contact.force_cap = _force_cap(cluster_of(w, shape_a), cluster_of(w, shape_b))
    add_constraint(w, kind, counts.contacts, w.shapes[shape_a].body, w.shapes[shape_b].body, contact.was_touching)
    counts.contacts += 1
    return contact


@scalar_kernel
def store_contact_cache(w: Arrays) -> None:
    """Add the contacts that touched to their clusters' caches, which the caller has emptied.

    They keep their order, so `share_margins` finds those between dynamic clusters first.
    """
    for place in range(w.counts[0].contacts):
        contact = w.contacts[place]
        if contact.total > 0.0:
            number = owning_cluster(w, contact)
            if w.attempts[number].is_kept:
                cluster = w.clusters[number]
                contact.next, contact.was_touching, contact.substep = 0, 0, w.constants[_SUBSTEP, 0]
                w.cache[cluster.first_cached + cluster.cached] = contact
                cluster.cached += 1


@scalar_kernel
def list_touching(w: Arrays, _: int, __: int) -> int:
    """List each cached contact's two serials, as later · 2³² + earlier, and its impulse. Return how many."""
    count = 0
    for cluster in w.clusters:
        for place in range(cluster.first_cached, cluster.first_cached + cluster.cached):
            contact = w.cache[place]
            a, b = w.serials[w.shapes[contact.shape_a].body], w.serials[w.shapes[contact.shape_b].body]
            w.touching[count], w.touching_totals[count] = max(a, b) << 32 | min(a, b), contact.total
            count += 1
    return count
