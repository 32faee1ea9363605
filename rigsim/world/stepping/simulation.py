"""Everything that a world holds, and the order of things within a step."""

from __future__ import annotations

import copy
import hashlib
import json
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rigsim.documents.faults import Refusal, dotted
from rigsim.errors import RigsimWarning, SimulationError
from rigsim.kernels.animation import animate_characters
from rigsim.kernels.constraints.general_joint.phases import measure_joints
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.joints import OPEN
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.kernels.dynamics.constraint import SLIDING
from rigsim.kernels.dynamics.integration import HUGE, find_authored_frames
from rigsim.kernels.jit.loader import runner
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.kernels.solver import Solver, cached_rows
from rigsim.model import AnyJoint, Scene
from rigsim.model.joints.edits import changed
from rigsim.world.commands import (
    bodies,  # noqa: F401
)
from rigsim.world.commands.bodies import authored_pose  # noqa: F401
from rigsim.world.commands.characters import commands_of
from rigsim.world.commands.pending import Outlook
from rigsim.world.commands.queue import Command, carry_out
from rigsim.world.packing.instances import Actor, Tie, Unit
from rigsim.world.packing.packed_world import Layout
from rigsim.world.packing.repack import repack
from rigsim.world.stepping import scene_delta
from rigsim.world.stepping.breaking import Breaker
from rigsim.world.stepping.contact_events import Sight, events_between


def read_only(array: Array) -> Array:
    """Return a copy that cannot be written, so that an edit fails instead of being lost."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy


def describe_failure(bodies: Array, names: Sequence[str], frame: int) -> str:
    """Name the first of some bodies that is no longer finite."""
    words = np.hstack([bodies[field] for field in bodies.dtype.names or ()])
    sizes = np.nan_to_num(abs(words), nan=np.inf, posinf=np.inf).max(axis=1)
    first = int(np.argmax(sizes >= min(sizes.max(), HUGE)))
    return (
        f"The state of {names[first]} stopped being finite in frame {frame}. "
        "Look for an extreme force, speed or mass ratio there, or raise `substeps`."
    )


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
        """What happened in the last step, as plain data. Contacts and sleep are there only if it was watched."""
        self.is_watched = False
        """Whether contact and sleep events are wanted. An observer always gets them."""
        self.departed: list[Tie] = []
        """The joints that the last step removed."""
        self._sight: Sight | None = None
        self._outlook: Outlook | None = None
        self._breaker: Breaker | None = None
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

    def _cues(self) -> Iterator[tuple[Command, str | None]]:
        """Yield the timeline's commands for the next step, each with the reason to skip it, if there is one."""
        layout, joints = self.layout, dict[str, AnyJoint]()
        for command in self._timeline.get(self.frame, ()):
            name, reason = command.target, None
            if command.kind != "set_joint":
                reason = None if layout.has_own(name) else "it has been removed."
            elif name not in layout.ties or layout.ties[name].is_added:
                reason = "it has been removed."
            else:
                try:
                    joints[name] = changed(joints.get(name, layout.ties[name].definition), command.values["changes"])
                except Refusal as refusal:
                    reason = (
                        f"after a change from Python, {dotted(refusal.faults[0].path)}: {refusal.faults[0].message}"
                    )
            yield command, reason

    def coming(self) -> list[Command]:
        """Return the commands that the next step will begin with: the timeline's, and then Python's."""
        return [*(command for command, reason in self._cues() if not reason), *self.queue]

    def pending(self) -> list[dict[str, Any]]:
        return copy.deepcopy([command.to_document() for command in self.coming()])

    def outlook(self) -> Outlook:
        """Return what the world will hold once the commands that wait have been applied."""
        if self._outlook is None:
            self._outlook, waiting = Outlook(self.layout), self.coming()
        else:
            waiting = self.queue[self._outlook.seen :]
        for command in waiting:
            self._outlook.expect(command)
        self._outlook.seen = len(self.queue)
        return self._outlook

    def step(self) -> None:
        if self.failure:
            raise SimulationError(self.failure)
        before = (self._sight or Sight(self.layout)) if self.is_watched or self.observers else None
        self.applied, self.events, self.departed, self._sight, self._outlook = [], [], [], None, None
        if self.queue or self.frame in self._timeline:
            self._apply_commands()
        if not self.advance():
            self.failure = describe_failure(self.arrays.bodies, self.layout.body_names, self.frame)
            raise SimulationError(self.failure)
        self.events = self._rated().break_overloaded(self)
        if before:
            self._sight = Sight(self.layout)
            self.events += events_between(before, self._sight)
        for observer in self.observers:
            observer()

    def _apply_commands(self) -> None:
        for name, reason in dict.fromkeys((command.target, reason) for command, reason in self._cues() if reason):
            message = f"The timeline's entry for {name} at frame {self.frame} is skipped: {reason}"
            warnings.warn(message, RigsimWarning, stacklevel=4)
        self.applied, self.queue = self.coming(), []
        carry_out(self, *self.applied)

    def advance(self) -> bool:
        """Animate and solve one frame, and return whether every body is still finite."""
        if self.animating:
            self.animating = runner(animate_characters)(self.arrays, 0, len(self.layout.characters)) > 0
        finite = self.solver.step()
        self.frame += 1
        return finite

    def _rated(self) -> Breaker:
        self._breaker = self._breaker or Breaker(self.layout)
        return self._breaker

    def rate_again(self) -> None:
        """Follow a change in which joints can break, or in when."""
        self._breaker = None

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
        """Follow a change in which bodies a joint holds, in its kind, or of the arrays as a whole."""
        self.rate_again()
        if self.solver.arrays is self.arrays:
            self.layout.connect()
            self.solver.link()
        else:
            self.solver = Solver(self.arrays, self.threads)

    def repack(self) -> None:
        """Follow a change in what the world holds."""
        repack(self.layout)
        self.reconnect()
        self.animating = bool(self.arrays.clocks["busy"].any())

    def wake_ends(self, joint: AnyJoint) -> None:
        for end in joint.ends:
            self.wake(self.layout.locate(end)[0])

    def wake_around(self, states: Array, masses: Array) -> None:
        """Wake what scenery may overlap where it appears: unlike a dynamic body, it would not do so by touching it."""

        def reach(states: Array, masses: Array) -> Array:
            return np.transpose(list(Quat(*states["rotation"].T).axes().reach(Vec3(*masses["half_size"].T))))

        w = self.arrays
        others = reach(w.bodies, w.masses)
        for centre, own in zip(states["position"], reach(states, masses), strict=True):
            near = w.body_links["cluster"][(abs(w.bodies["position"] - centre) <= others + own).all(axis=1)]
            w.clusters["asleep"][near] = w.clusters["still_frames"][near] = 0

    def wake_moved(self, name: str) -> None:
        """Wake what leant on a body that has jumped, what is joined to it, and what it may now overlap."""
        w, unit, row = self.arrays, self.layout.locate(name)[0], self.layout.row_of(name)
        self.wake_touching(unit)
        if unit.template.motion != DYNAMIC:
            self.wake_around(w.bodies[row : row + 1], w.masses[row : row + 1])
            for tie in self.layout.ties.values():
                if name in tie.definition.ends and tie.definition.enabled and not tie.broken:
                    self.wake_ends(tie.definition)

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
        sight = Sight(self.layout)
        return sight.impulses(sight.pairs())

    def ease_joints_of(self, body: int) -> None:
        """Let the joints of a body that was moved close gently."""
        ends, states = self.arrays.joint_ends, self.arrays.joint_states
        held = (ends["body_a"] == body) | (ends["body_b"] == body)
        for place in np.flatnonzero(self.arrays.more_bodies == body):
            held |= (ends["first_more"] <= place) & (place < ends["last_more"])
        states["linear_slack"][held] = states["angular_slack"][held] = OPEN

    @cached_property
    def digest(self) -> str:
        """Identifies the scene. How long it runs by default, and what it expects, are no part of its state."""
        document = self.scene.to_document() | {"frames": 0}
        document.pop("expect", None)
        return hashlib.sha256(json.dumps(document).encode()).hexdigest()

    def describe(self) -> dict[str, Any]:
        """Return, as plain data, what commands and breaking have changed apart from the arrays of state."""
        self._rated()  # which gives the windows their present lengths
        return scene_delta.describe(self.layout, self._own_clips)

    def rebuild(self, description: dict[str, Any]) -> None:
        """Make the contents match a description."""
        self._sight, self._outlook, self.departed = None, None, []
        scene_delta.rebuild(self.layout, description, self._own_clips)
        self.reconnect()
