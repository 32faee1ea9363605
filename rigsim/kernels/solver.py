"""Driving the kernels from Python: loading those that a world uses, scratch space, and threads."""

from __future__ import annotations

from functools import reduce
from operator import gt, or_

import numpy as np

from rigsim.kernels import step
from rigsim.kernels.collision.broad_phase import bound_clusters
from rigsim.kernels.collision.contact_cache import lay_out_cache
from rigsim.kernels.collision.departures import load_departures
from rigsim.kernels.collision.faceted.scratch import give_faceted_scratch
from rigsim.kernels.collision.pair_functions import load_pair_functions
from rigsim.kernels.constraints.assist import Assisting
from rigsim.kernels.constraints.contacts import faceted
from rigsim.kernels.constraints.contacts import manifolds as contacts
from rigsim.kernels.constraints.general_joint.phases import Pinned, Sliding
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.record_arrays import words
from rigsim.kernels.data.reflexes import ASSIST_KIND, RISING
from rigsim.kernels.data.tables import (
    HULL,
    INDEX_ROWS,
    IS_CONTACT,
    MEASURES_ITSELF,
    POOL_ROWS,
    SHAPE_TYPES,
    Options,
)
from rigsim.kernels.data.tuning import GROUP_BODIES
from rigsim.kernels.dynamics import constraint
from rigsim.kernels.dynamics.colouring import COLOURS
from rigsim.kernels.dynamics.constraint import Kind
from rigsim.kernels.islands import plan_frame
from rigsim.kernels.jit.decorators import Entry
from rigsim.kernels.jit.loader import is_compiled, runner
from rigsim.kernels.lanes.core import WIDTH
from rigsim.kernels.paces import PACES_PER_COUNT
from rigsim.kernels.reflexes.feeling import add_up_touches, feel
from rigsim.kernels.reflexes.loading import HELPED, load_behaviours
from rigsim.kernels.reflexes.react import react
from rigsim.kernels.threads.crew import run_shared

KINDS: dict[int, Kind] = {
    constraint.PINNED: Pinned(),
    constraint.SLIDING: Sliding(),
    constraint.FLOOR: contacts.Floor(),
    constraint.CAPSULES: contacts.Capsules(),
    constraint.BALL_BOX: contacts.BallBox(),
    constraint.BOX_EDGE: contacts.BoxEdge(),
    constraint.BOX_FACE: contacts.BoxFace(),
    constraint.MESH_FACE: faceted.MeshFace(is_fixed=False),
    constraint.MESH_EDGE: faceted.MeshEdge(is_fixed=False),
    constraint.MESH_POINT: faceted.MeshPoint(is_fixed=False),
    constraint.MESH_FACE + constraint.FIXED: faceted.MeshFace(is_fixed=True),
    constraint.MESH_EDGE + constraint.FIXED: faceted.MeshEdge(is_fixed=True),
    constraint.MESH_POINT + constraint.FIXED: faceted.MeshPoint(is_fixed=True),
}
_ASSISTING = Assisting()
_PAIRS = "swept_pairs", "pairs"
_CHUNKS_EACH, _LEAST_CHUNK = 4, 4
_THREADS, _GROUPS = Options.threads.start, Options.groups.start


def number_of_kind(w: Arrays, kind: Kind) -> int:
    """Return a kind's row of `kinds`. `Solver.load_kernels` fills it."""
    if kind not in w.more_kinds:
        w.more_kinds.append(kind)
    return len(KINDS) + w.more_kinds.index(kind)


def _give_rows(worker: Arrays, bodies: int, shapes: int, clusters: int) -> None:
    """Scratch is sized for the whole world as one island. Pages that are never touched cost no memory."""
    worker.allocate(counts=1, cluster_rows=clusters, group_clusters=clusters, first_cached=shapes)
    of_bodies = "solver_bodies", "motions", "poses", "inertias", "colours", "travels"
    worker.allocate(**dict.fromkeys(of_bodies, bodies + WIDTH))
    worker.allocate(**dict.fromkeys(("world_shapes", "shape_bounds"), shapes + WIDTH * (clusters + 1)))


class Solver:
    """Steps a packed world. The caller fills the model and state in `arrays`; the rest is made here."""

    def __init__(self, arrays: Arrays, threads: int) -> None:
        w = self.arrays = arrays
        w.allocate(kinds=len(KINDS), pair_functions=SHAPE_TYPES, blank_contact=1, blank_errors=1, path_test=1)
        w.allocate(attempts=len(w.clusters), errors=len(w.clusters), **dict.fromkeys(_PAIRS, 4 * len(w.clusters)))
        w.allocate(open_groups=PACES_PER_COUNT * (max(w.options[0].substeps, w.options[0].max_substeps) + 1))
        w.allocate(body_bounds=len(w.bodies), authored=len(w.bodies))
        w.allocate(joint_errors=len(w.joint_ends), joint_reports=len(w.joint_ends))
        self._has_surfaces, self._reflexes = "surfaces" in w.held, 0
        self._room: tuple[int, ...] = (0, 0, 0)
        self._needs: object = None
        self._options = words(w.options)[0].data  # NumPy would take a tenth of a lone ragdoll's frame to read these.
        w.lead([Arrays() for _ in range(threads - 1 if is_compiled() else 0)])
        self._workers, self._busy = [w, *w.followers], [w]
        for worker in self._workers:
            self._give_scratch(worker)
        self._plan, self._step = runner(plan_frame), runner(step.step_groups)
        load_departures()
        self.follow_bodies()

    def follow_bodies(self) -> None:
        """Make ready for the present bodies, once the arrays that have a row for each body or cluster do."""
        w, threads = self.arrays, len(self._workers)
        w.sweep = np.arange(len(w.clusters), dtype=np.int64)
        self._group_bodies = min(GROUP_BODIES, -(-len(w.bodies) // threads) - 1) if threads > 1 else GROUP_BODIES
        sizes = len(w.bodies), len(w.shapes), len(w.clusters)
        if any(map(gt, sizes, self._room)):
            self._room = tuple(size + size // 4 for size in sizes)
            w.allocate(**dict.fromkeys(("sweep_bounds", "groups", "group_order", "obstacles"), self._room[2] + WIDTH))
            for worker in self._workers:
                _give_rows(worker, *self._room)
        types = np.bincount(w.shapes["type"], minlength=SHAPE_TYPES).tolist()
        needs = [min(count, 2) for count in types[:HULL]], types[HULL:], w.options[0].has_restitution
        if needs != self._needs:  # Only those decide which kernels a loose body calls for.
            self._needs = needs
            self.load_kernels()

    def load_kernels(self) -> None:
        """Load the kernels that the model now calls for, and no others."""
        w, kinds = self.arrays, [*KINDS.values(), *self.arrays.more_kinds]
        if len(kinds) > len(w.kinds):
            w.allocate(kinds=len(kinds))
            for worker in self._workers:
                self._make_room(worker, len(worker.contacts))
        for row, kind in zip(w.kinds, kinds, strict=True):
            row[POOL_ROWS], row[INDEX_ROWS] = kind.words, 1 + 2 * kind.bodies
            row[IS_CONTACT], row[MEASURES_ITSELF] = kind.is_contact, kind.measures_itself
        assisting = [kinds.index(_ASSISTING)] if _ASSISTING in kinds else []
        for number in load_pair_functions(w) + np.unique(w.joint_ends["kind"]).tolist() + assisting:
            if number >= 0:
                addresses = kinds[number].addresses(w.options[0])
                w.kinds[number, : len(addresses)] = addresses

    def load_reflexes(self, has: int) -> None:
        """Make ready for a character that has these bits of `FIGURE.has`."""
        w = self.arrays
        if not has & ~self._reflexes:
            return
        if not self._reflexes:
            w.allocate(drives=len(w.drives), springs=len(w.clusters), touches=len(w.figures))
            w.allocate(behaviours=RISING + 1)
        self._reflexes |= has
        load_behaviours(w, has)
        if has & HELPED:
            w.behaviours[ASSIST_KIND] = number_of_kind(w, _ASSISTING)
        self.load_kernels()

    def react(self) -> bool:
        """Run the reflexes, between animation and `step`, and say whether any has an event."""
        return bool(self._reflexes) and self.run(react, len(self.arrays.figures)) > 0

    def _give_scratch(self, worker: Arrays) -> None:
        w, constants = self.arrays, self.arrays.constants
        worker.allocate(senses=1, nowhere=1, pending_pairs=4, speculative_distance=1, polygon=32, pool=4096)
        worker.allocate(constants=len(constants))
        worker.constants[:] = constants
        if self._has_surfaces:
            give_faceted_scratch(worker, w.surfaces)
        self._make_room(worker, 256)

    def _make_room(self, worker: Arrays, contacts: int) -> None:
        constraints = contacts + len(self.arrays.joint_ends) + len(self.arrays.figures)
        worker.allocate(
            contacts=contacts,
            contact_errors=contacts,
            constraints=constraints,
            batches=constraints,
            indices=5 * constraints + 2 * len(self.arrays.more_bodies),
        )
        worker.allocate(buckets=(COLOURS + constraints) * len(self.arrays.kinds))
        if self._has_surfaces:
            worker.allocate(face_contacts=contacts, edge_contacts=contacts, point_contacts=contacts)

    def _grow(self, worker: Arrays, outcome: int) -> None:
        if outcome & step.MORE_CONTACTS:
            self._make_room(worker, 2 * len(worker.contacts))
        if outcome & step.MORE_POOL:
            worker.allocate(pool=2 * max(int(worker.counts[0].pool), len(worker.pool)))
        if outcome & step.MORE_CACHE:
            clusters = self.arrays.clusters
            room = clusters["last_cached"] - clusters["first_cached"]
            lay_out_cache(
                self.arrays,
                np.where(clusters["wanted"] > room * 3 // 4, 2 * np.maximum(clusters["wanted"], room), room),
            )

    def run(self, entry: Entry, count: int) -> int:
        """Call an entry on a range of characters or clusters, in the threads that the last frame kept busy."""
        chunk = max(count // (_CHUNKS_EACH * len(self._busy)), _LEAST_CHUNK)
        if len(self._busy) == 1 or count <= chunk:
            return runner(entry)(self.arrays, 0, count) if count else 0
        return reduce(or_, run_shared(entry, self._busy, count, chunk))

    def step(self) -> bool:
        """Advance one frame, and return whether every body is still finite."""
        w, first = self.arrays, 0
        if self._options[_THREADS] > 1:
            self.run(bound_clusters, len(w.clusters))
        while (groups := self._plan(w, self._group_bodies, len(self._workers))) < 0:
            w.allocate(**dict.fromkeys(_PAIRS, 2 * len(w.pairs)))
        if len(self._workers) > 1:
            first = self._step_shared()
        while groups and (outcome := self._step(w, first, groups)) > step.NOT_FINITE:
            self._grow(w, outcome)
        if self._reflexes:
            runner(add_up_touches)(w, 0, 0)
            self.run(feel, len(w.figures))
        return not groups or outcome == step.DONE

    def _step_shared(self) -> int:
        """Step the dynamic groups, if they are work for several threads, and return how many were stepped."""
        self._busy, groups = self._workers[: self._options[_THREADS]], self._options[_GROUPS]
        if len(self._busy) == 1:
            return 0
        while max(outcomes := run_shared(step.step_groups, self._busy, groups, 1)) > step.NOT_FINITE:
            for worker, outcome in zip(self._busy, outcomes, strict=True):
                self._grow(worker, outcome)
        return groups
