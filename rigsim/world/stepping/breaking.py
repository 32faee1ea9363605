"""Breaking joints: after each step, their reactions and errors are compared with their ratings."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil, inf
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rigsim.kernels.lanes.core import Array
from rigsim.model import AnyJoint
from rigsim.world.packing.characters import (
    stage_slots,
)
from rigsim.world.packing.instances import Actor, Tie
from rigsim.world.packing.scene_joints import stage_tie

if TYPE_CHECKING:
    from rigsim.world.packing.packed_world import Layout
    from rigsim.world.stepping.simulation import Simulation

CAUSES = ("break_force", "break_torque", "break_error")


class _Rated(NamedTuple):
    """A joint that can break: a tie, or an actor's slot."""

    owner: Tie | Actor
    name: str
    row: int
    definition: AnyJoint


def _is_rated(joint: AnyJoint) -> bool:
    return joint.enabled and (joint.break_force, joint.break_torque, joint.break_error) != (None, None, None)


def _rated_joints(layout: Layout) -> Iterator[_Rated]:
    native: dict[int, dict[str, AnyJoint]] = {}
    for actor in layout.characters.values():
        conduct, index = actor.conduct, actor.template.joint_index
        if id(actor.rig) not in native:
            native[id(actor.rig)] = {name: joint for name, joint in actor.rig.joints.items() if _is_rated(joint)}
        slots = native[id(actor.rig)] | {name: conduct.slot(actor.rig, name) for name in conduct.overrides}
        for name in sorted(slots, key=index.__getitem__):
            if _is_rated(slots[name]) and name not in conduct.broken:
                yield _Rated(actor, name, actor.first_joint + index[name], slots[name])
    for tie in layout.ties.values():
        if _is_rated(tie.definition) and not tie.broken:
            yield _Rated(tie, tie.name, tie.row, tie.definition)


class _Window:
    """The recent impulses of the joints that are averaged over one number of frames, newest first."""

    def __init__(self, frames: float, places: list[int]) -> None:
        self.places, self.history = np.array(places), np.zeros((len(places), ceil(frames), 6), np.float32)
        self._weights = np.minimum(frames - np.arange(ceil(frames)), 1)[:, None] / frames

    def mean_with(self, impulses: Array) -> Array:
        self.history[:, 1:] = self.history[:, :-1]
        self.history[:, 0] = impulses
        return np.cumsum(self.history * self._weights, axis=1)[:, -1]  # unlike sum, cumsum has one order


class Breaker:
    """The breakable joints of a world as it is now. Their windows live on in their owners when it is made anew."""

    def __init__(self, layout: Layout) -> None:
        self._joints = joints = list(_rated_joints(layout))
        self._rows = np.array([joint.row for joint in joints], np.int64)
        ratings = ([getattr(joint.definition, cause) for cause in CAUSES] for joint in joints)
        self._ratings = np.array([[inf if most is None else most for most in row] for row in ratings]).reshape(-1, 3)
        self._measured = np.flatnonzero(self._ratings[:, 2] < inf)
        self._windows = self._open_windows(layout)

    def _open_windows(self, layout: Layout) -> list[_Window]:
        places: dict[float, list[int]] = {}
        for place, joint in enumerate(self._joints):
            if (frames := round((joint.definition.break_window or 0) * layout.scene.rate, 6)) > 1:
                places.setdefault(frames, []).append(place)
        held = [joint.owner.windows.get(joint.name) for joint in self._joints]
        for owner in layout.joint_owners:
            owner.windows = {}
        windows = [_Window(*entry) for entry in places.items()]
        for window in windows:
            for place, history in zip(window.places.tolist(), window.history, strict=True):
                if (earlier := held[place]) is not None:
                    history[: len(earlier)] = earlier[: len(history)]
                self._joints[place].owner.windows[self._joints[place].name] = history
        return windows

    def _loads(self, simulation: Simulation) -> Array:
        """Return each joint's mean force, mean torque and error."""
        states, loads = simulation.arrays.joint_states, np.zeros_like(self._ratings)
        impulses = np.hstack([states["linear_total"][self._rows], states["angular_total"][self._rows]]).astype(float)
        for window in self._windows:
            impulses[window.places] = window.mean_with(impulses[window.places])
        squares = impulses * impulses
        loads[:, :2] = np.sqrt(squares[:, 0::3] + squares[:, 1::3] + squares[:, 2::3]) * simulation.scene.rate
        if len(rows := self._rows[self._measured]):
            reports = simulation.reports(slice(rows[0], rows[-1] + 1))
            loads[self._measured, 2] = np.maximum(reports["gap"], reports["excess"])[rows - rows[0]]
        return loads

    def break_overloaded(self, simulation: Simulation) -> list[dict[str, Any]]:
        """Break every joint that the last frame took past a rating, and return their events."""
        if not self._joints:
            return []
        loads = self._loads(simulation)
        over, events = loads > self._ratings, []
        for place in np.flatnonzero(over.any(axis=1)).tolist():
            force, torque, _ = loads[place].tolist()
            names = _break(simulation, self._joints[place])
            events.append(
                {"type": "break", **names, "cause": CAUSES[over[place].argmax()], "force": force, "torque": torque}
            )
        if events:
            simulation.reconnect()
        return events


def _break(simulation: Simulation, joint: _Rated) -> dict[str, str]:
    owner = joint.owner
    if isinstance(owner, Tie):
        owner.broken = True
        stage_tie(simulation.layout, owner)
        simulation.wake_ends(owner.definition)
        return {"joint": owner.name}
    owner.conduct.broken.append(joint.name)
    stage_slots(simulation.arrays, owner)
    simulation.wake(owner)
    return {"joint": f"{owner.name}.{joint.name}", "character": owner.name}
