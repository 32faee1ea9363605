"""Bracing, and getting up."""

from math import sqrt

import numpy as np
import pytest
from builders import block, turn
from world.characters.shoving import ALL, ROUND, WALKER, Run, pelvis, slope

import rigsim
from rigsim.maths import tuples as g


def head_landing(run):
    fastest = 0
    for _ in range(240):
        falling = -run.hero.bodies["head"].velocity[2]
        if any({contact.body_a, contact.body_b} == {"a.head", "world"} for contact in run.step(1).world.contacts):
            fastest = max(fastest, falling)
    return fastest


def test_bracing_saves_the_head_and_then_it_relaxes():
    shoves = [(way + 10, impulse) for way, impulse in zip(ROUND, 4 * [110, 150], strict=True)]
    limp, braced = ([Run(reflexes=reflexes).shove(*each) for each in shoves] for reflexes in ([], ["brace"]))
    for run in limp:
        run.hero.mode = "ragdoll"
    assert np.mean([head_landing(run) for run in braced]) < 0.25 * np.mean([head_landing(run) for run in limp])
    assert all(run.hero.activity == "lying" and not run.hero.strengths.any() for run in braced)


def test_a_limp_arm_stays_limp_in_a_fall():
    run = Run(reflexes=["brace"], limbs={"shoulder_l": 0}).shove(0, 120).step(20)
    assert run.hero.activity == "falling" and run.hero.strengths[7] == 0 < run.hero.strengths[11]


@pytest.mark.parametrize("degrees", ROUND)
@pytest.mark.parametrize("reflexes", [ALL, ["get_up"]], ids=["all", "alone"])
def test_it_gets_up_with_no_jump(degrees, reflexes):
    run = Run(reflexes=reflexes).shove(degrees + 20, 130)
    while not run.told("get_up") and run.world.frame < 300:
        run.step(1)
    places = run.trace(300, lambda hero: run.world.positions)
    assert run.stands() and run.told("fall", "get_up", "stand") == ["fall", "get_up", "stand"]
    assert np.linalg.norm(np.diff(places, axis=0), axis=2).max() < 0.1
    assert run.step(300).stands()


@pytest.mark.parametrize("downhill", [0, 90, 270])
def test_it_gets_up_on_a_slope(downhill):
    assert Run(reflexes=ALL, bodies=slope(15, downhill), position=(0, 0, 0.04)).shove(0, 125).step(540).stands()


@pytest.mark.parametrize("pitch", [90, -90])
def test_get_up_starts_at_once_and_needs_no_reflex(pitch):
    run = Run(mode="ragdoll", position=(0, 0, 0.21), rotation=turn((0, 1, 0), pitch)).step(90)
    assert run.hero.activity == "limp"
    run.hero.get_up()
    assert (run.step(1).hero.activity, run.hero.mode) == ("getting_up", "normal")
    assert run.step(600).stands() and not run.hero.reflexes


def test_without_help_it_gives_up_until_it_is_asked_again():
    run = Run(reflexes=ALL, assist={"max_force": 0, "max_torque": 0}).shove(180, 130).step(1800)
    assert run.told("get_up", "stand") == 4 * ["get_up"] and run.hero.activity == "lying"
    run.hero.assist = {}
    run.hero.get_up()
    assert run.step(600).stands() and run.hero.assist.max_force == 300


def test_with_no_strength_it_stays_down():
    run = Run(reflexes=ALL, strength=0).step(400)
    assert run.told("fall", "get_up") == ["fall"]


@pytest.mark.parametrize("velocity", [(2, 0, 0), (0, 0, 1.5)])
def test_it_gets_up_on_a_moving_platform(velocity):
    deck = block((10, 10, 0.5), (0, 0, 0.25), "kinematic", velocity=velocity)
    run = Run(reflexes=ALL, bodies={"deck": deck}, position=(0, 0, 0.5), velocity=velocity).shove(90, 130).step(420)
    assert run.told("fall", "stand") == ["fall", "stand"]


def test_it_gets_up_whatever_its_origin_and_the_way_of_its_knees():
    rig, half_turn = rigsim.load_rig("humanoid"), (1.0, 0.0, 0.0, 0.0)

    def reversed_hinge(joint):
        low, high = joint.angular.swing_limit
        frames = {key: g.multiply(getattr(joint, key), half_turn) for key in ("rotation_a", "rotation_b")}
        return joint.replace(**frames, angular=joint.angular.replace(swing_limit=(-high, -low)), ragdoll_angular=None)

    bodies = {name: body.replace(position=g.sub(body.position, (0, 0, 0.97))) for name, body in rig.bodies.items()}
    joints = {name: reversed_hinge(joint) if "knee" in name else joint for name, joint in rig.joints.items()}
    odd = rigsim.Rig(bodies=bodies, joints=joints, no_collide=rig.no_collide)
    run = Run(odd, reflexes=ALL, position=(0, 0, 0.97)).shove(180, 130).step(480)
    assert run.stands() and run.told("fall", "stand") == ["fall", "stand"]


def test_one_that_stays_down_sleeps_though_it_has_a_clip():
    assert Run(**WALKER).shove(0, 150).step(600).hero.bodies["pelvis"].asleep


@pytest.mark.parametrize("root", ["assisted", "follow"])
def test_it_goes_back_to_its_walk_and_its_course(root):
    run = Run(root=root, clip="walk", reflexes=ALL).shove(120, 80, after=60)
    run.hero.mode = "ragdoll"
    paused = run.step(30).hero.clip_time
    assert run.step(120).hero.clip_time == paused
    path = run.trace(600, pelvis)[:, :3]
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.06
    assert path[-1] - path[-68] == pytest.approx((1.34, 0, 0), abs=0.05)


def test_a_clip_of_the_user_s_is_aligned_to_the_body():
    """It is the bundled one at half speed, made facing another way and far from the origin."""
    quarter = np.array([0, 0, sqrt(0.5), sqrt(0.5)])

    def moved(key):
        (x, y, z, w), (_, _, s, c) = key.rotation, quarter
        rotation = c * x - s * y, c * y + s * x, c * z + s * w, c * w - s * z
        return key.replace(time=2 * key.time, offset=(5, 3, key.offset[2]), rotation=rotation)

    own = rigsim.load_clip("get_up_back")
    clips = {"back": own.replace(keys=[moved(key) for key in own.keys])}
    run = Run(mode="ragdoll", position=(0, 0, 0.21), rotation=turn((0, 1, 0), -90), reflexes=ALL, get_up_clips=clips)
    assert not run.step(330).told("stand")
    assert run.step(330).stands() and np.linalg.norm(run.hero.bodies["pelvis"].position[:2] - (-1, 0)) < 1
