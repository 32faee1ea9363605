"""Each row's Jacobian is the slope of its value. The solver's own functions run here in float64."""

import numpy as np
import pytest
from pytest import approx

from rigsim.kernels.constraints.general_joint.swing_twist import Flat, angular_rows, place
from rigsim.kernels.data.joints import JointSettings
from rigsim.kernels.lanes.vectors import Quat, Vec3

COUNT, STEP = 400, 1e-4
HINGE = {"is_hinge": 1, "is_lopsided": 0}
ROUND = {"is_hinge": 0, "is_lopsided": 0}
LOPSIDED = {"is_hinge": 0, "is_lopsided": 1}


@pytest.fixture
def random():
    with np.errstate(all="ignore"):
        yield np.random.default_rng(7)


def full(value):
    return np.full(COUNT, float(value))


def vectors(random):
    return Vec3(*random.normal(size=(3, COUNT)))


def rotations(random):
    return Quat(*random.normal(size=(4, COUNT))).normalized()


def turn(x, y, z):
    vector = np.array(np.broadcast_arrays(x, y, z))
    angle = np.linalg.norm(vector, axis=0)
    return Quat(*(vector * np.sinc(angle / (2 * np.pi)) / 2), np.cos(angle / 2))


def slope(value_at):
    """The solver's arctangent is in pieces that meet to 6e-8 rad. The median steps over such a seam."""
    values = np.array([value_at(step * STEP) for step in (-3, -1, 1, 3)])
    central = (values[2] - values[1]) / (2 * STEP)
    return np.median(
        [central, (values[3] - values[0]) / (6 * STEP), *np.diff(values, axis=0)[::2] / (2 * STEP)], axis=0
    )


class Pair:
    """Two bodies with random frames and velocities, whose angular frames differ by `relative`."""

    def __init__(self, random, relative, **modes):
        frames = {name: rotations(random) for name in ("rotation_a", "rotation_b", "linear_rotation_b")}
        self.settings = JointSettings(
            anchor_a=vectors(random),
            anchor_b=vectors(random),
            angular_min=Vec3(*map(full, (-3, -0.3, -0.2))),
            angular_max=Vec3(*map(full, (3, 2, 0.8))),
            **frames,
            **{name: full(value) for name, value in modes.items()},
        )
        self.turn_b = rotations(random)
        self.turn_a = self.turn_b * frames["rotation_b"] * relative * frames["rotation_a"].inverse()
        self.offset, self.velocity, self.spin_a, self.spin_b = (vectors(random) for _ in range(4))

    def placed(self, time):
        turn_a, turn_b = turn(*self.spin_a * time) * self.turn_a, turn(*self.spin_b * time) * self.turn_b
        return place(self.settings, self.offset + self.velocity * time, turn_a, turn_b)

    def rows(self, time):
        return angular_rows(self.settings, self.placed(time).relative, full(0), full(0)).rows

    def rate(self, row):
        return self.placed(0.0).frame_b.rotate(self.rows(0.0)[row].axis).dot(self.spin_a - self.spin_b)


def swung(random):
    """Return a swing vector of up to 155°, a twist, and the rotation that they make."""
    angle, heading, twist = random.uniform((0.1, -np.pi, -3), (2.7, np.pi, 3), (COUNT, 3)).T
    swing = Flat(angle * np.cos(heading), angle * np.sin(heading))
    return swing, twist, turn(0, *swing) * turn(twist, 0, 0)


@pytest.mark.parametrize("axis", "xyz")
def test_linear_rows(random, axis):
    pair = Pair(random, rotations(random))
    now = pair.placed(0.0)
    rate = getattr(now.linear_rotation.axes(), axis).dot(
        pair.velocity + pair.spin_a.cross(now.arm_a) - pair.spin_b.cross(now.arm_b)
    )
    assert slope(lambda time: getattr(pair.placed(time).travel, axis)) == approx(rate, abs=1e-4)


@pytest.mark.parametrize("row", range(3), ids=["twist", "hinge", "side"])
def test_a_hinges_rows_at_every_angle(random, row):
    twist, angle = random.uniform(-3.1, 3.1, (2, COUNT))
    pair = Pair(random, turn(0, angle, 0) * turn(twist, 0, 0), **HINGE)
    assert pair.rows(0.0)[row].value == approx([twist, angle, 0][row], abs=1e-7)
    assert slope(lambda time: pair.rows(time)[row].value) == approx(pair.rate(row), abs=1e-4)


def test_a_hinges_side_row_away_from_the_hinge(random):
    pair = Pair(random, rotations(random), **HINGE)
    assert slope(lambda time: pair.rows(time)[2].value) == approx(pair.rate(2), abs=1e-4)


@pytest.mark.parametrize("row", range(2), ids=["twist", "outward"])
def test_a_round_cones_rows(random, row):
    swing, twist, relative = swung(random)
    pair = Pair(random, relative, **ROUND)
    assert pair.rows(0.0)[row].value == approx([twist, swing.length()][row], abs=1e-7)
    assert slope(lambda time: pair.rows(time)[row].value) == approx(pair.rate(row), rel=1e-4, abs=1e-4)


def swing_vector(relative):
    a = relative.axes().x
    scale = np.arctan2(np.hypot(a.y, a.z), a.x) / np.hypot(a.y, a.z)
    return Flat(-a.z * scale, a.y * scale)


def test_a_round_cones_side_row_is_the_speed_of_the_axis_along_the_rim(random):
    swing, _, relative = swung(random)
    pair, along = Pair(random, relative, **ROUND), swing.direction().quarter_turned()
    moved = slope(lambda time: swing_vector(pair.placed(time).relative).dot(along))
    assert moved * np.sinc(swing.length() / np.pi) == approx(pair.rate(2), abs=1e-4)


@pytest.mark.parametrize("centre", [(0, 0), (0.4, -0.3)])
@pytest.mark.parametrize("row", [1, 2], ids=["outward", "side"])
def test_a_lopsided_cones_rows(random, centre, row):
    """Each measures the swing vector along a direction that stays fixed for a substep."""
    swing, _, relative = swung(random)
    pair = Pair(random, relative, centre_y=centre[0], centre_z=centre[1], **LOPSIDED)
    normal = angular_rows(pair.settings, relative, full(0), full(0)).swing.normal
    along = normal if row == 1 else normal.quarter_turned()
    assert pair.rows(0.0)[row].value == approx(swing.dot(along) - Flat(*centre).dot(along), abs=1e-6)
    moved = slope(lambda time: swing_vector(pair.placed(time).relative).dot(along))
    assert moved == approx(pair.rate(row), rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("scale", [0.9, 1, 1.1])
def test_a_lopsided_cones_rim_is_four_quarter_ellipses(random, scale):
    heading = random.uniform(-np.pi, np.pi, COUNT)
    y, z = np.cos(heading), np.sin(heading)
    relative = turn(0, scale * y * np.where(y > 0, 2, 0.3), scale * z * np.where(z > 0, 0.8, 0.2))
    pair = Pair(random, relative, **LOPSIDED)
    outward = pair.rows(0.0)[1]
    assert outward.value / outward.high == approx(scale, abs=1e-6)
    if scale == 1:  # On the rim, the row is also the slope of the distance past it.
        past = slope(lambda time: (row := pair.rows(time / 10)[1]).value - row.high) * 10
        assert past == approx(pair.rate(1), abs=0.01)
