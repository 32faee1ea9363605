"""Breaking joints: after each step, their reactions and errors are compared with their ratings."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil, inf
from typing import Any, NamedTuple

import numpy as np

from rigsim.maths.arrays import Array
from rigsim.model import AnyJoint
from rigsim.world.packing.characters import write_slots
from rigsim.world.packing.instances import CharacterInstance, SceneJoint
from rigsim.world.packing.packed_world import PackedWorld
from rigsim.world.packing.scene_joints import write_scene_joint
from rigsim.world.packing.state import WorldState

CAUSES = ("break_force", "break_torque", "break_error")


class _Rated(NamedTuple):
    """A joint that can break: a scene joint, or a character's slot."""

    owner: SceneJoint | CharacterInstance
    name: str
    row: int
    definition: AnyJoint


def _is_rated(joint: AnyJoint) -> bool:
    return joint.enabled and (joint.break_force, joint.break_torque, joint.break_error) != (None, None, None)


def _rated_joints(packed: PackedWorld) -> Iterator[_Rated]:
    native: dict[int, dict[str, AnyJoint]] = {}
    for character in packed.characters.values():
        control, index = character.control, character.template.joint_index
        if id(character.rig) not in native:
            native[id(character.rig)] = {
                name: joint for name, joint in character.rig.joints.items() if _is_rated(joint)
            }
        slots = native[id(character.rig)] | {name: control.slot(character.rig, name) for name in control.overrides}
        for name in sorted(slots, key=index.__getitem__):
            if _is_rated(slots[name]) and name not in control.broken:
                yield _Rated(character, name, character.first_joint + index[name], slots[name])
    for scene_joint in packed.scene_joints.values():
        if _is_rated(scene_joint.definition) and not scene_joint.broken:
            yield _Rated(scene_joint, scene_joint.name, scene_joint.row, scene_joint.definition)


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
    """Watches a world's breakable joints. Their windows are kept by their owners, and so outlive an `update`."""

    def __init__(self, state: WorldState) -> None:
        self._state = state

    def update(self) -> None:
        """Find the breakable joints again, if they may have changed."""
        if not self._state.is_breaker_stale:
            return
        packed, self._state.is_breaker_stale = self._state.packed, False
        self._joints = joints = list(_rated_joints(packed))
        self._rows = np.array([joint.row for joint in joints], np.int64)
        ratings = ([getattr(joint.definition, cause) for cause in CAUSES] for joint in joints)
        self._ratings = np.array([[inf if most is None else most for most in row] for row in ratings]).reshape(-1, 3)
        self._measured = np.flatnonzero(self._ratings[:, 2] < inf)
        self._windows = self._open_windows(packed)

    def _open_windows(self, packed: PackedWorld) -> list[_Window]:
        places: dict[float, list[int]] = {}
        for place, joint in enumerate(self._joints):
            if (frames := round((joint.definition.break_window or 0) * packed.scene.rate, 6)) > 1:
                places.setdefault(frames, []).append(place)
        held = [joint.owner.windows.get(joint.name) for joint in self._joints]
        for owner in packed.joint_owners:
            owner.windows = {}
        windows = [_Window(*entry) for entry in places.items()]
        for window in windows:
            for place, history in zip(window.places.tolist(), window.history, strict=True):
                if (earlier := held[place]) is not None:
                    history[: len(earlier)] = earlier[: len(history)]
                self._joints[place].owner.windows[self._joints[place].name] = history
        return windows

    def _loads(self) -> Array:
        """Return each joint's mean force, mean torque and error."""
        state = self._state
        states, loads = state.arrays.joint_states, np.zeros_like(self._ratings)
        impulses = np.hstack([states["linear_total"][self._rows], states["angular_total"][self._rows]]).astype(float)
        for window in self._windows:
            impulses[window.places] = window.mean_with(impulses[window.places])
        squares = impulses * impulses
        loads[:, :2] = np.sqrt(squares[:, 0::3] + squares[:, 1::3] + squares[:, 2::3]) * state.scene.rate
        if len(rows := self._rows[self._measured]):
            reports = state.reports(slice(rows[0], rows[-1] + 1))
            loads[self._measured, 2] = np.maximum(reports["gap"], reports["excess"])[rows - rows[0]]
        return loads

    def break_overloaded(self) -> list[dict[str, Any]]:
        """Break every joint that the last frame took past a rating, and return their events."""
        self.update()
        if not self._joints:
            return []
        loads = self._loads()
        over, events = loads > self._ratings, []
        for place in np.flatnonzero(over.any(axis=1)).tolist():
            force, torque, _ = loads[place].tolist()
            names = _break(self._state, self._joints[place])
            events.append(
                {"type": "break", **names, "cause": CAUSES[over[place].argmax()], "force": force, "torque": torque}
            )
        if events:
            self._state.reconnect()
        return events


def _break(state: WorldState, joint: _Rated) -> dict[str, str]:
    owner = joint.owner
    if isinstance(owner, SceneJoint):
        owner.broken = True
        write_scene_joint(state.packed, owner)
        state.wake_ends(owner.definition)
        return {"joint": owner.name}
    owner.control.broken.append(joint.name)
    write_slots(state.arrays, owner)
    state.wake(owner)
    return {"joint": f"{owner.name}.{joint.name}", "character": owner.name}
