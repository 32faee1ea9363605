"""Driving the kernels from Python: loading those that a world uses, scratch space, and threads."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

import numpy as np

from rigsim.kernels import step
from rigsim.kernels.collision.contact_cache import lay_out_cache
from rigsim.kernels.collision.faceted.scratch import give_faceted_scratch
from rigsim.kernels.collision.pair_functions import load_pair_functions
from rigsim.kernels.constraints.assist import Assisting
from rigsim.kernels.constraints.contacts import faceted
from rigsim.kernels.constraints.contacts import manifolds as contacts
from rigsim.kernels.constraints.general_joint.phases import Pinned, Sliding
from rigsim.kernels.data.array_field import Owner
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import ASSIST_KIND, RISING
from rigsim.kernels.data.tables import INDEX_ROWS, IS_CONTACT, MEASURES_ITSELF, POOL_ROWS, SHAPE_TYPES
from rigsim.kernels.data.tuning import GROUP_BODIES
from rigsim.kernels.dynamics import constraint
from rigsim.kernels.dynamics.colouring import COLOURS
from rigsim.kernels.dynamics.constraint import Kind
from rigsim.kernels.islands import plan_frame
from rigsim.kernels.jit.loader import runner
from rigsim.kernels.lanes.core import WIDTH
from rigsim.kernels.paces import PACES_PER_COUNT
from rigsim.kernels.reflexes.feeling import feel
from rigsim.kernels.reflexes.loading import HELPED, load_behaviours
from rigsim.kernels.reflexes.react import react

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


@cache
def _thread_pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Return a shared pool. A forked process has no threads, so it gets its own."""
    return ThreadPoolExecutor(threads, "rigsim")


def number_of_kind(w: Arrays, kind: Kind) -> int:
    """Return a kind's row of `kinds`. `Solver.load_kernels` fills it."""
    if kind not in w.more_kinds:
        w.more_kinds.append(kind)
    return len(KINDS) + w.more_kinds.index(kind)


class Solver:
    """Steps a packed world. The caller fills the model and state in `arrays`; the rest is made here."""

    def __init__(self, arrays: Arrays, threads: int) -> None:
        w = self.arrays = arrays
        clusters = len(w.clusters)
        w.allocate(kinds=len(KINDS), pair_functions=SHAPE_TYPES, blank_contact=1, blank_errors=1, path_test=1)
        w.allocate(sweep=clusters, pairs=4 * clusters, groups=clusters, obstacles=clusters)
        w.allocate(attempts=clusters, errors=clusters, joint_errors=len(w.joint_ends))
        w.allocate(open_groups=PACES_PER_COUNT * (max(w.options[0].substeps, w.options[0].max_substeps) + 1))
        w.allocate(body_bounds=len(w.bodies), authored=len(w.bodies), joint_reports=len(w.joint_ends))
        w.sweep[:] = np.arange(clusters)
        self._has_surfaces, self._reflexes = "surfaces" in w.held, 0
        self._workers = [w] + [Arrays() for _ in range(threads - 1)]
        self._group_bodies = min(GROUP_BODIES, -(-len(w.bodies) // threads) - 1) if threads > 1 else GROUP_BODIES
        for worker in self._workers:
            self._give_scratch(worker)
        self._plan, self._step = runner(plan_frame), runner(step.step_groups)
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
        self.share()

    def load_reflexes(self, has: int) -> None:
        """Make ready for a character that has these bits of `FIGURE.has`."""
        w = self.arrays
        if not has & ~self._reflexes:
            return
        if not self._reflexes:
            w.allocate(drives=len(w.drives), springs=len(w.clusters), touches=len(w.figures), senses=1)
            w.allocate(behaviours=RISING + 1)
            self._react, self._feel = runner(react), runner(feel)
        self._reflexes |= has
        load_behaviours(w, has)
        if has & HELPED:
            w.behaviours[ASSIST_KIND] = number_of_kind(w, _ASSISTING)
        self.load_kernels()

    def react(self) -> bool:
        """Run the reflexes, between animation and `step`, and say whether any has an event."""
        return bool(self._reflexes) and self._react(self.arrays, 0, len(self.arrays.figures)) > 0

    def share(self) -> None:
        """Show every worker the shared arrays, after one was replaced."""
        for worker in self._workers[1:]:
            for name, array in self.arrays.held.items():
                if Arrays.fields[name].owner is not Owner.WORKER:
                    setattr(worker, name, array)

    def _give_scratch(self, worker: Arrays) -> None:
        """Scratch is sized for the whole world as one island. Pages that are never touched cost no memory."""
        w = self.arrays
        bodies, clusters = len(w.bodies) + WIDTH, len(w.clusters)
        shapes = len(w.shapes) + WIDTH * (clusters + 1)
        worker.allocate(counts=1, nowhere=1, pending_pairs=4, speculative_distance=1, polygon=32, pool=4096)
        worker.allocate(cluster_rows=clusters, group_clusters=clusters)
        worker.allocate(solver_bodies=bodies, motions=bodies, poses=bodies, inertias=bodies, colours=bodies)
        constants = w.constants
        worker.allocate(travels=bodies, constants=len(constants))
        worker.constants[:] = constants
        worker.allocate(world_shapes=shapes, shape_bounds=shapes, first_cached=len(w.shapes))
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
        if outcome == step.MORE_CONTACTS:
            self._make_room(worker, 2 * len(worker.contacts))
        elif outcome == step.MORE_POOL:
            worker.allocate(pool=2 * int(worker.counts[0].pool))
        elif outcome == step.MORE_CACHE:
            clusters = self.arrays.clusters
            room = clusters["last_cached"] - clusters["first_cached"]
            lay_out_cache(
                self.arrays,
                np.where(clusters["wanted"] > room * 3 // 4, 2 * np.maximum(clusters["wanted"], room), room),
            )
            self.share()

    def step(self) -> bool:
        """Advance one frame, and return whether every body is still finite."""
        w, workers = self.arrays, self._workers
        while (groups := self._plan(w, self._group_bodies, 0)) < 0:
            w.allocate(pairs=2 * len(w.pairs))
            self.share()
        if len(workers) > 1 and groups > 1:
            self._step_in_threads(min(len(workers), groups))
        while groups and (outcome := self._step(w, 0, -groups)) > step.NOT_FINITE:
            self._grow(w, outcome)
        if self._reflexes:
            self._feel(w, 0, 0)
        return not groups or outcome == step.DONE

    def _step_in_threads(self, count: int) -> None:
        pool, workers = _thread_pool(len(self._workers) - 1, os.getpid()), self._workers
        while True:
            futures = [pool.submit(self._step, workers[index], index, count) for index in range(1, count)]
            try:
                outcomes = [self._step(workers[0], 0, count)]
            finally:
                wait(futures)
            outcomes += [future.result() for future in futures]
            if max(outcomes) <= step.NOT_FINITE:
                return
            for worker, outcome in zip(workers, outcomes, strict=False):
                self._grow(worker, outcome)
