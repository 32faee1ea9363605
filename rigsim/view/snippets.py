"""The changes made on the page, as YAML to copy."""

from __future__ import annotations

from typing import Any, NamedTuple

import yaml

from rigsim.model import Scene
from rigsim.view.edits import Edits
from rigsim.view.sources import Source


class Snippet(NamedTuple):
    advice: str
    """Where to put it."""
    text: str


def _snippet(advice: str, document: dict[str, Any]) -> Snippet:
    return Snippet(advice, yaml.safe_dump(document, default_flow_style=None, sort_keys=False, allow_unicode=True))


def _scene_keys(edits: Edits) -> dict[str, Any]:
    characters: dict[str, dict[str, Any]] = {
        name: {"profiles": [{"slots": profile.to_document()["slots"]}]} for name, profile in edits.profiles().items()
    }
    for (name, joint), override in edits.overrides.items():
        characters.setdefault(name, {}).setdefault("overrides", {})[joint] = override.to_document()
    keys = {"characters": characters, "timeline": [cue.to_document() for cue in edits.cues]}
    return {key: value for key, value in keys.items() if value}


def snippets_of(source: Source, edits: Edits) -> list[Snippet]:
    """A scene gets keys to merge. A rig gets a profile, and a scene too if it was directed."""
    keys = _scene_keys(edits)
    if source.recording or source.scene.source:
        place = "the scene that was recorded" if source.recording else source.title
        return [_snippet(f"Merge this into {place}. Add to the end of any list that it has.", keys)] if edits else []
    advice = "Save this as a new file, and list it last in the profiles of the rig or of a character."
    snippets = [_snippet(advice, profile.to_document()) for profile in edits.profiles().values()]
    if edits.cues:
        ((name, character),) = source.scene.characters.items()
        placed = {"rig": source.name, "mode": character.mode, "position": list(character.position)}
        characters = {name: placed | keys.pop("characters", {}).get(name, {})}
        scene = {"format": Scene.FORMAT, "ground": True, "characters": characters, **keys}
        advice = "A rig has no timeline, so here is a scene of the whole run. Save it where you ran rigsim."
        snippets.append(_snippet(advice, scene))
    return snippets
