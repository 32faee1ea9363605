"""`rigsim migrate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from rigsim.cli import terminal
from rigsim.cli.options import AsJson
from rigsim.errors import UsageError


def migrate(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A rig or a scene.")],
    hinge: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Joints whose free swing means hinge, such as 'wheel_*'. Repeatable."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Change the file, and not only show the change.")] = False,
    as_json: AsJson = False,
) -> None:
    """Update older joint definitions, and list zero speed limits for review."""
    from rigsim.authoring.migration.plan import plan_migration
    from rigsim.model.files import bundled

    if write and not hinge:
        raise UsageError("--write has nothing to change. Name the joints, as in --hinge 'wheel_*'.")
    migration = plan_migration(file, hinge or [])
    if write and migration.changes:
        if file in bundled("rig") | bundled("scene"):
            raise UsageError(f"{file} is bundled with rigsim. Copy {migration.file}, and migrate the copy.")
        _rewrite(Path(migration.file), migration.content)
        migration = replace(migration, written=True)
    terminal.report(migration, as_json)


def _rewrite(path: Path, content: bytes) -> None:
    from rigsim.model.output_files import ANY_FILE, write_whole

    if not path.is_file():
        raise UsageError(f"{path}: only an ordinary file can be rewritten. Save it as one first.")
    write_whole(path, content, ANY_FILE)
