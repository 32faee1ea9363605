"""Binary FBX: its transforms, keys, skins and takes, against matrices that are worked out here."""

import hashlib
import re
import struct
import tracemalloc
import zlib
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from exchange import fbx_files as fbx
from exchange.baked import Glb, matrices
from exchange.fbx_files import CONSTANT, CUBIC, GIVEN_SLOPES, LINEAR, TICKS, Scene, record
from exchange.figures import Figure, pack_glb, walking
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.exchange.readers.formats import read_skeleton_file

FILE = Path("file.fbx")


def read(scene, **how):
    return read_skeleton_file(scene.write(FILE, **how))


def worlds(file, local):
    """Return each bone's matrix by its name."""
    own, found = np.moveaxis(matrices(*local), -3, 0), []
    for bone, parent in enumerate(file.skeleton.parents):
        found.append(found[parent] @ own[bone] if parent >= 0 else own[bone])
    return dict(zip(file.skeleton.names, found, strict=True))


def matrix(shift=(0, 0, 0), degrees=(0, 0, 0), scale=(1, 1, 1), order="xyz"):
    turn = Rotation.from_euler(order, [degrees["xyz".index(axis)] for axis in order], degrees=True)
    return matrices(np.array(shift), turn.as_quat(), scale)


def refusal(content):
    FILE.write_bytes(content)
    with pytest.raises(rigsim.DefinitionError) as caught:
        read_skeleton_file(FILE)
    return str(caught.value)


@pytest.mark.parametrize("active", [1, 0])
@pytest.mark.parametrize(("number", "order"), list(enumerate(["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"])))
def test_pivots_offsets_and_rotations(number, order, active):
    random, scene = np.random.default_rng(number), Scene(UnitScaleFactor=100.0)
    shift, turn_offset, turn_pivot, scale_offset, scale_pivot = random.normal(size=(5, 3))
    (saved, keyed, before, after), scale = random.uniform(-170, 170, (4, 3)), random.uniform(0.5, 2, 3)
    given = {"Lcl_Translation": shift, "Lcl_Rotation": saved, "Lcl_Scaling": scale, "RotationActive": active}
    given |= {"RotationOffset": turn_offset, "RotationPivot": turn_pivot, "PreRotation": before, "PostRotation": after}
    bone = scene.model("bone", ScalingOffset=scale_offset, ScalingPivot=scale_pivot, RotationOrder=number, **given)
    scene.animate(scene.take("turn"), bone, "Lcl Rotation", [0, 1], np.transpose([saved, keyed]))
    file = read(scene, version=7700 if active else 7100, deflate=bool(number % 2))
    for local, angles in ((file.skeleton.rest, saved), (file.motion().local.at(-1), keyed)):
        turns = [matrix(degrees=before), matrix(degrees=angles, order=order), matrix(degrees=after).T]
        chain = [
            matrix(shift),
            matrix(turn_offset),
            matrix(turn_pivot),
            *(turns if active else [matrix(degrees=angles)]),
        ]
        chain += [matrix(-turn_pivot), matrix(scale_offset), matrix(scale_pivot), matrix(scale=scale)]
        assert worlds(file, local)["bone"] == pytest.approx(reduce(np.matmul, chain) @ matrix(-scale_pivot), abs=1e-5)


@pytest.mark.parametrize("stretch", [(2, 2, 2), (3, 1, 1)])
@pytest.mark.parametrize("kind", [0, 1, 2])
def test_each_way_to_inherit_a_scale(kind, stretch):
    scene, turn, own = Scene(UnitScaleFactor=100.0), (10, 20, 50), (1, 1.5, 1)
    upper = scene.model("upper", Lcl_Scaling=stretch, Lcl_Rotation=(0, 0, 30))
    lower = scene.model("lower", upper, Lcl_Translation=(1, 2, 0), Lcl_Rotation=turn, Lcl_Scaling=own, InheritType=kind)
    scene.model("end", lower, Lcl_Translation=(1, 1, 1))
    scene.mesh(scene.model("rigid", lower, "Mesh"), np.eye(3), [(0, 1, 2)])
    scene.skin(
        scene.mesh(scene.model("skin", 0, "Mesh"), np.eye(3), [(0, 1, 2)]), [(upper, np.eye(4), range(3), [1] * 3)]
    )
    scaled, turned = matrix(scale=stretch), matrix(degrees=turn)
    between = [turned @ scaled, scaled @ turned, turned][kind]
    wanted = matrix(degrees=(0, 0, 30)) @ matrix(np.multiply(stretch, (1, 2, 0))) @ between @ matrix(scale=own)
    skin = matrix(degrees=(0, 0, 30)) @ scaled
    scene.animate(scene.take("still"), upper, "Lcl Translation", [0], [[0]])
    Path("as.glb").write_bytes(pack_glb((file := read(scene)).container.root.data, file.container.buffers[0]))
    glb = Glb("as.glb")
    assert glb.world["lower"][0] == pytest.approx(wanted) and glb.world["rigid"][0] == pytest.approx(wanted)
    assert glb.world["end"][0, :, 3] == pytest.approx(wanted @ np.ones(4))
    bind = glb.array(glb.document["skins"][0]["inverseBindMatrices"])[0].reshape(4, 4).T
    assert glb.world["upper"][0] @ bind == pytest.approx(skin)


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        ({}, (0.01, 0.02, 0.03)),
        ({"UnitScaleFactor": 2.54, "UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}, (0.0254, 0.0762, -0.0508)),
        ({"UnitScaleFactor": 100, "UpAxis": 0, "FrontAxis": 1, "CoordAxis": 2}, (3, 1, 2)),
        ({"UnitScaleFactor": 100.0, "CoordAxisSign": -1}, (-1, 2, 3)),
    ],
)
def test_units_and_axes_become_metres_with_y_up(settings, wanted):
    (scene := Scene(**settings)).model("bone", Lcl_Translation=(1, 2, 3))
    assert worlds(file := read(scene), file.skeleton.rest)["bone"][:3, 3] == pytest.approx(wanted)


def test_a_property_that_is_left_out_comes_from_the_template():
    (scene := Scene(UnitScaleFactor=100.0)).model("bone")
    template = record("PropertyTemplate", "FbxNode", inside=[fbx.properties({"Lcl_Translation": (1, 2, 3)})])
    scene.more.append(record("Definitions", inside=[record("ObjectType", "Model", inside=[template])]))
    assert read(scene).skeleton.rest.translations[-1].tolist() == [1, 2, 3]


def track(times, values, *how, more=(), **span):
    """Return the times and the X positions of a bone with one curve."""
    scene = Scene()
    scene.more += more
    scene.animate(scene.take("slide", **span), scene.model("bone"), "Lcl Translation", times, [values], *how, Y=7.0)
    motion = read(scene).motion()
    assert (motion.local.translations[:, -1, 1] == 7).all()
    return motion.times, motion.local.translations[:, -1, 0]


def test_linear_constant_and_cubic_keys():
    t, x = track([0, 2], [0, 1], LINEAR)
    assert len(t) > 100 and x == pytest.approx(t / 2, abs=1e-6)
    t, x = track([0, 1, 2], [0, 1, 5], CONSTANT)
    assert np.interp([0.5, 0.997, 1, 1.997, 2], t, x) == pytest.approx([0, 0, 1, 1, 5])
    t, x = track([0, 1], [0, 1], CONSTANT | 0x100)
    assert np.interp([0, 0.003, 0.5], t, x) == pytest.approx([0, 1, 1])
    t, x = track([0, 2], [0, 8], CUBIC | GIVEN_SLOPES, (0, 12, 0, 0))
    assert x == pytest.approx(t**3, abs=1e-5)
    t, x = track([0, 1, 2, 3], [0, 1, 4, 9], CUBIC)
    assert x[(t > 1) & (t < 2)] == pytest.approx(t[(t > 1) & (t < 2)] ** 2, abs=1e-5)
    t, x = track([0, 1, 2, 3], [0, 5, 5, 0], CUBIC | 0x4000)
    assert x.max() == 5


def test_weighted_tangents():
    (weights,) = struct.unpack("<f", struct.pack("<HH", 8000, 1000))
    t, x = track([0, 1], [0, 1], CUBIC | GIVEN_SLOPES | 0x3000000, (0.5, 2, weights, 0))
    s, (out, back) = np.linspace(0, 1, 2001), np.array([8000, 1000]) / 9999
    basis = np.array([3 * (1 - s) ** 2 * s, 3 * (1 - s) * s**2, s**3]).T
    assert x == pytest.approx(np.interp(t, basis @ (out, 1 - back, 1), basis @ (0.5 * out, 1 - 2 * back, 1)), abs=1e-4)


def test_a_take_is_the_part_of_its_span_that_has_keys():
    t, x = track([0, 4], [0, 4], LocalStart=TICKS, LocalStop=9 * TICKS)
    assert (t[0], t[-1], x[0], x[-1]) == (0, 3, 1, 4)
    header = record("FBXHeaderExtension", inside=[record("OtherFlags", inside=[record("TCDefinition", 0)])])
    assert track([0, 141_120_000 / TICKS], [0, 1], more=[header])[0][-1] == 1


def test_a_second_layer_is_reported():
    scene = Scene()
    bone, take = scene.model("bone"), scene.add("AnimationStack", "Run", "")
    for value in (1, 2):
        scene.animate(scene.add("AnimationLayer", "", "", to=take), bone, "Lcl Translation", [0], [[value]])
    with pytest.warns(rigsim.RigsimWarning, match="Run.* has 2 animation layers"):
        assert read(scene).motion().local.translations[0, -1, 0] == 1


def test_meshes_keep_their_weights_looks_and_places():
    file = read(fbx.arm())
    Path("as.glb").write_bytes(pack_glb(file.container.root.data, file.container.buffers[0]))
    glb, skin = Glb("as.glb"), file.skin()
    assert skin.vertices[skin.is_rigid] == pytest.approx(np.eye(3) + np.array([0, 1, 1]))
    lower = (skin.weights * (skin.bones == file.skeleton.names.index("lower"))).sum(axis=1)
    assert lower[~skin.is_rigid] == pytest.approx(skin.vertices[~skin.is_rigid, 1] / 2)
    red, cloth = glb.document["meshes"][1]["primitives"]
    points, normals, uv = (glb.array(cloth["attributes"][key]) for key in ("POSITION", "NORMAL", "TEXCOORD_0"))
    a, b, c = points[glb.array(cloth["indices"])[:3, 0]]
    assert (normals == np.cross(b - a, c - a)).all() and (uv == points[:, :2] * (0.5, -0.5) + (0, 1)).all()
    assert glb.document["materials"][red["material"]]["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0, 0, 1]
    assert glb.document["images"][0]["mimeType"] == "image/png"
    assert file.digest == hashlib.sha256(FILE.read_bytes()).hexdigest()[:16]


def test_a_mesh_that_was_bound_away_from_the_origin_and_has_many_weights():
    scene, placed = Scene(), matrix((5, 6, 7), (-90, 0, 0), (100, 100, 100))
    top, geometric = scene.model("top"), matrix((1, 0, 0), (0, 40, 0), (2, 1, 1))
    bound = [matrix((n, 0, 0), (0, 0, 10 * n)) for n in range(6)]
    bones = [scene.model(f"b{n}", top, Lcl_Translation=(n, 0, 0), Lcl_Rotation=(0, 0, 10 * n)) for n in range(6)]
    given = {"GeometricTranslation": (1, 0, 0), "GeometricRotation": (0, 40, 0), "GeometricScaling": (2, 1, 1)}
    geometry = scene.mesh(scene.model("skin", 0, "Mesh", **given), np.eye(3), [(0, 1, 2)])
    scene.skin(geometry, [(bones[n], bound[n], range(3), [n + 1] * 3) for n in range(6)], placed)
    file = read(scene)
    wanted = (placed @ geometric @ np.vstack([np.eye(3), np.ones(3)]))[:3].T / 100
    assert file.skin().vertices == pytest.approx(wanted, abs=1e-5)
    attributes = file.container.root.entries("meshes")[0].entries("primitives")[0].entry("attributes")
    weights = np.hstack([file.container.array(attributes, f"WEIGHTS_{n}", 4) for n in range(2)])
    assert weights[0] == pytest.approx(np.array([6, 5, 4, 3, 2, 1, 0, 0]) / 21)


@pytest.mark.parametrize("figure", [Figure(), Figure("unreal", axes="z", unit=0.0254)], ids=["mixamo", "unreal"])
def test_a_character_rests_as_it_was_bound_and_moves_as_it_was_keyed(figure):
    file, y_up = read(fbx.character(figure)), matrix(degrees=(-90 * (figure.axes == "z"), 0, 0))[:3]
    assert file.clips == ("mixamo.com",)
    moving, bound = worlds(file, file.motion().local), worlds(file, file.skeleton.rest)
    walk, rest = figure.world(walking, figure.times, True), figure.world(None, np.zeros(1), True)[0]
    for number, bone in enumerate(figure.bones):
        assert moving[bone.name][:, :3] == pytest.approx(y_up @ walk[:, number] * figure.unit, abs=1e-5)
        assert bound[bone.name][:3, 3] == pytest.approx(y_up @ rest[number, :, 3] * figure.unit, abs=1e-4)


def test_one_file_with_the_skin_and_another_with_the_clip_bake_to_a_skinned_glb(cli):
    figure = Figure()
    fbx.character(figure, takes=()).write(Path("hero.fbx"))
    fbx.character(figure, ("Armature|Walk", "Armature|Run"), skinned=False).write(Path("moves.FBX"))
    status, report, _ = cli("import", "hero.fbx", "-o", "hero.yaml")
    assert status == 0 and re.search(r"1\.[78]\d* m in metres", report) and "fitted to the skin" in report
    assert cli("check", "hero.yaml", "--clip", "moves.FBX#Run").status < 2
    rig = rigsim.load_rig("hero.yaml")
    assert rigsim.load_clip("moves.FBX#Run", rig).keys == rigsim.load_clip("moves.FBX#Armature|Run", rig).keys
    hero = "{rig: hero.yaml, mode: normal, clip: 'moves.FBX#Run', root: follow}"
    Path("scene.yaml").write_text(f"format: scene/1\ncharacters: {{hero: {hero}}}\n")
    assert cli("run", "scene.yaml", "--frames", "60", "--record", "run.rigrec").status == 0
    assert cli("bake", "run.rigrec", "-o", "run.glb")[::2] == (0, "")
    glb = Glb("run.glb")
    (skin,) = glb.document["skins"]
    assert {glb.document["nodes"][joint]["name"] for joint in skin["joints"]} == {bone.name for bone in figure.bones}
    assert np.linalg.norm(glb.world["Hips"][-1, :3, 3] - glb.world["Hips"][0, :3, 3]) == pytest.approx(1, abs=0.05)
    Path("moves.FBX").unlink()
    assert cli("replay", "run.rigrec").status == 0


def changed(change):
    change(scene := fbx.arm())
    return fbx.pack(scene.records())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"; FBX 7.3.0 project file\nFBXHeaderExtension:  {\n", "ASCII FBX.*Export it as binary"),
        (fbx.pack([], version=6100), "FBX 6.1, and only FBX 7.*Export it as binary"),
        (b"", "does not begin as an FBX file"),
        (fbx.pack(Scene().records()), "no skeleton"),
        (fbx.pack(fbx.arm().records())[:900], r"byte \d+: .*cut short"),
        (fbx.pack([reduce(lambda inner, _: record("a", inside=[inner]), range(40), record("a"))]), "nested more than"),
        (changed(lambda s: s.model("odd", RotationOrder=9)), r"Model at byte \d+: odd: RotationOrder is 9"),
        (changed(lambda s: s.model("odd", Lcl_Scaling=(1, np.nan, 1))), r"P at byte \d+: value 6 must be a finite"),
        (changed(lambda s: s.connect(1 << 40, (1 << 40) + 2)), "own ancestor"),
        (changed(lambda s: s.settings.update(UpAxis=0)), "three different axes"),
        (changed(lambda s: s.mesh(s.model("odd"), np.eye(3), [(0, 1, 3)])), "vertex beyond the 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, words):
    assert re.search(words, refusal(content))


def test_a_small_file_cannot_unpack_to_a_large_one():
    zeros = zlib.compress(bytes(24 << 22))

    def with_vertices(count):
        def change(scene):
            array = fbx.Raw(b"d" + struct.pack("<III", count, 1, len(zeros)) + zeros)
            scene.add("Geometry", "", "Mesh", [record("Vertices", array)], scene.model("large", kind="Mesh"))

        return changed(change)

    endless = changed(lambda s: s.animate(s.take("long"), s.model("bone"), "Lcl Rotation", [0, 1e8], [[0, 1]]))
    tracemalloc.start()
    try:
        assert "the limit for a file of this size" in refusal(with_vertices(3 << 22))
        assert "does not hold the 9 numbers" in refusal(with_vertices(9))
        assert "the limit for a file of this size" in refusal(endless)
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()
