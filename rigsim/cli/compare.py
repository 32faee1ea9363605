"""`rigsim compare`."""

from typing import Annotated

import typer

from rigsim.cli import options, terminal


def compare(
    frames: Annotated[str, typer.Argument(metavar="FRAMES", help="Poses from an engine: CSV, BVH, glTF or FBX.")],
    scene: Annotated[str, typer.Argument(metavar="SCENE", help="The scene or rig that they should be a run of.")],
    window: Annotated[int, typer.Option(min=1, metavar="N", help="Restart from the poses every N frames.")] = 10,
    tolerance_mm: options.ToleranceMm = None,
    tolerance_deg: options.ToleranceDeg = None,
    first: options.First = None,
    last: options.Last = None,
    rate: options.PoseRate = None,
    scale: options.PoseScale = None,
    up: options.PoseUp = None,
    handedness: options.PoseHandedness = None,
    names: options.PoseNames = None,
    character: options.PoseCharacter = None,
    start: options.PoseStart = None,
    as_json: options.AsJson = False,
) -> None:
    """Hold another engine's frames against a scene, and name the joints that behave otherwise."""
    from rigsim.exchange.comparing.command import compare_frames

    found = compare_frames(
        frames,
        scene,
        window=window,
        tolerance_mm=tolerance_mm,
        tolerance_deg=tolerance_deg,
        first=first,
        last=last,
        rate=rate,
        scale=scale,
        up=up,
        handedness=handedness,
        names=names,
        character=character,
        start=start,
    )
    terminal.report(found, as_json)
    raise typer.Exit(0 if found.passed else terminal.DIFFERENT)
