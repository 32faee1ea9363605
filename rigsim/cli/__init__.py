"""The command line: arguments in, text out.

Each command is a file of its own. It imports what it needs inside its function, so that `--help` starts at once
and a mistake in a file is reported before the solver loads.
"""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from rigsim.cli import (
    bake,
    check,
    compare,
    diff,
    export,
    import_,
    migrate,
    replay,
    run,
    schema,
    slots,
    sweep,
    terminal,
    test,
    view,
    windows,
)
from rigsim.errors import RigsimError

_COMMANDS: list[Callable[..., None]] = [
    run.run,
    view.view,
    check.check,
    slots.slots,
    replay.replay,
    diff.diff,
    compare.compare,
    test.test,
    sweep.sweep,
    import_.import_,
    bake.bake,
    export.export,
    migrate.migrate,
    schema.schema,
]

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in _COMMANDS:
    app.command(command.__name__.rstrip("_"))(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import PackageNotFoundError, version

        from rigsim.kernels import SOLVER_REVISION

        try:
            number = version("rigsim")
        except PackageNotFoundError:
            number = "(not installed)"
        terminal.say(f"rigsim {number}, solver revision {SOLVER_REVISION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Ragdoll simulation that replays bit for bit. Start with: rigsim run drop

    Exit status: 0 fine, 1 a difference or a failed expectation, 2 bad input.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and exit with its status."""
    if sys.platform == "win32" and arguments is None:
        windows.mend_streams()
        arguments = windows.expanded(sys.argv[1:])
    with terminal.plain_notices():
        try:
            app(arguments, prog_name="rigsim")
        except RigsimError as error:
            terminal.complain(str(error))
            sys.exit(terminal.BAD_INPUT)
        except MemoryError:
            terminal.complain("There is not enough memory for this.")
            sys.exit(terminal.BAD_INPUT)
        except KeyboardInterrupt:
            sys.exit(terminal.INTERRUPTED)
