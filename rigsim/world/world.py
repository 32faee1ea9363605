"""A scene, running."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from rigsim.errors import UsageError
from rigsim.kernels.lanes.core import Array
from rigsim.model import Scene, limits, scalars
from rigsim.world import snapshots
from rigsim.world.bodies import LiveBody
from rigsim.world.cautions import warn_about_start
from rigsim.world.characters import LiveCharacter
from rigsim.world.commands import argument
from rigsim.world.directory import Directory
from rigsim.world.simulation import Simulation, read_only

_BODIES = slice(1, None)  # row 0 is the fixed world
_MOST_THREADS = 256


class Contact(NamedTuple):
    """Two bodies that touch. The ground is `world`."""

    body_a: str
    body_b: str
    impulse: float
    """N·s along the normals, over the frame in which they were last awake."""


class World:
    """A running scene. The same scene and commands give the same bits on any processor and any number of threads.

    State arrays are read-only float32 copies, in the order of `body_names`.
    """

    def __init__(self, scene: Scene, threads: int = 1) -> None:
        if not isinstance(scene, Scene):
            raise UsageError(f"World needs a Scene, not a {type(scene).__name__}. Get one from rigsim.load_scene.")
        threads = argument("threads", threads, lambda given: scalars.whole(given, 1, _MOST_THREADS))
        self._attach(Simulation(scene, threads))
        warn_about_start(self._simulation)

    def _attach(self, simulation: Simulation) -> None:
        """Set up everything that a copy needs too."""
        self._simulation = simulation
        bodies = self._bodies = Directory(
            "body", lambda: simulation.layout.body_rows, lambda n: LiveBody(simulation, n)
        )
        self._characters = Directory(
            "character", lambda: simulation.layout.characters, lambda name: LiveCharacter(simulation, name, bodies)
        )

    def __getstate__(self) -> snapshots.Packed:
        return snapshots.pack(self._simulation)

    def __setstate__(self, packed: snapshots.Packed) -> None:
        self._attach(snapshots.unpack(packed))

    def __repr__(self) -> str:
        return f"<World at frame {self.frame}: {len(self.bodies)} bodies, {len(self.characters)} characters>"

    def step(self, frames: int = 1) -> None:
        """Advance by whole frames."""
        if type(frames) is not int or frames < 0:
            frames = argument("frames", frames, lambda given: scalars.whole(given, 0, limits.FRAMES))
        for _ in range(frames):
            self._simulation.step()

    @property
    def scene(self) -> Scene:
        """The scene that the world began from."""
        return self._simulation.scene

    @property
    def frame(self) -> int:
        """How many frames have been stepped."""
        return self._simulation.frame

    @property
    def time(self) -> float:
        return self.frame / self.scene.rate

    @property
    def bodies(self) -> Mapping[str, LiveBody]:
        """Every body by name, characters' parts included."""
        return self._bodies

    @property
    def characters(self) -> Mapping[str, LiveCharacter]:
        return self._characters

    @property
    def body_names(self) -> list[str]:
        return self._simulation.layout.body_names[_BODIES]

    @property
    def positions(self) -> Array:
        """(bodies, 3): the origins of the authored frames."""
        return read_only(self._simulation.authored(_BODIES)["position"])

    @property
    def rotations(self) -> Array:
        """(bodies, 4): the orientations of the authored frames."""
        return read_only(self._simulation.authored(_BODIES)["rotation"])

    @property
    def velocities(self) -> Array:
        """(bodies, 3): of the centres of mass, in world axes."""
        return read_only(self._simulation.arrays.bodies["velocity"][_BODIES])

    @property
    def angular_velocities(self) -> Array:
        """(bodies, 3): in world axes."""
        return read_only(self._simulation.arrays.bodies["spin"][_BODIES])

    @property
    def contacts(self) -> list[Contact]:
        """Each pair of bodies that pressed on each other in the last frame, or that sleeps that way."""
        names = self._simulation.layout.body_names
        return [Contact(names[a], names[b], impulse) for (a, b), impulse in self._simulation.touching().items()]

    def snapshot(self) -> bytes:
        """Return everything that the coming frames depend on."""
        return snapshots.take(self._simulation)

    def restore(self, snapshot: bytes) -> None:
        """Go back, or on, to a snapshot of a world made from the same scene."""
        snapshots.restore(self._simulation, snapshot)
