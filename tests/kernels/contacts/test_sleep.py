"""Islands sleep together, and wake when they are really touched."""

import pytest
from builders import NO_GRAVITY, ball, block, crate, speeds, state_of, tumbling, world_of

from rigsim import Distance, Joint, RigsimWarning


def sleeping_stack(**more):
    stack = {"low": crate(position=(0, 0, 0.1)), "high": crate(position=(0, 0, 0.3))}
    world = world_of(ground=True, sleep=True, bodies=stack | more)
    world.step(60)
    assert world.bodies["low"].asleep and world.bodies["high"].asleep
    return world


def test_a_character_falls_asleep_and_keeps_its_bits():
    world = world_of(ground=True, sleep=True, characters={"c": tumbling(0)})
    world.step(420)
    before = state_of(world)
    world.step(10)
    assert world.bodies["c.head"].asleep
    assert state_of(world) == before
    assert speeds(world).max() == 0


def test_nothing_sleeps_when_sleep_is_off():
    world = world_of(ground=True, bodies={"box": crate(position=(0, 0, 0.1))})
    world.step(120)
    assert not world.bodies["box"].asleep


def test_a_push_on_one_body_wakes_its_island():
    world = sleeping_stack()
    world.bodies["low"].apply_impulse((3, 0, 0))
    world.step()
    assert not world.bodies["high"].asleep
    assert world.velocities[1, 0] > 0.01


def test_what_rests_on_a_moved_support_falls():
    world = world_of(sleep=True, bodies={"box": crate(position=(0, 0, 0.6)), "shelf": block((1, 1, 1), (0, 0, 0))})
    world.step(60)
    world.bodies["shelf"].set_state(position=(5, 0, 0))
    world.step(30)
    assert world.positions[0, 2] < 0


def test_a_sleeping_body_is_hit_with_its_real_mass():
    bodies = {"sleeper": ball(), "shot": ball(position=(-5, 0, 0), velocity=(4, 0, 0))}
    world = world_of(gravity=NO_GRAVITY, sleep=True, bodies=bodies)
    world.step(60)
    assert world.bodies["sleeper"].asleep
    world.step(30)
    assert world.velocities[:, 0] == pytest.approx([2, 2], abs=0.01)


def test_a_near_miss_does_not_wake_anything():
    world = sleeping_stack(passer=ball(position=(-4, 0.203, 0.1), velocity=(3, 0, 0), angular_velocity=(0, 30, 0)))
    before = state_of(world, "low")
    for _ in range(60):
        world.step()
        assert world.bodies["low"].asleep
    assert world.bodies["passer"].position[0] > 1
    assert state_of(world, "low") == before


def test_moving_scenery_wakes_only_what_it_overlaps_or_holds():
    bodies = {name: ball(position=(x, 0, 0.1)) for name, x in (("far", 0), ("hit", 5), ("held", 10))}
    bodies["wall"] = block((0.2, 30, 1), (20, 0, 0.5))
    joints = {"rope": {"type": "distance", "body_a": "held", "body_b": "wall", "length": [0, 11]}}
    world = world_of(ground=True, sleep=True, bodies=bodies, joints=joints)
    world.step(60)
    world.bodies["wall"].set_state(position=(5.15, 0, 0.5))
    world.step()
    assert [world.bodies[name].asleep for name in ("far", "hit", "held")] == [True, False, False]


def test_a_load_does_not_fall_asleep_while_it_is_winched_up():
    rope = Distance("bob", "world", anchor_b=(0, 0, 2), length=(0, 2))
    world = world_of(sleep=True, bodies={"bob": ball()}, joints={"rope": rope})
    world.joints["rope"].set_length(0, 0.5)
    world.step(180)
    assert world.joints["rope"].current_length == pytest.approx(0.5, abs=1e-3)
    assert world.bodies["bob"].asleep


@pytest.mark.parametrize("change", ["anchor", "limit"])
def test_a_joint_does_not_fall_asleep_while_it_eases(change):
    world = world_of(sleep=True, bodies={"bob": ball()}, joints={"j": Joint("bob", "world")})
    if change == "anchor":
        world.joints["j"].anchor_b, pose = (0, 0, 1), [0, 0, 1, 0, 0, 0, 1]
    else:
        world.joints["j"].angular = {"swing": "limited_hinge", "swing_limit": ["180deg", "181deg"]}
        pose = [0, 0, 0, 0, 1, 0, 0]
    world.step(180)
    assert [*world.positions[0], *abs(world.rotations[0])] == pytest.approx(pose, abs=0.01)
    assert world.bodies["bob"].asleep


def test_a_body_does_not_fall_asleep_on_its_way_out_of_the_ground():
    with pytest.warns(RigsimWarning, match="inside the ground"):
        world = world_of(sleep=True, ground=True, bodies={"boulder": ball(1.5)})
    world.step(150)
    assert world.positions[0, 2] == pytest.approx(1.5, abs=1e-3)
