"""A root that is pulled along its clip."""

from math import radians, sqrt

import numpy as np
import pytest
from builders import ball, block
from world.characters.shoving import ROUND, WALKER, Run, flight, pelvis, slope

import rigsim


def test_an_assisted_root_follows_the_walk():
    led, carried = (Run(clip="walk", root=root).trace(300, pelvis) for root in ("assisted", "follow"))
    angles = 2 * np.arccos(np.minimum(abs((led[:, 3:] * carried[:, 3:]).sum(axis=1)), 1))
    assert sqrt(((led - carried)[:, :3] ** 2).sum(axis=1).mean()) < 0.03
    assert sqrt((angles**2).mean()) < radians(3)


@pytest.mark.parametrize(
    ("assist", "force", "torque"), [(None, 300, 200), ({"max_force": 220, "max_torque": 60}, 220, 60)]
)
def test_the_help_is_capped(assist, force, torque):
    run = Run(**WALKER, assist=assist).shove(90, 50)
    helps = run.trace(120, lambda hero: [np.linalg.norm(hero.assist_force), np.linalg.norm(hero.assist_torque)])
    assert run.hero.assist == rigsim.Assist(max_force=force, max_torque=torque)
    assert (helps.max(axis=0) <= np.array([force, torque]) * 1.0001).all() and helps[:, 0].max() > 0.95 * force


def test_the_help_that_is_read_is_the_momentum_that_is_given():
    lone = rigsim.Rig(bodies={"lump": ball(mass=10, position=(0, 0, 1))})
    run = Run(lone, root="assisted", velocity=(0.5, 0, 0), scene={"gravity": (0, 0, 0)})
    given = run.trace(12, lambda hero: hero.assist_force).sum(axis=0) / 60
    assert given[0] < -1 and 10 * (run.hero.bodies["lump"].velocity - (0.5, 0, 0)) == pytest.approx(given, abs=1e-3)


@pytest.mark.parametrize("degrees", ROUND)
def test_a_light_hit_shows_and_a_hard_one_fells(degrees):
    calm, hit = (Run(**WALKER).shove(degrees, impulse, after=70) for impulse in (0, 30))
    heads = [run.trace(30, lambda hero: hero.bodies["head"].position) for run in (calm, hit)]
    assert np.linalg.norm(heads[0] - heads[1], axis=1).max() > 0.1
    assert not hit.step(180).told("fall") and hit.hero.activity == "animated"
    felled = Run(**WALKER).shove(degrees, 150, after=70).step(180)
    assert felled.hero.activity == "lying" and felled.hero.bodies["head"].position[2] < 0.4
    assert not felled.hero.assist_force.any()


def test_a_contact_is_felt_as_a_hit_and_its_own_steps_are_not():
    run = Run(**WALKER, bodies={"ball": ball(mass=5, position=(4, 0, 2.2), velocity=(-7, 0, 1.3))})
    assert "staggering" in run.trace(60, lambda hero: hero.activity)
    run.world.remove_body("ball")
    felt = list(run.events)
    assert felt[0].type == "hit" and 15 < felt[0].impulse < 45
    assert run.step(240).events == felt


@pytest.mark.parametrize(
    ("bodies", "start", "end"),
    [(slope(15), 0, -1.6), (slope(15, 180), 0.02, 1.6), (flight(0.15), 0, 0.9), (flight(-0.15), 0.9, 0)],
    ids=["down a slope", "up a slope", "upstairs", "downstairs"],
)
def test_an_assisted_root_walks_the_level(bodies, start, end):
    run = Run(**WALKER, bodies=bodies, position=(0, 0, start)).step(300)
    assert not run.told("fall") and run.hero.bodies["pelvis"].position == pytest.approx((6, 0, end + 0.96), abs=0.35)


@pytest.mark.parametrize("root", ["follow", "assisted"])
def test_each_foot_finds_its_own_floor(root):
    run = Run(root=root, bodies={"kerb": block((2, 1, 0.03), (0, 0.53, -0.015), "kinematic", velocity=(0, 0, 0.05))})
    run.step(72).world.bodies["kerb"].set_state(velocity=(0, 0, 0))
    heights = [run.step(60).hero.bodies[toe].position[2] for toe in ("toe_l", "toe_r")]
    assert heights == pytest.approx([0.09, 0.03], abs=0.01) and np.degrees(run.hero.measure().swing[15, 0]) > 25


def test_it_falls_off_a_high_ledge():
    run = Run(**WALKER, bodies={"ledge": block((4, 4, 1.5), (0, 0, 0.75))}, position=(0, 0, 1.5)).step(240)
    assert run.told("fall") and run.hero.activity == "lying"


@pytest.mark.parametrize("limit", [0, 15])
def test_a_stiff_knee_limps(limit):
    def legs(hero):
        return [*np.degrees(hero.measure().swing[[15, 19], 0]), hero.bodies["foot_l"].position[1]]

    stiff = {
        "angular_source": "authored",
        "angular": {"swing": "limited_hinge", "swing_limit": [-0.03, radians(limit)]},
    }
    run = Run(**WALKER, overrides={"knee_l": stiff})
    left, right, widest = run.trace(480, legs)[60:].max(axis=0)
    assert left < limit + 3 and right > 50 and widest > 0.15 and not run.told("fall")
