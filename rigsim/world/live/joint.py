"""A scene's joint as a live object, in a world or out of one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from rigsim.documents.arguments import argument, definition_of
from rigsim.documents.faults import shown, suggestion
from rigsim.errors import UnknownNameError, UsageError
from rigsim.kernels.data.record_arrays import read_only
from rigsim.maths.arrays import Array
from rigsim.model import Angle, AnyJoint, Distance, Motor, Pulley, Spring
from rigsim.model.joints.catalogue import read_joint
from rigsim.model.joints.edits import changed, spelt_changes
from rigsim.model.joints.local_frames import present_length
from rigsim.world.commands.command import Command
from rigsim.world.live.events import Emitter
from rigsim.world.packing.instances import SceneJoint
from rigsim.world.packing.joint_laws import rows_of
from rigsim.world.packing.scene_joints import Impulses, impulses_of
from rigsim.world.stepping.simulation import Simulation

_ONE_ROW = (Distance, Spring, Pulley, Angle, Motor)


class LiveJoint(Emitter):
    """A joint whose definition's fields are its attributes.

    In a world, a write applies at the next step, and a read gives what holds now. Outside one, a write is immediate.
    """

    def __init__(self, definition: AnyJoint | Mapping[str, Any]) -> None:
        super().__init__()
        self._definition = definition_of(definition, read_joint)
        self._home: Simulation | None = None
        self._name, self._id = "", 0
        self._was_broken = self._disposed = False
        self._lost: str | None = None

    def __repr__(self) -> str:
        return f"<LiveJoint {self.name or 'in no world'}: {self.type}{', broken' * self.broken}>"

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *type(self._definition).model_fields]

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_") or key not in type(self._definition).model_fields:
            hint = "" if key.startswith("_") else suggestion(key, [name for name in dir(self) if name[0] != "_"])
            raise AttributeError(f"This joint has no {key}. {hint}")
        return getattr(self.definition, key)

    def __setattr__(self, key: str, value: Any) -> None:
        if key.startswith("_"):
            super().__setattr__(key, value)
        elif hasattr(LiveJoint, key) and key != "type":
            raise UsageError(f"A joint's {key} can be read, but not written.")
        else:
            self.set(**{key: value})

    def set(self, **changes: Any) -> None:
        """Write several fields as one change. None puts a field back to its default."""
        self._require_usable("changed")
        if self._home is None:
            self._definition = argument("", changes, self._rewritten)
            return
        simulation = self._home
        if (held := simulation.pending_state().joint(self._name)) is None or held.id != self._id:
            raise UsageError(f"The joint {self._name} leaves its world at the next step, so it cannot be changed now.")
        new = argument(self._name, changes, lambda given: changed(held.definition, given))
        if news := {key: value for key, value in changes.items() if getattr(new, key) != getattr(held.definition, key)}:
            rows_of(new)  # Whatever the solver would refuse is refused now, and not in the step.
            simulation.queue.append(Command("set_joint", self._name, {"changes": spelt_changes(new, news)}))

    def _rewritten(self, changes: Mapping[str, Any]) -> AnyJoint:
        joint = self._definition
        replaced = dict.fromkeys(local for key in changes for local in joint.SHORTHAND.get(key, ()))
        values = {**joint.to_document(), **replaced, **changes}
        return joint.read({key: value for key, value in values.items() if value is not None})

    def set_length(self, min: float, max: float | None = None) -> None:
        """Set the range of a distance or a pulley. With one number, the length is fixed."""
        self.set(length=(min, min if max is None else max))

    def dispose(self) -> None:
        """Remove it from its world at the next step, drop its listeners, and make it unusable for good."""
        self._queue_removal()
        self._disposed = True
        self.clear_listeners()

    def to_document(self) -> dict[str, Any]:
        """Return a fresh plain description, which `LiveJoint`, `World.add_joint` and a scene's `joints` all take."""
        return self.definition.to_document()

    @property
    def definition(self) -> AnyJoint:
        """The joint as it stands."""
        return joint.definition if (joint := self._scene_joint) else self._definition

    @property
    def type(self) -> str:
        return self._definition.TYPE

    @property
    def name(self) -> str | None:
        return self._name if self._home is not None else None

    @property
    def id(self) -> int | None:
        """Given by its world, which gives each joint a higher one than the last. None outside a world."""
        return self._id if self._home is not None else None

    @property
    def anchor_space(self) -> str:
        """`world` while it holds an anchor that has yet to be made local, and otherwise `local`."""
        given = (getattr(self._definition, key, None) for key in ("anchor", "world_anchor_a", "world_anchor_b"))
        return "world" if any(given) else "local"

    @property
    def broken(self) -> bool:
        return joint.broken if (joint := self._scene_joint) else self._was_broken

    @property
    def valid(self) -> bool:
        """False once it has been disposed of, or one of its bodies has been removed."""
        return not (self._disposed or self._lost)

    @property
    def pending(self) -> list[dict[str, Any]]:
        """Its commands that wait for the next step."""
        waiting = self._home.pending_documents() if self._home is not None else []
        return [
            command for command in waiting if command["kind"].endswith("_joint") and command["target"] == self._name
        ]

    @property
    def current_length(self) -> float:
        """The distance between the anchors of a distance or a spring, or a pulley's L1 + ratio · L2."""
        joint = self.definition
        if not isinstance(joint, Distance | Spring | Pulley):
            raise UsageError(f"This {self.type} joint has no length. A distance, a spring and a pulley have one.")
        if self._home is None:
            raise UsageError("This joint is in no world, so it has no current_length.")
        packed = self._home.state.packed
        return present_length(joint, packed.authored_pose if self._scene_joint else self._home.pending_state().pose)

    @property
    def force(self) -> Array:
        """N, in world axes: the last frame's mean force on A. It is what `break_force` is compared with."""
        return self._mean("linear_total")

    @property
    def torque(self) -> Array:
        """N·m, in world axes: the last frame's mean torque on A, about its anchor."""
        return self._mean("angular_total")

    @property
    def impulse(self) -> float | Array:
        """The last frame's signed impulse along each row; one number for a type with one row. Tension is negative."""
        rows = self._impulses.of_rows
        return float(rows[0]) if isinstance(self._definition, _ONE_ROW) else read_only(rows)

    @property
    def slack(self) -> bool:
        """Whether it held nothing in the last frame."""
        return self._impulses.slack

    def impulse_on(self, body: str) -> Array:
        """N·s, in world axes: what it gave one of its bodies in the last frame."""
        return read_only(self._on(body)[:3])

    def force_on(self, body: str) -> Array:
        """N, in world axes: the last frame's mean force on one of its bodies."""
        return read_only(self._on(body)[:3] * self._rate)

    def torque_on(self, body: str) -> Array:
        """N·m, in world axes: the last frame's mean torque on one of its bodies, about that body's centre of mass."""
        return read_only(self._on(body)[3:] * self._rate)

    def _on(self, body: object) -> Array:
        name, ends = getattr(body, "name", body), self.definition.ends
        if name not in ends:
            raise UnknownNameError(f"{shown(name)} is not one of this joint's bodies. {suggestion(name, ends)}")
        total: Array = self._impulses.on_bodies[[end == name for end in ends]].sum(axis=0)
        return total

    @property
    def _rate(self) -> np.float32:
        return np.float32(self._home.state.scene.rate if self._home is not None else 0)

    @property
    def _simulation(self) -> Simulation:
        assert self._home is not None
        return self._home

    @property
    def _scene_joint(self) -> SceneJoint | None:
        joint = self._home.state.packed.scene_joints.get(self._name) if self._home is not None else None
        return joint if joint and joint.id == self._id else None

    @property
    def _impulses(self) -> Impulses:
        if joint := self._scene_joint:
            return impulses_of(self._simulation.state.packed, joint)
        rows = 1 if isinstance(self._definition, _ONE_ROW) else 0
        return Impulses(np.zeros((len(self._definition.ends), 6), np.float32), np.zeros(rows, np.float32), True)

    def _mean(self, total: str) -> Array:
        joint = self._scene_joint
        return read_only(
            self._simulation.state.arrays.joint_states[total][joint.row] * self._rate
            if joint
            else np.zeros(3, np.float32)
        )

    def _require_usable(self, verb: str) -> None:
        if self._disposed:
            raise UsageError(f"This joint has been disposed of, so it cannot be {verb}.")
        if self._lost:
            raise UsageError(f"This joint cannot be {verb}: {self._lost} was removed from its world. Make a new one.")

    def _queue_removal(self) -> None:
        """One that has left its world, or is about to, is left alone."""
        if self._home is not None and (held := self._home.pending_state().joint(self._name)) and held.id == self._id:
            self._home.queue.append(Command("remove_joint", self._name))

    def _enter(self, home: Simulation, name: str, number: int, definition: AnyJoint) -> None:
        self._home, self._name, self._id, self._definition = home, name, number, definition

    def _leave(self, joint: SceneJoint | None) -> None:
        self._home = None
        if joint:
            self._definition, self._was_broken, self._lost = (joint.definition, joint.broken, joint.lost)
