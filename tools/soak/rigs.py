"""Seeded random rigs: trees of bodies with great mass ratios, thrown at the ground."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

import rigsim
from rigsim import AnyJoint, Body, Box, Capsule, Joint, Sphere

MASS_RATIO = 1000.0
LAUNCH_SPEED = 30.0


class Drop(NamedTuple):
    bodies: dict[str, Body]
    joints: dict[str, AnyJoint]
    no_collide: list[tuple[str, str]]


def unit(random: Generator, size: int = 3) -> np.ndarray:
    vector = random.normal(size=size)
    return vector / np.linalg.norm(vector)


def random_shape(random: Generator) -> tuple[Box | Capsule | Sphere, float]:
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


def general_joint(random: Generator, a: str, b: str, anchor: np.ndarray, arm: np.ndarray) -> AnyJoint:
    keys = {"twist_axis": unit(random), "angular": _angular(random), "linear": _linear(random)}
    return Joint(a, b, anchor=anchor, linear_rotation_b=unit(random, 4), **keys)


def any_joint(random: Generator, a: str, b: str, anchor: np.ndarray, arm: np.ndarray) -> AnyJoint:
    """Return a joint of any type that starts met, and adds no energy. `arm` leads from its anchor to A's centre."""
    at, axis, length = {"anchor": anchor}, {"axis": unit(random)}, float(np.linalg.norm(arm)) + 0.05
    apart = {"world_anchor_a": anchor + arm, "world_anchor_b": anchor + arm + length * unit(random)}
    turn, travel = (-random.uniform(0, 2), random.uniform(0, 2)), (-random.uniform(0, 0.1), random.uniform(0, 0.2))
    brake, soft = 10 ** random.uniform(-1, 4), {"frequency": random.uniform(2, 30), "damping_ratio": random.random()}
    choices = [
        lambda: general_joint(random, a, b, anchor, arm),
        lambda: rigsim.Pivot(a, b, **at),
        lambda: rigsim.Pivot(a, b, **at, softness=soft),
        lambda: rigsim.Weld(a, b, **at),
        lambda: rigsim.Weld(a, b, **at, max_force=100 * brake, max_torque=brake),
        lambda: rigsim.Hinge(a, b, **at, **axis),
        lambda: rigsim.Hinge(a, b, **at, **axis, limit=turn, motor={"speed": 0, "max_torque": brake}),
        lambda: rigsim.Slider(a, b, **at, **axis, limit=travel, motor={"speed": 0, "max_force": brake}),
        lambda: rigsim.Line(a, b, **at, **axis, limit=travel),
        lambda: rigsim.Distance(a, b, **apart),
        lambda: rigsim.Distance(a, b, **apart, length=(0, length * random.uniform(1, 3))),
        lambda: rigsim.Spring(a, b, **apart, stiffness=10 * brake, damping=random.uniform(0, 5)),
        lambda: rigsim.Angle(a, b, **axis, limit=turn),
        lambda: rigsim.Motor(a, b, **axis, max_torque=brake),
        lambda: rigsim.Pulley(
            a, b, fixed_a=np.add(anchor, (0, 0, 2)), fixed_b=np.add(anchor, (1, 0, 2)), length=(0, 9)
        ),
        lambda: rigsim.Custom(bodies=[a, b], expression=["a.position.z - b.position.z"], limit=[(-3, 3)]),
    ]
    return choices[random.integers(len(choices))]()


def random_drop(random: Generator, join: Any = general_joint) -> Drop:
    """Return a tree of 2 to 12 bodies that starts within its limits, in one rigid motion towards the ground."""
    count = random.integers(2, 13)
    names = [f"part{number}" for number in range(count)]
    shapes, reaches = zip(*(random_shape(random) for _ in names), strict=True)
    shares = random.random(count)
    ratio = MASS_RATIO ** min(random.uniform(0, 1.5), 1)
    masses = 0.1 * ratio ** ((shares - shares.min()) / np.ptp(shares))
    parents = [random.integers(max(number - 3, 0), number) for number in range(1, count)]

    centres, anchors = np.zeros((count, 3)), np.zeros((count, 3))
    for child, parent in enumerate(parents, 1):
        anchors[child] = centres[parent] + unit(random) * reaches[parent] * random.uniform(0, 1.5)
        centres[child] = anchors[child] + unit(random) * reaches[child] * random.uniform(0, 1.5)
    place = (0, 0, random.uniform(0.1, 2) - (centres[:, 2] - reaches).min())
    heading, spin = unit(random), unit(random) * random.uniform(0, 10)
    heading[2] = -abs(heading[2])
    launch = heading * LAUNCH_SPEED * min(random.uniform(0, 1.2), 1)
    velocities = launch + np.cross(spin, centres - np.average(centres, axis=0, weights=masses))

    bodies = {
        name: Body(
            position=centres[number] + place,
            rotation=unit(random, 4),
            mass=masses[number],
            shapes=[shapes[number]],
            velocity=velocities[number],
            angular_velocity=spin,
        )
        for number, name in enumerate(names)
    }
    joints = {
        names[child]: join(random, names[child], names[parent], anchors[child] + place, centres[child] - anchors[child])
        for child, parent in enumerate(parents, 1)
    }
    may_start_overlapped = [
        (names[i], names[j])
        for i, j in combinations(range(count), 2)
        if np.linalg.norm(centres[i] - centres[j]) < reaches[i] + reaches[j]
    ]
    return Drop(bodies, joints, may_start_overlapped)
