"""`rigsim test`."""

import json
import os
from typing import Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson, Threads
from rigsim.errors import UsageError


def test(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE", help="Scenes with `expect`, or rigs for the standard trials.")
    ],
    variations: Annotated[
        int | None, typer.Option(metavar="N", help="Run each trial from N slightly different starts.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="S", help="Choose those starts. Default: 0.")] = None,
    against: Annotated[
        str | None, typer.Option(metavar="OTHER_RIG", help="Say which measures are better or worse than this rig's.")
    ] = None,
    junit: Annotated[str | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    record_failures: Annotated[
        str | None, typer.Option(metavar="DIR", help="Leave a recording of each failure in this folder.")
    ] = None,
    threads: Threads = 1,
    as_json: AsJson = False,
) -> None:
    """Run a scene's expectations, or the standard trials for a rig."""
    from rigsim.model import output_files
    from rigsim.trials import run
    from rigsim.trials.junit import JUNIT_MARK, junit_xml

    plans = [run.Plan.of(file, variations, seed, against) for file in dict.fromkeys(files)]
    inputs = {file for plan in plans for scene in plan.scenes for file in output_files.files_of(scene)}
    xml = None if junit is None else output_files.check_output(junit, inputs)
    folder = None if record_failures is None else output_files.as_path(record_failures)
    if folder and not next((way for way in (folder, *folder.parents) if os.path.lexists(way)), folder).is_dir():
        raise UsageError(f"{folder}: a file is in the way. Name a folder for the recordings.")
    reports = []
    for plan in plans:
        with terminal.progress(plan.name, len(plan.trials)) as numbers:
            reports.append(plan.report([plan.run(plan.trials[number], threads) for number in numbers]))
    if folder:
        run.record_failures(reports, folder)
    passed = all(report.passed for report in reports)
    document = {"passed": passed, "files": [report.to_document() for report in reports]}
    terminal.say(json.dumps(document, indent=2) if as_json else "\n\n".join(map(str, reports)))
    if xml:
        output_files.write_whole(xml, junit_xml(reports), JUNIT_MARK)
    raise typer.Exit(0 if passed else terminal.DIFFERENT)
