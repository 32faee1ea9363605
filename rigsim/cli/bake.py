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
    more: Annotated[
        list[str] | None, typer.Argument(metavar="[MORE]...", help="More recordings, as further animations of a .glb.")
    ] = None,
    take: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Name the animation, and keep the source's own. One for each recording."),
    ] = None,
    first: Annotated[int | None, typer.Option("--from", metavar="FRAME", help="The first frame to write.")] = None,
    last: Annotated[int | None, typer.Option("--to", metavar="FRAME", help="The last frame to write.")] = None,
    props: Annotated[bool, typer.Option("--props", help="Write the scene's bodies beside the skeleton.")] = False,
    rate: Annotated[float | None, typer.Option(metavar="R", help="Frames a second. Default: the scene's.")] = None,
    character: Annotated[str | None, typer.Option(metavar="NAME", help="Only this character.")] = None,
    skeleton: Annotated[
        str | None, typer.Option(metavar="FILE", help="The file that the rig was imported from, if it has moved.")
    ] = None,
    shapes: Annotated[
        bool, typer.Option("--shapes", help="Write the rig's bodies, not its original skeleton.")
    ] = False,
    poses: Annotated[
        bool, typer.Option("--poses", help="Write a .csv of the bodies' poses, as compare reads.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a recording as glTF or BVH, or its measures as CSV or NPZ."""
    from rigsim.exchange.baking.command import bake

    baked = bake(
        [recording, *(more or ())],
        output,
        rate=rate,
        character=character,
        skeleton=skeleton,
        shapes=shapes,
        take=take or None,
        first=first,
        last=last,
        props=props,
        poses=poses,
    )
    terminal.report(baked, as_json)
