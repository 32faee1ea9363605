"""Running one case of the soak, and finding what went wrong in it."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from cases import Case, case_of

from rigsim import Box, Capsule, Hull, RigsimWarning, Scene, SimulationError, Sphere, World
from rigsim.maths.arrays import rotate

GRAVITY = 9.81
ALLOWED_GAIN = 0.05
"""The share by which a case's energy may ever exceed what it began with, or had once the last push ended."""


class Outcome(NamedTuple):
    seed: int
    finite: bool
    depth: float = 0.0
    """m: the farthest that any body's centre went under the ground."""
    tunnelled: bool = False
    """Whether a whole shape was ever under the ground, or a centre ended there or beyond a wall."""
    gain: float = 0.0
    missed_frames: int = 0
    substeps: float = 0.0
    """The mean."""

    @property
    def faults(self) -> list[str]:
        found = {"blew up": not self.finite, "tunnelled": self.tunnelled, "gained energy": self.gain > ALLOWED_GAIN}
        return [fault for fault, is_so in found.items() if is_so]


def _axes(rotations: np.ndarray) -> np.ndarray:
    """Return (..., 3, 3): each body's X, Y and Z."""
    return rotate(rotations[..., None, :], np.eye(3))


def _extent(shape: Box | Capsule | Hull | Sphere) -> tuple[float, ...]:
    """Return the half-size of a box, and the radius by which the shape exceeds it."""
    if isinstance(shape, Hull):
        return *shape.surface.bounds[1], 0.0
    if isinstance(shape, Box):
        return *(side / 2 for side in shape.size), 0.0
    return shape.end[0] if isinstance(shape, Capsule) else 0.0, 0.0, 0.0, shape.radius


def world_of(case: Case, **settings: Any) -> World:
    with warnings.catch_warnings(action="ignore", category=RigsimWarning):
        return World(Scene(gravity=(0, 0, -GRAVITY), **{"ground": True} | case.keys | settings))


def _state(world: World) -> np.ndarray:
    return np.hstack([world.positions, world.rotations, world.velocities, world.angular_velocities])


def measure(case: Case, world: World, states: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return, for each frame, the energy, and each dynamic body's centre and the height of its top."""
    rows = [row for row, body in enumerate(world.scene.bodies.values()) if body.motion == "dynamic"]
    parts = [world.bodies[world.body_names[row]] for row in rows]
    centres, rotations, velocities, spins = np.split(states[:, rows].astype(float), [3, 7, 10], axis=2)
    centres[..., 2] -= case.floor
    axes, now = _axes(rotations), _axes(world.rotations[rows].astype(float))
    moments = np.einsum("nij,njk,nik->ni", now, [part.inertia for part in parts], now)
    extents = np.array([_extent(part.definition.shapes[0]) for part in parts])
    specific = np.square(velocities - (case.speed, 0, 0)).sum(2) / 2 + GRAVITY * centres[..., 2]
    turning = (moments * np.einsum("fnij,fnj->fni", axes, spins) ** 2).sum((1, 2)) / 2
    tops = centres[..., 2] + (abs(axes[..., 2]) * extents[:, :3]).sum(2) + extents[:, 3]
    centres[..., 0] -= case.speed * np.arange(len(states))[:, None] / world.scene.rate
    return specific @ [part.mass for part in parts] + turning, centres, tops


def push(case: Case, world: World) -> None:
    for frame, body, force, torque in case.pushes:
        if frame == world.frame:
            world.bodies[body].apply_force(force)
            world.bodies[body].apply_torque(torque)


def watch(seed: int, family: str | None = None, frames: int = 180, **settings: Any) -> Outcome:
    """`settings` are further keys of the scene."""
    case = case_of(seed, family)
    world = world_of(case, **settings)
    states, missed, substeps = [_state(world)], 0, 0
    try:
        for _ in range(frames):
            push(case, world)
            world.step()
            states.append(_state(world))
            missed, substeps = missed + bool(world.misses), substeps + world.substeps
    except SimulationError:
        return Outcome(seed, finite=False)
    energy, centres, tops = measure(case, world, np.array(states))
    passive = energy[min(max((each.frame + 1 for each in case.pushes), default=0), frames) :]
    low, high = np.transpose([*case.room, (0, np.inf)])
    tunnelled = bool(tops.min() < 0 or (centres[-1] < low).any() or (centres[-1] > high).any())
    depth, gain = max(-centres[..., 2].min(), 0.0), passive.max() / passive[0] - 1
    return Outcome(seed, True, depth, tunnelled, gain, missed, substeps / frames)
