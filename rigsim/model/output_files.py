"""Writing a file without ever losing an input, or the file that was there before."""

from __future__ import annotations

import contextlib
import errno
import filecmp
import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterable, Iterator
from io import FileIO
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from rigsim.errors import RigsimWarning, UsageError
from rigsim.model.bodies.shapes import Faceted
from rigsim.model.characters.rig import Rig
from rigsim.model.open_files import HELD, is_held, reason, rename

if TYPE_CHECKING:
    from rigsim.model.scene import Scene

PathLike: TypeAlias = str | os.PathLike[str]
ANY_FILE = b""
"""The mark that every file has, for a command whose very job is to edit one."""
_HEAD = 1024


def as_path(path: object) -> Path:
    """Check a path as a user gave it."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"Expected a path, not {type(path).__name__}.")
    if not (name := os.fsdecode(path)) or "\0" in name:
        raise UsageError(f"{name!r} is not a path. Name a file.")
    return Path(os.path.expanduser(name))


def files_of(definition: Scene | Rig) -> set[str]:
    """Return the files that a scene or a rig was read from, with those of its bases, profiles, clips and shapes."""
    if isinstance(definition, Rig):
        return definition._files
    scene, rigs = definition, {id(character.rig): character.rig for character in definition.characters.values()}
    shapes = (shape for body in scene.bodies.values() for shape in body.shapes)
    read = {file for shape in shapes if isinstance(shape, Faceted) for file in shape.files}
    clips = [clip for character in scene.characters.values() for clip in character._clips.values()]
    clips += [clip for cue in scene.timeline for clip in cue._clips.values()]
    read |= {model.source.file for model in (scene, *clips) if model.source}
    return read.union(*(rig._files for rig in rigs.values()))


def check_name(path: PathLike, inputs: Iterable[PathLike]) -> Path:
    """Return an output's path, unless it cannot be a file or is one of the inputs under any name or link."""
    output = as_path(path)
    if sys.platform == "win32" and (found := re.search(r'[<>:"|?*]', output.name)):  # After a colon it would be hidden.
        raise UsageError(f"{output}: on Windows a file's name cannot have {found[0]} in it. Choose another name.")
    if os.path.isdir(output) or os.fspath(path).endswith(("/", os.sep)):
        raise UsageError(f"{path}: this names a folder. Name a file to write.")
    if not os.path.isdir(output.parent):
        raise UsageError(f"{output}: there is no folder {output.parent}. Make it first.")
    for given in inputs:
        with contextlib.suppress(OSError):
            if os.path.samefile(output, given):
                raise UsageError(f"{output}: this file is an input, and would be overwritten. Choose another name.")
    return output


def check_output(path: PathLike, inputs: Iterable[PathLike]) -> Path:
    """Check a name, and that no other program keeps the file from being replaced, before any work is done for it."""
    output = check_name(path, inputs)
    if is_held(output):
        raise UsageError(f"{output}: cannot be written: {HELD}.")
    return output


def csv_cell(text: str) -> str:
    """Return a user's text so that a spreadsheet shows it, and does not take it for a formula."""
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@")) else text


def _names_beside(path: Path, ending: str) -> Iterator[Path]:
    return (Path(f"{path}.{ending}{number if number > 1 else ''}") for number in count(1))


def _create_beside(path: Path) -> FileIO:
    for name in _names_beside(path, "partial"):
        with contextlib.suppress(FileExistsError):
            return FileIO(name, "xb")
    raise AssertionError


def _is_copy(path: Path, of: Path) -> bool:
    filecmp.clear_cache()  # It would trust sizes and times.
    return path.is_file() and not path.is_symlink() and filecmp.cmp(path, of, shallow=False)


def _has_mark(path: Path, mark: bytes | None) -> bool:
    with path.open("rb") as file:
        return mark is not None and mark in file.read(_HEAD)


class Output:
    """A file being written, unbuffered and under another name until `finish`.

    A different file that had the name is then kept as NAME.old, with a warning, unless it has `mark` near its start:
    that shows it to be an earlier output of the same kind. With `is_stream`, a file whose name is free is written
    under it, for a format that tells its reader when it is cut short.
    """

    def __init__(self, path: Path, mark: bytes | None = None, is_stream: bool = False) -> None:
        self._final, self._mark = Path(os.path.realpath(path)) if path.is_symlink() else path, mark
        if path.is_file() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        self._is_direct = not path.is_file() and (is_stream or path.exists())  # The latter is a pipe or a device.
        self._file = FileIO(path, "wb") if self._is_direct else _create_beside(self._final)
        self.path = Path(os.fsdecode(self._file.name))
        """Where the bytes are now."""

    def write(self, data: bytes) -> None:
        left = memoryview(data)
        while left:
            left = left[self._file.write(left) :]

    def finish(self) -> None:
        if self._is_direct:
            return self._file.close()
        os.fsync(self._file.fileno())
        self._file.close()
        final, kept = self._final, None
        if final.is_file():
            with contextlib.suppress(OSError):
                shutil.copymode(final, self.path)
            if not _has_mark(final, self._mark) and not _is_copy(self.path, final):
                names = _names_beside(final, "old")
                kept = rename(final, next(name for name in names if not os.path.lexists(name) or _is_copy(name, final)))
        try:
            self.path = rename(self.path, final)
        except OSError:
            if kept:
                rename(kept, final)
            raise
        if kept:
            warnings.warn(f"{final} was there already. The old file is kept as {kept}.", RigsimWarning, stacklevel=4)

    def abandon(self) -> None:
        """Leave what was written where it is."""
        with contextlib.suppress(OSError):
            self._file.close()

    def discard(self) -> None:
        """Remove what was written, unless it is finished."""
        self.abandon()
        if not self._is_direct and self.path != self._final:
            with contextlib.suppress(OSError):
                self.path.unlink()


def write_whole(path: Path, content: bytes, mark: bytes | None = None) -> None:
    """Write a file as `Output` does, or raise a UsageError and leave the folder as it was."""
    try:
        output = Output(path, mark)
        try:
            output.write(content)
            output.finish()
        finally:
            output.discard()
    except OSError as error:
        unchanged = " It is unchanged." * os.path.isfile(path)
        raise UsageError(f"{path}: cannot be written: {reason(error, path)}.{unchanged}") from None
