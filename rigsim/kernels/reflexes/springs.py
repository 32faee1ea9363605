"""Setting up the constraint that helps a root in this frame."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import ASSIST_KIND, KNEE
from rigsim.kernels.dynamics.scalar_rotations import Quat4d, inverse, put_quat, quat4d, times
from rigsim.kernels.dynamics.scalar_vectors import Vec3d, along, dot, put, row_of, scaled, sub, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.limbs import place_of
from rigsim.kernels.reflexes.shaping import UP, clamped, eased, flat, mixed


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
def _prop_of(w: Arrays, number: int, side: int) -> Vec3d:
    """Return where a leg bears weight: at its sole, or at its knee if that is down."""
    knee, metre = place_of(w, w.figures[number].legs[side, KNEE]), w.tunings[number].metre
    lifted = eased((knee[2] - w.senses[0].floors[side] - 0.12 * metre) / (0.2 * metre))
    return mixed(flat(knee), row_of(w.senses[0].soles, side), lifted)


@scalar_kernel
def way_to_base(w: Arrays, number: int) -> Vec3d:
    """Return the way from the centre of mass to the nearest point that is well between the legs' props."""
    left, right, centre = _prop_of(w, number, 0), _prop_of(w, number, 1), flat(vec3d(w.senses[0].centre))
    span, margin = sub(right, left), w.tunings[number].base_margin
    share = clamped(dot(sub(centre, left), span) / (dot(span, span) + 1e-12), margin, 1.0 - margin)
    return sub(mixed(left, right, share), centre)


@scalar_kernel
def help_up(w: Arrays, number: int, share: float, attitude: Quat4d, spin: Vec3d, lift: float, centring: float) -> None:
    """Turn the root, lift it by a force, and give a share of the pull that brings the centre of mass over the feet."""
    senses, k, springs = w.senses[0], w.tunings[number], help_root(w, number, share, attitude, spin)
    pull = along(scaled(way_to_base(w, number), k.centring), vec3d(senses.velocity), -k.centring_damping)
    put(springs.to_go, scaled(along(scaled(flat(pull), centring), UP, lift), 1.0 / k.lift_stiffness))
    put(springs.velocity, vec3d(w.bodies[springs.body].velocity))
    springs.stiffness, springs.damping = k.lift_stiffness, 0.0
    springs.turn_stiffness, springs.turn_damping = k.rise_stiffness, k.rise_damping
