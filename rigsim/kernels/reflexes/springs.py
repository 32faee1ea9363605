"""Setting up the constraint that helps a root in this frame."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import ASSIST_KIND
from rigsim.kernels.dynamics.scalar_rotations import Quat4d, inverse, put_quat, quat4d, times
from rigsim.kernels.dynamics.scalar_vectors import Vec3d, along, put, row_of, scaled, sub, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.shaping import UP, flat, mixed


@scalar_kernel
def help_root(w: Arrays, number: int, share: float, attitude: Quat4d, spin: Vec3d) -> Any:
    """Give the root a share of its caps, and an attitude to turn to. The caller fills in the rest of the record."""
    playback, figure = w.playbacks[number], w.figures[number]
    springs = w.springs[playback.cluster]
    springs.kind, springs.body, springs.character = w.behaviours[ASSIST_KIND], playback.root, number
    springs.max_force, springs.max_torque = figure.max_force * share, figure.max_torque * share
    put_quat(springs.rotation, times(attitude, inverse(quat4d(w.body_figures[playback.root].to_attitude))))
    put(springs.spin, spin)
    return springs


@scalar_kernel
def help_up(w: Arrays, number: int, share: float, attitude: Quat4d, spin: Vec3d, lift: float, centring: float) -> None:
    """Turn the root, lift it by a force, and give a share of the pull that brings the centre of mass over the feet."""
    senses, k, springs = w.senses[0], w.tunings[number], help_root(w, number, share, attitude, spin)
    feet = mixed(row_of(senses.soles, 0), row_of(senses.soles, 1), 0.5)
    pull = along(scaled(sub(feet, vec3d(senses.centre)), k.centring), vec3d(senses.velocity), -k.centring_damping)
    put(springs.to_go, scaled(along(scaled(flat(pull), centring), UP, lift), 1.0 / k.lift_stiffness))
    put(springs.velocity, vec3d(w.bodies[springs.body].velocity))
    springs.stiffness, springs.damping = k.lift_stiffness, 0.0
    springs.turn_stiffness, springs.turn_damping = k.rise_stiffness, k.rise_damping
