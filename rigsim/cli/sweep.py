"""`rigsim sweep`."""

from __future__ import annotations

import contextlib
import json
import math
import os
import signal
from typing import TYPE_CHECKING, Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson, Frames, SceneFile
from rigsim.errors import RigsimError, UsageError

if TYPE_CHECKING:
    from rigsim.sweeps.plan import Plan, Row

_SET = "What to vary: friction=0.2,0.8 or rider.position.z=1:3:5 or 'friction=uniform(0,1)'. Repeat it for more."
_MEASURE = "A column, such as joint_gap or limit_excess,slot=knee_l. Default: the scene's expect, or a usual set."


def sweep(
    scene: SceneFile,
    settings: Annotated[list[str] | None, typer.Option("--set", metavar="PATH=VALUES", help=_SET)] = None,
    measures: Annotated[list[str] | None, typer.Option("--measure", metavar="MEASURE", help=_MEASURE)] = None,
    samples: Annotated[int | None, typer.Option(metavar="N", help="Draw N random runs, in place of a grid.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="S", help="Which random runs. Default: 0.")] = None,
    frames: Frames = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="The CSV file to write, or to continue.")
    ] = None,
    plot: Annotated[str | None, typer.Option(metavar="FILE", help="Draw the measures, as PNG, SVG or PDF.")] = None,
    row: Annotated[
        int | None, typer.Option(metavar="N", help="Run only this row. With -o, compare it with the file's.")
    ] = None,
    record: Annotated[str | None, typer.Option(metavar="FILE", help="With --row, write a recording.")] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Threads to use. Default: one for each processor.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run a scene with many values, and write one row of measures for each run."""
    from rigsim.sweeps.plan import Plan
    from rigsim.sweeps.plot import check_plot, write_plot

    if record is not None and row is None:
        raise UsageError("--record holds one run, so it needs --row N.")
    if row is not None and (plot is not None or scheduler is not None):
        raise UsageError("--row runs one row here, so it cannot go with --plot or --scheduler.")
    if threads is not None and scheduler is not None:
        raise UsageError("--threads has no effect with --scheduler, whose workers have their own.")
    for setting in settings or ():
        if "=" not in setting:
            raise UsageError(f"--set {setting}: this has no values. Write PATH=VALUES, such as friction=0.2,0.8.")
    pairs = [(path.strip(), values) for path, _, values in (setting.partition("=") for setting in settings or ())]
    plan = Plan(scene, pairs, measures or None, samples, seed, frames)
    outputs = [os.path.realpath(os.path.expanduser(path)) for path in (output, plot, record) if path]
    if len(set(outputs)) < len(outputs):
        raise UsageError(f"{output}: two outputs have this name. Choose another for one.")
    if row is not None:
        raise typer.Exit(_run_one(plan, row, output, record, as_json))
    picture = None if plot is None else check_plot(plan, plot)
    rows = _run_all(plan, output, threads, scheduler, streams=output is None and not as_json)
    if picture:
        write_plot(plan, rows, picture)
    if as_json:
        _say_json(rows)
    elif output is not None:
        passed = f", of which {sum(bool(row['passed']) for row in rows):,} passed" if plan.expectations else ""
        terminal.say(f"{output}: {len(rows):,} rows{passed}")
    if failed := [row for row in rows if row["error"]]:
        first = failed[0]
        terminal.notice(f"no result in {len(failed):,} of {len(rows):,} rows. Row {first['row']}: {first['error']}")
    elif len(rows) > 1 and len({row["digest"] for row in rows}) == 1:
        terminal.notice("every run ended in the same state, so these values may have no effect in this scene.")
    raise typer.Exit(terminal.DIFFERENT if len(failed) == len(rows) else 0)


def _say_json(rows: list[Row]) -> None:
    """JSON has no infinity, so that is text."""
    spelt = [{k: str(v) if isinstance(v, float) and not math.isfinite(v) else v for k, v in r.items()} for r in rows]
    terminal.say(json.dumps({"rows": spelt}, indent=2))


def _run_all(plan: Plan, output: str | None, threads: int | None, scheduler: str | None, streams: bool) -> list[Row]:
    from rigsim.sweeps.dask_executor import connect
    from rigsim.sweeps.run import run_rows
    from rigsim.sweeps.table import Table, line

    with contextlib.ExitStack() as stack:
        executor = None if scheduler is None else stack.enter_context(connect(scheduler))
        table = None if output is None else stack.enter_context(contextlib.closing(Table(plan, output)))
        rows = table.rows if table else []
        if rows:
            terminal.notice(f"{output} has {len(rows):,} of the {plan.count:,} rows already.")
        left = range(len(rows), plan.count)
        shows_rows = streams and os.isatty(1)  # A bar would be drawn over them.
        if streams:
            terminal.say(line(plan.columns))
        try:
            with (
                contextlib.closing(run_rows(plan, left, threads, executor)) as chunks,
                contextlib.nullcontext(iter(left)) if shows_rows else terminal.progress("Sweeping", len(left)) as bar,
            ):
                next(bar, None)
                for chunk in chunks:
                    if table:
                        table.add(chunk)
                    rows += chunk
                    for row in chunk:
                        next(bar, None)
                        if streams:
                            terminal.say(line(row.values()))
        except (KeyboardInterrupt, RigsimError) as error:
            if isinstance(error, KeyboardInterrupt):
                signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second Ctrl-C need not wait for the threads.
            advice = "The same command continues it." if table else "With -o FILE, a sweep can be continued."
            terminal.notice(f"stopped after {len(rows):,} of {plan.count:,} rows. {advice}")
            raise
    return rows


def _run_one(plan: Plan, number: int, output: str | None, record: str | None, as_json: bool) -> int:
    from rigsim.model.output_files import check_output
    from rigsim.sweeps.plan import run_task
    from rigsim.sweeps.table import line, read_rows

    scene = plan.scene(number)
    written = None if output is None else read_rows(plan, output)
    if written is not None and number >= len(written):
        raise UsageError(f"{output}: row {number} is not there yet to compare with. Finish the sweep, or leave out -o.")
    if record is not None:
        check_output(record, [*plan.inputs, *([output] if output else [])])

        from rigsim.replay.recorder import Recorder
        from rigsim.world import World

        world = World(scene)
        with Recorder(world, record, "full"), terminal.progress("Recording", scene.frames) as bar:
            for _ in bar:
                world.step()
    row = plan.row(number, *run_task(plan.task(range(number, number + 1)))[0])
    if as_json:
        _say_json([row])
    else:
        terminal.say(f"{line(plan.columns)}\n{line(row.values())}")
    differing = [key for key in row if written and repr(row[key]) != repr(written[number][key])]
    if written:
        terminal.notice(f"this differs from {output} in {', '.join(differing)}." if differing else f"{output} agrees.")
    return terminal.DIFFERENT if differing or row["error"] else 0
