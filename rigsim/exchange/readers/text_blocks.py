"""Large text files of numbers, read a block of lines at a time."""

import codecs
from collections.abc import Callable, Iterator
from io import TextIOWrapper
from pathlib import Path

import numpy as np

from rigsim.documents.decoding import decode
from rigsim.documents.faults import shown
from rigsim.exchange.readers.mesh_data import first_not_finite
from rigsim.exchange.readers.skeleton import opened, refuse
from rigsim.maths.arrays import Array

_BLOCK = 1 << 20


def blocks(path: Path) -> Iterator[tuple[int, bytes]]:
    """Yield the number of a block's first line, and its lines. Each ends in LF, and ASCII is spelt as ASCII."""
    with opened(path) as file:
        encoding, line = decode(file.read(256)).encoding, 1
        is_wide = encoding.startswith(("utf_16", "utf_32"))
        file.seek(0)
        with TextIOWrapper(file, encoding if is_wide else "latin_1", "replace") as text:
            while parts := [part for part in (text.read(_BLOCK), text.readline()) if part]:
                while parts[-1].endswith("\\\n"):
                    parts.append(text.readline())
                block = "".join(parts).encode("utf_8" if is_wide else "latin_1").removeprefix(codecs.BOM_UTF8)
                if b"\0" in block:
                    place = line + block.count(b"\n", 0, block.index(b"\0"))
                    refuse(path, "this is not text. The file may be damaged, or of another kind.", line=place)
                yield line, block if block.endswith(b"\n") else block + b"\n"
                line += block.count(b"\n")


def numbers(text: bytes, dtype: type = np.float64) -> Array:
    """Return every word as a number, or raise ValueError."""
    words = text.replace(b"\n", b" ").decode("ascii")
    return np.loadtxt([words], dtype, comments=None, ndmin=1) if words.strip() else np.zeros(0, dtype)


def parsed(path: Path, text: bytes, lines: Callable[[int], int], parse: Callable[[bytes], Array], form: str) -> Array:
    """Parse many lines at once, or refuse the first that is wrong. `lines` gives a row's line in the file."""
    try:
        return parse(text)
    except ValueError:
        rows = text.splitlines(keepends=True)
    low, high = 0, len(rows)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            parse(b"".join(rows[low:middle]))
            low = middle
        except ValueError:
            high = middle
    found = " ".join(rows[low].decode(errors="replace").split())
    refuse(path, f"`{shown(found)}` is not {form}. The file may be damaged or cut short.", line=lines(low))


def _points(text: bytes) -> Array:
    points = np.loadtxt(text.splitlines(), usecols=(1, 2, 3), ndmin=2) if text else np.zeros((0, 3))
    if first_not_finite(points) is not None:
        raise ValueError
    return points


def vertex_lines(path: Path, text: bytes, lines: Callable[[int], int]) -> Array:
    """Return the three numbers that follow each line's first word."""
    return parsed(path, text, lines, _points, "a vertex of three finite numbers")
