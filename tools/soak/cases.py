"""The families of scene in the soak. A seed decides a whole case."""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rigs import LAUNCH_SPEED, MASS_RATIO, Drop, any_joint, random_drop, unit
from rigsim import Body, Box, HeightField, Hull, Mesh, Sphere, Spring

WALL = 0.02
"""m: the thickness of a wall."""
FAR = np.inf


class Push(NamedTuple):
    frame: int
    body: str
    force: np.ndarray
    torque: np.ndarray


class Case(NamedTuple):
    keys: dict[str, Any]
    """Of its scene, which also has the ground unless they say otherwise."""
    room: tuple[tuple[float, float], tuple[float, float]] = ((-FAR, FAR), (-FAR, FAR))
    """The ranges of x and y that every centre must stay in."""
    speed: float = 0.0
    """m/s along X, of the frame of reference in which the room stands still and nothing adds energy."""
    pushes: tuple[Push, ...] = ()
    floor: float = 0.0
    """The height that every centre must stay above."""


def _reach(drop: Drop) -> float:
    """Return a distance from the Z axis that holds every shape."""
    return max(max(map(abs, body.position[:2])) for body in drop.bodies.values()) + 0.5


def _slab(size: tuple[float, ...], position: tuple[float, ...], **keys: Any) -> Body:
    return Body(position=position, shapes=[Box(size, friction=0.6)], **{"motion": "static"} | keys)


def drop(random: Generator) -> Case:
    return Case(random_drop(random)._asdict())


def joints(random: Generator) -> Case:
    return Case(random_drop(random, any_joint)._asdict())


def walls(random: Generator) -> Case:
    """A rig thrown about a room with thin walls."""
    rig = random_drop(random, any_joint)
    half = _reach(rig) + random.uniform(0, 2)
    for side, sign in (("low", -1), ("high", 1)):
        rig.bodies[f"x_{side}"] = _slab((WALL, 2 * half + 1, 200), (sign * half, 0, 99))
        rig.bodies[f"y_{side}"] = _slab((2 * half + 1, WALL, 200), (0, sign * half, 99))
    return Case(rig._asdict(), ((-half, half), (-half, half)))


def kinematic(random: Generator) -> Case:
    """A rig on ice, swept up by a thin wall or run over by a low car."""
    rig, speed = random_drop(random), random.uniform(1, LAUNCH_SPEED)
    start, moving = -_reach(rig), {"motion": "kinematic", "velocity": (speed, 0, 0)}
    bodies = {name: b.replace(shapes=[b.shapes[0].replace(friction=0.6)]) for name, b in rig.bodies.items()}
    keys = rig._asdict() | {"bodies": bodies, "friction": 0}
    if random.random() < 0.5:
        bodies["wall"] = _slab((WALL, 400, 400), (start, 0, 199), **moving)
        return Case(keys, ((start, FAR), (-FAR, FAR)), speed)
    bodies["car"] = _slab((4, 400, 1), (start - 2, 0, 0.5 + random.uniform(0.05, 0.3)), **moving)
    return Case(keys, speed=speed)


def forces(random: Generator) -> Case:
    """A rig in such a room, with up to 10 kN and 300 N·m on any body in its first frames.

    Its joints are all stiff, as the energy that a push left in a spring would be counted as gained.
    """
    case = walls(random)
    for name, joint in case.keys["joints"].items():
        stiff = {"softness": None, "max_force": None, "max_torque": None} if joint.softness or joint.max_force else {}
        case.keys["joints"][name] = joint.replace(**stiff, enabled=not isinstance(joint, Spring))
    parts = [name for name, body in case.keys["bodies"].items() if body.motion == "dynamic"]

    def push() -> Push:
        name = parts[random.integers(len(parts))]
        most = min(1e4, 60 * LAUNCH_SPEED * case.keys["bodies"][name].mass)
        force, torque = (unit(random) * most * scale * random.random() for scale in (1, 0.03))
        return Push(int(random.integers(10)), name, force, torque)

    return case._replace(pushes=tuple(push() for _ in range(random.integers(1, 4))))


def stacks(random: Generator) -> Case:
    """Boxes and balls of unequal masses, of which the top one is dropped on the rest."""
    count, height, bodies = random.integers(2, 7), 0.0, {}
    ratio = MASS_RATIO ** min(random.uniform(0, 1.5), 1)
    for number in range(count):
        size = random.uniform((0.2, 0.2, WALL), (1, 1, 0.5))
        shape = Box(size) if random.random() < 0.8 else Sphere((size[2] + 0.1) / 2)
        thickness = size[2] if isinstance(shape, Box) else 2 * shape.radius
        height += random.uniform(0, 5) if number == count - 1 else 0.0
        bodies[f"part{number}"] = Body(
            position=(*random.uniform(-0.05, 0.05, 2), height + thickness / 2),
            rotation={"axis": (0, 0, 1), "angle": random.uniform(0, 3)},
            mass=0.1 * ratio ** (1 if number == count - 1 else random.random()),
            shapes=[shape],
        )
        height += thickness
    return Case({"bodies": bodies})


def _chipped(box: Box, random: Generator) -> Hull:
    """Return a box with its corners cut alike, which keeps its centre and principal axes."""
    cuts = 1 - np.eye(3) * random.uniform(0.1, 0.9, 3)
    return Hull(points=(np.array(list(product((-0.5, 0.5), repeat=3)))[:, None] * cuts * box.size).reshape(-1, 3))


def levels(random: Generator) -> Case:
    """A rig, some of it hulls, thrown about on rough land, between walls that have no thickness."""
    rig, roughness = random_drop(random), random.uniform(0, 0.5)
    for name, body in rig.bodies.items():
        if isinstance(body.shapes[0], Box) and random.random() < 0.5:
            rig.bodies[name] = body.replace(shapes=[_chipped(body.shapes[0], random)])
    half = _reach(rig) + random.uniform(0, 2)
    land = HeightField(heights=-roughness * random.random(random.integers(2, 25, 2)), size=(2 * half + 1, 2 * half + 1))
    corners = [(x * half, y * half, z) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)) for z in (-1, 200)]
    sides = (2 * np.arange(4)[:, None] + [0, 2, 3, 0, 3, 1]).reshape(-1, 3) % 8
    rig.bodies["level"] = Body(motion="static", shapes=[land, Mesh(vertices=corners, triangles=sides)])
    return Case(rig._asdict() | {"ground": False}, ((-half, half), (-half, half)), floor=-roughness)


FAMILIES: dict[str, Callable[[Generator], Case]] = {
    family.__name__: family for family in (drop, joints, walls, kinematic, forces, stacks, levels)
}


def family_of(seed: int) -> str:
    return list(FAMILIES)[seed % len(FAMILIES)]


def case_of(seed: int, family: str | None = None) -> Case:
    return FAMILIES[family or family_of(seed)](np.random.default_rng(seed))
