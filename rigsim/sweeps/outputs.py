"""Which rows are wanted, and the sheet and recordings that are made of them. All is checked before any row runs."""

from __future__ import annotations

import contextlib
import os
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rigsim.documents.arguments import whole
from rigsim.documents.faults import shown
from rigsim.errors import RigsimError, RigsimWarning, SimulationError, UsageError
from rigsim.model.output_files import PathLike, as_path, check_output
from rigsim.sweeps.plan import Plan, Row
from rigsim.sweeps.threads import processors

MOST_SHEET_ROWS = 100
_SPAN = re.compile(r"\s*([0-9]{1,9})\s*(?:-\s*([0-9]{1,9})\s*)?")


def _span(text: str, count: int) -> range:
    if not (match := _SPAN.fullmatch(text)):
        raise UsageError(f"rows: {shown(text)} is not a row or a range of rows. Write them as in 3,7,10-19.")
    first, last = (whole("rows", int(end), 0, count - 1) for end in (match[1], match[2] or match[1]))
    if first > last:
        raise UsageError(f"rows: {first}-{last} runs backwards. Write {last}-{first}.")
    return range(first, last + 1)


def choose_rows(given: object, count: int) -> Sequence[int]:
    """Read row numbers, or text such as `3,7,10-19`. They keep their order, and None means all."""
    if given is None:
        return range(count)
    if isinstance(given, str):
        given = [number for text in given.split(",") for number in _span(text, count)]
    numbers = [whole("rows", number, 0, count - 1) for number in (given if isinstance(given, Iterable) else [given])]
    if not numbers:
        raise UsageError("rows is empty. Name some, or leave it out.")
    return list(dict.fromkeys(numbers))


def check_distinct(*outputs: PathLike | None) -> None:
    taken: set[str] = set()
    for path in (as_path(output) for output in outputs if output is not None):
        if (name := os.path.normcase(os.path.realpath(path))) in taken:
            raise UsageError(f"{path}: two outputs have this name. Choose another for one.")
        taken.add(name)


class Outputs:
    """`others` are the sweep's further files, which none of these may be."""

    def __init__(
        self, plan: Plan, rows: object, sheet: PathLike | None, record: PathLike | None, *others: PathLike | None
    ) -> None:
        self._plan, self.numbers = plan, choose_rows(rows, plan.count)
        self.sheet = None if sheet is None else self._check_sheet(sheet)
        if record is not None and rows is None:
            raise UsageError("Say which rows to record: --rows 3,7 for a folder of them, or --row N for one file.")
        self._recordings = {} if record is None else self._check_recordings(as_path(record))
        check_distinct(*others, sheet, record, *self._recordings.values())

    def _check_sheet(self, given: PathLike) -> Path:
        path = check_output(given, self._plan.inputs)
        if path.suffix.lower() != ".png":
            raise UsageError(f"{path}: a sheet's name must end with .png.")
        if len(self.numbers) > MOST_SHEET_ROWS:
            raise UsageError(
                f"{path}: a sheet holds at most {MOST_SHEET_ROWS} rows, and this would have {len(self.numbers):,}. "
                "Choose some, as in --rows 0-19."
            )
        return path

    def _check_recordings(self, folder: Path) -> dict[int, Path]:
        paths = {number: folder / f"row-{number}.rigrec" for number in self.numbers}
        if os.path.isdir(folder):
            return {number: check_output(path, self._plan.inputs) for number, path in paths.items()}
        if os.path.lexists(folder) or folder.suffix == ".rigrec":
            raise UsageError(f"{folder}: with --rows, --record names a folder. For one file, use --row N.")
        check_output(folder, ())
        return paths

    def draw(self, rows: Sequence[Row], threads: int | None, advance: Callable[[], object] = lambda: None) -> None:
        if self.sheet:
            from rigsim.sweeps.sheet.strips import write_sheet

            write_sheet(self._plan, rows, self.sheet, threads or processors(), advance)

    def record(self, advance: Callable[[], object] = lambda: None) -> list[Path]:
        """Return the files written. A row that blows up is recorded that far, and one that cannot start is not."""
        from rigsim.replay.recorder import Recorder
        from rigsim.world import World

        written = []
        for number, path in self._recordings.items():
            try:
                with warnings.catch_warnings(action="ignore", category=RigsimWarning):
                    world = World(self._plan.scene(number))
            except RigsimError as error:
                warnings.warn(f"Row {number} is not recorded: {error}", RigsimWarning, stacklevel=3)
            else:
                try:
                    path.parent.mkdir(exist_ok=True)
                except OSError as error:
                    raise UsageError(f"{path.parent}: this folder cannot be made: {error.strerror}.") from None
                with contextlib.suppress(SimulationError), Recorder(world, path, "full") as recorder:
                    world.step(world.scene.frames)
                written.append(recorder.path)
            advance()
        return written
