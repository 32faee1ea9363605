"""The inside of a `Batch`: copies of one scene that can be given targets, and put back to their start."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rigsim.batch.multi_world import MultiWorld, prefixed
from rigsim.kernels.data.array_field import Owner, Use
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.record_arrays import copied, copy_rows, words
from rigsim.maths.arrays import Array
from rigsim.model import Scene


class _Targets(NamedTuple):
    """What waits for the next step. Each array has a row for each copy."""

    wanted: Array
    characters: Array
    joints: Array
    rotations: Array
    spins: Array


class BatchSimulation(MultiWorld):
    def __init__(self, scene: Scene, copies: int, threads: int) -> None:
        super().__init__([scene] * copies, threads)
        w, self._targets = self.state.arrays, dict[str, _Targets]()

        def of_joints(run: str) -> Array:
            return np.repeat(self.joint_owners, w.joint_ends[f"last_{run}"] - w.joint_ends[f"first_{run}"])

        self._copy_of_row = {
            Owner.BODY: self.body_owners,
            Owner.CLUSTER: self.cluster_owners,
            Owner.CHARACTER: self.cluster_owners[w.playbacks["cluster"]],
            Owner.JOINT: self.joint_owners,
            Owner.ROW: of_joints("row"),
            Owner.END: of_joints("end"),
            Owner.PARAMETER: of_joints("parameter"),
        }
        changing = [field for field in Arrays.used_as(Use.STATE, Use.SETTINGS) if field.owner is not Owner.CONTACT]
        self._first = {field: copied(w.held[field.name]) for field in changing}
        """Whatever a step or a timeline can change, as it began. No contacts were cached then."""

    def queue_targets(self, name: str, characters: Array, joints: Array, rotations: Array, spins: Array) -> None:
        self._targets[name] = _Targets(np.ones(len(characters), bool), characters, joints, rotations, spins)

    def begin_step(self) -> None:
        """As in a world, what Python gave comes after the timeline."""
        super().begin_step()
        while self._targets:
            wanted, *given = self._targets.popitem()[1]
            characters, joints, rotations, spins = (part[wanted & self.is_running] for part in given)
            self.state.aim_drives(characters, joints.ravel(), rotations.reshape(-1, 4), spins.reshape(-1, 3))

    def reset(self, copies: Array) -> None:
        w, mask = self.state.arrays, self.chosen(copies)
        joints, clusters = mask[self.joint_owners], mask[self.cluster_owners]
        ends = words(w.joint_ends)[joints]
        rows = {owner: np.flatnonzero(mask[copy_of_row]) for owner, copy_of_row in self._copy_of_row.items()}
        for field, first in self._first.items():
            copy_rows(field, first, rows[field.owner], w.held[field.name], rows[field.owner])
        w.clusters["motion"][clusters] = self._first[Arrays.clusters]["motion"][clusters]  # which `freeze` changes
        if not self.is_running[copies].all() or (ends != words(w.joint_ends)[joints]).any():
            self.state.reconnect()
        for copy in copies.tolist():
            self._reset_definitions(copy)
            self.restart(copy)
        for waiting in self._targets.values():
            waiting.wanted[copies] = False
        self.state.find_animated()

    def _reset_definitions(self, copy: int) -> None:
        packed, scene = self.state.packed, self.scenes[copy]
        characters = [packed.characters[prefixed(copy, name)] for name in scene.characters]
        scene_joints = [packed.scene_joints[prefixed(copy, name)] for name in scene.joints]
        for character in characters:
            before, character.control = character.control, packed.first_control(character.name, character.definition)
            if before.broken or before.overrides != character.control.overrides:
                self.state.invalidate_breaker()
        for joint in scene_joints:
            if joint.broken or joint.definition is not self.state.scene.joints[joint.name]:
                joint.definition, joint.broken = self.state.scene.joints[joint.name], False
                self.state.invalidate_breaker()
        for windows in (*(character.windows for character in characters), *(joint.windows for joint in scene_joints)):
            for history in windows.values():
                history[:] = 0
