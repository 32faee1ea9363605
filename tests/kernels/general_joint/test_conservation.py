"""Momentum and energy."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pytest import approx

from rigsim import Character, Joint, Scene, World, load_rig

from .rigs import (
    BALL,
    HINGE,
    G,
    X,
    Y,
    Z,
    angular_momentum,
    body,
    distance,
    energy,
    frames,
    momentum,
    mounted,
    read,
    rotate,
    run,
    span,
    spin,
    turn,
    world_of,
)


def elliptic_k(parameter):
    """Return the complete elliptic integral of the first kind."""
    angles = (np.arange(4000) + 0.5) * np.pi / 8000
    return np.pi / 2 * np.mean(1 / np.sqrt(1 - parameter * np.sin(angles) ** 2))


def zero_crossings(values):
    """Return the times at which values, sampled after each frame, change sign."""
    values = np.array(values)
    before = np.flatnonzero(values[:-1] * values[1:] < 0)
    return (before + 1 + values[before] / (values[before] - values[before + 1])) / 60


@pytest.mark.parametrize("omega", [(3, 4, 5), (0.1, 8, 0), (20, 1, 1)])
def test_a_tumbling_body_keeps_its_momenta_and_energy(omega):
    world = world_of({"a": body(inertia=(0.1, 0.2, 0.28), angular_velocity=omega, velocity=(1, 2, 3))})
    start, spin_energy = world.bodies["a"].inertia @ omega, energy(world) - 7
    for _ in frames(world, 10):
        assert energy(world) - 7 == approx(spin_energy, rel=1e-3)
        assert distance(world.bodies["a"].inertia @ spin(world), start) < 0.01 * np.linalg.norm(start)
    assert momentum(world).tolist() == [1, 2, 3]


def test_a_spin_about_the_intermediate_axis_flips_on_time():
    """Euler's equations give ωy = sn(rate · t), which changes sign every 2K / rate."""
    (a, b, c), omega = (inertia := np.array([0.1, 0.2, 0.28])), np.array([0, 8, 0.5])
    twice_energy, square = inertia @ omega**2, inertia**2 @ omega**2
    rate = np.sqrt((c - b) * (square - twice_energy * a) / (a * b * c))
    parameter = (b - a) * (twice_energy * c - square) / ((c - b) * (square - twice_energy * a))
    world = world_of({"a": body(inertia=inertia, angular_velocity=omega)})
    flips = zero_crossings([rotate(world.rotations[0], Y) @ spin(world) for _ in frames(world, 8)])
    assert flips[:4] == approx(np.array([1, 3, 5, 7]) * elliptic_k(parameter) / rate, rel=0.005)


@pytest.mark.parametrize("angular", [HINGE, BALL])
@pytest.mark.parametrize("amplitude", [5, 90])
def test_a_pendulum_keeps_its_period_and_energy(angular, amplitude):
    bob = body(rotation=turn(Y, amplitude), center_of_mass=-0.5 * Z, mass=2, inertia=(0.04, 0.04, 0.04))
    world = mounted(angular, bob, gravity=-G * Z)
    start, swing_energy, angles = energy(world), G * (1 - np.cos(np.radians(amplitude))), []
    for _ in frames(world, 10):
        angles.append(read(world).swing_y)
        assert energy(world) == approx(start, abs=0.01 * swing_energy)
    period = 4 * np.sqrt(0.54 / G) * elliptic_k(np.sin(np.radians(amplitude / 2)) ** 2)
    assert 2 * np.diff(zero_crossings(angles)) == approx(period, rel=0.002)


def test_a_humanoid_tumbling_in_space_keeps_its_momenta_and_gains_no_energy():
    rider = Character(rig=load_rig("humanoid"), position=-Z, velocity=0.1 * X, angular_velocity=(2, 3, 4))
    world = World(Scene(gravity=(0, 0, 0), characters={"rider": rider}))
    linear, angular, start = momentum(world), angular_momentum(world), energy(world)
    for _ in range(10):
        run(world, 0.5)
        assert momentum(world) == approx(linear, abs=5e-3)
        assert distance(angular_momentum(world), angular) < 0.01 * np.linalg.norm(angular)
        assert energy(world) <= start


def test_a_small_body_far_from_its_anchor_does_not_blow_up():
    bodies = {
        "hub": body(position=(0, 0.14, 0.04), mass=6, inertia=(0.09, 0.14, 0.16), angular_velocity=(1, 2, -4)),
        "limb": body(position=(-0.28, 0, -0.15), mass=7, inertia=(0.09, 0.14, 0.2), velocity=(-2, 1, 0)),
        "knob": body(position=(-0.3, -0.3, -0.3), mass=0.6, inertia=(0.001, 0.001, 0.001), velocity=(-1, 1, 0)),
    }
    joints = {
        "ball": Joint(body_a="limb", body_b="hub", anchor=(0, 0.12, 0.28), angular={"swing": "free"}),
        "weld": Joint(body_a="knob", body_b="hub", anchor=(0.24, -0.15, -0.06)),
    }
    world = world_of(bodies, joints)
    start = energy(world)
    assert max(energy(world) for _ in frames(world, 2)) < start


def numbers(low, high):
    return st.integers(0, 100).map(lambda step: low + (high - low) * step / 100)


def vectors(size):
    return st.tuples(*[numbers(-size, size)] * 3)


SEEDED = settings(derandomize=True, database=None, deadline=None, phases=[Phase.generate])  # shrinking takes minutes
ROTATIONS = st.builds(turn, vectors(1).filter(any), numbers(0, 360))
RANGES = st.builds(span, numbers(-100, 0), numbers(0, 100))
SWINGS = st.one_of(
    st.fixed_dictionaries({"swing": st.sampled_from(["locked", "hinge", "free"])}),
    st.fixed_dictionaries({"swing": st.just("limited_hinge"), "swing_limit": RANGES}),
    st.fixed_dictionaries(
        {"swing": st.just("cone"), "swing_limit": numbers(0, 2) | st.fixed_dictionaries({"y": RANGES, "z": RANGES})}
    ),
)
TWISTS = st.sampled_from([{}, {"twist": "free"}]) | RANGES.map(lambda r: {"twist": "limited", "twist_limit": r})
RESISTANCES = st.fixed_dictionaries(
    {}, optional=dict.fromkeys(["friction", "damping", "swing_speed_limit", "twist_speed_limit"], numbers(0, 5))
)
LINEAR = st.fixed_dictionaries({}, optional=dict.fromkeys("xyz", st.sampled_from(["free", (-0.05, 0.1)])))


@st.composite
def small_rigs(draw, prefix=""):
    """Return the bodies and joints of a tree that starts within its limits, each body with a motion of its own."""
    bodies, joints = {}, {}
    for number in range(draw(st.integers(2, 5))):
        mass, name = draw(numbers(0.5, 10)), f"{prefix}b{number}"
        x, y, z = (draw(numbers(0.03, 0.5)) ** 2 * mass / 12 for _ in range(3))
        keys = {
            "position": vectors(0.15),
            "rotation": ROTATIONS,
            "velocity": vectors(2),
            "angular_velocity": vectors(8),
        }
        bodies[name] = body(mass=mass, inertia=(y + z, x + z, x + y), **draw(st.fixed_dictionaries(keys)))
        if number:
            angular = draw(SWINGS) | draw(TWISTS)
            joints[name] = Joint(
                body_a=name,
                body_b=f"{prefix}b{draw(st.integers(0, number - 1))}",
                anchor=draw(vectors(0.15)),
                twist_axis=draw(vectors(1).filter(any)),
                angular=angular | (draw(RESISTANCES) if angular != {"swing": "locked"} else {}),
                linear=draw(st.just({}) | LINEAR),
                linear_rotation_b=draw(ROTATIONS),
            )
    return bodies, joints


@settings(SEEDED, max_examples=60)
@given(small_rigs())
def test_a_random_rig_stays_finite_keeps_its_momentum_and_gains_no_energy(rig):
    world = world_of(*rig)
    start, linear = energy(world), momentum(world)
    for _ in range(6):
        assert energy(run(world, 1 / 6)) <= start * 1.001 + 1e-6
    assert momentum(world) == approx(linear, abs=0.01)


@settings(SEEDED, max_examples=25)
@given(small_rigs(), small_rigs("other_"))
def test_a_rigs_bits_do_not_depend_on_the_rig_in_the_next_lanes(rig, other):
    alone, together = run(world_of(*rig), 0.5), run(world_of(other[0] | rig[0], other[1] | rig[1]), 0.5)
    for name in ("positions", "rotations", "velocities", "angular_velocities"):
        assert getattr(together, name)[len(other[0]) :].tobytes() == getattr(alone, name).tobytes()
