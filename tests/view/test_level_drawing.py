"""Hulls, meshes and height fields are drawn where they are, and the camera can see past them."""

import gc
import itertools
import weakref
from pathlib import Path

import numpy as np
import pytest
from levels import cuboid, mesh, room, scenery, terrain, write_obj

import rigsim
from rigsim.view import session as sessions
from rigsim.view import surfaces
from rigsim.view.camera import FIELD_OF_VIEW, Framing
from rigsim.view.draw_list import BODIES, LEVELS, OVERLAYS
from rigsim.view.drawing import draw
from rigsim.view.frame_history import FrameHistory
from rigsim.view.renderer import Renderer
from rigsim.view.server import LOOPBACK, serving
from rigsim.view.session import Session
from rigsim.view.sight import is_hidden
from rigsim.view.sources import Source
from rigsim.view.transforms import Frames
from rigsim.world import view_of

BALL = rigsim.Body(position=(0, 0, 1), shapes=[rigsim.Sphere(radius=0.1)])
POINTS = np.random.default_rng(0).normal(1, (0.1, 0.2, 0.3), (20, 3))
SCENE = "format: scene/1\nframes: 2\nbodies: {level: {motion: static, shapes: [{type: mesh, file: level.obj}]}}\n"


def start_of(**bodies):
    return FrameHistory.begin(view_of(rigsim.World(rigsim.Scene(bodies=bodies))).state, 0)


def drawn(history, layer):
    (found,) = [each for each in draw(history.frames[0], OVERLAYS).copies().items() if each[0].layer == layer]
    return found


@pytest.mark.parametrize(
    ("shape", "motion", "layer"),
    [
        (rigsim.Hull(points=POINTS, scale=(1, -2, 1)), "dynamic", BODIES),
        (mesh(cuboid((5000, 0, 1), (5001, 2, 4)), up="y"), "static", LEVELS),
        (rigsim.HeightField(size=(2, 3), heights=np.eye(4), height=0.5), "kinematic", LEVELS),
    ],
)
def test_a_shape_is_drawn_where_it_is(shape, motion, layer):
    body = rigsim.Body(motion=motion, position=(1, 2, 3), rotation={"euler": (0.3, 0.5, 0.7)}, shapes=[shape])
    look, copies = drawn(start_of(it=body), layer)
    found = Frames(copies.positions, copies.rotations).moved(look.mesh.vertices * copies.scales).position
    wanted = Frames(np.array([body.position]), np.array([body.rotation])).moved(shape.surface.vertices.values).position
    assert abs(found[look.mesh.faces] - wanted[shape.surface.triangles.values]).max() < 1e-3
    assert look.mesh.is_sheet == (layer == LEVELS)


def test_equal_shapes_are_copies_of_one_mesh():
    tiles = {f"tile{n}": scenery(terrain(), position=(40 * n, 0, 0)) for n in range(3)}
    assert len(drawn(start_of(**tiles), LEVELS)[1].positions) == 3


def test_a_huge_mesh_is_drawn_coarsely_with_a_warning(monkeypatch):
    monkeypatch.setattr(surfaces, "MOST_TRIANGLES", 5000)
    with pytest.warns(rigsim.RigsimWarning, match="mesh of 28,800 triangles is drawn with"):
        coarse = surfaces.mesh_of(mesh(terrain(120)))
    x, y, z = coarse.vertices.T
    assert 2000 < len(coarse.faces) <= 5000
    assert abs(z - np.sin(9 * x / 40) * np.sin(7 * y / 40)).max() < 0.02


def test_a_level_alone_fills_the_view():
    level = cuboid((5000, 0, 0), (5030, 20, 5))
    framing = Framing.of(start_of(level=scenery(level)))
    rays = level[0] - framing.target(0) - framing.eye
    angles = np.arccos(-rays @ framing.eye / np.linalg.norm(rays, axis=1) / np.linalg.norm(framing.eye))
    assert FIELD_OF_VIEW / 4 < angles.max() < FIELD_OF_VIEW / 2


@pytest.mark.parametrize("motion", ["static", "kinematic"])
def test_the_camera_frames_what_is_on_a_level(motion):
    land = rigsim.Body(motion=motion, shapes=[mesh(terrain(size=4000))])
    framing = Framing.of(start_of(land=land, ball=BALL))
    assert framing.target(0) == pytest.approx(BALL.position)
    assert 3 < np.linalg.norm(framing.eye) < 8
    assert framing.reach > 4000
    assert not framing.is_blocked


def test_the_camera_goes_round_a_wall():
    usual = Framing.of(start_of(level=scenery(terrain(height=0)), ball=BALL)).eye
    wall = scenery(cuboid((-9, -2, 0), (9, -1.9, 9)), rotation={"euler": (0, 0, 0.7)})
    framing = Framing.of(history := start_of(wall=wall, ball=BALL))
    state, ball = history.frames[0], np.array(BALL.position)
    assert is_hidden(state, ball, ball + usual)
    assert not is_hidden(state, ball, ball + framing.eye)
    assert not framing.is_blocked


def test_only_a_room_too_small_for_the_camera_blocks_it():
    assert Framing.of(start_of(room=scenery(room(3, 3, 2)), ball=BALL)).is_blocked
    assert not Framing.of(start_of(room=scenery(room(12, 12, 4)), ball=BALL)).is_blocked


@pytest.fixture
def session():
    write_obj(Path("level.obj"), room(height=3.125))
    Path("scene.yaml").write_text(SCENE, encoding="utf-8")
    return Session([Source.open("scene.yaml")])


def test_saving_a_mesh_file_reloads_it_and_frees_the_old_one(session):
    pytest.importorskip("viser")
    old = weakref.ref(drawn(session.history, LEVELS)[0].mesh)
    with serving(LOOPBACK, 0) as server:
        renderer = Renderer(server)
        renderer.show(draw(session.history.at(0), ()), np.zeros(3))
        assert not session.reload()
        Path("level.obj").write_text("v 0 0 nan\n", encoding="utf-8")
        assert not session.reload()
        assert "level.obj" in session.file_error
        write_obj(Path("level.obj"), room(height=5))
        assert session.reload()
        renderer.set_up(session.history, Framing.of(session.history))
        renderer.show(draw(session.history.at(0), ()), np.zeros(3))
        gc.collect()
        assert old() is None
    assert np.ptp(drawn(session.history, LEVELS)[0].mesh.vertices[:, 2]) == 5


def test_a_slow_load_that_fails_is_not_repeated_at_once(session, monkeypatch):
    monkeypatch.setattr(sessions, "monotonic", itertools.count().__next__)
    Path("scene.yaml").write_text(SCENE.replace("level.obj", "other.obj"), encoding="utf-8")
    assert not session.reload()
    write_obj(Path("other.obj"), room())
    assert not session.reload()
    assert any(session.reload() for _ in range(10))
