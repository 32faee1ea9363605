"""Triangles cover a polygon exactly if none faces backward and their edges add up to its outline."""

from collections import Counter

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rigsim.maths.polygons import triangulate

COMB = [(0, 0), (7, 0), *((x, y) for n in (6, 4, 2, 0) for x, y in ((n + 1, 1), (n + 1, 3), (n, 3), (n, 1)))]
FRAME = [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)]
"""A square with a hole, which a bridge joins to its outline."""
SHAPES = {
    "dart": [(0, 0), (2, 1), (4, 0), (2, 3)],
    "straight runs": [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1)],
    "repeated corner": [(0, 0), (2, 0), (2, 0), (2, 2), (1, 1), (0, 2)],
    "comb": COMB,
    "frame": FRAME,
}


def check(flat, rotation):
    flat = np.array(flat, float)
    outline = np.arange(len(flat))
    triangles = triangulate(np.c_[flat, np.zeros(len(flat))] @ rotation, outline, np.array([len(flat)]))
    assert np.linalg.det(flat[triangles[:, 1:]] - flat[triangles[:, :1]]).min() > -1e-12
    edges = Counter(pair for a, b, c in triangles.tolist() for pair in ((a, b), (b, c), (c, a)))
    unmatched = edges - Counter({(b, a): count for (a, b), count in edges.items()})
    assert sorted(unmatched) == list(zip(outline, np.roll(outline, -1), strict=True))


@pytest.mark.parametrize("name", SHAPES)
def test_from_any_corner_in_any_plane(name):
    for first in range(len(SHAPES[name])):
        for rotation in (np.eye(3), np.eye(3)[::-1], Rotation.random(random_state=first).as_matrix()):
            check(np.roll(SHAPES[name], first, axis=0), rotation)


@pytest.mark.parametrize("size", [5, 12, 300])
def test_jagged_stars(size):
    random, turns = np.random.default_rng(size), np.linspace(0, 2 * np.pi, size, endpoint=False)
    for _ in range(5):
        check(np.c_[np.cos(turns), np.sin(turns)] * random.uniform(0.05, 1, (size, 1)), np.eye(3))


def test_polygons_keep_their_order_and_tangled_ones_still_give_triangles():
    random = np.random.default_rng(0)
    counts = random.integers(3, 14, 60)
    owners = np.repeat(np.arange(60), counts)
    points = random.normal(size=(len(owners), 3)) * (owners % 7 > 0)[:, None]
    triangles = triangulate(points, np.arange(len(owners)), counts)
    assert (owners[triangles] == np.repeat(np.arange(60), counts - 2)[:, None]).all()
