"""A sweep's CSV file. It only ever grows by whole rows, in order, so it is its own record of progress."""

from __future__ import annotations

import contextlib
import csv
import io
import os
import warnings
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from io import FileIO
from pathlib import Path

from rigsim.errors import RigsimWarning, UsageError
from rigsim.model.open_files import reason
from rigsim.model.output_files import PathLike, check_name, csv_cell
from rigsim.sweeps.locks import lock
from rigsim.sweeps.plan import Cell, Plan, Row
from rigsim.sweeps.values import quantity

_EDITED = "A file that was edited, or saved from a spreadsheet, cannot be continued."
_ADVICE = "Choose another name, or delete the file to start again."


def _spell(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell if (found := quantity(cell)) and not found[1] else csv_cell(cell)
    return "" if cell is None else repr(cell).lower()


def line(cells: Iterable[Cell]) -> str:
    """Return one line of CSV, without its end. Floats read back with the same bits."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(map(_spell, cells))
    return text.getvalue()


def _encoded(cells: Iterable[Cell]) -> bytes:
    return line(cells).encode(errors="backslashreplace")


def _read_row(plan: Plan, identity: str, number: int, data: bytes) -> Row | None:
    """Return a line as a row, or None unless it is this sweep's row of that number."""
    opening = _encoded(plan.opening(number)) + b","
    try:
        *readings, error, digest, _ = next(csv.reader([data.removeprefix(opening).decode()]))
        found = dict(zip(plan.labels, readings, strict=False))
        values = None if error else [float(found[measure.label]) for measure in plan.measures]
    except (ValueError, KeyError, StopIteration, csv.Error):
        return None
    for text in (error, error[1:]):  # The second is for text that was guarded.
        row = plan.row(number, values, digest or None, text or None) | {"sweep": identity}
        if _encoded(row.values()) == data:
            return row
    return None


def _identity_in(plan: Plan, content: bytes) -> str | None:
    found = (each for each in plan.identities() for form in ("utf-8", "utf-16-le") if each.encode(form) in content)
    return next(found, None)


def _allow_earlier(plan: Plan, path: Path, rows: int) -> None:
    """An earlier solver's table can be read, but today's rows must not be mixed into it."""
    earlier = f"{path}: an earlier solver wrote this file"
    if rows < plan.count:
        raise UsageError(f"{earlier}, so its {rows:,} rows cannot be continued to {plan.count:,}. {_ADVICE}")
    message = f"{earlier}. Its rows are kept, but any that is drawn or recorded runs on today's, and may end otherwise."
    warnings.warn(message, RigsimWarning, stacklevel=5)


def _read(plan: Plan, path: Path, content: bytes) -> tuple[list[Row], int]:
    """Return the whole rows of a file, and how many of its bytes hold them."""
    *lines, cut = content.removeprefix(BOM_UTF8).split(b"\n")
    length = len(content) - len(cut)
    while len(lines) > 1 and not (lines[-1].strip() or cut):
        length -= len(lines.pop()) + 1
    header, rows = _encoded(plan.columns), list[Row]()
    identity = _identity_in(plan, content) if content else None
    if not (lines[0].removesuffix(b"\r") == header if lines else header.startswith(cut.rstrip(b"\0\r"))):
        if identity:
            raise UsageError(f"{path}:1: this line is not the heading as it was written. {_EDITED} {_ADVICE}")
        raise UsageError(f"{path}: this file is not this sweep's, as its columns differ. {_ADVICE}")
    for number, data in enumerate(data.removesuffix(b"\r") for data in lines[1:]):
        if not identity:
            causes = "the scene, values, seed or measures differ, or a later release wrote it"
            raise UsageError(f"{path}: this is another sweep's file: {causes}. {_ADVICE}")
        if number >= plan.count:
            raise UsageError(f"{path}: this file has more than this sweep's {plan.count:,} rows. {_ADVICE}")
        if (row := _read_row(plan, identity, number, data)) is None:
            raise UsageError(
                f"{path}:{number + 2}: this line is not row {number} as it was written. {_EDITED} {_ADVICE}"
            )
        rows.append(row)
    if lines and (begun := cut.rstrip(b"\0")):
        opening = _encoded(plan.opening(len(rows))) + b","
        if not (opening.startswith(begun) or begun.startswith(opening)):
            raise UsageError(f"{path}:{len(lines) + 1}: this line is not the start of row {len(rows)}. {_ADVICE}")
    if rows and identity != plan.identity:
        _allow_earlier(plan, path, len(rows))
    return rows, length if lines else 0


def _checked(plan: Plan, output: PathLike) -> Path:
    path = check_name(output, plan.inputs)
    if os.path.exists(path) and not os.path.isfile(path):
        raise UsageError(f"{path}: this is not an ordinary file, so a sweep could not resume from it. Name a file.")
    return path


@contextlib.contextmanager
def _blaming(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except BlockingIOError:
        raise UsageError(f"{path}: another sweep is writing this file. Wait for it, or stop it.") from None
    except OSError as error:
        raise UsageError(f"{path}: cannot be {verb}: {reason(error, path)}.") from None


def read_rows(plan: Plan, output: PathLike) -> list[Row]:
    """Return the rows that a sweep's file has so far."""
    path = _checked(plan, output)
    with _blaming(path, "read"):
        return _read(plan, path, path.read_bytes())[0]


class Table:
    """A sweep's file, open to be continued. `rows` are those that it had."""

    def __init__(self, plan: Plan, output: PathLike) -> None:
        self.path = _checked(plan, output)
        with _blaming(self.path, "written"), contextlib.ExitStack() as stack:
            self._file = stack.enter_context(FileIO(self.path, "a+"))
            lock(self._file)
            self._file.seek(0)
            content = self._file.readall()
            self.rows, length = _read(plan, self.path, content)
            if length < len(content):
                self._file.truncate(length)
            if not length:
                self._write([plan.columns])
            stack.pop_all()

    def _write(self, lines: Iterable[Iterable[Cell]]) -> None:
        data = b"".join(_encoded(cells) + b"\n" for cells in lines)
        while data:
            data = data[self._file.write(data) :]

    def add(self, rows: Iterable[Row]) -> None:
        with _blaming(self.path, "written"):
            self._write(row.values() for row in rows)

    def close(self) -> None:
        self._file.close()
