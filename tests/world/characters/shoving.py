"""One character to shove, and levels to do it in."""

from math import cos, radians, sin

import numpy as np
from builders import block, rotate, turn

import rigsim
from rigsim import Body, Box, Character, Scene, World

ALL = ("balance", "brace", "get_up")
ROUND = range(0, 360, 45)
WALKER = {"root": "assisted", "clip": "walk"}


class Run:
    """One character, and what it has told of."""

    def __init__(self, rig="humanoid", bodies=None, scene=None, **keys):
        hero = Character(rig, **{"mode": "normal"} | keys)
        bodies = bodies or {}
        self.world = World(Scene(ground="slope" not in bodies, bodies=bodies, characters={"a": hero}, **scene or {}))
        self.hero, self.events = self.world.characters["a"], []
        for kind in ("hit", "step", "fall", "get_up", "stand"):
            self.world.on(kind, self.events.append)

    def step(self, frames):
        self.world.step(frames)
        return self

    def shove(self, degrees, impulse, after=30):
        self.step(after).hero.bodies["chest"].apply_impulse(
            impulse * np.array([cos(radians(degrees)), sin(radians(degrees)), 0])
        )
        return self

    def trace(self, frames, read):
        return np.array([read(self.step(1).hero) for _ in range(frames)])

    def told(self, *kinds):
        return [event.type for event in self.events if event.type in kinds]

    def stands(self):
        """Upright and still, on its feet alone."""
        ends = [[end for end in (each.body_a, each.body_b) if end[:2] == "a."] for each in self.world.contacts]
        parts = [own[0] for own in ends if len(own) == 1]
        speeds = [np.linalg.norm(body.velocity) for body in self.hero.bodies.values()]
        is_upright = rotate(self.hero.bodies["chest"].rotation, (0, 0, 1))[2] > 0.95
        is_alone = all(part[2:-2] in ("foot", "toe") for part in parts) and not self.hero.assist_force.any()
        return is_upright and is_alone and max(speeds) < 0.15


def slope(degrees, downhill=0):
    way = turn((-sin(radians(downhill)), cos(radians(downhill)), 0), degrees)
    return {"slope": Body(motion="static", rotation=way, shapes=[Box((60, 60, 2), center=(0, 0, -1))])}


def flight(rise):
    """Six steps along X, from 1 m on: up from the ground, or down to it."""
    edges = 1 + 0.3 * np.arange(6)[:: 1 if rise > 0 else -1] + np.sign(rise) * 5
    return {f"step_{n}": block((10, 4, abs(rise)), (x, 0, abs(rise) * (n + 0.5))) for n, x in enumerate(edges)}


def pelvis(hero):
    return [*hero.bodies["pelvis"].position, *hero.bodies["pelvis"].rotation]


def without(*bodies):
    rig = rigsim.load_rig("humanoid")
    joints = {name: joint for name, joint in rig.joints.items() if joint.body_a not in bodies}
    kept = {name: body for name, body in rig.bodies.items() if name not in bodies}
    return rigsim.Rig(bodies=kept, joints=joints)
