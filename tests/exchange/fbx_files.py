"""Writing binary FBX files. No code is shared with rigsim."""

import struct
import zlib

import numpy as np
from exchange.figures import walking
from scipy.spatial.transform import Rotation

TICKS = 46_186_158_000
CONSTANT, LINEAR, CUBIC, GIVEN_SLOPES = 0x2, 0x4, 0x8, 0x400


class Raw(bytes):
    """A value that is already in the file's form."""


def record(name, *values, inside=()):
    return [name, list(values), list(inside)]


def properties(given):
    def entry(name, value):
        return record("P", name.replace("_", " "), "", "", "A", *([value] if np.isscalar(value) else map(float, value)))

    return record("Properties70", inside=[entry(*item) for item in given.items()])


def _value(value, deflate):
    if isinstance(value, Raw):
        return value
    if isinstance(value, np.ndarray):
        code = {"<i4": b"i", "<i8": b"l", "<f4": b"f", "<f8": b"d"}[value.dtype.str]
        data = zlib.compress(value.tobytes()) if deflate else value.tobytes()
        return code + struct.pack("<III", value.size, deflate, len(data)) + data
    if isinstance(value, str | bytes):
        code, data = (b"S", value.encode()) if isinstance(value, str) else (b"R", value)
        return code + struct.pack("<I", len(data)) + data
    if isinstance(value, float):
        return struct.pack("<cd", b"D", value)
    return struct.pack("<ci", b"I", value) if abs(value) < 1 << 20 else struct.pack("<cq", b"L", value)


def pack(records, version=7400, deflate=True):
    head = struct.Struct("<QQQB" if version >= 7500 else "<IIIB")
    out = bytearray(b"Kaydara FBX Binary  \x00\x1a\x00" + struct.pack("<I", version))

    def write(records):
        for name, values, inside in records:
            start, data = len(out), b"".join(_value(value, deflate) for value in values)
            out.extend(bytes(head.size) + name.encode() + data)
            if inside:
                write(inside)
            head.pack_into(out, start, len(out), len(values), len(data), len(name))
        out.extend(bytes(head.size))

    write(records)
    return bytes(out)


class Scene:
    """An underscore in a property's name stands for a space."""

    def __init__(self, **settings):
        self.objects, self.connections, self.settings, self.more = [], [], settings, []

    def add(self, what, name, kind, inside=(), to=None, at=None, **given):
        number = (1 << 40) + len(self.objects)
        self.objects.append(record(what, number, f"{name}\0\1{what}", kind, inside=[*inside, properties(given)]))
        if to is not None:
            self.connect(number, to, at)
        return number

    def connect(self, source, target, at=None):
        target = target or Raw(b"L" + bytes(8))
        self.connections.append(record("C", "OP", source, target, at) if at else record("C", "OO", source, target))

    def model(self, name, parent=0, kind="LimbNode", **given):
        return self.add("Model", name, kind, to=parent, **{"RotationActive": 1, "InheritType": 1} | given)

    def mesh(self, model, points, polygons, *layers):
        corners = np.array([~c if n == len(p) - 1 else c for p in polygons for n, c in enumerate(p)], "<i4")
        inside = [record("Vertices", np.array(points, float)), record("PolygonVertexIndex", corners), *layers]
        return self.add("Geometry", "", "Mesh", inside, model)

    def skin(self, geometry, clusters, placed=None):
        """Each cluster is a bone, its matrix when bound, its vertices and their weights. `placed` is the mesh's."""
        skin = self.add("Deformer", "", "Skin", to=geometry)
        for bone, bound, vertices, weights in clusters:
            inside = [
                record("Indexes", np.array(vertices, "<i4")),
                record("Weights", np.array(weights, float)),
                record("Transform", (np.linalg.inv(bound) @ (np.eye(4) if placed is None else placed)).T),
                record("TransformLink", bound.T),
            ]
            self.connect(bone, self.add("Deformer", "", "Cluster", inside, skin))

    def take(self, name, **span):
        """Return the take's layer."""
        return self.add("AnimationLayer", "", "", to=self.add("AnimationStack", name, "", **span))

    def animate(self, layer, model, name, times, columns, flags=LINEAR, attributes=(0, 0, 0, 0), **levels):
        """`columns` has the values for X, Y and Z, or None where there is no curve."""
        group = self.add("AnimationCurveNode", "", "", to=layer, **{f"d|{axis}": v for axis, v in levels.items()})
        self.connect(group, model, name)
        for axis, values in zip("XYZ", columns, strict=False):
            if values is not None:
                inside = [
                    record("KeyTime", np.rint(np.multiply(times, TICKS)).astype("<i8")),
                    record("KeyValueFloat", np.array(values, "<f4")),
                    record("KeyAttrFlags", np.array([flags], "<i4")),
                    record("KeyAttrDataFloat", np.array(attributes, "<f4")),
                    record("KeyAttrRefCount", np.array([len(times)], "<i4")),
                ]
                self.add("AnimationCurve", "", "", inside, group, f"d|{axis}")

    def records(self):
        settings = record("GlobalSettings", inside=[properties(self.settings)])
        return [
            *self.more,
            settings,
            record("Objects", inside=self.objects),
            record("Connections", inside=self.connections),
        ]

    def write(self, path, **how):
        path.write_bytes(pack(self.records(), **how))
        return path


def layer(kind, name, values, mapping="ByPolygonVertex", index=None):
    inside = [record("MappingInformationType", mapping), record(name, values)]
    inside += [record("ReferenceInformationType", "Direct" if index is None else "IndexToDirect")]
    inside += [] if index is None else [record(f"{name}Index", np.array(index, "<i4"))]
    return record(f"LayerElement{kind}", 0, inside=inside)


def character(figure, takes=("mixamo.com",), skinned=True):
    """As Mixamo writes one: the bones' axes are pre-rotations, and the first take is empty. It is saved mid-stride."""
    up = {"y": {}, "z": {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}}[figure.axes]
    scene, models = Scene(UnitScaleFactor=100 * figure.unit, **up), []
    rest = figure.world(None, np.zeros(1), True)
    moving, _ = figure.local(figure.world(walking, figure.times, True)), scene.take("Take 001")
    layers = [scene.take(name) for name in takes]
    for number, (bone, still) in enumerate(zip(figure.bones, figure.local(rest)[0], strict=True)):
        before, moves = Rotation.from_matrix(still[:3, :3]), moving[:, number, :3, 3]
        turns = before.inv() * Rotation.from_matrix(moving[:, number, :3, :3])
        angles, orient = (turn.as_euler("xyz", degrees=True, suppress_warnings=True) for turn in (turns, before))
        saved = {"Lcl_Translation": still[:3, 3], "PreRotation": orient, "Lcl_Rotation": angles[5] * skinned}
        models.append(scene.model(bone.name, models[bone.parent] if number else 0, **saved))
        for own in layers:
            scene.animate(own, models[-1], "Lcl Rotation", figure.times, angles.T)
            scene.animate(
                own, models[-1], "Lcl Translation", figure.times, moves.T if np.ptp(moves, axis=0).max() > 1e-6 else ()
            )
    if skinned:
        points, owners = figure.skin(rest[0])
        rings = [ring for ring in range(0, len(points), 12) if ring % 36 < 24]
        quads = [(a + n, a + (n + 1) % 12, a + 12 + (n + 1) % 12, a + 12 + n) for a in rings for n in range(12)]
        held = [np.flatnonzero(owners == bone) for bone in range(len(models))]
        clusters = [(models[n], rest[0, n], own, np.ones(len(own))) for n, own in enumerate(held) if len(own)]
        scene.skin(scene.mesh(scene.model("Body", kind="Mesh"), points, quads), clusters)
    return scene


def arm():
    """A small file with some of everything."""
    scene, lifted = Scene(UnitScaleFactor=100.0, UpAxis=1), np.eye(4)
    lifted[1, 3] = 1
    upper = scene.model("upper", scene.model("Armature", kind="Null"), RotationOrder=2, PreRotation=(0, 0, 0))
    lower = scene.model("lower", upper, Lcl_Translation=(0, 1, 0), InheritType=2)
    scene.model("end", lower, Lcl_Translation=(0, 1, 0))
    scene.mesh(scene.model("ring", lower, "Mesh", GeometricTranslation=(0, 0, 1)), np.eye(3), [(0, 1, 2)])
    sleeve, points = scene.model("sleeve", kind="Mesh"), [(x, y, 0) for y in range(3) for x in range(2)]
    layers = [
        layer("Normal", "Normals", np.tile((0.0, 0, 1), 6), "ByVertice"),
        layer("UV", "UV", np.array(points)[:, :2] / 2, index=[0, 1, 3, 2, 2, 3, 5, 4]),
        layer("Material", "Materials", np.array([0, 1], "<i4"), "ByPolygon"),
    ]
    geometry = scene.mesh(sleeve, points, [(0, 1, 3, 2), (2, 3, 5, 4)], *layers)
    scene.skin(
        geometry, [(upper, np.eye(4), range(4), [1, 1, 0.5, 0.5]), (lower, lifted, range(2, 6), [0.5, 0.5, 1, 1])]
    )
    scene.add("Material", "red", "", to=sleeve, DiffuseColor=(1, 0, 0))
    texture = scene.add("Texture", "", "", to=scene.add("Material", "cloth", "", to=sleeve), at="DiffuseColor")
    scene.add("Video", "", "Clip", [record("Content", b"\x89PNG picture")], texture)
    scene.add("Pose", "", "BindPose", [record("PoseNode", inside=[record("Node", lower), record("Matrix", lifted.T)])])
    bend = scene.take("Armature|Bend", LocalStop=TICKS)
    scene.animate(bend, lower, "Lcl Rotation", [0, 0.5, 1], [None, None, [0, 30, 90]], CUBIC, X=0.0)
    scene.animate(bend, upper, "Lcl Scaling", [0, 1], [[1, 2]], CUBIC | GIVEN_SLOPES)
    return scene
