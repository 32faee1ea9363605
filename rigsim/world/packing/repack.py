"""Packing a world again after things came or went, with every bit of the survivors' state kept."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rigsim.kernels.collision.contact_cache import cached_rows, fill_cache
from rigsim.kernels.collision.departures import renumber_contacts
from rigsim.kernels.data.array_field import Owner, Use
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.record_arrays import copy_rows
from rigsim.kernels.data.tables import GROUND
from rigsim.maths.arrays import Array
from rigsim.world.packing.instances import CharacterInstance, Instance, SceneJoint
from rigsim.world.packing.packed_world import PackedWorld


def _one(row: int) -> slice:
    return slice(row, row + 1)


def _runs_of(w: Arrays, things: list[Instance | SceneJoint]) -> Iterator[tuple[Owner, slice]]:
    for thing in things:
        if isinstance(thing, SceneJoint):
            yield from ((Owner.JOINT, _one(thing.row)), (Owner.ROW, thing.rows), (Owner.END, thing.ends))
            continue
        first = int(w.clusters["first_shape"][thing.cluster])
        yield from ((Owner.BODY, thing.bodies), (Owner.CLUSTER, _one(thing.cluster)))
        yield Owner.SHAPE, slice(first, first + len(thing.template.shapes))
        if isinstance(thing, CharacterInstance):
            yield from ((Owner.JOINT, thing.joints), (Owner.CHARACTER, _one(thing.number)))


def _rows_of(w: Arrays, things: list[Instance | SceneJoint]) -> dict[Owner, Array]:
    """Return the rows that some things have, in the arrays of each owner."""
    owners = (Owner.BODY, Owner.CLUSTER, Owner.CHARACTER, Owner.JOINT, Owner.ROW, Owner.END)
    rows: dict[Owner, list[int]] = {owner: [] for owner in owners} | {Owner.SHAPE: [GROUND]}
    for owner, run in _runs_of(w, things):
        rows[owner] += range(run.start, run.stop)
    return {owner: np.array(found, np.int64) for owner, found in rows.items()}


def repack(packed: PackedWorld) -> None:
    """Make new arrays for the present instances and joints. The survivors keep their order."""
    things: list[Instance | SceneJoint] = [*packed.instances.values(), *packed.scene_joints.values()]
    old, survivors = packed.arrays, [thing for thing in things if thing.has_state]
    before = _rows_of(old, survivors)
    packed.pack()
    new, after = packed.arrays, _rows_of(packed.arrays, survivors)
    shapes = np.full(len(old.shapes), -1, np.int64)
    shapes[before[Owner.SHAPE]] = after[Owner.SHAPE]
    renumber_contacts(old, shapes)
    for field in Arrays.used_as(Use.STATE):
        if field.owner is not Owner.CONTACT:
            copy_rows(field, old.held[field.name], before[field.owner], new.held[field.name], after[field.owner])
    fill_cache(new, new.clusters["cached"].copy(), old.cache[cached_rows(old)])
