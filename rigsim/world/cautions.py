"""Warnings about a start that the solver will have to put right."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from math import degrees, radians

import numpy as np

from rigsim.errors import RigsimWarning
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.world.simulation import Simulation

_EXCESS, _GAP, _DEPTH = radians(1), 0.001, 0.005
_MOST = 10


def _depths(simulation: Simulation) -> Array:
    """Return how far each dynamic body is inside the ground."""
    w = simulation.arrays
    shapes, depths = w.shapes[1:], np.zeros(len(w.bodies))
    states = w.bodies[shapes["body"]]
    turn = Quat(*states["rotation"].T)
    half_size = Vec3(shapes["half_length"], shapes["half_width"], shapes["half_height"])
    reach = (turn * Quat(*shapes["rotation"].T)).axes().reach(half_size).z + shapes["radius"]
    np.maximum.at(depths, shapes["body"], reach - states["position"][:, 2] - turn.rotate(Vec3(*shapes["centre"].T)).z)
    return depths * (w.masses["inverse_mass"] > 0)


def _worst_first(amounts: Array, least: float) -> list[int]:
    rows = np.flatnonzero(amounts > least)
    return [int(row) for row in rows[np.argsort(-amounts[rows], kind="stable")]]


def _findings(simulation: Simulation) -> Iterator[str]:
    layout = simulation.layout
    reports = simulation.reports(slice(None))[simulation.arrays.joint_ends["kind"] >= 0]
    rows = np.flatnonzero(simulation.arrays.joint_ends["kind"] >= 0)
    for row in _worst_first(reports["excess"], _EXCESS)[:_MOST]:
        amount = degrees(reports["excess"][row])
        yield f"{layout.joint_names[rows[row]]} starts {amount:.1f}deg outside its limits, and will be eased back."
    for row in _worst_first(reports["gap"], _GAP)[:_MOST]:
        amount = 1000 * reports["gap"][row]
        yield f"{layout.joint_names[rows[row]]} starts with its anchors {amount:.1f} mm apart, and will be eased shut."
    if simulation.scene.ground:
        depths = _depths(simulation)
        for row in _worst_first(depths, _DEPTH)[: 3 * _MOST]:
            amount = 1000 * depths[row]
            yield f"{layout.body_names[row]} starts {amount:.0f} mm inside the ground, and will be lifted out."


def warn_about_start(simulation: Simulation) -> None:
    """Warn once, with a line for each of the worst cases."""
    if findings := list(_findings(simulation)):
        warnings.warn("\n".join(findings), RigsimWarning, stacklevel=3)
