"""Trigonometry, rotations and mass frames against independent references."""

import math

import numpy as np
import pytest

from rigsim.maths import tuples as g
from rigsim.model import Body, Box, Capsule, Sphere, mass_frame


def matrix(q):
    return np.array([g.rotate(q, axis) for axis in (g.X, g.Y, g.Z)]).T


def tensor(frame):
    return matrix(frame.rotation) @ np.diag(frame.inertia) @ matrix(frame.rotation).T


def test_trigonometry_matches_libm():
    for angle in np.linspace(-13, 13, 2001).tolist():
        y, x = math.sin(angle), math.cos(angle)
        assert (g.sin(angle), g.cos(angle), g.atan2(y, x)) == pytest.approx((y, x, math.atan2(y, x)), abs=2e-15)


def test_rotations():
    for raw in np.random.default_rng(1).normal(size=(200, 4)).tolist():
        q = g.normalize(tuple(raw))
        assert g.normalize(q) == q
        x, y = g.rotate(q, g.X), g.rotate(q, g.Y)
        assert matrix(g.from_axes(x, y)) == pytest.approx(matrix(q))
        assert matrix(g.multiply(q, g.from_axis_angle(g.Z, math.pi / 2)))[:, 0] == pytest.approx(y)
        assert g.rotate(g.between(g.X, x, g.Y), g.X) == pytest.approx(x)


def test_a_compound_body_matches_a_sum_over_a_grid():
    box = Box(size=(0.3, 0.5, 0.2), center=(0.5, 0.4, 0), rotation={"axis": (1, 2, 3), "angle": 1})
    capsule = Capsule(start=(-0.6, 0, -0.3), end=(-0.2, 0.4, 0.3), radius=0.2)
    sphere = Sphere(radius=0.25, center=(0.1, -0.5, 0.4))
    ticks = np.arange(-0.9, 0.9, 0.015)
    grid = np.stack(np.meshgrid(ticks, ticks, ticks), -1).reshape(-1, 3)
    axis, offset = np.subtract(capsule.end, capsule.start), grid - capsule.start
    inside = np.linalg.norm(offset - np.outer(np.clip(offset @ axis / (axis @ axis), 0, 1), axis), axis=1) < 0.2
    inside |= np.linalg.norm(grid - sphere.center, axis=1) < 0.25
    inside |= (abs((grid - box.center) @ matrix(box.rotation)) < np.divide(box.size, 2)).all(1)
    points, cell = grid[inside], 1000 * 0.015**3
    arms = points - points.mean(0)

    frame = mass_frame(Body(shapes=[box, capsule, sphere]))
    assert frame.mass == pytest.approx(cell * len(points), rel=0.005)
    assert frame.center == pytest.approx(points.mean(0), abs=0.002)
    assert tensor(frame) == pytest.approx(cell * ((arms**2).sum() * np.eye(3) - arms.T @ arms), abs=0.15)


def test_a_turned_box_keeps_its_moments():
    box = Box(size=(1, 2, 3), rotation={"axis": (3, 1, 2), "angle": 2})
    turn = matrix(box.rotation)
    assert tensor(mass_frame(Body(mass=12, shapes=[box]))) == pytest.approx(turn @ np.diag([13, 10, 5]) @ turn.T, 1e-12)


def test_authored_values_stand():
    body = Body(mass=5, shapes=[Sphere(radius=1)])
    assert mass_frame(body.replace(center_of_mass=g.X)) == (5, g.X, g.IDENTITY, pytest.approx((2, 2, 2)))
    assert mass_frame(Body(mass=5, inertia=(1, 2, 3), inertia_rotation=(1, 0, 0, 0)))[2:] == ((1, 0, 0, 0), (1, 2, 3))
    assert mass_frame(body.replace(mass=None, motion="kinematic")).mass == 0
