"""Contact and sleep events: the difference between the state before a step and the state after it.

Nothing is kept but that state, so the events are the same whenever watching began.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rigsim.kernels.arrays import Arrays
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.solver import cached_rows
from rigsim.world.units import Actor, Unit

if TYPE_CHECKING:
    from rigsim.world.packing import Layout

WATCHED = ("contact_begin", "contact_end", "sleep", "wake")
_LOW = (1 << 32) - 1


def touching_pairs(w: Arrays, numbers: Array) -> tuple[Array, Array]:
    """Return a sorted key, of two `numbers` with the higher first, and an impulse for each pair that touches."""
    rows, bodies = cached_rows(w), w.shapes["body"]
    a, b = numbers[bodies[w.cache["shape_a"][rows]]], numbers[bodies[w.cache["shape_b"][rows]]]
    keys, pair = np.unique(np.maximum(a, b) << 32 | np.minimum(a, b), return_inverse=True)
    return keys, np.bincount(pair, w.cache["total"][rows], len(keys))


class Sight(NamedTuple):
    """Who touches and who sleeps at one moment. Bodies go by their serials, which outlast a repack."""

    serials: Array
    names: list[str]
    units: list[Unit]
    pairs: Array
    impulses: Array
    asleep: Array

    @classmethod
    def of(cls, layout: Layout) -> Sight:
        w, serials = layout.arrays, layout.body_serials
        return cls(serials, layout.body_names, layout.packed, *touching_pairs(w, serials), w.clusters["asleep"].copy())

    def contacts_beyond(self, other: Sight, type: str) -> list[dict[str, Any]]:
        """Return an event for each pair that touches here and not in the other."""
        own = np.append(other.pairs, -1)[np.searchsorted(other.pairs, self.pairs)] != self.pairs
        keys, names = self.pairs[own], self.names
        rows_a, rows_b = np.searchsorted(self.serials, [keys >> 32, keys & _LOW]).tolist()
        return [
            {"type": type, "body_a": names[a], "body_b": names[b], "impulse": impulse}
            for a, b, impulse in zip(rows_a, rows_b, self.impulses[own].tolist(), strict=True)
        ]


def _sleep_events(before: Sight, after: Sight) -> Iterator[dict[str, Any]]:
    earlier = before.asleep
    if before.units is not after.units:
        held = dict(zip(before.units, earlier.tolist(), strict=True))
        earlier = np.array([held.get(unit, 0) for unit in after.units])
    for number in np.flatnonzero(earlier != after.asleep).tolist():
        unit, type = after.units[number], "sleep" if after.asleep[number] else "wake"
        yield {"type": type, "character" if isinstance(unit, Actor) else "body": unit.name}


def events_between(before: Sight, after: Sight) -> list[dict[str, Any]]:
    events = []
    if not np.array_equal(before.pairs, after.pairs):
        events = before.contacts_beyond(after, "contact_end") + after.contacts_beyond(before, "contact_begin")
    return [*events, *_sleep_events(before, after)]
