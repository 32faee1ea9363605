"""Speed limits, friction and damping."""

import numpy as np
import pytest
from pytest import approx

from rigsim import Joint

from .rigs import (
    BALL,
    HINGE,
    LOPSIDED_MASS,
    RATES,
    G,
    X,
    Y,
    Z,
    angular_momentum,
    body,
    energy,
    frames,
    mounted,
    read,
    rotate,
    run,
    spin,
    turn,
    world_of,
)

MASSES = {"round": {}, "lopsided": LOPSIDED_MASS, "limb": LOPSIDED_MASS | {"center_of_mass": (0.3, 0.1, 0), "mass": 3}}
AXES = [(BALL, X), (BALL, Y), (BALL, (Y + Z) / np.sqrt(2)), (HINGE, Y), ({"twist": "free"}, X)]
any_mass = pytest.mark.parametrize("mass", MASSES.values(), ids=MASSES)


def turning(omega, **mass):
    """Return a body that turns about the origin."""
    return body(angular_velocity=omega, velocity=np.cross(omega, mass.get("center_of_mass", 0 * X)), **mass)


def moment_about(axis, world):
    part = world.bodies["a"]
    return axis @ part.inertia @ axis + part.mass * np.sum(np.cross(axis, part.center_of_mass) ** 2)


def speeds(world):
    """Return the twist speed and the swing speed."""
    axis = rotate(world.rotations[0], X)
    return abs(spin(world) @ axis), np.linalg.norm(np.cross(spin(world), axis))


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("angular", "axis"), AXES)
def test_a_speed_limit_shares_momentum(rate, angular, axis):
    key = "twist_speed_limit" if axis[0] else "swing_speed_limit"
    joint = Joint(body_a="a", body_b="b", angular=angular | {key: 10})
    world = world_of({"a": turning(20 * axis), "b": body()}, {"j": joint}, rate=rate)
    for _ in frames(world, 0.5):
        assert world.angular_velocities == approx(np.array([15 * axis, 5 * axis]), abs=0.01)


@pytest.mark.parametrize(
    ("key", "limited", "other"), [("twist_speed_limit", X, Y), ("swing_speed_limit", Y, X), ("swing_speed_limit", Z, X)]
)
@pytest.mark.parametrize("limit", [0, 2])
def test_each_speed_limit_leaves_the_other_motion_alone(key, limited, other, limit):
    assert spin(run(mounted(BALL | {key: limit}), 1, torque=limited)) == approx(limit * limited, abs=1e-3)
    assert spin(run(mounted(BALL | {key: limit}), 1, torque=other)) == approx(10 * other, abs=1e-2)


@any_mass
@pytest.mark.parametrize("angular", [BALL, HINGE, {"swing": "cone", "swing_limit": "40deg"}])
def test_a_speed_limit_of_zero_holds_under_load(angular, mass):
    world = mounted(angular | {"swing_speed_limit": 0, "twist_speed_limit": 0}, body(**mass), gravity=-G * Z)
    early = read(run(world, 1, torque=(3, 4, 5)))
    late = read(run(world, 4, torque=(3, 4, 5)))
    assert early[:3] == approx((0, 0, 0), abs=0.1)
    assert late[:3] == approx(early[:3], abs=0.01)


@any_mass
@pytest.mark.parametrize(("twist", "swing"), [(1, 3), (3, 1), (0, 2), (2, 0)])
def test_both_speed_limits_hold_at_once(mass, twist, swing):
    world = mounted(BALL | {"swing_speed_limit": swing, "twist_speed_limit": twist}, turning((9, 8, -7), **mass))
    seen = np.array([speeds(world) for _ in frames(world, 1, torque=(3, 4, -5))])
    assert seen.max(axis=0) == approx((twist, swing), abs=0.02)


@any_mass
@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("angular", "axis"), AXES[3:])
def test_a_joint_that_starts_above_its_speed_limit_goes_on_at_that_limit(mass, rate, angular, axis):
    world = mounted(angular | {"swing_speed_limit": 5, "twist_speed_limit": 5}, turning(20 * axis, **mass), rate=rate)
    assert spin(run(world, 0.2)) == approx(5 * axis, abs=0.05)


@any_mass
def test_speed_limits_keep_angular_momentum_and_add_no_energy(mass):
    joint = Joint(body_a="a", body_b="b", angular=BALL | {"swing_speed_limit": 2, "twist_speed_limit": 1})
    world = world_of({"a": turning((6, -5, 4), **mass), "b": body(inertia=(0.3, 0.2, 0.15))}, {"j": joint})
    start, last = angular_momentum(world), energy(world)
    for _ in frames(world, 1):
        assert energy(world) <= last * 1.001
        last = energy(world)
    assert angular_momentum(world) == approx(start, abs=0.01 * np.linalg.norm(start))


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("angular", "axis"), AXES)
def test_friction_stops_a_spin_in_the_known_time_and_angle(rate, angular, axis):
    world = mounted(angular | {"friction": 0.5}, turning(5 * axis), rate=rate)
    assert spin(run(world, 0.9)) == approx(0.5 * axis, abs=0.01)
    assert spin(run(world, 0.1)) == approx(0, abs=0.01)
    assert spin(run(world, 1)) == approx(0, abs=1e-5)
    assert world.rotations[0] == approx(turn(axis, np.degrees(2.5)), abs=0.004)


@any_mass
@pytest.mark.parametrize(("angular", "axis", "side"), [(BALL, Y, 0 * X), (HINGE, Y, 0 * X), (HINGE, Y, 5 * Z + 3 * X)])
def test_friction_holds_a_smaller_torque_without_creep(mass, angular, axis, side):
    world = mounted(angular | {"friction": 2}, body(**mass))
    early = read(run(world, 1, torque=1.8 * axis + side))
    late = read(run(world, 4, torque=1.8 * axis + side))
    assert early.swing < 0.1
    assert late[:3] == approx(early[:3], abs=0.01)


@any_mass
def test_friction_takes_its_own_torque_from_a_larger_one(mass):
    world = run(mounted(HINGE | {"friction": 2}, body(**mass)), 1, torque=2.5 * Y + 5 * Z)
    assert spin(world)[1] == approx(0.5 / moment_about(Y, world), rel=0.01)


@any_mass
@pytest.mark.parametrize("rate", RATES)
def test_damping_slows_a_hinge_exponentially(mass, rate):
    world = run(mounted(HINGE | {"damping": 0.1}, turning(5 * Y, **mass), rate=rate), 1)
    assert spin(world)[1] == approx(5 * np.exp(-0.1 / moment_about(Y, world)), rel=0.01)


@any_mass
@pytest.mark.parametrize("angular", [BALL, HINGE])
@pytest.mark.parametrize(("friction", "damping"), [(0, 50), (1, 50), (1, 1000), (0, 1e12)])
def test_friction_and_damping_add_up_at_any_strength(mass, angular, friction, damping):
    world = run(mounted(angular | {"friction": friction, "damping": damping}, body(**mass)), 1, torque=3 * Y)
    assert spin(world) == approx((3 - friction) / damping * Y, rel=0.01, abs=0.01 / damping + 1e-5)
