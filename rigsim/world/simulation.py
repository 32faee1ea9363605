"""Everything that a world holds, and the order of things within a step."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from rigsim.errors import SimulationError
from rigsim.kernels.animation import animate_characters
from rigsim.kernels.arrays import Arrays
from rigsim.kernels.bodies import HUGE, find_authored_frames
from rigsim.kernels.constraint import SLIDING
from rigsim.kernels.joints.kinds import measure_joints
from rigsim.kernels.joints.words import OPEN
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.native.linker import runner
from rigsim.kernels.solver import Solver, cached_rows
from rigsim.model import Clip, Scene
from rigsim.world import staging
from rigsim.world.commands import Command, carry_out
from rigsim.world.conduct import Conduct
from rigsim.world.directing import commands_of
from rigsim.world.packing import Layout
from rigsim.world.units import Actor, Unit


def read_only(array: Array) -> Array:
    """Return a copy that cannot be written, so that an edit fails instead of being lost."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy


class Simulation:
    """The inside of a `World`. Live objects and recordings share it; it is not public."""

    def __init__(self, scene: Scene, threads: int) -> None:
        self.scene, self.threads, self.frame = scene, threads, 0
        self.layout = Layout(scene)
        self.solver = Solver(self.arrays, threads)
        self.queue: list[Command] = []
        self.applied: list[Command] = []
        """The commands that the last step began with."""
        self.events: list[dict[str, Any]] = []
        """What happened in the last step, as plain data."""
        self.observers: list[Callable[[], None]] = []
        """Called after each step."""
        self.failure: str | None = None
        self._timeline: dict[int, list[Command]] = {}
        for cue in scene.timeline:
            self._timeline.setdefault(cue.frame, []).extend(commands_of(self.layout, cue, from_timeline=True))
        self._own_clips = set(self.layout.repertoire.clips)
        self.animating = bool(self.arrays.clocks["busy"].any())

    @property
    def arrays(self) -> Arrays:
        return self.layout.arrays

    def coming(self) -> list[Command]:
        """Return the commands that the next step will begin with: the timeline's, and then Python's."""
        return [*self._timeline.get(self.frame, ()), *self.queue]

    def step(self) -> None:
        if self.failure:
            raise SimulationError(self.failure)
        self.applied, self.queue = self.coming(), []
        for command in self.applied:
            carry_out(self, command)
        if self.animating:
            self.animating = runner(animate_characters)(self.arrays, 0, len(self.layout.characters)) > 0
        finite = self.solver.step()
        self.frame += 1
        if not finite:
            self.failure = self._describe_failure()
            raise SimulationError(self.failure)
        for observer in self.observers:
            observer()

    def _describe_failure(self) -> str:
        words = self.arrays.bodies.view(np.float32).reshape(len(self.arrays.bodies), -1)
        sizes = np.nan_to_num(abs(words), nan=np.inf, posinf=np.inf).max(axis=1)
        first = int(np.argmax(sizes >= min(sizes.max(), HUGE)))
        return (
            f"The state of {self.layout.body_names[first]} stopped being finite in frame {self.frame}. "
            "Look for an extreme force, speed or mass ratio there, or raise `substeps`."
        )

    def wake(self, unit: Unit) -> None:
        cluster = self.arrays.clusters[unit.cluster]
        cluster.asleep = cluster.still_frames = 0

    def wake_touching(self, unit: Unit) -> None:
        """Wake a unit that is about to vanish from where it is, and whatever leans on it."""
        w = self.arrays
        contacts = w.cache[cached_rows(w)]
        a, b = (w.body_links["cluster"][w.shapes["body"][contacts[end]]] for end in ("shape_a", "shape_b"))
        near = np.concatenate([a[b == unit.cluster], b[a == unit.cluster], [unit.cluster]])
        w.clusters["asleep"][near] = w.clusters["still_frames"][near] = 0

    def animate(self, actor: Actor) -> None:
        self.arrays.clocks[actor.number].busy, self.animating = 1, True

    def reconnect(self) -> None:
        """Follow a change in which bodies a joint holds, or in its kind."""
        self.layout.connect()
        self.solver.link()

    def wake_all(self) -> None:
        """For when a support may have gone."""
        self.arrays.clusters["asleep"] = self.arrays.clusters["still_frames"] = 0

    def authored(self, rows: slice) -> Array:
        """Return the authored frames of a run of bodies. The records are reused by the next call."""
        runner(find_authored_frames)(self.arrays, *rows.indices(len(self.arrays.bodies))[:2])
        return self.arrays.authored[rows]

    def reports(self, rows: slice) -> Array:
        """Return the present angles and gaps of a run of joints. The records are reused by the next call."""
        runner(measure_joints)(self.arrays, *rows.indices(len(self.arrays.joint_ends))[:2])
        reports = self.arrays.joint_reports[rows]
        if self.arrays.more_kinds:  # a joint built from rows measures itself as it is solved
            linked = self.arrays.joint_ends["kind"][rows] > SLIDING
            for name in ("gap", "excess"):
                reports[name][linked] = self.arrays.joint_states[name][rows][linked]
        return reports

    def touching(self) -> dict[tuple[int, int], float]:
        """Return the impulse between each pair of bodies that touched when last solved, the later body first."""
        w = self.arrays
        contacts = w.cache[cached_rows(w)]
        a, b = (w.shapes["body"][contacts[end]].astype(np.int64) for end in ("shape_a", "shape_b"))
        keys, pair = np.unique(np.maximum(a, b) << 32 | np.minimum(a, b), return_inverse=True)
        totals = np.bincount(pair, contacts["total"], len(keys))
        return {divmod(key, 1 << 32): total for key, total in zip(keys.tolist(), totals.tolist(), strict=True)}

    def ease_joints_of(self, body: int) -> None:
        """Let the joints of a body that was moved close gently."""
        ends, states = self.arrays.joint_ends, self.arrays.joint_states
        held = (ends["body_a"] == body) | (ends["body_b"] == body)
        states["linear_slack"][held] = states["angular_slack"][held] = OPEN

    @cached_property
    def digest(self) -> str:
        """Identifies the scene. How long it runs by default is no part of its state."""
        return hashlib.sha256(json.dumps(self.scene.to_document() | {"frames": 0}).encode()).hexdigest()

    def describe(self) -> dict[str, Any]:
        """Return, as plain data, what commands have changed apart from the arrays of state."""
        layout = self.layout
        changed = {
            name: actor.conduct.to_document()
            for name, actor in layout.characters.items()
            if actor.conduct != layout.first_conduct(name, actor.definition)
        }
        clips = {key: clip.to_document() for key, clip in layout.repertoire.clips.items() if key not in self._own_clips}
        return {"characters": changed, "clips": clips}

    def rebuild(self, description: dict[str, Any]) -> None:
        """Make the contents match a description."""
        layout, changed = self.layout, description["characters"]
        clips = layout.repertoire.clips = {key: layout.repertoire.clips[key] for key in sorted(self._own_clips)}
        clips |= {key: Clip.from_document(clip) for key, clip in description["clips"].items()}
        for name, actor in layout.characters.items():
            conduct = (
                Conduct.from_document(changed[name])
                if name in changed
                else layout.first_conduct(name, actor.definition)
            )
            if conduct != actor.conduct:
                actor.conduct = conduct
                staging.stage_slots(self.arrays, actor)
                staging.stage_playback(self.arrays, actor, layout.repertoire)
        self.reconnect()
