"""The outlines of a joint's limits, from the solver's settings. All lie on the unit sphere."""

from __future__ import annotations

from functools import lru_cache
from math import pi, tau

import numpy as np

from rigsim.maths.arrays import Array
from rigsim.view import meshes
from rigsim.view.meshes import Mesh
from rigsim.view.transforms import X, Y, Z

_RIM = 0.016


def swing_outline(low_y: float, low_z: float, high_y: float, high_z: float, y: float, z: float, hinge: float) -> Array:
    """Return where A's X axis is, in B's frame, across a hinge's range or round the rim of a cone centred on y, z."""
    if hinge:
        turn = meshes.angles(low_y, high_y)
        arc: Array = np.cos(turn) * X - np.sin(turn) * Z
        return arc
    turn = np.linspace(0, tau, 65)[:, None]
    about_y = y + np.cos(turn) * np.where(np.cos(turn) > 0, high_y, -low_y)
    about_z = z + np.sin(turn) * np.where(np.sin(turn) > 0, high_z, -low_z)
    angle = np.hypot(about_y, about_z)
    rim: Array = np.cos(angle) * X + np.sinc(angle / pi) * (about_z * Y - about_y * Z)
    return rim


def twist_outline(low: float, high: float) -> Array:
    """Return where A's Y axis is across the range of twist, in B's frame once that has been swung."""
    turn = meshes.angles(low, high)
    arc: Array = np.cos(turn) * Y + np.sin(turn) * Z
    return arc


def numbers_of(settings: Array) -> tuple[Array, Array]:
    """Return, for each joint, the arguments of `swing_outline` and those of `twist_outline`."""
    low, high = settings["angular_min"], settings["angular_max"]
    swing = np.column_stack([low[:, 1:], high[:, 1:], settings["centre_y"], settings["centre_z"], settings["is_hinge"]])
    return swing, np.column_stack([low[:, 0], high[:, 0]])


@lru_cache(4096)
def surface_and_rim(*numbers: float) -> tuple[Mesh, Mesh]:
    """Return the meshes for either outline's arguments."""
    outline = twist_outline(*numbers) if len(numbers) == 2 else swing_outline(*numbers)
    return meshes.fan(outline), meshes.wire(outline, _RIM)
