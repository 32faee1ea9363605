"""`rigsim run`."""

import contextlib
import os
from enum import StrEnum
from typing import Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson, Frames, Html, SceneFile, Threads
from rigsim.errors import SimulationError, UsageError
from rigsim.interrupts import deferred_interrupt


class Level(StrEnum):
    full = "full"
    hashes = "hashes"


def run(
    scene: SceneFile,
    frames: Frames = None,
    record: Annotated[str | None, typer.Option(metavar="FILE", help="Write a recording.")] = None,
    level: Annotated[
        Level | None, typer.Option(help="What to record: every word (the default), or only hashes.")
    ] = None,
    html: Html = None,
    threads: Threads = 1,
    as_json: AsJson = False,
) -> None:
    """Simulate a scene and report on it."""
    from rigsim.model import load_scene, output_files

    if level and record is None:
        raise UsageError("--level says what to record, so it needs --record FILE.")
    loaded = load_scene(scene)
    if record is not None:
        output_files.check_output(record, output_files.files_of(loaded))
    if html is not None:
        from rigsim.view.server import require_viser
        from rigsim.view.skins import Skins, skin_files

        page = output_files.check_output(html, output_files.files_of(loaded) | skin_files(loaded, scene))
        if record is not None and os.path.realpath(page) == os.path.realpath(output_files.as_path(record)):
            raise UsageError(f"{page}: --record and --html name the same file. Choose another name for one.")
        require_viser()

    from rigsim.replay.recorder import Recorder
    from rigsim.replay.summary import Summary
    from rigsim.view.frame_history import FrameHistory
    from rigsim.world import World, view_of

    world, recorder = World(loaded, threads), None
    summary, total = Summary.of(world), loaded.frames if frames is None else frames
    history = None if html is None else FrameHistory.begin(view_of(world).state, total)
    try:
        with contextlib.ExitStack() as stack:
            interrupted = stack.enter_context(deferred_interrupt())
            if record is not None:
                recorder = stack.enter_context(Recorder(world, record, (level or Level.full).value))
            for _ in stack.enter_context(terminal.progress("Simulating", total)):
                if interrupted.is_set():
                    raise KeyboardInterrupt
                summary.step(world)
                if history:
                    history.add(view_of(world).state)
    except KeyboardInterrupt:
        terminal.notice(f"interrupted after frame {world.frame}.")
    except SimulationError:
        if recorder:
            terminal.notice(f"the frames before the failure are in {recorder.path}.")
        raise
    if recorder:
        summary.outputs["recording"] = str(recorder.path)
    if history:
        from rigsim.view.page import write_page

        write_page(page, history, Skins(history, scene), os.path.basename(scene), None, terminal.progress)
        summary.outputs["html"] = str(page)
    terminal.report(summary, as_json)
    raise typer.Exit(terminal.INTERRUPTED if summary.frames < total else 0)
