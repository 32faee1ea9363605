"""Small scenes, and measurements of them in float64."""

from typing import NamedTuple

import numpy as np

from rigsim import Body, Joint, Scene, World
from rigsim.maths import tuples

G = 9.81
RATES = (30, 60, 240)
X, Y, Z = np.eye(3)
BALL = {"swing": "free", "twist": "free"}
HINGE = {"swing": "hinge"}
LOPSIDED_MASS = {"inertia": (0.02, 0.1, 0.11), "inertia_rotation": {"axis": (1, 2, 3), "angle": "50deg"}}


def turn(axis, degrees):
    return np.array(tuples.from_axis_angle(tuple(axis), np.radians(degrees)))


def compose(first, second):
    return np.array(tuples.multiply(first, second))


def rotate(rotation, vector):
    return np.array(tuples.rotate(np.array(rotation, float), vector))


def span(low, high):
    return [f"{low}deg", f"{high}deg"]


def body(**keys):
    return Body(**{"mass": 1, "inertia": (0.1, 0.1, 0.1)} | keys)


def world_of(bodies, joints=(), **keys):
    """Return a world with no gravity and no sleep, unless asked for."""
    return World(Scene(**{"gravity": (0, 0, 0), "sleep": False} | keys, bodies=bodies, joints=dict(joints)))


def mounted(angular, a=None, joint=(), **keys):
    """Return a world in which the joint `j` ties the body `a` to the fixed world."""
    tie = Joint(body_a="a", body_b="world", angular=angular, **dict(joint))
    return world_of({"a": a or body()}, {"j": tie}, **keys)


class Reading(NamedTuple):
    """Degrees and millimetres."""

    twist: float
    swing_y: float
    swing_z: float
    excess: float
    gap: float

    @property
    def swing(self):
        return np.hypot(self.swing_y, self.swing_z)


def read(world, row=0):
    report = world._simulation.state.reports(slice(None))[row]
    return Reading(*(np.degrees(float(report[name])) for name in Reading._fields[:4]), 1000 * float(report["gap"]))


def frames(world, seconds, torque=None, force=None, name="a"):
    """Step under a steady load, and yield after each frame."""
    for _ in range(round(seconds * world.scene.rate)):
        if torque is not None:
            world.bodies[name].apply_torque(torque)
        if force is not None:
            world.bodies[name].apply_force(force)
        world.step()
        yield world


def run(world, seconds, **loads):
    for _ in frames(world, seconds, **loads):
        pass
    return world


def spin(world, name="a"):
    return world.bodies[name].angular_velocity.astype(float)


def _dynamics(world):
    for part in world.bodies.values():
        if part.mass:
            vectors = (part.center_of_mass, part.velocity, part.angular_velocity)
            yield part.mass, part.inertia, *(vector.astype(float) for vector in vectors)


def energy(world):
    gravity = np.array(world.scene.gravity)
    return sum(m * (v @ v / 2 - gravity @ x) + w @ inertia @ w / 2 for m, inertia, x, v, w in _dynamics(world))


def momentum(world):
    return sum(m * v for m, _, _, v, _ in _dynamics(world))


def angular_momentum(world):
    """About the origin."""
    return sum(m * np.cross(x, v) + inertia @ w for m, inertia, x, v, w in _dynamics(world))


def state_bits(world):
    arrays = (world.positions, world.rotations, world.velocities, world.angular_velocities)
    return b"".join(array.tobytes() for array in arrays)


def distance(first, second):
    return np.linalg.norm(np.subtract(first, second, dtype=float))
