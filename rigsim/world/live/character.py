"""A character in a running world."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rigsim.documents import bounds, scalars
from rigsim.documents.arguments import argument
from rigsim.documents.faults import dotted
from rigsim.errors import DefinitionError, Problem, UnknownNameError, UsageError
from rigsim.kernels.data.record_arrays import read_only, words
from rigsim.kernels.lanes.vectors import Quat
from rigsim.maths.arrays import Array
from rigsim.model import Assist, Character, Clip, Cue, Posture, Rig
from rigsim.model.characters.character import check_direction
from rigsim.model.scene import check_in_scene
from rigsim.world.commands.command import Command
from rigsim.world.commands.cues import commands_of
from rigsim.world.live.body import LiveBody
from rigsim.world.live.name_map import NameMap
from rigsim.world.live.read_only import ReadOnlyKeys
from rigsim.world.live.slot import Slots
from rigsim.world.packing.instances import CharacterInstance
from rigsim.world.packing.reflexes import activity_of, caps_of
from rigsim.world.stepping.simulation import Simulation
from rigsim.world.stepping.slot_measures import SlotMeasures, measure_slots


def _table(name: str, value: ArrayLike, shape: tuple[int, ...], most: float) -> Array:
    try:
        table = np.array(value, np.float64)
    except (TypeError, ValueError):
        raise UsageError(f"{name} must be an array of numbers, shaped {shape}.") from None
    if table.shape != shape:
        raise UsageError(f"{name} is shaped {table.shape}, but needs {shape}: one row for each slot.")
    if not (abs(table) <= most).all():
        raise UsageError(
            f"{name}{np.argwhere(~(abs(table) <= most))[0, :-1].tolist()} is not finite, or is beyond ±{most:g}."
        )
    return table


def checked_targets(rotations: ArrayLike, spins: ArrayLike | None, slots: tuple[int, ...]) -> tuple[Array, Array]:
    """Return drive targets as unit quaternions and spins. `slots` is their shape, without its last axis."""
    turns = Quat(*np.moveaxis(_table("rotations", rotations, (*slots, 4), 2), -1, 0))
    if (bad := np.argwhere(abs(np.sqrt(turns.dot(turns)) - 1) > bounds.QUATERNION_SLACK)).size:
        raise UsageError(f"rotations{bad[0].tolist()} is not a unit quaternion. Write x, y, z, w.")
    given = np.zeros((*slots, 3)) if spins is None else spins
    return np.stack(list(turns.normalized()), -1), _table("angular_velocities", given, (*slots, 3), bounds.SPEED)


class LiveCharacter(ReadOnlyKeys):
    """An instance of a rig. Every change applies at the next step, and properties give what holds now."""

    _KEYS = frozenset(Character.model_fields)
    _ADVICE = (
        "Assign mode, root, reflexes or assist, or call play, hold, set_strength, set_targets or a slot's override."
    )

    def __init__(self, simulation: Simulation, name: str, bodies: NameMap[LiveBody]) -> None:
        self._simulation, self._name = simulation, name
        self._bodies = NameMap(
            "part", lambda: self.rig.bodies, lambda part: bodies.expected(f"{name}.{part}"), keep=False
        )
        self._slots: Slots | None = None

    def __repr__(self) -> str:
        return f"<LiveCharacter {self._name}>"

    @property
    def _instance(self) -> CharacterInstance:
        return self._simulation.state.packed.character(self._name)

    @property
    def name(self) -> str:
        return self._name

    @property
    def rig(self) -> Rig:
        present = self._name in self._simulation.state.packed.characters
        return self._instance.rig if present else self._coming_rig

    @property
    def _coming_rig(self) -> Rig:
        """The rig of the character that a command given now would reach."""
        if not isinstance(character := self._simulation.pending_state().instance(self._name), Character):
            raise UnknownNameError(f"The character {self._name} has been removed from its world.")
        return character.rig

    @property
    def bodies(self) -> Mapping[str, LiveBody]:
        """Its parts, by their names in the rig."""
        return self._bodies

    @property
    def slots(self) -> Slots:
        if self._slots is None or self._slots._rig is not self.rig:
            self._slots = Slots(self._simulation, self._name, self.rig)
        return self._slots

    @property
    def mode(self) -> str:
        """`normal` or `ragdoll`. Setting it moves nothing: tighter limits and returning strength ease in."""
        return self._instance.control.mode

    @mode.setter
    def mode(self, mode: str) -> None:
        self._direct(mode=mode)

    @property
    def root(self) -> str:
        """`free`; or in normal mode, carried along the clip whatever pushes it (`follow`), or pulled (`assisted`)."""
        return self._instance.control.root

    @root.setter
    def root(self, root: str) -> None:
        self._direct(root=root)

    @property
    def reflexes(self) -> tuple[str, ...]:
        """What it does by itself: any of `balance`, `brace` and `get_up`."""
        return tuple(self._instance.control.reflexes)

    @reflexes.setter
    def reflexes(self, reflexes: Iterable[str]) -> None:
        self._direct(reflexes=sorted(reflexes, key=str) if isinstance(reflexes, Set) else reflexes or ())

    @property
    def assist(self) -> Assist:
        """The most help that its root is given. A cap that is left out of an assignment goes back to its default."""
        return Assist(**caps_of(self._instance))

    @assist.setter
    def assist(self, assist: Assist | Mapping[str, float]) -> None:
        self._direct(assist={} if assist is None else assist)

    @property
    def activity(self) -> str:
        """`limp`, `animated`, `balancing`, `stepping`, `staggering`, `falling`, `lying` or `getting_up`."""
        return activity_of(self._simulation.state.arrays, self._instance)

    @property
    def assist_force(self) -> Array:
        """N: the force that helped its root, on average over the last frame."""
        return read_only(self._simulation.state.arrays.helps["force"][self._instance.number])

    @property
    def assist_torque(self) -> Array:
        """N·m: the torque that did."""
        return read_only(self._simulation.state.arrays.helps["torque"][self._instance.number])

    @property
    def clip_time(self) -> float:
        """Seconds into the clip."""
        return float(self._simulation.state.arrays.clocks[self._instance.number].time)

    @property
    def targets(self) -> Array:
        """(slots, 4): where each drive pulls now, by its clip or a reflex, as A's angular frame relative to B's."""
        return self._pulls("aim")

    @property
    def strengths(self) -> Array:
        """(slots,): what each drive's gains and cap are scaled by now."""
        return self._pulls("strength")

    def _pulls(self, field: str) -> Array:
        own = self._instance
        return read_only(self._simulation.state.pulls(slice(own.number, own.number + 1))[field][own.joints])

    @property
    def workspaces(self) -> Array:
        """(slots, 96) float32, as built for the last step's first substep, before any solving."""
        return read_only(words(self._simulation.state.arrays.workspaces[self._instance.joints]).view(np.float32))

    def measure(self) -> SlotMeasures:
        """Return every slot's angles, distance to its limits, gap, force and torques."""
        return measure_slots(self._simulation.state, self._instance.joints)

    def recover(self) -> None:
        """Stand up where it lies, in normal mode, in its animated pose, at rest."""
        self._direct(recover=True)

    def get_up(self) -> None:
        """Begin to get up, by its drives and under capped help, and then go back to what it was doing."""
        self._direct(get_up=True)

    def play(
        self,
        clip: Clip | str | os.PathLike[str],
        *,
        start: float = 0.0,
        end: float | None = None,
        speed: float = 1.0,
        blend: float | None = None,
        velocity: ArrayLike | None = None,
    ) -> None:
        """Follow a clip, a clip's file or a bundled clip, blending into it over `blend` seconds.

        `velocity` gives travel to one that runs in place: in rig space, and at a `speed` of 1.
        """
        self._direct(clip=clip, clip_start=start, clip_end=end, clip_speed=speed, clip_velocity=velocity, blend=blend)

    def hold(self, pose: Posture | str = "rest", *, blend: float | None = None) -> None:
        """Hold a pose, blending out of any clip over `blend` seconds."""
        self._direct(pose=pose, blend=blend)

    def set_strength(self, strength: float, *, limb: str | int | None = None, blend: float | None = None) -> None:
        """Scale the drives in the present mode; with `limb`, those of one joint and all beyond it, in both modes."""
        if limb is None:
            self._direct(strength=strength, blend=blend)
        else:
            self._direct(limbs={argument("limb", limb, scalars.name): strength}, blend=blend)

    def set_targets(self, rotations: ArrayLike, angular_velocities: ArrayLike | None = None) -> None:
        """Give every drive its target, in place of the clip's or pose's.

        `rotations` is (slots, 4), as in `targets`. `angular_velocities` is (slots, 3), in B's angular
        frame: the targets turn at that rate through the next frame, and then hold still.
        """
        turns, spins = checked_targets(rotations, angular_velocities, (len(self._coming_rig.joints),))
        values = {"rotations": turns.tolist(), "spins": spins.tolist()}
        self._simulation.queue.append(Command("targets", self._name, values))

    def _direct(self, **keys: Any) -> None:
        cue, rig = Cue(frame=0, character=self._name, **keys), self._coming_rig
        if faults := [*check_direction(rig, cue), *check_in_scene(self._simulation.state.scene, cue)]:
            raise DefinitionError([Problem(fault.message, dotted((self._name, *fault.path))) for fault in faults])
        self._simulation.queue += commands_of(self._simulation.state.packed, cue, from_timeline=False, rig=rig)
