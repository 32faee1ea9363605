"""The pelvis, spine and arms of a character that balances. What they do is added to its pose or clip."""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import ELBOW, SHOULDER, SPINE
from rigsim.kernels.dynamics.scalar_rotations import (
    Quat4d,
    heading_of,
    inverse,
    put_quat,
    quat4d,
    times,
    turned,
    unrotate,
)
from rigsim.kernels.dynamics.scalar_vectors import Vec3d, length_of, row_of, scaled, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.limbs import add_bend, flinch
from rigsim.kernels.reflexes.shaping import LEFT, capped, clamped, eased, outward
from rigsim.kernels.reflexes.stepping import helped

_MOST_LEAN = 0.2
"""rad: for the floor's sake, forwards or sideways."""


@scalar_kernel
def _raise_arms(w: Arrays, number: int, error: Vec3d) -> None:
    arms, k, alert = w.figures[number].arms, w.tunings[number], eased(w.reactions[number].alertness)
    for side in range(2 if w.figures[number].has_arms and alert > 0.0 else 0):
        forward = k.arms_forward + k.arms_x * error[0]
        add_bend(w, arms[side, SHOULDER], scaled((outward(side) * k.arms_out, -forward, 0.0), alert))
        elbow = w.drives[arms[side, ELBOW]].rotation
        put_quat(elbow, turned(quat4d(elbow), scaled(LEFT, k.elbows * alert)))


@scalar_kernel
def carry_trunk(w: Arrays, number: int) -> Quat4d:
    """Aim the upper body, and return the attitude that the pelvis should have.

    Both bend with what the feet cannot catch. On a slope the pelvis leans to the hill and lifts the upper hip, which
    spares that side's ankle a bend that it cannot make.
    """
    figure, playback, senses, k = w.figures[number], w.playbacks[number], w.senses[0], w.tunings[number]
    facing, posed = quat4d(senses.facing), quat4d(senses.posed)
    error = scaled(capped(unrotate(facing, vec3d(senses.excess)), 0.4 * k.metre), 1.0 - helped(w, number))
    slope_x, slope_y, _ = unrotate(facing, row_of(senses.normals, 0))
    lean, hike = clamped(-k.slope_lean * slope_x, 0.0, _MOST_LEAN), clamped(-k.hike * slope_y, -_MOST_LEAN, _MOST_LEAN)
    bend = scaled((-k.bend_y * error[1] - hike / 3.0, 0.0, 0.0), 3.0 / max(figure.spine_joints, 1))
    for joint in range(playback.first_joint, playback.last_joint if length_of(bend) > 0.0 else 0):
        if w.joint_figures[joint].part == SPINE:
            add_bend(w, joint, bend)
    _raise_arms(w, number, error)
    flinch(w, number, k.standing_flinch)
    tilt = (hike - k.lean_y * error[1], lean + k.lean_x * error[0] + k.stoop * w.reactions[number].alertness, 0.0)
    return times(facing, turned(times(inverse(heading_of(posed)), posed), tilt))
