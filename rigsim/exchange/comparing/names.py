"""Finding which of a file's names stands for each body of a scene."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from rigsim.documents.faults import shown, suggestion
from rigsim.documents.parser import parse
from rigsim.errors import DefinitionError, Problem, UsageError
from rigsim.exchange.readers.skeleton import refuse
from rigsim.model import Rig, Scene, files
from rigsim.model.output_files import PathLike, as_path
from rigsim.replay.phrases import some

NameMap = Mapping[str, str] | PathLike


def _plain(name: str) -> str:
    """Engines change the case of names, their punctuation, and a namespace such as `mixamorig:`."""
    return re.sub(r"[\W_]", "", re.split("[:|/]", name)[-1]).casefold()


def _chosen(scene: Scene, character: str | None) -> list[str]:
    if character is not None and character not in scene.characters:
        advice = suggestion(character, scene.characters) if scene.characters else "It has no characters."
        raise UsageError(f"character: the scene has none named {shown(character)}. {advice}")
    return list(scene.characters) if character is None else [character]


def _short_names(rig: Rig, body: str) -> list[str]:
    bone = rig.skeleton.bones.get(body) if rig.skeleton else None
    return [bone.bone, body] if bone else [body]


def _spellings(scene: Scene, chosen: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each body's full name, and what a file may call it. Only a lone character's parts go by short names."""
    for name in chosen:
        rig = scene.characters[name].rig
        for body in rig.bodies:
            short = _short_names(rig, body)
            yield f"{name}.{body}", [*(f"{name}.{each}" for each in short[::-1]), *short * (len(chosen) == 1)]
    yield from ((name, [name]) for name, body in scene.bodies.items() if body.motion != "static")


def _read_map(given: NameMap, path: Path, spellings: Mapping[str, list[str]], names: Collection[str]) -> dict[str, str]:
    data, source, problems = given, None, list[Problem]()
    if not isinstance(given, Mapping) and (content := files.read_bytes(as_path(given))).strip():
        data, source, problems = parse(content, os.fspath(given))
    if not isinstance(data, Mapping):
        refuse(as_path(given), "a name map has one `body: name` on each line, such as `thigh_l: LeftUpLeg`.")
    bodies, found = {each: body for body, own in spellings.items() for each in own}, dict[str, str]()
    for key, value in data.items():
        if key not in bodies:
            fault = f"the scene has no such body. {suggestion(key, bodies)}"
        elif value is None:
            fault = f"has no value. Give its name in {path.name}, or remove the line."
        elif not isinstance(value, str) or value not in names:
            fault = f"{path.name} has nothing named {shown(value)}. {suggestion(value, names)}"
        elif bodies[key] in found or value in found.values():
            fault = f"this body, or {value}, is given twice. Keep one."
        else:
            found[bodies[key]] = value
            continue
        problems.append(source.problem((key,), fault, key not in bodies) if source else Problem(fault, str(key)))
    if problems:
        raise DefinitionError(problems)
    return found


def match_names(
    scene: Scene, path: Path, names: Collection[str], character: str | None, given: NameMap | None
) -> dict[str, str]:
    """Return the file's name for each body that it has. A character must have all of its bodies there, or none."""
    chosen = _chosen(scene, character)
    spellings = dict(_spellings(scene, chosen))
    found = {} if given is None else _read_map(given, path, spellings, names)
    for spell in (str, _plain):
        free: dict[str, list[str]] = {}
        taken = set(found.values())
        for name in names:
            free.setdefault(spell(name), []).extend([name] * (name not in taken))
        for body, own in spellings.items():
            fitting = (free[key] for key in map(spell, own) if len(free.get(key, ())) == 1)
            if body not in found and (match := next(fitting, None)):
                found[body] = match.pop()
    advice = "Say which is which with --names FILE, in lines such as `thigh_l: LeftUpLeg`."
    spare = [name for name in names if name not in found.values()]
    for name in chosen:
        missing = [body for body in scene.characters[name].rig.bodies if f"{name}.{body}" not in found]
        if missing and (character or len(missing) < len(scene.characters[name].rig.bodies)):
            others = f" Its other names are {some(spare)}. {advice}" if spare else " Write every body of the rig."
            refuse(path, f"it has no poses for {name}'s {some(missing)}.{others}")
    if not found:
        advice = f"If they are one character's, add --character {chosen[0]}." if len(chosen) > 1 else advice
        refuse(path, f"its names, {some(spare)}, are none of the scene's bodies. {advice}")
    return {body: found[body] for body in spellings if body in found}
