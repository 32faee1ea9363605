"""Where each slot's drive pulls as a frame ends, whether its clip or a reflex has the body."""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import IDLE
from rigsim.kernels.dynamics.scalar_rotations import put_quat, quat4d, turned
from rigsim.kernels.dynamics.scalar_vectors import scaled, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel


@scalar_kernel
def find_pulls(w: Arrays, first: int, last: int) -> int:
    """Fill `pulls` for a run of characters. A target that no reflex has changed keeps the bits of its clip's."""
    for number in range(first, last):
        playback, reaction = w.playbacks[number], w.reactions[number]
        reacts = w.figures[number].has and (reaction.phase != IDLE or reaction.clock < reaction.fade)
        for joint in range(playback.first_joint, playback.last_joint):
            pull, own, given = w.pulls[joint], w.drive_targets[joint], w.reflex_targets[joint]
            rotation, spin = quat4d(given.rotation), vec3d(given.spin)
            if reacts and (rotation != quat4d(own.rotation) or spin != vec3d(own.spin)):
                put_quat(pull.aim, turned(rotation, scaled(spin, w.frame_seconds[0])))
            else:
                put_quat(pull.aim, quat4d(w.joint_aims[joint].aim))
            pull.strength = given.strength if reacts else own.strength
    return 0
