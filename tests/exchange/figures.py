"""One person and one walk, written as the BVH and glTF files of many exporters. No code is shared with rigsim."""

import json
import struct
from dataclasses import dataclass
from functools import cache

import numpy as np
from exchange.baked import matrices
from scipy.spatial.transform import Rotation

# The left side of a T-pose of 1.78 m, with X forward and Z up: each segment, its parent and its points, pivot first.
SEGMENTS = {
    "floor": (None, {"floor": (0, 0, 0), "aim": (0.5, 0.1, 0.5)}),
    "hips": ("floor", {"hips": (0, 0, 0.97), "seat": (0, 0.04, 0.96), "waist": (0, 0, 1.07), "tail": (-0.2, 0, 0.9)}),
    "back": ("hips", {"back": (0, 0, 1.17), "ribs": (0, 0, 1.25), "chest": (0, 0, 1.33), "breast": (0.1, 0.08, 1.33)}),
    "top": ("back", {"neck": (0, 0, 1.5), "nape": (0.01, 0, 1.55), "collar": (0, 0.04, 1.45)}),
    "head": ("top", {"head": (0.01, 0, 1.6), "eye": (0.08, 0.03, 1.68), "crown": (0.01, 0, 1.78)}),
    "arm": ("top", {"shoulder": (0, 0.19, 1.44), "biceps": (0, 0.33, 1.44)}),
    "forearm": ("arm", {"elbow": (0, 0.48, 1.44), "ulna": (0, 0.6, 1.44), "wrist": (0, 0.74, 1.44)}),
    "hand": ("forearm", {"palm": (0, 0.83, 1.44), "finger": (0, 0.88, 1.44), "nail": (0, 0.93, 1.44)}),
    "thumb": ("forearm", {"thumb": (0.04, 0.78, 1.44), "thumbnail": (0.08, 0.83, 1.44)}),
    "thigh": ("hips", {"hip": (0, 0.09, 0.92), "lap": (0, 0.09, 0.71)}),
    "shin": ("thigh", {"knee": (0, 0.09, 0.5), "calf": (0, 0.09, 0.3)}),
    "foot": ("shin", {"ankle": (0, 0.09, 0.08), "heel": (-0.05, 0.09, 0), "ball": (0.14, 0.09, 0.02)}),
    "toes": ("foot", {"tip": (0.21, 0.09, 0.02)}),
}
POINTS = {point: (segment, place) for segment, (_, own) in SEGMENTS.items() for point, place in own.items()}
RADII = {"hips": 0.13, "back": 0.13, "head": 0.09, "arm": 0.05, "forearm": 0.04, "thigh": 0.08, "shin": 0.06}

# Chains of bone@point, after the parent that they hang from. A * is the side, and a bare @point is an end site.
STYLES = {
    "cmu": """Left Right; - Hips@hips LowerBack@hips Spine@back Spine1@chest Neck@chest Neck1@neck Head@head @crown;
        Hips *HipJoint@hips *UpLeg@hip *Leg@knee *Foot@ankle *ToeBase@ball @tip; *Hand *Thumb@wrist @thumbnail;
        Spine1 *Shoulder@chest *Arm@shoulder *ForeArm@elbow *Hand@wrist *FingerBase@wrist *HandIndex1@palm @nail""",
    "mixamo": """mixamorig:Left mixamorig:Right; - Hips@hips Spine@waist Spine1@back Spine2@chest Neck@neck Head@head
        HeadTop_End@crown; Hips *UpLeg@hip *Leg@knee *Foot@ankle *ToeBase@ball *Toe_End@tip;
        Spine2 *Shoulder@collar *Arm@shoulder *ForeArm@elbow *Hand@wrist *HandIndex1@palm *HandIndex2@finger;
        *Hand *HandThumb1@thumb *HandThumb2@thumbnail""",
    "biovision": """Left Right; - Hips@hips Chest@waist Neck@neck Head@head @crown;
        Hips *Hip@hip *Knee@knee *Ankle@ankle @ball; Chest *Collar@collar *Shoulder@shoulder *Elbow@elbow *Wrist@wrist
        @nail""",
    "daz": """l r; - hip@hips abdomen@waist chest@ribs neck@neck head@head; head *Eye@eye;
        hip *Buttock@seat *Thigh@hip *Shin@knee *Foot@ankle @tip; *Hand *Thumb1@thumb @thumbnail;
        chest *Collar@collar *Shldr@shoulder *ForeArm@elbow *Hand@wrist *Mid1@palm *Mid2@finger @nail""",
    "genesis": """l r; - hip@hips abdomenLower@waist abdomenUpper@back chestLower@ribs chestUpper@chest neckLower@neck
        neckUpper@nape head@head; head *Eye@eye; hip pelvis@hips; chestLower *Pectoral@breast;
        pelvis *ThighBend@hip *ThighTwist@lap *Shin@knee *Foot@ankle *Metatarsals@ankle *Toe@ball @tip;
        chestUpper *Collar@collar *ShldrBend@shoulder *ShldrTwist@biceps *ForearmBend@elbow *ForearmTwist@ulna
        *Hand@wrist *Mid1@palm @nail""",
    "smpl": """m_avg_L_ m_avg_R_; - m_avg_root@floor Pelvis@hips Spine1@waist Spine2@back Spine3@ribs Neck@neck
        Head@head; Pelvis *Hip@hip *Knee@knee *Ankle@ankle *Foot@ball;
        Spine3 *Collar@collar *Shoulder@shoulder *Elbow@elbow *Wrist@wrist *Hand@palm""",
    "rigify": """.L .R; - spine@hips spine.001@waist spine.002@back spine.003@chest spine.004@neck spine.005@nape
        spine.006@head; spine pelvis*@hips; spine thigh*@hip shin*@knee foot*@ankle toe*@ball; foot* heel.02*@heel;
        spine.003 breast*@breast; spine.003 shoulder*@collar upper_arm*@shoulder forearm*@elbow hand*@wrist""",
    "rigify_deform": """.L .R; - root@floor DEF-spine@hips DEF-spine.001@waist DEF-spine.002@back DEF-spine.003@chest
        DEF-spine.004@neck DEF-spine.005@nape DEF-spine.006@head; root DEF-shoulder*@collar; root DEF-breast*@breast;
        root DEF-thigh*@hip DEF-thigh*.001@lap DEF-shin*@knee DEF-shin*.001@calf DEF-foot*@ankle DEF-toe*@ball;
        root DEF-upper_arm*@shoulder DEF-upper_arm*.001@biceps DEF-forearm*@elbow DEF-forearm*.001@ulna
        DEF-hand*@wrist""",
    "rigify_whole": """.L .R; - root@floor ORG-spine@hips ORG-spine.002@back ORG-spine.003@chest;
        root DEF-spine@hips DEF-spine.001@waist DEF-spine.002@back DEF-spine.003@chest DEF-spine.004@neck
        DEF-spine.006@head; ORG-spine ORG-thigh*@hip ORG-shin*@knee ORG-foot*@ankle ORG-toe*@ball;
        ORG-spine DEF-thigh*@hip DEF-shin*@knee DEF-foot*@ankle DEF-toe*@ball; root thigh_ik_target*@aim;
        ORG-spine.003 ORG-shoulder*@collar ORG-upper_arm*@shoulder ORG-forearm*@elbow ORG-hand*@wrist;
        ORG-shoulder* DEF-shoulder*@collar; ORG-shoulder* DEF-upper_arm*@shoulder DEF-forearm*@elbow DEF-hand*@wrist""",
    "unreal": """_l _r; - root@floor pelvis@hips spine_01@waist spine_02@back spine_03@ribs spine_04@chest neck_01@neck
        head@head; pelvis thigh*@hip calf*@knee foot*@ankle ball*@ball; thigh* thigh_twist_01*@lap;
        calf* calf_twist_01*@calf; spine_04 clavicle*@collar upperarm*@shoulder lowerarm*@elbow hand*@wrist
        index_01*@palm index_02*@finger; hand* thumb_01*@thumb; upperarm* upperarm_twist_01*@biceps;
        lowerarm* lowerarm_twist_01*@ulna; root ik_foot_root@floor; ik_foot_root ik_foot*@ankle;
        root ik_hand_root@floor; ik_hand_root ik_hand*@wrist""",
    "biped": """Bip01_L_ Bip01_R_; - Bip01@hips Pelvis@hips Spine@waist Spine1@ribs Neck@neck Head@head HeadNub@crown;
        Bip01 Footsteps@floor; Spine *Thigh@hip *Calf@knee *Foot@ankle *Toe0@ball *Toe0Nub@tip; Pelvis Tail@tail;
        Neck *Clavicle@collar *UpperArm@shoulder *Forearm@elbow *Hand@wrist *Finger0@palm""",
    "stick": """Left Right; - Hips@hips Spine@waist Head@head @crown; Hips *UpLeg@hip *Leg@knee @ankle;
        Spine *Arm@shoulder *ForeArm@elbow @wrist""",
}
AXES = {  # from X forward and Z up, to the file's
    "y": Rotation.from_matrix([[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
    "y_away": Rotation.from_matrix([[0, -1, 0], [0, 0, 1], [-1, 0, 0]]),
    "z": Rotation.from_matrix([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]),
    "z_ahead": Rotation.identity(),
}


def _turn(axes, *degrees):
    return Rotation.from_euler(axes, np.column_stack(np.broadcast_arrays(*degrees)), degrees=True)


def walking(times, segment, side):
    """Return a segment's turn from its parent, in the axes of the T-pose."""
    swing, lift = side * np.sin(2 * np.pi * times), side * np.cos(2 * np.pi * times)
    turns = {
        "back": ("y", 4 + 0 * swing),
        "arm": ("xy", -side * 72, 20 * swing),
        "forearm": ("z", -side * (35 - 15 * swing)),
        "thigh": ("y", -10 - 22 * swing),
        "shin": ("y", 5 + 50 * np.maximum(lift, 0) ** 2),
        "foot": ("y", 10 * swing),
    }
    return _turn(*turns.get(segment, ("x", 0 * swing)))


@cache
def standing(droop):
    return lambda times, segment, side: _turn("x", np.full(len(times), -side * droop * (segment == "arm")))


def place(point, side, pose, times):
    """Return where a point is and how its segment is turned. The hips go forward at 1 m/s."""
    return _place(point, side, pose, tuple(times))


@cache
def _place(point, side, pose, times):
    times = np.array(times)
    segment, at = POINTS[point]
    parent, own = SEGMENTS[segment]
    pivot = next(iter(own))
    away = np.multiply(at, (1, side, 1))
    if parent is None:
        return np.tile(away, (len(times), 1)), Rotation.identity(len(times))
    above = next(iter(SEGMENTS[parent][1]))
    start, turn = place(above, side, pose, times)
    start = start + turn.apply(np.subtract(own[pivot], POINTS[above][1]) * (1, side, 1))
    turn = turn * pose(times, segment, side)
    start[:, 0] += times * (segment == "hips")
    return start + turn.apply(away - np.multiply(own[pivot], (1, side, 1))), turn


@dataclass
class Bone:
    name: str
    parent: int
    point: str
    side: int


@dataclass
class Figure:
    """`zero` is the rest pose: T, A, or `bones` for every bone along its own X, which is no human pose."""

    style: str = "mixamo"
    axes: str = "y"
    unit: float = 0.01
    zero: str = "T"
    named: bool = True
    rate: float = 30
    seconds: float = 1.5
    lead_in: bool = False

    def __post_init__(self):
        sides, *chains = (chain.split() for chain in STYLES[self.style].split(";"))
        self.bones, self.times = [], np.arange(round(self.seconds * self.rate) + 1) / self.rate
        for parent, *links in sorted(chains, key=lambda chain: "*" in chain[0]):
            for mark, side in zip(sides, (1, -1), strict=True) if "*" in "".join(links) else [("", 1)]:
                above = [bone.name for bone in self.bones].index(parent.replace("*", mark)) if self.bones else -1
                for name, point in (link.replace("*", mark).split("@") for link in links):
                    self.bones.append(Bone(name, above, point, side))
                    above = len(self.bones) - 1
        for number, bone in enumerate(self.bones):
            bone.name = bone.name if self.named or not bone.name else f"j{number * 37 % 101}"

    def children(self, parent):
        return [number for number, bone in enumerate(self.bones) if bone.parent == parent]

    def world(self, pose, times, own_axes):
        """Return each bone's matrix in the file, (frames, bones, 4, 4)."""
        found, axes, resting = [], AXES[self.axes], standing(45 if self.zero == "A" else 0)
        for number, bone in enumerate(self.bones):
            start, turn = place(bone.point, bone.side, resting, np.zeros(1))
            ends = [place(b.point, b.side, resting, np.zeros(1))[0] for b in self.bones if b.parent == number]
            frame = axes.inv()
            if own_axes and ends and (ends[0] != start).any():
                frame = Rotation.align_vectors([(ends[0] - start)[0], (1, 0.1, 0.1)], np.eye(3)[:2], [np.inf, 1])[0]
            at, turned = place(bone.point, bone.side, pose or resting, times)
            found.append(matrices(axes.apply(at) / self.unit, (axes * turned * turn[0].inv() * frame).as_quat()))
        return np.stack(found, axis=1)

    def local(self, world):
        above = np.concatenate([world, np.tile(np.eye(4), (len(world), 1, 1, 1))], axis=1)
        return np.linalg.inv(above[:, [bone.parent for bone in self.bones]]) @ world

    def bvh(self, path, order="ZXY"):
        own_axes = self.zero == "bones"
        rest, moving = (self.local(self.world(p, t, own_axes)) for p, t in ((None, np.zeros(1)), (walking, self.times)))
        moving[0] = rest[0] if self.lead_in else moving[0]
        lines, columns = ["HIERARCHY"], []

        def write(number):
            bone, moves = self.bones[number], moving[:, number, :3, 3]
            kind = "End Site" if not bone.name else f"{'JOINT' if number else 'ROOT'} {bone.name}"
            lines.extend([kind, "{", "OFFSET {:.6f} {:.6f} {:.6f}".format(*rest[0, number, :3, 3])])
            if bone.name:
                travels = not number or not np.allclose(moves, rest[0, number, :3, 3])
                channels = [f"{axis}position" for axis in "XYZ"] * travels + [f"{axis}rotation" for axis in order]
                lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
                turns = Rotation.from_matrix(moving[:, number, :3, :3])
                columns.extend([moves] * travels + [turns.as_euler(order, degrees=True, suppress_warnings=True)])
            for child in self.children(number):
                write(child)
            lines.append("}")

        write(0)
        lines += ["MOTION", f"Frames: {len(self.times)}", f"Frame Time: {1 / self.rate:.7f}"]
        lines += [" ".join(f"{value:.5f}" for value in row) for row in np.hstack(columns)]
        path.write_text("\n".join(lines) + "\n")
        return path

    def skin(self, rest):
        """Return rings of vertices round the bones, and the bone of each."""
        points, owners, angles = [], [], np.linspace(0, 2 * np.pi, 12, endpoint=False)
        for number, bone in enumerate(self.bones):
            above = self.bones[bone.parent]
            segment, (start, end) = POINTS[above.point][0], rest[[bone.parent, number], :3, 3]
            if number and segment != "floor" and POINTS[bone.point][0] != "floor" and not np.allclose(start, end):
                is_limb_root = bone.point in ("hip", "seat", "collar", "shoulder", "breast", "eye", "tail")
                radius = (0.02 if is_limb_root else RADII.get(segment, 0.025)) / self.unit
                ring = Rotation.align_vectors(end - start, (0, 0, 1))[0].apply(
                    radius * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
                )
                points += [ring + start + share * (end - start) for share in (0, 0.5, 1)]
                owners += [bone.parent] * 36
        return np.vstack(points), np.array(owners)

    def glb(self, path, clips=("Walk",), animated=True):
        """The bones are in the figure's own axes and units, under an armature that makes them metres with Y up."""
        rest, views, accessors, blob = self.world(None, np.zeros(1), True), [], [], bytearray()

        def add(values, kind, dtype="<f4", **more):
            data = np.ascontiguousarray(values, dtype)
            views.append({"buffer": 0, "byteOffset": len(blob), "byteLength": data.nbytes})
            component = 5126 if dtype == "<f4" else 5123
            accessors.append({"bufferView": len(views) - 1, "componentType": component, "count": len(data)})
            accessors[-1] |= {"type": kind, **more}
            blob.extend(data.tobytes())
            return len(accessors) - 1

        def parts(local):
            return {"translation": local[..., :3, 3], "rotation": Rotation.from_matrix(local[..., :3, :3]).as_quat()}

        moving, nodes, tracks = self.local(self.world(walking, self.times, True)), [], []
        clock = add(self.times, "SCALAR", min=[0], max=[float(np.float32(self.times[-1]))])
        for number, (bone, still) in enumerate(zip(self.bones, self.local(rest)[0], strict=True)):
            node = {key: value.tolist() for key, value in parts(still).items()} | {"children": self.children(number)}
            name = bone.name or f"{self.bones[bone.parent].name}_end" * self.named
            nodes.append({key: value for key, value in (node | {"name": name}).items() if value})
            tracks += [(number, key, add(v, f"VEC{v.shape[1]}")) for key, v in parts(moving[:, number]).items()]
        points, owners = self.skin(rest[0])
        points = points.astype("<f4")
        attributes = {
            "POSITION": add(points, "VEC3", min=points.min(0).tolist(), max=points.max(0).tolist()),
            "JOINTS_0": add(np.outer(owners, (1, 0, 0, 0)), "VEC4", "<u2"),
            "WEIGHTS_0": add(np.tile((0.8, 0, 0, 0), (len(points), 1)), "VEC4"),  # as old exporters leave them
        }
        binds = np.linalg.inv(rest[0]).transpose(0, 2, 1).round(7)
        binds = add(binds, "MAT4")
        views[-1]["byteStride"] = 64  # as old exporters do
        upright = (AXES["y"] * AXES[self.axes].inv()).as_quat().tolist()
        animation = {
            "samplers": [{"input": clock, "output": output} for _, _, output in tracks],
            "channels": [{"sampler": n, "target": {"node": t[0], "path": t[1]}} for n, t in enumerate(tracks)],
        }
        document = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [len(nodes), len(nodes) + 1]}],
            "nodes": [
                *nodes,
                {"name": "Armature", "scale": [self.unit] * 3, "rotation": upright, "children": [0]},
                {"name": "Body", "mesh": 0, "skin": 0},
            ],
            "skins": [{"joints": list(range(len(nodes))), "inverseBindMatrices": binds}],
            "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
            "materials": [{"name": "skin"}],
            **({"animations": [animation | {"name": name} for name in clips]} if animated else {}),
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{"byteLength": len(blob)}],
        }
        path.write_bytes(pack_glb(document, bytes(blob)))
        return path


def glb_parts(path):
    content = path.read_bytes()
    (size,) = struct.unpack_from("<I", content, 12)
    return json.loads(content[20 : 20 + size]), content[28 + size :]


def pack_glb(document, blob):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(blob), b"BIN\0") + blob
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
