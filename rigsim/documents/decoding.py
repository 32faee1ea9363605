"""Turning a file's bytes into text, for every reader."""

import re
import warnings
from math import inf
from typing import NamedTuple

from charset_normalizer import CharsetMatch, from_bytes

from rigsim.errors import RigsimWarning

_LEGACY = {"cp1252": "Windows-1252", "latin_1": "Latin-1"}
_ENCODINGS = ["utf_8", "utf_16", "utf_32", *_LEGACY, "utf_16_le", "utf_16_be"]
_STARTS_PLAINLY = re.compile(r"[\x01-\x7f][^\0]")


class Decoded(NamedTuple):
    text: str
    """With no byte order mark."""
    encoding: str

    @property
    def is_unicode(self) -> bool:
        return self.encoding not in _LEGACY

    def warn_unless_unicode(self, file: object) -> None:
        if not self.is_unicode:
            message = f"is not Unicode, so it was read as {_LEGACY[self.encoding]}, which may garble its names."
            warnings.warn(f"{file}: this file {message} Save it as UTF-8.", RigsimWarning, stacklevel=2)


def _preference(match: CharsetMatch) -> tuple[bool, int]:
    """The library ranks by how much a reading looks like prose, and so takes some valid UTF-8 for Windows-1252."""
    return not _STARTS_PLAINLY.match(str(match)), _ENCODINGS.index(match.encoding)


def decode(content: bytes) -> Decoded:
    """Any bytes are text in Latin-1, so this never fails. It is for the parser to refuse them."""
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    match = min(matches, key=_preference)
    return Decoded(str(match), match.encoding)
