"""`rigsim check`."""

from typing import Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson
from rigsim.errors import UsageError


def check(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Rigs, profiles, scenes, clips or bundled names.")],
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    ignore: Annotated[list[str] | None, typer.Option(metavar="CODE", help="Leave out findings with this code.")] = None,
    clip: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Hold a clip against the rig's limits; may be repeated.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find mistakes without simulating."""
    from rigsim.authoring import checks
    from rigsim.authoring.checks.finding import INVALID, SEVERITIES, Report
    from rigsim.documents.faults import shown, suggestion

    codes = [code for code in SEVERITIES if code != INVALID]
    for code in ignore or ():
        if code not in codes:
            raise UsageError(f"--ignore: {shown(code)} is not a code that can be ignored. {suggestion(code, codes)}")
    files = list(dict.fromkeys(files))
    found = dict.fromkeys(finding for file in files for finding in checks.check(file))
    report = Report(files, [finding for finding in found if finding.code not in (ignore or ())])
    is_invalid, motion = any(finding.code == INVALID for finding in report.findings), None
    if clip and not is_invalid:
        from rigsim.exchange.motion.limits_fit_report import ClipReport

        motion = ClipReport.of_files(files, clip, report)
    terminal.report(motion or report, as_json)
    if is_invalid:
        raise typer.Exit(terminal.BAD_INPUT)
    if report.count("error") or (strict and (report.findings or (motion and motion.breaches))):
        raise typer.Exit(terminal.DIFFERENT)
