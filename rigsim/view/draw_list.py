"""One frame as copies of a few meshes, in layers that can be turned on and off."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rigsim.maths.arrays import Array
from rigsim.view import meshes
from rigsim.view.meshes import Mesh
from rigsim.view.transforms import Frames

BODIES, SCENERY, LEVELS, OTHER_RUN, PICKED = "Bodies", "Scenery", "Levels", "Second run", "Picked slot"
ANCHORS, ANGULAR, LINEAR, LIMITS = "Anchors", "Angular frames", "Linear frames", "Limits"
CENTRES, CONTACTS, GHOST, ROPES = "Centres of mass", "Contacts", "Drive targets", "Ropes and springs"
ASSIST, ACTIVITY = "Assist force", "Activity"
SKIN, COVERED, PROTRUDING = "Skin", "Bodies under a skin", "Bodies through a skin"
"""The last two have the same shapes. A page draws the one before the skin and the other after it."""
OVERLAYS = (ANCHORS, LIMITS, ANGULAR, LINEAR, CENTRES, CONTACTS, GHOST, ROPES, ASSIST, ACTIVITY)


class Look(NamedTuple):
    layer: str
    mesh: Mesh
    opacity: float


class Copies(NamedTuple):
    """One row for each copy of a mesh."""

    positions: Array
    rotations: Array
    scales: Array
    colours: Array

    @classmethod
    def joined(cls, parts: Sequence[Copies]) -> Copies:
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))


def _rows(values: ArrayLike, count: int) -> Array:
    rows = np.empty((count, 3))
    rows[:] = values
    return rows


def groups(keys: Array) -> dict[tuple[float, ...], list[int]]:
    """Return the rows that have each distinct row of keys."""
    found: dict[tuple[float, ...], list[int]] = {}
    for row, key in enumerate(keys.tolist()):
        found.setdefault(tuple(key), []).append(row)
    return found


class DrawList:
    def __init__(self) -> None:
        self._drawn: dict[Look, list[Copies]] = {}
        self.labels: list[tuple[str, Array]] = []
        """Texts, each with its place in the world."""

    def add(self, layer: str, mesh: Mesh, at: Frames, scale: ArrayLike, colour: ArrayLike, opacity: float = 1) -> None:
        """Draw a mesh in each frame. Scales and colours broadcast to (frames, 3)."""
        if count := len(at):
            copies = Copies(at.position, at.rotation, _rows(scale, count), _rows(colour, count))
            self._drawn.setdefault(Look(layer, mesh, opacity), []).append(copies)

    def add_each(
        self,
        layer: str,
        mesh_of: Callable[..., Mesh],
        keys: Array,
        at: Frames,
        scale: ArrayLike,
        colour: ArrayLike,
        opacity: float = 1,
    ) -> None:
        """Draw, in each frame, the mesh for that row of keys."""
        if not (grouped := groups(keys)):
            return
        order = np.fromiter(chain.from_iterable(grouped.values()), int)
        every = (at.position, at.rotation, _rows(scale, len(at)), _rows(colour, len(at)))
        (positions, rotations, scales, colours), stop = (part[order] for part in every), 0
        for key, rows in grouped.items():  # Slices, as each joint's limits can be a group of their own.
            own = slice(stop, stop := stop + len(rows))
            copies = Copies(positions[own], rotations[own], scales[own], colours[own])
            self._drawn.setdefault(Look(layer, mesh_of(*key), opacity), []).append(copies)

    def add_rods(self, layer: str, starts: Array, ends: Array, radius: ArrayLike, colour: ArrayLike) -> None:
        scales = _rows(radius, len(starts))
        scales[:, 0] = np.maximum(np.linalg.norm(ends - starts, axis=1), 1e-4)
        self.add(layer, meshes.rod(), Frames.facing(starts, ends - starts), scales, colour)

    def copies(self) -> dict[Look, Copies]:
        return {look: Copies.joined(parts) for look, parts in self._drawn.items()}
