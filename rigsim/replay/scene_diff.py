"""Which fields differ between two scenes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rigsim.documents.faults import KeyPath, dotted
from rigsim.documents.table_references import summarised

_Found = Iterator[tuple[KeyPath, Any, Any]]
_ORDERED = ("bodies", "characters", "joints")


@dataclass(frozen=True)
class Edit:
    """One field of a scene or rig, spelled as in files, or a long table's summary. None is a key that is left out."""

    key: str
    recorded: Any
    current: Any
    characters: tuple[str, ...] = ()
    """For a rig's field: every character that has it. `key` names the first."""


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
