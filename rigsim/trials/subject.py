"""A rig under trial, and the scales that it sets for heights, times and bounds."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil, sqrt
from typing import Any, NamedTuple

from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import DEGREE, Quaternion, Vector
from rigsim.model import Character, Cue, Expectation, Rig, Scene, Tolerance, mass_frame
from rigsim.model.bodies.reach import reaches
from rigsim.model.characters.overrides import angular_in

NAME = "rig"
"""Of the character in each scene."""
RATE, _GRAVITY, _HUMAN = 60, 9.81, 1.8


class Trial(NamedTuple):
    name: str
    scene: Scene | None
    """None if it cannot apply."""
    note: str = ""
    """Why not, or what was left out."""


def tidy(number: float) -> float:
    return float(f"{number:.2g}")


class Subject:
    """A rig, and the scales that it sets."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        frames = {name: mass_frame(body) for name, body in rig.bodies.items() if body.motion == "dynamic"}
        self.masses = {name: frame.mass for name, frame in frames.items()}
        self.centres = {
            name: Pose(rig.bodies[name].position, rig.bodies[name].rotation).point_outward(frame.center)
            for name, frame in frames.items()
        }
        self.mass, moment = 0.0, g.ZERO
        for name, mass in self.masses.items():
            self.mass, moment = self.mass + mass, g.add(moment, g.scale(self.centres[name], mass))
        self.centre = g.scale(moment, 1 / (self.mass or 1))
        self.size = max(*(self.reach(axis) + self.reach(g.scale(axis, -1)) for axis in (g.X, g.Y, g.Z)), 0.01)
        self.pace = sqrt(self.size / _HUMAN)
        """How its times and speeds compare with a human's."""
        self.is_fixed = len(frames) < len(rig.bodies)
        wheels = (angular_in(joint, "ragdoll").swing == "hinge" for joint in rig.joints.values())
        self.rolls = not self.is_fixed and (not rig.joints or any(wheels))

    def reach(self, direction: Vector) -> float:
        """Return how far it extends from its origin along a unit vector."""
        surfaces = [reach for body in self.rig.bodies.values() for reach in reaches(body, direction)]
        return max(surfaces or [g.dot(body.position, direction) for body in self.rig.bodies.values()])

    @property
    def trunk(self) -> str:
        """A high, heavy body."""
        depth = self.reach((0.0, 0.0, -1.0))
        return max(self.masses, key=lambda name: self.masses[name] * (self.centres[name][2] + depth))

    def frames(self, seconds: float) -> int:
        return ceil(RATE * seconds * max(self.pace, 1))

    def above(self, height: float, rotation: Quaternion = g.IDENTITY, **keys: Any) -> Character:
        """Return it with its centre over the origin, and its lowest point at a height."""
        x, y, _ = g.rotate(rotation, self.centre)
        depth = self.reach(g.rotate(g.conjugate(rotation), (0.0, 0.0, -1.0)))
        return Character(rig=self.rig, position=(-x, -y, height + depth), rotation=rotation, **keys)

    def length(self, metres: float) -> float:
        """Scale a human's error. In a substep, errors grow with speed; a large rig is allowed them in proportion."""
        return tidy(metres * self.pace * max(self.pace, 1))

    def angle(self, degrees: float) -> float:
        return round(degrees / min(self.pace, 1)) * DEGREE

    def scene(self, **keys: Any) -> Scene:
        """A small rig gets a tolerance in proportion."""
        usual = Tolerance()
        return Scene(tolerance=usual.replace(gap=min(usual.gap, tidy(usual.gap * self.size / _HUMAN))), **keys)

    def on_ground(self, character: Character, frames: int, timeline: list[Cue], expect: list[Expectation]) -> Scene:
        return self.scene(ground=True, frames=frames, characters={NAME: character}, timeline=timeline, expect=expect)

    def joints_hold(self, gap: float, excess: float, **keys: Any) -> Iterator[Expectation]:
        if self.rig.joints:
            yield Expectation(measure="joint_gap", max=self.length(gap), **keys)
            yield Expectation(measure="limit_excess", max=self.angle(excess), **keys)

    def meets_tolerance(self) -> Iterator[Expectation]:
        if self.rig.joints:
            yield Expectation(measure="misses", max=0)

    def gains_no_energy(self) -> Expectation:
        return Expectation(
            measure="energy_gained", max=tidy(0.15 * self.mass * _GRAVITY * self.size / min(self.pace, 1))
        )

    def falling(self, name: str, character: Character, *more: Expectation, **keys: Any) -> Trial:
        """Return a trial in which it hits something, holds together, and comes to rest."""
        expect = [
            *self.joints_hold(0.03, 20),
            *self.meets_tolerance(),
            Expectation(measure="penetration", statistic="p99", max=self.length(0.01)),
            *more,
        ]
        if not self.rolls:
            expect.append(Expectation(measure="settle_time", max=self.frames(8) / RATE))
        scene = self.scene(
            ground=not self.is_fixed, frames=self.frames(10), characters={NAME: character}, expect=expect, **keys
        )
        return Trial(name, scene, "it may roll for ever, so settling is not checked" * self.rolls)
