"""Packing a world's units and joints into the solver's arrays."""

from __future__ import annotations

import json
from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np

from rigsim.documents.arguments import definition_of
from rigsim.documents.faults import Refusal
from rigsim.errors import UnknownNameError
from rigsim.kernels.collision.narrow_phase import bar_shapes
from rigsim.kernels.data import tables
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tuning import DEFAULT_SUBSTEPS, SLEEP_TIME
from rigsim.kernels.solver import lay_out_cache
from rigsim.maths import tuples as g
from rigsim.model import WORLD, AnyJoint, Body, Character, MassFrame, Rig, Scene
from rigsim.model.bodies.overlap import Solid
from rigsim.model.characters.posture import REST
from rigsim.model.joints.catalogue import read_joint
from rigsim.model.joints.references import check_joint
from rigsim.model.scene import find_body
from rigsim.world.packing.character_control import Conduct
from rigsim.world.packing.characters import (
    begin,
    stage_playback,
    stage_slots,
)
from rigsim.world.packing.clip_library import Repertoire
from rigsim.world.packing.general_joints import fresh_states, joint_kinds
from rigsim.world.packing.instances import Actor, RigTemplate, Tie, Unit
from rigsim.world.packing.record_arrays import fill, runs
from rigsim.world.packing.scene_joints import pack_ties
from rigsim.world.packing.templates import Template, realms, shape_row
from rigsim.world.packing.tracks import Tracks

_ABSENT = "is not in its world: it has been removed, or joins at the next step."


class Layout:
    """A world's contents, and their arrays."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.repertoire = Repertoire()
        self._templates: dict[int, RigTemplate] = {}
        self._rigs: dict[str, Rig] = {}
        self._serials = 0
        placed: dict[str, Body | Character] = {WORLD: Body(motion="static"), **scene.bodies, **scene.characters}
        self.units = {name: self.make_unit(name, definition) for name, definition in placed.items()}
        self.ties = {name: Tie(name, joint, id=n) for n, (name, joint) in enumerate(scene.joints.items(), 1)}
        self.next_id = len(self.ties) + 1
        self.pack()

    def make_unit(self, name: str, definition: Body | Character) -> Unit:
        if isinstance(definition, Body):
            return self.enrol(Unit(name, definition, Template({name: definition}, self.scene)))
        if id(definition.rig) not in self._templates:
            self._templates[id(definition.rig)] = RigTemplate(definition.rig, self.scene)
        template = self._templates[id(definition.rig)]
        return self.enrol(Actor(name, definition, template, self.first_conduct(name, definition)))

    def enrol(self, unit: Unit) -> Unit:
        """Give a unit's bodies serials above all before. They rise with the rows, and stay when rows move."""
        unit.first_serial, self._serials = self._serials, self._serials + len(unit.template.index)
        return unit

    def read_unit(self, document: Mapping[str, Any]) -> Body | Character:
        """Read what an `add` command holds. Equal rigs become one object, and so share a template."""
        if "body" in document:
            return Body.from_document(document["body"])
        character = document["character"]
        if (text := json.dumps(character["rig"])) not in self._rigs:
            self._rigs[text] = Rig.from_document(character["rig"])
        return Character.from_document({**character, "rig": self._rigs[text]})

    def added_unit(self, name: str, document: Mapping[str, Any]) -> Unit:
        unit = self.make_unit(name, self.read_unit(document))
        unit.document = document
        return unit

    def added_tie(self, name: str, number: int, document: Mapping[str, Any], units: Mapping[str, Unit]) -> Tie:
        """Make a tie from a command or a snapshot. Either may come from elsewhere, so its bodies are checked."""

        def find(end: str) -> Body | None:
            owner = end.partition(".")[0]
            held = units[owner].definition if owner in units else None
            bodies = {owner: held} if isinstance(held, Body) else {}
            return find_body(end, bodies, {owner: held} if isinstance(held, Character) else {})

        def read(given: Mapping[str, Any]) -> AnyJoint:
            if faults := check_joint(name, given, find):
                raise Refusal(faults)
            return read_joint(given)

        return Tie(name, definition_of(document, read, name), id=number, is_added=True)

    def has_own(self, name: str) -> bool:
        """Say whether the scene's own body, character or part of that name is still here."""
        unit = self.units.get(name.partition(".")[0])
        return unit is not None and unit.document is None

    @property
    def joint_owners(self) -> list[Actor | Tie]:
        return [*self.characters.values(), *self.ties.values()]

    def first_conduct(self, name: str, character: Character) -> Conduct:
        return Conduct.starting(
            name, character, self.repertoire.learn(self.repertoire.clip_of(character.rig, character))
        )

    def actor(self, name: str) -> Actor:
        if name not in self.characters:
            raise UnknownNameError(f"The character {name} {_ABSENT}")
        return self.characters[name]

    def locate(self, body: str) -> tuple[Unit, int]:
        """Return a body's unit, and its number there."""
        owner, dot, part = body.partition(".")
        unit = self.units.get(owner)
        if unit is None or (part not in unit.template.index if isinstance(unit, Actor) else dot):
            raise UnknownNameError(f"The body {body} {_ABSENT}")
        return unit, unit.template.index[part] if dot else 0

    def row_of(self, body: str) -> int:
        unit, number = self.locate(body)
        return unit.first_body + number

    def frame_of(self, body: str) -> MassFrame:
        unit, number = self.locate(body)
        return unit.template.frames[number]

    @property
    def joint_names(self) -> list[str]:
        """The name of each row of the joint arrays: `character.joint` for a slot."""
        slots = [f"{name}.{joint}" for name, unit in self.characters.items() for joint in unit.template.joints]
        return [*slots, *self.ties]

    def pack(self) -> None:
        """Make new arrays, with everything new where it starts. The state of what was here before is left blank."""
        self.arrays, self.packed, self.is_packed = Arrays(), list(self.units.values()), False
        self.body_names = [name for unit in self.units.values() for name in unit.body_names]
        self.body_rows = {name: row for row, name in enumerate(self.body_names) if row}
        self.characters = {name: unit for name, unit in self.units.items() if isinstance(unit, Actor)}
        self._pack_bodies()
        self._pack_joints()
        self._pack_characters()
        self.connect()
        self._pack_options()
        for unit in self.packed:
            unit.has_state = True
        for tie in self.ties.values():
            tie.has_state = True
        self.is_packed = True

    def _pack_bodies(self) -> None:
        w, units = self.arrays, list(self.units.values())
        fill(w, "masses", [unit.template.masses for unit in units])
        w.allocate(bodies=len(w.masses))
        ground = shape_row(Solid(g.ZERO, g.IDENTITY, g.ZERO, 0.0), 0.0, 0.0)  # Its surface is its realm's.
        shapes = fill(w, "shapes", [np.array([ground], tables.Shape.dtype), *(u.template.shapes for u in units)])
        w.allocate(clusters=len(units), body_links=len(w.bodies))
        clusters = w.clusters
        clusters["motion"] = [unit.template.motion for unit in units]
        body_counts = runs(clusters, "body", [len(unit.template.masses) for unit in units])
        shape_counts = runs(clusters, "shape", [len(unit.template.shapes) for unit in units], first=1)
        shapes["body"][1:] += np.repeat(clusters["first_body"], shape_counts)
        w.body_links["cluster"] = np.repeat(np.arange(len(units)), body_counts)
        lay_out_cache(w, np.where(clusters["motion"] == tables.DYNAMIC, 16 + 4 * shape_counts, 0))
        offsets = [unit.first_serial for unit in units] - clusters["first_body"].astype(np.int64)
        w.serials = np.arange(len(w.bodies), dtype=np.int64) + np.repeat(offsets, body_counts)
        for number, (unit, first) in enumerate(zip(units, clusters["first_body"].tolist(), strict=True)):
            unit.cluster, unit.first_body = number, first
            if not isinstance(unit, Actor) and not unit.has_state:
                w.bodies[unit.bodies] = unit.template.start(unit.definition)

    def _pack_joints(self) -> None:
        w, settings, count = self.arrays, [], 0
        ends, collide = [np.zeros((0, 2), np.int64)], [np.zeros(0, bool)]
        for number, actor in enumerate(self.characters.values()):
            actor.number, actor.first_joint = number, count
            settings.append(actor.template.native_settings(actor.conduct.mode))
            ends.append(actor.template.ends + actor.first_body)
            collide.append(actor.template.collide)
            count += len(settings[-1])
        packed = fill(w, "joint_settings", [*settings, np.zeros(len(self.ties), w.slots["joint_settings"].dtype)])
        fill(w, "joint_states", [fresh_states(packed)])
        w.allocate(
            **dict.fromkeys(("joint_ends", "workspaces", "drive_targets", "joint_order", "joint_aims"), len(packed))
        )
        slots = w.joint_ends[:count]
        slots["body_a"], slots["body_b"] = np.concatenate(ends).T
        slots["kind"], slots["collide"] = joint_kinds(packed[:count]), np.concatenate(collide)
        pack_ties(self)

    def _pack_characters(self) -> None:
        w = self.arrays
        w.allocate(**dict.fromkeys(("playbacks", "clocks", "root_aims"), len(self.characters)))
        shelves = [self.repertoire.shelve(actor.rig, actor.conduct.clip) for actor in self.characters.values()]
        self.repertoire.stock(w)
        alike: dict[object, tuple[list[Actor], Tracks]] = {}
        for actor, (tracks, _, _) in zip(self.characters.values(), shelves, strict=True):
            character, conduct = actor.definition, actor.conduct
            if conduct.overrides or conduct.broken or not actor.template.enabled.all():
                stage_slots(w, actor)
            stage_playback(w, actor, self.repertoire)
            if not actor.has_state:
                edited = actor.name if conduct.overrides else None
                start = character.clip_start, conduct.speed, bool(character.clip), character.pose in (None, REST)
                alike.setdefault((id(actor.template), id(tracks), edited, start), ([], tracks))[0].append(actor)
        for actors, tracks in alike.values():
            begin(w, actors, tracks)

    def connect(self) -> None:
        """Work out, from the joints' ends, which cluster solves each joint and which bodies never collide."""
        w = self.arrays
        ends = np.stack([w.joint_ends["body_a"], w.joint_ends["body_b"]], axis=1).astype(np.int64)
        cluster_a, cluster_b = w.body_links["cluster"][ends].T
        owners = np.array(np.where(w.clusters["motion"][cluster_a] == tables.DYNAMIC, cluster_a, cluster_b))
        for row in np.flatnonzero(w.clusters["motion"][owners] != tables.DYNAMIC):
            more = w.body_links["cluster"][w.more_bodies[w.joint_ends[row].first_more : w.joint_ends[row].last_more]]
            owners[row] = max(more, key=lambda cluster: w.clusters["motion"][cluster], default=owners[row])
        w.joint_order[:] = np.argsort(owners, kind="stable")
        runs(w.clusters, "joint", np.bincount(owners, minlength=len(w.clusters)))
        listed = [pair for pair in self.scene.no_collide if all(map(self.has_own, pair))]
        pairs = np.concatenate(
            [
                ends[(w.joint_ends["collide"] == 0) & (w.joint_ends["kind"] >= 0)],
                np.array([[self.row_of(end) for end in pair] for pair in listed], np.int64).reshape(-1, 2),
                *(unit.template.excluded + unit.first_body for unit in self.units.values()),
            ]
        )
        keys = np.unique(np.concatenate([pairs[:, 0] << 32 | pairs[:, 1], pairs[:, 1] << 32 | pairs[:, 0]]))
        w.excluded = (keys & 0xFFFFFFFF).astype(np.int32)
        runs(w.body_links, "excluded", np.bincount(keys >> 32, minlength=len(w.bodies)))
        bar_shapes(w, keys >> 32, w.excluded)

    def _pack_options(self) -> None:
        w, scene = self.arrays, self.scene
        w.frame_seconds = np.array([1 / scene.rate])
        w.allocate(options=1, constants=tables.Constants.size)
        options, constants = w.options[0], tables.Constants.at(w.constants, 0)
        options.substeps, options.has_ground = scene.substeps or DEFAULT_SUBSTEPS, scene.ground
        options.is_planar = scene.dimension == "2d"
        options.has_bounce = bool(scene.restitution) or w.shapes["restitution"].any()
        options.sleep_frames = ceil(SLEEP_TIME * scene.rate) if scene.sleep else 0
        constants.substep_rate = rate = scene.rate * int(options.substeps)
        constants.frame_time, constants.substep = 1 / scene.rate, 1 / rate
        w.realms = realms([scene])
