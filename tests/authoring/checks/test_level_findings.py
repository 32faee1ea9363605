"""What `check` says of meshes, height fields and hulls."""

import numpy as np
import pytest
from levels import cuboid, joined, mesh, room, scenery, stairs, terrain

import rigsim

SHAPE = "bodies.level.shapes[0]"
WALL = np.array([(-10, 0, -10), (10, 0, -10), (10, 0, 10), (-10, 0, 10)]), np.array([[0, 1, 2], [0, 2, 3]])
OCTAHEDRON = np.concatenate([np.eye(3), -np.eye(3)])


def inline(level, **keys):
    return {"type": "mesh", "vertices": level[0].tolist(), "triangles": level[1].tolist(), **keys}


def scene(shape, **bodies):
    return {"format": "scene/1", "bodies": {"level": {"motion": "static", "shapes": [shape]}, **bodies}}


def changed(level, scale=1, shift=0):
    return level[0] * scale + shift, level[1]


def y_up(level):
    return level[0][:, [0, 2, 1]] * (1, 1, -1), level[1]


def ball(*position):
    return {"position": list(position), "shapes": [{"type": "sphere", "radius": 0.2}]}


def codes(body, **keys):
    return [finding.code for finding in rigsim.check(rigsim.Scene(bodies={"level": body}, **keys))]


UPRIGHT = {
    "room": room(),
    "centred room": changed(room(), shift=(0, 4, -1.5)),
    "corridor": room(30, 1.5, 3),
    "shaft": room(3, 2, 40),
    "hall": room(200, 120, 25),
    "stairs": stairs(),
    "long narrow stairs": changed(stairs(80, 1), shift=(0, 0.5, 0)),
    "stairs that go down": changed(stairs(80, 1), (1, 1, -1), (0, 0.5, 0)),
    "slab": cuboid((-500, -500, -1), (500, 500, 0)),
    "terrain": terrain(),
    "mountains": terrain(40, 20_000, 2000),
    "mountains on a plinth": joined(terrain(40, 1000, 60), cuboid((-500, -500, -200), (500, 500, -60))),
}


@pytest.mark.parametrize("name", UPRIGHT)
def test_upright_levels_in_metres_pass(name):
    assert codes(scenery(UPRIGHT[name])) == []
    assert codes(rigsim.Body(motion="static", shapes=[mesh(y_up(UPRIGHT[name]), up="y")])) == []


@pytest.mark.parametrize(
    ("shape", "share"),
    [
        (inline(y_up(terrain(8))), 100),
        (inline(changed(y_up(terrain(8)), shift=(20, 7, 20))), 100),
        (inline(terrain(8), up="y"), 100),
        (inline(y_up(room())), 59.7),
        (inline(room(), up="y"), 59.7),
        (inline(WALL), 100),
    ],
)
def test_a_level_on_its_side(draft, shape, share):
    draft(scene(shape)).finds("on-its-side", SHAPE, share)


def test_what_is_meant_to_stand_so_passes():
    assert codes(scenery(WALL), ground=True) == []
    assert codes(scenery(y_up(terrain()), rotation={"axis": (1, 0, 0), "angle": "90deg"})) == []
    assert codes(scenery(y_up(terrain())), gravity=(0, -9.81, 0)) == []


@pytest.mark.parametrize(("level", "height"), [(room(), 300), (stairs(), 204)])
def test_a_level_in_centimetres(draft, level, height):
    (finding,) = draft(scene(inline(changed(level, 100)))).finds("centimetres", SHAPE, height)
    assert finding.suggested_value == 0.01


def test_a_hull_in_centimetres_keeps_its_points(draft):
    rock = {"mass": 5, "shapes": [{"type": "hull", "points": (20 * OCTAHEDRON).tolist()}]}
    (finding,) = draft({"format": "scene/1", "bodies": {"rock": rock}}).finds("centimetres", "bodies.rock.shapes", 40)
    assert (finding.suggested_key[-1], finding.suggested_value) == ("scale", 0.01)


def test_a_character_may_stand_in_a_room(draft):
    assert draft(scene(inline(room())), {"characters.a": {"rig": "humanoid"}}).check() == []


@pytest.mark.parametrize(
    ("start", "depth", "end"),
    [
        ((0, 0, 0.15), 0.05, (0, 0, 0.2)),
        ((0, 0, -0.1), 0.1, (0, 0, 0.2)),
        ((5.05, 0, 1), 0.15, (4.8, 0, 1)),
        ((0, 0, 2.9), 0.1, (0, 0, 2.8)),
    ],
)
def test_a_body_across_a_face_is_moved_into_the_room(draft, start, depth, end):
    (finding,) = draft(scene(inline(room()), ball=ball(*start))).finds("overlap", "bodies.ball.position", depth)
    assert "across a face of level" in finding.message
    assert finding.suggested_value == pytest.approx(end, abs=0.002)


def test_a_character_to_its_waist_in_a_hill(draft):
    hill = {"type": "heightfield", "size": [20, 20], "heights": [[0.9, 0.9, 0.9, 5]] * 2}
    document = draft(scene(hill), {"characters.a": {"rig": "humanoid"}})
    (finding,) = document.check()
    assert (finding.code, finding.suggested_value) == ("overlap", pytest.approx([0, 0, 0.9], abs=0.003))


def test_a_turned_hull_reaches_as_low_as_its_corners(draft):
    rock = {
        "rotation": {"axis": [1, 0, 0], "angle": "45deg"},
        "shapes": [{"type": "hull", "points": OCTAHEDRON.tolist()}],
    }
    document = {"format": "scene/1", "ground": True, "bodies": {"rock": rock}}
    assert draft(document, {"bodies.rock.position": [0, 0, 0.71]}).check() == []
    sunk = {"bodies.rock.position": [0, 0, 0.6]}
    draft(document, sunk).finds("inside-ground", "bodies.rock.position", 0.107)
    draft({"format": "rig/1", "bodies": {"rock": rock}}, sunk).finds("inside-ground", "bodies.rock.shapes[0]", 0.107)
