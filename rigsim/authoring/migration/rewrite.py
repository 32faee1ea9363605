"""Replacing one-word values in a YAML or JSON file, and keeping every other byte."""

import re
from collections.abc import Collection

from rigsim.documents.decoding import decode
from rigsim.documents.positions import Position
from rigsim.documents.syntax import tidied
from rigsim.errors import DefinitionError, Problem

_LINE_BREAK = re.compile("[\n\u2028\u2029]")  # as the parser counts lines
# What may stand between a value's position and its text: an anchor, a tag, a block header, comments, a quote.
_PREAMBLE = r"""(?:(?:[&!|>]\S*+|#.*+)\s++)*+["']?\s*+"""


def lines_of(content: bytes) -> list[str]:
    """Return a file's lines as written, without their ends."""
    text = decode(content).text.lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")


def respell(content: bytes, file: str, positions: Collection[Position], old: str, new: str) -> bytes:
    """Return `content` with `new` for the word `old`, in any case, in the values that the parser put at `positions`.

    The parser reads a tidied text whose offsets are not the file's, but the word's nth occurrence is the same in both.
    """
    text, encoding = decode(content)
    tidy = tidied(text, file)
    twins = dict(zip(_occurrences(old, tidy), _occurrences(old, text), strict=True))
    line_starts = [0, *(match.end() for match in _LINE_BREAK.finditer(tidy))]
    value = re.compile(f"{_PREAMBLE}({re.escape(old)})", re.IGNORECASE)
    pieces, done = [], 0
    for line, column in sorted(positions):
        if (match := value.match(tidy, line_starts[line - 1] + column - 1)) is None:
            raise DefinitionError(
                [Problem(f"{old} is spelled with escapes. Write it plainly.", "", file, line, column)]
            )
        start = twins[match.start(1)]
        pieces += [text[done:start], new]
        done = start + len(old)
    codec = next(c for c in (encoding, f"{encoding}_le", f"{encoding}_be") if content.endswith(text.encode(c)))
    byte_order_mark = content.removesuffix(text.encode(codec))
    return byte_order_mark + "".join([*pieces, text[done:]]).encode(codec)


def _occurrences(word: str, text: str) -> list[int]:
    """Tidying joins some pairs of \\u escapes, so a letter inside one never counts."""
    found = re.finditer(rf"\\u[0-9a-f]{{4}}|({re.escape(word)})", text, re.IGNORECASE)
    return [match.start() for match in found if match[1]]
