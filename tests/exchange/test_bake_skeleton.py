"""Baking onto the skeleton that a rig came from. The rigs here are made by the test, so that any file will do."""

import base64
import json
import warnings
from itertools import pairwise

import numpy as np
import pytest
from exchange.baked import Bvh, Glb, recorded, validate, worst_miss
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.exchange.baking.fixed_length import Chains
from rigsim.exchange.readers.formats import read_skeleton_file
from rigsim.exchange.readers.skeleton import digest_of

PNG = base64.b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==")
CHAIN = ["hip", "upper arm", "fore", "hand"]
BVH = """HIERARCHY
ROOT stage
{
  OFFSET 0 0 0
  CHANNELS 3 Xposition Yposition Zposition
  JOINT hip
  {
    OFFSET 0 90 0
    CHANNELS 3 Yrotation Xrotation Zrotation
    JOINT upper arm
    {
      OFFSET 30 0 0
      CHANNELS 3 Xrotation Yrotation Zrotation
      JOINT roll
      {
        OFFSET 15 0 0
        CHANNELS 1 Xrotation
        JOINT fore
        {
          OFFSET 15 5 0
          CHANNELS 3 Zrotation Yrotation Xrotation
          JOINT hand
          {
            OFFSET 25 0 5
            CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
            End Site
            {
              OFFSET 9 0 0
            }
          }
        }
      }
    }
  }
}
MOTION
Frames: 1
Frame Time: 0.04
0 0 0 20 0 0 0 30 0 40 10 0 0 25 0 5 0 0 0
"""


def gltf(folder):
    """A scaled armature with a mirrored bone, a matrix on a joint, two buffers, and an image beside it."""
    points, joints, weights = np.eye(3, dtype="<f4"), np.zeros((3, 4), "u1"), np.eye(4, dtype="<f4")[[0, 0, 0]]
    (folder / "a b.bin").write_bytes(points.tobytes() + joints.tobytes())
    (folder / "skin.png").write_bytes(PNG)
    inline = "data:application/octet-stream;base64," + base64.b64encode(weights.tobytes()).decode()
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 6]}],
        "nodes": [
            {"name": "stage", "scale": [0.5] * 3, "rotation": [0.6, 0, 0, 0.8], "children": [1]},
            {"name": "hip", "matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 180, 0, 1], "children": [2]},
            {"name": "upper arm", "translation": [60, 0, 0], "scale": [-1, 1, 1], "children": [3]},
            {"name": "roll", "translation": [-30, 0, 0], "rotation": [0, 0.28, 0, 0.96], "children": [4]},
            {"name": "fore", "translation": [-30, 10, 0], "scale": [2, 2, 2], "children": [5]},
            {"name": "hand", "translation": [-25, 0, 5]},
            {"name": "body", "mesh": 0, "skin": 0},
        ],
        "skins": [{"joints": [1, 2, 3, 4, 5]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}, "material": 0}]}],
        "materials": [{"name": "red", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
        "images": [{"uri": "skin.png"}],
        "buffers": [{"uri": "a%20b.bin", "byteLength": 48}, {"uri": inline, "byteLength": 48}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 36},
            {"buffer": 0, "byteOffset": 36, "byteLength": 12},
            {"buffer": 1, "byteLength": 48},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0] * 3, "max": [1] * 3},
            {"bufferView": 1, "componentType": 5121, "count": 3, "type": "VEC4"},
            {"bufferView": 2, "componentType": 5126, "count": 3, "type": "VEC4"},
        ],
    }
    (folder / "arm.gltf").write_text(json.dumps(document))
    return folder / "arm.gltf"


def bvh(folder, text=BVH):
    (folder / "arm.bvh").write_text(text)
    return folder / "arm.bvh"


def tumble(source, **keys):
    """Record a ball at each bone of the chain, thrown spinning at the ground."""
    file, turn = read_skeleton_file(source), Rotation.from_euler("xz", (90, 90), degrees=True)
    frame, bodies, bones = 0 if file.clips else None, {}, {}
    pose = file.skeleton.forward(file.pose(frame))
    for name in CHAIN:
        head, rotation, _ = pose.at(file.skeleton.names.index(name))
        bodies[name] = rigsim.Body(position=turn.apply(head * 0.01) + np.array([1, 2, 1]), shapes=[rigsim.Sphere(0.1)])
        bones[name] = {"bone": name, "rotation": (turn * Rotation.from_quat(rotation)).as_quat()}
    free = {"swing": "free", "twist": "free"}
    joints = {a: rigsim.Joint(a, b, anchor=bodies[a].position, angular=free) for b, a in pairwise(CHAIN)}
    origin = {"file": source, "digest": file.digest, "scale": 0.01, "rotation": turn.as_quat(), "position": (1, 2, 1)}
    rig = rigsim.Rig(bodies=bodies, joints=joints, skeleton=origin | {"frame": frame, "bones": bones})
    thrown = rigsim.Character(rig, angular_velocity=(5, 3, 4), **keys)
    path = source.parent / "run.rigrec"
    return path, recorded(rigsim.Scene(ground=True, characters={"a": thrown}), path, 90)


def assert_turns_with_its_body(path, placed, name, within):
    frames, rig = rigsim.Recording(path).read(), rigsim.Recording(path).scene.characters["a"].rig
    body = Rotation.from_quat(frames.rotations[:, frames.body_names.index(f"a.{name}")])
    axes = Rotation.from_quat(rig.skeleton.rotation).as_matrix() @ placed[name][:, :3, :3]
    held = body.inv().as_matrix() @ axes
    assert abs(held - held[0]).max() < within


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("adds", [False, True])
def test_bvh_keeps_its_hierarchy_word_for_word(tmp_path, adds):
    path, gaps = tumble(source := bvh(tmp_path, BVH.replace("0 25 0 5 0", "0 0 0 0 0") if adds else BVH))
    rigsim.bake(path, tmp_path / "out.bvh")
    before, after = Bvh(source, adds), Bvh(tmp_path / "out.bvh", adds)
    assert after.hierarchy == before.hierarchy
    assert after.values[0] == pytest.approx(before.values[0], abs=1e-3)
    assert worst_miss(path, gaps, after.world) < 0.002
    assert abs(np.diff(after.angles)).max() < 120 < 360 < np.ptp(after.angles, axis=1).max()
    assert_turns_with_its_body(path, after.world, "fore", 1e-4)


def test_bvh_gains_the_channels_that_a_parted_joint_needs(tmp_path):
    narrow = BVH.replace("3 Xrotation Yrotation Zrotation", "1 Yrotation").replace("0 0 30 0 40", "0 30 40")
    path, _ = tumble(source := bvh(tmp_path, narrow), overrides={"fore": {"enabled": False}})
    with pytest.warns(rigsim.RigsimWarning, match="more channels than in arm.bvh.*: upper arm, fore"):
        rigsim.bake(path, tmp_path / "out.bvh")
    after = Bvh(tmp_path / "out.bvh")
    assert after.joints == Bvh(source).joints
    assert worst_miss(path, {}, after.world) < 0.005


@pytest.mark.parametrize(
    ("gaps", "sliding"), [([0, 1, 1, 1, 0], [0]), ([0, 0, 3.5, 0, 0], [0]), ([0, 0, 6, 1, 0], [0, 2])]
)
def test_gaps_along_a_limb_are_shared_out_before_a_bone_slides(gaps, sliding):
    arms, gaps = np.tile((0.1, 0, 0), (5, 1)), np.array([gaps]) / 1000
    bodies = np.cumsum(arms + gaps[..., None] * (1, 0, 0), axis=1)
    unturned = np.tile((0.0, 0, 0, 1), (1, 5, 1))
    heads, turns, slides = Chains(np.arange(-1, 4), arms, bodies, unturned, gaps + 0.002).fitted()
    assert np.flatnonzero(slides).tolist() == sliding
    assert (np.linalg.norm(heads - bodies, axis=2) <= gaps + 0.002).all()
    reaches = Rotation.from_quat(turns[0, :-1]).apply(arms[1:])
    assert np.diff(heads[0], axis=0)[~slides[1:]] == pytest.approx(reaches[~slides[1:]], abs=1e-9)


def test_gltf_keeps_all_but_its_animations(tmp_path):
    path, _ = tumble(source := gltf(tmp_path))
    rigsim.bake(path, tmp_path / "out.glb", rate=30)
    before, after = json.loads(source.read_text()), Glb(tmp_path / "out.glb")
    for key in ("scenes", "skins", "meshes", "materials"):
        assert after.document[key] == before[key]
    assert after.document["nodes"][2:] == before["nodes"][2:]
    assert after.view(after.document["images"][0]["bufferView"]) == PNG
    assert after.array(2).tolist() == [[1, 0, 0, 0]] * 3
    assert worst_miss(path, {}, after.world, every=2) < 1e-5
    for (node, kind), track in after.tracks.items():
        usual = before["nodes"][node].get(kind, [0, 0, 0, 1])
        assert node == 1 or abs(track[0]) == pytest.approx(np.abs(usual), abs=1e-3)
    assert after.flips() == 0
    validate(tmp_path / "out.glb")


def test_either_format_bakes_to_the_other(tmp_path):
    path, gaps = tumble(gltf(tmp_path))
    rigsim.bake(path, tmp_path / "out.bvh")
    placed = Bvh(tmp_path / "out.bvh").world
    assert list(placed) == ["hip", "upper_arm", "roll", "fore", "hand"]
    assert worst_miss(path, gaps, placed | {"upper arm": placed["upper_arm"]}) < 0.002

    path, _ = tumble(bvh(tmp_path))
    rigsim.bake(path, tmp_path / "out.glb")
    glb = Glb(tmp_path / "out.glb")
    assert worst_miss(path, {}, {name: 100 * matrix for name, matrix in glb.world.items()}) < 1e-5
    assert_turns_with_its_body(path, glb.world, "upper arm", 1e-6)
    mesh, binds = glb.document["meshes"][0]["primitives"][0]["attributes"], glb.document["skins"][0]
    hand = glb.array(mesh["POSITION"])[glb.array(mesh["JOINTS_0"])[:, 0] == 5]
    skinning = glb.world["hand"][-1] @ glb.array(binds["inverseBindMatrices"])[5].reshape(4, 4).T
    ball = hand @ skinning[:3, :3].T + skinning[:3, 3] - glb.world["hand"][-1, :3, 3]
    assert np.linalg.norm(ball, axis=1) == pytest.approx(0.1, abs=1e-5)
    validate(tmp_path / "out.glb")


@pytest.mark.filterwarnings("ignore::rigsim.RigsimWarning")
@pytest.mark.parametrize("overrides", [{}, {"fore": {"enabled": False}}])
@pytest.mark.parametrize(
    ("name", "codec"), [("ボーン本", "shift_jis"), ("Рука\xa0л", "cp1251"), ("é…", "cp1252"), ("à\xa0", "utf-8")]
)
def test_names_keep_their_bytes_in_bvh(tmp_path, name, codec, overrides):
    (source := tmp_path / "arm.bvh").write_bytes(BVH.replace("roll", name).encode(codec))
    rigsim.bake(tumble(source, overrides=overrides)[0], tmp_path / "out.bvh")
    assert f"JOINT {name}\n".encode(codec) in (tmp_path / "out.bvh").read_bytes()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [bvh, gltf])
def test_line_ends_do_not_change_a_source(tmp_path, make):
    source = make(tmp_path)
    text = source.read_bytes().replace(b"],", b"],\n")
    source.write_bytes(text.replace(b"\n", b"\r\n", 3))
    path, _ = tumble(source)
    source.write_bytes(text.replace(b"\n", b"\r\n"))
    rigsim.bake(path, tmp_path / "out.glb")
    older = digest_of(source.read_bytes(), *read_skeleton_file(source).contents[1:])
    source.write_bytes(text)
    assert read_skeleton_file(source).has_digest(older)


def test_a_source_that_has_moved_or_changed(tmp_path):
    path, _ = tumble(source := bvh(tmp_path))
    with pytest.raises(rigsim.UsageError, match="is an input"):
        rigsim.bake(path, source)
    moved, output = source.rename(tmp_path / "moved.bvh"), tmp_path / "out.bvh"
    with pytest.raises(rigsim.UsageError, match="--skeleton FILE"):
        rigsim.bake(path, output)
    with warnings.catch_warnings(action="error"):
        assert "moved.bvh" in rigsim.bake(path, output, skeleton=moved).contents
        assert "shapes of 4 bodies" in rigsim.bake(path, tmp_path / "out.glb", shapes=True).contents
    moved.write_text(BVH.replace("OFFSET 9", "OFFSET 8"))
    with pytest.warns(rigsim.RigsimWarning, match="not the same as when"):
        rigsim.bake(path, output, skeleton=moved)
    moved.write_text(BVH.replace("JOINT hand", "JOINT paw"))
    with pytest.raises(rigsim.DefinitionError, match="no bone hand"):
        rigsim.bake(path, output, skeleton=moved)
