"""`rigsim slots`."""

from enum import StrEnum
from typing import Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson


class Mode(StrEnum):
    normal = "normal"
    ragdoll = "ragdoll"


def slots(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A rig or a scene, or a bundled name such as humanoid.")],
    slot: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this slot, by name or number; may be repeated.")
    ] = None,
    character: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this character of a scene; may be repeated.")
    ] = None,
    mode: Annotated[Mode | None, typer.Option(help="The mode whose limits to show as `angular`.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Give the file and line behind each value.")] = False,
    as_json: AsJson = False,
) -> None:
    """List slots as they stand, ready to paste as overrides."""
    from rigsim.authoring.slot_listing import SlotListing

    terminal.report(SlotListing(file, character or (), slot or (), mode.value if mode else None, explain), as_json)
