"""MuJoCo, with one MjData for each ragdoll, so they cannot meet.

Its ball joint bounds only the whole angle of rotation, so the limits are not the workload's, and its limit
error is not comparable. The stiff limits and the added armature are what it needs to stay stable at 480 Hz.
"""

import mujoco
import numpy as np
import quaternions as Q
from scene import DT, FRICTION, GRAVITY, HINGE

STEPS = 8


def wxyz(quaternion):
    return np.roll(quaternion, 1)


class Mujoco:
    def __init__(self, scene):
        spec = mujoco.MjSpec()
        spec.compiler.degree, spec.option.timestep, spec.option.gravity = False, DT / STEPS, (0, 0, -GRAVITY)
        spec.default.geom.friction[0], spec.default.geom.solref = FRICTION, (2 * DT / STEPS, 1)
        spec.default.joint.solref_limit = (2 * DT / STEPS, 1)
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
        bodies = {0: spec.worldbody.add_body(name="0")}
        bodies[0].add_freejoint()
        joints = list(scene.joint_rows())
        for parent, child, kind, on_parent, parent_frame, on_child, child_frame, cone, low, high in joints:
            turn = Q.mul(parent_frame, Q.conj(child_frame))
            bodies[child] = bodies[parent].add_body(
                name=str(child), pos=on_parent - Q.rot(turn, on_child), quat=wxyz(turn)
            )
            shape = {"type": mujoco.mjtJoint.mjJNT_BALL, "range": (0, max(cone, high))}
            if kind == HINGE:
                shape = {
                    "type": mujoco.mjtJoint.mjJNT_HINGE,
                    "range": (low, high),
                    "axis": Q.rot(child_frame, (0, 0, 1)),
                }
            bodies[child].add_joint(name=str(child), pos=on_child, limited=True, armature=0.01, **shape)
        for index, (half, radius, density) in enumerate(scene.shapes):
            ends = (0, -half, 0, 0, half, 0)
            bodies[index].add_geom(
                type=mujoco.mjtGeom.mjGEOM_CAPSULE, fromto=ends, size=(radius, 0, 0), density=density
            )
        for a, b in scene.exclude:
            spec.add_exclude(bodyname1=str(a), bodyname2=str(b))
        self.model = spec.compile()
        self.rows = [self.model.body(str(index)).id for index in range(scene.n)]
        self.ragdolls = [self._start(state, joints) for state in scene.state]

    def _start(self, state, joints):
        data, root = mujoco.MjData(self.model), state[0]
        data.qpos[:7] = *root[:3], *wxyz(root[3:7])
        data.qvel[:6] = *root[7:10], *Q.rot(Q.conj(root[3:7]), root[10:])
        for parent, child, kind, _, parent_frame, _, child_frame, *_ in joints:
            if kind != HINGE:
                centred = Q.mul(state[parent, 3:7], Q.mul(parent_frame, Q.conj(child_frame)))
                data.joint(str(child)).qpos = wxyz(Q.mul(Q.conj(centred), state[child, 3:7]))
        return data

    def step(self):
        for data in self.ragdolls:
            mujoco.mj_step(self.model, data, STEPS)

    def read(self):
        """Poses only: the velocities are left at zero."""
        poses = [np.c_[data.xpos, np.roll(data.xquat, -1, axis=1)][self.rows] for data in self.ragdolls]
        return np.pad(np.concatenate(poses), ((0, 0), (0, 3)))
