"""Writing a recording while a world runs."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import Literal, Self, TypeAlias, get_args

import numpy as np

from rigsim.documents.table_references import referenced
from rigsim.errors import RecordingError, RigsimError, UsageError
from rigsim.kernels import SOLVER_REVISION
from rigsim.model.files import RECORDING_MAGIC
from rigsim.model.open_files import reason
from rigsim.model.output_files import Output, PathLike, check_output, files_of
from rigsim.replay import container
from rigsim.replay.capture import Capture
from rigsim.replay.manifest import Manifest
from rigsim.replay.tables import TableWriter
from rigsim.world import World, take_snapshot, view_of

Level: TypeAlias = Literal["full", "hashes"]
_SNAPSHOT_FRAMES = {"full": 240, "hashes": 1200}
_POSE_FRAMES = 60


class Recorder:
    """A recording in progress. Use it in a `with` block, or call `close`."""

    def __init__(self, world: World, path: PathLike, level: Level) -> None:
        if not isinstance(world, World):
            raise UsageError(f"record needs a World, not a {type(world).__name__}. Make one with rigsim.World(scene).")
        if level not in get_args(Level):
            raise UsageError(f"level: {level!r} is not a level. Choose from {', '.join(get_args(Level))}.")
        target, view = check_output(path, files_of(world.scene)), view_of(world)
        self._view, self._level, self._frame, self._target = view, level, view.state.frame, target
        self._tables = TableWriter()
        self._encoder, self._capture = container.Encoder(), Capture(view, level == "hashes")
        self._manifest: Manifest | None = None
        tables: dict[str, str] = {}
        scene = referenced(world.scene.to_document(), tables)
        head = {"solver_revision": SOLVER_REVISION, "level": level, "scene": scene}
        opening = container.SIGNATURE + self._encoder.block(container.HEAD, head, {}, self._frame)
        opening += self._tables.blocks(tables) + self._snapshot()
        try:
            self._output = Output(target, RECORDING_MAGIC, is_stream=True)
        except OSError as error:
            raise RecordingError(f"{target}: cannot be written: {reason(error, target)}.") from None
        self._is_open = True
        with self._writing():
            self._output.write(opening)
        view.events = []  # Those of the step before would depend on whether anything was listening.
        self._capture.add()
        self._capture.add_poses()
        self._flush()
        view.observers.append(self._observe)

    @property
    def path(self) -> Path:
        """Where the frames are. A recording that will replace a file is beside it until it is closed."""
        return self._output.path

    def close(self) -> None:
        """Finish the recording. Closing it again does nothing."""
        self._close(self._view.failure and "the simulation failed")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        if kind is None or self._view.failure:
            self.close()
        else:
            with contextlib.suppress(RigsimError):  # The error on its way out is the one to report.
                self._close("it was interrupted" if kind is KeyboardInterrupt else f"{kind.__name__} was raised")

    def _observe(self) -> None:
        frame = self._view.state.frame
        if frame != self._frame + 1:
            self._close("a step was cut short")
            raise RecordingError(
                f"{self.path}: an exception cut the step to frame {self._frame + 1} short, which ends this recording."
            )
        if self._capture.is_stale:
            self._flush()
            self._capture = Capture(self._view, self._level == "hashes")
        elif self._capture.is_full:
            self._flush()
        self._capture.add()
        self._frame = frame
        if frame % _POSE_FRAMES == 0:
            self._capture.add_poses()
        if frame % _SNAPSHOT_FRAMES[self._level] == 0:
            with self._writing():
                self._output.write(self._snapshot())

    def _snapshot(self) -> bytes:
        tables: dict[str, str] = {}
        data = take_snapshot(self._view, tables)
        return self._tables.blocks(tables) + self._encoder.block(
            container.SNAPSHOT, {"length": len(data)}, {"snapshot": container.as_words(data)}, self._view.state.frame
        )

    def _flush(self) -> None:
        if not self._capture.count:
            return
        with self._writing():
            chunk, encode = self._capture.take(), self._encoder.block
            manifest, first = chunk.manifest, chunk.frames.start
            if manifest is not self._manifest:
                self._manifest, arrays = manifest, {"authored": manifest.authored.view(np.uint32)}
                self._output.write(encode(container.MANIFEST, manifest.to_document(), arrays, first))
            tables: dict[str, str] = {}
            commands = {frame: [referenced(each, tables) for each in given] for frame, given in chunk.commands.items()}
            self._output.write(self._tables.blocks(tables))
            document = {"posed": chunk.posed.tolist(), "commands": commands, "events": chunk.events}
            self._output.write(encode(container.FRAMES, document, chunk.tables, first, len(chunk.frames)))

    def _close(self, stopped: str | None) -> None:
        if not self._is_open:
            return
        view, capture = self._view, self._capture
        if capture.count and view.state.frame == self._frame and not capture.is_stale and not stopped:
            capture.add_poses()
        self._flush()
        with self._writing():
            self._output.write(self._encoder.block(container.END, {"stopped": stopped}, {}, self._frame))
            if not stopped:
                self._finish()
        self._detach()

    def _finish(self) -> None:
        try:
            self._output.finish()
        except PermissionError as error:
            raise RecordingError(
                f"{self._target}: cannot be written: {reason(error, self._target)}. The recording is in {self.path}."
            ) from None

    def _detach(self) -> None:
        self._is_open = False
        self._output.abandon()
        # A new list, since the world may be looping over the old one.
        self._view.observers = [other for other in self._view.observers if other != self._observe]

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        """After half a block nothing more may be written, or the file would be damaged and not merely cut."""
        try:
            yield
        except OSError as error:
            self._detach()
            raise RecordingError(
                f"{self.path}: writing failed at frame {self._frame}: {error.strerror}. "
                "The file keeps the whole chunks written before that."
            ) from None
        except BaseException:
            self._detach()
            raise


def record(world: World, path: PathLike, level: Level = "full") -> Recorder:
    """Record every step that a world takes from now on: `with rigsim.record(world, "run.rigrec"): ...`

    The level `full` keeps every word. `hashes` is far smaller, and still names a difference's frame and character.
    """
    return Recorder(world, path, level)
