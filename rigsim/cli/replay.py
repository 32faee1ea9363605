"""`rigsim replay`."""

from typing import Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson, First, Last, Rebuild, RecordingFile, Threads, ToleranceDeg, ToleranceMm, Window


def replay(
    recording: RecordingFile,
    scene: Annotated[
        str | None, typer.Option("--scene", metavar="SCENE", help="Run this scene in place of the recorded one.")
    ] = None,
    first: First = None,
    last: Last = None,
    tolerance_mm: ToleranceMm = None,
    tolerance_deg: ToleranceDeg = None,
    rebuild: Rebuild = False,
    window: Window = None,
    threads: Threads = 1,
    as_json: AsJson = False,
) -> None:
    """Run a recording again, or today's scene against it, and name the first difference."""
    from rigsim.replay.verify import replay_recording

    found = replay_recording(
        recording,
        scene,
        first=first,
        last=last,
        tolerance_mm=tolerance_mm,
        tolerance_deg=tolerance_deg,
        rebuild=rebuild,
        window=window,
        threads=threads,
    )
    terminal.report(found, as_json)
    raise typer.Exit(0 if found.passed else terminal.DIFFERENT)
