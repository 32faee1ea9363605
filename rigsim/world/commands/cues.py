"""Turning a cue into commands. A timeline entry and a call from Python become the same ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from rigsim.documents.base import plain
from rigsim.model import Cue, Rig
from rigsim.model.characters.overrides import slot_name
from rigsim.world.commands.command import Command
from rigsim.world.packing.packed_world import PackedWorld


def commands_of(packed: PackedWorld, cue: Cue, from_timeline: bool, rig: Rig | None = None) -> Iterator[Command]:
    """Yield what an entry asks for, in the order in which it happens. `rig` is that of a character yet to join."""
    if cue.joint is not None:
        yield Command("set_joint", cue.joint, {"changes": plain(cue.set)}, from_timeline)
        return
    if cue.character is None:
        push = {"impulse": cue.impulse, "angular": cue.angular_impulse, "point": cue.point}
        yield Command("impulse", cue.body or "", {key: value for key, value in push.items() if value}, from_timeline)
        return
    rig, blend = rig or packed.characters[cue.character].rig, {} if cue.blend is None else {"blend": cue.blend}
    found: list[tuple[str, dict[str, Any]]] = []
    for key in cue.clear_override:
        found.append(("clear_override", {"slot": slot_name(rig, key)}))
    for key, edit in cue.overrides.items():
        found.append(("override", {"slot": slot_name(rig, key), "edit": edit.to_document()}))
    if cue.clip is not None or cue.pose is not None:
        clip = packed.library.clip_of(rig, cue)
        if from_timeline:
            packed.library.add(clip)
        elif clip.digest not in packed.library.clips:
            found.append(("learn", {"clip": clip.to_document()}))
        found.append(("play", {"clip": clip.digest, "start": cue.clip_start, "speed": cue.clip_speed, **blend}))
    found += [("root", {"root": cue.root, **blend})] if cue.root else []
    found += [("recover", {})] if cue.recover else [("mode", {"mode": cue.mode, **blend})] if cue.mode else []
    if cue.strength is not None or cue.limbs:
        found.append(("strength", {"strength": cue.strength, "limbs": dict(cue.limbs), **blend}))
    found += [] if cue.reflexes is None else [("reflexes", {"reflexes": list(cue.reflexes)})]
    found += [] if cue.assist is None else [("assist", {"caps": cue.assist.to_document()})]
    found += [("get_up", {})] if cue.get_up else []
    for kind, values in found:
        yield Command(kind, cue.character, values, from_timeline)


def commands_by_frame(packed: PackedWorld, timeline: Iterable[Cue]) -> dict[int, list[Command]]:
    commands: dict[int, list[Command]] = {}
    for cue in timeline:
        commands.setdefault(cue.frame, []).extend(commands_of(packed, cue, from_timeline=True))
    return commands
