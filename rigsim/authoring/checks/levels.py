"""Meshes that look to be on their side, or in centimetres."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.authoring.checks.scale import CENTIMETRE, scaled
from rigsim.maths import arrays as r
from rigsim.maths import tuples as g
from rigsim.maths.triangle_tree import runs
from rigsim.model.bodies.geometry import Surface
from rigsim.model.bodies.shapes import Mesh
from rigsim.model.scene import Scene

_FACING, _SQUARE = 0.7, 0.02  # cosines: within 45° of an axis, and within about 1° of square to it
_TALL_WALL, _TALL_LEVEL = 8.0, 50.0  # m


class _Survey(NamedTuple):
    """How a surface's area is shared out."""

    facing: list[float]
    """The shares that roughly face along X, along Y and along Z, either way."""
    walls: float
    """The share that is vertical."""
    low_wall: float
    """The height that a quarter of the vertical triangles are under."""
    built: float
    """The share of the triangles, by count, that are vertical or level. A landscape has few."""


def _survey(surface: Surface) -> _Survey:
    facing, total, walls, built, heights = np.zeros(3), 0.0, 0.0, 0, []
    for a, b, c in runs(surface.vertices.values, surface.triangles.values):
        normals = abs(r.cross(b - a, c - a))
        areas = r.length(normals)
        is_wall, is_level = normals[:, 2] < _SQUARE * areas[:, 0], normals[:, :2].sum(axis=1) < 1e-4 * areas[:, 0]
        facing += (areas * (normals > _FACING * areas)).sum(axis=0)
        total, walls = total + areas.sum(), walls + areas[is_wall].sum()
        built += int((is_wall | is_level).sum())
        heights.append(np.ptp([a[is_wall, 2], b[is_wall, 2], c[is_wall, 2]], axis=0))
    low_wall = float(np.percentile(np.concatenate(heights), 25)) if walls else 0.0
    return _Survey((facing / total).tolist(), walls / total, low_wall, built / len(surface.triangles))


def _is_on_its_side(mesh: Mesh, survey: _Survey, has_floor: bool) -> bool:
    """Say whether the other `up` would suit it better. That one now lies along Y."""
    (low, high), (x, y, z) = mesh.surface.bounds, survey.facing
    length, width, height = g.sub(high, low)
    is_broad = y > 1.5 * max(x, z) and width < 0.7 * min(length, height) and height > 4
    if survey.walls < 0.5:  # a landscape, which would be an overhanging cliff
        return is_broad
    if y > 0.9:  # a floor or a wall, which only the rest of the scene can tell apart
        return is_broad and not has_floor
    # What is built usually stands on its origin. Tall, narrow stairs are broad too, but they start or end at z = 0.
    stands_on_y = abs(high[1] if mesh.up == "y" else low[1]) < 0.06 * width
    straddles_z = min(-low[2], high[2]) > (0.05 if is_broad else 0.45) * height
    return y > 1.1 * z and stands_on_y and straddles_z


def check_levels(scene: Scene, location: Location) -> Iterator[Finding]:
    fixed = {name: body for name, body in scene.bodies.items() if body.motion != "dynamic"}
    has_floor = scene.ground or sum(len(body.shapes) for body in fixed.values()) > 1
    for name, body in fixed.items():
        # A body that is tipped over, or a world that is, was meant so. In 2D, nothing tells by what faces along Y.
        is_upright = -g.dot(g.rotate(body.rotation, g.Z), scene.gravity) > _FACING * g.norm(scene.gravity)
        for index, mesh in enumerate(body.shapes):
            if not isinstance(mesh, Mesh):
                continue
            surface, place = mesh.surface, location.at("bodies", name, "shapes", index)
            survey = surface.vertices.derived((_Survey, surface.triangles.digest), partial(_survey, surface))
            height = surface.bounds[1][2] - surface.bounds[0][2]
            if is_upright and scene.dimension == "3d" and _is_on_its_side(mesh, survey, has_floor):
                other, (_, sideways, upwards) = "z" if mesh.up == "y" else "y", (100 * f for f in survey.facing)
                message = f"this level looks to be on its side: {sideways:.0f}% of it faces along Y, "
                message += f"and {upwards:.0f}% up or down. Is its {other.upper()} axis up?"
                yield place.finding("on-its-side", message, sideways, "%", other, place.at("up"))
            if height > _TALL_LEVEL and survey.low_wall > _TALL_WALL and survey.walls > 0.15 and survey.built > 0.25:
                message = f"this level is {height:,.0f} m high, and even its lower walls and steps are "
                message += f"{survey.low_wall:,.0f} m. Are these centimetres?"
                yield place.finding("centimetres", message, height, "m", scaled(mesh, CENTIMETRE), place.at("scale"))
