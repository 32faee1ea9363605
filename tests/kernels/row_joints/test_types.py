"""Every type of joint against its closed-form answer, in three dimensions and in two."""

import numpy as np
import pytest
from builders import NO_GRAVITY, G, ball, crate, momentum, rotate, world_of

from rigsim import Angle, Body, Distance, Hinge, Joint, Line, Motor, Pivot, Pulley, Slider, Spring, Weld

RATES = [30, 60, 240]
Y = (0, 1, 0)


@pytest.fixture(params=["3d", "2d"])
def make(request):
    """Build a world with one joint, `j`. In 2D a hinge, angle or motor is given no axis."""

    def make(bodies, kind, keys, **settings):
        if request.param == "3d" and kind in (Hinge, Angle, Motor):
            keys = {"axis": Y} | keys
        joint = kind(**{"body_a": "a", "body_b": "b" if "b" in bodies else "world"} | keys)
        return world_of(dimension=request.param, bodies=bodies, joints={"j": joint}, **settings)

    return make


def wheel(inertia=0.5, **settings):
    return Body(mass=1, inertia=(inertia,) * 3, **settings)


def trace(world, frames, read):
    values = []
    for _ in range(frames):
        world.step()
        values.append(read())
    return np.array(values, float)


def period(values, rate=60):
    rising = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    times = rising + values[rising] / (values[rising] - values[rising + 1])
    return (times[-1] - times[0]) / (len(times) - 1) / rate


def angle_of(world, row=0):
    return 2 * np.arctan2(world.rotations[row, 1], world.rotations[row, 3])


def reaction(world):
    return world.joints["j"].force, world.joints["j"].torque


@pytest.mark.parametrize(
    ("kind", "keys"), [(Pivot, {"anchor": (0, 0, 0)}), (Hinge, {"anchor": (0, 0, 0)}), (Distance, {})]
)
def test_a_pendulum_keeps_its_period_and_its_energy(make, kind, keys):
    world = make({"a": ball(0.1, position=(np.sin(0.5), 0, -np.cos(0.5)))}, kind, keys)
    path = trace(world, 600, lambda: world.positions[0])
    length = 1 if kind is Distance else 1.004  # a pivot turns the ball too
    assert period(path[:, 0]) == pytest.approx(
        2 * np.pi * np.sqrt(length / G) * (1 + 0.25 / 16 + 11 / 49152), rel=0.001
    )
    assert path[-130:, 0].max() == pytest.approx(np.sin(0.5), rel=0.002)
    assert abs(np.linalg.norm(path, axis=1) - 1).max() < 1e-4


def test_a_weld_holds_a_cantilever_in_its_phase(make):
    tilt = {"axis": Y, "angle": 0.3}
    world = make({"a": crate((1, 0.05, 0.05), 10, position=(2, 0, 0), rotation=tilt)}, Weld, {"anchor": (0, 0, 0)})
    world.step(60)
    assert world.positions[0] == pytest.approx((2, 0, 0), abs=1e-4)
    assert angle_of(world) == pytest.approx(0.3, abs=1e-4)
    assert np.concatenate(reaction(world)) == pytest.approx((0, 0, 98.1, 0, -196.2, 0), abs=0.05)


def test_welded_bodies_turn_as_one(make):
    bodies = {"a": ball(0.1, 1, position=(1, 0, 0), velocity=(0, 0, -4)), "b": ball(0.1, 3)}
    world = make(bodies, Weld, {"anchor": (0.5, 0, 0)}, gravity=NO_GRAVITY)
    world.step(60)
    assert world.angular_velocities[:, 1] == pytest.approx(3 / (0.75 + 0.016), rel=0.002)
    assert momentum(world) == pytest.approx((0, 0, -4), abs=1e-3)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(
    ("kind", "keys"), [(Hinge, {"motor": {"speed": 10, "max_torque": 2}}), (Motor, {"speed": 10, "max_torque": 2})]
)
def test_a_motor_gives_its_cap_until_it_reaches_its_speed(make, rate, kind, keys):
    world = make({"a": wheel()}, kind, keys, rate=rate, gravity=NO_GRAVITY)
    world.step(rate)
    assert world.angular_velocities[0] == pytest.approx((0, 4, 0), abs=0.005)
    world.step(2 * rate)
    assert world.angular_velocities[0] == pytest.approx((0, 10, 0), abs=0.001)


def test_a_hinge_counts_whole_turns_to_its_limit(make):
    world = make({"a": wheel(angular_velocity=(0, -6, 0))}, Hinge, {"limit": (-9, 1)})
    turned = np.unwrap(trace(world, 120, lambda: angle_of(world)))
    assert turned[-1] == pytest.approx(-9, abs=0.005)


def test_a_slider_lifts_under_its_cap_and_stops_at_its_limit(make):
    keys = {"axis": (0, 0, 1), "anchor": (0, 0, 0), "limit": (0, 2), "motor": {"speed": 5, "max_force": 2 * (G + 1)}}
    world = make({"a": crate((0.5, 0.02, 0.02), 2, position=(1, 0, 0))}, Slider, keys)
    world.step(60)
    assert world.velocities[0] == pytest.approx((0, 0, 1), abs=0.002)
    world.step(120)
    assert world.positions[0] == pytest.approx((1, 0, 2), abs=1e-3)
    assert angle_of(world) == pytest.approx(0, abs=1e-4)


def test_a_line_along_an_unnormalised_axis(make):
    world = make({"a": ball(angular_velocity=(0, 3, 0))}, Line, {"axis": (1, 0, 1), "limit": (-5, 0)})
    path = trace(world, 60, lambda: world.positions[0])
    assert np.linalg.norm(world.velocities[0]) == pytest.approx(6.937, abs=0.002)
    assert abs(path[:, 0] - path[:, 2]).max() / np.sqrt(2) < 1e-4
    world.step(60)
    assert np.linalg.norm(world.positions[0]) == pytest.approx(5, abs=1e-3)
    assert world.angular_velocities[0, 1] == pytest.approx(3)


def test_a_rope_is_slack_until_it_is_taut(make):
    world = make({"a": ball(mass=10, position=(0, 0, 0.5))}, Distance, {"length": (0, 2)})
    world.step(40)
    assert world.velocities[0, 2] == pytest.approx(-G * 40 / 60, abs=1e-3)
    world.step(40)
    assert world.positions[0, 2] == pytest.approx(-2, abs=1e-4)
    assert reaction(world)[0] == pytest.approx((0, 0, 98.1), abs=0.01)


def test_a_distance_has_a_least_length_too(make):
    world = make({"a": ball(position=(0, 0, 1.5))}, Distance, {"length": (1, 2)})
    world.step(60)
    assert world.positions[0, 2] == pytest.approx(1, abs=1e-4)


def test_a_gear_keeps_its_ratio_over_many_turns(make):
    world = make({"a": wheel(0.5), "b": wheel(2)}, Angle, {"ratio": -3}, gravity=NO_GRAVITY)
    world.bodies["a"].apply_angular_impulse((0, 100, 0))
    angles = np.unwrap(trace(world, 600, lambda: (angle_of(world, 0), angle_of(world, 1))), axis=0)
    assert world.angular_velocities[:, 1] == pytest.approx(np.array([1, -3]) * 100 / (0.5 + 9 * 2), rel=1e-4)
    assert abs(angles @ (-3, -1)).max() < 0.002


def test_an_angle_has_play_between_its_limits(make):
    world = make({"a": wheel(angular_velocity=(0, 8, 0)), "b": wheel()}, Angle, {"limit": (0, 7)}, gravity=NO_GRAVITY)
    world.step(50)
    assert world.angular_velocities[:, 1] == pytest.approx((8, 0))
    world.step(10)
    assert world.angular_velocities[:, 1] == pytest.approx((4, 4), abs=1e-3)


def test_a_motor_has_a_ratio(make):
    world = make({"a": wheel(), "b": wheel()}, Motor, {"ratio": 2, "speed": 5}, gravity=NO_GRAVITY)
    world.step(5)
    assert world.angular_velocities[:, 1] == pytest.approx((2, -1), abs=1e-4)


@pytest.mark.parametrize("rate", RATES)
def test_a_spring_sags_and_rings_as_hooke_says(make, rate):
    hanging = {"a": ball(mass=2, position=(0, 0, -1))}
    damped, free = (make(hanging, Spring, {"stiffness": 200, "damping": damping}, rate=rate) for damping in (20, 0))
    damped.step(4 * rate)
    assert -1 - damped.positions[0, 2] == pytest.approx(0.0981, rel=0.005)
    heights = trace(free, 10 * rate, lambda: free.positions[0, 2] + 1.0981)
    assert period(heights, rate) == pytest.approx(0.628, rel=0.01)
    assert heights[-2 * rate :].max() == pytest.approx(0.0981, rel=0.02)


def test_a_spring_pushes_and_is_stable_at_any_stiffness(make):
    world = make({"a": ball(position=(0, 0, 1))}, Spring, {"stiffness": 1e9, "rest_length": 1.0})
    world.step(60)
    assert world.positions[0, 2] == pytest.approx(1, abs=1e-5)
    assert reaction(world)[0][2] == pytest.approx(G, rel=0.05)


def atwood(make, masses=(20, 5), velocity=0, ground=False, **keys):
    bodies = {
        "a": ball(0.1, masses[0], position=(0, 0, 0.1)),
        "b": ball(0.1, masses[1], position=(1, 0, 2), velocity=(0, 0, velocity)),
    }
    return make(bodies, Pulley, {"fixed_a": (0, 0, 9), "fixed_b": (1, 0, 9)} | keys, ground=ground)


def test_an_atwood_machine(make):
    world = atwood(make)
    world.step(60)
    assert world.velocities[:, 2] == pytest.approx((-5.886, 5.886), abs=0.002)
    assert reaction(world)[0] == pytest.approx((0, 0, 78.48), abs=0.02)
    assert world.joints["j"].impulse == pytest.approx(-1.308, abs=0.001)


def test_a_pulley_ratio_multiplies_the_second_segment(make):
    world = atwood(make, (5, 10), ratio=2)
    world.step(60)
    assert world.velocities == pytest.approx(np.zeros((2, 3)), abs=1e-3)


@pytest.mark.parametrize(("length", "rise"), [((0, -1), 0.204), ((-1, -1), 0)])
def test_a_rope_pulley_goes_slack_and_a_rigid_one_does_not(make, length, rise):
    world = atwood(make, velocity=2, ground=True, length=length)
    heights, tensions = trace(world, 20, lambda: (world.positions[1, 2], reaction(world)[0][2])).T
    assert heights.max() - 2 == pytest.approx(rise, abs=0.003)
    assert tensions.any() == (rise == 0)


def test_a_side_that_runs_out_of_rope_stays_finite(make):
    world = atwood(make, fixed_b=(1, 0, 2.5))
    speeds = trace(world, 600, lambda: abs(world.velocities).max())
    assert speeds.max() < 3


def test_a_pulley_with_a_segment_of_no_length_stays_finite(make):
    world = atwood(make, fixed_b=(1, 0, 2))
    assert trace(world, 120, lambda: abs(world.velocities).max()).max() < 0.5


def test_an_off_centre_point_turns_the_body(make):
    world = atwood(make, (5, 5), anchor_a=(0.1, 0, 0))
    world.step(3)
    assert world.angular_velocities[0, 1] < -1


@pytest.mark.parametrize("posts", [("c", "c"), ("c", "d"), ("b", "a")])
def test_a_pulley_on_moving_bodies_keeps_its_length_and_momentum(make, posts):
    places = {"a": (0, 0, 0), "b": (2, 0, 0), "c": (0, 0, 2), "d": (2, 0, 2)}
    bodies = {name: ball(0.3, 1 + index, position=places[name], collide=False) for index, name in enumerate(places)}
    keys = {"fixed_body_a": posts[0], "fixed_body_b": posts[1], "fixed_a": (0.1, 0, 0), "fixed_b": (0, 0, 0.1)}
    world = make(bodies, Pulley, keys | {"ratio": 1.5, "length": (-1, -1)}, gravity=NO_GRAVITY)

    def length():
        far = [world.bodies[post] for post in posts]
        points = [
            body.position + rotate(body.rotation, keys[key])
            for body, key in zip(far, ("fixed_a", "fixed_b"), strict=True)
        ]
        return np.linalg.norm(world.positions[:2] - points, axis=1) @ (1, 1.5)

    start = length()
    world.bodies["a"].apply_impulse((-1, 0, -2))
    assert trace(world, 60, length) == pytest.approx(start, abs=2e-4)
    assert momentum(world) == pytest.approx((-1, 0, -2), abs=1e-3)
    assert abs(world.bodies[posts[1]].velocity).max() > 0.05


HOLDERS = [
    (Pivot, {}),
    (Weld, {}),
    (Joint, {}),
    (Hinge, {}),
    (Distance, {"anchor_b": (0, 0, 1)}),
    (Line, {"axis": (1, 0, 0)}),
]


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("kind", "keys"), HOLDERS)
def test_a_hanging_mass_is_reported_at_any_rate(make, rate, kind, keys):
    world = make({"a": ball(mass=10)}, kind, keys, rate=rate)
    world.step(rate)
    assert reaction(world)[0] == pytest.approx((0, 0, 98.1), abs=0.01)


@pytest.mark.parametrize(("kind", "keys"), HOLDERS)
def test_a_soft_joint_has_its_frequency_whatever_the_mass(make, kind, keys):
    ringing = make({"a": ball(mass=70)}, kind, keys | {"softness": {"frequency": 2, "damping_ratio": 0}})
    sag = G / (4 * np.pi) ** 2
    assert period(trace(ringing, 180, lambda: ringing.positions[0, 2] + sag)) == pytest.approx(0.5, rel=0.01)
    damped = make({"a": ball(mass=0.1)}, kind, keys | {"softness": {"frequency": 2}})
    heights = trace(damped, 120, lambda: damped.positions[0, 2])
    assert (heights[-1], heights.min()) == pytest.approx((-sag, -sag), rel=0.002)


@pytest.mark.parametrize(("kind", "keys"), HOLDERS)
def test_a_capped_joint_gives_way_and_comes_back(make, kind, keys):
    world = make({"a": ball(mass=10)}, kind, keys | {"max_force": 150})
    for _ in range(30):
        world.bodies["a"].apply_force((0, 0, -71.9))
        world.step()
    assert world.velocities[0, 2] == pytest.approx(-1, abs=0.01)
    heights = trace(world, 120, lambda: world.positions[0, 2])
    assert heights[-1] == pytest.approx(0, abs=1e-3)
    assert heights.max() < 0.02


def test_a_weld_that_slips_in_torque_keeps_its_anchor(make):
    world = make({"a": wheel(0.5, position=(1, 0, 0))}, Weld, {"anchor": (0, 0, 0), "max_torque": G - 1.5})
    world.step(15)
    assert world.angular_velocities[0, 1] == pytest.approx(0.25, abs=0.005)
    assert np.linalg.norm(world.positions[0]) == pytest.approx(1, abs=1e-4)


def test_in_two_dimensions_nothing_leaves_the_plane():
    tilted = crate((0.4, 0.2, 0.1), position=(0, 0.3, 1), rotation={"euler": (0.4, 0.5, 0.6)})
    world = world_of(dimension="2d", ground=True, bodies={"box": tilted, "ball": ball(position=(0.05, 0.25, 0.1))})
    across = rotate(world.rotations[0] * (-1, -1, -1, 1), Y)
    world.step(120)
    assert world.positions[:, 1].tolist() == pytest.approx([0.3, 0.25], abs=1e-6)
    assert rotate(world.rotations[0], across) == pytest.approx(Y, abs=1e-5)
    assert world.positions[0, 2] < 0.4


@pytest.mark.parametrize("substeps", [None, 16])
def test_a_rope_shorter_than_a_substeps_travel_gains_no_energy(make, substeps):
    bodies = {"a": ball(0.1, 5, velocity=(1, 0, 0.5)), "b": ball(0.01, None, motion="static", collide=False)}
    world = make(bodies, Distance, {"length": (0, 0.001)}, substeps=substeps)
    assert trace(world, 120, lambda: abs(world.velocities).max()).max() < 1.12
