"""Throw seeded random rigs at the ground, and count those that go wrong. Run `python tools/soak.py --drops 10000`.

A seed decides its whole drop, whatever shares its world, so `--first SEED --drops 1` repeats one.
"""

import argparse
import sys
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rigsim import Body, Box, Capsule, Joint, Scene, SimulationError, Sphere, World

GRAVITY = 9.81
MASS_RATIO = 1000.0
LAUNCH_SPEED = 30.0
ALLOWED_GAIN = 0.05
"""The share by which a rig's energy may ever exceed what it was launched with."""
RIGS_TO_A_WORLD = 64
SPACING = 1000.0
"""m: rigs in one world never meet."""


class Drop(NamedTuple):
    bodies: dict[str, Body]
    joints: dict[str, Joint]
    no_collide: list[tuple[str, str]]


class Outcome(NamedTuple):
    seed: int
    finite: bool
    depth: float = 0.0
    """m: the farthest that any body's centre went under the ground."""
    fell: bool = False
    """Whether a whole shape was ever under the ground, or a centre ended there."""
    gain: float = 0.0
    """The most energy that the rig had after any frame, over what it began with, less 1."""


def _unit(random: Generator, size: int = 3) -> np.ndarray:
    vector = random.normal(size=size)
    return vector / np.linalg.norm(vector)


def _shape(random: Generator) -> tuple[Box | Capsule | Sphere, float]:
    """Return a shape, and how far it reaches from its centre."""
    kind = random.integers(3)
    if kind == 0:
        radius = random.uniform(0.03, 0.2)
        return Sphere(radius=radius), radius
    if kind == 1:
        radius, half = random.uniform(0.02, 0.1), random.uniform(0.05, 0.3)
        return Capsule(start=(-half, 0, 0), end=(half, 0, 0), radius=radius), half + radius
    size = random.uniform(0.04, 0.5, 3)
    return Box(size=size), float(np.linalg.norm(size)) / 2


def _angular(random: Generator) -> dict[str, Any]:
    def span() -> tuple[str, str]:
        return f"{random.uniform(-100, 0)}deg", f"{random.uniform(0, 100)}deg"

    swings = [
        {"swing": "locked"},
        {"swing": "hinge"},
        {"swing": "free"},
        {"swing": "limited_hinge", "swing_limit": span()},
        {"swing": "cone", "swing_limit": span()[1]},
        {"swing": "cone", "swing_limit": {"y": span(), "z": span()}},
    ]
    twists = [{}, {"twist": "free"}, {"twist": "limited", "twist_limit": span()}]
    angular = swings[random.integers(len(swings))] | twists[random.integers(len(twists))]
    if angular == {"swing": "locked"}:
        return angular
    most = {"friction": 5, "damping": 5, "swing_speed_limit": 50, "twist_speed_limit": 50}
    return angular | {key: random.uniform(0, top) for key, top in most.items() if random.random() < 0.15}


def _linear(random: Generator) -> dict[str, Any]:
    if random.random() < 0.8:
        return {}
    travels = ["locked", "locked", "free", (-0.05, 0.1), (0, 0.02)]
    return {axis: travels[random.integers(len(travels))] for axis in "xyz"}


def random_drop(seed: int) -> Drop:
    """Return a tree of 2 to 12 bodies that starts within its limits, in one rigid motion towards the ground."""
    random = np.random.default_rng(seed)
    count = random.integers(2, 13)
    names = [f"rig{seed}_{number}" for number in range(count)]
    shapes, reaches = zip(*(_shape(random) for _ in names), strict=True)
    shares = random.random(count)
    ratio = MASS_RATIO ** min(random.uniform(0, 1.5), 1)
    masses = 0.1 * ratio ** ((shares - shares.min()) / np.ptp(shares))
    parents = [random.integers(max(number - 3, 0), number) for number in range(1, count)]

    centres, anchors = np.zeros((count, 3)), np.zeros((count, 3))
    for child, parent in enumerate(parents, 1):
        anchors[child] = centres[parent] + _unit(random) * reaches[parent] * random.uniform(0, 1.5)
        centres[child] = anchors[child] + _unit(random) * reaches[child] * random.uniform(0, 1.5)
    place = (0, SPACING * (seed % RIGS_TO_A_WORLD), random.uniform(0.1, 2) - (centres[:, 2] - reaches).min())
    heading, spin = _unit(random), _unit(random) * random.uniform(0, 10)
    heading[2] = -abs(heading[2])
    launch = heading * LAUNCH_SPEED * min(random.uniform(0, 1.2), 1)
    velocities = launch + np.cross(spin, centres - np.average(centres, axis=0, weights=masses))

    bodies = {
        name: Body(
            position=centres[number] + place,
            rotation=_unit(random, 4),
            mass=masses[number],
            shapes=[shapes[number]],
            velocity=velocities[number],
            angular_velocity=spin,
        )
        for number, name in enumerate(names)
    }
    joints = {
        names[child]: Joint(
            body_a=names[child],
            body_b=names[parent],
            anchor=anchors[child] + place,
            twist_axis=_unit(random),
            angular=_angular(random),
            linear=_linear(random),
            linear_rotation_b=_unit(random, 4),
        )
        for child, parent in enumerate(parents, 1)
    }
    may_start_overlapped = [
        (names[i], names[j])
        for i, j in combinations(range(count), 2)
        if np.linalg.norm(centres[i] - centres[j]) < reaches[i] + reaches[j]
    ]
    return Drop(bodies, joints, may_start_overlapped)


def world_of(drops: list[Drop], **settings: Any) -> World:
    return World(
        Scene(
            ground=True,
            gravity=(0, 0, -GRAVITY),
            bodies={name: body for drop in drops for name, body in drop.bodies.items()},
            joints={name: joint for drop in drops for name, joint in drop.joints.items()},
            no_collide=[pair for drop in drops for pair in drop.no_collide],
            **settings,
        )
    )


def _axes(rotations: np.ndarray) -> np.ndarray:
    """Return (bodies, 3, 3): each body's X, Y and Z."""
    vector, w = rotations[:, None, :3].astype(float), rotations[:, None, 3:]
    twice = 2 * np.cross(vector, np.eye(3))
    return np.eye(3) + w * twice + np.cross(vector, twice)


def _extent(shape: Box | Capsule | Sphere) -> tuple[float, ...]:
    """Return the half-size of a box, and the radius by which the shape exceeds it."""
    if isinstance(shape, Box):
        return *(side / 2 for side in shape.size), 0.0
    return shape.end[0] if isinstance(shape, Capsule) else 0.0, 0.0, 0.0, shape.radius


def _watch(drops: dict[int, Drop], frames: int, settings: dict[str, Any]) -> list[Outcome]:
    world = world_of(list(drops.values()), **settings)
    starts = np.cumsum([0] + [len(drop.bodies) for drop in drops.values()])[:-1]
    parts, axes = list(world.bodies.values()), _axes(world.rotations)
    masses = np.array([part.mass for part in parts])
    moments = np.einsum("nij,njk,nik->ni", axes, [part.inertia for part in parts], axes)
    extents = np.array([_extent(body.shapes[0]) for body in world.scene.bodies.values()])

    def measure() -> np.ndarray:
        """Return each rig's energy, its lowest centre, and its lowest top of a shape."""
        axes, heights = _axes(world.rotations), world.positions[:, 2]
        spins = np.einsum("nij,nj->ni", axes, world.angular_velocities)
        energies = masses * (np.square(world.velocities, dtype=float).sum(1) / 2 + GRAVITY * heights)
        energies += (moments * spins**2).sum(1) / 2
        tops = heights + (abs(axes[:, :, 2]) * extents[:, :3]).sum(1) + extents[:, 3]
        return np.array([np.add.reduceat(energies, starts), *np.minimum.reduceat([heights, tops], starts, axis=1)])

    history = [measure()]
    for _ in range(frames):
        world.step()
        history.append(measure())
    energy, centre, top = np.stack(history, axis=2)
    depths, gains = np.maximum(-centre.min(1), 0), energy.max(1) / energy[:, 0] - 1
    fallen = (top.min(1) < 0) | (centre[:, -1] < 0)
    return [Outcome(seed, True, *rest) for seed, *rest in zip(drops, depths, fallen, gains, strict=True)]


def _outcomes(drops: dict[int, Drop], frames: int, settings: dict[str, Any]) -> list[Outcome]:
    """A rig that is not finite stops its world, so the world is halved until that rig is alone."""
    try:
        return _watch(drops, frames, settings)
    except SimulationError:
        seeds = list(drops)
        if len(seeds) == 1:
            return [Outcome(seeds[0], finite=False)]
        halves = seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :]
        return [one for half in halves for one in _outcomes({seed: drops[seed] for seed in half}, frames, settings)]


def soak(seeds: range, frames: int = 180, **settings: Any) -> Iterator[Outcome]:
    """Yield each seed's outcome. `settings` are further keys of the scene."""
    for first in range(0, len(seeds), RIGS_TO_A_WORLD):
        drops = {seed: random_drop(seed) for seed in seeds[first : first + RIGS_TO_A_WORLD]}
        yield from _outcomes(drops, frames, settings)


def faults(outcomes: list[Outcome]) -> dict[str, list[int]]:
    """Return the seeds with each fault."""
    return {
        "not finite": [one.seed for one in outcomes if not one.finite],
        "fell through": [one.seed for one in outcomes if one.fell],
        "gained energy": [one.seed for one in outcomes if one.gain > ALLOWED_GAIN],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drops", type=int, default=1000, help="how many seeds")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--frames", type=int, default=180, help="the length of a drop, at 60 a second")
    parser.add_argument("--substeps", type=int, help="in a frame, if not the solver's default")
    options = parser.parse_args()
    if options.drops < 1 or options.frames < 1 or options.first < 0:
        parser.error("--drops and --frames must be at least 1, and --first at least 0")
    settings = {} if options.substeps is None else {"substeps": options.substeps}
    outcomes = list(soak(range(options.first, options.first + options.drops), options.frames, **settings))
    found = faults(outcomes)
    for fault, seeds in found.items():
        print(f"{fault}: {len(seeds)} of {len(outcomes)}", *(["  first seeds:", *seeds[:10]] if seeds else []))
    deepest, worst = max(outcomes, key=lambda one: one.depth), max(outcomes, key=lambda one: one.gain)
    print(f"deepest centre: {1000 * deepest.depth:.1f} mm under the ground (seed {deepest.seed})")
    print(f"largest gain: {100 * worst.gain:.3g}% (seed {worst.seed})")
    return int(any(found.values()))


if __name__ == "__main__":
    sys.exit(main())
