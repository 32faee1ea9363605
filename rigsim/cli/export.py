"""`rigsim export`."""

from typing import Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson
from rigsim.cli.slots import Mode


def export(
    file: Annotated[str, typer.Argument(metavar="RIG", help="A rig or a scene, or a bundled name such as humanoid.")],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="glTF as .glb, UsdPhysics as .usda, or MJCF as .xml.")
    ],
    mode: Annotated[Mode, typer.Option(help="The mode whose limits and drives to write.")] = Mode.ragdoll,
    character: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which character of a scene, if it has several.")
    ] = None,
    skeleton: Annotated[
        str | None, typer.Option(metavar="FILE", help="The file that the rig was imported from, if it has moved.")
    ] = None,
    shapes: Annotated[
        bool, typer.Option("--shapes", help="Write a .glb of the rig's bodies, without its original skeleton.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a rig for another engine, and report what is lost."""
    from rigsim.exchange.exporting.command import export_rig

    exported = export_rig(file, output, mode=mode.value, character=character, skeleton=skeleton, shapes=shapes)
    terminal.report(exported, as_json)
