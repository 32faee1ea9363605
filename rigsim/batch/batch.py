"""Many copies of one scene, stepped together, with their state and drive targets as arrays."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from rigsim.batch.multi_world import prefixed, unprefixed
from rigsim.batch.simulation import BatchSimulation
from rigsim.documents import bounds, scalars
from rigsim.documents.arguments import argument, thread_count
from rigsim.errors import UsageError
from rigsim.kernels.data.record_arrays import read_only
from rigsim.maths.arrays import Array
from rigsim.model import Scene
from rigsim.model.loading import scene_of
from rigsim.model.output_files import PathLike
from rigsim.world import NameMap, SlotMeasures, activity_of, checked_targets, measure_slots, missed

_MOST_COPIES = 60_000
"""Past this, the broad phase runs out of room to keep scenes apart, and slows down."""


def _by_copy(simulation: BatchSimulation, values: Array, rows: Array) -> Array:
    """Return each copy's rows of an array. Those of a copy that has failed are NaN."""
    taken = values[rows]
    taken[~simulation.is_running] = np.nan
    taken.flags.writeable = False
    return taken


class BatchCharacter:
    """One of the scene's characters, in every copy."""

    def __init__(self, simulation: BatchSimulation, name: str) -> None:
        characters = [
            simulation.state.packed.characters[prefixed(copy, name)] for copy in range(len(simulation.scenes))
        ]
        self._simulation, self._name, self._instances = simulation, name, characters
        self._numbers = np.array([character.number for character in characters])
        self._joints = np.add.outer(
            [character.first_joint for character in characters], np.arange(len(characters[0].rig.joints))
        )

    def __repr__(self) -> str:
        return f"<BatchCharacter {self._name}>"

    @property
    def targets(self) -> Array:
        """(copies, slots, 4): where each drive pulls now, as A's angular frame relative to B's."""
        return _by_copy(self._simulation, self._simulation.state.pulls(slice(None))["aim"], self._joints)

    @property
    def activity(self) -> Array:
        """(copies,) strings: what it is doing, as for a world's character. In a copy that has failed, `failed`."""
        names = [activity_of(self._simulation.state.arrays, instance) for instance in self._instances]
        return read_only(np.where(self._simulation.is_running, names, "failed"))

    @property
    def assist_force(self) -> Array:
        """(copies, 3) N: the force that helped its root, on average over the last frame."""
        return _by_copy(self._simulation, self._simulation.state.arrays.helps["force"], self._numbers)

    @property
    def assist_torque(self) -> Array:
        """(copies, 3) N·m: the torque that did."""
        return _by_copy(self._simulation, self._simulation.state.arrays.helps["torque"], self._numbers)

    def set_targets(self, rotations: ArrayLike, angular_velocities: ArrayLike | None = None) -> None:
        """As for a world's character, with shapes (copies, slots, 4) and (copies, slots, 3)."""
        turns, spins = checked_targets(rotations, angular_velocities, self._joints.shape)
        self._simulation.queue_targets(self._name, self._numbers, self._joints, turns, spins)

    def measure(self) -> SlotMeasures:
        """As for a world's character, with the copy as each array's first index."""
        every = measure_slots(self._simulation.state, slice(None))
        return SlotMeasures(*(_by_copy(self._simulation, values, self._joints) for values in every))


class Batch:
    """Copies of a scene that cannot touch. Each has, to the bit, the states that a `World` would.

    State arrays are read-only float32, shaped (copies, bodies, ...), in the order of `body_names`.
    """

    def __init__(self, scene: Scene | PathLike, copies: int, threads: int = 1) -> None:
        scene = scene_of(scene)
        bodies = len(scene.bodies) + sum(len(character.rig.bodies) for character in scene.characters.values())
        most = min(bounds.SCENE_BODIES // max(bodies, 1), _MOST_COPIES)
        copies = argument("copies", copies, lambda given: scalars.whole(given, 1, most))
        simulation = self._simulation = BatchSimulation(scene, copies, thread_count(threads))
        self._rows = np.array(simulation.body_rows)
        self._characters = NameMap("character", lambda: scene.characters, lambda n: BatchCharacter(simulation, n))

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} copies, each of {self._rows.shape[1]} bodies>"

    def __reduce__(self) -> str:
        raise UsageError("A Batch cannot be copied or pickled. Make a new one from its `scene`.")

    def step(self, frames: int = 1) -> None:
        """Advance every copy by whole frames. One that blows up stops, and is listed in `errors`."""
        for _ in range(argument("frames", frames, lambda given: scalars.whole(given, 0, bounds.FRAMES))):
            self._simulation.step()

    def reset(self, copies: ArrayLike | None = None) -> None:
        """Put copies back to frame 0 at once, timeline and all: those of these numbers, of a mask, or all."""
        self._simulation.reset(np.arange(len(self)) if copies is None else self._numbers(copies))

    def _numbers(self, copies: ArrayLike) -> Array:
        wanted = f"numbers from 0 to {len(self) - 1}, or a mask of {len(self)} booleans"
        try:
            given = np.atleast_1d(copies)
        except ValueError:
            raise UsageError(f"copies must be {wanted}.") from None
        if given.dtype == bool and given.shape == (len(self),):
            return np.flatnonzero(given)
        if given.ndim > 1 or (
            given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= len(self))
        ):
            raise UsageError(f"copies must be {wanted}.")
        return np.unique(given).astype(np.int64)

    @property
    def scene(self) -> Scene:
        return self._simulation.scenes[0]

    @property
    def frames(self) -> Array:
        """(copies,): the frames stepped since each began or was reset."""
        return read_only(self._simulation.state.frame - self._simulation.starts)

    @property
    def failed(self) -> Array:
        """(copies,) booleans: which have blown up. Their state is NaN until they are reset."""
        return read_only(~self._simulation.is_running)

    @property
    def substeps(self) -> Array:
        """(copies,): the most that any body of each took in the last frame."""
        simulation, counts = self._simulation, np.zeros(len(self), np.int64)
        np.maximum.at(counts, simulation.cluster_owners[1:], simulation.state.arrays.clusters["substeps"][1:])
        return read_only(counts)

    @property
    def misses(self) -> Array:
        """(copies,): how many of each one's stiff joints are outside the scene's tolerance."""
        simulation = self._simulation
        return read_only(np.bincount(simulation.joint_owners[missed(simulation.state.arrays)], minlength=len(self)))

    @property
    def errors(self) -> dict[int, str]:
        """Why each failed copy did, by its number."""
        return dict(self._simulation.errors)

    @property
    def characters(self) -> Mapping[str, BatchCharacter]:
        return self._characters

    @property
    def body_names(self) -> list[str]:
        return [unprefixed(self._simulation.state.packed.body_names[row]) for row in self._rows[0]]

    @property
    def positions(self) -> Array:
        """(copies, bodies, 3): the origins of the authored frames."""
        return _by_copy(self._simulation, self._simulation.state.authored(slice(None))["position"], self._rows)

    @property
    def rotations(self) -> Array:
        """(copies, bodies, 4): the orientations of the authored frames."""
        return _by_copy(self._simulation, self._simulation.state.authored(slice(None))["rotation"], self._rows)

    @property
    def velocities(self) -> Array:
        """(copies, bodies, 3): of the centres of mass, in world axes."""
        return _by_copy(self._simulation, self._simulation.state.arrays.bodies["velocity"], self._rows)

    @property
    def angular_velocities(self) -> Array:
        """(copies, bodies, 3): in world axes."""
        return _by_copy(self._simulation, self._simulation.state.arrays.bodies["spin"], self._rows)
