"""Finding the file of a rig, a profile, a clip or a scene, and building it."""

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from rigsim import hooks
from rigsim.documents import bounds
from rigsim.documents.base import FileModel
from rigsim.documents.context import LoadContext, current
from rigsim.documents.faults import ValidationFailure, shown, suggestion
from rigsim.documents.parser import parse
from rigsim.errors import DefinitionError, Problem, UsageError

M = TypeVar("M", bound=FileModel)

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries rigs/ and scenes/ inside the package; a checkout has them beside it.
_BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
RECORDING_MAGIC = b"\x89RIGREC\n"
_FOLDERS = {"rig": "rigs", "clip": "rigs/clips", "scene": "scenes", "profile": "rigs/profiles"}
_SUFFIXES = (".yaml", ".yml", ".json")
_REFERENCE = re.compile(r"(.*?\.(?:bvh|fbx|gltf|glb|vrma?))(?:#(.+))?", re.IGNORECASE | re.DOTALL)


def split_reference(text: str) -> tuple[str, str | None] | None:
    """Return the path and the clip's name in `hero.glb#Run`, or None if the text names no such kind of file."""
    return (match[1], match[2]) if (match := _REFERENCE.fullmatch(text)) else None


def bundled(kind: str) -> dict[str, Path]:
    """Return the bundled files of a kind, `rig`, `clip` or `scene`, by name."""
    return {path.stem: path for path in sorted((_BUNDLED / _FOLDERS[kind]).glob("*.yaml"))}


def load(model: type[M], path_or_name: str | os.PathLike[str], folder: Path) -> M:
    """Load a bundled file by its bare name, or any file by its path from `folder`."""
    if not isinstance(path_or_name, str | os.PathLike):
        raise UsageError(f"Expected a path or a bundled name, not {type(path_or_name).__name__}.")
    kind = model.FORMAT.partition("/")[0]
    reference = split_reference(os.fspath(path_or_name))
    if kind != "clip" and (reference or os.fspath(path_or_name).lower().endswith((".xml", ".mjcf"))):
        _refuse(path_or_name, f"this is not a {kind}. Make a rig from it with `rigsim import`, and use that.")
    if reference:
        clip: M = hooks.read_clip(find(reference[0], kind, folder), reference[1]).clip_for(None)
        return clip
    path = find(os.fspath(path_or_name), kind, folder)
    outer = current()
    chain = _extended(outer.chain, kind, path)
    kept = [] if kind == "scene" else _kept(model, path, path.resolve())
    if not (kept and _is_unchanged(kept[0][1])):
        context = LoadContext(is_document=True, folder=path.parent, chain=chain, warned=outer.warned)
        kept[:] = [(_build(model, path, context), context.contents)]
    result: M = kept[0][0]
    outer.contents |= kept[0][1]
    outer.warn(result._warnings)
    return result


def _extended(chain: tuple[tuple[str, Path], ...], kind: str, path: Path) -> tuple[tuple[str, Path], ...]:
    """Return the files that are being read with one more, unless that one is among them."""
    for start, (other_kind, other) in enumerate(chain):
        if other_kind == kind and other.resolve() == path.resolve():
            cycle = " -> ".join(os.path.normpath(file) for _, file in (*chain[start:], chain[start]))
            raise DefinitionError(f"these files form a cycle: {cycle}. Remove one `extends`.")
    if len(chain) >= bounds.FILE_CHAIN:
        raise DefinitionError(f"over {bounds.FILE_CHAIN} files each name the next. Merge some, or use `profiles`.")
    return (*chain, (kind, path))


def _is_unchanged(contents: Mapping[Path, bytes | None]) -> bool:
    try:
        return all(content is not None and read_bytes(path) == content for path, content in contents.items())
    except DefinitionError:
        return False


def read_shared(model: type[M], value: object) -> M:
    """Read a definition given inline, by a name from the scene's `rigs` or `clips`, by a bundled name or a path."""
    if isinstance(value, model | Mapping):
        return model.read(value)
    kind = model.FORMAT.partition("/")[0]
    if not isinstance(value, str | os.PathLike):
        raise ValidationFailure(f"{shown(value)} is not a {kind}. Write {_ways_to_name(kind)}.")
    context, name = current(), os.fspath(value)
    if (kind, name) not in context.shared:
        if context.folder is None:
            among = "is a path" if kind == "profile" else f"is not among this document's `{kind}s`"
            raise ValidationFailure(f"{shown(name)} {among}, and no file is read. Write it inline.")
        context.shared[kind, name] = None
        try:
            context.shared[kind, name] = load(model, name, context.folder)
        except DefinitionError as error:
            if error.problems[0].line is None:  # The file as a whole is at fault, so blame the key that names it.
                raise ValidationFailure(str(error)) from None
            context.problems += error.problems
    found: M | None = context.shared[kind, name]
    if found is None:
        raise ValidationFailure([])
    return found


def _ways_to_name(kind: str) -> str:
    return f"a path, or one of {', '.join(names)}" if (names := bundled(kind)) else "a path"


def kind_of(path_or_name: str | os.PathLike[str]) -> str:
    """Return `rig`, `profile`, `clip` or `scene`: what a bundled name is, or a file says it is. In doubt, a scene."""
    name = os.fspath(path_or_name)
    if kinds := [kind for kind in _FOLDERS if name in bundled(kind)]:
        return kinds[0]
    if split_reference(name):
        return "clip"
    path = find(name, "scene", Path(), also="rig")
    data = parse(read_bytes(path), str(path), warn=False)[0]
    kind = str(data.get("format")).lower().partition("/")[0] if isinstance(data, Mapping) else ""
    return kind if kind in _FOLDERS else "scene"


def _refuse(file: object, message: str) -> NoReturn:
    raise DefinitionError([Problem(message, file=str(file) if str(file).isprintable() else repr(str(file)))]) from None


def find(name: str, kind: str, folder: Path, also: str | None = None) -> Path:
    """Return the file that a name stands for. `also` is another kind whose bundled names an error should offer."""
    if not name:
        raise DefinitionError(f"The {kind}'s name is empty. Give {_ways_to_name(kind)}.")
    if name in (own := bundled(kind)):
        return own[name]
    for spelling in (name, name.replace("\\", "/")):
        if os.path.exists(path := folder / os.path.expanduser(spelling)):
            return path
    other = "rig" if kind == "scene" else "scene"
    if own and name in bundled(other):
        _refuse(name, f"this is a bundled {other}, but a {kind} is needed. The bundled {kind}s: {', '.join(own)}.")
    try:
        nearby = [entry for entry in sorted(os.listdir(path.parent)) if entry.lower().endswith(_SUFFIXES)]
    except (OSError, ValueError):
        nearby = []
    if own and Path(name).name == name and not path.suffix:
        what, known = (f"{kind} or {also}", [*own, *bundled(also)]) if also else (kind, list(own))
        _refuse(name, f"no file or bundled {what} has this name. {suggestion(name, [*known, *nearby])}")
    _refuse(path, f"no such file. {suggestion(path.name, nearby)}")


def read_bytes(path: Path) -> bytes:
    if path.is_dir():
        _refuse(path, "this is a folder. Give a YAML or JSON file.")
    try:
        with path.open("rb") as file:
            content = file.read(bounds.FILE_BYTES + 1)
    except OSError as error:
        _refuse(path, f"cannot be read: {shown(error.strerror)}.")
    if content.startswith(RECORDING_MAGIC):
        _refuse(path, "this is a recording, not YAML or JSON. Open it with `rigsim replay` or `rigsim view`.")
    if len(content) > bounds.FILE_BYTES:
        _refuse(path, f"is larger than the limit of {bounds.FILE_BYTES >> 20} MiB. Move repeated parts into a rig.")
    return content


def _build(model: type[FileModel], path: Path, context: LoadContext) -> Any:
    content = read_bytes(path)
    data, source, problems = parse(content, str(path))
    context.data, context.source = data, source
    if isinstance(data, Mapping) and "format" not in data:
        problems.append(source.problem(("format",), f"is missing. Start the file with `format: {model.FORMAT}`."))
    try:
        result = model.build(data, context, source)
    except DefinitionError as error:
        problems += error.problems
    if problems:
        raise DefinitionError(sorted(problems, key=lambda p: (p.file != source.file, p.file, p.line, p.column)))
    has_meshes = any(kind not in _FOLDERS for kind, _ in context.shared)
    context.contents[path] = None if has_meshes else content
    return result


@lru_cache(maxsize=32)
def _kept(model: type[FileModel], path: Path, place: Path) -> list[Any]:
    """Return the list that holds a file's last result, with the bytes of all that went into it, once there is one.

    `place` tells apart copies in two folders, whose relative paths lead to different files.
    """
    return []
