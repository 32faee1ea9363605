"""Small scenes and measurements that many tests share."""

import numpy as np

import rigsim
from rigsim import Body, Box, Capsule, Character, Scene, Sphere

G = 9.81
NO_GRAVITY = (0, 0, 0)


def world_of(threads=1, **settings):
    return rigsim.World(Scene(**{"sleep": False} | settings), threads=threads)


def ball(radius=0.1, mass=1.0, **settings):
    return Body(mass=mass, shapes=[Sphere(radius=radius)], **settings)


def rod(length=0.4, radius=0.05, mass=1.0, **settings):
    """A capsule along X."""
    return Body(
        mass=mass, shapes=[Capsule(start=(-length / 2, 0, 0), end=(length / 2, 0, 0), radius=radius)], **settings
    )


def crate(size=(0.2, 0.2, 0.2), mass=1.0, **settings):
    return Body(mass=mass, shapes=[Box(size=size)], **settings)


def block(size, position, motion="static", **settings):
    return Body(motion=motion, position=position, shapes=[Box(size=size)], **settings)


def turn(axis, degrees):
    return {"axis": axis, "angle": np.radians(degrees)}


def rotate(q, v):
    q, v = np.asarray(q, float), np.asarray(v, float)
    t = 2 * np.cross(q[..., :3], v)
    return v + q[..., 3:] * t + np.cross(q[..., :3], t)


def tumbling(seed, x=0.0, y=0.0, **settings):
    """The humanoid in a seeded attitude, with its middle 1.5 m up."""
    random = np.random.default_rng(seed)
    rotation = random.normal(size=4)
    rotation /= np.linalg.norm(rotation)
    position = (x, y, 1.5) - rotate(rotation, (0, 0, 0.9))
    return Character(
        "humanoid", position=position, rotation=rotation, angular_velocity=random.normal(size=3), **settings
    )


def state_of(world, prefix=""):
    """The bits of every body whose name starts with `prefix`."""
    rows = [name.startswith(prefix) for name in world.body_names]
    return np.hstack([world.positions, world.rotations, world.velocities, world.angular_velocities])[rows].tobytes()


def speeds(world):
    return np.linalg.norm(world.velocities, axis=1)


def momentum(world):
    return sum(body.mass * body.velocity.astype(float) for body in world.bodies.values())


def worst_gap(world):
    return world._simulation.state.reports(slice(None))["gap"].max()
