"""Arithmetic on lanes."""

import os
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

from rigsim import Body, Box, Capsule, Character, Joint, Scene, Sphere, World
from rigsim.kernels.lanes.core import fused
from rigsim.kernels.lanes.trig import atan2, rotation_vector, unwrapped
from rigsim.kernels.lanes.vectors import Quat, Sym3, Vec3


@pytest.mark.parametrize(("kind", "tolerance"), [(np.float64, 6e-8), (np.float32, 4e-7)])
@pytest.mark.parametrize("radius", [1e-20, 1, 1e20])
def test_atan2_is_accurate_all_the_way_round(kind, tolerance, radius):
    angles = np.linspace(-np.pi, np.pi, 100_001)
    y, x = (radius * np.sin(angles)).astype(kind), (radius * np.cos(angles)).astype(kind)
    result = atan2(y, x)
    assert result.dtype == kind
    assert abs(result - np.arctan2(y, x, dtype=float)).max() < tolerance


def test_atan2_on_the_axes_and_for_tiny_angles():
    y, x = np.float32([[0, 0, 1, -1, 0, 1e-10], [0, 1, 0, 0, -1, 1]])
    assert atan2(y, x).tolist() == np.float32([0, 0, np.pi / 2, -np.pi / 2, np.pi, 1e-10]).tolist()


def test_unwrapping_adds_whole_turns():
    assert unwrapped(np.array([3, -3, 1]), np.array([-3, 3, 20])) == approx(
        np.array([-1, 1, 3]) * 2 * np.pi + [3, -3, 1]
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_rotation_vector_takes_the_short_way(sign):
    angles, axis = np.linspace(0, 3.1, 8), np.array([[0.6], [0], [-0.8]])
    rotation = Quat(*axis * np.sin(angles / 2), np.cos(angles / 2)).scaled(sign)
    assert np.array([*rotation_vector(rotation)]) == approx(axis * angles, abs=1e-6)


def test_a_fused_sum_is_rounded_once():
    random = np.random.default_rng(2)
    a, b, c = (random.normal(size=(3, 400)) * 10.0 ** random.integers(-19, 9, (3, 400))).astype(np.float32)
    # These products lie exactly between two floats, so float64 alone would lose the c that decides the side.
    a[:4], b[:4], c[:4] = [4097, 4097, -4097, -4097], [4097, 4099, 4097, 4099], [1e-30, -1e-30, -1e-30, 1e-30]
    assert (fused(a, b, c)[:4] != (a.astype(float) * b + c).astype(np.float32)[:4]).all()
    for *given, result in zip(a.tolist(), b.tolist(), c.tolist(), fused(a, b, c), strict=True):
        x, y, z = map(Fraction, given)
        around = [result, *(np.nextafter(result, np.float32(side)) for side in (-np.inf, np.inf))]
        assert min(around, key=lambda near: abs(Fraction(float(near)) - (x * y + z))) == result


def test_factors_solve_a_symmetric_system():
    random = np.random.default_rng(1)
    root, wanted = random.normal(size=(8, 3, 3)), random.normal(size=(3, 8))
    m = (root @ root.transpose(0, 2, 1)).T
    matrix = Sym3(m[0, 0], m[1, 1], m[2, 2], m[0, 1], m[0, 2], m[1, 2])
    assert np.array([*matrix.factored().solve(matrix @ Vec3(*wanted))]) == approx(wanted)


def busy_snapshot():
    """Step a scene that has every kind of joint row, and contacts."""
    cone = {"swing": "cone", "swing_limit": 0.02, "twist": "free", "twist_speed_limit": 1, "damping": 0.1}
    wheel = {"swing": "hinge", "swing_speed_limit": 2, "friction": 0.1}
    shapes = [Box(size=(0.2, 0.2, 0.2)), Sphere(radius=0.1), Capsule(start=(0, 0, 0), end=(0, 0.1, 0), radius=0.1)]
    bodies = {
        name: Body(position=(2 + 0.2 * n, 0, 0.1), shapes=[shape], velocity=(-n, 0, -1), angular_velocity=(3, 4, n))
        for n, (name, shape) in enumerate(zip("abc", shapes, strict=True))
    }
    joints = {
        "slide": Joint(body_a="a", body_b="b", anchor=(2, 0, 0), linear={"x": "free", "y": (0, 0.1)}, angular=cone),
        "wheel": Joint(body_a="c", body_b="world", anchor=(2.4, 0, 0.2), angular=wheel, drive={"stiffness": 5}),
        "spindle": Joint(body_a="c", body_b="a", anchor=(2.4, 0, 0.2), angular={"twist": "free"}),
    }
    rider = Character(rig="humanoid", velocity=(1, 0, -2), angular_velocity=(1, 2, 3))
    world = World(Scene(ground=True, substeps=4, bodies=bodies, joints=joints, characters={"rider": rider}))
    world.step(3)
    assert world.contacts
    return world.snapshot()


def test_numpy_and_compiled_code_give_the_same_bits():
    variables = {"NUMBA_DISABLE_JIT": "1"}
    uncompiled = subprocess.run([sys.executable, __file__], env=os.environ | variables, capture_output=True)
    assert uncompiled.returncode == 0, uncompiled.stderr.decode()
    assert uncompiled.stdout == busy_snapshot()


if __name__ == "__main__":
    sys.stdout.buffer.write(busy_snapshot())
