"""Reactions, ratings, the averaging window, and what a break leaves behind."""

import copy
from functools import partial

import numpy as np
import pytest
from builders import NO_GRAVITY, G, ball, state_of, world_of

import rigsim
from rigsim import Angular, Character, Hinge, Joint, Pivot

KINDS = {
    "general": lambda **keys: Joint(body_a="bob", body_b="world", angular=Angular("free", twist="free"), **keys),
    "pivot": lambda **keys: Pivot("bob", "world", **keys),
}


def hanging(kind="pivot", rate=60, sleep=False, gravity=(0, 0, -G), **keys):
    joint = KINDS[kind](anchor=(0, 0, 1), **keys)
    return world_of(rate=rate, sleep=sleep, gravity=gravity, bodies={"bob": ball(mass=10)}, joints={"j": joint})


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("kind", KINDS)
def test_ten_kilograms_hold_at_100_newtons_and_break_at_96(kind, rate):
    world = hanging(kind, rate)
    world.step(rate // 2)
    joint = world.joints["j"]
    joint.break_force = 100
    world.step(rate // 2)
    assert not joint.broken
    assert joint.force == pytest.approx((0, 0, 98.1), abs=0.05)
    assert joint.force_on("world") == pytest.approx((0, 0, -98.1), abs=0.05)
    assert joint.impulse_on(world.bodies["bob"])[2] == pytest.approx(98.1 / rate, rel=1e-3)
    joint.break_force = 96
    world.step(1 + rate // 2)
    assert joint.broken
    assert not joint.force.any()
    assert world.velocities[0, 2] == pytest.approx(-G / 2, rel=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_rating_from_the_file_holds_from_the_first_frame(kind):
    worlds = [hanging(kind, break_force=rating) for rating in (100, 96)]
    for world in worlds:
        world.step(60)
    assert [world.joints["j"].broken for world in worlds] == [False, True]


def test_only_strictly_more_breaks():
    world = hanging(gravity=NO_GRAVITY, break_force=0)
    world.step(5)
    assert not world.joints["j"].broken


def test_an_arm_on_its_stop_breaks_once_and_gains_no_energy():
    stop = Hinge("arm", "world", anchor=(0, 0, 0), axis=(0, 1, 0), limit=(0, np.radians(30)))
    world = world_of(bodies={"arm": ball(0.05, 2, position=(0.2, 0, 0))}, joints={"stop": stop})
    world.step(120)
    joint, arm, heard = world.joints["stop"], world.bodies["arm"], []
    assert np.linalg.norm(joint.force) == pytest.approx(19.62, rel=1e-3)
    assert np.linalg.norm(joint.torque) == pytest.approx(3.398, rel=2e-3)

    def energy():
        spin = arm.angular_velocity
        return 2 * G * arm.position[2] + arm.velocity @ arm.velocity + spin @ arm.inertia @ spin / 2

    before = energy()
    joint.on("break", lambda event: heard.append(("joint", event)))
    world.on("break", lambda event: heard.append(("world", event)))
    joint.break_torque = 3.3
    world.step(10)
    assert [(who, event.joint, event.cause) for who, event in heard] == [
        ("joint", "stop", "break_torque"),
        ("world", "stop", "break_torque"),
    ]
    assert heard[0][1].torque == pytest.approx(3.398, rel=2e-3)
    assert energy() <= before + 1e-4


@pytest.mark.parametrize("sleep", [False, True])
@pytest.mark.parametrize("link", [Pivot, partial(Joint, angular={"swing": "free", "twist": "free"})])
def test_a_chain_carries_its_whole_weight_at_the_top(link, sleep):
    bodies = {f"link{n}": ball(0.04, position=(0, 0, -0.1 * n - 0.05)) for n in range(10)}
    bodies["load"] = ball(0.2, 100, position=(0, 0, -1.2))
    names = ["world", *bodies]
    joints = {f"j{n}": link(names[n + 1], names[n], anchor=(0, 0, -0.1 * n)) for n in range(11)}
    world = world_of(bodies=bodies, joints=joints, sleep=sleep)
    world.step(360)  # until it hangs still
    assert world.bodies["load"].asleep == sleep
    assert world.joints["j0"].force[2] == pytest.approx(1079.1, rel=0.01)


@pytest.mark.parametrize("rate", [30, 75, 240])
def test_a_window_makes_an_impact_the_same_at_any_rate(rate):
    def breaks(**keys):
        world = hanging(rate=rate, gravity=NO_GRAVITY, **keys)
        world.bodies["bob"].apply_impulse((0, 0, -10))
        world.step(rate // 5)
        return world.joints["j"].broken

    assert breaks(break_force=7 * rate)
    assert not breaks(break_force=13 * rate)
    assert breaks(break_force=85, break_window=0.1)
    assert not breaks(break_force=115, break_window=0.1)


def test_a_snapshot_holds_the_window():
    world = hanging(break_force=90, break_window=0.5)
    world.step(20)
    twin, frames = copy.deepcopy(world), []
    for each in (world, twin):
        each.on("break", lambda _, each=each: frames.append(each.frame))
        each.step(20)
    assert frames == [28, 28]  # 28/30 of 98.1 N is the first mean above 90 N
    assert world.snapshot() == twin.snapshot()


@pytest.mark.parametrize("kind", KINDS)
def test_a_joint_that_gives_way_breaks_by_its_error(kind):
    world, causes = hanging(kind, max_force=50, break_error=0.1), []
    world.on("break", lambda event: causes.append((event.cause, world.positions[0, 2])))
    world.step(30)
    assert causes == [("break_error", pytest.approx(-0.11, abs=0.012))]


def test_a_sleeping_joint_keeps_its_reaction_and_can_break():
    world = hanging(sleep=True)
    world.step(90)
    joint, bob = world.joints["j"], world.bodies["bob"]
    joint.break_force = 100
    world.step()
    assert bob.asleep
    assert joint.force[2] == pytest.approx(98.1, rel=1e-3)
    joint.break_force = 96
    world.step(2)
    assert joint.broken
    assert bob.velocity[2] < 0


def test_a_slot_breaks_for_good():
    rider = Character("humanoid", position=(0, 0, 1), overrides={"wrist_l": {"break_force": 200}})
    hand = rigsim.World(rigsim.Scene(characters={"rider": rider})).bodies["rider.hand_l"].position
    world = world_of(characters={"rider": rider}, joints={"grip": Pivot("rider.hand_l", "world", anchor=hand)})
    start, wrist, heard = world.snapshot(), world.characters["rider"].slots["wrist_l"], []
    wrist.on("break", heard.append)
    world.step(90)
    assert [(event.joint, event.character) for event in heard] == [("rider.wrist_l", "rider")]
    wrist.clear_override()
    world.characters["rider"].mode = "normal"
    twin = copy.deepcopy(world)
    for each in (world, twin):
        each.step(5)
    assert wrist.broken
    assert world.bodies["rider.forearm_l"].position[2] < hand[2] - 2
    assert state_of(world) == state_of(twin)
    world.restore(start)
    assert not wrist.broken


def test_a_rig_can_rate_a_joint_or_switch_it_off():
    bodies = {"top": rigsim.Body(motion="static"), "a": ball(position=(0, 0, -1)), "b": ball(position=(1, 0, -1))}
    joints = {
        "weak": Joint(body_a="a", body_b="top", anchor=(0, 0, -1), break_force=5),
        "off": Joint(body_a="b", body_b="top", anchor=(1, 0, -1), enabled=False),
    }
    world = world_of(characters={"c": Character(rigsim.Rig(bodies=bodies, joints=joints))})
    world.step(30)
    assert [slot.broken for slot in world.characters["c"].slots] == [True, False]
    assert (world.velocities[1:, 2] < -4).all()
