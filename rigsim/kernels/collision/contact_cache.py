"""The group's list of contacts, and the cache that carries their impulses from frame to frame."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.kernels.dynamics.colouring import add_item
from rigsim.kernels.jit.decorators import scalar_kernel


@scalar_kernel
def cluster_of(w: Arrays, shape: int) -> Any:
    return w.clusters[w.body_links[w.shapes[shape].body].cluster]


@scalar_kernel
def _owner(w: Arrays, contact: Any) -> int:
    """Return the shape whose cluster remembers a contact."""
    return contact.shape_a if cluster_of(w, contact.shape_a).motion == DYNAMIC else contact.shape_b


@scalar_kernel
def recall_contacts(w: Arrays, cluster: Any) -> None:
    """Index a cluster's cache by shape."""
    cluster.wanted = 0
    for shape in range(cluster.first_shape, cluster.last_shape):
        w.first_cached[shape] = -1
    for place in range(cluster.first_cached, cluster.first_cached + cluster.cached):
        owner = _owner(w, w.cache[place])
        w.cache[place].next, w.first_cached[owner] = w.first_cached[owner], place


@scalar_kernel
def add_contact(w: Arrays, kind: int, shape_a: int, shape_b: int, feature: int) -> Any:
    """Add a contact with the impulses that it ended the last frame with, and return its record.

    The last row of `contacts` takes whatever does not fit; the group is then tried again with more room.
    """
    tally = w.tally[0]
    contact = w.contacts[tally.contacts]
    if tally.contacts == len(w.contacts) - 1:
        return contact
    w.contacts[tally.contacts] = w.blank_contact[0]
    contact.kind, contact.shape_a, contact.shape_b, contact.feature = kind, shape_a, shape_b, feature
    owner = _owner(w, contact)
    cluster_of(w, owner).wanted += 1
    place = w.first_cached[owner]
    while place >= 0:
        old = w.cache[place]
        if old.shape_b == shape_b and old.shape_a == shape_a and old.feature == feature and old.kind == kind:
            w.contacts[tally.contacts] = old
            contact.was_touching = 1
            break
        place = old.next
    add_item(w, kind, tally.contacts, w.shapes[shape_a].body, w.shapes[shape_b].body, contact.was_touching)
    tally.contacts += 1
    return contact


@scalar_kernel
def remember_contacts(w: Arrays) -> None:
    """Add the contacts that touched to their clusters' caches, which the caller has emptied."""
    for place in range(w.tally[0].contacts):
        contact = w.contacts[place]
        if contact.total > 0.0:
            cluster = cluster_of(w, _owner(w, contact))
            if cluster.active:
                contact.next = contact.was_touching = 0
                w.cache[cluster.first_cached + cluster.cached] = contact
                cluster.cached += 1


@scalar_kernel
def list_touching(w: Arrays, _: int, __: int) -> int:
    """List each remembered contact's two serials, as later · 2³² + earlier, and its impulse. Return how many."""
    count = 0
    for cluster in w.clusters:
        for place in range(cluster.first_cached, cluster.first_cached + cluster.cached):
            contact = w.cache[place]
            a, b = w.serials[w.shapes[contact.shape_a].body], w.serials[w.shapes[contact.shape_b].body]
            w.touching[count], w.touching_totals[count] = max(a, b) << 32 | min(a, b), contact.total
            count += 1
    return count
