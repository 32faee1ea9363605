"""What a lower floor needs from a higher one. The package's `__init__` fills it in, so that imports only point down."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

read_take: Callable[[Path, str | None], Any]
"""Reads one motion of a BVH or glTF file, by its name if there are several. The result is a `model.footage.Take`."""
