"""Keeping its feet."""

import numpy as np
import pytest
from builders import ball, block
from world.characters.shoving import ALL, ROUND, Run, slope

import rigsim


@pytest.mark.parametrize(("degrees", "impulse"), [*((way, 60) for way in ROUND), (0, 80), (90, 80), (270, 80)])
def test_it_keeps_its_feet(degrees, impulse):
    run = Run(reflexes=["balance"]).shove(degrees, impulse).step(240)
    assert run.stands() and run.told("step") and not run.told("fall")
    assert run.events[0].type == "hit" and run.events[0].impulse == pytest.approx(impulse, rel=1e-3)


def test_without_balance_the_same_shove_fells_it():
    assert not Run().shove(0, 60).step(240).stands()


@pytest.mark.parametrize("downhill", range(0, 360, 90))
@pytest.mark.parametrize("degrees", range(0, 360, 90))
def test_it_keeps_its_feet_on_a_slope(downhill, degrees):
    run = Run(reflexes=["balance"], bodies=slope(10, downhill), position=(0, 0, 0.03))
    assert run.shove(degrees, 30, after=60).step(240).stands()


def test_unpushed_it_neither_steps_nor_drifts():
    run = Run(reflexes=["balance"], scene={"sleep": False}).step(300)
    before = run.world.positions
    assert not run.step(3300).events and abs(run.world.positions - before).max() < 0.003


def test_it_sleeps_and_a_ball_wakes_it_to_step():
    run = Run(reflexes=["balance"], bodies={"ball": ball(mass=8, position=(-9, 0, 0.1))}).step(300)
    assert run.hero.bodies["pelvis"].asleep
    run.world.bodies["ball"].set_state(position=(-1, 0, 1.5), velocity=(7, 0, 0))
    assert run.step(300).stands() and run.told("hit", "step")[:2] == ["hit", "step"]


def test_balance_is_by_joint_torques_within_their_caps():
    run = Run(reflexes=["balance"]).shove(90, 70)
    caps = np.array([joint.drive.max_torque for joint in run.hero.rig.joints.values()])
    torques = run.trace(120, lambda hero: np.linalg.norm(hero.measure().drive_torque, axis=1))
    assert 0.5 < (torques / caps).max() < 1.001
    assert not run.hero.assist_force.any() and not run.hero.assist_torque.any()


def test_the_upper_body_keeps_its_pose_and_the_legs_its_height():
    posed, crouched = (Run(reflexes=["balance"], pose=pose).shove(0, 40).step(240) for pose in ("t_pose", "crouch"))
    assert posed.stands() and posed.hero.bodies["hand_l"].position[2] > 1.35
    assert crouched.hero.bodies["pelvis"].position[2] == pytest.approx(0.9, abs=0.02)


def test_a_wide_diagonal_stance_needs_no_step():
    legs = {"hip_l": {"y": "20deg", "z": "-10deg"}, "hip_r": {"y": "-8deg", "z": "10deg"}, "knee_l": "14deg"}
    pose = {"offset": [0, 0, -0.034], "joints": legs | {"knee_r": "10deg", "ankle_l": "6deg", "ankle_r": "-18deg"}}
    run = Run(reflexes=["balance"], pose=pose).step(180)
    assert run.stands() and not run.events


@pytest.mark.parametrize(
    ("deck", "speed"), [({"motion": "kinematic", "velocity": (2, 0, 0)}, 2), ({"motion": "dynamic", "mass": 400}, 0)]
)
def test_it_balances_on_a_moving_platform_and_on_a_crate(deck, speed):
    bodies = {"deck": block((4, 4, 0.5), (0, 0, 0.25), **deck)}
    run = Run(reflexes=["balance"], bodies=bodies, position=(0, 0, 0.5), velocity=(speed, 0, 0)).step(60)
    assert not run.events
    root = run.shove(90, 40).step(240).hero.bodies["pelvis"]
    assert root.position[2] > 1.4 and root.velocity == pytest.approx((speed, 0, 0), abs=0.05)


def test_taps_do_not_add_up_to_a_knockout():
    run = Run(reflexes=ALL)
    for tap in range(40):
        run.shove(180 * tap, 12, after=6)
    assert len(run.step(1).told("hit")) == 40 and run.step(180).stands() and not run.told("fall")


def test_a_part_that_it_has_lost_does_not_count():
    run = Run(reflexes=["balance"], overrides={"elbow_l": {"break_force": 150}}).step(30)
    run.hero.bodies["forearm_l"].apply_impulse((0, 25, 5))
    assert run.step(420).hero.slots["elbow_l"].broken and run.hero.bodies["forearm_l"].position[1] > 5
    assert len(run.told("step")) < 5 and np.linalg.norm(run.hero.bodies["pelvis"].position - (0, 0, 0.96)) < 0.4


@pytest.mark.parametrize(
    ("part", "place", "prop"),
    [("head", (0, 0, 0.05), {"radius": 0.14}), ("chest", (-0.22, 0, 0), {"radius": 0.1, "mass": 10})],
    ids=["a helmet on its neck", "a heavy pack"],
)
@pytest.mark.filterwarnings("ignore::rigsim.RigsimWarning")
def test_a_welded_prop_is_part_of_it(part, place, prop):
    joints = {"strap": rigsim.Weld(body_a="prop", body_b=f"a.{part}", anchor_b=place)}
    bodies = {"prop": ball(relative_to=f"a.{part}", position=place, **prop)}
    run = Run(reflexes=ALL, bodies=bodies, scene={"joints": joints}).shove(180, 40, after=120).step(300)
    assert run.told("hit", "fall") == ["hit"] and run.hero.activity == "balancing" and len(run.told("step")) < 10
