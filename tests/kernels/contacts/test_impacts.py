"""Fast things, bouncing things, and who may touch whom."""

import numpy as np
import pytest
from builders import NO_GRAVITY, G, ball, block, crate, momentum, rod, speeds, tumbling, turn, world_of, worst_gap

from rigsim import Body, Character, Joint, Rig, Sphere


@pytest.mark.parametrize(
    "make", [lambda **s: rod(0.1, 0.025, **s), lambda **s: crate((0.05, 0.05, 0.1), **s)], ids=["capsule", "box"]
)
@pytest.mark.parametrize("offset", range(20))
def test_nothing_crosses_a_thin_wall_at_50_metres_a_second(make, offset):
    shot = make(position=(-2 - offset * 50 / 60 / 20, 0, 0), velocity=(50, 0, 0), rotation=turn((0, 1, 1), 17 * offset))
    world = world_of(gravity=NO_GRAVITY, bodies={"shot": shot, "wall": block((0.02, 40, 40), (0, 0, 0))})
    for _ in range(12):
        world.step()
        assert world.positions[0, 0] < 0


def test_a_resting_ball_is_not_knocked_through_a_wall():
    bodies = {
        "resting": ball(0.03, 0.1, position=(-0.1, 0, 0)),
        "hammer": ball(0.1, 1, position=(-1.2, 0, 0), velocity=(30, 0, 0)),
        "wall": block((0.02, 10, 10), (0, 0, 0)),
    }
    world = world_of(gravity=NO_GRAVITY, bodies=bodies)
    world.step(20)
    assert (world.positions[:2, 0] < 0).all()


def test_two_fast_balls_do_not_pass_through_each_other():
    bodies = {
        name: ball(0.03, position=(-side, 0, 0), velocity=(40 * side, 0, 0)) for name, side in (("a", 1), ("b", -1))
    }
    world = world_of(gravity=NO_GRAVITY, bodies=bodies)
    world.step(5)
    assert world.positions[1, 0] - world.positions[0, 0] == pytest.approx(0.06, abs=0.002)


def test_a_fast_near_miss_is_not_felt():
    bodies = {"shot": ball(0.05, position=(-1.1, 0, 0.56), velocity=(20, 0, 0)), "box": block((1, 1, 1), (0, 0, 0))}
    world = world_of(gravity=NO_GRAVITY, bodies=bodies)
    world.step(5)
    assert world.velocities[0].tolist() == [20, 0, 0]


@pytest.mark.parametrize("height", [0.06, 0.1, 0.16, 0.3])
@pytest.mark.parametrize("start", [1.0, 1.11, 1.22])
def test_a_character_that_catches_a_foot_leaves_no_joint_across_the_wall(height, start):
    runner = Character("humanoid", position=(-start, 0, 0.01), velocity=(20, 0, 0))
    world = world_of(
        gravity=NO_GRAVITY, characters={"c": runner}, bodies={"wall": block((0.02, 10, 2), (0, 0, height - 1))}
    )
    world.step(40)
    assert worst_gap(world) < 0.002
    assert world.positions[1:, 0].min() > 0.5


@pytest.mark.parametrize("seed", range(4))
def test_a_whole_character_stops_at_a_thin_wall(seed):
    flying = tumbling(seed, -2, velocity=(20, 0, 0))
    world = world_of(gravity=NO_GRAVITY, characters={"c": flying}, bodies={"wall": block((0.02, 40, 40), (0, 0, 0))})
    for _ in range(30):
        world.step()
        assert max(body.center_of_mass[0] for body in world.characters["c"].bodies.values()) < 0


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("make", [ball, lambda **s: rod(radius=0.1, **s), crate], ids=["ball", "rod", "crate"])
def test_restitution_returns_its_share_of_the_speed(make, rate):
    world = world_of(rate=rate, ground=True, restitution=0.6, bodies={"b": make(position=(0, 0, 1.1))})
    world.step(rate // 2)
    top = 0
    for _ in range(rate // 2):
        world.step()
        top = max(top, world.positions[0, 2] - 0.1)
    assert top == pytest.approx(0.36, rel=0.03)
    world.step(5 * rate)
    assert speeds(world)[0] < 0.02


def test_equal_elastic_balls_swap_velocities():
    bodies = {"a": ball(velocity=(2, 0, 0)), "b": ball(position=(1, 0, 0))}
    world = world_of(gravity=NO_GRAVITY, restitution=1, bodies=bodies)
    world.step(60)
    assert world.velocities[:, 0] == pytest.approx([0, 2], abs=1e-3)


def test_characters_collide_and_keep_their_momentum():
    characters = {"a": tumbling(1, -1.2, velocity=(3, 0, 0)), "b": tumbling(2, 1.2, velocity=(-1, 0, 0))}
    world, touched = world_of(gravity=NO_GRAVITY, characters=characters), set()
    before = momentum(world)
    for _ in range(90):
        world.step()
        touched |= {(contact.body_a[0], contact.body_b[0]) for contact in world.contacts}
    assert ("b", "a") in touched
    assert momentum(world) == pytest.approx(before, abs=0.02)


FREE = {"linear": {"x": "free"}}


@pytest.mark.parametrize(
    ("settings", "collides"),
    [
        ({}, True),
        ({"no_collide": [("a", "b")]}, False),
        ({"joints": {"j": Joint(body_a="a", body_b="b", **FREE)}}, False),
        ({"joints": {"j": Joint(body_a="a", body_b="b", collide=True, **FREE)}}, True),
    ],
)
@pytest.mark.parametrize("in_rig", [False, True])
def test_who_collides(settings, collides, in_rig):
    parts = {"bodies": {"a": ball(), "b": ball(position=(0.5, 0, 0))}, **settings}
    world = world_of(gravity=NO_GRAVITY, **({"characters": {"c": Character(Rig(**parts))}} if in_rig else parts))
    world.bodies[world.body_names[0]].apply_impulse((1, 0, 0))
    world.step(60)
    assert world.velocities[:, 0] == pytest.approx([0.5, 0.5] if collides else [1, 0], abs=0.01)


def test_a_body_that_does_not_collide_falls_through_the_ground():
    world = world_of(ground=True, bodies={"ghost": ball(position=(0, 0, 0.1), collide=False)})
    world.step(60)
    assert world.velocities[0, 2] == pytest.approx(-G, rel=1e-4)


def test_a_kinematic_platform_carries_what_stands_on_it():
    lift = block((2, 2, 0.2), (0, 0, -0.1), motion="kinematic", velocity=(0.5, 0, 0.2))
    world = world_of(sleep=True, bodies={"box": crate(position=(0, 0, 0.1)), "lift": lift})
    world.step(120)
    assert world.positions[1] == pytest.approx((1, 0, 0.3), abs=1e-4)
    assert world.velocities[0] == pytest.approx((0.5, 0, 0.2), abs=1e-3)


def test_a_body_can_carry_more_contacts_than_there_are_colours():
    balls = {f"b{i}": ball(0.05, position=(0.12 * (i % 20) - 1.14, 0.12 * (i // 20) - 1.14, 0.15)) for i in range(400)}
    world = world_of(ground=True, bodies={"tray": crate((3, 3, 0.1), 100, position=(0, 0, 0.05)), **balls})
    world.step(20)
    assert len(world.contacts) == 401
    assert world.positions[1:, 2] == pytest.approx(0.15, abs=0.001)


def test_the_broad_phase_finds_exactly_the_pairs_that_touch():
    centres = np.random.default_rng(5).uniform(-2, 2, (600, 3)) * (1, 3, 0.5)
    bodies = {f"b{i}": Body(position=centre, shapes=[Sphere(radius=0.1)]) for i, centre in enumerate(centres)}
    world = world_of(gravity=NO_GRAVITY, rate=100_000, substeps=1, bodies=bodies)
    world.step()
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    overlapping = {(f"b{a}", f"b{b}") for a, b in np.argwhere(distances < 0.199) if a > b}
    near = {(f"b{a}", f"b{b}") for a, b in np.argwhere(distances < 0.2001) if a > b}
    assert len(overlapping) > 50
    assert overlapping <= {contact[:2] for contact in world.contacts} <= near
