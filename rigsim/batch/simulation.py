"""The inside of a `Batch`: copies of one scene that can be given targets, and put back to their start."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rigsim.batch.multi_world import Copies, prefixed
from rigsim.kernels.lanes.core import Array
from rigsim.model import Scene
from rigsim.world.commands.characters import aim_drives
from rigsim.world.packing.record_arrays import words

_CLUSTER_STATE = ("motion", "cached", "still_frames", "asleep")


class _Targets(NamedTuple):
    """What waits for the next step. Each array has a row for each copy."""

    wanted: Array
    characters: Array
    joints: Array
    rotations: Array
    spins: Array


class BatchSimulation(Copies):
    def __init__(self, scene: Scene, copies: int, threads: int) -> None:
        super().__init__([scene] * copies, threads)
        w, self._targets = self.arrays, dict[str, _Targets]()

        def of_ties(run: str) -> Array:
            return np.repeat(self.joint_owners, w.joint_ends[f"last_{run}"] - w.joint_ends[f"first_{run}"])

        owners = {
            ("bodies", "masses"): self.body_owners,
            ("joint_settings", "joint_ends", "joint_states"): self.joint_owners,
            ("workspaces", "drive_targets", "joint_aims"): self.joint_owners,
            ("playbacks", "clocks", "root_aims"): self.cluster_owners[w.playbacks["cluster"]],
            ("row_settings", "row_states"): of_ties("row"),
            ("end_settings", "end_states"): of_ties("end"),
            ("link_parameters",): of_ties("parameter"),
        }
        self._tables = [(rows, {name: self._words(name).copy() for name in names}) for names, rows in owners.items()]
        """Whatever a step or a timeline can change, as it began, with each row's copy."""
        self._first_clusters = w.clusters.copy()

    def _words(self, name: str) -> Array:
        table = self.arrays.held[name]
        return words(table) if table.dtype.names else table

    def queue_targets(self, name: str, characters: Array, joints: Array, rotations: Array, spins: Array) -> None:
        self._targets[name] = _Targets(np.ones(len(characters), bool), characters, joints, rotations, spins)

    def begin_step(self) -> None:
        """As in a world, what Python gave comes after the timeline."""
        super().begin_step()
        while self._targets:
            wanted, *given = self._targets.popitem()[1]
            characters, joints, rotations, spins = (part[wanted & self.is_running] for part in given)
            aim_drives(self, characters, joints.ravel(), rotations.reshape(-1, 4), spins.reshape(-1, 3))

    def reset(self, copies: Array) -> None:
        w, mask = self.arrays, self.chosen(copies)
        joints, clusters = mask[self.joint_owners], mask[self.cluster_owners]
        ends = self._words("joint_ends")[joints]
        for owners, tables in self._tables:
            rows = np.flatnonzero(mask[owners])
            for name, first in tables.items():
                self._words(name)[rows] = first[rows]
        for field in _CLUSTER_STATE:
            w.clusters[field][clusters] = self._first_clusters[field][clusters]
        if not self.is_running[copies].all() or (ends != self._words("joint_ends")[joints]).any():
            self.reconnect()
        for copy in copies.tolist():
            self._reset_definitions(copy)
            self.restart(copy)
        for waiting in self._targets.values():
            waiting.wanted[copies] = False
        self.animating = bool(w.clocks["busy"].any())

    def _reset_definitions(self, copy: int) -> None:
        layout, scene = self.layout, self.scenes[copy]
        actors = [layout.characters[prefixed(copy, name)] for name in scene.characters]
        ties = [layout.ties[prefixed(copy, name)] for name in scene.joints]
        for actor in actors:
            before, actor.conduct = actor.conduct, layout.first_conduct(actor.name, actor.definition)
            if before.broken or before.overrides != actor.conduct.overrides:
                self.rate_again()
        for tie in ties:
            if tie.broken or tie.definition is not self.scene.joints[tie.name]:
                tie.definition, tie.broken = self.scene.joints[tie.name], False
                self.rate_again()
        for windows in (*(actor.windows for actor in actors), *(tie.windows for tie in ties)):
            for history in windows.values():
                history[:] = 0
