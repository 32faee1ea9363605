"""With no restitution, nothing bounces; and speed that is gained within a frame takes nothing through a wall."""

import numpy as np
import pytest
from builders import NO_GRAVITY, G, ball, block, crate, rod, world_of

from rigsim import Character, Distance, Spring


@pytest.mark.parametrize("substeps", [None, 16])
@pytest.mark.parametrize("masses", [(100,), (10,), (1,), (1, 5)])
@pytest.mark.parametrize(
    "make", [lambda **keys: crate((0.5,) * 3, 100, **keys), lambda **keys: ball(0.25, 100, **keys)]
)
def test_a_heavy_body_does_not_bounce_off_light_ones(masses, make, substeps):
    boards = {f"board{i}": crate((1, 1, 0.1), mass, position=(0, 0, 0.1 * i + 0.05)) for i, mass in enumerate(masses)}
    rest = 0.1 * len(masses) + 0.25
    world = world_of(ground=True, bodies={"load": make(position=(0, 0, rest + 2))} | boards, substeps=substeps)
    world.step(40)
    assert max(world.step() or world.positions[0, 2] for _ in range(80)) - rest < 0.2


def test_a_character_does_not_bounce_off_a_mat():
    lying = Character("humanoid", position=(0, 0, 3), rotation={"euler": (0, "90deg", 0)})
    mat = crate((3, 2, 0.02), 5, position=(0.8, 0, 0.01))
    world = world_of(ground=True, bodies={"mat": mat}, characters={"a": lying})
    masses = np.array([world.bodies[name].mass * name.startswith("a.") for name in world.body_names])
    assert max(world.step() or masses @ world.velocities[:, 2] for _ in range(120)) / masses.sum() < 0.6


def rammed(world):
    world.add_body("ram", ball(0.05, 20, position=(-3, 0, 0), velocity=(30, 0, 0)))
    world.add_joint("rod", Distance("ram", "b"))


def sprung(world):
    world.add_joint("spring", Spring("b", "world", anchor_b=(2, 0, 0), rest_length=0, stiffness=200))


def forced(world):
    world.bodies["b"].apply_force((1000, 0, 0))


@pytest.mark.parametrize("substeps", [None, 16])
@pytest.mark.parametrize("motion", ["static", "kinematic"])
@pytest.mark.parametrize("hurl", [rammed, sprung, forced])
def test_speed_gained_within_a_frame_stops_at_a_thin_wall(hurl, motion, substeps):
    bodies = {"b": ball(0.05, 0.1), "wall": block((0.02, 4, 4), (0.3, 0, 0), motion)}
    world = world_of(gravity=NO_GRAVITY, bodies=bodies, substeps=substeps)
    hurl(world)
    farthest = max(world.step() or world.bodies["b"].position[0] for _ in range(4))
    assert 0.23 < farthest < 0.28


@pytest.mark.parametrize("substeps", [None, 16])
def test_a_spring_does_not_pull_a_body_through_the_ground(substeps):
    spring = Spring("b", "world", anchor_b=(0, 0, -2), rest_length=0, stiffness=200)
    bodies = {"b": ball(0.05, 0.1, position=(0, 0, 0.3))}
    world = world_of(ground=True, bodies=bodies, joints={"j": spring}, substeps=substeps)
    world.step()
    assert world.positions[0, 2] == pytest.approx(0.05, abs=0.003)


@pytest.mark.parametrize("spin", [(0, 290, 180), (0, 0, 300), (200, 200, 200)])
def test_a_rod_that_whirls_on_the_ground_gains_no_energy(spin):
    world = world_of(ground=True, bodies={"a": rod(0.55, 0.057, position=(0, 0, 0.3), angular_velocity=spin)})
    body = world.bodies["a"]

    def energy():
        spin, velocity = body.angular_velocity.astype(float), body.velocity.astype(float)
        return (spin @ body.inertia @ spin + velocity @ velocity) / 2 + G * body.position[2]

    energies = np.array([world.step() or energy() for _ in range(300)])
    assert (energies - np.minimum.accumulate(energies)).max() < 0.02 * energies[0]
