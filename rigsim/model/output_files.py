"""Writing a file without ever losing an input, or the file that was there before."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
from collections.abc import Iterable
from io import FileIO
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from rigsim.errors import UsageError
from rigsim.model.bodies.shapes import Faceted

if TYPE_CHECKING:
    from rigsim.model.characters.rig import Rig
    from rigsim.model.scene import Scene

PathLike: TypeAlias = str | os.PathLike[str]


def as_path(path: object) -> Path:
    """Check a path as a user gave it."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"Expected a path, not {type(path).__name__}.")
    if not (name := os.fsdecode(path)) or "\0" in name:
        raise UsageError(f"{name!r} is not a path. Name a file.")
    return Path(os.path.expanduser(name))


def files_of(scene: Scene) -> set[str]:
    """Return the files that a scene was read from, with those of its shapes."""
    rigs = {id(character.rig): character.rig for character in scene.characters.values()}
    models: list[Scene | Rig] = [scene, *rigs.values()]
    shapes = (shape for model in models for body in model.bodies.values() for shape in body.shapes)
    read = {file for shape in shapes if isinstance(shape, Faceted) for file in shape.files}
    clips = [character.clip for character in scene.characters.values()] + [cue.clip for cue in scene.timeline]
    return read | {model.source.file for model in (*models, *clips) if model and model.source}


def check_output(path: PathLike, inputs: Iterable[PathLike]) -> Path:
    """Return an output's path, unless it cannot be a file or is one of the inputs under any name or link."""
    output = as_path(path)
    if os.path.isdir(output) or os.fspath(path).endswith(("/", os.sep)):
        raise UsageError(f"{path}: this names a folder. Name a file to write.")
    if not os.path.isdir(output.parent):
        raise UsageError(f"{output}: there is no folder {output.parent}. Make it first.")
    for given in inputs:
        with contextlib.suppress(OSError):
            if os.path.samefile(output, given):
                raise UsageError(f"{output}: this file is an input, and would be overwritten. Choose another name.")
    return output


def csv_cell(text: str) -> str:
    """Return a user's text so that a spreadsheet shows it, and does not take it for a formula."""
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@")) else text


def _create_beside(path: Path) -> FileIO:
    for number in count(1):
        with contextlib.suppress(FileExistsError):
            return FileIO(f"{path}.partial{number if number > 1 else ''}", "xb")
    raise AssertionError


class Output:
    """A file being written, unbuffered. If one is there already, it stays until `finish` replaces it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        """Where the bytes are now."""
        self._replaces: Path | None = None
        if path.is_file():
            self._replaces = path.resolve() if path.is_symlink() else path
            if not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            self._file = _create_beside(self._replaces)
            self.path = Path(os.fsdecode(self._file.name))
        else:
            self._file = FileIO(path, "wb")

    def write(self, data: bytes) -> None:
        left = memoryview(data)
        while left:
            left = left[self._file.write(left) :]

    def finish(self) -> None:
        if self._replaces:
            os.fsync(self._file.fileno())
        self._file.close()
        if self._replaces:
            with contextlib.suppress(OSError):
                shutil.copymode(self._replaces, self.path)
            self.path = self.path.replace(self._replaces)

    def abandon(self) -> None:
        """Leave what was written where it is."""
        with contextlib.suppress(OSError):
            self._file.close()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file, or raise a UsageError and leave the one that was there."""
    try:
        output = Output(path)
        try:
            output.write(content)
            output.finish()
        finally:
            output.abandon()
    except OSError as error:
        raise UsageError(f"{path}: cannot be written: {error.strerror}.") from None
