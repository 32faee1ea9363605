"""A picture of a world, made by casting its own rays, so that it shows exactly what collides."""

from __future__ import annotations

import math
import re

import numpy as np
from PIL import Image

from rigsim.maths.arrays import Array
from rigsim.model import WORLD
from rigsim.sweeps.sheet.camera import Camera
from rigsim.sweeps.sheet.tracks import Subject
from rigsim.world import World

_SKY, _GROUND, _LEVEL, _CUT = (240, 243, 247), (226, 228, 230), (178, 190, 206), (104, 112, 126)
_TRUNK, _OTHERS = (236, 160, 70), (128, 178, 134)
_PARTS = {r"left|[._]l$": (70, 135, 210), r"right|[._]r$": (212, 84, 70), "head": (245, 215, 150)}  # by their names
_SUN = np.array([0.3, 0.8, 0.52]) / math.hypot(0.3, 0.8, 0.52)  # along the camera's axes
_DEPTH = 3.0  # spans between the viewer and the subject
_MOST_HIDDEN = 0.3
_EDGE = 14  # a step in colour, out of 255
_SUBPIXELS = np.array([(-0.375, -0.125), (0.125, -0.375), (0.375, 0.125), (-0.125, 0.375)])


class Shader:
    """Draws one world, again and again as it runs."""

    def __init__(self, world: World, subject: Subject, camera: Camera, pixels: int) -> None:
        self._world, self._subject, self._camera, self._pixels = world, subject, camera, pixels
        self._back, self._sun = camera.axes[2], _SUN @ camera.axes
        colours: dict[str | None, tuple[int, int, int]] = {None: _SKY, WORLD: _GROUND}
        for name, body in world.bodies.items():
            colours[name] = _OTHERS if body.mass or "." in name else _LEVEL
        for name in subject.names:
            part = name.split(".", 1)[-1].lower()
            colours[name] = next((colour for pattern, colour in _PARTS.items() if re.search(pattern, part)), _TRUNK)
        self._colours, self._numbers = np.array([*colours.values()], float), {name: n for n, name in enumerate(colours)}

    def picture(self) -> Image.Image:
        """Cast a ray for each pixel, and four more for those on an edge."""
        balls = self._subject.balls()
        aim, cut = self._camera.aim(balls), self._cut(balls)
        places = np.indices((self._pixels, self._pixels)).transpose(2, 1, 0) + 0.5
        colours = self._shade(places.reshape(-1, 2), aim, cut).reshape(self._pixels, self._pixels, 3)
        is_edge = np.zeros(colours.shape[:2], bool)
        for seen, marks in ((colours, is_edge), (colours.swapaxes(0, 1), is_edge.T)):
            steps = abs(np.diff(seen, axis=0)).max(axis=2) > _EDGE
            marks[1:] |= steps
            marks[:-1] |= steps
        if is_edge.any():
            finer = self._shade((places[is_edge][:, None] + _SUBPIXELS).reshape(-1, 2), aim, cut)
            colours[is_edge] = finer.reshape(-1, len(_SUBPIXELS), 3).mean(axis=1)
        return Image.fromarray(colours.clip(0, 255).astype(np.uint8))

    def _cut(self, balls: Array) -> tuple[float, float] | None:
        """If a wall or a roof hides the subject, return the depth and the height beyond which nothing is drawn."""
        span = self._camera.span
        clear = self._world.cast_rays(balls[:, :3], self._back, _DEPTH * span, ignore=self._subject.names).distance
        if np.isfinite(clear).mean() <= _MOST_HIDDEN:
            return None
        return float(self._camera.bounds(balls)[1, 2]), float(balls[:, 2].min()) + 0.05 * span

    def _shade(self, places: Array, aim: Array, cut: tuple[float, float] | None) -> Array:
        """Return the colour at some places in the picture, which are in pixels from its top left."""
        span, axes = self._camera.span, self._camera.axes
        level = (aim + np.pad((places / self._pixels - 0.5) * (span, -span), ((0, 0), (0, 1)))) @ axes
        ahead = np.full(len(level), _DEPTH * span)
        if cut:
            ahead = np.maximum(cut[0] - aim[2], (cut[1] - level[:, 2]) / self._back[2])
        hits = self._world.cast_rays(level + ahead[:, None] * self._back, -self._back)
        numbers = np.fromiter(map(self._numbers.__getitem__, hits.body), int, len(level))
        colours: Array = self._colours[numbers]
        colours[hits.distance == 0] = _CUT
        is_seen = (numbers > 0) & (hits.distance > 0)
        if is_seen.any():
            points, normals = hits.point[is_seen], hits.normal[is_seen]
            shadows = self._world.cast_rays(points + 1e-3 * span * normals, self._sun, span * (0.5 if cut else _DEPTH))
            sunlight = np.maximum(normals @ self._sun, 0) * np.where(np.isinf(shadows.distance), 1, 0.2)
            light = 0.5 + 0.1 * normals[:, 2] + 0.2 * (normals @ self._back) + 0.32 * sunlight
            square = 10 ** round(math.log10(span / 2.5)) / 2  # half a metre, for a person
            is_dark = (np.floor(points[:, :2] / square + 1e-3).sum(axis=1) % 2 == 1) & (normals[:, 2] > 0.5)
            is_floor = (colours[is_seen] == _GROUND).all(axis=1) | (colours[is_seen] == _LEVEL).all(axis=1)
            colours[is_seen] *= (light * np.where(is_dark & is_floor, 0.95, 1))[:, None]
        return colours
