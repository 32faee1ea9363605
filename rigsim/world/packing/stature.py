"""What floors and walls need to know of a rig's shapes: where they reach, and which of them make up its trunk."""

from __future__ import annotations

from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np

from rigsim.kernels.data.animation import BUMPER
from rigsim.kernels.data.tuning import SHAPELESS_RADIUS
from rigsim.maths import arrays as r
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.maths.memo import memoised
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Vector
from rigsim.model import Body, Hull, MassFrame, Rig, Shape
from rigsim.model.bodies.mass import inward
from rigsim.model.bodies.overlap import Solid, solid
from rigsim.world.packing.templates import Template

_SPACING, _MOST_ALONG = 1.5, 8
"""The balls that fill a shape are at most so many radii apart, unless that takes more than this along an edge."""
_ORIGIN_AT_SOLE = 0.03
"""A rig whose lowest point is within this share of its root's height of its origin stands on that origin."""


class Stature(NamedTuple):
    sole: float
    """The height of the rig's lowest point, in its rest pose."""
    height: float
    """Of the root's centre of mass above that."""
    bumpers: Array


def _corners(shape: Shape) -> list[tuple[float, ...]]:
    """Return the centres and radii of the balls whose hull a shape is."""
    if isinstance(shape, Hull):
        return [(*corner, 0.0) for corner in shape.polytope.vertices.tolist()]
    part = solid(shape)
    ends = ((-half, half) if half else (0.0,) for half in part.half_size)
    return [(*g.add(part.center, g.rotate(part.rotation, (x, y, z))), part.radius) for x, y, z in product(*ends)]


@memoised
def _extremes(body: Body, frame: MassFrame) -> Array:
    balls = np.reshape([ball for shape in body.shapes if body.collide for ball in _corners(shape)], (-1, 4))
    authored = inward(frame)
    balls[:, :3] = r.rotate(authored.rotation, balls[:, :3]) + authored.position
    return balls


def extremes(template: Template, positions: Array, rotations: Array) -> tuple[Array, Array]:
    """Return the centres and radii of balls at the shapes' ends and corners, given each body's mass frame."""
    own = [_extremes(body, frame) for body, frame in zip(template.definitions, template.frames, strict=True)]
    balls, bodies = np.concatenate(own), np.repeat(np.arange(len(own)), [len(each) for each in own])
    return positions[bodies] + r.rotate(rotations[bodies].astype(np.float64), balls[:, :3]), balls[:, 3]


def lowest_of(template: Template, positions: Array, rotations: Array) -> float:
    """Return the height of the lowest point of a shape; or with none, of a body."""
    centres, radii = extremes(template, positions, rotations)
    return float((centres[:, 2] - radii if len(radii) else positions[:, 2]).min())


def _filling(part: Solid) -> list[tuple[Vector, float]]:
    """Return balls that fill a shape."""
    inner = min(part.half_size)
    radius, reaches = part.radius + inner, [half - inner for half in part.half_size]
    counts = [min(ceil(2 * reach / (_SPACING * radius)) + 1, _MOST_ALONG) for reach in reaches]
    rows = ([reach * (2 * k / max(n - 1, 1) - 1) for k in range(n)] for reach, n in zip(reaches, counts, strict=True))
    return [(g.add(part.center, g.rotate(part.rotation, (x, y, z))), radius) for x, y, z in product(*rows)]


def _bumpers(template: Template, rig: Rig) -> Array:
    """Fill the trunk, which is the root and all that lies across the middle, and add a ball where a limb joins."""
    root = template.index[rig.root]
    middle, rows, trunk = template.poses[root].position[1], [], set()
    solids = [[solid(shape) for shape in body.shapes if body.collide] for body in template.definitions]
    for number, (body, frame) in enumerate(zip(template.definitions, template.frames, strict=True)):
        placed = [part.placed(Pose(body.position, body.rotation)) for part in solids[number]]
        if number == root or not placed or any(abs(part.center[1] - middle) < part.reach(g.Y) / 2 for part in placed):
            trunk.add(number)
            rows += [(*ball, number) for part in solids[number] for ball in _filling(part.placed(inward(frame)))]
    for joint in rig.joints.values():
        limb, parent = template.index[joint.body_a], template.index[joint.body_b]
        if parent in trunk and limb not in trunk:
            radius = max(part.radius + min(part.half_size) for part in solids[limb])
            rows.append((inward(template.frames[parent]).point_outward(joint.anchor_b), radius, parent))
    return np.array(rows, BUMPER)


def stature_of(template: Template, rig: Rig) -> Stature:
    sole = lowest_of(template, *map(np.array, zip(*template.poses, strict=True)))
    top = float(template.poses[template.index[rig.root]].position[2])
    sole = sole if abs(sole) > _ORIGIN_AT_SOLE * top else 0.0
    return Stature(sole, max(top - sole, SHAPELESS_RADIUS), _bumpers(template, rig))
