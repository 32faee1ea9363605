"""Packing a world again after things came or went, with every bit of the survivors' state kept."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.solver import cached_rows, lay_out_cache
from rigsim.world.packing.instances import Actor, Tie, Unit
from rigsim.world.packing.packed_world import Layout
from rigsim.world.packing.record_arrays import words

_TABLES = {
    "bodies": ("bodies",),
    "joints": ("joint_states", "workspaces", "drive_targets", "joint_aims"),
    "characters": ("clocks", "root_aims"),
    "rows": ("row_states",),
    "ends": ("end_states",),
}


def _one(row: int) -> slice:
    return slice(row, row + 1)


def _runs_of(w: Arrays, things: list[Unit | Tie]) -> Iterator[tuple[str, slice]]:
    for thing in things:
        if isinstance(thing, Tie):
            yield from (("joints", _one(thing.row)), ("rows", thing.rows), ("ends", thing.ends))
            continue
        first = int(w.clusters["first_shape"][thing.cluster])
        yield from (("bodies", thing.bodies), ("clusters", _one(thing.cluster)))
        yield "shapes", slice(first, first + len(thing.template.shapes))
        if isinstance(thing, Actor):
            yield from (("joints", thing.joints), ("characters", _one(thing.number)))


def _rows_of(w: Arrays, things: list[Unit | Tie]) -> dict[str, Array]:
    """Return, for each kind of table, the rows that some things have."""
    rows: dict[str, list[int]] = {kind: [] for kind in _TABLES} | {"clusters": [], "shapes": [0]}
    for kind, run in _runs_of(w, things):
        rows[kind] += range(run.start, run.stop)
    return {kind: np.array(found, np.int64) for kind, found in rows.items()}


def _carry_contacts(old: Arrays, new: Arrays, before: dict[str, Array], after: dict[str, Array]) -> None:
    shapes, clusters = np.full(len(old.shapes), -1), np.full(len(old.clusters), -1)
    shapes[before["shapes"]], clusters[before["clusters"]] = after["shapes"], after["clusters"]
    contacts, owners = old.cache[cached_rows(old)], np.repeat(clusters, old.clusters["cached"])
    for end in ("shape_a", "shape_b"):
        contacts[end] = shapes[contacts[end]]
    kept = (contacts["shape_a"] >= 0) & (contacts["shape_b"] >= 0)
    counts = np.bincount(owners[kept], minlength=len(new.clusters))
    lay_out_cache(new, np.maximum(new.clusters["last_cached"] - new.clusters["first_cached"], 2 * counts))
    new.clusters["cached"] = counts
    new.cache[cached_rows(new)] = contacts[kept]


def repack(layout: Layout) -> None:
    """Make new arrays for the layout's present units and ties. The survivors keep their order."""
    things: list[Unit | Tie] = [*layout.units.values(), *layout.ties.values()]
    old, survivors = layout.arrays, [thing for thing in things if thing.has_state]
    before = _rows_of(old, survivors)
    layout.pack()
    new, after = layout.arrays, _rows_of(layout.arrays, survivors)
    for kind, names in _TABLES.items():
        for name in names:
            words(new.held[name])[after[kind]] = words(old.held[name])[before[kind]]
    for field in ("still_frames", "asleep"):
        new.clusters[field][after["clusters"]] = old.clusters[field][before["clusters"]]
    _carry_contacts(old, new, before, after)
