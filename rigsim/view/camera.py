"""Where to look in each frame, and from how far."""

from __future__ import annotations

from itertools import islice, product
from math import atan, cos, radians, sin, tan
from typing import NamedTuple

import numpy as np

from rigsim.maths.arrays import Array
from rigsim.view.frame_history import Frame, FrameHistory
from rigsim.view.joint_gizmos import link_points
from rigsim.view.sight import is_hidden
from rigsim.view.transforms import Frames, Z, about

FIELD_OF_VIEW = radians(36)
_WIDEST, _MARGIN = radians(110), 1.05
_SAMPLES, _SMOOTHING = 10, 0.3  # a second; seconds
_FROM, _FROM_FLAT = np.array([0.62, -0.72, 0.31]), np.array([0.0, -0.99, 0.12])
_TURNS, _RAISED = (0, 45, -45, 90, -90, 135, -135, 180), (radians(40), radians(65))
"""Other places to look from, if a level is in the way: degrees round from the usual one, and angles above the level."""
_SIGHTINGS, _MOST_HIDDEN = 24, 0.25
_LEAST_RADIUS, _LEAST_IN_LEVEL = 0.2, 1.5  # m


def _level_bounds(state: Frame) -> Array:
    """Return the corners of a box round the meshes and height fields, of which there must be one."""
    looks = state.contents.looks[state.contents.looks["is_level"]]
    at = state.bodies[looks["body"]].moved(looks["centre"]).turned(looks["rotation"])
    corners = np.concatenate([at.moved(looks["half"] * signs).position for signs in product((-1, 1), repeat=3)])
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _actors(state: Frame) -> Array:
    """Return which bodies are worth following. A level is only their stage, even if it moves."""
    actors: Array = ~state.contents.static & ~state.contents.is_level
    return actors


def _bounds(state: Frame) -> Array:
    """Return the corners of a box round what moves, and round whatever it hangs from."""
    contents, positions = state.contents, state.bodies.position
    if not (rows := _actors(state)).any():
        if contents.is_level.any():
            return _level_bounds(state)
        rows = np.arange(len(positions)) >= min(1, len(positions) - 1)
    reach = contents.radii[rows, None]
    points = [positions[rows] - reach, positions[rows] + reach]
    held = [
        scene_joint
        for scene_joint in contents.scene_joints
        if scene_joint.definition.TYPE in ("distance", "spring", "pulley")
    ]
    points += [link_points(state, scene_joint) for scene_joint in held if contents.ends["kind"][scene_joint.row] >= 0]
    every = np.concatenate(points)
    return np.array([every.min(axis=0), every.max(axis=0)])


def _clearest(history: FrameHistory, targets: Array, eye: Array) -> tuple[Array, bool]:
    """Return the place from which levels hide least of the action, and whether they still hide too much."""
    sightings = []
    for number, index in enumerate(np.linspace(0, len(targets) - 1, _SIGHTINGS).astype(int)):
        state = history.frames[index]
        if len(places := state.bodies.position[_actors(state)]) and state.contents.is_level.any():
            sightings.append((state, places[number * len(places) // _SIGHTINGS], targets[index]))
    eyes = [eye]
    if not history.flat:
        distance, level = np.linalg.norm(eye), eye * (1, 1, 0) / np.linalg.norm(eye[:2])
        raised = [eye, *(distance * (cos(angle) * level + sin(angle) * Z) for angle in _RAISED)]
        turns = Frames(np.zeros((len(_TURNS), 3)), about(Z, np.radians(_TURNS)))
        eyes = [turned for each in raised for turned in turns.direction(each)]
    best, fewest = eye, len(sightings) + 1
    for each in eyes:
        hidden = (state for state, place, target in sightings if is_hidden(state, place, target + each))
        if (count := len(list(islice(hidden, fewest)))) < fewest:
            best, fewest = each, count
    is_blocked = fewest > _MOST_HIDDEN * len(sightings)
    return eye if is_blocked else best, is_blocked


def _breadth(bounds: Array, eye: Array) -> float:
    """Return how far to the side of the line of sight some boxes reach, for each metre of depth."""
    corners = bounds[:, list(product((0, 1), repeat=3)), (0, 1, 2)] - eye
    ahead, side = -eye / np.linalg.norm(eye), np.cross(Z, eye) / np.linalg.norm(eye[:2])
    slopes = abs(corners @ side) / np.maximum(corners @ ahead, 1e-6)
    return min(_MARGIN * float(slopes.max()), 1.25 * tan(FIELD_OF_VIEW / 2))  # What flies apart may leave.


class Framing(NamedTuple):
    targets: Array
    """(frames, 3): a smooth path. It stands still if everything fits in one view."""
    eye: Array
    """From the target."""
    first: int
    is_blocked: bool
    """Whether levels hide the action from every side."""
    reach: float
    """How far from a target a level can be."""
    breadth: float
    """The tangent of half the angle across the view that the action takes."""

    def field_of_view(self, aspect: float) -> float:
        """Return the angle from top to bottom. It is wider than usual where the view is too narrow for the action."""
        return min(max(FIELD_OF_VIEW, 2 * atan(self.breadth / aspect)), _WIDEST)

    def target(self, frame: int) -> Array:
        target: Array = self.targets[min(max(frame - self.first, 0), len(self.targets) - 1)]
        return target

    @classmethod
    def of(cls, history: FrameHistory) -> Framing:
        stride = max(1, round(history.rate / _SAMPLES))
        sampled = np.arange(0, len(history.frames), stride)
        bounds = np.array([_bounds(history.frames[index]) for index in sampled])
        low, high = bounds[:, 0], bounds[:, 1]
        radii = np.linalg.norm(high - low, axis=1) / 2
        least, reach, states = _LEAST_RADIUS, 0.0, (history.frames[0], history.frames[-1])
        if levels := [_level_bounds(state) for state in states if state.contents.is_level.any()]:
            least = float(np.clip(np.linalg.norm(np.ptp(levels[0], axis=0)) / 2, least, _LEAST_IN_LEVEL))
            reach = float(np.linalg.norm(np.ptp(np.concatenate([*levels, low, high]), axis=0)))
        radius = float(np.clip(radii.max(), least, max(least, 2.5 * radii[0])))  # What flies apart shrinks no start.
        whole = float(np.linalg.norm(high.max(axis=0) - low.min(axis=0))) / 2
        centres = (low + high) / 2
        if whole < 1.15 * radius:
            centres[:], radius = (low.min(axis=0) + high.max(axis=0)) / 2, max(whole, radius)
        width = max(1, round(_SMOOTHING * history.rate))
        window, every = np.hanning(2 * width + 1), np.arange(len(history.frames))
        paths = (np.pad(np.interp(every, sampled, path), width, "edge") for path in centres.T)
        targets = np.stack([np.convolve(path, window / window.sum(), "valid") for path in paths], -1)
        eye, is_blocked = (_FROM_FLAT if history.flat else _FROM) * _MARGIN * radius / sin(FIELD_OF_VIEW / 2), False
        if levels:
            eye, is_blocked = _clearest(history, targets, eye)
        return cls(targets, eye, history.first, is_blocked, reach, _breadth(bounds - targets[sampled, None], eye))
