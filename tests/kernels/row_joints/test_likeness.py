"""A constraint behaves alike whether it is written as a general joint or as its own type."""

import numpy as np
import pytest
from builders import NO_GRAVITY, G, ball, rod, world_of

from rigsim import Hinge, Joint, Motor, Pivot, Slider


def ball_joint(*ends, **keys):
    return Joint(*ends, angular={"swing": "free", "twist": "free"}, **keys)


def chained(bodies, join, spacing, **settings):
    ends = ["world", *bodies]
    joints = {f"j{i}": join(ends[i + 1], ends[i], anchor=(spacing * i, 0, 0)) for i in range(len(bodies))}
    return world_of(bodies=bodies, joints=joints, **settings)


@pytest.mark.parametrize("substeps", [None, 16])
@pytest.mark.parametrize("join", [ball_joint, Pivot])
def test_beads_that_carry_a_weight_gain_no_energy(join, substeps):
    masses = np.array([0.1] * 4 + [10])
    beads = {
        f"b{i}": ball(0.02, m, position=(0.3 * i + 0.15, 0.02 * i, 0), collide=False) for i, m in enumerate(masses)
    }
    world = chained(beads, join, 0.3, substeps=substeps)
    for _ in range(300):
        world.step()
        assert masses @ (np.square(world.velocities).sum(1) / 2 + G * world.positions[:, 2]) < 1.5


@pytest.mark.parametrize("spin", [12, 30])
@pytest.mark.parametrize("join", [ball_joint, Pivot, lambda *ends, **keys: Hinge(*ends, axis=(0, 0, 1), **keys)])
def test_a_flail_keeps_its_energy(join, spin):
    def moving(x):
        return {"position": (x, 0, 0), "velocity": (0, spin * x, 0), "angular_velocity": (0, 0, spin)}

    links = {f"l{i}": rod(0.08, 0.01, 0.1, **moving(0.1 * i + 0.05)) for i in range(6)}
    world = chained(links | {"head": ball(0.06, 3, **moving(0.66))}, join, 0.1, gravity=NO_GRAVITY)
    world.step(300)
    assert 0.92 < np.square(world.velocities[-1]).sum() / (spin * 0.66) ** 2 < 1.01


@pytest.mark.parametrize("speed", [2, -50])
@pytest.mark.parametrize("cap", [100, 1e6, None])
def test_a_motor_stalls_at_its_own_limit(cap, speed):
    def end(joint):
        world = world_of(gravity=NO_GRAVITY, bodies={"arm": rod(position=(0.25, 0, 0))}, joints={"j": joint})
        world.step(120)
        assert abs(world.velocities).max() < 0.01
        return world

    hinge = Hinge("arm", "world", anchor=(0, 0, 0), axis=(0, 1, 0), limit=("-1deg", "1deg"))
    turned = end(hinge.replace(motor={"speed": speed, "max_torque": cap})).rotations[0]
    assert np.degrees(2 * np.arctan2(turned[1], turned[3])) == pytest.approx(np.sign(speed), abs=0.1)
    slider = Slider(
        "arm", "world", anchor=(0, 0, 0), axis=(1, 0, 0), limit=(-0.1, 0.1), motor={"speed": speed, "max_force": cap}
    )
    assert end(slider).positions[0, 0] == pytest.approx(0.25 + 0.1 * np.sign(speed), abs=0.001)


def test_a_motor_against_another_joints_limit_is_held_to_the_tolerance():
    hinge = Hinge("arm", "world", anchor=(0, 0, 0), axis=(0, 1, 0), limit=("-1deg", "1deg"))
    joints = {"hinge": hinge, "motor": Motor("arm", "world", axis=(0, 1, 0), speed=2, max_torque=1e4)}
    world = world_of(gravity=NO_GRAVITY, bodies={"arm": rod(position=(0.25, 0, 0))}, joints=joints)
    world.step(120)
    assert 1 < np.degrees(2 * np.arctan2(*world.rotations[0, [1, 3]])) < 4
