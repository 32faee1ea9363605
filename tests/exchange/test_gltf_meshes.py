"""Reading a glTF file's triangles, against SciPy's rotations and trimesh's scene graph."""

import json
from pathlib import Path

import numpy as np
import pytest
import trimesh
from exchange.baked import matrices

import rigsim
from rigsim.documents import bounds
from rigsim.exchange.glb import Glb
from rigsim.exchange.readers.meshes import read_mesh

POINTS = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)], float)
FACES = np.array([(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
"""A tetrahedron of volume 1."""
TURN = [0.1, 0.7, -0.1, 0.7]


def level(*nodes, tops=(0,), **primitive):
    glb = Glb()
    own = {
        "attributes": {"POSITION": glb.accessor(POINTS, bounded=True)},
        "indices": glb.accessor(FACES.ravel(), "<u2"),
    }
    glb.add("meshes", {"primitives": [{key: value for key, value in (own | primitive).items() if value is not None}]})
    glb.document["nodes"] = list(nodes) or [{"mesh": 0}]
    glb.set_scene(list(tops))
    return glb


def read(glb, node=None):
    Path("level.glb").write_bytes(glb.to_bytes())
    return read_mesh(Path("level.glb"), node)


def corners(glb, node=None):
    found = read(glb, node)
    return found.vertices[found.triangles.values]


def placed(matrix):
    return POINTS @ matrix[:3, :3].T + matrix[:3, 3]


def test_nodes_place_copies_of_a_mesh_with_shear_and_all():
    upper, lower = matrices((1, 2, 3), TURN, (1, 2, 3)), matrices((4, 0, 0), TURN[::-1], (2, 1, 1))
    glb = level(
        {"name": "Hall", "translation": [1, 2, 3], "rotation": TURN, "scale": [1, 2, 3], "children": [1], "mesh": 0},
        {"name": "Stairs", "matrix": lower.T.ravel().tolist(), "mesh": 0},
        {"name": "Door", "mesh": 0},
        {"name": "Spare", "mesh": 0, "translation": [0, 0, 9]},
        tops=(0, 2),
    )
    hall, stairs = placed(upper), placed(upper @ lower)
    assert read(glb).vertices.values == pytest.approx(np.r_[hall, stairs, POINTS])
    assert area_and_volume(corners(glb)) == pytest.approx(area_and_volume(trimesh.load_mesh("level.glb").triangles))
    assert read(glb, "Hall").vertices.values == pytest.approx(np.r_[hall, stairs])
    assert corners(glb, "Stairs") == pytest.approx(stairs[FACES])
    assert corners(glb, "Spare") == pytest.approx((POINTS + np.array([0, 0, 9]))[FACES])


def area_and_volume(triangles):
    return trimesh.triangles.area(triangles).sum(), np.linalg.det(triangles).sum() / 6


def test_a_mirrored_node_keeps_its_faces_outward():
    glb = level({"scale": [-1, 1, 1], "mesh": 0, "children": [1]}, {"scale": [1, -2, 1], "mesh": 0})
    assert area_and_volume(corners(glb))[1] == pytest.approx(3)
    assert corners(glb)[:4, ::-1] == pytest.approx((POINTS * (-1, 1, 1))[FACES])


def test_the_instancing_extension():
    glb = level({"mesh": 0, "translation": [0, 5, 0]})
    moves, turns = np.array([(1, 0, 0), (2, 0, 0)]), np.array([TURN, TURN[::-1]])
    attributes = {"TRANSLATION": glb.accessor(moves), "ROTATION": glb.accessor(turns)}
    glb.document["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    wanted = [placed(matrix)[FACES] for matrix in matrices(moves + np.array([0, 5, 0]), turns)]
    assert corners(glb) == pytest.approx(np.concatenate(wanted), abs=1e-6)


@pytest.mark.parametrize(("mode", "wanted"), [(5, [(0, 1, 2), (3, 2, 1)]), (6, [(0, 1, 2), (0, 2, 3)])])
def test_strips_and_fans(mode, wanted):
    assert np.array_equal(corners(level(mode=mode, indices=None)), POINTS[wanted,])


def test_points_and_lines_count_only_if_there_is_nothing_else():
    glb = level(mode=0, indices=None)
    assert (len(read(glb).vertices), read(glb).triangles) == (4, None)
    part = {"attributes": {"POSITION": 0}, "indices": glb.accessor(np.array([3, 1, 2]), "<u4")}
    glb.document["meshes"][0]["primitives"].append(part)
    assert read(glb).vertices.values.tolist() == POINTS[1:].tolist()


def test_an_unknown_node_lists_those_with_meshes():
    glb = level({"name": "Hall", "children": [1, 2]}, {"name": "Stairs", "mesh": 0}, {"name": "Camera"})
    with pytest.raises(rigsim.DefinitionError, match=r"level.glb: no node named Camera .* Hall, Stairs\.$"):
        read(glb, "Camera")


def test_faults_get_their_place():
    draco, meshopt, beyond = level(extensions={"KHR_draco_mesh_compression": {}}), level(), level()
    del draco.document["accessors"][0]["bufferView"]
    meshopt.document["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": {}}
    beyond.document["accessors"][0]["count"] = 3
    for glb, words in [
        (draco, r"primitives\[0\]: Draco compression is not read"),
        (meshopt, "meshopt compression is not read"),
        (beyond, r"primitives\[0\].indices: must be whole numbers below 3"),
        (level(indices=None), "4 corners"),
        (level({"name": "Camera"}), "no mesh"),
        (level({"scale": [1e9] * 3, "children": [1]}, {"scale": [1e9] * 3, "mesh": 0}), "far too large"),
        (level({"children": [0], "mesh": 0}), "loop"),
    ]:
        with pytest.raises(rigsim.DefinitionError, match=words):
            read(glb)


def test_copies_count_towards_the_limit_before_any_data_is_read():
    glb = level({"mesh": 0}, {"mesh": 0}, tops=(0, 1))
    glb.document["accessors"][1]["count"] = 3 * (bounds.TRIANGLES // 2 + 1)
    with pytest.raises(rigsim.DefinitionError, match=f"at least {bounds.TRIANGLES + 2:,} triangles"):
        read(glb)


def test_buffers_come_only_from_the_files_folder_and_images_are_not_read():
    glb = level()
    content = glb.to_bytes()
    data = content[content.index(b"BIN\0") + 4 :]
    (folder := Path("levels")).mkdir()
    Path("outside.bin").write_bytes(data)
    (folder / "the level.bin").write_bytes(data)

    def with_buffer(uri):
        extra = {"buffers": [{"uri": uri, "byteLength": len(data)}], "images": [{"uri": "missing.png"}]}
        (folder / "level.gltf").write_text(json.dumps(glb.document | extra))
        return read_mesh(folder / "level.gltf")

    assert [Path(file).name for file in with_buffer("the%20level.bin").files] == ["level.gltf", "the level.bin"]
    for uri in ("../outside.bin", str(Path("outside.bin").absolute()), Path("outside.bin").absolute().as_uri()):
        with pytest.raises(rigsim.DefinitionError, match="own folder"):
            with_buffer(uri)
