"""A body in a running world."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rigsim.documents import bounds, values
from rigsim.documents.arguments import argument, vector
from rigsim.errors import UnknownNameError, UsageError
from rigsim.kernels.data.record_arrays import read_only
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.model import Body
from rigsim.model.bodies import planar
from rigsim.world.commands.command import Command
from rigsim.world.live.joint import LiveJoint
from rigsim.world.live.name_map import NameMap
from rigsim.world.live.read_only import ReadOnlyKeys
from rigsim.world.packing.templates import mass_pose
from rigsim.world.stepping.simulation import Simulation


class LiveBody(ReadOnlyKeys):
    """A body or a character's part. Vectors are in world axes. Every change applies at the next step."""

    _KEYS = frozenset(Body.model_fields)
    _ADVICE = "Move it with set_state. For anything else, remove it and add it again."

    def __init__(self, simulation: Simulation, name: str, joints: Mapping[str, LiveJoint]) -> None:
        self._simulation, self._name, self._joints = simulation, name, joints

    def __repr__(self) -> str:
        return f"<LiveBody {self._name}>"

    @property
    def name(self) -> str:
        return self._name

    @property
    def definition(self) -> Body:
        """The body as it was authored."""
        instance, number = self._simulation.state.packed.locate(self._name)
        return instance.template.definitions[number]

    @property
    def joints(self) -> Mapping[str, LiveJoint]:
        """The world's joints that hold it, by name. A character's own are its `slots`."""
        packed = self._simulation.state.packed
        return NameMap(
            "joint",
            lambda: [name for name, joint in packed.scene_joints.items() if self._name in joint.definition.ends],
            self._joints.__getitem__,
            keep=False,
        )

    @property
    def mass(self) -> float:
        """In kg; 0 unless the body is dynamic."""
        return self._simulation.state.packed.frame_of(self._name).mass

    @property
    def inertia(self) -> Array:
        """The (3, 3) inertia tensor about the centre of mass, in kg·m²."""
        axes = Quat(*mass_pose(self._state).rotation).axes()
        tensor = axes.spread(Vec3(*self._simulation.state.packed.frame_of(self._name).inertia))
        return read_only(np.array([list(column) for column in tensor.columns()]))

    @property
    def position(self) -> Array:
        """The origin of the authored frame."""
        return read_only(self._authored.position)

    @property
    def rotation(self) -> Array:
        """The orientation of the authored frame."""
        return read_only(self._authored.rotation)

    @property
    def center_of_mass(self) -> Array:
        return read_only(self._state.position)

    @property
    def velocity(self) -> Array:
        """Of the centre of mass."""
        return read_only(self._state.velocity)

    @property
    def angular_velocity(self) -> Array:
        return read_only(self._state.spin)

    @property
    def asleep(self) -> bool:
        instance, _ = self._simulation.state.packed.locate(self._name)
        return bool(self._simulation.state.arrays.clusters[instance.cluster].asleep)

    def apply_force(self, force: ArrayLike, point: ArrayLike | None = None) -> None:
        """Push with that many newtons through the next frame, at a world point or else the centre of mass."""
        self._push("force", force=force, point=point)

    def apply_torque(self, torque: ArrayLike) -> None:
        """Turn with that many newton-metres through the next frame."""
        self._push("force", torque=torque)

    def apply_impulse(self, impulse: ArrayLike, point: ArrayLike | None = None) -> None:
        """Add momentum, in N·s, at a world point or else the centre of mass."""
        self._push("impulse", impulse=impulse, point=point)

    def apply_angular_impulse(self, impulse: ArrayLike) -> None:
        """Add angular momentum, in N·m·s."""
        self._push("impulse", angular=impulse)

    def set_state(
        self,
        *,
        position: ArrayLike | None = None,
        rotation: Any = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
    ) -> None:
        """Move the authored frame, or set the velocities. What is left out stays as it is."""
        speeds = {"velocity": velocity, "angular_velocity": angular_velocity}
        given: dict[str, Any] = {key: vector(key, v, bounds.SPEED) for key, v in speeds.items() if v is not None}
        body = self._coming
        if given and body.motion == "static":
            raise UsageError(f"{self._name} is static, so it has no velocity. Give it `motion: kinematic`.")
        if position is not None:
            given["position"] = vector("position", position, bounds.DISTANCE)
        if rotation is not None:
            given["rotation"] = argument("rotation", rotation, values.rotation)
            turn = g.multiply(given["rotation"], g.conjugate(body.rotation))
            if self._simulation.state.scene.dimension == "2d" and not planar.keeps_plane(turn):
                raise UsageError("rotation: leaves the XZ plane. In 2D, a body turns only about Y.")
        self._submit("state", given)

    def _push(self, kind: str, **vectors: ArrayLike | None) -> None:
        if (motion := self._coming.motion) != "dynamic":
            raise UsageError(f"{self._name} is {motion}, so no {kind} moves it. Use set_state.")
        given = {key: vector(key, value) for key, value in vectors.items() if key != "point" or value is not None}
        self._submit(kind, given)

    def _submit(self, kind: str, given: dict[str, Any]) -> None:
        for fault in planar.check_vectors(given) if self._simulation.state.scene.dimension == "2d" else ():
            raise UsageError(f"{fault.path[0]}: {fault.message}")
        self._simulation.queue.append(Command(kind, self._name, given))

    @property
    def _coming(self) -> Body:
        """The body that a command given now would reach."""
        if (body := self._simulation.pending_state().body(self._name)) is None:
            raise UnknownNameError(f"{self._name} has been removed from its world.")
        return body

    @property
    def _state(self) -> Any:
        return self._simulation.state.arrays.bodies[self._simulation.state.packed.row_of(self._name)]

    @property
    def _authored(self) -> Any:
        row = self._simulation.state.packed.row_of(self._name)
        return self._simulation.state.authored(slice(row, row + 1))[0]
