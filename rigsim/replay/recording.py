"""Opening a recording, and reading it a chunk at a time."""

from __future__ import annotations

import contextlib
import operator
import warnings
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, BinaryIO

import numpy as np

from rigsim.documents.table_references import resolved
from rigsim.errors import DefinitionError, RecordingError, RigsimError, RigsimWarning, UsageError
from rigsim.model import Scene
from rigsim.model.output_files import PathLike, as_path
from rigsim.replay import container
from rigsim.replay.container import Block, damaged
from rigsim.replay.frames import ByFrame, Chunk, RecordedFrames
from rigsim.replay.manifest import BODIES, COMPARED, HASHES, SLEEP, Manifest
from rigsim.replay.tables import read_tables

_TABLES = {"full": (*COMPARED, SLEEP), "hashes": (BODIES, HASHES)}


def _by_frame(document: dict[str, Any]) -> ByFrame:
    return {int(frame): [dict(entry) for entry in entries] for frame, entries in document.items()}


class Recording:
    """A recording on disk. Opening it checks every checksum; frames are loaded only when asked for.

    Frame n is the state after n steps. `first_frame` is the state in which recording began.
    """

    _shape_tables: Mapping[str, str] = MappingProxyType({})  # The first release's pickles have none.

    def __init__(self, path: PathLike) -> None:
        self.path = as_path(path)
        self._chunk_blocks: list[tuple[Block, Block]] = []  # each with its manifest's block
        self._snapshot_blocks: list[Block] = []
        self.stopped: str | None = "the file is cut short, as by a killed run or a full disk"
        """Why the recording ends early, or None if it is complete."""
        with self._reading() as file:
            found = list(container.scan(file))
            if not any(block.kind == container.FRAMES for block in found):
                raise RecordingError(f"{self.path}: this recording is cut short before its first frame.")
            if found[0].kind != container.HEAD:
                raise ValueError("it has no heading")
            head, _ = container.decode(file, found[0])
            self.level: str = head["level"]
            self.solver_revision = int(head["solver_revision"])
            self._shape_tables = read_tables(file, (block for block in found if block.kind == container.TABLE))
            self._tables, self._document = _TABLES[self.level], resolved(dict(head["scene"]), self._shape_tables)
            self.first_frame = found[0].first
            self.last_frame = self._index(found)
            if found[-1].kind == container.END:
                stopped = container.decode(file, found[-1])[0]["stopped"]
                self.stopped = None if stopped is None else str(stopped)
        if self.stopped:
            message = f"{self.path} ends early, at frame {self.last_frame}: {self.stopped}."
            warnings.warn(message, RigsimWarning, stacklevel=2)

    def __repr__(self) -> str:
        return f"<Recording {self.path}: frames {self.first_frame} to {self.last_frame}, level {self.level}>"

    @cached_property
    def scene(self) -> Scene:
        """The scene that the recorded world was made from."""
        try:
            return Scene.from_document(self._document)
        except DefinitionError as error:
            raise RecordingError(f"{self.path}: this rigsim cannot build the recorded scene.\n{error}") from None

    def read(self, first: int | None = None, last: int | None = None) -> RecordedFrames:
        """Load the frames from `first` to `last`, both included; by default all of them."""
        return RecordedFrames(list(self._chunks(*self._span(first, last))))

    def stream(self, first: int | None = None, last: int | None = None) -> Iterator[RecordedFrames]:
        """Yield the same frames a few at a time, so that a long recording needs little memory."""
        return (RecordedFrames([chunk]) for chunk in self._chunks(*self._span(first, last)))

    def _span(self, first: int | None, last: int | None) -> tuple[int, int]:
        """Check a range of frames, and fill in its open ends."""
        try:
            first = self.first_frame if first is None else operator.index(first)
            last = self.last_frame if last is None else operator.index(last)
        except TypeError:
            raise UsageError(f"Frames are whole numbers, so {first!r} to {last!r} is not a range of them.") from None
        for frame in (first, last):
            if not self.first_frame <= frame <= self.last_frame:
                raise UsageError(f"{self.path} has frames {self.first_frame} to {self.last_frame}, but not {frame}.")
        if first > last:
            raise UsageError(f"The first frame, {first}, comes after the last, {last}.")
        return first, last

    def _index(self, found: list[Block]) -> int:
        """Note where the chunks and snapshots are, and return the last frame. Unknown blocks are passed over."""
        frame, manifest = self.first_frame, None
        for block in found:
            if block.kind == container.MANIFEST:
                manifest = block
            elif block.kind == container.SNAPSHOT:
                self._snapshot_blocks.append(block)
            elif block.kind == container.FRAMES:
                if block.first != frame or not block.frames or manifest is None:
                    raise damaged(self.path, f"frame {frame} is missing")
                self._chunk_blocks.append((block, manifest))
                frame += block.frames
            elif block.kind == container.END and block.first != frame - 1:
                raise damaged(self.path, f"frame {frame} is missing")
        return frame - 1

    def _chunks(self, first: int, last: int) -> Iterator[Chunk]:
        manifests: dict[Block, Manifest] = {}
        for block, manifest_block in self._chunk_blocks:
            if max(first, block.first) <= min(last, block.first + block.frames - 1):
                with self._reading() as file:
                    if manifest_block not in manifests:
                        document, arrays = container.decode(file, manifest_block)
                        manifests = {manifest_block: Manifest.from_document(document, arrays["authored"])}
                    chunk = self._chunk(file, block, manifests[manifest_block])
                yield chunk.between(first, last)

    def _chunk(self, file: BinaryIO, block: Block, manifest: Manifest) -> Chunk:
        document, arrays = container.decode(file, block)
        frames, tables = range(block.first, block.first + block.frames), {name: arrays[name] for name in self._tables}
        posed = np.array(document["posed"] if self.level == "hashes" else frames, np.int64)
        for name, table in tables.items():
            if table.shape != (len(posed if name == BODIES else frames), *manifest.shape(name)):
                raise ValueError(f"its {name} do not match its manifest")
        commands = {
            frame: [resolved(command, self._shape_tables) for command in given]
            for frame, given in _by_frame(document["commands"]).items()
        }
        return Chunk(manifest, frames, posed, tables, commands, _by_frame(document["events"]))

    def _snapshot_before(self, frame: int) -> bytes:
        """Return the latest snapshot that is no later than a frame. Its tables are in `_shape_tables`."""
        with self._reading() as file:
            document, arrays = container.decode(file, [b for b in self._snapshot_blocks if b.first <= frame][-1])
            return container.from_words(arrays["snapshot"], document["length"])

    @contextlib.contextmanager
    def _reading(self) -> Iterator[BinaryIO]:
        try:
            if self.path.exists() and not self.path.is_file():
                what = "a folder" if self.path.is_dir() else "not a regular file"
                raise RecordingError(f"{self.path}: this is {what}. Give a recording's file.")
            with self.path.open("rb") as file:
                yield file
        except RigsimError:
            raise
        except FileNotFoundError:
            raise RecordingError(
                f"{self.path}: no such file. Make one with `rigsim run SCENE --record FILE`."
            ) from None
        except OSError as error:
            raise RecordingError(f"{self.path}: cannot be read: {error.strerror}.") from None
        except container.NONSENSE as error:
            raise damaged(self.path, f"its contents make no sense ({error!r:.80})") from None


def opened(recording: Recording | PathLike) -> Recording:
    return recording if isinstance(recording, Recording) else Recording(recording)
