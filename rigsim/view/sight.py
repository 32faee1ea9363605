"""Whether a mesh or a height field stands between two points."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from rigsim.maths.arrays import Array, inverse
from rigsim.view.frame_history import Frame
from rigsim.view.transforms import Frames

_PIECES = 8
"""A line is searched in pieces, as the box round all of it would hold too many triangles."""


def _crosses(start: Array, end: Array, corners: Array) -> bool:
    """A segment crosses a triangle if its ends are on opposite sides, and it passes each edge on the same hand."""
    a, b, c = arms = corners - start
    normals, span = np.cross(b - a, c - a), end - start
    straddles = (normals * a).sum(axis=1) * (normals * (a - span)).sum(axis=1) < 0
    hands = np.cross(arms, np.roll(arms, 1, axis=0)) @ span
    return bool((straddles & ((hands >= 0).all(axis=0) | (hands <= 0).all(axis=0))).any())


def is_hidden(state: Frame, point: Array, eye: Array) -> bool:
    looks = state.contents.looks[state.contents.looks["is_level"]]
    at = state.bodies[looks["body"]].moved(looks["centre"]).turned(looks["rotation"])
    back = Frames(at.position, inverse(at.rotation))
    starts, ends = (back.direction(place - at.position) for place in (point, eye))
    near = ((np.minimum(starts, ends) <= looks["half"]) & (np.maximum(starts, ends) >= -looks["half"])).all(axis=1)
    for shape, start, end in zip(looks["shape"][near], starts[near], ends[near], strict=True):
        surface = shape.surface
        path = np.linspace(start, end, _PIECES + 1) + np.mean(surface.bounds, axis=0)
        for piece in pairwise(path):
            nearby = surface.tree.near(np.minimum(*piece), np.maximum(*piece))
            if any(_crosses(path[0], path[-1], corners) for corners in nearby):
                return True
    return False
