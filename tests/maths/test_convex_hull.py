"""Convex hulls against Qhull's."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from rigsim.maths.convex_hull import FlatError, convex_hull

RANDOM = np.random.default_rng(0)
LATTICE = np.array(list(product(range(5), repeat=3)), float)
TURNS = np.linspace(0, 2 * np.pi, 32, endpoint=False)
PRISM = np.array([(np.cos(turn), np.sin(turn), z) for turn in TURNS for z in (0, 1)])
BALL = Rotation.random(400, random_state=0).apply((1, 0, 0))
CLOUDS = {
    "cloud": RANDOM.normal(size=(2000, 3)),
    "ball": BALL,
    "lattice": LATTICE,
    "prism": PRISM,
    "doubled": np.r_[PRISM, PRISM + RANDOM.normal(size=PRISM.shape) * 1e-7],
    "rough lattice": LATTICE + RANDOM.normal(size=LATTICE.shape) * 4e-5,
    "plate": PRISM * (1, 1, 0.002),
    "rod": PRISM * (0.002, 0.002, 1),
    "far": PRISM + 5000,
}


@pytest.mark.parametrize("name", CLOUDS)
@pytest.mark.parametrize("seed", range(6))
def test_it_is_closed_and_holds_the_points_as_tightly_as_qhull(name, seed):
    points = (Rotation.random(random_state=seed) if seed else Rotation.identity()).apply(CLOUDS[name])
    hull, slack = convex_hull(points, 1024), 4e-5 * np.ptp(points, axis=0).max()
    normals, levels = hull.planes[:, :3], hull.planes[:, 3]
    assert np.array_equal(hull.vertices, points[hull.rows]) and hull.left_out == 0
    assert np.linalg.norm(normals, axis=1) == pytest.approx(1)
    assert (points @ normals.T - levels).max() < slack
    assert len(hull.vertices) - len(hull.edges) + len(hull.planes) == 2
    for ends, faces in product(hull.edges.T[:2], hull.edges.T[2:]):
        assert abs((hull.vertices[ends] * normals[faces]).sum(axis=1) - levels[faces]).max() < 2 * slack
    volume, theirs = np.linalg.det(hull.vertices[hull.triangles] - points[0]).sum() / 6, ConvexHull(points)
    assert volume == pytest.approx(theirs.volume, abs=slack * theirs.area / 4)


@pytest.mark.parametrize(("points", "counts"), [(LATTICE, (8, 12, 6)), (PRISM, (64, 96, 34))])
def test_triangles_in_one_plane_are_one_face_and_edges_go_anticlockwise_round_their_first(points, counts):
    hull = convex_hull(Rotation.random(random_state=1).apply(points), 1024)
    assert (len(hull.vertices), len(hull.edges), len(hull.planes)) == counts
    start, end, first, second = hull.edges.T
    along = np.cross(hull.planes[first, :3], hull.planes[second, :3])
    assert (((hull.vertices[end] - hull.vertices[start]) * along).sum(axis=1) > 0).all()


def test_too_many_corners_leave_out_those_that_matter_least():
    hull = convex_hull(BALL, 100)
    assert len(hull.vertices) == 100
    assert hull.left_out == pytest.approx((BALL @ hull.planes[:, :3].T - hull.planes[:, 3]).max())
    assert 0 < hull.left_out < 0.08


@pytest.mark.parametrize("flat", [LATTICE[:1], LATTICE[:5], LATTICE[:25], LATTICE[[0, 7, 99]], np.ones((6, 3))])
@pytest.mark.parametrize("seed", range(3))
def test_points_with_no_volume(flat, seed):
    with pytest.raises(FlatError):
        convex_hull((Rotation.random(random_state=seed) if seed else Rotation.identity()).apply(flat), 1024)
