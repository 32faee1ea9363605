"""Opening a rig, a scene or a recording, and filming it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rigsim.errors import RigsimWarning, SimulationError, UsageError
from rigsim.model import Character, Rig, Scene
from rigsim.model.bodies.overlap import colliders
from rigsim.model.loading import load_rig_or_scene
from rigsim.model.output_files import as_path, files_of
from rigsim.replay import container
from rigsim.replay.recording import Recording

if TYPE_CHECKING:
    from rigsim.view.frame_history import FrameHistory
    from rigsim.world import WorldState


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


def _standing(rig: Rig) -> Scene:
    """Return a scene of one rig in normal mode, lifted clear of the ground if it reaches below its origin."""
    lift = max([0.0, *(-part.bounds[0][2] for body in rig.bodies.values() for part in colliders(body))])
    return Scene(ground=True, characters={"rig": Character(rig=rig, mode="normal", position=(0, 0, lift))})


@dataclass(frozen=True)
class Source:
    """A file to view, and which of its frames."""

    name: str
    scene: Scene
    recording: Recording | None
    files: frozenset[str]
    span: tuple[int | None, int | None]

    @classmethod
    def open(cls, name: str, first: int | None = None, last: int | None = None) -> Source:
        if _is_recording(name):
            recording = Recording(name)
            source = cls(name, recording.scene, recording, frozenset([os.fspath(recording.path)]), (first, last))
        else:
            loaded = load_rig_or_scene(name)
            scene = _standing(loaded) if isinstance(loaded, Rig) else loaded
            source = cls(name, scene, None, frozenset(files_of(scene)), (first, last))
        source.frames()
        return source

    @property
    def title(self) -> str:
        return Path(self.name).name

    def frames(self) -> tuple[int, int]:
        first, last = self.span
        if self.recording:
            return self.recording._span(first, last)
        first, last = first or 0, self.scene.frames if last is None else last
        if not 0 <= first <= last:
            raise UsageError(f"Frames {first} to {last} cannot be shown. Give a --from between 0 and --to.")
        return first, last

    def history(self, edited: Scene | None = None) -> FrameHistory:
        """Run it, or an edited scene in its place. A run that fails gives the frames before that, and a warning."""
        from rigsim.view.frame_history import FrameHistory  # The solver loads only once the input is known to be good.

        first, last = self.frames()
        run = (
            _replayed(self.recording, edited, first, last)
            if self.recording
            else _run(edited or self.scene, first, last)
        )
        history = FrameHistory.begin(next(run), last - first)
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
