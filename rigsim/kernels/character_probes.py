"""Measuring whole characters: their help, their steps and falls, and whether they stand."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.data import probes as m
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.dynamics.scalar_rotations import quat4d, rotate
from rigsim.kernels.dynamics.scalar_vectors import length_of, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel

_UPRIGHT = 0.7071
"""The cosine of the most that the root of one that stands may be tilted."""


@scalar_kernel
def measure_touches(w: Arrays) -> None:
    """Fill each gauge's `is_touched`: whether something else presses on the body."""
    for gauge in w.gauges:
        gauge.is_touched = 0
    for cluster in w.clusters:
        for place in range(cluster.first_cached, cluster.first_cached + cluster.cached):
            a, b = w.shapes[w.cache[place].shape_a].body, w.shapes[w.cache[place].shape_b].body
            if w.cache[place].total > 0.0 and w.body_topology[a].cluster != w.body_topology[b].cluster:
                w.gauges[a].is_touched = w.gauges[b].is_touched = 1


@scalar_kernel
def _is_standing(w: Arrays, number: int) -> bool:
    playback, is_held = w.playbacks[number], False
    for body in range(w.clusters[playback.cluster].first_body, w.clusters[playback.cluster].last_body):
        if w.gauges[body].is_touched:
            if not w.gauges[body].is_foot:
                return False
            is_held = True
    up = rotate(quat4d(w.bodies[playback.root].rotation), vec3d(w.character_gauges[number].up))
    return is_held and up[2] > _UPRIGHT


@scalar_kernel
def read_characters(w: Arrays, probe: Any) -> tuple[float, int]:
    """Return the most help, the count so far, or whether all stand; and the character that decided it."""
    value, where = 1.0 if probe.kind == m.STANDING else 0.0, -1
    for place in range(probe.first_row, probe.last_row):
        number = w.probed[place]
        if probe.kind == m.STANDING:
            if not _is_standing(w, number):
                return 0.0, number
        elif probe.kind in (m.STEPS, m.FALLS):
            gauge = w.character_gauges[number]
            if gauge.has_stepped if probe.kind == m.STEPS else gauge.has_fallen:
                probe.tally, probe.latest = probe.tally + 1, number
            value, where = float(probe.tally), probe.latest if probe.tally else -1
        else:
            given = w.helps[number]
            size = length_of(vec3d(given.force) if probe.kind == m.HELP_FORCE else vec3d(given.torque))
            if size > value:
                value, where = size, number
    return value, where
