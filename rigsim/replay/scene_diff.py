"""Which fields differ between two scenes, and where they are written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from rigsim.documents.base import FileModel, Model
from rigsim.documents.faults import KeyPath, dotted, shown
from rigsim.documents.origins import Origin
from rigsim.documents.table_references import summarised
from rigsim.model import Scene

_Found = Iterator[tuple[KeyPath, Any, Any]]
_STEP = re.compile(r"\[(?P<index>\d+)\]|\.(?P<name>[^.[]+)")
_ORDERED = ("bodies", "characters", "joints")


@dataclass(frozen=True)
class Edit:
    """One field of a scene or rig, spelled as in files, or a long table's summary. None is a key that is left out."""

    key: str
    recorded: Any
    current: Any
    characters: tuple[str, ...] = ()
    """For a rig's field: every character that has it. `key` names the first."""
    file: str | None = None
    line: int | None = None
    """What gives the current value: a line of the scene, a rig or a profile. None if that is not known."""


def _differences(path: KeyPath, old: Any, new: Any) -> _Found:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        for key in {**old, **new}:
            yield from _differences((*path, key), old.get(key), new.get(key))
        before, after = [key for key in old if key in new], [key for key in new if key in old]
        if before != after and path and path[-1] in _ORDERED:
            yield (*path, "(order)"), before, after
    elif old == new:
        return
    elif isinstance(old, list) and isinstance(new, list) and any(isinstance(item, Mapping) for item in old + new):
        for index in range(max(len(old), len(new))):
            yield from _differences(
                (*path, index), *(side[index] if index < len(side) else None for side in (old, new))
            )
    else:
        yield path, old, new


def _split(document: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a scene without its rigs or its length, and each character's rig."""
    scene = {key: value for key, value in document.items() if key not in ("rigs", "frames")}
    characters = {name: dict(character) for name, character in document.get("characters", {}).items()}
    rigs = {name: character.pop("rig", None) for name, character in characters.items()}
    named = document.get("rigs", {})
    scene |= {"bodies": scene.get("bodies", {}), "joints": scene.get("joints", {}), "characters": characters}
    return scene, {name: named.get(rig) if isinstance(rig, str) else rig for name, rig in rigs.items()}


def find_edits(recorded: Mapping[str, Any], current: Mapping[str, Any]) -> list[Edit]:
    """Compare two scene documents. An edit to a rig that many characters share is listed once."""
    (old, old_rigs), (new, new_rigs) = _split(summarised(recorded)), _split(summarised(current))
    edits = [Edit(dotted(path), before, after) for path, before, after in _differences((), old, new)]
    sharers: dict[tuple[int, int], list[str]] = {}
    for name in old_rigs:
        if name in new_rigs:
            sharers.setdefault((id(old_rigs[name]), id(new_rigs[name])), []).append(name)
    for names in sharers.values():
        found = _differences(("characters", names[0], "rig"), old_rigs[names[0]], new_rigs[names[0]])
        edits += [Edit(dotted(path), before, after, tuple(names)) for path, before, after in found]
    return edits


def _origin(key: str, scene: Scene) -> Origin | None:
    """Follow a dotted key through a scene, and on through the rig or the clip that it leads into."""
    origin, value, rest = scene._origin, cast(Any, scene), f".{key}"
    while step := _STEP.match(rest):
        part: str | int = int(step["index"]) if step["index"] else step["name"]
        taken = step.end()
        if isinstance(value, Mapping):  # A name may have dots.
            names = (name for name in value if f"{rest}.".startswith((f".{shown(name)}.", f".{shown(name)}[")))
            if (name := max(names, key=len, default=None)) is not None:
                part, taken = name, len(shown(name)) + 1
            value = value.get(part)
        elif isinstance(part, int):
            value = value[part] if isinstance(value, tuple) and part < len(value) else None
        elif value is scene and (part not in Scene.model_fields or part == "clips"):  # Shared clips get new names.
            return None
        else:
            value = vars(value).get(part) if isinstance(value, Model) else None
        rest = rest[taken:]
        origin = value._origin if isinstance(value, FileModel) and rest else origin.at(part)
    return origin.latest()


def locate_edits(edits: Iterable[Edit], scene: Scene) -> list[Edit]:
    """Return edits with their files and lines in the current scene. A key that is left out has its block's."""
    located = []
    for edit in edits:
        file, line, _ = (_origin(edit.key, scene) or Origin()).position
        located.append(replace(edit, file=file, line=line))
    return located
