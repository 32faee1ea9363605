import numpy as np
import pytest

from rigsim.maths import arrays, swing_twist

ANGLES = np.random.default_rng(0).uniform(-2, 2, (20, 3)).tolist()


@pytest.mark.parametrize("angles", ANGLES)
def test_cone_angles_come_back(angles):
    q = swing_twist.from_cone_angles(*angles)
    assert swing_twist.cone_angles(q) == pytest.approx(angles)
    assert swing_twist.swing_angle(q) == pytest.approx(np.hypot(*angles[:2]))


def test_arrays_of_rotations_decompose_alike():
    swings, twists = swing_twist.decompose(np.array([swing_twist.from_cone_angles(*a) for a in ANGLES]), (1, 0, 0))
    assert swings == pytest.approx(np.array([swing_twist.from_cone_angles(y, z, 0) for y, z, _ in ANGLES]))
    assert arrays.angle(twists)[:, 0] == pytest.approx(np.abs(ANGLES)[:, 2])


def test_a_hinge_is_measured_up_to_half_a_turn():
    assert swing_twist.hinge_angles(swing_twist.from_cone_angles(3.14, 0, 0)) == pytest.approx((3.14, 0, 0))
