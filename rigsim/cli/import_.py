"""`rigsim import`."""

from typing import Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson
from rigsim.errors import UsageError


def import_(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A BVH, glTF, FBX or MJCF file.")],
    output: Annotated[str, typer.Option("--output", "-o", metavar="RIG", help="The YAML file to write.")],
    more_clips: Annotated[list[str] | None, typer.Argument(metavar="CLIP", hidden=True)] = None,
    height: Annotated[float | None, typer.Option(metavar="METRES", help="How tall it stands.")] = None,
    mass: Annotated[float | None, typer.Option(metavar="KG", help="What it weighs.")] = None,
    up: Annotated[str | None, typer.Option(metavar="AXIS", help="The file's up axis, such as z or -y.")] = None,
    bones: Annotated[
        str | None, typer.Option(metavar="MAP", help="A YAML file with lines such as `thigh_l: LeftUpLeg`.")
    ] = None,
    fit_limits: Annotated[
        list[str] | None, typer.Option(metavar="CLIP...", help="Take the joints' ranges from these clips.")
    ] = None,
    root: Annotated[
        str | None, typer.Option(metavar="free", help="Free an MJCF model that is fixed to the world.")
    ] = None,
    chain: Annotated[
        list[str] | None, typer.Option(metavar="BONE", help="Let this bone and all below it swing. May be repeated.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a rig from a skeleton or a MuJoCo model, and say what was chosen."""
    from rigsim.exchange.import_command import import_to_file

    if more_clips and not fit_limits:
        raise UsageError(f"One file makes one rig, but {more_clips[0]} is given too. Put clips after --fit-limits.")
    clips = [*(fit_limits or ()), *(more_clips or ())]
    written = import_to_file(
        file, output, height=height, mass=mass, up=up, bones=bones, clips=clips, root=root, chains=chain or ()
    )
    terminal.report(written, as_json)
