"""A scene, running."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from math import inf
from typing import Any, Self, TypeAlias

from numpy.typing import ArrayLike

from rigsim.documents import bounds, scalars
from rigsim.documents.arguments import argument, definition_of, thread_count
from rigsim.documents.faults import shown
from rigsim.errors import UsageError
from rigsim.kernels.data import reflexes
from rigsim.kernels.data.record_arrays import read_only
from rigsim.maths.arrays import Array
from rigsim.model import WORLD, AnyJoint, Body, Character, Scene
from rigsim.model.loading import scene_of
from rigsim.pickles import PickledByPublicName
from rigsim.world.commands.command import Command
from rigsim.world.live.body import LiveBody
from rigsim.world.live.character import LiveCharacter
from rigsim.world.live.contacts import Contact, contacts_of
from rigsim.world.live.events import Emitter, Event, call_all
from rigsim.world.live.joint import LiveJoint
from rigsim.world.live.joint_map import JointMap
from rigsim.world.live.name_map import NameMap
from rigsim.world.live.rays import RayHits, cast_rays
from rigsim.world.live.read_only import ReadOnlyKeys
from rigsim.world.stepping import snapshots
from rigsim.world.stepping.accuracy import Intervention, Miss, interventions_of, misses_of
from rigsim.world.stepping.contact_events import WATCHED
from rigsim.world.stepping.simulation import Simulation
from rigsim.world.stepping.start_warnings import warn_about_start
from rigsim.world.stepping.view import WorldView

Ignored: TypeAlias = str | LiveBody | LiveCharacter
_BODIES = slice(1, None)  # row 0 is the fixed world


class World(Emitter, ReadOnlyKeys, PickledByPublicName):
    """A running scene. The same scene and commands give the same bits on any processor and any number of threads.

    State arrays are read-only float32 copies, in the order of `body_names`.
    """

    _KEYS = frozenset(Scene.model_fields)
    _ADVICE = "A scene's settings are fixed, and a body is moved with its set_state."

    EVENTS = ("break", *WATCHED, *reflexes.EVENTS)

    def __init__(self, scene: Scene | str | os.PathLike[str], threads: int = 1) -> None:
        self._attach(Simulation(scene_of(scene), thread_count(threads)))
        warn_about_start(self._simulation.state)

    def _attach(self, simulation: Simulation) -> None:
        """Set up everything that a copy needs too."""
        super().__init__()
        self._simulation, self._is_reporting = simulation, False
        joints = self._joints = JointMap(simulation)
        bodies = self._bodies = NameMap(
            "body", lambda: simulation.state.packed.body_rows, lambda n: LiveBody(simulation, n, joints)
        )
        self._characters = NameMap(
            "character",
            lambda: simulation.state.packed.characters,
            lambda name: LiveCharacter(simulation, name, bodies),
        )

    def __getstate__(self) -> snapshots.Pickled:
        return snapshots.pack(self._simulation)

    def __setstate__(self, state: snapshots.Pickled) -> None:
        self._attach(snapshots.unpack(state))

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        other.__setstate__(self.__getstate__())
        return other

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()  # The state is bytes and an immutable scene.

    def __repr__(self) -> str:
        return f"<World at frame {self.frame}: {len(self.bodies)} bodies, {len(self.characters)} characters>"

    def step(self, frames: int = 1) -> None:
        """Advance by whole frames."""
        if type(frames) is not int or frames < 0:
            frames = argument("frames", frames, lambda given: scalars.whole(given, 0, bounds.FRAMES))
        self._refuse_in_listener("step")
        simulation = self._simulation
        for _ in range(frames):
            simulation.is_watched = not self._registered.keys().isdisjoint(WATCHED)
            try:
                simulation.step()
            finally:
                if simulation.state.departed:
                    self._joints.detach(simulation.state.departed)
            if simulation.events:
                self._report(simulation.events)

    def _refuse_in_listener(self, call: str) -> None:
        if self._is_reporting or self._delivering:
            raise UsageError(
                f"A listener cannot call {call}: its world is still delivering events. Call it afterwards."
            )

    def _deliveries(self, events: list[dict[str, Any]]) -> Iterator[Callable[[], None]]:
        """A break goes to its joint's listeners, and then to the world's."""
        wanted = {"break", *self._registered}
        for event in (Event(**values) for values in events if values["type"] in wanted):
            if event.joint and event.character:
                slot = event.joint.partition(".")[2]
                yield partial(self.characters[event.character].slots[slot].emit, event)
            elif event.joint:
                yield partial(self.joints[event.joint].emit, event)
            yield partial(self.emit, event)

    def _report(self, events: list[dict[str, Any]]) -> None:
        self._is_reporting = True
        try:
            call_all(self._deliveries(events))
        finally:
            self._is_reporting = False

    def add_body(self, name: str, body: Body | Mapping[str, Any]) -> LiveBody:
        """Add a body at the next step. It can be pushed and joined at once, and read from then on."""
        return self._bodies.expected(self._add(name, "body", definition_of(body, Body.read, str(name))))

    def add_character(self, name: str, character: Character | Mapping[str, Any]) -> LiveCharacter:
        """Add a character at the next step. It can be directed and joined at once, and read from then on."""
        definition = definition_of(character, Character.read, str(name))
        return self._characters.expected(self._add(name, "character", definition))

    def add_joint(self, name: str, joint: LiveJoint | AnyJoint | Mapping[str, Any]) -> LiveJoint:
        """Add a joint at the next step. What it gives in world space is made local now."""
        return self._joints.add(name, joint)

    def remove_body(self, body: LiveBody | str) -> None:
        """Remove a body at the next step, and with it the joints that hold it."""
        self._remove(body, Body, self._bodies)

    def remove_character(self, character: LiveCharacter | str) -> None:
        """Remove a character at the next step, and with it the joints that hold its parts."""
        self._remove(character, Character, self._characters)

    def remove_joint(self, joint: LiveJoint | str) -> None:
        """Remove a joint at the next step. A `LiveJoint` that is already out of the world is left alone."""
        self._joints.remove(joint)

    def _add(self, name: str, kind: str, definition: Body | Character) -> str:
        name = argument("name", name, scalars.name)
        definition_of(definition, partial(self._simulation.pending_state().check_newcomer, name), name)
        self._simulation.queue.append(Command("add", name, {kind: definition.to_document()}))
        return name

    def _remove(self, given: object, kind: type[Body | Character], names: NameMap[Any]) -> None:
        if not isinstance(given, str | LiveBody | LiveCharacter):
            raise UsageError(f"{shown(given)} is not a {kind.__name__.lower()} of a world, or the name of one.")
        if getattr(given, "_simulation", self._simulation) is not self._simulation:
            raise UsageError(f"{given!r} is in another world.")
        name, pending = argument("name", getattr(given, "name", given), scalars.name), self._simulation.pending_state()
        instance = None if name == WORLD else pending.instance(name)
        if isinstance(instance, kind):
            self._simulation.queue.append(Command("remove", name))
            self._bodies.forget(
                [name] if isinstance(instance, Body) else (f"{name}.{part}" for part in instance.rig.bodies)
            )
            self._characters.forget([name])
        elif instance is not None:
            right = "remove_body" if isinstance(instance, Body) else "remove_character"
            raise UsageError(f"{name} is not a {kind.__name__.lower()}. Use {right}.")
        elif "." in name and pending.body(name):
            raise UsageError(f"{name} is a part, and goes only with its character. Switch its slot off to free it.")
        elif isinstance(given, str):
            names[name]  # raises, unless it is already leaving

    @property
    def pending(self) -> list[dict[str, Any]]:
        """The commands that the next step will begin with, as fresh plain data."""
        return self._simulation.pending_documents()

    @property
    def joints(self) -> Mapping[str, LiveJoint]:
        """The joints between bodies, by name. A character's own are its `slots`."""
        return self._joints

    @property
    def scene(self) -> Scene:
        """The scene that the world began from."""
        return self._simulation.state.scene

    @property
    def frame(self) -> int:
        """How many frames have been stepped."""
        return self._simulation.state.frame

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
        return self._simulation.state.packed.body_names[_BODIES]

    @property
    def positions(self) -> Array:
        """(bodies, 3): the origins of the authored frames."""
        return read_only(self._simulation.state.authored(_BODIES)["position"])

    @property
    def rotations(self) -> Array:
        """(bodies, 4): the orientations of the authored frames."""
        return read_only(self._simulation.state.authored(_BODIES)["rotation"])

    @property
    def velocities(self) -> Array:
        """(bodies, 3): of the centres of mass, in world axes."""
        return read_only(self._simulation.state.arrays.bodies["velocity"][_BODIES])

    @property
    def angular_velocities(self) -> Array:
        """(bodies, 3): in world axes."""
        return read_only(self._simulation.state.arrays.bodies["spin"][_BODIES])

    @property
    def contacts(self) -> list[Contact]:
        """Each pair of bodies that pressed on each other in the last frame, or that sleeps that way."""
        return contacts_of(self._simulation.state.packed)

    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike = inf,
        radius: ArrayLike = 0,
        ignore: Ignored | Iterable[Ignored] = (),
    ) -> RayHits:
        """Find what each ray hits first, as the world stands. With a `radius`, a sphere moves along the ray.

        Give one value for all rays, or an array with one for each. `ignore` takes bodies, characters and `world`.
        """
        return cast_rays(self._simulation.state.packed, origins, directions, max_distance, radius, ignore)

    @property
    def substeps(self) -> int:
        """The most that any body took in the last frame; 0 if none was solved."""
        return int(self._simulation.state.arrays.clusters["substeps"].max())

    @property
    def misses(self) -> list[Miss]:
        """Each stiff joint that is outside the scene's tolerance. With a fixed count of substeps, there is none."""
        return misses_of(self._simulation.state.packed)

    @property
    def interventions(self) -> list[Intervention]:
        """Where the last frame added inertia, or let contacts give way."""
        return interventions_of(self._simulation.state.packed)

    def snapshot(self) -> bytes:
        """Return everything that the coming frames depend on."""
        return snapshots.take_snapshot(self._simulation)

    def restore(self, snapshot: bytes) -> None:
        """Go back, or on, to a snapshot of a world made from the same scene."""
        self._refuse_in_listener("restore")
        before = dict(self._simulation.state.packed.scene_joints)
        snapshots.restore(self._simulation, snapshot)
        self._joints.follow_restore(before)


def view_of(world: World) -> WorldView:
    return world._simulation
