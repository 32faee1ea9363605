"""Contact and sleep events: the difference between the state before a step and the state after it.

Nothing is kept but that state, so the events are the same whenever watching began.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

import numpy as np

from rigsim.kernels.collision.contact_cache import list_touching
from rigsim.kernels.jit.loader import runner
from rigsim.world.packing.instances import CharacterInstance
from rigsim.world.packing.packed_world import PackedWorld

WATCHED = ("contact_begin", "contact_end", "sleep", "wake")
_LOW = (1 << 32) - 1


class ContactSnapshot:
    """Who touches and who sleeps at one moment. Bodies go by their serials, which outlast a repack."""

    def __init__(self, packed: PackedWorld) -> None:
        w = packed.arrays
        count = runner(list_touching)(w, 0, 0)
        self.serials, self.names, self.instances = w.serials.copy(), packed.body_names, packed.packed_instances
        self.keys, self.totals = w.touching[:count].tobytes(), w.touching_totals[:count].tobytes()
        self.asleep = w.clusters["asleep"].copy()

    def pairs(self) -> set[int]:
        return set(memoryview(self.keys).cast("q"))

    def impulses(self, pairs: set[int]) -> dict[tuple[int, int], float]:
        """Return the impulse between each of some pairs, in order, by the rows of its later and earlier body."""
        sums = dict.fromkeys(sorted(pairs), 0.0)
        for key, total in zip(memoryview(self.keys).cast("q"), memoryview(self.totals).cast("f"), strict=True):
            if key in sums:
                sums[key] += total
        serials = self.serials.data
        return {(bisect_left(serials, key >> 32), bisect_left(serials, key & _LOW)): sums[key] for key in sums}

    def contact_events(self, type: str, pairs: set[int]) -> list[dict[str, Any]]:
        return [
            {"type": type, "body_a": self.names[a], "body_b": self.names[b], "impulse": impulse}
            for (a, b), impulse in (self.impulses(pairs).items() if pairs else ())
        ]


def _sleep_events(before: ContactSnapshot, after: ContactSnapshot) -> Iterator[dict[str, Any]]:
    earlier = before.asleep
    if before.instances is not after.instances:
        held = dict(zip(before.instances, earlier.tolist(), strict=True))
        earlier = np.array([held.get(instance, 0) for instance in after.instances])
    for number in np.flatnonzero(earlier != after.asleep).tolist():
        instance, type = after.instances[number], "sleep" if after.asleep[number] else "wake"
        yield {"type": type, "character" if isinstance(instance, CharacterInstance) else "body": instance.name}


def events_between(before: ContactSnapshot, after: ContactSnapshot) -> list[dict[str, Any]]:
    """In most frames nothing has changed, and comparing bytes is the quickest way to know."""
    events, repacked = [], before.instances is not after.instances
    if before.keys != after.keys:
        old, new = before.pairs(), after.pairs()
        events = before.contact_events("contact_end", old - new) + after.contact_events("contact_begin", new - old)
    if repacked or before.asleep.tobytes() != after.asleep.tobytes():
        events += _sleep_events(before, after)
    return events
