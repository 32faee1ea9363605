"""A run, kept frame by frame with everything that can be drawn or plotted."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import radians
from typing import Any, NamedTuple

import numpy as np

from rigsim.errors import UsageError
from rigsim.kernels.data.tables import DYNAMIC, STATIC
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.solver import cached_rows
from rigsim.model import AnyJoint, Joint, Override, Rig, SlotDefinition
from rigsim.model.bodies.overlap import solid
from rigsim.model.characters.overrides import effective_slot
from rigsim.view.transforms import Frames
from rigsim.world.packing.record_arrays import words
from rigsim.world.packing.templates import inward
from rigsim.world.stepping.simulation import Simulation

MOST_POSES = 1_500_000
"""Frames times bodies, each frame counting as ten bodies more: about half a gigabyte."""
_NEAR_ANGLE, _NEAR_LENGTH = radians(0.5), 0.001
_LOOK = np.dtype([("body", "i4"), ("centre", "f8", 3), ("rotation", "f8", 4), ("half", "f8", 3), ("radius", "f8")])


def _copied(records: Array) -> Array:
    """Copy records as plain words, which is many times faster."""
    return words(records).copy().view(records.dtype)[:, 0] if len(records) else records.copy()


class Role(NamedTuple):
    """A character, as it is directed."""

    rig: Rig
    mode: str
    overrides: dict[str, Override]
    root: int
    bodies: slice
    joints: slice

    def slot(self, name: str) -> SlotDefinition:
        return effective_slot(name, self.rig.joints[name], self.overrides.get(name), self.mode)


class Link(NamedTuple):
    """A joint of the scene, with each end's body and its anchor in that body's mass frame."""

    row: int
    definition: AnyJoint
    bodies: Array
    anchors: Array


def _looks(simulation: Simulation) -> Array:
    """Return every shape in its body's mass frame, also those that never collide."""
    rows = []
    for unit in simulation.layout.units.values():
        for row, (body, frame) in enumerate(zip(unit.template.definitions, unit.template.frames, strict=True)):
            rows += [(unit.first_body + row, *solid(shape).placed(inward(frame))) for shape in body.shapes]
    return np.array(rows, _LOOK)


class Cast:
    """What changes only with a command or a break: the bodies, the joints and their settings. Row 0 is the world."""

    def __init__(self, simulation: Simulation, earlier: Cast | None) -> None:
        layout, w = simulation.layout, simulation.arrays
        self.body_names, self.joint_names = layout.body_names, layout.joint_names
        self.joint_rows = {name: row for row, name in enumerate(self.joint_names)}
        self.looks: Array = earlier.looks if earlier and earlier.body_names is self.body_names else _looks(simulation)
        self.shapes, self.radii = w.shapes, w.masses["radius"].copy()
        self.units = w.body_links["cluster"].copy()
        motions = w.clusters["motion"][self.units]
        self.dynamic, self.static = motions == DYNAMIC, motions == STATIC
        self.settings, self.ends = _copied(w.joint_settings), _copied(w.joint_ends)
        self.overridden, self.broken, self.is_anchored = np.zeros((3, len(self.ends)), bool)
        self.roles: dict[str, Role] = {}
        for name, actor in layout.characters.items():
            role = Role(
                actor.rig, actor.conduct.mode, dict(actor.conduct.overrides), actor.root, actor.bodies, actor.joints
            )
            self.roles[name], self.is_anchored[actor.joints] = role, True
            for marks, slots in ((self.overridden, role.overrides), (self.broken, actor.conduct.broken)):
                marks[[actor.first_joint + actor.template.joint_index[slot] for slot in slots]] = True
        self.links: list[Link] = []
        self.bounded: list[tuple[int, int, float]] = []
        """For each link with one range: its row, the solver's row that holds the range, and what counts as near."""
        for tie in layout.ties.values():
            joint, settings, last = tie.definition, self.settings[tie.row], tie.rows.stop - 1
            bodies = np.array([layout.row_of(end) for end in joint.ends])
            self.links.append(Link(tie.row, joint, bodies, w.end_settings["anchor"][tie.ends].copy()))
            self.broken[tie.row] = tie.broken
            self.is_anchored[tie.row] = joint.TYPE in ("general", "pivot", "weld", "hinge", "slider", "line")
            if isinstance(joint, Joint):
                continue
            settings["linear_rotation_b"], settings["is_hinge"] = settings["rotation_b"], 1
            low, high = w.row_settings[last].tolist()[:2]
            if kind := {"hinge": "angular", "slider": "linear", "line": "linear"}.get(joint.TYPE):
                settings[f"{kind}_min"][0], settings[f"{kind}_max"][0] = low, high
            if low < high and joint.TYPE != "custom":
                self.bounded.append((tie.row, last, _NEAR_ANGLE if joint.TYPE in ("hinge", "angle") else _NEAR_LENGTH))
        self.disabled = (self.ends["kind"] < 0) & ~self.broken
        self.open = self.settings["angular_min"] < self.settings["angular_max"]
        """(joints, 3): whether it may turn about X, Y and Z."""
        self.has_angles = np.ones(len(self.ends), bool)
        self.has_angles[[link.row for link in self.links if not isinstance(link.definition, Joint)]] = False


class Shot:
    """One frame."""

    __slots__ = ("_near", "aims", "bodies", "cast", "contacts", "reports", "strengths", "torques")

    def __init__(self, simulation: Simulation, cast: Cast) -> None:
        w, self.cast = simulation.arrays, cast
        self.bodies = Frames(
            w.bodies["position"].astype(float) + w.bodies["position_rest"], w.bodies["rotation"].copy()
        )
        """Mass frames."""
        self.reports = _copied(simulation.reports(slice(None)))
        self.torques = (
            np.stack([w.joint_states["angular_total"], w.joint_states["drive_total"]]) * simulation.scene.rate
        )
        """(2, joints, 3) N·m: of limits and friction, and of the drive."""
        self.aims, self.strengths = w.joint_aims["aim"].copy(), w.drive_targets["strength"].copy()
        rows = cached_rows(w)
        self.contacts = w.cache.take(rows[w.cache["total"][rows] > 0])
        self._near = []
        for row, held, near in cast.bounded:
            value, (low, high) = w.row_states["value"][held], w.row_settings[held].tolist()[:2]
            if min(value - low, high - value) < near:
                self._near.append(row)

    @property
    def at_limit(self) -> Array:
        """(joints, 2): whether swing, and whether twist, is at its limit. A link's one range counts as both."""
        cast, room = self.cast, np.stack([self.reports["swing_room"], self.reports["twist_room"]], -1)
        may_turn = np.stack([cast.open[:, 1:].any(axis=1), cast.open[:, 0]], -1)
        near: Array = (room < _NEAR_ANGLE) & may_turn & cast.has_angles[:, None]
        near[self._near] = True
        near[cast.ends["kind"] < 0] = False
        return near


@dataclass
class Film:
    rate: float
    ground: bool
    flat: bool
    first: int
    """The frame of the first shot."""
    shots: list[Shot] = field(default_factory=list)
    _marks: Any = None

    @classmethod
    def begin(cls, simulation: Simulation, frames: int) -> Film:
        """Take the first shot of a run that will go on for some frames."""
        scene, most = simulation.scene, MOST_POSES // (len(simulation.arrays.bodies) + 10)
        if frames > most:
            raise UsageError(
                f"{frames:,} frames of this scene are too many to view at once. "
                f"Choose up to {most:,} with `rigsim view FILE --from FRAME --to FRAME`."
            )
        film = cls(scene.rate, scene.ground, scene.dimension == "2d", simulation.frame)
        film.add(simulation)
        return film

    @property
    def last(self) -> int:
        return self.first + len(self.shots) - 1

    def shot(self, frame: int) -> Shot:
        """Return a frame's shot, or the nearest that there is."""
        return self.shots[min(max(frame, self.first), self.last) - self.first]

    def add(self, simulation: Simulation) -> None:
        w, layout = simulation.arrays, simulation.layout
        conducts = (actor.conduct for actor in layout.characters.values())
        marks = (
            [table.tobytes() for table in (w.joint_settings, w.joint_ends, w.row_settings, w.end_settings)],
            [(conduct.mode, dict(conduct.overrides), len(conduct.broken)) for conduct in conducts],
            list(layout.units.values()),
            [tie.definition for tie in layout.ties.values()],
        )
        earlier = self.shots[-1].cast if self.shots else None
        self.shots.append(Shot(simulation, earlier if earlier and marks == self._marks else Cast(simulation, earlier)))
        self._marks = marks
