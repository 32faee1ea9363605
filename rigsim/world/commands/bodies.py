"""The commands that push and move a body."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.world.packing.state import WorldState
from rigsim.world.packing.templates import body_states, mass_pose


def _loaded(state: WorldState, name: str, push: Vector, turn: Vector, point: Vector | None) -> tuple[Any, Vector]:
    """Wake a body, and return its state and the whole moment about its centre of mass."""
    state.wake(state.packed.locate(name)[0])
    body = state.arrays.bodies[state.packed.row_of(name)]
    return body, turn if point is None else g.add(turn, g.cross(g.sub(point, mass_pose(body).position), push))


def add_force(
    state: WorldState, name: str, force: Vector = g.ZERO, torque: Vector = g.ZERO, point: Vector | None = None
) -> None:
    body, torque = _loaded(state, name, force, torque, point)
    body.force += force
    body.torque += torque


def add_impulse(
    state: WorldState, name: str, impulse: Vector = g.ZERO, angular: Vector = g.ZERO, point: Vector | None = None
) -> None:
    body, moment = _loaded(state, name, impulse, angular, point)
    if state.scene.dimension == "2d":  # The plane takes the rest, from a point that is off the centre in Y.
        moment = (0.0, moment[1], 0.0)
    frame, rotation = state.packed.frame_of(name), mass_pose(body).rotation
    x, y, z = (
        part / inertia for part, inertia in zip(g.rotate(g.conjugate(rotation), moment), frame.inertia, strict=True)
    )
    body.velocity += g.scale(impulse, 1 / frame.mass)
    body.spin += g.rotate(rotation, (x, y, z))


def set_state(
    state: WorldState,
    name: str,
    position: Vector | None = None,
    rotation: Quaternion | None = None,
    velocity: Vector | None = None,
    angular_velocity: Vector | None = None,
) -> None:
    packed = state.packed
    body = state.arrays.bodies[packed.row_of(name)]
    state.wake(packed.locate(name)[0])
    if position is not None or rotation is not None:
        now, frame = packed.authored_pose(name), packed.frame_of(name)
        new = Pose(position or now.position, rotation or now.rotation)
        still = Vec3(*g.ZERO)
        moved = body_states(
            Vec3(*new.point_outward(frame.center)), Quat(*new.frame_outward(frame.rotation)), still, still
        )[0]
        body.position, body.position_rest, body.rotation = moved.position, moved.position_rest, moved.rotation
        state.wake_moved(name)
        state.ease_joints_of(packed.row_of(name))
    if velocity is not None:
        body.velocity = velocity
    if angular_velocity is not None:
        body.spin = angular_velocity
