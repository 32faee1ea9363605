"""Where an imported rig or clip came from, and the way back to that file's bones."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import PlainValidator

from rigsim.documents import bounds
from rigsim.documents.base import Model, setting
from rigsim.documents.context import current
from rigsim.documents.faults import ValidationFailure, shown
from rigsim.documents.named import read_named
from rigsim.documents.values import Name, Point, Rotation, numbers, whole_numbers
from rigsim.maths.tuples import IDENTITY, ZERO


def _file(value: object) -> str:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value) or "\0" in os.fspath(value):
        raise ValidationFailure(f"{shown(value)} is not a path. Write the source file's, from this file's folder.")
    folder = current().folder
    return os.fspath(value) if folder is None else os.path.normpath(os.path.join(os.path.realpath(folder), value))


def source_places(file: str, folders: Iterable[Path]) -> list[Path]:
    """Return where to look for a source file: where it was, and then in some folders."""
    name = file.replace("\\", "/").rpartition("/")[2]
    return [Path(file), *(folder / name for folder in folders)]


def find_source(file: str, folders: Iterable[Path]) -> Path | None:
    return next(filter(os.path.isfile, source_places(file, folders)), None)


class Bone(Model):
    """The bone that a body carries. The body's authored origin is the bone's head."""

    bone: Name = setting(..., "The bone's name in the file. One with no name is node_N, after its number.")
    rotation: Rotation = setting(IDENTITY, "The bone's frame in the body's authored frame.")


class Take(Model):
    """A clip's `take` block: the motion that it was made from, in which a bake finds the bones that have no body."""

    file: Annotated[str, PlainValidator(_file)] = setting(
        ..., "The BVH, FBX or glTF file, from the clip file's folder. It is not opened when the clip is loaded."
    )
    digest: Name = setting(..., "Tells whether that file has changed.")
    name: Name = setting(..., "The motion's name in that file.")


class Provenance(Model):
    """A rig's `skeleton` block. The file is not opened when the rig is loaded.

    A point p of the file is at `position + rotation · (scale · p)` in rig space. So a body at (x, q) in the world
    puts its bone's head at `rotation⁻¹ · (x − position) / scale` in file space, turned by
    `rotation⁻¹ · q · bones[body].rotation`. Until a clip moves it, every other bone has the transform relative to its
    parent that it has at `frame`. The rig's rest pose need not be the file's.
    """

    file: Annotated[str, PlainValidator(_file)] = setting(
        ..., "The BVH, FBX or glTF file, from the rig file's folder. Once loaded, the path is absolute."
    )
    digest: Name = setting(..., "Tells whether that file has changed.")
    scale: Annotated[float, numbers(1e-12, 1e12)] = setting(1.0, "The length of the file's unit.", "m")
    rotation: Rotation = setting(IDENTITY, "The turn from the file's axes to the rig's.")
    position: Point = setting(ZERO, "The file's origin in rig space.", "m")
    frame: Annotated[int, whole_numbers(0, bounds.FRAMES)] | None = setting(
        None, "The frame of the file's first motion that the rig was measured in. Left out, the file's rest pose."
    )
    bones: Annotated[
        Mapping[str, Bone], PlainValidator(partial(read_named, read=Bone.read, most=bounds.RIG_BODIES))
    ] = setting(..., "Each body's bone, by the body's name.")
