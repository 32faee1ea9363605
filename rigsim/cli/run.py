"""`rigsim run`."""

import contextlib
from enum import StrEnum
from typing import Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson, Threads
from rigsim.errors import SimulationError, UsageError


class Level(StrEnum):
    full = "full"
    hashes = "hashes"


def run(
    scene: Annotated[str, typer.Argument(metavar="SCENE", help="A scene's file, or a bundled name such as drop.")],
    frames: Annotated[
        int | None, typer.Option(min=0, max=10**9, metavar="N", help="How many frames. Default: the scene's own.")
    ] = None,
    record: Annotated[str | None, typer.Option(metavar="FILE", help="Write a recording.")] = None,
    level: Annotated[
        Level | None, typer.Option(help="What to record: every word (the default), or only hashes.")
    ] = None,
    threads: Threads = 1,
    as_json: AsJson = False,
) -> None:
    """Simulate a scene and report on it."""
    from rigsim.model import load_scene
    from rigsim.replay import outputs

    if level and record is None:
        raise UsageError("--level says what to record, so it needs --record FILE.")
    loaded = load_scene(scene)
    if record is not None:
        outputs.check_output(record, outputs.files_of(loaded))

    from rigsim.replay.recorder import Recorder
    from rigsim.replay.summary import Summary
    from rigsim.world.world import World

    world, recorder = World(loaded, threads), None
    summary, total = Summary.of(world), loaded.frames if frames is None else frames
    try:
        with contextlib.ExitStack() as stack:
            interrupted = stack.enter_context(terminal.deferred_interrupt())
            if record is not None:
                recorder = stack.enter_context(Recorder(world, record, (level or Level.full).value))
            for _ in stack.enter_context(terminal.progress("Simulating", total)):
                if interrupted.is_set():
                    raise KeyboardInterrupt
                summary.step(world)
    except KeyboardInterrupt:
        terminal.notice(f"interrupted after frame {world.frame}.")
    except SimulationError:
        if recorder:
            terminal.notice(f"the frames before the failure are in {recorder.path}.")
        raise
    if recorder:
        summary.outputs["recording"] = str(recorder.path)
    terminal.report(summary, as_json)
    raise typer.Exit(terminal.INTERRUPTED if summary.frames < total else 0)
