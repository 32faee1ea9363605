"""`rigsim schema`."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from rigsim.cli import terminal


class Kind(StrEnum):
    rig = "rig"
    scene = "scene"
    clip = "clip"
    profile = "profile"


def schema(
    kind: Annotated[Kind | None, typer.Argument(help="Left out, one schema serves them all.")] = None,
) -> None:
    """Print JSON Schema, for completion in an editor."""
    from rigsim.authoring.schema import json_schema

    terminal.say(json.dumps(json_schema(kind.value if kind else None), indent=2))
