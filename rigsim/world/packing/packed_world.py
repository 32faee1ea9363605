"""Packing a world's instances and joints into the solver's arrays."""

from __future__ import annotations

import json
from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np

from rigsim.documents.arguments import definition_of
from rigsim.documents.faults import ValidationFailure
from rigsim.errors import UnknownNameError
from rigsim.kernels.collision.contact_cache import lay_out_cache
from rigsim.kernels.collision.narrow_phase import mask_self_collisions
from rigsim.kernels.data import tables
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.record_arrays import fill, runs
from rigsim.kernels.data.tuning import SLEEP_TIME, USUAL_SUBSTEPS
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.maths.pose import Pose
from rigsim.model import WORLD, AnyJoint, Body, Character, MassFrame, Rig, Scene
from rigsim.model.bodies.mass import inward
from rigsim.model.bodies.overlap import Solid
from rigsim.model.bodies.shapes import Faceted
from rigsim.model.characters.posture import REST
from rigsim.model.joints.catalogue import read_joint
from rigsim.model.joints.references import check_joint
from rigsim.model.scene import find_body
from rigsim.world.packing.character_control import CharacterControl
from rigsim.world.packing.characters import begin, in_world_space, write_bumpers, write_playback, write_slots
from rigsim.world.packing.clip_library import ClipLibrary
from rigsim.world.packing.general_joints import fresh_states, joint_kinds
from rigsim.world.packing.instances import CharacterInstance, Instance, SceneJoint, owners_of
from rigsim.world.packing.reflexes import write_reflexes
from rigsim.world.packing.rig_templates import RigTemplate
from rigsim.world.packing.scene_joints import pack_scene_joints
from rigsim.world.packing.surfaces import pack_surfaces, shared_surfaces
from rigsim.world.packing.templates import Template, mass_pose, scene_parameters, shape_row
from rigsim.world.packing.tolerance import pack_tolerance
from rigsim.world.packing.tracks import Tracks

_ABSENT = "is not in its world: it has been removed, or joins at the next step."


def first_room(shapes: Array) -> Array:
    """Return how many contacts there is room to cache, at first, for dynamic clusters of that many shapes."""
    return np.asarray(16 + 4 * shapes)


class PackedWorld:
    """A world's contents, and their arrays."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.library = ClipLibrary()
        self._templates: dict[int, RigTemplate] = {}
        self._rigs: dict[str, Rig] = {}
        self._serials = 0
        placed: dict[str, Body | Character] = {WORLD: Body(motion="static"), **scene.bodies, **scene.characters}
        self.instances = {name: self.make_instance(name, definition) for name, definition in placed.items()}
        self.scene_joints = {
            name: SceneJoint(name, joint, id=n) for n, (name, joint) in enumerate(scene.joints.items(), 1)
        }
        self.next_id = len(self.scene_joints) + 1
        self.pack()

    def make_instance(self, name: str, definition: Body | Character) -> Instance:
        if isinstance(definition, Character):
            return self.assign_ids(self._character_instance(name, definition))
        if definition.relative_to is not None:
            owner, _, part = definition.relative_to.partition(".")
            holder = self._character_instance(owner, self.scene.characters[owner])
            definition = in_world_space(
                definition, holder, part, self.library.pack(holder.rig, holder.control.clip).tracks
            )
        return self.assign_ids(Instance(name, definition, Template({name: definition}, self.scene)))

    def _character_instance(self, name: str, definition: Character) -> CharacterInstance:
        if id(definition.rig) not in self._templates:
            self._templates[id(definition.rig)] = RigTemplate(definition.rig, self.scene)
        template = self._templates[id(definition.rig)]
        return CharacterInstance(name, definition, template, self.first_control(name, definition))

    def assign_ids(self, instance: Instance) -> Instance:
        """Give an instance's bodies serials above all before. They rise with the rows, and stay when rows move."""
        instance.first_serial, self._serials = self._serials, self._serials + len(instance.template.index)
        return instance

    def read_instance(self, document: Mapping[str, Any]) -> Body | Character:
        """Read what an `add` command holds. Equal rigs become one object, and so share a template."""
        if "body" in document:
            return Body.from_document(document["body"])
        character = document["character"]
        if (text := json.dumps(character["rig"])) not in self._rigs:
            self._rigs[text] = Rig.from_document(character["rig"])
        return Character.from_document({**character, "rig": self._rigs[text]})

    def added_instance(self, name: str, document: Mapping[str, Any]) -> Instance:
        instance = self.make_instance(name, self.read_instance(document))
        instance.document = document
        return instance

    def added_joint(
        self, name: str, number: int, document: Mapping[str, Any], instances: Mapping[str, Instance]
    ) -> SceneJoint:
        """Make a scene joint from a command or a snapshot. It may come from elsewhere, so its bodies are checked."""

        def find(end: str) -> Body | None:
            owner = end.partition(".")[0]
            held = instances[owner].definition if owner in instances else None
            bodies = {owner: held} if isinstance(held, Body) else {}
            return find_body(end, bodies, {owner: held} if isinstance(held, Character) else {})

        def read(given: Mapping[str, Any]) -> AnyJoint:
            if faults := check_joint(name, given, find):
                raise ValidationFailure(faults)
            return read_joint(given)

        return SceneJoint(name, definition_of(document, read, name), id=number, is_added=True)

    def has_own(self, name: str) -> bool:
        """Say whether the scene's own body, character or part of that name is still here."""
        instance = self.instances.get(name.partition(".")[0])
        return instance is not None and instance.document is None

    @property
    def joint_owners(self) -> list[CharacterInstance | SceneJoint]:
        return [*self.characters.values(), *self.scene_joints.values()]

    def first_control(self, name: str, character: Character) -> CharacterControl:
        return CharacterControl.starting(
            name, character, self.library.add(self.library.clip_of(character.rig, character))
        )

    def character(self, name: str) -> CharacterInstance:
        if name not in self.characters:
            raise UnknownNameError(f"The character {name} {_ABSENT}")
        return self.characters[name]

    def locate(self, body: str) -> tuple[Instance, int]:
        """Return a body's instance, and its number there."""
        owner, dot, part = body.partition(".")
        instance = self.instances.get(owner)
        if instance is None or (
            part not in instance.template.index if isinstance(instance, CharacterInstance) else dot
        ):
            raise UnknownNameError(f"The body {body} {_ABSENT}")
        return instance, instance.template.index[part] if dot else 0

    def row_of(self, body: str) -> int:
        instance, number = self.locate(body)
        return instance.first_body + number

    def frame_of(self, body: str) -> MassFrame:
        instance, number = self.locate(body)
        return instance.template.frames[number]

    def authored_pose(self, body: str) -> Pose:
        """Return a body's authored frame in float64."""
        own, authored = mass_pose(self.arrays.bodies[self.row_of(body)]), inward(self.frame_of(body))
        return Pose(own.point_outward(authored.position), own.frame_outward(authored.rotation))

    @property
    def joint_names(self) -> list[str]:
        """The name of each row of the joint arrays: `character.joint` for a slot."""
        slots = [f"{name}.{joint}" for name, instance in self.characters.items() for joint in instance.template.joints]
        return [*slots, *self.scene_joints]

    def pack(self) -> None:
        """Make new arrays, with everything new where it starts. The state of what was here before is left blank."""
        self.arrays, self.packed_instances, self.is_packed = Arrays(), list(self.instances.values()), False
        self.body_names = [name for instance in self.instances.values() for name in instance.body_names]
        self.body_rows = {name: row for row, name in enumerate(self.body_names) if row}
        self.characters = {
            name: instance for name, instance in self.instances.items() if isinstance(instance, CharacterInstance)
        }
        self._pack_bodies()
        self._pack_joints()
        self._pack_characters()
        self.connect()
        self._pack_options()
        for instance in self.packed_instances:
            instance.has_state = True
        self.packed_joints, self.joints_on = list(self.scene_joints.values()), dict[str, list[SceneJoint]]()
        for joint in self.packed_joints:
            joint.has_state = True
            self.index_joint(joint)
        self.is_packed = True

    def index_joint(self, joint: SceneJoint) -> None:
        """List a joint under each instance that it holds. It stays listed until the next packing, even if removed."""
        for owner in owners_of(joint.definition):
            self.joints_on.setdefault(owner, []).append(joint)

    def _pack_bodies(self) -> None:
        w, instances = self.arrays, list(self.instances.values())
        fill(w, "masses", [instance.template.masses for instance in instances])
        w.allocate(bodies=len(w.masses))
        ground = shape_row(
            tables.PLANE, Solid(g.ZERO, g.IDENTITY, g.ZERO, 0.0), 0.0, 0.0
        )  # The scene gives its surface
        shapes = fill(w, "shapes", [np.array([ground], tables.Shape.dtype), *(u.template.shapes for u in instances)])
        self.pack_surfaces()
        w.allocate(clusters=len(instances), body_topology=len(w.bodies))
        clusters = w.clusters
        clusters["motion"] = [instance.template.motion for instance in instances]
        clusters["next_substeps"] = USUAL_SUBSTEPS
        body_counts = runs(clusters, "body", [len(instance.template.masses) for instance in instances])
        shape_counts = runs(clusters, "shape", [len(instance.template.shapes) for instance in instances], first=1)
        shapes["body"][1:] += np.repeat(clusters["first_body"], shape_counts)
        w.body_topology["cluster"] = np.repeat(np.arange(len(instances)), body_counts)
        lay_out_cache(w, np.where(clusters["motion"] == tables.DYNAMIC, first_room(shape_counts), 0))
        offsets = [instance.first_serial for instance in instances] - clusters["first_body"].astype(np.int64)
        w.serials = np.arange(len(w.bodies), dtype=np.int64) + np.repeat(offsets, body_counts)
        for number, (instance, first) in enumerate(zip(instances, clusters["first_body"].tolist(), strict=True)):
            instance.cluster, instance.first_body = number, first
            if not isinstance(instance, CharacterInstance) and not instance.has_state:
                w.bodies[instance.bodies] = instance.template.start(instance.definition)

    def _faceted(self) -> list[Faceted]:
        return [shape for instance in self.instances.values() for shape in instance.template.faceted]

    def pack_surfaces(self) -> None:
        self._surfaces = pack_surfaces(self.arrays, self._faceted())

    def has_same_surfaces(self) -> bool:
        return self._surfaces is not None and self._surfaces is shared_surfaces(self._faceted())

    def _pack_joints(self) -> None:
        w, settings, count = self.arrays, [], 0
        ends, collide = [np.zeros((0, 2), np.int64)], [np.zeros(0, bool)]
        for number, character in enumerate(self.characters.values()):
            character.number, character.first_joint = number, count
            settings.append(character.template.native_settings(character.control.mode))
            ends.append(character.template.ends + character.first_body)
            collide.append(character.template.collide)
            count += len(settings[-1])
        records = fill(
            w, "joint_settings", [*settings, np.zeros(len(self.scene_joints), w.fields["joint_settings"].dtype)]
        )
        fill(w, "joint_states", [fresh_states(records)])
        w.allocate(
            **dict.fromkeys(("joint_ends", "workspaces", "drive_targets", "joint_order", "joint_aims"), len(records))
        )
        slots = w.joint_ends[:count]
        slots["body_a"], slots["body_b"] = np.concatenate(ends).T
        slots["kind"], slots["collide"] = joint_kinds(records[:count]), np.concatenate(collide)
        pack_scene_joints(self, list(self.scene_joints.values()))

    def _pack_characters(self) -> None:
        w = self.arrays
        w.allocate(**dict.fromkeys(("playbacks", "clocks", "root_aims"), len(self.characters)))
        w.allocate(
            **dict.fromkeys(("figures", "tunings", "reactions", "helps"), len(self.characters)), springs=0, touches=0
        )
        w.allocate(body_figures=len(w.bodies), joint_figures=len(w.joint_ends), reflex_targets=len(w.joint_ends))
        w.drives = w.drive_targets
        self.has_scenery = any(each.template.motion != tables.DYNAMIC for each in self.packed_instances[1:])
        clips = [self.library.pack(character.rig, character.control.clip) for character in self.characters.values()]
        self.library.upload(w)
        write_bumpers(w, list(self.characters.values()))
        alike: dict[object, tuple[list[CharacterInstance], Tracks]] = {}
        for character, (tracks, _, _) in zip(self.characters.values(), clips, strict=True):
            definition, control = character.definition, character.control
            if control.overrides or control.broken or not character.template.enabled.all():
                write_slots(w, character)
            write_playback(w, character, self.library)
            self.write_reflexes(character)
            if not character.has_state:
                edited = character.name if control.overrides else None
                start = definition.clip_start, control.speed, bool(definition.clip), definition.pose in (None, REST)
                alike.setdefault((id(character.template), id(tracks), edited, start), ([], tracks))[0].append(character)
        for characters, tracks in alike.values():
            begin(w, characters, tracks)

    def write_reflexes(self, character: CharacterInstance) -> None:
        write_reflexes(self.arrays, character, self.library, self.has_scenery)

    def connect(self) -> None:
        """Work out, from the joints' ends, which cluster solves each joint and which bodies never collide."""
        w = self.arrays
        ends = np.stack([w.joint_ends["body_a"], w.joint_ends["body_b"]], axis=1).astype(np.int64)
        cluster_a, cluster_b = w.body_topology["cluster"][ends].T
        owners = np.array(np.where(w.clusters["motion"][cluster_a] == tables.DYNAMIC, cluster_a, cluster_b))
        for row in np.flatnonzero(w.clusters["motion"][owners] != tables.DYNAMIC):
            more = w.body_topology["cluster"][w.more_bodies[w.joint_ends[row].first_more : w.joint_ends[row].last_more]]
            owners[row] = max(more, key=lambda cluster: w.clusters["motion"][cluster], default=owners[row])
        w.joint_order[:] = np.argsort(owners, kind="stable")
        runs(w.clusters, "joint", np.bincount(owners, minlength=len(w.clusters)))
        is_outer = (cluster_a != cluster_b) | (w.joint_ends["last_more"] > w.joint_ends["first_more"])
        w.clusters["has_outer_joints"] = np.bincount(owners[is_outer], minlength=len(w.clusters)) > 0
        listed = [pair for pair in self.scene.no_collide if all(map(self.has_own, pair))]
        pairs = np.concatenate(
            [
                ends[(w.joint_ends["collide"] == 0) & (w.joint_ends["kind"] >= 0)],
                np.array([[self.row_of(end) for end in pair] for pair in listed], np.int64).reshape(-1, 2),
                *(instance.template.excluded + instance.first_body for instance in self.characters.values()),
            ]
        )
        keys = np.unique(np.concatenate([pairs[:, 0] << 32 | pairs[:, 1], pairs[:, 1] << 32 | pairs[:, 0]]))
        w.excluded = (keys & 0xFFFFFFFF).astype(np.int32)
        runs(w.body_topology, "excluded", np.bincount(keys >> 32, minlength=len(w.bodies)))
        mask_self_collisions(w, keys >> 32, w.excluded)

    def _pack_options(self) -> None:
        w, scene = self.arrays, self.scene
        w.frame_seconds, w.frame_rate = np.array([1 / scene.rate]), np.array([scene.rate], np.float64)
        w.allocate(options=1, constants=tables.Constants.size)
        options, constants = w.options[0], tables.Constants.at(w.constants, 0)
        options.has_ground = scene.ground
        options.is_planar = scene.dimension == "2d"
        options.sleep_frames = ceil(SLEEP_TIME * scene.rate) if scene.sleep else 0
        constants.frame_time = 1 / scene.rate
        pack_tolerance(scene, options, constants)
        w.scene_parameters = scene_parameters([scene])
        self.find_restitution()

    def find_restitution(self) -> None:
        self.arrays.options["has_restitution"] = bool(self.scene.restitution) or self.arrays.shapes["restitution"].any()
