"""Contact and sleep events: the difference between the state before a step and the state after it.

Nothing is kept but that state, so the events are the same whenever watching began.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rigsim.kernels.arrays import Arrays
from rigsim.kernels.collision.contacts import list_touching
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.native.linker import runner
from rigsim.world.units import Actor

if TYPE_CHECKING:
    from rigsim.world.packing import Layout

WATCHED = ("contact_begin", "contact_end", "sleep", "wake")
_LOW = (1 << 32) - 1


class Touches(NamedTuple):
    """Each contact that touched when it was last solved."""

    bodies: Array
    totals: Array

    @classmethod
    def of(cls, w: Arrays) -> Touches:
        count = runner(list_touching)(w, 0, 0)
        return cls(w.touching[:count].copy(), w.touching_totals[:count].copy())

    def pairs(self, numbers: Array) -> tuple[Array, Array]:
        """Return a sorted key, of two `numbers` with the higher first, and an impulse for each pair of bodies."""
        a, b = numbers[self.bodies >> 32], numbers[self.bodies & _LOW]
        keys, pair = np.unique(np.maximum(a, b) << 32 | np.minimum(a, b), return_inverse=True)
        return keys, np.bincount(pair, self.totals, len(keys))


class Sight:
    """Who touches and who sleeps at one moment. Bodies go by their serials, which outlast a repack."""

    def __init__(self, layout: Layout) -> None:
        self.serials, self.names, self.units = layout.body_serials, layout.body_names, layout.packed
        self.touches, self.asleep = Touches.of(layout.arrays), layout.arrays.clusters["asleep"].copy()

    @cached_property
    def pairs(self) -> tuple[Array, Array]:
        return self.touches.pairs(self.serials)

    def contacts_beyond(self, other: Sight, type: str) -> list[dict[str, Any]]:
        """Return an event for each pair that touches here and not in the other."""
        (keys, impulses), theirs, names = self.pairs, other.pairs[0], self.names
        own = np.append(theirs, -1)[np.searchsorted(theirs, keys)] != keys
        rows_a, rows_b = np.searchsorted(self.serials, [keys[own] >> 32, keys[own] & _LOW]).tolist()
        return [
            {"type": type, "body_a": names[a], "body_b": names[b], "impulse": impulse}
            for a, b, impulse in zip(rows_a, rows_b, impulses[own].tolist(), strict=True)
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
    """In most frames nothing has changed, and comparing bytes is the quickest way to know."""
    events, repacked = [], before.units is not after.units
    if repacked or before.touches.bodies.tobytes() != after.touches.bodies.tobytes():
        events = before.contacts_beyond(after, "contact_end") + after.contacts_beyond(before, "contact_begin")
    if repacked or before.asleep.tobytes() != after.asleep.tobytes():
        events += _sleep_events(before, after)
    return events
