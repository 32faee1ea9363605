"""Keeping warnings as notes for the page."""

import contextlib
import warnings
from collections.abc import Iterator

from rigsim.errors import RigsimWarning


@contextlib.contextmanager
def noting() -> Iterator[list[str]]:
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RigsimWarning)
        yield notes
    notes += [str(warning.message) for warning in caught if issubclass(warning.category, RigsimWarning)]
