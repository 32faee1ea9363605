"""Hulls and meshes overlap by their faces, and not by the boxes round them."""

import numpy as np
import pytest
from levels import cuboid, joined, room, scenery, terrain

from rigsim import Body, Box, Capsule, HeightField, Hull, Sphere
from rigsim.maths import arrays as r
from rigsim.maths.triangle_tree import TriangleTree
from rigsim.model.bodies.overlap import colliders, overlaps

SIZE = np.array([0.8, 0.5, 0.3])
BRICK = Hull(points=cuboid(-SIZE / 2, SIZE / 2)[0])
SHAPES = {
    "sphere": Sphere(radius=0.3),
    "capsule": Capsule(start=(-0.3, 0, 0), end=(0.3, 0.1, 0), radius=0.15),
    "box": Box(size=(0.4, 0.6, 0.2)),
    "hull": Hull(points=np.random.default_rng(1).normal(0, 0.2, (30, 3))),
}


def depth(*bodies):
    return max((amount for _, _, amount in overlaps(bodies)), default=0.0)


def anywhere(random, shape):
    return Body(shapes=[shape], position=random.normal(0, 0.22, 3), rotation=r.unit(random.normal(size=4)))


def by_search(body, points):
    """Return the least overlap with some points along any direction, by ever finer random search."""
    (part,), random = colliders(body), np.random.default_rng(0)
    own = part.segment if part.solid.radius else part.convex.vertices
    differences, best = (own[:, None] - points).reshape(-1, 3), r.unit(random.normal(size=(24, 3)))
    for spread in 0.7 ** np.arange(24):
        tried = r.unit(best[:, None] + spread * random.normal(size=(24, 40, 3)) * (np.arange(40) > 0)[:, None])
        amounts = (tried @ differences.T).max(axis=-1)
        best = tried[np.arange(24), amounts.argmin(axis=1)]
    return max(amounts.min() + part.solid.radius, 0)


@pytest.mark.parametrize("name", ["sphere", "capsule", "box"])
def test_a_hull_of_a_box_overlaps_as_the_box_does(name):
    random, found = np.random.default_rng(2), []
    for _ in range(60):
        box, other = anywhere(random, Box(size=SIZE)), anywhere(random, SHAPES[name])
        found.append(expected := depth(box, other))
        if name != "capsule" or expected < SHAPES[name].radius:  # Past its axis, a box gives only the deepest point.
            assert depth(box.replace(shapes=[BRICK]), other) == pytest.approx(expected, abs=1e-6)
    assert 0 < np.count_nonzero(found) < len(found)


@pytest.mark.parametrize("name", SHAPES)
def test_depths_are_the_shortest_way_out(name):
    random, found = np.random.default_rng(3), []
    for _ in range(10):
        body, hull, corners = anywhere(random, SHAPES[name]), anywhere(random, BRICK), random.normal(0, 0.4, (3, 3))
        found += [depth(body, hull), depth(scenery((corners, [[0, 1, 2]])), body)]
        expected = [by_search(body, colliders(hull)[0].convex.vertices), by_search(body, corners)]
        assert found[-2:] == pytest.approx(expected, abs=2e-3)
    assert np.count_nonzero(found) > 8


def test_the_corner_that_a_hull_lacks_is_free():
    wedge = Body(shapes=[Hull(points=[(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)])])
    assert depth(wedge, Body(position=(0.8, 0.8, 0.8), shapes=[SHAPES["sphere"]])) == 0


@pytest.mark.parametrize("name", SHAPES)
def test_a_room_is_hollow_wherever_it_is(name):
    level = scenery(room(), position=(5000, 0, 2), rotation={"axis": (0, 0, 1), "angle": 0.4})
    body = Body(position=(5001, 1, 3), shapes=[SHAPES[name]])
    assert depth(level, body) == 0
    lowest = colliders(body)[0].bounds[0][2]
    assert depth(level, body.replace(position=(5001, 1, 3 + 2 - lowest - 0.05))) == pytest.approx(0.05)


def test_fine_and_empty_triangles_make_no_difference():
    line = np.array([(0, 0, 0), (0, 0, 0.3), (0, 0, 0.6)]), np.array([[0, 1, 2], [1, 1, 1]])
    level = scenery(joined(terrain(200, 2, 0), line))
    assert depth(level, Body(position=(0, 0, 0.4), shapes=[Box(size=(1, 1, 1))])) == pytest.approx(0.1)
    assert depth(level, Body(position=(0, 0, 0.5), shapes=[SHAPES["sphere"]])) == 0


def test_a_height_field_has_valleys_and_never_meets_a_mesh():
    valley = Body(motion="static", shapes=[HeightField(size=(2, 2), heights=[[1, 0, 1]] * 2)])
    ball = Body(position=(0, 0, 0.3 * 2**0.5), shapes=[SHAPES["sphere"]])
    assert depth(valley, ball) == 0
    assert depth(valley, ball.replace(position=(0, 0, 0.2 * 2**0.5))) == pytest.approx(0.1)
    assert depth(valley, scenery(room(1, 1, 1))) == 0


def test_the_tree_finds_what_a_full_search_does():
    vertices, triangles = terrain(130)
    tree, corners, random = TriangleTree(vertices, triangles), vertices[triangles], np.random.default_rng(4)
    for low in random.uniform((-22, -22, -1), (20, 20, 0), (20, 3)):
        expected = corners[((corners.min(axis=1) <= low + 2) & (corners.max(axis=1) >= low)).all(axis=1)]
        found = [each for run in tree.near(low, low + 2, 50) for each in run.swapaxes(0, 1).tolist()]
        assert sorted(found) == sorted(expected.tolist())
