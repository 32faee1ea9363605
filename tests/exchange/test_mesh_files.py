"""Reading OBJ, STL and PLY files. Where trimesh can write a format, it is the independent writer."""

import struct
from pathlib import Path

import numpy as np
import pytest
import trimesh

import rigsim
from rigsim.documents import bounds
from rigsim.exchange.readers import obj, text_blocks
from rigsim.exchange.readers.meshes import read_mesh

BALL = trimesh.creation.icosphere(2)
BALL.vertices = np.round(BALL.vertices * 64) / 64  # which every format holds exactly
KINDS = {
    "ball.obj": {},
    "ball.stl": {},
    "text.stl": {"file_type": "stl_ascii"},
    "ball.ply": {},
    "text.ply": {"encoding": "ascii"},
    "ball.glb": {},
}
SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
ELL = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0), (0, 0, 1)]
"""An L of area 3 that no fan from its first corner covers, and a point above it."""


def written(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def ball(name):
    BALL.export(name, **KINDS[name])
    return Path(name)


def corners(path, node=None):
    found = read_mesh(path, node)
    return found.vertices[found.triangles.values]


def area(triangles):
    return trimesh.triangles.area(triangles).sum()


def refusal(path, node=None):
    with pytest.raises(rigsim.DefinitionError) as caught:
        read_mesh(path, node)
    (problem,) = caught.value.problems
    assert problem.file == str(path)
    return problem


def ply(order, points, faces):
    """Both elements have other properties round those that matter, and an element of no use lies between them."""
    kind = {"": "ascii", "<": "binary_little_endian", ">": "binary_big_endian"}[order]
    header = f"""ply\nformat {kind} 1.0\ncomment by hand\nelement vertex {len(points)}
property uchar red\nproperty float x\nproperty double y\nproperty short z\nelement mark 1\nproperty list int int on
element face {len(faces)}\nproperty short part\nproperty list uchar uint vertex_indices\nproperty float shine
end_header\n"""
    rows = [("Bfdh", 9, *point) for point in points] + [("3i", 2, 0, 1)]
    rows += [(f"hB{len(face)}If", 7, len(face), *face, 0.5) for face in faces]
    if not order:
        return header + "".join(" ".join(map(str, row[1:])) + "\n" for row in rows)
    return header.encode() + b"".join(struct.pack(order + layout, *row) for layout, *row in rows)


@pytest.fixture(params=[1 << 20, 50], ids=["whole", "in blocks"])
def _any_block_size(request, monkeypatch):
    monkeypatch.setattr(text_blocks, "_BLOCK", request.param)


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize("name", KINDS)
def test_every_format_gives_the_triangles_with_each_vertex_once(name):
    found = read_mesh(ball(name))
    assert np.array_equal(corners(Path(name)), BALL.triangles)
    assert len(found.vertices) == len(BALL.vertices)
    assert (found.up, found.files) == ("y" if name.endswith("glb") else "z", (str(Path(name).absolute()),))


@pytest.mark.parametrize("name", ["ball.obj", "text.stl", "text.ply"])
@pytest.mark.parametrize(
    ("encoding", "newline", "space"),
    [("utf-8-sig", "\r\n", " "), ("utf-16", "\r\n", "\t"), ("cp1252", "\r", "  "), ("utf-8", " \n\n  ", " ")],
)
def test_text_reads_the_same_however_it_was_saved(name, encoding, newline, space):
    text = ball(name).read_text().replace("https://", "é").replace(" ", space).replace("\n", newline).rstrip()
    assert np.array_equal(corners(written(name.upper(), text.encode(encoding))), BALL.triangles)


@pytest.mark.parametrize("name", KINDS)
def test_an_empty_file_and_a_folder_are_refused(name):
    assert "empty" in refusal(written(name, b"")).message
    Path("in", name).mkdir(parents=True)
    assert "not a file" in refusal(Path("in", name)).message


@pytest.mark.parametrize("name", [name for name in KINDS if name != "ball.obj"])
def test_a_cut_anywhere_is_noticed(name):
    content = ball(name).read_bytes()
    for size in [*range(7, 300, 13), *range(300, len(content) - 12, len(content) // 23)]:
        assert "cut short" in refusal(written(name, content[:size])).message, size


@pytest.mark.filterwarnings("ignore:.*not Unicode")
@pytest.mark.parametrize("name", KINDS)
def test_damage_is_refused_or_read_but_never_crashes(name):
    content, random = ball(name).read_bytes(), np.random.default_rng(1)
    for reach in [400, len(content)] * 40:
        damaged = bytearray(content)
        damaged[random.integers(reach)] = random.choice(list(b"\0\xff\x7f9-. \nf/e"))
        try:
            found = read_mesh(written(name, damaged))
        except rigsim.DefinitionError as error:
            assert name in str(error)
        else:
            assert np.isfinite(found.vertices).all()
            assert found.triangles is None or found.triangles.values.max() < len(found.vertices)


@pytest.mark.parametrize("name", KINDS)
def test_a_number_that_is_not_finite_gets_its_place(name):
    content, value = ball(name).read_bytes(), BALL.vertices[0, 0]
    for bad in (np.nan, np.inf, 1e30):
        is_text = name in ("ball.obj", "text.stl", "text.ply")
        old, new = (f"{number}".encode() if is_text else struct.pack("<f", number) for number in (value, bad))
        broken = content.replace(old + b"000", new) if old + b"000" in content else content.replace(old, new)
        problem = refusal(written(name, broken))
        assert "finite" in problem.message and (problem.line or problem.key)


@pytest.mark.parametrize("name", KINDS)
def test_the_limit_on_triangles_is_exact(name, monkeypatch):
    path = ball(name)
    monkeypatch.setattr(bounds, "TRIANGLES", len(BALL.faces))
    read_mesh(path)
    monkeypatch.setattr(bounds, "TRIANGLES", len(BALL.faces) - 1)
    assert "at least 320 triangles; the limit is 319" in refusal(path).message


def test_too_many_triangles_are_refused_before_they_are_parsed(monkeypatch):
    count = bounds.TRIANGLES + 1
    with written("huge.stl", bytes(80) + struct.pack("<I", count)).open("ab") as file:
        file.truncate(84 + 50 * count)
    assert f"{count:,} triangles" in refusal(Path("huge.stl")).message
    header = f"ply\nformat ascii 1.0\nelement face {count}\nproperty list uchar int vertex_indices\nend_header\n"
    assert f"{count:,} triangles" in refusal(written("huge.ply", header)).message
    monkeypatch.setattr(obj, "_LARGE", 1)
    monkeypatch.setattr(text_blocks, "_BLOCK", 20)
    monkeypatch.setattr(bounds, "TRIANGLES", 2)
    assert (
        "3 triangles" in refusal(written("huge.obj", SQUARE + "v wrong\nf 1 2  3 # one\nf 1/1 2/2 3/3 4/4 \n")).message
    )


@pytest.mark.usefixtures("_any_block_size")
def test_obj_spellings():
    text = """mtllib missing.mtl
# A comment that ends as a line to be continued does: C:\\
v 9 9 9
v 0 0 0 1.0
v 1 0 0 0.5 0.5 0.5 # with a colour
vt 0 0
vn 0 0 1
v 1e0 +1. \\
  -.0
usemtl stone
f 2/1/1 3//1 4/1 # one
f -3 -1 \\
  5
l 1 2
v 0 1 0
"""
    found = read_mesh(written("a.obj", text))
    assert found.vertices.values.tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    assert found.triangles.values.tolist() == [[0, 1, 2], [0, 2, 3]]


@pytest.mark.usefixtures("_any_block_size")
def test_an_obj_node_is_an_object_or_a_group():
    text = SQUARE + "f 1 2 3\no Big Hall\ng floor stone\nf 1 2 4\ng étage\nf 1 3 4\no Empty\no Stairs\nf 2 3 4\n"
    path = written("a.obj", text + "g stone\nf 4 3 2\n")
    every = corners(path)
    for node, rows in {"Big Hall": [1, 2], "floor": [1], "étage": [2], "Stairs": [3, 4], "stone": [1, 4]}.items():
        assert np.array_equal(corners(path, node), every[rows])
    assert len(read_mesh(path, "floor").vertices) == 3
    message = refusal(path, "stairs").message
    assert "Big Hall" in message and "Empty" not in message and message.endswith("Did you mean Stairs?")
    assert "no mesh in the file has a name" in refusal(written("b.obj", SQUARE + "f 1 2 3"), "Stairs").message


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("f 1 2", "three or more"),
        ("f", "three or more"),
        ("f 0 1 2", "from 1"),
        ("f 1 2 3 0 1 2 3", "from 1"),
        ("f 1 2 3.5", "f 1 2 3.5"),
        ("f 1 2 25", "no vertex 25: the file has 24"),
        ("f 1 2 -25", "no vertex -25"),
        ("f 1 2 99999999999", "no vertex 99999999999"),
        ("v 1 2", "three finite numbers"),
        ("v 0,5 1,5 2", "v 0,5 1,5 2"),
        ("\0\0", "not text"),
    ],
)
def test_a_wrong_obj_line_is_named(line, words):
    problem = refusal(written("a.obj", SQUARE * 6 + "f 1 2 3\n" * 9 + line + "\nf 1 2 3\n"))
    assert problem.line == 34 and words in problem.message


@pytest.mark.parametrize("order", ["", "<", ">"])
def test_a_ply_may_mix_sizes_of_face_and_have_concave_ones(order):
    triangles = corners(written("a.ply", ply(order, ELL, [(4, 5, 6), range(6), (4, 6, 3)])))
    assert len(triangles) == 6 and area(triangles) == pytest.approx(5)


def test_a_concave_obj_face_is_covered_exactly():
    text = "".join("v {} {} {}\n".format(*point) for point in ELL) + "f 1 2 3 4 5 6\n"
    assert area(corners(written("a.obj", text))) == pytest.approx(3)


@pytest.mark.parametrize("order", ["", "<"])
@pytest.mark.parametrize(("face", "words"), [((0, 1), "at least three"), ((0, 1, 7), "no vertex 7")])
def test_a_wrong_ply_face_is_named(order, face, words):
    problem = refusal(written("a.ply", ply(order, ELL, [(0, 1, 2, 3), face])))
    assert problem.key == "face 1" and words in problem.message


def test_a_ply_must_agree_with_its_header():
    text = ply("", ELL, [(0, 1, 2), (2, 3, 4)])
    assert "more data" in refusal(written("a.ply", text.replace("face 2", "face 1"))).message
    assert "x, y and z" in refusal(written("a.ply", text.replace("short z", "short w"))).message
    assert refusal(written("a.ply", text.replace("short z", "brief z"))).line == 8
    assert refusal(written("a.ply", text.replace("9 1 1 0", "9 1 one 0"))).line == 17


def test_a_binary_stl_may_start_with_solid_and_a_text_one_may_hold_several():
    content = b"solid vertex".ljust(80) + ball("ball.stl").read_bytes()[80:]
    assert np.array_equal(corners(written("a.stl", content)), BALL.triangles)
    assert "cut short" in refusal(written("a.stl", content[:-1])).message
    assert "data for more" in refusal(written("a.stl", content + content[-50:])).message
    text = ball("text.stl").read_text()
    assert len(corners(written("a.stl", text + text.replace("solid", "solid vertex endfacet").upper()))) == 640


def test_points_alone_make_a_hull_but_no_mesh():
    for path in (written("a.ply", ply("<", ELL, [])), written("a.obj", SQUARE + "v 0 0 1\n")):
        assert read_mesh(path).triangles is None
        assert rigsim.Hull(file=path).surface.bounds[1][2] == 1
        with pytest.raises(rigsim.DefinitionError, match="points but no faces"):
            rigsim.Mesh(file=path)
    assert "no vertices" in refusal(written("a.obj", "# nothing was selected\n")).message


def test_other_kinds_of_file_and_nodes_where_there_are_none():
    assert "OBJ, STL, PLY, glTF or GLB" in refusal(written("a.fbx", "Kaydara")).message
    assert "Remove #Stairs" in refusal(ball("ball.stl"), "Stairs").message
