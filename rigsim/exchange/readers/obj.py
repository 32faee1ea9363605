"""Reading the vertices and faces of a Wavefront OBJ file. Materials, curves and all else are passed over."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rigsim.documents import bounds
from rigsim.documents.decoding import decode
from rigsim.exchange.readers.mesh_data import CUT, VERTEX_LIMIT, limit_size, mesh_file, refuse_node
from rigsim.exchange.readers.skeleton import refuse
from rigsim.exchange.readers.text_blocks import blocks, numbers, parsed, vertex_lines
from rigsim.maths.arrays import Array
from rigsim.maths.polygons import triangulate
from rigsim.model.bodies.geometry import MeshFile

_CONTINUED = re.compile(rb"^[ \t]*[vf][ \t](?:.*\\\n)+.*", re.MULTILINE)
_INDENT, _COMMENT = re.compile(rb"\n[ \t]+"), re.compile(rb"#.*")
_LARGE = bounds.TRIANGLES // 8
"""Past this many vertices or triangles, all are counted before more are parsed, so that too many are refused soon."""
_SPACE, _NEWLINE, _SLASH = b" \n/"


class _Lines(NamedTuple):
    """Some of a block's lines, and the number of each in the file."""

    text: bytes
    places: Array


class _Choice:
    """Follows the `o` and `g` lines, to know whether a face belongs to the wanted object or group."""

    def __init__(self, node: str | None) -> None:
        self.node = node
        self.names: dict[str, None] = {}
        """Those that have faces."""
        self._object: list[str] = []
        self._groups: list[str] = []

    def follow(self, line: bytes) -> None:
        name = (line.decode() if line.isascii() else decode(line).text)[1:].strip()
        if line.startswith(b"o"):
            self._object, self._groups = [name], []
        else:
            self._groups = [name, *name.split()]

    def wants_face(self) -> bool:
        self.names |= dict.fromkeys(self._object + self._groups)
        return self.node in self._object + self._groups


def _joined(match: re.Match[bytes]) -> bytes:
    return match[0].replace(b"\\\n", b" ") + b"\n" * match[0].count(b"\n")


def _sorted_lines(path: Path, choice: _Choice) -> Iterator[tuple[_Lines, _Lines]]:
    """Yield each block's vertices, and the faces that are wanted."""
    for first, block in blocks(path):
        block = _CONTINUED.sub(_joined, block) if b"\\" in block else block
        block = _INDENT.sub(b"\n", block.lstrip(b" \t"))
        data = np.frombuffer(block + b"\n", np.uint8)
        starts = np.r_[0, np.flatnonzero(data == _NEWLINE)[:-1] + 1]
        keys = np.where(data[starts[:-1] + 1] <= _SPACE, data[starts[:-1]], 0)
        is_vertex, is_face = keys == ord("v"), keys == ord("f")
        if choice.node is not None:
            heads = np.flatnonzero((keys == ord("o")) | (keys == ord("g"))).tolist()
            for head, end in zip([-1, *heads], [*heads, len(keys)], strict=True):
                if head >= 0:
                    choice.follow(block[starts[head] : starts[head + 1]])
                if is_face[head + 1 : end].any() and not choice.wants_face():
                    is_face[head + 1 : end] = False
        vertices, faces = (
            _Lines(data[:-1][np.repeat(mask, np.diff(starts))].tobytes(), first + np.flatnonzero(mask))
            for mask in (is_vertex, is_face)
        )
        yield vertices, faces._replace(text=_COMMENT.sub(b"", faces.text))


def _first_parts(text: bytes) -> bytes:
    """Turn each `1/2/3`, which is a vertex, its texture point and its normal, into `1`."""
    data = np.frombuffer(text, np.uint8)
    breaks = np.r_[0, np.flatnonzero((data <= _SPACE) | (data == _SLASH))]
    return bytes(data[np.repeat(data[breaks] != _SLASH, np.diff(breaks, append=len(data)))].data)


def _corners(text: bytes) -> Array:
    """Return each face as a 0, which is no vertex's number, and then its vertices."""
    values = numbers((b"\n" + (_first_parts(text) if b"/" in text else text)).replace(b"\nf", b"\n0"), np.int64)
    marks = np.flatnonzero(values == 0)
    if len(marks) != text.count(b"\n") or (np.diff(marks, append=len(values)) < 4).any():
        raise ValueError
    return values


def _count_all(path: Path, node: str | None) -> None:
    triangles = vertices = 0
    for points, faces in _sorted_lines(path, _Choice(node)):
        is_blank = np.frombuffer(faces.text, np.uint8) <= _SPACE
        triangles += int(np.count_nonzero(is_blank[1:] > is_blank[:-1])) - 3 * len(faces.places)
        vertices += len(points.places)
        limit_size(path, triangles, vertices)


def read_obj(path: Path, node: str | None) -> MeshFile:
    choice, vertices, corners, counts = _Choice(node), [], [], []
    vertex_count = triangle_count = highest = highest_line = 0
    is_counted = False
    for points, faces in _sorted_lines(path, choice):
        vertices.append(vertex_lines(path, points.text, points.places.item))
        values = parsed(path, faces.text, faces.places.item, _corners, "a face of three or more vertices, from 1 up")
        sizes = np.diff(np.flatnonzero(values == 0), append=len(values)) - 1
        written, lines = values[values != 0], np.repeat(faces.places, sizes)
        rows = written - 1
        if (written < 0).any():  # These count back from the latest vertex.
            rows = np.where(written < 0, written + vertex_count + np.searchsorted(points.places, lines), rows)
        for wrong in np.flatnonzero((rows < 0) | (rows >= VERTEX_LIMIT))[:1]:
            refuse(path, f"there is no vertex {written[wrong]}.", line=int(lines[wrong]))
        if rows.max(initial=-1) >= highest:
            highest, highest_line = int(rows.max()) + 1, int(lines[rows.argmax()])
        corners.append(rows.astype(np.int32))
        counts.append(sizes)
        vertex_count, triangle_count = vertex_count + len(points.places), triangle_count + int((sizes - 2).sum())
        limit_size(path, triangle_count, vertex_count)
        if not is_counted and (is_counted := max(vertex_count, triangle_count) > _LARGE):
            _count_all(path, node)
    if highest > vertex_count:
        refuse(path, f"there is no vertex {highest}: the file has {vertex_count:,}. {CUT}", line=highest_line)
    if node is not None and not triangle_count:
        refuse_node(path, node, choice.names)
    positions = np.concatenate(vertices)
    return mesh_file(path, positions, triangulate(positions, np.concatenate(corners), np.concatenate(counts)))
