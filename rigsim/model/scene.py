"""A scene: world settings, bodies, characters and the joints between them."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import PlainValidator

from rigsim.documents import bounds
from rigsim.documents.base import FileModel, plain, setting
from rigsim.documents.context import current
from rigsim.documents.faults import Fault, ValidationFailure, suggestion
from rigsim.documents.named import Named, read_named, salvage
from rigsim.documents.values import Flag, Friction, Pairs, Restitution, choices, each, numbers, vectors, whole_numbers
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.planar import check_flat
from rigsim.model.characters.character import Character
from rigsim.model.characters.clip import Clip
from rigsim.model.characters.reflexes import check_gravity
from rigsim.model.characters.rig import Rig
from rigsim.model.expectations import Expectation, check_expectations
from rigsim.model.files import read_shared
from rigsim.model.joints.catalogue import AnyJoint, read_joint
from rigsim.model.joints.local_frames import resolve_all
from rigsim.model.joints.references import WORLD, check_instance_name, check_joint, check_references, entries_of
from rigsim.model.placement import Placement, check_relative
from rigsim.model.timeline import Cue, check_timeline, resolve_timeline, review_overrides
from rigsim.model.tolerance import DEFAULT_MAX_SUBSTEPS, Tolerance

_WORLD_BODY = Body(motion="static")


def _shared(model: type[FileModel], value: object) -> Named[FileModel]:
    """Read the scene's own rigs or clips, and make their names known to what is read after them."""
    known, kind = current().shared, model.FORMAT.partition("/")[0]
    found: Mapping[str, FileModel | None] = dict.fromkeys(name for name, _ in entries_of(value))
    try:
        result = found = read_named(value, partial(read_shared, model), bounds.SCENE_BODIES)
    finally:
        known.update({(kind, name): entry for name, entry in found.items()})
    return result


def _timeline(value: object) -> tuple[Cue, ...]:
    return each(value, Cue.read, "a list of entries, such as [{frame: 60, character: rider, mode: ragdoll}]")


def _expectations(value: object) -> tuple[Expectation, ...]:
    return each(value, Expectation.read, "a list of entries, such as [{measure: joint_gap, max: 0.005}]")


def _bodies(value: object) -> Named[Body]:
    return read_named(value, Body.read, bounds.SCENE_BODIES)


def _characters(value: object) -> Named[Character]:
    return read_named(value, Character.read, bounds.SCENE_BODIES)


def _joints(value: object) -> Named[AnyJoint]:
    return read_named(value, read_joint, bounds.SCENE_JOINTS)


class Scene(FileModel):
    """Everything that a world starts from."""

    FORMAT = "scene/1"

    rate: Annotated[float, numbers(*bounds.RATE)] = setting(60.0, "Frames a second.", "Hz")
    substeps: Annotated[int, whole_numbers(1, bounds.SUBSTEPS)] | None = setting(
        None, "A fixed count of solver steps in each frame, in place of a tolerance."
    )
    tolerance: Annotated[Tolerance, PlainValidator(Tolerance.read)] | None = setting(
        None, "How far any stiff joint may be from met as a frame ends. Left out, {gap: 0.003, angle: 3deg}."
    )
    max_substeps: Annotated[int, whole_numbers(1, bounds.SUBSTEPS)] | None = setting(
        None, f"The most solver steps that meeting the tolerance may take. Left out, {DEFAULT_MAX_SUBSTEPS}."
    )
    frames: Annotated[int, whole_numbers(0, bounds.FRAMES)] = setting(300, "How many frames a run has by default.")
    gravity: Annotated[Vector, vectors(-bounds.SPEED, bounds.SPEED)] = setting(
        (0.0, 0.0, -9.81), "The acceleration of free fall.", "m/s²"
    )
    friction: Friction = setting(0.6, "The friction coefficient of the ground, and of shapes that give none.")
    restitution: Restitution = setting(0.0, "The bounciness of the ground, and of shapes that give none.")
    ground: Flag = setting(False, "Whether there is a plane at z = 0.")
    sleep: Flag = setting(True, "Whether bodies at rest stop being simulated until something disturbs them.")
    dimension: Annotated[Literal["3d", "2d"], choices(("3d", "2d"))] = setting(
        "3d", "With 2d, every body moves parallel to the XZ plane and turns only about Y."
    )
    rigs: Annotated[Mapping[str, Rig], PlainValidator(partial(_shared, Rig))] = setting(
        Named(), "Rigs for characters to name. Once the scene is built, the characters hold them and this is empty."
    )
    clips: Annotated[Mapping[str, Clip], PlainValidator(partial(_shared, Clip))] = setting(
        Named(), "Clips for characters and the timeline to name. Once the scene is built, this is empty too."
    )
    bodies: Annotated[Mapping[str, Body], PlainValidator(_bodies)] = setting(Named(), "Props and scenery by name.")
    characters: Annotated[Mapping[str, Character], PlainValidator(_characters)] = setting(
        Named(), "The characters by name."
    )
    joints: Annotated[Mapping[str, AnyJoint], PlainValidator(_joints)] = setting(
        Named(), "Joints between bodies, characters' parts and the world, by name."
    )
    no_collide: Pairs = setting((), "Pairs of bodies or parts that have no contacts with each other.")

    timeline: Annotated[tuple[Cue, ...], PlainValidator(_timeline)] = setting((), "What happens, and at which frame.")
    expect: Annotated[tuple[Expectation, ...], PlainValidator(_expectations)] = setting(
        (), "What must hold when the scene is run as a trial."
    )

    def to_document(self) -> dict[str, Any]:
        document, users = super().to_document(), [*self.characters.values(), *self.timeline]
        spelled = [user._settings() for user in users]
        for kind in ("rig", "clip"):
            document |= _share(kind, spelled)
        entries = [{key: plain(value) for key, value in entry.items()} for entry in spelled]
        if self.characters:
            document["characters"] = dict(zip(self.characters, entries, strict=False))
        return document | ({"timeline": entries[len(self.characters) :]} if self.timeline else {})

    def _spell(self, name: str, value: Any) -> Any:
        return None if name in ("characters", "timeline") else plain(value)  # `to_document` fills them in.

    def _check(self) -> Iterator[Fault]:
        yield from _check_parts(self.bodies, self.characters, self.joints, self.no_collide)
        for key in ("tolerance", "max_substeps"):
            if self.substeps is not None and getattr(self, key) is not None:
                yield Fault((key,), "has no effect, as `substeps` fixes the count. Remove one of the two.", True)
        yield from check_flat(self) if self.dimension == "2d" else ()
        for section in ("bodies", "characters"):
            for name, placed in getattr(self, section).items():
                yield from ValidationFailure(check_in_scene(self, placed)).under(section, name)
        for index, cue in enumerate(self.timeline):
            yield from ValidationFailure(check_in_scene(self, cue)).under("timeline", index)
        rigs = [character.rig for character in self.characters.values()]
        used = {id(each) for rig in rigs for each in _with_bases(rig)}
        for name, rig in self.rigs.items():
            if id(rig) not in used:
                yield Fault(("rigs", name), f"no character uses it. Write `rig: {name}` in one, or remove it.", True)
        users: list[Character | Cue] = [*self.characters.values(), *self.timeline]
        played = {clip._imported or id(clip) for user in users for clip in user._clips.values()}
        for name in (name for name, clip in self.clips.items() if (clip._imported or id(clip)) not in played):
            yield Fault(("clips", name), f"nothing plays it. Write `clip: {name}` in a character, or remove it.", True)
        find = partial(find_body, bodies=self.bodies, characters=self.characters)
        faults = list(check_timeline(self.timeline, self.characters, self.joints, find))
        yield from (
            faults or review_overrides(self.characters, self.timeline, self.bodies.keys() | self.characters.keys())[0]
        )
        yield from check_expectations(self.expect, self)
        for what, total, most in (
            ("bodies", len(self.bodies) + sum(len(rig.bodies) for rig in rigs), bounds.SCENE_BODIES),
            ("joints", len(self.joints) + sum(len(rig.joints) for rig in rigs), bounds.SCENE_JOINTS),
        ):
            if total > most:
                yield Fault(("characters",), f"these bring the scene to {total:,} {what}; the limit is {most:,}.", True)

    @classmethod
    def _check_remains(cls, settings: Mapping[str, Any]) -> Iterator[Fault]:
        bodies, characters = settings.get("bodies", {}), settings.get("characters", {})
        if isinstance(bodies, Mapping) and isinstance(characters, Mapping) and (bodies or characters):
            yield from _check_parts(
                salvage(bodies, Body.read, bounds.SCENE_BODIES),
                salvage(characters, Character.read, bounds.SCENE_BODIES),
                settings.get("joints"),
                settings.get("no_collide"),
            )

    def _resolve(self) -> None:
        placement = Placement(self.bodies, self.characters)
        relative = {name for name, body in self.bodies.items() if body.relative_to}
        posed = {name: joint for name, joint in self.joints.items() if relative.intersection(joint.ends)}
        joints = {**self.joints, **resolve_all(posed, placement.at_start, self.dimension)}
        joints |= resolve_all({n: j for n, j in joints.items() if n not in posed}, placement.at_rest, self.dimension)
        timeline = resolve_timeline(self.timeline, joints, self.characters)
        self.__dict__.update(joints=Named(joints), timeline=timeline, rigs=Named(), clips=Named())


def _with_bases(rig: Rig | None) -> Iterator[Rig]:
    while rig is not None:
        yield rig
        rig = rig._base


def check_in_scene(scene: Scene, given: Body | Character | Cue) -> Iterator[Fault]:
    """Yield what a scene's dimension or gravity rules out."""
    yield from check_flat(given) if scene.dimension == "2d" else ()
    yield from check_gravity(scene.gravity, given)


def _share(kind: str, entries: list[dict[str, Any]]) -> dict[str, Any]:
    """Give a name to each rig or clip that several entries have, and return the document's table of those."""
    groups: dict[FileModel, list[dict[str, Any]]] = {}
    by_identity: dict[int, list[dict[str, Any]]] = {}  # Hashing one is slow, so each object is hashed once.
    for entry in entries:
        if kind in entry:
            if id(entry[kind]) not in by_identity:
                by_identity[id(entry[kind])] = groups.setdefault(entry[kind], [])
            by_identity[id(entry[kind])].append(entry)
    table: dict[str, Any] = {}
    for model, users in groups.items():
        if len(users) > 1:
            label = f"{kind}_{len(table) + 1}"
            table[label] = model.to_document()
            for entry in users:
                entry[kind] = label
    return {f"{kind}s": table} if table else {}


def find_body(name: str, bodies: Mapping[str, Body | None], characters: Mapping[str, Character | None]) -> Body | None:
    if name == WORLD:
        return _WORLD_BODY
    if name in bodies:
        return bodies[name]
    owner, dot, part = name.partition(".")
    if owner not in characters:
        if dot:
            raise ValidationFailure(f"this scene has no character named {owner}. {suggestion(owner, characters)}")
        for owner, character in characters.items():
            if character is not None and name in character.rig.bodies:
                raise ValidationFailure(f"this scene has no body named {name}. Did you mean {owner}.{name}?")
        raise ValidationFailure(f"this scene has no body named {name}. {suggestion(name, [*bodies, WORLD])}")
    character = characters[owner]
    if character is None:
        return None
    parts = character.rig.bodies
    if not dot:
        raise ValidationFailure(f"{name} is a character, not a body. Name a part, such as {name}.{next(iter(parts))}.")
    if part not in parts:
        raise ValidationFailure(f"{owner} has no part named {part}. {suggestion(part, parts)}")
    return parts[part]


def _check_parts(
    bodies: Mapping[str, Body | None], characters: Mapping[str, Character | None], joints: object, no_collide: object
) -> Iterator[Fault]:
    for section, names in (("bodies", bodies), ("characters", characters)):
        for name in names:
            yield from ValidationFailure(check_instance_name(name)).under(section, name)
            if section == "characters" and name in bodies:
                yield Fault((section, name), "a body has this name too. Rename one.", True)
    yield from check_relative(bodies, characters)
    for name, joint in entries_of(joints):
        faults = check_joint(name, joint, lambda end: find_body(end, bodies, characters))
        yield from ValidationFailure(faults).under("joints", name)

    def find_collider(name: str) -> Body | None:
        if name == WORLD:
            raise ValidationFailure("world is not a body with shapes. Name a body or a character's part.")
        return find_body(name, bodies, characters)

    yield from check_references({}, no_collide, find_collider)
