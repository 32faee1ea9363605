"""Writing a rig, or a scene's character, for another engine."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, get_args

from rigsim import extras
from rigsim.documents import scalars
from rigsim.documents.arguments import argument
from rigsim.documents.faults import dotted, suggestion
from rigsim.errors import Problem, UsageError
from rigsim.exchange.baking.bones import Binding
from rigsim.exchange.baking.sources import skeleton_file, warn, warn_if_changed
from rigsim.exchange.exporting.description import Ragdoll, describe
from rigsim.exchange.exporting.gltf import with_physics
from rigsim.exchange.exporting.gltf_nodes import as_bodies, on_skeleton
from rigsim.exchange.exporting.losses import Losses, common_losses
from rigsim.exchange.exporting.mjcf import as_mjcf
from rigsim.exchange.exporting.usd import BREAKS, as_usda
from rigsim.exchange.mjcf.model import remark_line
from rigsim.exchange.readers.gltf import Gltf
from rigsim.model import Character, Rig, Scene
from rigsim.model.characters.character import Mode
from rigsim.model.loading import load_rig_or_scene
from rigsim.model.output_files import PathLike, as_path, check_output, files_of, write_whole
from rigsim.model.timeline import review_overrides
from rigsim.replay.phrases import counted

_FORMATS = {".glb": "glTF", ".usda": "UsdPhysics", ".xml": "MJCF"}


@dataclass(frozen=True)
class Exported:
    """What was written, and what was lost."""

    file: str
    contents: str
    limits: Mapping[str, Mapping[str, Any]]
    """By joint, the `form` of its angular limits, and the `gained_deg` and `lost_deg` of rotation."""
    losses: Mapping[str, tuple[str, ...]]
    """Every other difference, with the names that it concerns."""

    def to_document(self) -> dict[str, Any]:
        limits = {joint: dict(row) for joint, row in self.limits.items()}
        losses = {remark: list(names) for remark, names in self.losses.items()}
        return {"file": self.file, "contents": self.contents, "limits": limits, "losses": losses}

    def __str__(self) -> str:
        rows = [(joint, row["form"], row["gained_deg"], row["lost_deg"]) for joint, row in self.limits.items()]
        rows = sorted((row for row in rows if any(row[2:])), key=lambda row: -row[2] - row[3])
        lines = [f"{self.file}: {self.contents}"]
        if rows:
            table = [("joint", "written as", "gained", "lost")]
            table += [(joint, form, f"{gained:.1f} deg", f"{lost:.1f} deg") for joint, form, gained, lost in rows]
            name, form = (max(len(row[column]) for row in table) for column in (0, 1))
            lines.append(f"The angular limits of {counted(len(rows), 'joint')} allow other rotations than in rigsim:")
            lines += [f"  {row[0]:{name}}  {row[1]:{form}}  {row[2]:>9}  {row[3]:>9}" for row in table]
        lines += [remark_line(remark, names) for remark, names in self.losses.items()]
        return "\n".join(lines if lines[1:] else [*lines, "Nothing is lost."])


def _cast(given: object, character: object) -> tuple[Scene, str]:
    """Return a scene and the name of its character. A rig is put into an empty scene."""
    if not isinstance(given, Rig | Scene | str | os.PathLike):
        raise UsageError(f"rig: expected a Rig, a Scene, a path or a bundled name, not {type(given).__name__}.")
    if character is not None and not isinstance(character, str):
        raise UsageError(f"character: expected a name, not {type(character).__name__}.")
    loaded = given if isinstance(given, Rig | Scene) else load_rig_or_scene(given)
    place = f"The {type(given).__name__.lower()}" if isinstance(given, Rig | Scene) else os.fspath(given)
    if isinstance(loaded, Rig):
        if character is not None:
            raise UsageError(f"{place} is not a scene, so --character has no effect. Leave it out.")
        return Scene(characters={"ragdoll": Character(rig=loaded)}), "ragdoll"
    names = list(loaded.characters)
    if not names:
        raise UsageError(f"{place} has no characters. Give a rig, or a scene that has one.")
    if character is None and names[1:]:
        listed = ", ".join(names[:10])
        raise UsageError(f"{place} has {len(names):,} characters. Choose one with --character: {listed}.")
    if character is not None and character not in names:
        raise UsageError(f"{place} has no character named {character}. {suggestion(character, names)}")
    return loaded, character or names[0]


def _warn_of_unused_overrides(scene: Scene, name: str) -> None:
    """Warn as a run does, or the file would seem to hold limits that it does not."""
    for fault in review_overrides({name: scene.characters[name]}, (), ())[1]:
        warn(str(scene.source.problem(*fault) if scene.source else Problem(fault.message, dotted(fault.path))))


def _as_glb(
    ragdoll: Ragdoll, output: Path, skeleton: PathLike | None, shapes: bool, losses: Losses
) -> tuple[bytes, str]:
    """Return a file's content, and where its bodies are, in words."""
    rig, origin = ragdoll.rig, ragdoll.rig.skeleton
    if origin is None or shapes:
        return with_physics(*as_bodies(ragdoll), ragdoll, losses), ""
    file = skeleton_file("The rig", origin, skeleton, Path(rig.source.file if rig.source else output))
    check_output(output, [file.path])
    binding = Binding.to_file(rig, origin, file)
    warn_if_changed(file, origin, "the rig")
    content = with_physics(*on_skeleton(ragdoll, file, binding, losses), ragdoll, losses)
    if isinstance(file, Gltf):  # Its buffers and images are known only once they are packed.
        check_output(output, file.container.fetched)
    return content, f", on the skeleton of {file.path.name}"


def export_rig(
    rig: Rig | Scene | PathLike,
    output: PathLike,
    *,
    mode: str = "ragdoll",
    character: str | None = None,
    skeleton: PathLike | None = None,
    shapes: bool = False,
) -> Exported:
    """Write a rig, or a scene's character with its overrides, as glTF (.glb), UsdPhysics (.usda) or MJCF (.xml).

    `mode` chooses the limits, and whether the drives are on. A .glb of an imported rig is a copy of its source with
    physics on the bones, unless `shapes`; `skeleton` is that source, if it has moved.
    """
    if (kind := as_path(output).suffix.lower()) not in _FORMATS:
        raise UsageError(f"{output}: the name must end in .glb for glTF, .usda for UsdPhysics, or .xml for MJCF.")
    mode = argument("mode", mode, partial(scalars.choice, options=get_args(Mode)))
    if kind != ".glb" and (shapes or skeleton is not None):
        raise UsageError(f"--shapes and --skeleton have no effect on a {kind} file. Leave them out.")
    if shapes and skeleton is not None:
        raise UsageError("--skeleton has no effect with --shapes. Keep one of the two.")
    if kind == ".usda":
        extras.require("usd", "Writing UsdPhysics")
    scene, name = _cast(rig, character)
    origin = scene.characters[name].rig.skeleton
    if skeleton is not None and origin is None:
        raise UsageError("--skeleton has no effect, as this rig was not imported from a skeleton. Leave it out.")
    path = check_output(output, [*files_of(scene), *([origin.file] if origin else [])])
    _warn_of_unused_overrides(scene, name)
    ragdoll, where = describe(scene, name, mode), ""
    losses = common_losses(scene, ragdoll, BREAKS if kind == ".usda" else ())
    if kind == ".glb":
        content, where = _as_glb(ragdoll, path, skeleton, shapes, losses)
    else:
        content = (as_usda if kind == ".usda" else as_mjcf)(ragdoll, losses)
    write_whole(path, content)
    counts = f"{counted(len(ragdoll.bodies), 'body', 'bodies')} and {counted(len(ragdoll.joints), 'joint')}"
    limits = {
        joint: {"form": form, "gained_deg": fit.gained, "lost_deg": fit.lost}
        for joint, (form, fit) in ((joint, losses.limits[joint]) for joint in ragdoll.joints)
    }
    return Exported(str(path), f"{counts} in {mode} mode, as {_FORMATS[kind]}{where}", limits, losses.remarks())
