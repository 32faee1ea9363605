"""Following a sweep's subject through each run, to learn which moments to draw and where to look."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from rigsim.errors import SimulationError
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model.bodies.overlap import solid
from rigsim.sweeps.plan import Plan
from rigsim.world import World

_SAMPLES = 200
_SHARE_OF_MOTION = 0.97  # What is left is twitching, which is not worth a picture.
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


def character_of(plan: Plan) -> str | None:
    """Return the first character that a path changes or directs, or else the one with the most bodies."""
    characters = plan.base.characters
    for section, key in (target[:2] for targets in plan.template.targets for target in targets if target[1:]):
        if section == "timeline" and isinstance(key, int):
            cue = plan.base.timeline[key]
            key = cue.character or (cue.body or "").partition(".")[0]
        if section in ("characters", "timeline") and key in characters:
            return str(key)
    return max(characters, key=lambda name: len(characters[name].rig.bodies), default=None)


class Subject:
    """What the camera follows in one world: a character, or in a scene without one, the bodies that can move."""

    def __init__(self, world: World, character: str | None) -> None:
        if character and character in world.characters:
            bodies = list(world.characters[character].bodies.values())
        else:
            everything = list(world.bodies.values())
            bodies = [body for body in everything if body.definition.motion != "static"] or everything
        self.names = [body.name for body in bodies]
        rows, points, radii = [], [], []
        for body, row in zip(bodies, map(world.body_names.index, self.names), strict=True):
            for box in map(solid, body.definition.shapes):
                corners = np.unique(box.center + r.rotate(box.rotation, _CORNERS * box.half_size), axis=0)
                rows += [row] * len(corners)
                points += list(corners)
                radii += [box.radius] * len(corners)
        self._world, self._rows, self._points, self._radii = world, rows, np.array(points), np.array(radii)

    def balls(self) -> Array:
        """(balls, 4): the centres and radii of some balls whose hull holds the subject."""
        if not self._rows:
            return np.array([[0.0, 0.0, 0.0, 0.5]])
        centres = self._world.positions[self._rows] + r.rotate(self._world.rotations[self._rows], self._points)
        return np.column_stack([centres, self._radii])


@dataclass(frozen=True)
class Track:
    """Where one run's subject was, at some times."""

    seconds: Array
    balls: Array
    """(times, balls, 4)"""

    @classmethod
    def of(cls, world: World, character: str | None) -> Track:
        """Run a world to its end, or until it blows up."""
        subject, seconds, balls = Subject(world, character), [], []
        with contextlib.suppress(SimulationError):
            for frame in np.unique(np.linspace(0, world.scene.frames, _SAMPLES + 1).round()):
                world.step(int(frame) - world.frame)
                seconds.append(world.time)
                balls.append(subject.balls())
        return cls(np.array(seconds), np.array(balls))

    def at(self, seconds: float) -> Array:
        balls: Array = self.balls[np.argmin(abs(self.seconds - seconds))]
        return balls

    def end_of_motion(self) -> float:
        steps = np.linalg.norm(np.diff(self.balls, axis=0, prepend=self.balls[:1]), axis=2)
        travelled = np.cumsum(steps.mean(axis=1))
        return float(self.seconds[np.searchsorted(travelled, _SHARE_OF_MOTION * travelled[-1])])


def moments(tracks: Sequence[Track], count: int) -> list[float]:
    """Return times that are evenly spaced while most runs still move, and then the end."""
    end = max(float(track.seconds[-1]) for track in tracks)
    still = float(np.quantile([track.end_of_motion() for track in tracks], 0.75)) or end
    return [*np.linspace(0, min(still, end * (count - 2) / (count - 1)), count - 1).tolist(), end]
