"""The BVH and glTF readers, against independent ones and on damaged files."""

import base64
import json
import select
import socket
import struct
from pathlib import Path

import numpy as np
import pytest
from exchange.baked import Bvh, Glb
from exchange.figures import Figure, glb_parts, pack_glb

import rigsim
from rigsim.exchange.readers.formats import read_skeleton_file

ARM = """HIERARCHY
ROOT hip
{
  OFFSET 0 90 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT upper arm
  {
    OFFSET 30 0 0
    CHANNELS 6 Xposition Yposition Zposition Xrotation Yrotation Zrotation
    End Site
    {
      OFFSET 9 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: .04
0 90 0 0 0 0 30 0 0 0 0 0
1 91 0 90 0 0 30 0 0 10 20 30
"""


def heads(path):
    file = read_skeleton_file(Path(path))
    moved = file.skeleton.forward(file.motion().local).translations
    return dict(zip(file.skeleton.names, moved.transpose(1, 0, 2), strict=True))


def failure(path):
    with pytest.raises(rigsim.DefinitionError) as caught:
        read_skeleton_file(Path(path)).skin()
        heads(path)
    return str(caught.value)


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_bvh_in_every_rotation_order(order):
    path = Figure("smpl", zero="bones", seconds=0.2).bvh(Path("walk.bvh"), order)
    ours, theirs = heads(path), Bvh(path).world
    assert np.array(list(ours.values())) == pytest.approx(np.array([theirs[name][:, :3, 3] for name in ours]))


@pytest.mark.parametrize(
    "content",
    [
        ARM.encode(),
        ARM.replace("\n", "\r\n", 9).replace("  ", "\t").encode("utf-8-sig"),
        ARM.replace("\n", "\r").encode("utf-16"),
        ARM.replace("\n{", " {").replace("Frame Time:", "frame time :").replace("0 0 10", "0 0\n1e1").encode(),
        ARM.replace("0 90 0 0 0 0 30", "0 0 0 0 0 0 0").replace("1 91 0 90 0 0 30", "1 1 0 90 0 0 0").encode(),
    ],
    ids=["plain", "windows", "utf-16", "loose", "positions-added-to-offsets"],
)
def test_bvh_as_exporters_spell_it(content):
    Path("arm.bvh").write_bytes(content)
    assert heads("arm.bvh")["upper arm"] == pytest.approx(np.array([[30, 90, 0], [1, 121, 0]]))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("OFFSET 30 0 0", "OFFSET 30 x 0", "arm.bvh:8:15: expected a number"),
        ("Xrotation Yrotation\n", "Xrotation Wrotation\n", "arm.bvh:5:64: expected Xposition"),
        ("}\nMOTION", "MOTION", "arm.bvh:15:1: expected JOINT or End or }"),
        ("Frames: 2", "Frames: 3", "ends after 2 of its 3 frames"),
        ("Frames: 2", "Frames: 1", "arm.bvh:20:1: there are more frames"),
        (".04", "0", "arm.bvh:18:13: a frame cannot last 0 s"),
        ("10 20 30", "10 nan 30", "arm.bvh:20:25: expected a finite number"),
        (" 20 30", "", "arm.bvh:20:1: frame 1 has 10 values, but the joints have 12 channels"),
    ],
)
def test_bad_bvh_gives_its_place(old, new, words):
    Path("arm.bvh").write_text(ARM.replace(old, new))
    assert words in failure("arm.bvh")


def test_a_file_cut_anywhere_is_refused_with_a_place():
    for size in range(len(ARM) - 3):
        Path("cut.bvh").write_text(ARM[:size])
        assert failure("cut.bvh").split(":")[1].isdigit()
    whole = Figure("stick", seconds=0.1).glb(Path("whole.glb")).read_bytes()
    for size in (4, 19, 20, 500, len(whole) - 1):
        Path("cut.glb").write_bytes(whole[:size])
        assert f"byte {size}" in failure("cut.glb")


@pytest.fixture
def gltf():
    """A GLB file's document and buffer."""
    content = Figure("stick", "z", seconds=0.2).glb(Path("whole.glb")).read_bytes()
    (size,) = struct.unpack_from("<I", content, 12)
    return json.loads(content[20 : 20 + size]), content[28 + size :]


@pytest.mark.parametrize("uri", ["a%20b.bin", "data"])
def test_gltf_in_each_container(gltf, uri):
    document, blob = gltf
    Path("a b.bin").write_bytes(blob)
    inline = "data:application/octet-stream;base64," + base64.b64encode(blob).decode()
    document["buffers"][0]["uri"] = inline if uri == "data" else uri
    Path("hero.gltf").write_text(json.dumps(document))
    theirs = Glb("whole.glb").world
    for ours in (heads("whole.glb"), heads("hero.gltf")):
        assert np.array(list(ours.values())) == pytest.approx(np.array([theirs[n][:, :3, 3] for n in ours]), abs=1e-6)


@pytest.mark.parametrize(("kind", "quarter"), [("LINEAR", 1), ("STEP", 0), ("CUBICSPLINE", 0.625)])
def test_gltf_interpolation(kind, quarter):
    keys = [[0, 0, 0], [4, 0, 0]] if kind != "CUBICSPLINE" else [[0, 0, 0]] * 4 + [[4, 0, 0], [0, 0, 0]]
    blob = np.array([0, 1, *np.ravel(keys)], "<f4").tobytes()
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{}],
        "animations": [{"samplers": [{"input": 0, "output": 1, "interpolation": kind}], "channels": [channel]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
            {"bufferView": 0, "componentType": 5126, "count": len(keys), "type": "VEC3", "byteOffset": 8},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(blob)}],
        "buffers": [{"byteLength": len(blob)}],
    }
    Path("slide.glb").write_bytes(pack_glb(document, blob))
    assert heads("slide.glb")["node_0"][[15, 60], 0] == pytest.approx([quarter, 4])


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        (("nodes", 1, "children"), [0], "node 0 already has a parent"),
        (("nodes", 1, "rotation"), [0, 0, 0, 0], "nodes[1].rotation: has no length"),
        (("nodes", 1, "translation"), "up", "nodes[1].translation: must be a list"),
        (("skins", 0, "joints"), [0, 999], "skins[0].joints[1]: refers to number 999"),
        (("accessors", 0, "count"), 9999, "accessors[0]: its 9,999 elements run past the end"),
        (("buffers", 0, "byteLength"), 10**9, "buffers[0].byteLength"),
        (("asset", "version"), "1.0", "asset.version: only glTF 2"),
    ],
)
def test_bad_gltf_gives_its_place(gltf, path, value, words):
    entry, blob = gltf
    for key in path[:-1]:
        entry = entry[key]
    entry[path[-1]] = value
    Path("bad.glb").write_bytes(pack_glb(gltf[0], blob))
    assert words in failure("bad.glb")


@pytest.mark.parametrize("uri", ["../out.bin", "%2e%2e/out.bin", "..\\out.bin", "link.bin", "{}", "file://{}"])
def test_gltf_reads_nothing_outside_its_folder(gltf, uri, symlink):
    (document, blob), outside = gltf, Path("out.bin").resolve()
    outside.write_bytes(blob)
    Path("in").mkdir()
    if uri == "link.bin":
        symlink(outside, "in/link.bin")
    document["buffers"][0]["uri"] = uri.format(outside)
    Path("in/hero.gltf").write_text(json.dumps(document))
    assert "buffers[0].uri" in (message := failure("in/hero.gltf"))
    assert "Only files in the glTF file's own folder are read" in message


def test_gltf_fetches_nothing_from_a_server(gltf):
    with socket.create_server(("127.0.0.1", 0)) as server:
        gltf[0]["buffers"][0]["uri"] = f"http://127.0.0.1:{server.getsockname()[1]}/hero.bin"
        Path("hero.gltf").write_text(json.dumps(gltf[0]))
        assert "is not a relative path" in failure("hero.gltf")
        assert select.select([server], [], [], 0)[0] == []


def test_a_required_extension_is_named_unless_it_changes_nothing_that_is_read():
    document, buffer = glb_parts(Figure().glb(Path("hero.vrma")))
    harmless = ["KHR_materials_unlit", "KHR_texture_basisu", "KHR_mesh_quantization", "VRMC_vrm_animation"]
    Path("hero.vrma").write_bytes(pack_glb(document | {"extensionsRequired": harmless}, buffer))
    assert len(rigsim.load_clip("hero.vrma#Walk").keys) > 10
    Path("hero.glb").write_bytes(pack_glb(document | {"extensionsRequired": ["KHR_animation_pointer"]}, buffer))
    assert "extensionsRequired: 'KHR_animation_pointer' is not understood" in failure("hero.glb")


def test_a_compressed_skin_is_reported():
    document, buffer = glb_parts(Figure().glb(Path("hero.glb")))
    (primitive,) = document["meshes"][0]["primitives"]
    primitive["extensions"] = {"KHR_draco_mesh_compression": {}}
    del document["accessors"][primitive["attributes"]["POSITION"]]["bufferView"]
    Path("hero.glb").write_bytes(pack_glb(document | {"extensionsRequired": list(primitive["extensions"])}, buffer))
    with pytest.warns(rigsim.RigsimWarning, match="KHR_draco_mesh_compression is not read"):
        assert read_skeleton_file(Path("hero.glb")).skin() is None


def test_a_mesh_with_no_indices_in_its_list_has_no_triangles():
    document, buffer = glb_parts(Figure().glb(Path("hero.glb")))
    document["meshes"][0]["primitives"][0]["indices"] = len(document["accessors"])
    document["accessors"].append({"bufferView": 0, "componentType": 5125, "count": 0, "type": "SCALAR"})
    Path("hero.glb").write_bytes(pack_glb(document, buffer))
    assert len(read_skeleton_file(Path("hero.glb")).skin().triangles) == 0
