"""Moving a prop with the part of a character that it is welded to."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.lanes.vectors import ZERO, Quat, Vec3
from rigsim.maths.arrays import Array
from rigsim.maths.pose import Pose
from rigsim.world.packing.templates import body_states, mass_pose


def carried(states: Array, before: Pose, after: Pose) -> Array:
    """Return some bodies, at rest, moved as one with a frame that went from one pose to another."""
    poses = [mass_pose(state) for state in states.view(np.recarray)]
    positions = [after.point_outward(before.point_inward(pose.position)) for pose in poses]
    rotations = [after.frame_outward(before.frame_inward(pose.rotation)) for pose in poses]
    return body_states(Vec3(*np.transpose(positions)), Quat(*np.transpose(rotations)), ZERO, ZERO)
