"""Turns a scene of the workload into flat arrays that every driver builds from."""

import numpy as np
import quaternions as Q
import workload

DT, FRAMES, GRAVITY, FRICTION = 1 / 60, 300, 9.81, 0.6
BALL, HINGE, FREE_BALL = range(3)
GROUND_BOX = [0, 0, -1, 80, 80, 1]  # for engines with no plane shape


def col(rows, key):
    return np.array([row[key] for row in rows], float)


class Scene:
    """One rig (n bodies) instanced `count` times. Body -1 is the world.

    shapes (n, 3): half length, radius, density.      state (count, n, 13): pos, quat, linvel, angvel.
    joints (j, 20): a, b, type, anchor_a, frame_a, anchor_b, frame_b, cone, lo, hi (body-local, radians).
    """

    def __init__(self, name, seed=1):
        work = workload.make(seed)
        spec = work["scenes"][name]
        rig = self.rig = work["rigs"][spec["rig"]]
        instances = spec["instances"]
        if name == "pile":
            workload.check_pile(rig, instances, spec["pit_half_width"])
        self.name, self.spec, self.ground, self.self_collision = name, spec, spec["ground"], rig["self_collision"]
        self.mesh = workload.terrain_mesh() if spec.get("terrain") else None
        self.count, self.n = len(instances), len(rig["bodies"])
        pos, quat, half, radius, self.mass = (
            col(rig["bodies"], k) for k in ("pos", "quat", "half_length", "radius", "mass")
        )
        self.shapes = np.c_[half, radius, self.mass / (np.pi * radius**2 * (2 * half + 4 / 3 * radius))]
        self.walls = np.array([[*w["pos"], *w["half"]] for w in spec["walls"]], float).reshape(-1, 6)
        index = {b["name"]: i for i, b in enumerate(rig["bodies"])} | {"world": -1}
        self.exclude = np.array([[index[a], index[b]] for a, b in rig["exclude"]], int).reshape(-1, 2)
        ip, iq, iw = (col(instances, k)[:, None] for k in ("pos", "quat", "angvel"))
        arm = Q.rot(iq, pos - rig["pivot"])
        self.state = np.concatenate([ip + arm, Q.mul(iq, quat), np.cross(iw, arm), iw + 0 * arm], -1)

        def local(i, anchor, frame):
            if i < 0:
                return [*(ip[0, 0] + Q.rot(iq[0, 0], np.subtract(anchor, rig["pivot"]))), *Q.mul(iq[0, 0], frame)]
            return [*Q.rot(Q.conj(quat[i]), anchor - pos[i]), *Q.mul(Q.conj(quat[i]), frame)]

        self.joints = np.array(
            [
                [
                    index[j["parent"]],
                    index[j["child"]],
                    ("ball", "hinge", "free_ball").index(j["type"]),
                    *local(index[j["parent"]], j["anchor"], j["frame_parent"]),
                    *local(index[j["child"]], j["anchor"], j["frame_child"]),
                    *np.radians([j["cone"], *j["twist"]]),
                ]
                for j in rig["joints"]
            ]
        )

    def joint_rows(self):
        for r in self.joints.tolist():
            yield int(r[0]), int(r[1]), int(r[2]), r[3:6], r[6:10], r[10:13], r[13:17], *r[17:]
