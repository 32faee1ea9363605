"""Measuring a frame: each probe reads one number from its joints or bodies, and keeps its statistics.

Nothing here writes the state, so measuring changes no bit of a run.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.character_probes import measure_touches, read_characters
from rigsim.kernels.collision.penetration import measure_depths
from rigsim.kernels.constraints.general_joint.phases import measure_joints
from rigsim.kernels.data import probes as m
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.joints import JointSettings
from rigsim.kernels.data.tables import BodyState
from rigsim.kernels.dynamics.integration import find_authored_frames
from rigsim.kernels.dynamics.scalar_vectors import along, axes_of, dot, into, vec3d
from rigsim.kernels.jit.decorators import lane_kernel, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH, consecutive, lookup
from rigsim.kernels.lanes.trig import rotation_vector
from rigsim.kernels.pulls import find_pulls
from rigsim.kernels.rest import is_at_rest, measure_speeds


@lane_kernel
def _track_batch(w: Arrays, first: int, last: int) -> None:
    rows = consecutive(first, last)
    settings, aim = JointSettings.gather(w.joint_settings, rows), m.Pull.gather(w.pulls, rows).aim
    a, b = (BodyState.gather(w.bodies, lookup(w.joint_ends, end, rows)) for end in ("body_a", "body_b"))
    miss = (b.rotation * settings.rotation_b * aim).inverse() * (a.rotation * settings.rotation_a)
    m.JointMiss(angle=rotation_vector(miss).length()).scatter(w.joint_misses, rows)


@scalar_kernel
def _length(values: Any) -> Any:
    return np.sqrt(dot(vec3d(values), vec3d(values)))


@scalar_kernel
def _accelerate(w: Arrays) -> None:
    for row in range(len(w.bodies)):
        gauge, velocity = w.gauges[row], vec3d(w.bodies[row].velocity)
        change = along(velocity, vec3d(gauge.velocity), -1.0)
        gauge.acceleration = np.sqrt(dot(change, change)) / w.frame_seconds[0]
        gauge.velocity[0], gauge.velocity[1], gauge.velocity[2] = velocity


@scalar_kernel
def _of_joint(w: Arrays, kind: int, row: int) -> Any:
    state, report = w.joint_states[row], w.joint_reports[row]
    if w.joint_ends[row].kind < 0:
        return 0.0
    if kind == m.GAP:
        return np.float64(report.gap)
    if kind == m.EXCESS:
        return np.float64(report.excess)
    if kind == m.TRACKING:
        return np.float64(w.joint_misses[row].angle)
    return (_length(state.linear_total) if kind == m.FORCE else _length(state.angular_total)) / w.frame_seconds[0]


@scalar_kernel
def _of_body(w: Arrays, kind: int, row: int) -> Any:
    if kind == m.SUBSTEPS:
        return np.float64(w.clusters[w.body_topology[row].cluster].substeps)
    if kind == m.DEPTH:
        return w.gauges[row].depth
    if kind == m.ACCELERATION:
        return w.gauges[row].acceleration
    return w.gauges[row].speed


@scalar_kernel
def _worst(w: Arrays, probe: Any) -> tuple[float, int]:
    most, where = 0.0, -1
    for place in range(probe.first_row, probe.last_row):
        row = w.probed[place]
        value = _of_joint(w, probe.kind, row) if probe.kind < m.DEPTH else _of_body(w, probe.kind, row)
        if value > most:
            most, where = value, row
    return most, where


@scalar_kernel
def _broken(w: Arrays, probe: Any) -> tuple[float, int]:
    """Count them, and name the one that broke first."""
    count, where = 0.0, -1
    for place in range(probe.first_row, probe.last_row):
        row = w.probed[place]
        if w.broken_at[row]:
            count += 1.0
            if where < 0 or w.broken_at[row] < w.broken_at[where]:
                where = row
    return count, where


@scalar_kernel
def _misses(w: Arrays, probe: Any) -> tuple[float, int]:
    """Count them, and name the worst."""
    count, where = 0.0, -1
    for place in range(probe.first_row, probe.last_row):
        row = w.probed[place]
        if w.joint_ends[row].kind >= 0 and w.joint_states[row].error > 1.0:
            count += 1.0
            if where < 0 or w.joint_states[row].error > w.joint_states[where].error:
                where = row
    return count, where


@scalar_kernel
def _energy(w: Arrays, probe: Any) -> float:
    """E = Σ m·(v²/2 − g·x) + ω·Iω/2"""
    total = 0.0
    for place in range(probe.first_row, probe.last_row):
        body, gauge = w.bodies[w.probed[place]], w.gauges[w.probed[place]]
        position, velocity = along(vec3d(body.position), vec3d(body.position_rest), 1.0), vec3d(body.velocity)
        gravity = vec3d(w.scene_parameters[w.clusters[w.body_topology[w.probed[place]].cluster].scene_id].gravity)
        x, y, z = into(axes_of(body.rotation), vec3d(body.spin))
        total += gauge.mass * (0.5 * dot(velocity, velocity) - dot(gravity, position))
        total += 0.5 * dot(vec3d(gauge.inertia), (x * x, y * y, z * z))
    return total


@scalar_kernel
def _centre(w: Arrays, probe: Any) -> float:
    total = mass = 0.0
    for place in range(probe.first_row, probe.last_row):
        row = w.probed[place]
        total += w.gauges[row].mass * np.float64(w.bodies[row].position[probe.axis])
        mass += w.gauges[row].mass
    return total / mass


@scalar_kernel
def _read(w: Arrays, probe: Any) -> tuple[float, int]:
    if probe.kind >= m.HELP_FORCE:
        return read_characters(w, probe)
    if probe.kind == m.BROKEN:
        return _broken(w, probe)
    if probe.kind == m.MISSES:
        return _misses(w, probe)
    if probe.kind == m.CENTRE:
        return _centre(w, probe), -1
    if probe.kind == m.ORIGIN:
        row = w.probed[probe.first_row]
        return np.float64(w.authored[row].position[probe.axis]), row
    if probe.kind == m.ENERGY:
        energy = _energy(w, probe)
        probe.lowest_energy = min(probe.lowest_energy, energy)
        return energy - probe.lowest_energy, -1
    return _worst(w, probe)


@scalar_kernel
def _keep(sample: Any, value: float, frame: int, row: int) -> None:
    sample.value, sample.frame, sample.row = value, frame, row


@scalar_kernel
def _probe(w: Arrays, number: int, frame: int) -> None:
    """Frame 0 only gives energy its start. A probe of settling keeps just the frames in which something moves."""
    probe, own = w.probes[number], 3 * number
    value, row = _read(w, probe)
    if frame == 0 or (probe.kind == m.SETTLING and is_at_rest(value)):
        return
    is_first = w.extremes[own + m.LATEST].frame == 0
    if is_first or value > w.extremes[own + m.HIGHEST].value:
        _keep(w.extremes[own + m.HIGHEST], value, frame, row)
    if is_first or value < w.extremes[own + m.LOWEST].value:
        _keep(w.extremes[own + m.LOWEST], value, frame, row)
    _keep(w.extremes[own + m.LATEST], value, frame, row)
    probe.total += value
    if probe.first_sample >= 0:
        _keep(w.samples[probe.first_sample + frame - max(probe.first_frame, 1)], value, frame, row)


@scalar_kernel
def measure_frame(w: Arrays, frame: int, kinds: int) -> int:
    """Let every probe whose window holds this frame read it. `kinds` has a bit for each kind of probe in use."""
    if kinds & (1 << m.GAP | 1 << m.EXCESS):
        measure_joints(w, 0, len(w.joint_ends))
    if kinds & 1 << m.TRACKING:
        find_pulls(w, 0, len(w.playbacks))
        for first in range(0, len(w.joint_ends), WIDTH):
            _track_batch(w, first, len(w.joint_ends) - 1)
    if kinds & 1 << m.STANDING:
        measure_touches(w)
    if kinds & 1 << m.DEPTH:
        measure_depths(w)
    if kinds & 1 << m.ACCELERATION:
        _accelerate(w)
    if kinds & (1 << m.SPEED | 1 << m.SETTLING):
        measure_speeds(w, 0, len(w.bodies))
    if kinds & 1 << m.ORIGIN:
        find_authored_frames(w, 0, len(w.bodies))
    for number in range(len(w.probes)):
        if w.probes[number].first_frame <= frame <= w.probes[number].last_frame:
            _probe(w, number, frame)
    return 0
