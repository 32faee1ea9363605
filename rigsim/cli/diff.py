"""`rigsim diff`."""

from typing import Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson, First, Last, Rebuild, ToleranceDeg, ToleranceMm, Window


def diff(
    recorded: Annotated[str, typer.Argument(metavar="RECORDED", help="The earlier recording.")],
    current: Annotated[str, typer.Argument(metavar="CURRENT", help="The recording to compare with it.")],
    first: First = None,
    last: Last = None,
    tolerance_mm: ToleranceMm = None,
    tolerance_deg: ToleranceDeg = None,
    rebuild: Rebuild = False,
    window: Window = None,
    as_json: AsJson = False,
) -> None:
    """Say what changed between two recordings."""
    from rigsim.replay.verify import diff_recordings

    found = diff_recordings(
        recorded,
        current,
        first=first,
        last=last,
        tolerance_mm=tolerance_mm,
        tolerance_deg=tolerance_deg,
        rebuild=rebuild,
        window=window,
    )
    terminal.report(found, as_json)
    raise typer.Exit(0 if found.passed else terminal.DIFFERENT)
