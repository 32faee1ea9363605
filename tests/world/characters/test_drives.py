"""Drives, against mechanics."""

import numpy as np
import pytest
from builders import NO_GRAVITY, G, state_of, world_of

import rigsim
from rigsim import Body, Character, Clip, Drive, Joint, Rig

RATES = [30, 60, 240]


def rotor(drive, rate=60, **settings):
    """A body of inertia 0.5 on a driven hinge about Y."""
    bodies = {"base": Body(motion="static"), "rotor": Body(mass=1, inertia=(0.5, 0.5, 0.5))}
    rig = Rig(bodies, {"axle": Joint(body_a="rotor", body_b="base", angular={"swing": "hinge"}, drive=drive)})
    return world_of(rate=rate, gravity=NO_GRAVITY, characters={"c": Character(rig, mode="normal", **settings)})


def about_y(angle):
    return (0, np.sin(angle / 2), 0, np.cos(angle / 2))


def turning(flip=1):
    return Clip(keys=[{"time": t, "joints": {"axle": np.multiply(about_y(t), flip**t)}} for t in range(9)], loop=False)


@pytest.mark.parametrize("rate", RATES)
def test_a_capped_drive_gives_its_cap(rate):
    world = rotor(Drive(damping=1000, max_torque=2), rate)
    character = world.characters["c"]
    for _ in range(rate):
        character.set_targets([(0, 0, 0, 1)], [(0, 20, 0)])
        world.step()
    assert world.angular_velocities[1, 1] == pytest.approx(4, abs=0.005)
    assert character.measure().drive_torque[0] == pytest.approx((0, 2, 0), abs=0.005)


@pytest.mark.parametrize("rate", RATES)
def test_a_drive_keeps_up_with_a_turning_clip_whatever_the_sign_of_its_keys(rate):
    worlds = [rotor(Drive(100, 10), rate, clip=turning(flip)) for flip in (1, -1)]
    for world in worlds:
        world.step(7 * rate)
    assert abs(np.degrees(worlds[0].characters["c"].measure().swing[0, 0] - 7)) < 0.1
    assert worlds[0].angular_velocities == pytest.approx(worlds[1].angular_velocities, abs=1e-6)
    assert abs(worlds[0].rotations[1] @ worlds[1].rotations[1]) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("rate", RATES)
def test_a_drive_keeps_up_with_targets_from_python_and_then_holds_the_last(rate):
    world = rotor(Drive(100, 10), rate)
    character = world.characters["c"]
    for _ in range(3 * rate):
        character.set_targets([about_y(world.time)], [(0, 1, 0)])
        world.step()
    assert abs(np.degrees(character.measure().swing[0, 0] - 3)) < 0.1
    world.step(2 * rate)
    assert character.measure().swing[0, 0] == pytest.approx(3, abs=1e-3)


def test_a_drive_with_no_gains_gives_no_torque():
    worlds = [rotor(drive, pose={"joints": {"axle": 1.0}}) for drive in (Drive(0, 0, 100), None)]
    for world in worlds:
        world.bodies["c.rotor"].apply_angular_impulse((0, 1, 0))
        world.step(60)
    assert state_of(worlds[0]) == state_of(worlds[1])
    assert not worlds[0].characters["c"].measure().drive_torque.any()


@pytest.mark.parametrize("strength", [1, 0.25])
def test_stiffness_is_in_newton_metres_a_radian_times_the_strength(strength):
    world = rotor(Drive(100, 30), strength=strength)
    for _ in range(300):
        world.bodies["c.rotor"].apply_torque((0, 20, 0))
        world.step()
    assert world.characters["c"].measure().swing[0, 0] == pytest.approx(0.2 / strength, rel=0.002)


def test_hands_in_a_t_pose_sag_as_statics_predicts():
    rig, stiffness = rigsim.load_rig("humanoid"), 2000
    frictionless = {
        name: joint.replace(drive=Drive(stiffness, 100), angular=joint.angular.replace(friction=0))
        for name, joint in rig.joints.items()
    }
    held = Character(rig.replace(joints=frictionless), mode="normal", root="follow", pose="t_pose")
    world = world_of(characters={"c": held})
    parts = world.characters["c"].bodies
    for side in "lr":
        assert abs(parts[f"hand_{side}"].position[2] - parts[f"upper_arm_{side}"].position[2]) < 1e-4
    start, predicted = (
        {name: part.center_of_mass for name, part in parts.items()},
        dict.fromkeys(["hand_l", "hand_r"], 0),
    )
    for name, joint in rig.joints.items():
        beyond = [rig.joints[other].body_a for other in rig.limb(name)]
        anchor = parts[joint.body_a].position
        torque = sum(np.cross(start[part] - anchor, (0, 0, -G * parts[part].mass)) for part in beyond)
        for hand in predicted.keys() & beyond if "elbow" not in name else ():  # gravity pulls across the elbow's hinge
            predicted[hand] -= np.cross(torque / stiffness, start[hand] - anchor)[2]
    world.step(240)
    for hand, sag in predicted.items():
        assert sag > 0.005
        assert start[hand][2] - parts[hand].center_of_mass[2] == pytest.approx(sag, abs=0.002)


@pytest.mark.parametrize("rate", RATES)
def test_a_slot_reports_what_it_carries(rate):
    arm = Body(position=(0.2, 0, 0), mass=2, inertia=(0.01, 0.01, 0.01))
    stop = {"swing": "limited_hinge", "swing_limit": (-1, np.radians(30)), "damping": 0.2}
    rig = Rig(
        {"base": Body(motion="static"), "arm": arm},
        {"j": Joint(body_a="arm", body_b="base", anchor=(0, 0, 0), angular=stop)},
    )
    world = world_of(rate=rate, characters={"c": Character(rig)})
    world.step(2 * rate)
    measures = world.characters["c"].measure()
    assert measures.force[0] == pytest.approx((0, 0, 19.62), abs=0.01)
    assert measures.torque[0] == pytest.approx((0, -3.398, 0), abs=0.003)
    assert np.degrees(measures.swing[0]) == pytest.approx((30, 0), abs=0.01)
    assert measures.limit_distance[0] == pytest.approx((0, 0), abs=1e-3)
    assert measures.gap[0] < 5e-4


@pytest.mark.parametrize(("start", "goal"), [(-120, 120), (140, -100), (-30, 60)])
@pytest.mark.parametrize("axis", ["hinge", "twist", "cone"])
def test_a_drive_goes_round_by_the_way_that_its_limits_allow(axis, start, goal):
    span = ["-150deg", "150deg"]
    angular = {
        "hinge": {"swing": "limited_hinge", "swing_limit": span},
        "twist": {"swing": "cone", "swing_limit": "20deg", "twist": "limited", "twist_limit": span},
        "cone": {"swing": "cone", "swing_limit": "150deg"},
    }[axis]

    def pose(degrees):
        return {"joints": {"j": {"axis": (1, 0, 0) if axis == "twist" else (0, 1, 0), "angle": f"{degrees}deg"}}}

    joint = Joint("arm", "base", angular=angular, drive={"stiffness": 50, "damping": 5})
    rig = Rig({"base": Body(motion="static"), "arm": Body(mass=1, inertia=(0.1, 0.1, 0.1))}, {"j": joint})
    world = world_of(gravity=(0, 0, 0), characters={"c": Character(rig, mode="normal", pose=pose(start))})
    world.characters["c"].hold(pose(goal))
    world.step(180)
    measures = world.characters["c"].measure()
    assert np.degrees(measures.twist[0] if axis == "twist" else measures.swing[0, 0]) == pytest.approx(goal, abs=1)


@pytest.mark.parametrize("stiffness", [1e3, 1e5])
def test_a_strong_drive_does_not_go_through_its_limit(stiffness):
    angular = {"swing": "limited_hinge", "swing_limit": ["-10deg", "10deg"]}
    joint = Joint("arm", "base", angular=angular, drive={"stiffness": stiffness, "damping": stiffness / 100})
    rig = Rig({"base": Body(motion="static"), "arm": Body(mass=1, inertia=(0.01, 0.01, 0.01))}, {"j": joint})
    world = world_of(characters={"c": Character(rig, mode="normal")})
    world.characters["c"].set_targets([(0, np.sin(0.6), 0, np.cos(0.6))])
    world.step(60)
    assert 9.9 < np.degrees(world.characters["c"].measure().swing[0, 0]) < 13
