"""A scene's timeline: what happens at which frame."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Annotated, Any

from pydantic import PlainValidator

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, setting
from rigsim.documents.faults import Fault, KeyPath, ValidationFailure, suggestion
from rigsim.documents.named import Named
from rigsim.documents.values import Flag, Name, Point, Velocity, each, is_list, vectors, whole_numbers
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.body import Body
from rigsim.model.characters.character import (
    MEANINGS,
    AssistCaps,
    Character,
    ClipName,
    ClipSpeed,
    Limbs,
    ModeName,
    Overrides,
    PoseName,
    RootName,
    Strength,
    check_direction,
)
from rigsim.model.characters.clip import Clip, Seconds, fitted
from rigsim.model.characters.overrides import Override, apply_edit, check_slots_once, slot_name, unused_keys
from rigsim.model.characters.reflexes import Reflexes
from rigsim.model.joints.catalogue import AnyJoint
from rigsim.model.joints.edits import changed, spelt_changes

_TARGETS = {"character": "a `character`", "body": "a `body`, such as rider.chest", "joint": "a `joint`"}
_BODY_KEYS = ("impulse", "angular_impulse", "point")
_BLENDED = ("mode", "pose", "clip", "root", "strength", "limbs")
Push = Annotated[Vector, vectors(-bounds.EFFORT, bounds.EFFORT)]


def _slots(value: object) -> tuple[str, ...]:
    return each(value, scalars.name, "[knee_l, 7]") if is_list(value) else (scalars.name(value),)


def _frozen(value: object) -> Any:
    if isinstance(value, Mapping):
        return Named({key: _frozen(item) for key, item in value.items()})
    return each(value, _frozen, "a list") if is_list(value) else value


def _fields(value: object) -> Any:
    """Keep the values as they are typed. Only the joint that they are for can say what they mean."""
    if not isinstance(value, Mapping):
        raise ValidationFailure("needs a mapping of the joint's fields to their new values, such as {length: [0, 2]}.")
    return _frozen({str(key): item for key, item in value.items()})


class Cue(Model):
    """One entry of a timeline. It directs a character, shoves a body, or changes a joint."""

    frame: Annotated[int, whole_numbers(0, bounds.FRAMES)] = setting(..., "It applies once this many frames have run.")
    character: Name | None = setting(None, "The character to direct.")
    body: Name | None = setting(None, "The body or character's part to shove.")
    mode: ModeName | None = setting(None, MEANINGS["mode"])
    recover: Flag = setting(False, "Stands the character up where it lies, in normal mode and its animated pose.")
    pose: PoseName | None = setting(None, MEANINGS["pose"])
    clip: ClipName | None = setting(None, MEANINGS["clip"])
    clip_start: Seconds = setting(0.0, MEANINGS["clip_start"], "s")
    clip_end: Seconds | None = setting(None, MEANINGS["clip_end"], "s")
    clip_speed: ClipSpeed = setting(1.0, MEANINGS["clip_speed"])
    root: RootName | None = setting(None, MEANINGS["root"])
    strength: Strength | None = setting(None, MEANINGS["strength"])
    limbs: Limbs = setting(Named(), MEANINGS["limbs"])
    blend: Seconds | None = setting(None, "How long this entry's changes of target and strength take.", "s")
    overrides: Overrides = setting(Named(), "Edits to slots' overrides, by joint name or slot number.")
    clear_override: Annotated[tuple[str, ...], PlainValidator(_slots)] = setting((), "The slots to make native again.")
    impulse: Push | None = setting(None, "The momentum to add, in world axes.", "N·s")
    angular_impulse: Push | None = setting(None, "The angular momentum to add, in world axes.", "N·m·s")
    point: Point | None = setting(None, "Where the impulse acts, in the world. Left out, at the centre of mass.", "m")
    joint: Name | None = setting(None, "The scene's joint to change.")
    set: Annotated[Mapping[str, Any], PlainValidator(_fields)] = setting(Named(), "The joint's new live fields.")
    reflexes: Reflexes | None = setting(None, MEANINGS["reflexes"])
    assist: AssistCaps | None = setting(None, MEANINGS["assist"])
    get_up: Flag = setting(False, "Makes the character begin to get up at once, by its drives and under capped help.")

    @property
    def _clips(self) -> dict[KeyPath, Clip]:
        return {("clip",): self.clip} if self.clip else {}

    clip_velocity: Velocity | None = setting(None, MEANINGS["clip_velocity"], "m/s")

    def _check(self) -> Iterator[Fault]:
        given = [key for key in self._settings() if key not in ("frame", *_TARGETS)]
        targets = [key for key in _TARGETS if getattr(self, key) is not None]
        if len(targets) != 1:
            yield Fault((), "needs either `character` or `body` or `joint`. Give one of the three.")
        elif not given:
            yield Fault((), "does nothing. Add a key such as `mode`, `recover: true`, `impulse` or `set`.")
        for key in given if len(targets) == 1 else ():
            wanted = "body" if key in _BODY_KEYS else "joint" if key == "set" else "character"
            if wanted not in targets:
                yield Fault((key,), f"applies to {_TARGETS[wanted]}. Put it in an entry of its own.", True)
        if self.point is not None and self.impulse is None:
            yield Fault(("point",), "has no effect without `impulse`. Add that, or remove this.", True)
        if self.blend is not None and (self.recover or not any(key in given for key in _BLENDED)):
            yield Fault(
                ("blend",), f"has no effect here. It goes with {', '.join(_BLENDED)}, and not with recover.", True
            )
        if self.recover and self.mode == "ragdoll":
            yield Fault(("mode",), "has no effect, because `recover` makes the mode normal. Go limp a frame later.")
        if self.get_up and (self.recover or self.mode == "ragdoll"):
            other = "recover" if self.recover else "mode"
            yield Fault((other,), "works against `get_up`. Keep one of the two.", True)


def in_order(timeline: Sequence[Cue]) -> list[tuple[int, Cue]]:
    """Return the entries with their places in the file, by frame and then as written."""
    return sorted(enumerate(timeline), key=lambda entry: entry[1].frame)


def check_timeline(
    timeline: Sequence[Cue],
    characters: Mapping[str, Character],
    joints: Collection[str],
    find: Callable[[str], Body | None],
) -> Iterator[Fault]:
    for index, cue in enumerate(timeline):
        faults: list[Fault] = []
        if cue.body is not None:
            try:
                if (body := find(cue.body)) is not None and body.motion != "dynamic":
                    raise ValidationFailure(
                        f"{cue.body} is {body.motion}, so no impulse moves it. Name a dynamic body."
                    )
            except ValidationFailure as failure:
                faults = failure.under("body")
        elif cue.joint is not None:
            if cue.joint not in joints:
                faults = [
                    Fault(("joint",), f"this scene has no joint named {cue.joint}. {suggestion(cue.joint, joints)}")
                ]
        elif cue.character and cue.character in characters:
            rig = characters[cue.character].rig
            faults = [*check_direction(rig, cue), *check_slots_once(rig, cue.clear_override, ("clear_override",))]
        else:
            faults = [
                Fault(("character",), f"no character is named {cue.character}. {suggestion(cue.character, characters)}")
            ]
        yield from ValidationFailure(faults).under("timeline", index)


def resolve_timeline(
    timeline: Sequence[Cue], joints: Mapping[str, AnyJoint], characters: Mapping[str, Character]
) -> tuple[Cue, ...]:
    """Fit clips to their rigs. Apply changes to joints in their order, and spell them as a document does."""
    result, held, faults = list(timeline), dict(joints), []
    for index, cue in in_order(timeline):
        if cue.clip and cue.character and (clip := fitted(cue.clip, characters[cue.character].rig)) is not cue.clip:
            result[index] = cue.replace(clip=clip)
        try:
            if cue.joint is not None:
                held[cue.joint] = changed(held[cue.joint], cue.set)
                result[index] = cue.replace(set=spelt_changes(held[cue.joint], cue.set))
        except ValidationFailure as failure:
            faults += failure.under("timeline", index, "set")
    if faults:
        raise ValidationFailure(faults)
    return tuple(result)


def review_overrides(
    characters: Mapping[str, Character], timeline: Sequence[Cue], others: Collection[str]
) -> tuple[list[Fault], list[Fault]]:
    """Apply a scene's overrides in the order in which they will happen. Return the errors, and the warnings."""
    held: dict[tuple[str, str], Override] = {}
    errors: list[Fault] = []
    warnings: list[Fault] = []
    steps: list[tuple[KeyPath, str, Character | Cue]] = [(("characters", n), n, c) for n, c in characters.items()]
    steps += [(("timeline", index), cue.character, cue) for index, cue in in_order(timeline) if cue.character]
    for path, character, step in steps:
        rig = characters[character].rig
        for key in step.clear_override if isinstance(step, Cue) else ():
            held.pop((character, slot_name(rig, key)), None)
        for key, edit in step.overrides.items():
            name = slot_name(rig, key)
            try:
                held[character, name] = apply_edit(rig, character, others, name, held.get((character, name)), edit)
            except ValidationFailure as failure:
                errors += failure.under(*path, "overrides", key)
                continue
            unused = [f for f in unused_keys(rig.joints[name], held[character, name]) if getattr(edit, str(f.path[0]))]
            warnings += ValidationFailure(unused).under(*path, "overrides", key)
    return errors, warnings
