"""Reading the vertices and faces of a PLY file, in binary or as text."""

import re
import struct
from array import array
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np

from rigsim.documents.decoding import decode
from rigsim.documents.faults import shown
from rigsim.exchange.readers.mesh_data import CUT, NOT_FINITE, first_not_finite, limit_size, mesh_file
from rigsim.exchange.readers.skeleton import opened, read_content, refuse
from rigsim.exchange.readers.text_blocks import blocks, numbers, parsed
from rigsim.maths.arrays import Array
from rigsim.maths.polygons import triangulate
from rigsim.model.bodies.geometry import MeshFile

_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_SPELLINGS = "char int8 uchar uint8 short int16 ushort uint16 int int32 uint uint32 float float32 double float64"
_CODES = dict(zip(_SPELLINGS.split(), "bbBBhhHHiiIIffdd", strict=True)) | {"int64": "q", "uint64": "Q"}
_END = re.compile(rb"^[ \t]*end_header[ \t]*\r?\n", re.MULTILINE)
_HEADER_BYTES = 1 << 16
_CORNERS = ("vertex_indices", "vertex_index")
_WANTED = ("x", "y", "z", *_CORNERS)


class _Property(NamedTuple):
    name: str
    item: struct.Struct
    length: struct.Struct | None
    """How a list's length is stored. None for a single value."""


class _Element(NamedTuple):
    name: str
    rows: int
    properties: list[_Property]


class _Header(NamedTuple):
    is_text: bool
    elements: list[_Element]
    lines: int


def _header(path: Path, text: str) -> _Header:
    """Every value of a text file is said to be a double, as it will be once it is parsed."""
    lines, order = text.split("\n"), ""
    elements: list[_Element] = []
    if not text.lstrip().lower().startswith("ply"):
        refuse(path, "this does not start with `ply`, so it is not a PLY file.", line=1)

    def stored(kind: str) -> struct.Struct:
        return struct.Struct(order + ("d" if order == "=" else _CODES[kind]))

    for number, line in enumerate(lines, 1):
        match line.split():
            case ["end_header"] if order:
                return _Header(order == "=", elements, number)
            case ["format", kind, _] if kind in _ORDERS:
                order = _ORDERS[kind]
            case ["element", name, rows] if order and re.fullmatch("[0-9]{1,18}", rows):
                elements.append(_Element(name, int(rows), []))
            case ["property", item, name] if elements and item in _CODES:
                elements[-1].properties.append(_Property(name, stored(item), None))
            case ["property", "list", length, item, name] if elements and {length, item} <= _CODES.keys():
                elements[-1].properties.append(_Property(name, stored(item), stored(length)))
            case ["format" | "element" | "property" | "end_header", *_] if number < len(lines):
                refuse(path, f"`{shown(line.strip())}` is not valid here in a PLY header.", line=number)
    refuse(path, f"the header has no `end_header`. {CUT}", line=len(lines))


def _text_values(path: Path, header_lines: int) -> memoryview:
    values = array("d")
    for first, block in blocks(path):
        skipped = max(header_lines + 1 - first, 0)
        text = block.split(b"\n", skipped)[-1]
        values.frombytes(parsed(path, text, (first + skipped).__add__, numbers, "a row of numbers").tobytes())
    return memoryview(values).cast("B")


class _Body:
    """The data after the header, taken one element at a time."""

    def __init__(self, path: Path, data: memoryview) -> None:
        self.path, self.data, self.place = path, data, 0

    def at(self, places: Array, item: struct.Struct) -> Array:
        """Return the values that start at these bytes."""
        count = max(len(self.data) - item.size + 1, 0)
        return np.asarray(np.ndarray((count,), item.format, self.data, strides=(1,))[places])

    def take(self, element: _Element) -> dict[str, Array]:
        """Pass over an element, and return the byte at which each property starts in each row."""
        start, properties = self.place, element.properties
        if not element.rows or not properties:
            return {part.name: np.zeros(0, np.int64) for part in properties}
        first, end = self._walk(element, 1)
        # Most often all rows are as long as the first, and need not be walked.
        if (last := start + (end - start) * element.rows) <= len(self.data):
            rows = np.arange(0, last - start, end - start)
            lengths = (self.at(rows + place, p.length) for p, place in zip(properties, first, strict=True) if p.length)
            if all((found == found[0]).all() for found in lengths):
                self.place = last
                return {p.name: rows + place for p, place in zip(properties, first, strict=True) if p.name in _WANTED}
        if not any(part.length for part in properties):
            self._refuse_cut(element)
        places, self.place = self._walk(element, element.rows)
        return {part.name: places[index :: len(properties)] for index, part in enumerate(properties)}

    def _walk(self, element: _Element, rows: int) -> tuple[Array, int]:
        places, place, data = array("q"), self.place, self.data
        steps = [(part.item.size, part.length) for part in element.properties]
        for row in range(rows):
            for size, length in steps:
                places.append(place)
                if length is None:
                    place += size
                    continue
                if place + length.size > len(data):
                    self._refuse_cut(element)
                (count,) = length.unpack_from(data, place)
                if not count >= 0 or count % 1:
                    refuse(self.path, f"a list cannot have {count} values.", f"{element.name} {row}")
                place += length.size + int(count) * size
        if place > len(data):
            self._refuse_cut(element)
        return np.frombuffer(places, np.int64), place

    def _refuse_cut(self, element: _Element) -> NoReturn:
        refuse(self.path, f"the data ends before the {element.rows:,} rows of `{element.name}` do. {CUT}")


def _vertices(body: _Body, element: _Element) -> Array:
    places, items = body.take(element), {part.name: part.item for part in element.properties if not part.length}
    if not items.keys() >= set("xyz"):
        refuse(body.path, "its vertices need the properties x, y and z.")
    with np.errstate(invalid="ignore"):
        vertices = np.stack([body.at(places[axis], items[axis]) for axis in "xyz"], axis=1, dtype=np.float64)
    if (row := first_not_finite(vertices)) is not None:
        refuse(body.path, NOT_FINITE, f"vertex {row}")
    return vertices


def _faces(body: _Body, element: _Element, vertex_count: int) -> tuple[Array, Array]:
    """Return the corners of all faces, and how many each has."""
    part = next((part for part in element.properties if part.name in _CORNERS), None)
    if part is None or part.length is None:
        refuse(body.path, "its faces need a list named vertex_indices.")
    starts = body.take(element)[part.name]
    counts = body.at(starts, part.length).astype(np.int64)
    for row in np.flatnonzero(counts < 3)[:1]:
        refuse(body.path, f"has {counts[row]} vertices, but needs at least three.", f"face {row}")
    limit_size(body.path, int(counts.sum()) - 2 * len(counts))
    ends = np.cumsum(counts)
    places = np.repeat(starts + part.length.size - (ends - counts) * part.item.size, counts)
    places += np.arange(0, len(places) * part.item.size, part.item.size)
    written = body.at(places, part.item)
    with np.errstate(invalid="ignore"):
        corners = written.astype(np.int32)
    for wrong in np.flatnonzero((corners != written) | (corners < 0) | (corners >= vertex_count))[:1]:
        message = f"there is no vertex {written[wrong]:.12g}: there are {vertex_count:,}, counted from 0."
        refuse(body.path, message, f"face {np.searchsorted(ends, wrong, 'right')}")
    return corners, counts


def _polygons(path: Path) -> tuple[Array, Array, Array]:
    with opened(path) as file:
        head = file.read(_HEADER_BYTES)
    end = _END.search(head)
    header = _header(path, re.sub("\r\n?", "\n", decode(head[: end.end()] if end else head).text))
    rows = {element.name: element.rows for element in header.elements}
    limit_size(path, rows.get("face", 0), rows.get("vertex", 0))
    if header.is_text:
        body = _Body(path, _text_values(path, header.lines))
    elif end is None:
        refuse(path, "`end_header` must be followed by a line feed, and then the data.", line=header.lines)
    else:
        body = _Body(path, memoryview(read_content(path))[end.end() :])
    vertices, faces = np.zeros((0, 3)), (np.zeros(0, np.int32), np.zeros(0, np.int64))
    for element in header.elements:
        if element.name == "vertex":
            vertices = _vertices(body, element)
        elif element.name == "face" and element.rows:
            faces = _faces(body, element, rows.get("vertex", 0))
        else:
            body.take(element)
    if (rest := bytes(body.data[body.place :])) and (header.is_text or rest.strip(b"\0\r\n ")):
        refuse(path, "there is more data than its header gives, so one of them is wrong. Export it again.")
    return vertices, *faces


def read_ply(path: Path) -> MeshFile:
    vertices, corners, counts = _polygons(path)
    return mesh_file(path, vertices, triangulate(vertices, corners, counts))
