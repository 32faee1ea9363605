"""Reading an STL file, in binary or as text."""

import itertools
import os
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from rigsim.documents import bounds
from rigsim.documents.decoding import decode
from rigsim.exchange.readers.mesh_data import CUT, NOT_FINITE, first_not_finite, limit_size, mesh_file
from rigsim.exchange.readers.skeleton import opened, refuse
from rigsim.exchange.readers.text_blocks import blocks, vertex_lines
from rigsim.maths.arrays import Array
from rigsim.model.bodies.geometry import MeshFile

_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])
_FACETS_AT_ONCE = 1 << 16
_VERTEX, _NAMED = re.compile(rb"vertex[ \t].*\n"), re.compile(rb"solid.*")
_SHORTEST_FACET = 80
"""Bytes of text."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _welded(points: Array) -> tuple[Array, Array]:
    """Return the points without repeats, in their order, and which of those each one is.

    One sort of a hash and a row, packed in 64 bits, is ten times quicker than `np.unique`. If two hashes clash, a
    repeat is kept, which does no harm.
    """
    bits, row_mask = points.view(f"u{points.itemsize}"), np.uint64((1 << len(points).bit_length()) - 1)
    keys = np.zeros(len(points), np.uint64)
    for column in bits.T:
        keys ^= column
        keys ^= keys >> np.uint64(32)
        keys *= _MIXER
    keys &= ~row_mask
    keys |= np.arange(len(points), dtype=np.uint32)
    keys.sort()
    order, is_new = (keys & row_mask).astype(np.int32), np.arange(len(points)) == 0
    for column in bits.T:
        in_order = column[order]
        is_new[1:] |= in_order[1:] != in_order[:-1]
    firsts, is_kept = np.empty_like(order), np.zeros(len(points), bool)
    firsts[order] = order[is_new][np.cumsum(is_new, dtype=np.int32) - 1]
    is_kept[firsts] = True
    return points[is_kept], (np.cumsum(is_kept, dtype=np.int32) - 1)[firsts]


def _binary(path: Path, count: int) -> tuple[Array, Array]:
    limit_size(path, count)
    corners = np.empty((count, 3, 3), np.float32)
    with opened(path) as file:
        file.seek(_HEADER)
        for first in range(0, count, _FACETS_AT_ONCE):
            run = corners[first : first + _FACETS_AT_ONCE]
            run[:] = np.frombuffer(file.read(len(run) * _FACET.itemsize), _FACET)["corners"]
    if (row := first_not_finite(corners.reshape(-1, 9))) is not None:
        refuse(path, NOT_FINITE, f"triangle {row + 1}")
    return _welded(corners.reshape(-1, 3))


def _text_block(path: Path, first: int, block: bytes) -> tuple[Array, Array]:
    """Return the distinct vertices of some lines, and which of them each corner is."""
    numbered: dict[bytes, int] = defaultdict(itertools.count().__next__)
    corners = np.fromiter(map(numbered.__getitem__, _VERTEX.findall(block)), np.int32)

    def line_of(row: int) -> int:
        return first + block.count(b"\n", 0, block.index(list(numbered)[row]))

    return vertex_lines(path, b"".join(numbered), line_of), corners


def _text(path: Path, size: int) -> tuple[Array, Array]:
    facets = 0
    for _, block in blocks(path) if size > _SHORTEST_FACET * bounds.TRIANGLES else ():
        limit_size(path, facets := facets + block.lower().count(b"endfacet"))
    points, corners, facets, point_count, ending, last_line = [], [], 0, 0, b"", 0
    for first, block in blocks(path):
        block = _NAMED.sub(b"solid", block.lower())
        own, rows = _text_block(path, first, block)
        points.append(own)
        corners.append(rows + point_count)
        point_count += len(own)
        limit_size(path, facets := facets + block.count(b"endfacet"))
        if stripped := block.rstrip():
            ending, last_line = stripped[-16:], first + stripped.count(b"\n")
    if not ending.endswith((b"endsolid", b"end solid")):
        refuse(path, f"the file ends with no `endsolid`. {CUT}", line=last_line)
    if (count := sum(map(len, corners))) != 3 * facets:
        refuse(path, f"its {facets:,} facets have {count:,} vertices, but each must have three. Export it again.")
    vertices, rows = _welded(np.concatenate(points))
    return vertices, rows[np.concatenate(corners)]


def read_stl(path: Path) -> MeshFile:
    with opened(path) as file:
        head, size = file.read(256), file.seek(0, os.SEEK_END)
    count = int.from_bytes(head[_HEADER - 4 : _HEADER], "little")
    needed, text = _HEADER + count * _FACET.itemsize, decode(head).text
    # A binary file's header may start with `solid` too, but its count of triangles has a zero byte.
    if size != needed and text.lstrip().lower().startswith("solid") and "\0" not in text:
        vertices, corners = _text(path, size)
    elif size < _HEADER:
        refuse(path, f"this neither starts with `solid` nor has a whole binary header. {CUT}")
    elif size < needed:
        message = f"the file ends here, but the {count:,} triangles in its header need {needed:,} bytes. {CUT}"
        refuse(path, message, f"byte {size}")
    elif size >= needed + _FACET.itemsize:
        refuse(path, f"its header gives {count:,} triangles, but there is data for more. Export it again.", "byte 80")
    else:
        vertices, corners = _binary(path, count)
    return mesh_file(path, vertices, corners.reshape(-1, 3))
