"""Reading bodies' poses from CSV, as engines and spreadsheets save it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rigsim.documents.decoding import decode
from rigsim.documents.faults import shown
from rigsim.exchange.readers.skeleton import LARGEST, read_content, refuse
from rigsim.maths.arrays import Array

POSITION, ROTATION = ("x", "y", "z"), ("qx", "qy", "qz", "qw")
VELOCITY, SPIN = ("vx", "vy", "vz"), ("wx", "wy", "wz")
_REQUIRED = ("frame", "body", *POSITION, *ROTATION)
_DELIMITERS, _TITLE_LINES = ",;\t|", 100
_DECORATION = re.compile(r"[(\[].*|[\s_.#\"'-]")  # as in `Q.x` and `x (m)`
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[.,'\s]\d{3})+")


@dataclass(frozen=True)
class PoseRows:
    """A file's rows in its own order, with its own names, units and axes."""

    path: Path
    lines: Array
    frames: Array
    names: list[str]
    columns: dict[tuple[str, ...], Array]
    """(rows, 3 or 4) for POSITION and ROTATION, and for VELOCITY and SPIN if the file has them."""
    unused: list[str]
    """The headings of the other columns."""


def _keys(cells: Sequence[str]) -> list[str]:
    return [_DECORATION.sub("", cell).lower() for cell in cells]


def _header(path: Path, lines: Sequence[str]) -> tuple[int, str]:
    """Return the index of the line that names the columns, and the delimiter."""
    found = [
        (sorted(set(_REQUIRED) - set(_keys(line.split(delimiter))), key=_REQUIRED.index), index, delimiter)
        for index, line in enumerate(lines[:_TITLE_LINES])
        for delimiter in _DELIMITERS
    ]
    missing, index, delimiter = min(found, key=lambda each: len(each[0]))
    wanted = f"Name the columns {', '.join(_REQUIRED)}."
    if "slot" in (keys := _keys(lines[index].split(delimiter))) and "joint" in keys and missing:
        refuse(path, "these are slots' measures, not poses. Add --poses to `rigsim bake`.", line=index + 1)
    if len(missing) > len(_REQUIRED) - 2:
        refuse(path, f"no line names the columns, with commas, semicolons or tabs between them. {wanted}")
    if missing:
        refuse(path, f"the header has no column {', '.join(missing)}. {wanted}", line=index + 1)
    return index, delimiter


def _rows(path: Path, lines: Sequence[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield start + reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        refuse(path, f"this is not CSV: {error}. Check its quotation marks.", line=start + reader.line_num)


def _places(path: Path, line: int, keys: Sequence[str]) -> dict[str, int]:
    groups = [_REQUIRED, *(group for group in (VELOCITY, SPIN) if set(group) & set(keys))]
    for group in groups:
        for key in group:
            if keys.count(key) > 1:
                refuse(path, f"two columns are named {key}. Keep one.", line=line)
            if key not in keys:
                refuse(path, f"the header has no column {key}. Give all of {', '.join(group)}, or none.", line=line)
    return {key: keys.index(key) for group in groups for key in group}


def _number(text: str, point: str, is_whole: bool) -> float:
    """Raise ValueError for a mark that is not the file's `point`, unless it can only be parting thousands."""
    whole, has_point, fraction = text.replace("−", "-").partition(point)
    if (has_point or is_whole) and _GROUPED.fullmatch(whole):
        whole = re.sub(r"[^-\d]", "", whole)
    if "_" in text or "." in whole or not abs(value := float(whole + "." * len(has_point) + fraction)) <= LARGEST:
        raise ValueError
    return value


def _column(path: Path, key: str, lines: Sequence[int], cells: Sequence[str], point: str) -> Array:
    values = np.empty(len(cells))
    for row, cell in enumerate(cells):
        try:
            values[row] = _number(cell, point, key == "frame")
        except ValueError:
            other = "," if point == "." else "."
            advice = f" Elsewhere, decimals are written 0{point}5." if other in cell else ""
            message = f"{shown(cell)} is not a finite number.{advice}" if cell else "is empty. Give it a number."
            refuse(path, message, key, lines[row])
    return values


def _text(cell: str) -> str:
    """Drop the apostrophe that keeps a name as text in a spreadsheet."""
    return cell.removeprefix("'")


def read_pose_table(path: Path) -> PoseRows:
    decoded = decode(read_content(path))
    if "\0" in decoded.text:
        refuse(path, "this is not text. If it is a workbook, save it as CSV.")
    if not decoded.text.strip():
        refuse(path, "the file is empty.")
    decoded.warn_unless_unicode(path)
    text = io.StringIO(decoded.text, newline=None).readlines()
    start, delimiter = _header(path, text)
    (first, heading), *rest = _rows(path, text, start, delimiter)
    places = _places(path, first, _keys(heading))
    # A log that was appended to repeats its header.
    rows = [(line, cells) for line, cells in rest if cells != heading and not (cells[0][:1] == "#" and len(cells) < 9)]
    if not rows:
        refuse(path, "it has a header, but no poses.")
    for line, cells in rows:
        if any(cells[len(heading) :]):
            advice = " If decimals have commas, part the columns with semicolons." * (delimiter == ",")
            refuse(path, f"has {len(cells)} cells, but the header has {len(heading)}.{advice}", line=line)
        if len(cells) <= max(places.values()):
            message = (
                f"has {len(cells)} of the header's {len(heading)} cells. If it is cut short or no pose, remove it."
            )
            refuse(path, message, line=line)
    lines = [line for line, _ in rows]
    cells_of = {key: [cells[place] for _, cells in rows] for key, place in places.items()}
    # A quaternion has no thousands, so its marks are decimal.
    marks = "".join(cell for key in ROTATION for cell in cells_of[key])
    marks = marks if set(marks) & {",", "."} else "".join(cell for key in POSITION for cell in cells_of[key])
    point = "," if marks.count(",") > marks.count(".") else "."
    numbers = {key: _column(path, key, lines, cells, point) for key, cells in cells_of.items() if key != "body"}
    for row in np.flatnonzero((numbers["frame"] % 1 != 0) | (numbers["frame"] < 0))[:1]:
        refuse(path, f"{cells_of['frame'][row]} is not a frame's number: 0, 1, 2 and so on.", "frame", lines[row])
    if "" in cells_of["body"]:
        refuse(path, "is empty. Name the body.", "body", lines[cells_of["body"].index("")])
    return PoseRows(
        path,
        np.array(lines),
        numbers["frame"].astype(np.int64),
        list(map(_text, cells_of["body"])),
        {
            group: np.column_stack([numbers[key] for key in group])
            for group in (POSITION, ROTATION, VELOCITY, SPIN)
            if group[0] in numbers
        },
        [cell for place, cell in enumerate(heading) if cell and place not in places.values()],
    )
