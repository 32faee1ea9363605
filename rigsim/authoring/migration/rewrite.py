"""Replacing one-word values in a YAML or JSON file, and keeping every other byte."""

import codecs
import re
from collections.abc import Collection
from contextlib import suppress

from rigsim.documents.decoding import decode, encodings
from rigsim.documents.positions import Position
from rigsim.errors import DefinitionError, Problem

_LINE_BREAK = re.compile("[\n\u2028\u2029]")  # as the parser counts lines
# What may stand between a value's position and its text: an anchor, a tag, a block header, comments, a quote.
_PREAMBLE = r"""(?:(?:[&!|>]\S*+|#.*+)\s++)*+["']?\s*+"""


def lines_of(content: bytes, file: str) -> list[str]:
    """Return a file's lines as written, without their ends."""
    text = content.decode(_codec(content, file)).lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")


def respell(content: bytes, file: str, positions: Collection[Position], old: str, new: str) -> bytes:
    """Return `content` with `new` for the word `old`, in any case, in the values that the parser put at `positions`.

    The parser reads a tidied text whose offsets are not the file's, but the word's nth occurrence is the same in both.
    """
    codec = _codec(content, file)
    tidied, text = decode(content, file), content.decode(codec)
    twins = dict(zip(_occurrences(old, tidied), _occurrences(old, text), strict=True))
    line_starts = [0, *(match.end() for match in _LINE_BREAK.finditer(tidied))]
    value = re.compile(f"{_PREAMBLE}({re.escape(old)})", re.IGNORECASE)
    pieces, done = [], 0
    for line, column in sorted(positions):
        if (match := value.match(tidied, line_starts[line - 1] + column - 1)) is None:
            raise DefinitionError(
                [Problem(f"{old} is spelled with escapes. Write it plainly.", "", file, line, column)]
            )
        start = twins[match.start(1)]
        pieces += [text[done:start], new]
        done = start + len(old)
    return "".join([*pieces, text[done:]]).encode(codec)


def _occurrences(word: str, text: str) -> list[int]:
    """Tidying joins some pairs of \\u escapes, so a letter inside one never counts."""
    found = re.finditer(rf"\\u[0-9a-f]{{4}}|({re.escape(word)})", text, re.IGNORECASE)
    return [match.start() for match in found if match[1]]


def _codec(content: bytes, file: str) -> str:
    """Return the codec that reads a file with its byte order mark as a character, and so writes the same bytes."""
    for codec in encodings(content):
        with suppress(UnicodeError):
            content.decode(codec)
            if codec in ("utf-16", "utf-32"):
                return codec + ("-le" if content.startswith(codecs.BOM_UTF16_LE) else "-be")
            return codec
    raise DefinitionError([Problem("this is not text. Save YAML or JSON as UTF-8.", "", file, 1, 1)])
