"""Snapshots of scenes that play BVH, FBX or glTF clips. A release may fit such a clip to its rig in a better way."""

from typing import Any

from rigsim.documents.faults import dotted
from rigsim.model import Character, Cue, Scene
from rigsim.world.packing.packed_world import PackedWorld


def _players(scene: Scene) -> list[Character | Cue]:
    return [*scene.characters.values(), *scene.timeline]


def plays_imported(scene: Scene) -> bool:
    return any(clip._imported for player in _players(scene) for clip in player._clips.values())


def outline_of(scene: Scene, document: dict[str, Any]) -> dict[str, Any]:
    """Return a scene's document with each clip given by what it was made from, and not by its keys."""
    entries = [dict(entry) for entry in (*document.get("characters", {}).values(), *document.get("timeline", ()))]
    for entry, player in zip(entries, _players(scene), strict=True):
        entry.pop("get_up_clips", None)
        for path, clip in player._clips.items():
            entry[dotted(path)] = clip._imported.to_plain()[1:3] if clip._imported else clip.digest
    return document | {"characters": list(scene.characters), "timeline": entries, "clips": None}


def with_present_clips(packed: PackedWorld, contents: dict[str, Any], frame: int) -> dict[str, Any]:
    """Return a snapshot's contents, with the clip that the scene then plays in place of one that is not known."""
    scene, library, controls = packed.scene, packed.library, dict(contents["characters"])
    for name, character in scene.characters.items():
        clip = controls.get(name, {}).get("clip")
        if clip is not None and clip not in library.clips and clip not in contents["clips"]:
            cues = sorted((cue for cue in scene.timeline if cue.character == name), key=lambda cue: cue.frame)
            given: list[Character | Cue] = [character, *(cue for cue in cues if cue.frame < frame)]
            if imported := [each for each in given if each.clip and each.clip._imported]:
                controls[name] = controls[name] | {"clip": library.clip_of(character.rig, imported[-1]).digest}
    return contents | {"characters": controls}
