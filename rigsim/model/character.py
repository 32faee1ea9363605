"""A character: one rig, placed in a scene."""

import os
from collections.abc import Mapping
from typing import Annotated, Literal, get_args

from pydantic import PlainValidator

from rigsim.errors import DefinitionError
from rigsim.model import files, reading
from rigsim.model.base import Model, setting
from rigsim.model.faults import Refusal, shown
from rigsim.model.geometry import IDENTITY, ZERO
from rigsim.model.rig import Rig
from rigsim.model.values import AngularVelocity, Point, Rotation, Velocity, choices

Mode = Literal["normal", "ragdoll"]


def read_rig(value: object) -> Rig:
    """Read a rig given inline, by a name from the scene's `rigs`, by a bundled name or by a path."""
    if isinstance(value, Rig | Mapping):
        return Rig.read(value)
    if not isinstance(value, str | os.PathLike):
        raise Refusal(f"{shown(value)} is not a rig. Write a path, or a bundled name such as humanoid.")
    context, name = reading.current(), os.fspath(value)
    if name not in context.rigs:
        if context.folder is None:
            raise Refusal(f"{shown(name)} is not among this document's `rigs`, and no file is read. Write it inline.")
        context.rigs[name] = None
        try:
            context.rigs[name] = files.load(Rig, name, context.folder)
        except DefinitionError as error:
            if error.problems[0].line is None:  # The file as a whole is at fault, so blame the key that names it.
                raise Refusal(str(error)) from None
            context.problems += error.problems
    rig: Rig | None = context.rigs[name]
    if rig is None:
        raise Refusal([])
    return rig


class Character(Model):
    """An instance of a rig."""

    rig: Annotated[Rig, PlainValidator(read_rig)] = setting(..., "A rig, its path, or a name such as humanoid.")
    position: Point = setting(ZERO, "Where the rig's origin is placed.", "m")
    rotation: Rotation = setting(IDENTITY, "How the rig is turned about its origin.")
    velocity: Velocity = setting(ZERO, "The starting velocity of the whole character's centre of mass.", "m/s")
    angular_velocity: AngularVelocity = setting(ZERO, "The starting spin about that centre, in world axes.", "rad/s")
    mode: Annotated[Mode, choices(get_args(Mode))] = setting(
        "ragdoll", "Whether joints use `angular` (normal) or `ragdoll_angular` (ragdoll)."
    )
