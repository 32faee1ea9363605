"""Updating older joint definitions, which spell `hinge` as `free`, by editing one word at a time in a file's text."""

import difflib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from rigsim.authoring.migration.rewrite import lines_of, respell
from rigsim.authoring.migration.scan import JointOccurrence, JointOccurrences
from rigsim.documents import scalars
from rigsim.documents.faults import KeyPath, ValidationFailure, dotted, shown, suggestion
from rigsim.documents.parser import parse
from rigsim.documents.positions import Place, Position, Source
from rigsim.errors import DefinitionError, Problem, UnknownNameError
from rigsim.model import files
from rigsim.model.joints.limits import SWING_MODES


@dataclass(frozen=True)
class Finding:
    """One value in the file, and every joint that takes it."""

    line: int
    column: int
    key: str
    joints: tuple[str, ...]


@dataclass(frozen=True)
class Migration:
    """A file's new content, and what its author should look over. Nothing is written here."""

    file: str
    content: bytes
    diff: str
    changes: list[Finding]
    still_free: list[Finding]
    zero_speed_limits: list[Finding]
    other_files: list[str]
    """The rig files that a scene uses, in which named joints are `free`."""
    written: bool = False

    def to_document(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "content"}

    def __str__(self) -> str:
        parts = [self.diff] if self.diff else []
        for title, findings in (
            ("These swings stay free:", self.still_free),
            ("Review these zero speed limits. Zero means no motion; for no limit, remove it:", self.zero_speed_limits),
        ):
            if findings:
                rows = (f"{self.file}:{f.line}:{f.column}: {f.key} of {', '.join(f.joints)}" for f in findings)
                parts.append("\n".join([title, *rows]))
        parts += [f"{file} has named joints that are free. Migrate that file too." for file in self.other_files]
        count = f"{len(self.changes)} swing{'s' * (len(self.changes) != 1)} from free to hinge"
        if not self.changes:
            parts.append(f"Nothing to change in {self.file}.")
        else:
            parts.append(f"Changed {count} in {self.file}." if self.written else f"Add --write to change {count}.")
        return "\n\n".join(parts)


class _Setting(NamedTuple):
    """One use of a value in an angular block. Through aliases, several uses may have one position."""

    path: KeyPath
    position: Position
    value: Any
    joints: tuple[str, ...]


def plan_migration(name: str, patterns: Sequence[str]) -> Migration:
    """Work out the file in which `swing: free` reads `hinge`, on the joints that match any of the patterns."""
    path = files.find(name, "scene" if name in files.bundled("scene") else "rig", Path())
    content = files.read_bytes(path)
    data, source, problems = parse(content, str(path))
    if not isinstance(data, dict) or shown(data.get("format")).lower() not in ("rig/1", "scene/1"):
        problems.append(source.problem(("format",), "start the file with `format: rig/1` or `format: scene/1`."))
    if problems:
        raise DefinitionError(problems)
    occurrences = JointOccurrences(data, source, path.parent)
    written = list(occurrences)
    outside = list(occurrences.outside_rigs()) if patterns else []
    names = dict.fromkeys(joint for occurrence in written for joint in occurrence.joints)
    for pattern in patterns:
        if not _matching(names, [pattern]):
            holders = [file for file, rig in outside if _matching(rig.joints, [pattern])]
            advice = f"Such joints are in {holders[0]}: migrate that file." if holders else _advice(pattern, names)
            raise UnknownNameError(f"{path}: no joint in this file matches {shown(pattern)}. {advice}")

    named = set(_matching(names, patterns))
    free = [setting for setting in _settings(written, source, ["swing"]) if _is_free(setting.value)]
    chosen = [setting for setting in free if named.intersection(setting.joints)]
    if problems := list(_shared(chosen, free, named, source)):
        raise DefinitionError(problems)
    updated = respell(content, source.file, {setting.position for setting in chosen}, "free", "hinge")
    before, after = (lines_of(version) for version in (content, updated))
    speeds = _settings(written, source, ["swing_speed_limit", "twist_speed_limit"])
    return Migration(
        file=source.file,
        content=updated,
        diff="\n".join(difflib.unified_diff(before, after, source.file, source.file, lineterm="")),
        changes=_findings(chosen),
        still_free=_findings([setting for setting in free if named.isdisjoint(setting.joints)]),
        zero_speed_limits=_findings([setting for setting in speeds if _is_zero(setting.value)]),
        other_files=[
            file
            for file, rig in outside
            if any(
                block and block.swing == "free"
                for joint in _matching(rig.joints, patterns)
                for block in (rig.joints[joint].angular, rig.joints[joint].ragdoll_angular)
            )
        ],
    )


def _matching(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    return [name for name in names if any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)]


def _advice(pattern: str, names: Collection[str]) -> str:
    """Offer a pattern that does match if there is a near one, or else a name."""
    if not names:
        return "It defines and overrides none."
    if (stem := pattern.rstrip("*")) != pattern:
        stems = sorted({name[:end] for name in names for end in range(max(len(stem) - 1, 1), len(stem) + 2)})
        by_lower_case = {option.lower(): option for option in stems}
        for near in difflib.get_close_matches(stem.lower(), by_lower_case, n=1):
            return f"Did you mean {by_lower_case[near]}*?"
    return suggestion(pattern, names)


def _is_free(value: object) -> bool:
    """The word only: the number 4 has never meant a hinge."""
    with suppress(ValidationFailure):
        return scalars.choice(value, SWING_MODES) == "free"
    return False


def _is_zero(value: object) -> bool:
    with suppress(ValidationFailure):
        return scalars.angular_speed(value, 0, 0) == 0
    return False


def _settings(occurrences: Sequence[JointOccurrence], source: Source, keys: Sequence[str]) -> Iterator[_Setting]:
    for occurrence, block, key in product(occurrences, ("angular", "ragdoll_angular"), keys):
        if isinstance(values := occurrence.settings.get(block), dict) and key in values:
            path = (*occurrence.path, block, key)
            yield _Setting(path, source.locate(path), values[key], occurrence.joints)


def _findings(settings: Sequence[_Setting]) -> list[Finding]:
    joints: dict[tuple[Position, str], dict[str, None]] = {}
    for setting in settings:
        joints.setdefault((setting.position, str(setting.path[-1])), {}).update(dict.fromkeys(setting.joints))
    return [Finding(*position, key, tuple(names)) for (position, key), names in sorted(joints.items())]


def _uses(place: Place, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Place]]:
    yield path, place
    for key, child in (place.children or {}).items():
        yield from _uses(child, (*path, key))


def _shared(chosen: Sequence[_Setting], free: Sequence[_Setting], named: set[str], source: Source) -> Iterator[Problem]:
    """Yield a problem for each thing that was not named, and that the edit would change too."""
    for setting in chosen:
        if others := ", ".join(joint for joint in setting.joints if joint not in named):
            cause = "this override" if "overrides" in setting.path else "the rig's `mirror`"
            fix = "Name it with --hinge too, or write each joint on its own."
            yield source.problem(setting.path, f"{cause} shares this value with {others}, which was not named. {fix}")
    owners = {setting.position: setting for setting in reversed(chosen)}
    intended, swings = {setting.path for setting in chosen}, {setting.path: setting for setting in free}
    for path, place in _uses(source.root) if chosen else ():
        if (owner := owners.get(place.value) or owners.get(place.key)) and path not in intended:
            if path in swings:
                other = f"{', '.join(swings[path].joints)}, which was not named. Name it with --hinge too, or write"
            else:
                other = f"{dotted(path)}, which must stay as it is. Write"
            yield source.problem(owner.path, f"a YAML anchor shares this value with {other} the two values apart.")
