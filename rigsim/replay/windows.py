"""Running today's scene from a recording's states, a few frames at a time, so that differences cannot grow."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rigsim.errors import SimulationError, SnapshotError
from rigsim.kernels.data.record_arrays import words
from rigsim.maths.arrays import Array
from rigsim.model import Scene
from rigsim.replay.compare import command_edits
from rigsim.replay.frames import aligned
from rigsim.replay.gauge import Gauge, joint_errors
from rigsim.replay.recording import Recording
from rigsim.replay.rerun import played
from rigsim.replay.scene_diff import Edit
from rigsim.replay.script import step_as_recorded
from rigsim.replay.takeover import Takeover, check_contents
from rigsim.world import Simulation, WorldState, frames_like, posed


def _edited(state: WorldState, recorded: WorldState) -> Array:
    """Say which joints have other settings than the recorded ones."""
    ours, theirs = state.arrays, recorded.arrays
    unlike = (words(ours.joint_settings) != words(theirs.joint_settings)).any(axis=1)
    return np.asarray(unlike | (ours.joint_ends["kind"] != theirs.joint_ends["kind"]))


def _breaks(state: WorldState, other: WorldState) -> Array:
    """Return how much further a world's joints are outside their limits in another's poses than that one's are."""
    own = joint_errors(other.reports(slice(None)))
    with posed(state, frames_like(state, other)):
        errors = joint_errors(state.reports(slice(None)))
    return np.asarray(np.maximum(errors - own, 0) * (state.arrays.joint_ends["kind"] >= 0)[:, None])


@dataclass
class WindowedRun:
    """What `run` has seen."""

    gauge: Gauge = field(default_factory=Gauge)
    frames: int = 0
    is_identical: bool = True
    failure: str | None = None
    commands: list[Edit] = field(default_factory=list)
    broken: tuple[set[str], set[str]] = field(default_factory=lambda: (set(), set()))
    """The joints that broke in the recording, and in the new run."""

    def run(
        self, recorded: Recording, scene: Scene, script: Recording, frames: range, length: int, threads: int
    ) -> None:
        """Give `scene` the commands of `script`, and restart it from `recorded` before every `length` frames."""
        takeover, guides = Takeover(recorded, scene, script, threads), played(recorded, frames.start - 1, frames[-1])
        guide = next(guides)
        try:
            for held, commands in aligned(*(each._chunks(frames.start, frames[-1]) for each in (recorded, script))):
                self.commands = self.commands or command_edits(held, commands)
                for frame in held.frames:
                    if self.frames % length == 0:
                        simulation = takeover.start_from(guide)
                        simulation.state.ease_joints(_edited(simulation.state, guide.state))
                        self.gauge.begin(simulation.state)
                    step_as_recorded(simulation, commands)
                    self._see(simulation, next(guides))
                    for names, events in zip(self.broken, (held.events.get(frame, []), simulation.events), strict=True):
                        names |= {event["joint"] for event in events if event["type"] == "break"}
        except (SimulationError, SnapshotError) as error:
            self.failure = f"The new run stopped. {error}"

    def _see(self, simulation: Simulation, guide: Simulation) -> None:
        state, recorded = simulation.state, guide.state
        check_contents(state, recorded)
        edited, outside = _edited(state, recorded), None
        if edited.any():
            outside = np.maximum(_breaks(state, recorded), _breaks(recorded, state)) * edited[:, None]
        self.gauge.see(state, frames_like(state, recorded), outside)
        self.is_identical &= outside is None and state.arrays.bodies.tobytes() == recorded.arrays.bodies.tobytes()
        self.frames += 1

    def notes(self) -> Iterator[str]:
        then, today = self.broken
        for names, run in ((then - today, "recorded"), (today - then, "new")):
            if names:
                yield f"These broke only in the {run} run, which windows do not judge: {', '.join(sorted(names))}."
