"""`rigsim bake`."""

from typing import Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson, RecordingFile


def bake(
    recording: RecordingFile,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="Motion as .glb or .bvh; measures as .csv or .npz.")
    ],
    rate: Annotated[float | None, typer.Option(metavar="R", help="Frames a second. Default: the scene's.")] = None,
    character: Annotated[str | None, typer.Option(metavar="NAME", help="Only this character.")] = None,
    skeleton: Annotated[
        str | None, typer.Option(metavar="FILE", help="The file that the rig was imported from, if it has moved.")
    ] = None,
    shapes: Annotated[
        bool, typer.Option("--shapes", help="Write the rig's bodies, not its original skeleton.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a recording as glTF or BVH, or its measures as CSV or NPZ."""
    from rigsim.exchange.baking.command import bake

    terminal.report(bake(recording, output, rate=rate, character=character, skeleton=skeleton, shapes=shapes), as_json)
