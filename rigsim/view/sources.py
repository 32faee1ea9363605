"""Opening a rig, a scene or a recording, and filming it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from rigsim.errors import RigsimWarning, SimulationError, UsageError
from rigsim.model import Rig, Scene
from rigsim.model.loading import load_rig_or_scene, scene_around
from rigsim.model.output_files import as_path, files_of
from rigsim.replay import container
from rigsim.replay.frame_report import WINDOW
from rigsim.replay.outside_frames import OutsideFrames
from rigsim.replay.recording import Recording
from rigsim.view.skins import skin_files

if TYPE_CHECKING:
    from rigsim.view.frame_history import FrameHistory
    from rigsim.world import WorldState

PoseReader = Callable[[Scene], OutsideFrames]


def _is_recording(name: str) -> bool:
    path = as_path(name)
    if path.suffix == ".rigrec":
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(container.MAGIC)) == container.MAGIC
    except OSError:
        return False


@dataclass(frozen=True)
class Source:
    """A file to view, and which of its frames."""

    name: str
    scene: Scene
    recording: Recording | None
    files: frozenset[str]
    span: tuple[int | None, int | None]
    read_poses: PoseReader | None = None
    poses: OutsideFrames | None = None
    """Another engine's frames, to lay over it."""

    @classmethod
    def open(
        cls, name: str, first: int | None = None, last: int | None = None, read_poses: PoseReader | None = None
    ) -> Source:
        if _is_recording(name):
            recording = Recording(name)
            source = cls(name, recording.scene, recording, frozenset([os.fspath(recording.path)]), (first, last))
        else:
            loaded = load_rig_or_scene(name)
            scene = scene_around(loaded, "ragdoll" if read_poses else "normal") if isinstance(loaded, Rig) else loaded
            source = cls(name, scene, None, frozenset(files_of(scene)), (first, last))
        source = replace(source, files=source.files | skin_files(source.scene, name))
        if read_poses:
            poses = read_poses(source.scene)
            source = replace(source, files=source.files | {os.fspath(poses.path)}, read_poses=read_poses, poses=poses)
        source.frames()
        return source

    @property
    def title(self) -> str:
        return Path(self.name).name

    def frames(self) -> tuple[int, int]:
        first, last = self.span
        if self.recording:
            return self.recording._span(first, last)
        if self.poses:
            return self.poses.span(first, last)
        first, last = first or 0, self.scene.frames if last is None else last
        if not 0 <= first <= last:
            raise UsageError(f"Frames {first} to {last} cannot be shown. Give a --from between 0 and --to.")
        return first, last

    def history(self, edited: Scene | None = None) -> FrameHistory:
        """Run it, or an edited scene in its place."""
        from rigsim.replay.stand_in import in_windows  # The solver loads only once the input is known to be good.

        (first, last), scene = self.frames(), edited or self.scene
        if self.recording:
            run = _replayed(self.recording, edited, first, last)
        else:
            run = in_windows(self.poses, scene, first, last, WINDOW) if self.poses else _run(scene, first, last)
        return history_of(run, last - first)


def history_of(run: Iterator[WorldState], frames: int) -> FrameHistory:
    """A run that fails gives the frames before that, and a warning."""
    from rigsim.view.frame_history import FrameHistory

    history = FrameHistory.begin(next(run), frames)
    try:
        for state in run:
            history.add(state)
    except SimulationError as error:
        warnings.warn(f"The run ends at frame {history.last}. {error}", RigsimWarning, stacklevel=2)
    return history


def _run(scene: Scene, first: int, last: int) -> Iterator[WorldState]:
    from rigsim.world import World, view_of

    world = World(scene)
    world.step(first)
    yield view_of(world).state
    for _ in range(first, last):
        world.step()
        yield view_of(world).state


def _replayed(recording: Recording, edited: Scene | None, first: int, last: int) -> Iterator[WorldState]:
    """Yield each frame, run again for its contacts and torques. The poses are the recorded ones, if it has them all."""
    from rigsim.replay.rerun import played
    from rigsim.replay.verify import replay_recording

    if edited is None and recording.level != "full" and replay_recording(recording, first=first, last=last).first:
        message = "holds only hashes, and does not replay the same. What you see is today's run, not the recorded one."
        warnings.warn(f"{recording.path} {message}", RigsimWarning, stacklevel=2)
    yield from (simulation.state for simulation in played(recording, first, last, edited))
