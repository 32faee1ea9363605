"""The rigs and scenes that every engine is given. X forward, Y left, Z up; metres, kilograms, degrees.

Capsules are solid, centred on the body origin, along local Y. Anchors and joint frames are in rest-pose
rig space, and here a frame's Z is the twist or hinge axis. An instance moves the rig's centre of mass
(`pivot`) to `pos`, turned by `quat`, spinning rigidly at `angvel` rad/s. There is no damping, joint
friction, restitution or sleeping. Jointed and excluded pairs never collide.
"""

import numpy as np
import quaternions as Q

X, Y, Z = np.eye(3)


def body(name, mass, a, b, radius):
    a, b = np.array(a, float), np.array(b, float)
    return {
        "name": name,
        "mass": mass,
        "radius": radius,
        "half_length": np.linalg.norm(b - a) / 2,
        "pos": (a + b) / 2,
        "quat": Q.between(Y, b - a),
    }


def joint(kind, parent, child, anchor, axis, cone=0, twist=(0, 0), centre=None):
    frame = Q.between(Z, axis)
    tilt = Q.IDENTITY if centre is None else Q.between(axis, centre)
    return {
        "type": kind,
        "parent": parent,
        "child": child,
        "anchor": np.array(anchor, float),
        "frame_parent": Q.mul(tilt, frame),
        "frame_child": frame,
        "cone": cone,
        "twist": twist,
    }


def placed(rig, pos, quat):
    """Points sampled along every capsule axis, and their radii."""
    pts = [b["pos"] + Q.rot(b["quat"], Y) * b["half_length"] * np.linspace(-1, 1, 21)[:, None] for b in rig["bodies"]]
    return Q.rot(quat, np.array(pts) - rig["pivot"]) + pos, np.array([b["radius"] for b in rig["bodies"]])


def gaps(a, b):
    d = np.linalg.norm(a[0][:, None, :, None] - b[0][None, :, None], axis=-1).min((2, 3))
    return d - a[1][:, None] - b[1]


def humanoid():
    bodies, joints = [], []

    def add(name, fraction, a, b, radius, kind=None, parent=None, *args, **kw):
        bodies.append(body(name, 75 * fraction, a, b, radius))
        if kind:
            joints.append(joint(kind, parent, name, *args, **kw))

    # Dempster/Winter fractions; trunk (.497), head+neck (.081) and foot (.0145) are subdivided.
    add("pelvis", 0.142, (0, -0.055, 0.98), (0, 0.055, 0.98), 0.10)
    add("spine_1", 0.095, (0, -0.05, 1.11), (0, 0.05, 1.11), 0.09, "ball", "pelvis", (0, 0, 1.05), Z, 20, (-10, 10))
    add("spine_2", 0.096, (0, -0.05, 1.23), (0, 0.05, 1.23), 0.095, "ball", "spine_1", (0, 0, 1.17), Z, 20, (-15, 15))
    add("chest", 0.140, (0, -0.045, 1.37), (0, 0.045, 1.37), 0.105, "ball", "spine_2", (0, 0, 1.30), Z, 15, (-15, 15))
    add("neck_1", 0.008, (0, 0, 1.49), (0, 0, 1.52), 0.045, "ball", "chest", (0, 0, 1.48), Z, 20, (-20, 20))
    add("neck_2", 0.008, (0, 0, 1.55), (0, 0, 1.58), 0.045, "ball", "neck_1", (0, 0, 1.535), Z, 20, (-20, 20))
    add("head", 0.065, (0, 0, 1.675), (0, 0, 1.705), 0.095, "ball", "neck_2", (0, 0, 1.595), Z, 25, (-30, 30))
    for side, s in (("_l", 1), ("_r", -1)):
        shoulder, arm, y = np.array([0, s * 0.21, 1.45]), Q.unit([0, s * 0.12, -1]), s * 0.09

        def at(t, shoulder=shoulder, arm=arm):
            return shoulder + t * arm

        add(
            "clavicle" + side,
            0.012,
            (0, s * 0.06, 1.45),
            (0, s * 0.17, 1.45),
            0.04,
            "ball",
            "chest",
            (0, s * 0.03, 1.45),
            s * Y,
            15,
            (-10, 10),
        )
        add(
            "upper_arm" + side,
            0.028,
            at(0.04),
            at(0.27),
            0.045,
            "ball",
            "clavicle" + side,
            shoulder,
            arm,
            85,
            (-60, 60),
            centre=(0.4, s * 0.8, -0.6),
        )
        add(
            "forearm" + side,
            0.016,
            at(0.345),
            at(0.545),
            0.037,
            "hinge",
            "upper_arm" + side,
            at(0.31),
            np.cross(arm, X),
            twist=(-2, 140),
        )
        add("hand" + side, 0.006, at(0.61), at(0.73), 0.03, "ball", "forearm" + side, at(0.58), arm, 50, (-60, 60))
        add(
            "thigh" + side,
            0.100,
            (0, y, 0.86),
            (0, y, 0.56),
            0.07,
            "ball",
            "pelvis",
            (0, y, 0.93),
            -Z,
            65,
            (-35, 35),
            centre=(0.7, s * 0.2, -0.8),
        )
        add(
            "shin" + side,
            0.0465,
            (0, y, 0.45),
            (0, y, 0.13),
            0.05,
            "hinge",
            "thigh" + side,
            (0, y, 0.50),
            Y,
            twist=(-2, 140),
        )
        add(
            "foot" + side,
            0.012,
            (-0.03, y, 0.04),
            (0.10, y, 0.04),
            0.04,
            "ball",
            "shin" + side,
            (0, y, 0.08),
            -Z,
            30,
            (-15, 15),
        )
        add(
            "toe" + side,
            0.0025,
            (0.16, y, 0.025),
            (0.19, y, 0.025),
            0.025,
            "hinge",
            "foot" + side,
            (0.14, y, 0.03),
            Y,
            twist=(-50, 30),
        )
    mass = np.array([b["mass"] for b in bodies])
    rig = {
        "bodies": bodies,
        "joints": joints,
        "self_collision": True,
        "pivot": mass @ np.array([b["pos"] for b in bodies]) / mass.sum(),
    }
    rest, names = placed(rig, 0, Q.IDENTITY), [b["name"] for b in bodies]
    linked = {(j["parent"], j["child"]) for j in joints}
    rig["exclude"] = [
        (names[i], names[k])
        for i, k in np.argwhere(np.triu(gaps(rest, rest) < 0, 1))
        if (names[i], names[k]) not in linked
    ]
    assert len(bodies) == 23 and len(joints) == 22 and abs(mass.sum() - 75) < 1e-9
    return rig


def chain():
    bodies = [body(f"link_{i}", 1, (0.2 * i + 0.03, 0, 0), (0.2 * i + 0.17, 0, 0), 0.03) for i in range(20)]
    bodies.append(body("weight", 100, (4.14, 0, 0), (4.16, 0, 0), 0.14))
    names = ["world"] + [b["name"] for b in bodies]
    joints = [joint("free_ball", names[i], names[i + 1], (0.2 * i, 0, 0), X) for i in range(21)]
    return {"bodies": bodies, "joints": joints, "exclude": [], "self_collision": False, "pivot": np.zeros(3)}


def check_pile(rig, pile, half_width):
    """Nothing may start in another ragdoll or a wall. This takes seconds, so only the pile pays for it."""
    shapes = [placed(rig, p["pos"], p["quat"]) for p in pile]
    gap = min(gaps(shapes[i], shapes[k]).min() for i in range(64) for k in range(i + 1, min(64, i + 8)))
    wall_gap = min((half_width - abs(p[..., :2]).max((1, 2)) - r).min() for p, r in shapes)
    assert gap > 0 and wall_gap > 0, (gap, wall_gap)


def hills(x, y):
    """The terrain's height. Its slopes reach 35 degrees, so some ragdolls slide."""
    return 0.3 * np.sin(1.3 * x) * np.cos(1.1 * y) + 0.08 * np.sin(3.1 * x + 2.3 * y)


def terrain_mesh(half_width=70, cell=0.5):
    """Vertices, and triangles that face up: 156,800 at the defaults."""
    line = np.arange(-half_width, half_width + cell / 2, cell)
    x, y = np.meshgrid(line, line, indexing="ij")
    i = np.arange(x.size).reshape(x.shape)
    a, b, c, d = (k.ravel() for k in (i[:-1, :-1], i[1:, :-1], i[1:, 1:], i[:-1, 1:]))
    return np.c_[x.ravel(), y.ravel(), hills(x, y).ravel()], np.r_[np.c_[a, b, c], np.c_[a, c, d]]


def make(seed):
    rig, rng = humanoid(), np.random.default_rng(seed)

    def drop(x, y, quat, spin):  # lowest point 1 m above the ground
        pts, radius = placed(rig, 0, quat)
        return {"pos": (x, y, 1 - (pts[..., 2].min(1) - radius).min()), "quat": quat, "angvel": spin}

    crowd = [
        drop(
            8 * (i % 16) - 60,
            8 * (i // 16) - 60,
            Q.axis_angle(np.append(rng.normal(size=2), 0), rng.uniform(10, 80)),
            2 * Q.unit(rng.normal(size=3)),
        )
        for i in range(256)
    ]
    pile = []
    for i in range(64):  # 16 criss-crossed layers of 4, lying down
        yaw = Q.axis_angle(Z, 90 * (i // 4))
        lying = Q.mul(Q.axis_angle(Z, rng.uniform(-8, 8)), Q.axis_angle(Y, rng.choice([-90, 90]) + rng.uniform(-5, 5)))
        lying = Q.mul(Q.axis_angle(X, rng.uniform(-10, 10)), lying)
        pile.append(
            {
                "pos": Q.rot(yaw, np.array([0, 0.72 * (i % 4 - 1.5), 1 + 0.45 * (i // 4)])),
                "quat": Q.mul(yaw, lying),
                "angvel": (0, 0, 0),
            }
        )
    walls = [
        {"pos": (2 * x, 2 * y, 5), "half": (0.5 if x else 2.5, 0.5 if y else 2.5, 5)}
        for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))
    ]
    return {
        "rigs": {"humanoid": rig, "chain": chain()},
        "scenes": {
            "single": {
                "rig": "humanoid",
                "ground": True,
                "walls": [],
                "instances": [drop(0, 0, Q.axis_angle((1, 2, 0), 35), (0.8, -0.6, 1.7))],
            },
            "crowd": {"rig": "humanoid", "ground": True, "walls": [], "instances": crowd},
            "terrain": {"rig": "humanoid", "ground": False, "terrain": True, "walls": [], "instances": crowd},
            "pile": {"rig": "humanoid", "ground": True, "walls": walls, "pit_half_width": 1.5, "instances": pile},
            "chain": {
                "rig": "chain",
                "ground": False,
                "walls": [],
                "instances": [{"pos": (0, 0, 5), "quat": Q.IDENTITY, "angvel": (0, 0, 0)}],
            },
        },
    }
