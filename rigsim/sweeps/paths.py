"""Paths into a scene, and the variants made by setting them.

Only the definitions along a path are taken apart. All else is shared between variants, so an unchanged rig is
validated and packed once.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import product
from math import sqrt
from typing import Annotated, Any, get_args, get_origin

from rigsim.documents.context import LoadContext
from rigsim.documents.faults import KeyPath, ValidationFailure, dotted, shown, suggestion
from rigsim.errors import DefinitionError, Problem, UsageError
from rigsim.maths import tuples as g
from rigsim.model import (
    Character,
    Clip,
    Cue,
    HeightField,
    Hull,
    Joint,
    Mesh,
    Model,
    Override,
    Posture,
    Profile,
    Rig,
    Scene,
)
from rigsim.model.characters.character import limb_name
from rigsim.model.characters.overrides import angular_in, slot_name
from rigsim.model.characters.profiles.changes import NONE

_INDEX = re.compile(r"\[([0-9]{1,9})\]")
_COMPONENTS = {2: ("min", "max"), 3: ("x", "y", "z")}
_RIVALS = {
    "mass": ("density",),
    "density": ("mass",),
    "pose": ("clip", "clip_start", "clip_end", "clip_speed", "clip_velocity"),
    "clip": ("pose",),
}
_CLOSED = {
    (Scene, "rigs"): "a scene's rigs are reached through its characters, as in characters.NAME.rig.",
    (Scene, "clips"): "a scene's clips are reached through those who play them, as in characters.NAME.clip.",
    (Scene, "expect"): "expectations do not change a run. Choose what to measure with the sweep's measures.",
    (Rig, "mirror"): "a loaded rig has both its sides already. Set both with a pattern, such as knee_*.",
    (Rig, "extends"): "a loaded rig has its base merged in already. Set the whole rig, as in characters.NAME.rig.",
    (Rig, "profiles"): "a loaded rig has its own profiles merged in already. Set the character's `profiles`.",
    (Override, "ragdoll_angular"): "an override never uses ragdoll_angular. Set its angular, or the rig's joint.",
    **dict.fromkeys(
        product((Mesh, HeightField, Hull), ["file"]),
        "a loaded shape no longer has a file. Set the whole shape, as in {type: mesh, file: level.obj}.",
    ),
}


@dataclass
class _Open:
    """A definition, mapping or list taken apart. Each change is another of these, or the number of an axis."""

    parts: dict[Any, Any]
    kind: type
    changes: dict[Any, _Open | int] = field(default_factory=dict)

    def axes(self) -> Iterator[int]:
        for change in self.changes.values():
            yield from [change] if isinstance(change, int) else change.axes()


@dataclass
class _Place:
    """Where a walk has got to, and what it has passed."""

    path: KeyPath
    value: Any
    kind: type[Model] | None = None  # of an optional block that is left out
    owner: Any = None  # the nearest definition that holds the value
    character: Character | None = None
    native: Joint | None = None  # within an override


def _open(place: _Place) -> _Open:
    value = place.value
    if isinstance(value, Model):
        keys, named = value._file_keys(), getattr(value, "TYPE", "general")
        parts = {keys[name]: part for name, part in value._settings().items()}
        return _Open(parts | ({} if named == "general" else {"type": named}), type(value))
    if isinstance(value, tuple):
        return _Open(dict(enumerate(value)), tuple)
    if isinstance(place.owner, Profile) and value:  # There None takes a key away, and is not one that is left out.
        return _Open({key: NONE if part is None else part for key, part in value.items()}, dict)
    return _Open(dict(value or {}), place.kind or dict)


def _is_rotation(place: _Place) -> bool:
    value = place.value
    return isinstance(value, tuple) and len(value) == 4 and all(isinstance(part, float) for part in value)


def _respelt(rotation: g.Quaternion, key: str) -> dict[str, Any]:
    """Return a rotation in the spelling that has `key`."""
    x, y, z, w = rotation
    if key == "euler":
        sine, low, high = 2 * (w * y - x * z), 1 - 2 * (x * x + y * y), 2 * (w * x + y * z)
        cosine = sqrt(low * low + high * high)
        if cosine < 1e-9:  # The first and last axes coincide, so the first takes all of their turn.
            return {"euler": (2 * g.atan2(x, w), g.atan2(sine, 0.0), 0.0)}
        last = g.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
        return {"euler": (g.atan2(high, low), g.atan2(sine, cosine), last)}
    if key not in ("axis", "angle"):
        raise ValidationFailure("a rotation's parts are euler.x, euler.y and euler.z, or axis and angle.")
    length = g.norm((x, y, z))
    return {"axis": g.unit((x, y, z)) if length else g.Z, "angle": 2 * g.atan2(length, w)}


def _block_of(annotation: Any) -> type[Model] | None:
    """Return the block that an optional key holds. A clip is none: it cannot be made one key at a time."""
    kinds = [get_args(kind)[0] if get_origin(kind) is Annotated else kind for kind in get_args(annotation)]
    blocks = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Model) and kind is not Clip]
    return blocks[0] if blocks else None


def _field(place: _Place, kind: type[Model], word: str) -> _Place:
    names = {key: name for name, key in kind._file_keys().items()}
    key = kind._file_keys().get(word, word)
    if key not in names:
        raise ValidationFailure(f"there is no key {shown(word)} here. {suggestion(word, names)}")
    if (kind, key) in _CLOSED:
        raise ValidationFailure(_CLOSED[kind, key])
    declared = kind.model_fields[names[key]]
    value = getattr(place.value, names[key], None if declared.is_required() else declared.default)
    if value is None and kind is Override and place.native and place.character:
        value = angular_in(place.native, place.character.mode) if key == "angular" else vars(place.native).get(key)
    if kind is Character and key == "profiles":
        value = place.value._as_listed[key]
    if value is None and key == "ragdoll_angular":
        value = place.value.angular
    block = _block_of(declared.annotation) if value is None else None
    return _Place((*place.path, key), value, block, place.value, place.character, place.native)


def _item(place: _Place, word: str) -> _Place:
    count = len(place.value)
    names = () if any(isinstance(item, Model) for item in place.value) else _COMPONENTS.get(count, ())
    index = names.index(word) if word in names else int(word) if re.fullmatch("[0-9]{1,9}", word) else count
    if index >= count:
        known = ", ".join([*names, f"[0] to [{count - 1}]"])
        raise ValidationFailure(
            f"there is no {shown(word)} here. " + (f"Choose from {known}." if count else "It is empty.")
        )
    return _Place((*place.path, index), place.value[index], None, place.owner, place.character, place.native)


def _entries(place: _Place, scene: Scene, words: Sequence[str]) -> Iterator[tuple[_Place, int]]:
    """Yield the entries of a mapping that the next words name, each with how many words it took."""
    held, section, rig = place.value, place.path[-1], place.character.rig if place.character else None
    known: Collection[str] = held
    canonical = None
    if rig and isinstance(place.owner, Character | Cue) and section in ("overrides", "limbs"):
        known, canonical = rig.joints, slot_name if section == "overrides" else limb_name
    elif rig and section == "joints":
        known, canonical = rig.joints, slot_name
    elif isinstance(place.owner, Cue) and section == "set" and place.owner.joint:
        known = scene.joints[place.owner.joint].LIVE
    spans = [".".join(words[:count]) for count in range(len(words), 0, -1)]  # A name may have dots.
    word = next((span for span in spans if span in known), words[0])
    if word in known:
        names = [word]
    elif "*" in word:
        if not (names := [name for name in known if fnmatchcase(name, word.replace("[", "[[]"))]):
            raise ValidationFailure(f"no name here matches {shown(word)}.")
    elif rig and canonical:
        names = [canonical(rig, word)]
    else:
        raise ValidationFailure(f"nothing here is named {shown(word)}. {suggestion(word, known)}")
    for name in names:
        key = next((key for key in held if rig and canonical and canonical(rig, key) == name), name)
        entry = _Place((*place.path, key), held.get(key), None, place.owner, place.character, place.native)
        if rig and canonical and section == "overrides":
            entry.value, entry.native = held.get(key, Override()), rig.joints[name]
        elif entry.value is None and isinstance(place.owner, Posture):
            entry.value = g.IDENTITY
        yield entry, word.count(".") + 1


def _steps(place: _Place, scene: Scene, words: Sequence[str]) -> list[tuple[_Place, int]]:
    value = place.value
    if isinstance(value, Character | Cue):
        place.character = value if isinstance(value, Character) else scene.characters.get(value.character or "")
    if isinstance(value, Model) or place.kind:
        return [(_field(place, place.kind or type(value), words[0]), 1)]
    if _is_rotation(place):
        place.value = value = _respelt(value, words[0])
    if isinstance(value, Mapping):
        return list(_entries(place, scene, words))
    if isinstance(value, tuple):
        return [(_item(place, word), 1) for word in (map(str, range(len(value))) if words[0] == "*" else words[:1])]
    if value is None:
        raise ValidationFailure(f"it is left out of the scene, so it has no {shown(words[0])} to change. Set it whole.")
    raise ValidationFailure(f"it is one value, with no {shown(words[0])} in it.")


class Template:
    """A scene with a gap at the end of each path."""

    def __init__(self, scene: Scene, paths: Sequence[str]) -> None:
        self._root = _open(_Place((), scene))
        self.targets: list[list[KeyPath]] = [[] for _ in paths]
        """For each path, the keys that it sets, spelt in full."""
        self._paths = list(paths)
        for axis, path in enumerate(paths):
            words = _INDEX.sub(r".\1", path).split(".")
            if not all(words):
                raise UsageError(f"{shown(path)}: this is not a path. Write one such as characters.rider.position.z.")
            if words[0] not in Scene.model_fields:
                words[:0] = [key for key in ("characters", "bodies", "joints") if words[0] in getattr(scene, key)][:1]
            if words[0] not in Scene.model_fields:
                known = [*Scene.model_fields, *scene.characters, *scene.bodies, *scene.joints]
                raise UsageError(f"{path}: the scene has no {shown(words[0])}. {suggestion(words[0], known)}")
            self._walk(scene, _Place((), scene), words, axis, None)
            if not self.targets[axis]:
                raise UsageError(f"{path}: this matches nothing, as the list is empty.")

    def _walk(self, scene: Scene, place: _Place, words: Sequence[str], axis: int, parent: _Open | None) -> None:
        try:
            steps = _steps(place, scene, words)
        except ValidationFailure as failure:
            raise UsageError(f"{self._paths[axis]}: at {dotted(place.path)}, {failure.faults[0].message}") from None
        node = self._root if parent is None else parent.changes.setdefault(place.path[-1], _open(place))
        if isinstance(node, int):
            raise self._overlap(axis, node)
        if isinstance(place.value, dict) and node.parts.keys() != place.value.keys():
            raise self._overlap(axis, next(node.axes()))  # two spellings of one rotation
        for step, taken in steps:
            key = step.path[-1]
            if node.kind is Override and key == "angular":
                node.parts["angular_source"] = "authored"
            if node.kind is Character and key in ("rig", "profiles"):
                self._unmerge(node, place.value, key == "rig" and taken < len(words), axis)
            if taken < len(words):
                self._walk(scene, step, words[taken:], axis, node)
                continue
            if (other := node.changes.get(key)) is not None:
                raise self._overlap(axis, other if isinstance(other, int) else next(other.axes()))
            node.changes[key] = axis
            self.targets[axis].append(step.path)
            if issubclass(node.kind, Model):
                for rival in (*_RIVALS.get(str(key), ()), *getattr(node.kind, "SHORTHAND", {}).get(key, ())):
                    node.parts.pop(rival, None)

    def _unmerge(self, node: _Open, character: Character, is_within_rig: bool, axis: int) -> None:
        """Let a character's profiles be applied anew, unless a path leads into the rig that they have made."""
        other = node.changes.get("profiles" if is_within_rig else "rig")
        if other is not None and (is_within_rig or isinstance(other, _Open)):
            first = other if isinstance(other, int) else next(other.axes())
            message = f"{self._paths[first]} changes the same rig. Vary either its profiles or its own keys."
            raise UsageError(f"{self._paths[axis]}: {message}")
        if not is_within_rig:
            node.parts |= character._as_listed

    def _overlap(self, axis: int, other: int) -> UsageError:
        return UsageError(f"{self._paths[axis]}: {self._paths[other]} sets this too. Keep one of the two.")

    @cached_property
    def _warned(self) -> set[Problem]:
        """What a profile has been warned of, which every variant would otherwise repeat."""
        return set()

    def fill(self, values: Sequence[Any], rigs: dict[Any, Any]) -> Scene:
        """Return the scene with a value in each gap. `rigs` keeps changed rigs, for later variants to share."""
        return Scene.build(_filled(self._root, values, rigs), LoadContext(folder=None, warned=self._warned))


def _filled(node: _Open, values: Sequence[Any], rigs: dict[Any, Any]) -> Any:
    used = [values[axis] for axis in node.axes()] if node.kind is Rig else []
    key = (id(node), *(value if isinstance(value, str) else id(value) for value in used))
    if key in rigs:
        return rigs[key][0]
    parts = node.parts | {
        name: values[change] if isinstance(change, int) else _filled(change, values, rigs)
        for name, change in node.changes.items()
    }
    if node.kind is tuple:
        return list(parts.values())
    parts = {name: part for name, part in parts.items() if part is not None}
    if node.kind is Rig:
        try:
            rigs[key] = (Rig.build(parts, LoadContext(folder=None)), used)  # Holding the values keeps their ids unique.
        except DefinitionError:
            return parts  # The scene reports it, with the whole path.
        return rigs[key][0]
    return parts
