"""Where to look in each frame, and from how far."""

from __future__ import annotations

from math import radians, sin
from typing import NamedTuple

import numpy as np

from rigsim.maths.arrays import Array
from rigsim.view.frame_history import Frame, FrameHistory
from rigsim.view.joint_gizmos import link_points

FIELD_OF_VIEW = radians(36)
_SAMPLES, _SMOOTHING = 10, 0.3  # a second; seconds
_FROM, _FROM_FLAT = np.array([0.62, -0.72, 0.31]), np.array([0.0, -0.99, 0.12])


def _bounds(state: Frame) -> Array:
    """Return the corners of a box round what moves, and round whatever it hangs from."""
    contents, positions = state.contents, state.bodies.position
    rows = ~contents.static if not contents.static.all() else np.arange(len(positions)) >= min(1, len(positions) - 1)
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


class Framing(NamedTuple):
    targets: Array
    """(frames, 3): a smooth path. It stands still if everything fits in one view."""
    eye: Array
    """From the target."""
    first: int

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
        radius = float(
            np.clip(radii.max(), 0.2, max(0.2, 2.5 * radii[0]))
        )  # what flies apart does not shrink the start
        whole = float(np.linalg.norm(high.max(axis=0) - low.min(axis=0))) / 2
        centres = (low + high) / 2
        if whole < 1.15 * radius:
            centres[:], radius = (low.min(axis=0) + high.max(axis=0)) / 2, max(whole, radius)
        width = max(1, round(_SMOOTHING * history.rate))
        window, every = np.hanning(2 * width + 1), np.arange(len(history.frames))
        paths = (np.pad(np.interp(every, sampled, path), width, "edge") for path in centres.T)
        targets = np.stack([np.convolve(path, window / window.sum(), "valid") for path in paths], -1)
        return cls(
            targets, (_FROM_FLAT if history.flat else _FROM) * 1.05 * radius / sin(FIELD_OF_VIEW / 2), history.first
        )
