"""`rigsim sweep`."""

from __future__ import annotations

import contextlib
import json
import math
import os
import signal
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson, Frames, SceneFile
from rigsim.errors import RigsimError, UsageError

if TYPE_CHECKING:
    from rigsim.sweeps.outputs import Outputs
    from rigsim.sweeps.plan import Plan, Row
    from rigsim.sweeps.run import Sweeping

_SET = "What to vary: friction=0.2,0.8 or rider.position.z=1:3:5 or 'friction=uniform(0,1)'. Repeat it for more."
_MEASURE = "A column, such as joint_gap or limit_excess,slot=knee_l. Default: the scene's expect, or a usual set."
_ROWS = "Print, draw and record only these rows. The file of -o still gets them all."
_RECORD = "With --rows, a folder for their recordings. With --row, the recording's file."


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
    sheet: Annotated[
        str | None, typer.Option(metavar="FILE", help="Draw each row as a strip of frames, as PNG.")
    ] = None,
    chosen: Annotated[str | None, typer.Option("--rows", metavar="3,7,10-19", help=_ROWS)] = None,
    row: Annotated[
        int | None, typer.Option(metavar="N", help="Run only this row. With -o, compare it with the file's.")
    ] = None,
    record: Annotated[str | None, typer.Option(metavar="PATH", help=_RECORD)] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Threads to use. Default: one for each processor.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run a scene with many values, and write one row of measures for each run."""
    from rigsim.sweeps.dask_executor import connect
    from rigsim.sweeps.outputs import Outputs, check_distinct
    from rigsim.sweeps.plan import Plan
    from rigsim.sweeps.plot import check_plot, write_plot
    from rigsim.sweeps.run import Sweeping
    from rigsim.sweeps.table import line

    if row is not None and (plot, scheduler, sheet, chosen) != (None,) * 4:
        raise UsageError("--row runs one row here, so it cannot go with --plot, --scheduler, --sheet or --rows.")
    if threads is not None and scheduler is not None:
        raise UsageError("--threads has no effect with --scheduler, whose workers have their own.")
    for setting in settings or ():
        if "=" not in setting:
            raise UsageError(f"--set {setting}: this has no values. Write PATH=VALUES, such as friction=0.2,0.8.")
    pairs = [(path.strip(), values) for path, _, values in (setting.partition("=") for setting in settings or ())]
    plan = Plan(scene, pairs, measures or None, samples, seed, frames)
    if row is not None:
        check_distinct(output, record)
        raise typer.Exit(_run_one(plan, row, output, record, as_json))
    outputs = Outputs(plan, chosen, sheet, record, output, plot)
    picture = None if plot is None else check_plot(plan, plot)
    streams, has_files = output is None and not as_json, (output, plot, sheet, record) != (None,) * 4
    with contextlib.nullcontext() if scheduler is None else connect(scheduler) as executor:
        sweeping = Sweeping(plan, outputs.numbers, output, threads, executor)
        if not _finish(sweeping, plan.columns, output, streams, has_files):
            return
    rows = sweeping.chosen_rows
    if output is not None and not as_json:
        every = sweeping.done
        passed = f", of which {sum(bool(row['passed']) for row in every):,} passed" if plan.expectations else ""
        terminal.say(f"{output}: {len(every):,} rows{passed}")
        if chosen is not None:
            terminal.say("\n".join(map(line, [plan.columns, *(row.values() for row in rows)])))
    if picture:
        write_plot(plan, rows, picture)
    written = _draw_and_record(outputs, rows, threads, record is not None)
    if as_json:
        _say_json(rows, **written)
    if failed := [row for row in rows if row["error"]]:
        first = failed[0]
        terminal.notice(f"no result in {len(failed):,} of {len(rows):,} rows. Row {first['row']}: {first['error']}")
    elif len(rows) > 1 and len({row["digest"] for row in rows}) == 1:
        terminal.notice("every run ended in the same state, so these values may have no effect in this scene.")
    raise typer.Exit(terminal.DIFFERENT if failed and len(failed) == len(rows) else 0)


def _draw_and_record(outputs: Outputs, rows: list[Row], threads: int | None, records: bool) -> dict[str, object]:
    """Return what was written, for the JSON."""
    written: dict[str, object] = {}
    if outputs.sheet:
        with terminal.steps("Drawing", len(rows)) as advance:
            outputs.draw(rows, threads, advance)
        written["sheet"] = str(outputs.sheet)
    if records:
        with terminal.steps("Recording", len(rows)) as advance:
            written["recordings"] = paths = [str(path) for path in outputs.record(advance)]
        if paths:
            terminal.notice(f"recorded {paths[0]}{f' and {len(paths) - 1:,} more' if paths[1:] else ''}.")
    return written


def _say_json(rows: list[Row], **more: object) -> None:
    """JSON has no infinity, so that is text."""
    spelt = [{k: str(v) if isinstance(v, float) and not math.isfinite(v) else v for k, v in r.items()} for r in rows]
    terminal.say(json.dumps({"rows": spelt, **more}, indent=2))


def _finish(sweeping: Sweeping, columns: Iterable[str], output: str | None, streams: bool, has_files: bool) -> bool:
    """Run what is left, and say whether all was. With no files to write, stop once the reader of the rows has gone."""
    from rigsim.sweeps.table import line

    if sweeping.done:
        terminal.notice(f"{output} has {len(sweeping.done):,} of the {len(sweeping.wanted):,} rows already.")
    if streams and not terminal.say(line(columns)) and not has_files:
        return False
    left, shows_rows = sweeping.left, streams and os.isatty(1)  # A bar would be drawn over them.
    try:
        with (
            contextlib.closing(sweeping),
            contextlib.nullcontext(iter(left)) if shows_rows else terminal.progress("Sweeping", len(left)) as bar,
        ):
            next(bar, None)
            for row in chain.from_iterable(sweeping.chunks()):
                next(bar, None)
                if streams and not terminal.say(line(row.values())) and not has_files:
                    return False
    except (KeyboardInterrupt, RigsimError) as error:
        if isinstance(error, KeyboardInterrupt):
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second Ctrl-C need not wait for the threads.
        advice = "The same command continues it." if output else "With -o FILE, a sweep can be continued."
        terminal.notice(f"stopped after {len(sweeping.done):,} of {len(sweeping.wanted):,} rows. {advice}")
        raise
    return True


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
