"""Meshes, height fields and hulls as definitions."""

import gc
import json
import pickle
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation

import rigsim
from rigsim import Body, Box, DefinitionError, HeightField, Hull, Mesh
from rigsim.documents import bounds
from rigsim.model import mass_frame

CUBE = np.array(list(product((-0.5, 0.5), repeat=3)))
WEDGE = [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)]
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]


def wedge_file(name, scale=1):
    Path(name).parent.mkdir(exist_ok=True)
    trimesh.Trimesh(np.array(WEDGE) * scale, FACES, process=False).export(name)
    return name


def tensor(frame):
    axes = Rotation.from_quat(frame.rotation).as_matrix()
    return axes @ np.diag(frame.inertia) @ axes.T


def test_a_hull_of_a_boxs_corners_has_its_mass():
    turn, size, center = Rotation.random(random_state=0), (0.2, 0.5, 0.9), (3, -2, 1)
    hull = mass_frame(Body(shapes=[Hull(points=turn.apply(np.r_[CUBE, CUBE / 2] * size) + center)]))
    box = mass_frame(Body(shapes=[Box(size=size, center=center, rotation=turn.as_quat())]))
    assert (hull.mass, *hull.center) == pytest.approx((box.mass, *box.center))
    assert tensor(hull) == pytest.approx(tensor(box))


@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 1, 0.5)])
def test_any_hull_has_the_mass_that_trimesh_finds(scale):
    points = np.random.default_rng(0).exponential(size=(60, 3))
    ours = mass_frame(Body(density=1, shapes=[Hull(points=points, scale=scale)]))
    theirs = trimesh.convex.convex_hull(points * scale)
    assert (ours.mass, *ours.center) == pytest.approx((theirs.volume, *theirs.center_mass))
    assert tensor(ours) == pytest.approx(theirs.moment_inertia)


def test_scale_is_along_the_files_axes_and_up_is_the_formats():
    assert Mesh(file=wedge_file("a.obj"), scale=(2, 1, 1)).surface.bounds == ((0, 0, 0), (2, 2, 3))
    for kind in (Mesh, Hull):
        assert kind(file=wedge_file("a.glb"), scale=(1, 10, 1)).surface.bounds == ((0, -3, 0), (1, 0, 20))
        assert kind(file="a.obj", up="y").surface.bounds == kind(file="a.glb").surface.bounds
        assert kind(file="a.glb", up="z").surface.bounds == kind(file="a.obj").surface.bounds


def test_another_file_brings_its_own_up():
    assert Mesh(file=wedge_file("a.glb")).replace(file=wedge_file("a.obj")) == Mesh(file="a.obj")
    assert Hull(file="a.obj").replace(scale=2).replace(file="a.glb") == Hull(file="a.glb", scale=2)
    assert Hull(file="a.obj").replace(points=CUBE).files == ()
    assert Hull(file="a.obj", up="y").replace(friction=1).replace(file="a.obj").up == "y"


def test_a_height_field_is_laid_out_as_a_map():
    heights = np.array([[0, 0, 255], [51, 0, 0]], np.uint8)
    Image.fromarray(heights).save("land.png")
    field = HeightField(file="land.png", size=(4, 2), height=10)
    assert field.surface == HeightField(heights=heights / 255 * 10, size=(4, 2)).surface
    vertices, triangles = (table.values for table in field.surface)
    assert vertices[[0, 2, 3]].tolist() == [[-2, 1, 0], [2, 1, 10], [-2, -1, 2]]
    assert trimesh.triangles.cross(vertices[triangles])[:, 2].tolist() == [4] * 4
    with pytest.raises(DefinitionError, match="needs `height`"):
        HeightField(file="land.png", size=(4, 2))


@pytest.mark.parametrize("size", [3, 70])
def test_documents_and_pickles_need_no_file(size):
    np.save("land.npy", np.random.default_rng(0).normal(size=(size, size)))
    field = HeightField(file="land.npy", size=(9, 9))
    trimesh.Trimesh(*map(np.array, field.surface), process=False).export("land.glb")
    body = Body(motion="static", shapes=[field, Mesh(file="land.glb", scale=2), Hull(file="land.glb", friction=0.1)])
    text, pickled = json.dumps(body.to_document()), pickle.dumps(body)
    surfaces = [np.array(table) for shape in body.shapes for table in shape.surface]
    assert "land" not in text and Body.from_document(json.loads(text)) == body == pickle.loads(pickled)
    del body, field
    gc.collect()
    for again in (Body.from_document(json.loads(text)), pickle.loads(pickled)):
        assert all(map(np.array_equal, surfaces, (table for shape in again.shapes for table in shape.surface)))
    with pytest.raises(DefinitionError, match="no file is read"):
        Mesh.from_document({"file": "land.glb"})


@pytest.mark.parametrize(
    ("kind", "keys", "words"),
    [
        (Mesh, {}, "needs a `file`, or `vertices` and `triangles`"),
        (Mesh, {"vertices": WEDGE}, "needs a `file`"),
        (Mesh, {"file": "a.obj", "vertices": WEDGE}, "vertices: cannot be given with `file`"),
        (Mesh, {"file": "b.obj"}, "b.obj: no such file. Did you mean a.obj?"),
        (Mesh, {"file": "a.obj#Stairs"}, "file: .*a.obj: .*no node Stairs"),
        (Mesh, {"file": 3}, "not a path"),
        (Mesh, {"file": "a.obj", "scale": (1, 0, 1)}, "scale of 0"),
        (Mesh, {"file": "a.obj", "scale": 1e6}, "file: a.obj: it reaches 3e"),
        (Mesh, {"file": "a.obj", "up": "x"}, "up: "),
        (Mesh, {"vertices": WEDGE, "triangles": [(0, 1, 2), (1, 4, 2)]}, r"triangles\[1\]\[1\]: there is no vertex 4"),
        (Mesh, {"vertices": WEDGE, "triangles": [(0, 1, 1)]}, "no triangle has any area"),
        (HeightField, {"heights": [[0, 1]], "size": (1, 1)}, "at least 2 by 2"),
        (HeightField, {"heights": [[0, 1], [0, 1]], "size": (1, 0)}, r"size\[1\]"),
        (Hull, {"points": WEDGE[:3]}, "one plane"),
        (Hull, {"points": WEDGE, "scale": (1e-5, 1, 1)}, "1e-05 m across"),
        (Hull, {"points": WEDGE, "scale": 1e-200}, "across"),
    ],
)
def test_mistakes(kind, keys, words):
    wedge_file("a.obj")
    with pytest.raises(DefinitionError, match=words):
        kind(**keys)


def test_only_a_hull_can_be_dynamic_or_in_a_rig():
    for sheet in (Mesh(vertices=WEDGE, triangles=FACES), HeightField(heights=np.eye(2), size=(1, 1))):
        with pytest.raises(DefinitionError, match="use hull"):
            Body(shapes=[sheet], mass=1, inertia=(1, 1, 1))
        with pytest.raises(DefinitionError, match="use hull"):
            rigsim.Rig(bodies={"base": Body(motion="kinematic", shapes=[sheet])})


def test_a_hull_says_when_it_leaves_corners_out(monkeypatch):
    monkeypatch.setattr(bounds, "HULL_CORNERS", 50)
    trimesh.creation.icosphere(2).export("ball.stl")
    with pytest.warns(rigsim.RigsimWarning, match=r"ball.stl: a hull keeps 50 corners.* mm outside"):
        assert len(Hull(file="ball.stl").points) == 50


@pytest.mark.parametrize("name", ["foot.obj", "foot.glb"])
def test_a_rig_finds_its_hull_beside_it_mirrors_it_and_sees_it_change(name):
    wedge_file(f"rigs/{name}")
    body = {"position": [0, 5, 0], "shapes": [{"type": "hull", "file": name}]}
    rig = {"format": "rig/1", "mirror": {"from": "_l", "to": "_r"}, "bodies": {"foot_l": body}}
    Path("rigs/feet.json").write_text(json.dumps(rig))
    left, right = (body.shapes[0] for body in rigsim.load_rig("rigs/feet.json").bodies.values())
    assert sorted(right.polytope.vertices.tolist()) == sorted((left.polytope.vertices * (1, -1, 1)).tolist())
    assert left.files == right.files == (str(Path("rigs", name).absolute()),)
    wedge_file(f"rigs/{name}", scale=2)
    edited = rigsim.load_rig("rigs/feet.json").bodies["foot_l"].shapes[0]
    assert np.array_equal(edited.surface.bounds, 2 * np.array(left.surface.bounds))
    assert rigsim.load_rig("humanoid") is rigsim.load_rig("humanoid")
