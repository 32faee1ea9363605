"""A run, kept frame by frame with everything that can be drawn or plotted."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import radians
from typing import Any, NamedTuple

import numpy as np

from rigsim.errors import UsageError
from rigsim.kernels.collision.contact_cache import cached_rows
from rigsim.kernels.data.record_arrays import copied
from rigsim.kernels.data.tables import DYNAMIC, STATIC
from rigsim.maths.arrays import Array
from rigsim.model import AnyJoint, Joint, Override, Rig, SlotDefinition
from rigsim.model.bodies.mass import inward
from rigsim.model.bodies.overlap import solid
from rigsim.model.bodies.shapes import Faceted, Sheet
from rigsim.model.characters.overrides import effective_slot
from rigsim.view.surfaces import mesh_of
from rigsim.view.transforms import Frames
from rigsim.world import WorldState, activity_name

MOST_POSES = 1_500_000
"""Frames times bodies, each frame counting as ten bodies more: about half a gigabyte."""
_NEAR_ANGLE, _NEAR_LENGTH = radians(0.5), 0.001
_SOLID = [("centre", "f8", 3), ("rotation", "f8", 4), ("half", "f8", 3), ("radius", "f8")]
_LOOK = np.dtype([("body", "i4"), *_SOLID, ("shape", "O"), ("mesh", "O"), ("is_level", "?")])
"""A shape that has a `mesh` has the box round it as its solid. A level is a mesh or a height field."""


class CharacterView(NamedTuple):
    """A character, as it is directed."""

    rig: Rig
    mode: str
    overrides: dict[str, Override]
    root: int
    bodies: slice
    joints: slice
    number: int
    root_mode: str
    reflexes: tuple[str, ...]
    reacts: bool
    """Whether it has a reflex, is assisted, or is getting up. Only then are the next two known."""
    mass: float
    hip_height: float

    def slot(self, name: str) -> SlotDefinition:
        return effective_slot(name, self.rig.joints[name], self.overrides.get(name), self.mode)


class JointView(NamedTuple):
    """A joint of the scene, with each end's body and its anchor in that body's mass frame."""

    row: int
    definition: AnyJoint
    bodies: Array
    anchors: Array


def _looks(state: WorldState) -> Array:
    """Return every shape in its body's mass frame, also those that never collide."""
    rows = []
    for instance in state.packed.instances.values():
        for row, (body, frame) in enumerate(zip(instance.template.definitions, instance.template.frames, strict=True)):
            for shape in body.shapes:
                part, mesh = solid(shape).placed(inward(frame)), mesh_of(shape) if isinstance(shape, Faceted) else None
                rows.append((instance.first_body + row, *part, shape, mesh, isinstance(shape, Sheet)))
    return np.array(rows, _LOOK)


def _authored(state: WorldState) -> Frames:
    """Return every body's authored frame in its mass frame."""
    poses = [inward(frame) for instance in state.packed.instances.values() for frame in instance.template.frames]
    return Frames(*map(np.array, zip(*poses, strict=True)))


class Contents:
    """What changes only with a command or a break: the bodies, the joints and their settings. Row 0 is the world."""

    def __init__(self, state: WorldState, earlier: Contents | None) -> None:
        packed, w = state.packed, state.arrays
        self.body_names, self.joint_names = packed.body_names, packed.joint_names
        self.joint_rows = {name: row for row, name in enumerate(self.joint_names)}
        same = earlier if earlier and earlier.body_names is self.body_names else None
        self.looks: Array = same.looks if same else _looks(state)
        self.authored: Frames = same.authored if same else _authored(state)
        self.shapes, self.radii = copied(w.shapes), w.masses["radius"].copy()
        self.instances = w.body_topology["cluster"].copy()
        motions = w.clusters["motion"][self.instances]
        self.dynamic, self.static = motions == DYNAMIC, motions == STATIC
        self.is_level = np.isin(np.arange(len(motions)), self.looks["body"][self.looks["is_level"]])
        """Which bodies have a mesh or a height field."""
        self.settings, self.ends = copied(w.joint_settings), copied(w.joint_ends)
        self.overridden, self.broken, self.is_anchored = np.zeros((3, len(self.ends)), bool)
        self.characters: dict[str, CharacterView] = {}
        for name, character in packed.characters.items():
            control = character.control
            view = CharacterView(
                character.rig,
                control.mode,
                dict(control.overrides),
                character.root,
                character.bodies,
                character.joints,
                character.number,
                control.root,
                tuple(control.reflexes),
                bool(control.reflexes or control.is_rising or control.root == "assisted"),
                *w.figures[["mass", "hip_height"]][character.number].item(),
            )
            self.characters[name], self.is_anchored[character.joints] = view, True
            for marks, slots in ((self.overridden, view.overrides), (self.broken, character.control.broken)):
                marks[[character.first_joint + character.template.joint_index[slot] for slot in slots]] = True
        self.scene_joints: list[JointView] = []
        self.bounded: list[tuple[int, int, float]] = []
        """For each row joint with one range: its row, the solver's row for the range, and what counts as near."""
        for scene_joint in packed.scene_joints.values():
            joint, settings, last = scene_joint.definition, self.settings[scene_joint.row], scene_joint.rows.stop - 1
            bodies = np.array([packed.row_of(end) for end in joint.ends])
            self.scene_joints.append(
                JointView(scene_joint.row, joint, bodies, w.end_settings["anchor"][scene_joint.ends].copy())
            )
            self.broken[scene_joint.row] = scene_joint.broken
            self.is_anchored[scene_joint.row] = joint.TYPE in ("general", "pivot", "weld", "hinge", "slider", "line")
            if isinstance(joint, Joint):
                continue
            settings["linear_rotation_b"], settings["is_hinge"] = settings["rotation_b"], 1
            low, high = w.row_settings[last].tolist()[:2]
            if kind := {"hinge": "angular", "slider": "linear", "line": "linear"}.get(joint.TYPE):
                settings[f"{kind}_min"][0], settings[f"{kind}_max"][0] = low, high
            if low < high and joint.TYPE != "custom":
                self.bounded.append(
                    (scene_joint.row, last, _NEAR_ANGLE if joint.TYPE in ("hinge", "angle") else _NEAR_LENGTH)
                )
        self.disabled = (self.ends["kind"] < 0) & ~self.broken
        self.open = self.settings["angular_min"] < self.settings["angular_max"]
        """(joints, 3): whether it may turn about X, Y and Z."""
        self.has_angles = np.ones(len(self.ends), bool)
        self.has_angles[
            [scene_joint.row for scene_joint in self.scene_joints if not isinstance(scene_joint.definition, Joint)]
        ] = False


class Frame:
    """One frame."""

    __slots__ = (
        "_activities",
        "_near",
        "aims",
        "bodies",
        "contacts",
        "contents",
        "events",
        "helps",
        "reports",
        "strengths",
        "torques",
    )

    def __init__(self, state: WorldState, contents: Contents) -> None:
        w, self.contents = state.arrays, contents
        self.bodies = Frames(
            w.bodies["position"].astype(float) + w.bodies["position_rest"], w.bodies["rotation"].copy()
        )
        """Mass frames."""
        self.reports = copied(state.reports(slice(None)))
        self.torques = np.stack([w.joint_states["angular_total"], w.joint_states["drive_total"]]) * state.scene.rate
        """(2, joints, 3) N·m: of limits and friction, and of the drive."""
        pulls = state.pulls(slice(None))
        self.aims, self.strengths = pulls["aim"].copy(), pulls["strength"].copy()
        self._activities, self.helps, self.events = w.reactions["activity"].copy(), copied(w.helps), state.reflex_events
        rows = cached_rows(w)
        self.contacts = w.cache.take(rows[w.cache["total"][rows] > 0])
        self._near = []
        for row, held, near in contents.bounded:
            value, (low, high) = w.row_states["value"][held], w.row_settings[held].tolist()[:2]
            if min(value - low, high - value) < near:
                self._near.append(row)

    def activity(self, name: str) -> str:
        view = self.contents.characters[name]
        return activity_name(int(self._activities[view.number]), view.mode)

    @property
    def at_limit(self) -> Array:
        """(joints, 2): whether swing, and whether twist, is at its limit. A row joint's one range counts as both."""
        contents, room = self.contents, np.stack([self.reports["swing_room"], self.reports["twist_room"]], -1)
        may_turn = np.stack([contents.open[:, 1:].any(axis=1), contents.open[:, 0]], -1)
        near: Array = (room < _NEAR_ANGLE) & may_turn & contents.has_angles[:, None]
        near[self._near] = True
        near[contents.ends["kind"] < 0] = False
        return near


@dataclass
class FrameHistory:
    rate: float
    ground: bool
    flat: bool
    first: int
    """The number of the first frame."""
    frames: list[Frame] = field(default_factory=list)
    _marks: Any = None

    @classmethod
    def begin(cls, state: WorldState, frames: int) -> FrameHistory:
        """Take the first frame of a run that will go on for some frames."""
        scene, most = state.scene, MOST_POSES // (len(state.arrays.bodies) + 10)
        if frames > most:
            raise UsageError(
                f"{frames:,} frames of this scene are too many to view at once. "
                f"Choose up to {most:,} with `rigsim view FILE --from FRAME --to FRAME`."
            )
        history = cls(scene.rate, scene.ground, scene.dimension == "2d", state.frame)
        history.add(state)
        return history

    @property
    def last(self) -> int:
        return self.first + len(self.frames) - 1

    def at(self, frame: int) -> Frame:
        """Return that frame, or the nearest that there is."""
        return self.frames[min(max(frame, self.first), self.last) - self.first]

    def add(self, state: WorldState) -> None:
        w, packed = state.arrays, state.packed
        controls = (character.control for character in packed.characters.values())
        marks = (
            [table.tobytes() for table in (w.joint_settings, w.joint_ends, w.row_settings, w.end_settings)],
            [(c.mode, dict(c.overrides), len(c.broken), c.root, c.reflexes, c.is_rising) for c in controls],
            list(packed.instances.values()),
            [scene_joint.definition for scene_joint in packed.scene_joints.values()],
        )
        earlier = self.frames[-1].contents if self.frames else None
        self.frames.append(Frame(state, earlier if earlier and marks == self._marks else Contents(state, earlier)))
        self._marks = marks
