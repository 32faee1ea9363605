"""The commands that push and move a body."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.world.commands.queue import handles
from rigsim.world.packing.templates import body_states, inward, mass_pose

if TYPE_CHECKING:
    from rigsim.world.stepping.simulation import Simulation


def authored_pose(simulation: Simulation, name: str) -> Pose:
    """Return a body's authored frame in float64."""
    layout = simulation.layout
    own, authored = mass_pose(layout.arrays.bodies[layout.row_of(name)]), inward(layout.frame_of(name))
    return Pose(own.point_outward(authored.position), own.frame_outward(authored.rotation))


def _loaded(simulation: Simulation, name: str, push: Vector, turn: Vector, point: Vector | None) -> tuple[Any, Vector]:
    """Wake a body, and return its state and the whole moment about its centre of mass."""
    simulation.wake(simulation.layout.locate(name)[0])
    state = simulation.arrays.bodies[simulation.layout.row_of(name)]
    return state, turn if point is None else g.add(turn, g.cross(g.sub(point, mass_pose(state).position), push))


@handles("force")
def _force(
    simulation: Simulation, name: str, force: Vector = g.ZERO, torque: Vector = g.ZERO, point: Vector | None = None
) -> None:
    state, torque = _loaded(simulation, name, force, torque, point)
    state.force += force
    state.torque += torque


@handles("impulse")
def _impulse(
    simulation: Simulation, name: str, impulse: Vector = g.ZERO, angular: Vector = g.ZERO, point: Vector | None = None
) -> None:
    state, moment = _loaded(simulation, name, impulse, angular, point)
    if simulation.scene.dimension == "2d":  # The plane takes the rest, from a point that is off the centre in Y.
        moment = (0.0, moment[1], 0.0)
    frame, rotation = simulation.layout.frame_of(name), mass_pose(state).rotation
    x, y, z = (
        part / inertia for part, inertia in zip(g.rotate(g.conjugate(rotation), moment), frame.inertia, strict=True)
    )
    state.velocity += g.scale(impulse, 1 / frame.mass)
    state.spin += g.rotate(rotation, (x, y, z))


@handles("state")
def _set_state(
    simulation: Simulation,
    name: str,
    position: Vector | None = None,
    rotation: Quaternion | None = None,
    velocity: Vector | None = None,
    angular_velocity: Vector | None = None,
) -> None:
    layout = simulation.layout
    state = simulation.arrays.bodies[layout.row_of(name)]
    simulation.wake(layout.locate(name)[0])
    if position is not None or rotation is not None:
        now, frame = authored_pose(simulation, name), layout.frame_of(name)
        new = Pose(position or now.position, rotation or now.rotation)
        still = Vec3(*g.ZERO)
        moved = body_states(
            Vec3(*new.point_outward(frame.center)), Quat(*new.frame_outward(frame.rotation)), still, still
        )[0]
        state.position, state.position_rest, state.rotation = moved.position, moved.position_rest, moved.rotation
        simulation.wake_moved(name)
        simulation.ease_joints_of(layout.row_of(name))
    if velocity is not None:
        state.velocity = velocity
    if angular_velocity is not None:
        state.spin = angular_velocity
