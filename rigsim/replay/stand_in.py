"""A world whose bodies are made to stand as outside frames say."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from rigsim.kernels.data.record_arrays import copied, words
from rigsim.kernels.data.tables import MEASURES_ITSELF, STATIC
from rigsim.maths.arrays import Array
from rigsim.model import Scene
from rigsim.replay.outside_frames import OutsideFrames, blended, rates_of_change
from rigsim.world import MassFrames, Simulation, WorldState, mass_frames, place_bodies, posed, present_frames


class StandIn:
    """The scene's timeline runs as usual. Bodies that the frames lack are simulated freely."""

    def __init__(self, given: OutsideFrames, scene: Scene, first: int) -> None:
        self._simulation, self._given = Simulation(scene, 1), given
        self.state = state = self._simulation.state
        self.rows = np.array([state.packed.row_of(name) for name in given.body_names])
        self._samples, seconds = (
            mass_frames(state, self.rows, given.positions, given.rotations),
            given.frames / scene.rate,
        )
        self._speeds = [
            rates_of_change(values, seconds) if stated is None else stated
            for stated, values in zip((given.velocities, given.spins), self._samples, strict=True)
        ]
        self._widening: Array
        while state.frame < first:  # so that its clips and reflexes get as far
            if state.frame >= given.frames[0]:
                self.restart()
            self._simulation.step()
        self.restart()

    def _is_given(self) -> Array:
        """Say which bodies are where the frames say, or do not move."""
        w = self.state.arrays
        is_static = w.clusters["motion"][w.body_topology["cluster"]] == STATIC
        return np.asarray(is_static | np.isin(np.arange(len(w.bodies)), self.rows))

    def free(self) -> list[str]:
        """Return the characters and moving bodies that the frames lack."""
        is_given = self._is_given()
        return [name for name, each in self.state.packed.instances.items() if not is_given[each.first_body]]

    def measured(self) -> Array:
        """Say which joints the frames decide. Those that are built from rows are measured only by a step."""
        ends, is_given = self.state.arrays.joint_ends, self._is_given()
        is_general = (ends["kind"] >= 0) & (self.state.arrays.kinds[ends["kind"], MEASURES_ITSELF] == 0)
        return np.asarray(is_general & is_given[ends["body_a"]] & is_given[ends["body_b"]])

    def _with(self, own: MassFrames) -> MassFrames:
        centres, turns = present_frames(self.state)
        centres[self.rows], turns[self.rows] = own
        return MassFrames(centres, turns)

    def _at(self, frame: int) -> MassFrames:
        return MassFrames(*(blended(part, *self._given.around(frame)) for part in self._samples))

    def _overshoot(self, frame: int) -> Array:
        """Return (2, joints, 3): the rad by which the frames pass the lower and the upper limits about X, Y and Z."""
        with posed(self.state, self._with(self._at(frame))):
            reports = self.state.reports(slice(None))
            rooms = np.column_stack([reports["twist_room"], reports["swing_room"], reports["swing_room"]])
            own = self.state.arrays.joint_settings
            angles = [reports["twist"], reports["swing_y"] - own["centre_y"], reports["swing_z"] - own["centre_z"]]
        middles = (own["angular_min"] + own["angular_max"]) / 2
        middles[own["is_hinge"] == 0, 1:] = 0  # A cone's two sides meet at its centre.
        is_high = np.column_stack(angles) > middles
        return np.asarray(np.maximum(-rooms, 0) * self.measured()[:, None] * [~is_high, is_high])

    def run(self, last: int, length: int, begin: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Yield after each step up to a frame. Before every `length` steps, restart and call `begin`."""
        for count in range(last - self.state.frame):
            if count % length == 0:
                self.restart()
                begin()
            self._step()
            yield

    def _step(self) -> None:
        """Advance with limits as wide as the frames need. The audit tells of those, and closing them would jolt."""
        self._widening = np.maximum(self._widening, self._overshoot(self.state.frame + 1))
        settings = self.state.arrays.joint_settings
        own = copied(settings)
        room = self._widening * (own["angular_min"] < own["angular_max"])
        settings["angular_min"] -= room[0]
        settings["angular_max"] += room[1]
        wide = copied(settings)
        self._simulation.step()
        untouched = (words(settings) == words(wide)).all(axis=1)  # by a command
        settings[untouched] = own[untouched]

    def wanted(self) -> MassFrames:
        """Return where every body should be in the present frame."""
        return self._with(self._at(self.state.frame))

    def samples(self) -> Iterator[MassFrames]:
        """Yield the file's own poses that are nearest to the present frame, if any are."""
        low, high = np.searchsorted(self._given.frames, self.state.frame + np.array([-0.5, 0.5]))
        return (self._with(MassFrames(*(part[index] for part in self._samples))) for index in range(low, high))

    def restart(self) -> None:
        """Put the bodies where the frames have them now. Whatever error their joints then have is eased away."""
        state, w, place = self.state, self.state.arrays, self._given.around(self.state.frame)
        place_bodies(
            state, self.rows, self._at(self.state.frame), *(blended(speeds, *place) for speeds in self._speeds)
        )
        state.ease_joints(np.isin(w.joint_ends["body_a"], self.rows) | np.isin(w.joint_ends["body_b"], self.rows))
        for instance in {state.packed.locate(name)[0] for name in self._given.body_names}:
            state.wake(instance)
        self._widening = self._overshoot(state.frame)


def as_given(given: OutsideFrames, scene: Scene, first: int, last: int) -> Iterator[WorldState]:
    """Yield a world in the given poses at each frame."""
    stand_in = StandIn(given, scene, first)
    yield stand_in.state
    for _ in stand_in.run(last, 1):
        stand_in.restart()
        yield stand_in.state


def in_windows(given: OutsideFrames, scene: Scene, first: int, last: int, length: int) -> Iterator[WorldState]:
    """Yield a world at each frame, as it runs on from the given poses."""
    stand_in = StandIn(given, scene, first)
    yield stand_in.state
    yield from (stand_in.state for _ in stand_in.run(last, length))
