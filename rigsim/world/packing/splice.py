"""Adding and removing loose bodies without packing the rest again, so that a bullet costs little in a crowd.

A loose body is dynamic, and is part of no character, joint or `no_collide` pair. The arrays come out as `repack` would
make them, except for where each cluster's cached contacts lie. They change in place, so a reader keeps only copies.
"""

from __future__ import annotations

import numpy as np

from rigsim.kernels.collision.contact_cache import extend_cache
from rigsim.kernels.collision.departures import renumber_contacts
from rigsim.kernels.collision.narrow_phase import own_shapes_mask
from rigsim.kernels.data.array_field import Owner, Use
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.record_arrays import runs, words
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.kernels.data.tuning import USUAL_SUBSTEPS
from rigsim.maths.arrays import Array
from rigsim.world.packing.instances import Instance
from rigsim.world.packing.packed_world import PackedWorld, first_room

_OWN_REFERENCES = {Owner.BODY: "shapes.body", Owner.CLUSTER: "body_topology.cluster"}
_OTHER_REFERENCES = {
    Owner.BODY: "joint_ends.body_a joint_ends.body_b more_bodies excluded playbacks.root figures.chest "
    "joint_figures.child joint_figures.parent members.part members.next",
    Owner.SHAPE: "scenery.shape_row",
    Owner.CLUSTER: "playbacks.cluster",
}
"""The columns that hold rows of each owner, apart from the contact cache's. Only the first can name a loose body."""
_FIELDS = {owner: [field for field in Arrays.fields.values() if field.owner is owner] for owner in _OTHER_REFERENCES}


def _are_loose(packed: PackedWorld, instances: list[Instance]) -> bool:
    if any(each.template.rig or each.template.motion != DYNAMIC or each.name in packed.joints_on for each in instances):
        return False
    first, last = (packed.arrays.body_topology[f"{end}_excluded"] for end in ("first", "last"))
    return all(first[each.first_body] == last[each.first_body] for each in instances if each.has_state)


def _can_splice(packed: PackedWorld, moving: list[Instance]) -> bool:
    return (
        list(packed.scene_joints.values()) == packed.packed_joints
        and _are_loose(packed, moving)
        and (not any(instance.template.faceted for instance in moving) or packed.has_same_surfaces())
    )


def _resize(w: Arrays, owner: Owner, kept: Array, more: int) -> None:
    """Keep some rows of an owner's arrays, and add blank ones."""
    same = len(kept) if kept.all() else int(kept.argmin())
    moved = same + kept[same:].nonzero()[0]
    for field in _FIELDS[owner]:
        if len(w.held.get(field.name, ())):
            w.resize(field.name, same + len(moved) + more, same, moved[:0] if field.use is Use.SCRATCH else moved)


def _renumber(w: Arrays, references: dict[Owner, str], changes: dict[Owner, tuple[Array, int]]) -> None:
    for owner, columns in references.items():
        numbers = np.cumsum(changes[owner][0], dtype=np.int32) - 1
        for name, _, column in (reference.partition(".") for reference in columns.split()):
            if name in w.held:
                rows = w.held[name][column] if column else w.held[name]
                rows[:] = numbers.take(rows)


def _rename(packed: PackedWorld, leaving: list[Instance], first: int) -> None:
    """Follow the move of the clusters from `first` on."""
    row = packed.packed_instances[first - 1].bodies.stop
    instances, names = list(packed.instances.values()), packed.body_names[:row]
    for instance in leaving:
        del packed.body_rows[instance.name]
    for number, instance in enumerate(instances[first:], first):
        old = packed.body_names[instance.bodies] if instance.has_state else instance.body_names
        instance.cluster, instance.first_body = number, len(names)
        names += old
    packed.body_rows.update(zip(names[row:], range(row, len(names)), strict=True))
    packed.packed_instances, packed.body_names = instances, names


def _write(w: Arrays, instance: Instance, first_shape: int) -> None:
    template, row = instance.template, instance.first_body
    words(w.bodies)[row], words(w.masses)[row] = words(template.start(instance.definition)), words(template.masses)
    w.serials[row], instance.has_state = instance.first_serial, True
    w.body_topology[row] = instance.cluster, len(w.excluded), len(w.excluded)
    own = w.shapes[first_shape : first_shape + len(template.shapes)]
    words(own)[:] = words(template.shapes)
    own["body"], w.self_collision_mask[row] = row, own_shapes_mask(len(own))


def splice(packed: PackedWorld, leaving: list[Instance]) -> bool:
    """Bring the arrays into line if only loose bodies came and went, and say whether that was so."""
    w, joining = packed.arrays, [instance for instance in packed.instances.values() if not instance.has_state]
    if not _can_splice(packed, leaving + joining):
        return False
    stays = np.ones(len(w.clusters), bool)
    stays[[instance.cluster for instance in leaving]] = False
    bodies, shapes = (w.clusters[f"last_{run}"] - w.clusters[f"first_{run}"] for run in ("body", "shape"))
    new_shapes = np.array([len(instance.template.shapes) for instance in joining], np.int64)
    changes = {
        Owner.BODY: (stays.repeat(bodies), len(joining)),
        Owner.SHAPE: (np.concatenate([[True], stays.repeat(shapes)]), int(new_shapes.sum())),
        Owner.CLUSTER: (stays, len(joining)),
    }
    first = leaving[0].cluster if leaving else len(stays)
    if leaving:
        kept_shapes = changes[Owner.SHAPE][0]
        renumber_contacts(w, np.where(kept_shapes, kept_shapes.cumsum() - 1, -1))
    if shifted := [each for each in packed.packed_instances[first:] if packed.instances.get(each.name) is each]:
        if not _are_loose(packed, shifted):
            _renumber(w, _OTHER_REFERENCES, changes)
        _renumber(w, _OWN_REFERENCES, changes)
    for owner, (kept, more) in changes.items():
        _resize(w, owner, kept, more)
    _rename(packed, leaving, first)
    runs(w.clusters, "body", np.concatenate([bodies[stays], np.ones(len(joining))]))
    runs(w.clusters, "shape", np.concatenate([shapes[stays], new_shapes]), first=1)
    new = w.clusters[len(w.clusters) - len(joining) :]
    new["motion"], new["next_substeps"] = DYNAMIC, USUAL_SUBSTEPS
    new["first_joint"] = new["last_joint"] = len(w.joint_order)
    extend_cache(w, first_room(new_shapes))
    for instance, first_shape in zip(joining, new["first_shape"].tolist(), strict=True):
        _write(w, instance, first_shape)
    if any(instance.template.faceted for instance in joining):
        packed.pack_surfaces()
    packed.find_restitution()
    return True
