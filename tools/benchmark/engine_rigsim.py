"""rigsim, through its files and public API only."""

import json
import tempfile
from pathlib import Path

import numpy as np
import quaternions as Q
import yaml
from scene import BALL, DT, FRAMES, FRICTION, GRAVITY, HINGE

X, Y, Z = np.eye(3)


def body(spec, position, rotation):
    end = [0, spec["half_length"], 0]
    shape = {"type": "capsule", "from": np.negative(end), "to": end, "radius": spec["radius"]}
    return {"position": position, "rotation": rotation, "mass": spec["mass"], "shapes": [shape]}


def joints(scene):
    """The workload turns about a frame's Z; rigsim twists about X and hinges about Y."""
    names = [b["name"] for b in scene.rig["bodies"]] + ["world"]
    out = {}
    for parent, child, kind, on_parent, parent_frame, on_child, child_frame, cone, low, high in scene.joint_rows():
        span = [f"{low!r}rad", f"{high!r}rad"]
        angular = {
            HINGE: {"swing": "limited_hinge", "swing_limit": span, "twist": "locked"},
            BALL: {"swing": "cone", "swing_limit": f"{cone!r}rad", "twist": "limited", "twist_limit": span},
        }.get(kind, {"swing": "free", "twist": "free"})
        turn = Q.between(Y if kind == HINGE else X, Z)
        out[f"to_{names[child]}"] = {
            "body_a": names[child],
            "body_b": names[parent],
            "anchor_a": on_child,
            "anchor_b": on_parent,
            "rotation_a": Q.mul(child_frame, turn),
            "rotation_b": Q.mul(parent_frame, turn),
            "angular": angular,
        }
    return out


def write_ply(path, vertices, triangles):
    faces = np.zeros(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, triangles
    lines = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
    lines += [f"property float {axis}" for axis in "xyz"]
    lines += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header\n"]
    path.write_bytes("\n".join(lines).encode() + vertices.astype("<f4").tobytes() + faces.tobytes())


def write(scene, folder, **settings):
    """Writes the scene, and its rig if it has characters, and returns the scene's path."""

    def dump(name, document):
        plain = json.loads(json.dumps(document, default=lambda array: array.tolist()))
        (folder / name).write_text(yaml.safe_dump(plain, sort_keys=False, default_flow_style=None))
        return folder / name

    rig = scene.rig
    document = dict(
        format="scene/1",
        rate=round(1 / DT),
        frames=FRAMES,
        gravity=[0, 0, -GRAVITY],
        friction=FRICTION,
        ground=scene.ground,
        sleep=False,
        **settings,
    )
    if not scene.self_collision:
        document["bodies"] = {
            b["name"]: body(b, s[:3], s[3:7]) | {"collide": False}
            for b, s in zip(rig["bodies"], scene.state[0], strict=False)
        }
        return dump("scene.yaml", document | {"joints": joints(scene)})
    dump(
        "rig.yaml",
        {
            "format": "rig/1",
            "bodies": {b["name"]: body(b, b["pos"], b["quat"]) for b in rig["bodies"]},
            "joints": joints(scene),
            "no_collide": rig["exclude"],
        },
    )
    document["bodies"] = {
        f"wall_{i}": {"motion": "static", "position": w[:3], "shapes": [{"type": "box", "size": 2 * w[3:]}]}
        for i, w in enumerate(scene.walls)
    }
    if scene.mesh:
        document["bodies"]["terrain"] = {"motion": "static", "shapes": [{"type": "mesh", "file": "terrain.ply"}]}
        write_ply(folder / "terrain.ply", *scene.mesh)
    document["characters"] = {
        f"c{i}": {
            "rig": "rig.yaml",
            "mode": "ragdoll",
            "position": c["pos"] - Q.rot(c["quat"], rig["pivot"]),
            "rotation": c["quat"],
            "angular_velocity": c["angvel"],
        }
        for i, c in enumerate(scene.spec["instances"])
    }
    return dump("scene.yaml", document)


class Rigsim:
    def __init__(self, scene, threads=1, tolerance=None, **settings):
        """`tolerance` is in millimetres, and as many degrees."""
        import rigsim

        if tolerance:
            settings["tolerance"] = {"gap": tolerance / 1000, "angle": f"{tolerance}deg"}
        with tempfile.TemporaryDirectory() as folder:
            self.world = rigsim.World(rigsim.load_scene(write(scene, Path(folder), **settings)), threads=threads)
        prefixes = [f"c{i}." for i in range(scene.count)] if scene.self_collision else [""]
        row = {name: i for i, name in enumerate(self.world.body_names)}
        self.rows = np.array([row[p + b["name"]] for p in prefixes for b in scene.rig["bodies"]])
        self.step = self.world.step

    def read(self):
        world = self.world
        return np.concatenate([world.positions, world.rotations, world.velocities], 1)[self.rows]
