"""What each mode leaves open, the three frames, and the bodies that a joint may tie."""

import numpy as np
import pytest
from pytest import approx

from rigsim import Body, Joint

from .rigs import (
    BALL,
    HINGE,
    LOPSIDED_MASS,
    G,
    X,
    Y,
    Z,
    body,
    compose,
    distance,
    frames,
    mounted,
    read,
    rotate,
    run,
    span,
    spin,
    state_bits,
    turn,
    world_of,
)

# Each mode's keys, and how far it lets the joint turn.
SWINGS = {
    "locked": ({}, 0, 0),
    "cone": ({"swing_limit": "25deg"}, 25, 25),
    "limited_hinge": ({"swing_limit": span(-10, 35)}, 35, 0),
    "hinge": ({}, np.inf, 0),
    "free": ({}, np.inf, np.inf),
}
TWISTS = {"locked": ({}, 0), "limited": ({"twist_limit": span(-10, 15)}, 15), "free": ({}, np.inf)}
ANGULAR_FRAME, LINEAR_FRAME = turn((1, 1, 0), 70), turn((0, 1, 2), -50)
FRAMES = {"rotation_a": ANGULAR_FRAME, "rotation_b": ANGULAR_FRAME}


@pytest.mark.parametrize("swing", SWINGS)
@pytest.mark.parametrize("twist", TWISTS)
def test_each_mode_opens_its_own_axes_and_no_others(swing, twist):
    (swing_keys, *swing_reach), (twist_keys, twist_reach) = SWINGS[swing], TWISTS[twist]
    angular = {"swing": swing, "twist": twist} | swing_keys | twist_keys
    for number, reach in enumerate([twist_reach, *swing_reach]):
        axis = rotate(ANGULAR_FRAME, np.eye(3)[number])
        world = run(mounted(angular, joint=FRAMES), 1, torque=0.4 * axis)
        angle = min(reach, np.degrees(2))  # τ·t² / 2I
        assert world.rotations[0] == approx(turn(axis, angle), abs=2e-3)
        assert read(world)[:3] == approx(angle * np.eye(3)[number], abs=0.2)


def test_free_twist_on_a_hinge_turns_about_the_childs_own_axis():
    world = run(mounted(HINGE | {"twist": "free"}, body(rotation=turn(Y, 90), angular_velocity=-4 * Z)), 2)
    assert read(world)[:3] == approx((np.degrees(8), 90, 0), abs=0.1)


def sliding(**joint):
    bodies = {"a": body(position=0.3 * X, angular_velocity=(1, 2, 3), velocity=Y), "b": body(**LOPSIDED_MASS)}
    return run(world_of(bodies, {"j": Joint(body_a="a", body_b="b", anchor=0.1 * X, **FRAMES, **joint)}), 1)


@pytest.mark.parametrize("linear", [{}, {"x": "free", "y": [-0.01, 0.02]}])
def test_leaving_out_the_linear_frame_gives_the_bits_of_the_angular_one(linear):
    omitted = state_bits(sliding(linear=linear))
    assert omitted == state_bits(sliding(linear=linear, linear_rotation_b=ANGULAR_FRAME))
    assert omitted == state_bits(sliding(linear=linear, linear_rotation_b="angular"))


@pytest.mark.parametrize("shift", range(3))
@pytest.mark.parametrize(("sign", "stop"), [(1, 0.2), (-1, -0.1)])
def test_linear_axes_follow_the_linear_frame_and_angular_axes_do_not(shift, sign, stop):
    linear = dict(zip(np.roll(list("xyz"), -shift).tolist(), ["locked", [-0.1, 0.2], "free"], strict=True))
    base = turn((3, 1, 1), 100)
    joint = Joint(body_a="a", body_b="b", linear=linear, linear_rotation_b=LINEAR_FRAME, angular=HINGE, **FRAMES)
    world = world_of({"a": body(rotation=base), "b": Body(motion="static", rotation=base)}, {"j": joint})
    axes = compose(base, LINEAR_FRAME)
    run(world, 1, force=rotate(axes, np.full(3, 2.0 * sign)), torque=rotate(compose(base, ANGULAR_FRAME), [0.1] * 3))
    assert world.positions[0] == approx(rotate(axes, np.roll([0, stop, sign], shift)), abs=2e-3)
    assert spin(world) == approx(rotate(compose(base, ANGULAR_FRAME), Y), abs=1e-3)


def test_the_linear_frame_turns_with_its_body():
    """A bead on a spinning rod slides out as r = r₀ · cosh(ω·t)."""
    joint = Joint(body_a="a", body_b="b", linear={"x": "free"}, linear_rotation_b=turn(Z, 90))
    bead = body(position=0.1 * Y, velocity=-0.2 * X, angular_velocity=2 * Z)
    world = run(world_of({"a": bead, "b": Body(motion="kinematic", angular_velocity=2 * Z)}, {"j": joint}), 1)
    assert world.positions[0] == approx(rotate(turn(Z, np.degrees(2)), 0.1 * np.cosh(2) * Y), abs=2e-3)


@pytest.mark.parametrize("mass", [{"center_of_mass": (0.2, -0.1, 0.3)}, LOPSIDED_MASS])
@pytest.mark.parametrize("changed", ["a", "b"])
def test_a_mass_frame_moves_no_anchor_and_no_axis(mass, changed):
    bodies = {name: body(position=at * X, **mass if name == changed else {}) for name, at in [("a", 0.5), ("b", 0)]}
    angular = {"swing": "limited_hinge", "swing_limit": span(0, 40), "damping": 0.5}
    keys = {"linear": {"z": [0, 0.1]}, "linear_rotation_b": LINEAR_FRAME, "angular": angular} | FRAMES
    joints = {"j": Joint(body_a="a", body_b="b", anchor=0.2 * X, **keys), "base": Joint(body_a="b", body_b="world")}
    world = run(world_of(bodies, joints), 0.5)
    assert world.positions == approx(np.array([0.5 * X, 0 * X]), abs=1e-5)
    hinge, slide = rotate(ANGULAR_FRAME, Y), rotate(LINEAR_FRAME, Z)
    run(world, 3, force=2 * slide, torque=3 * hinge)
    assert world.rotations[0] == approx(turn(hinge, 40), abs=1e-3)
    assert world.positions[0] == approx(0.2 * X + 0.1 * slide + rotate(turn(hinge, 40), 0.3 * X), abs=1e-3)


def pendulum(origin, ends=("a", "world"), angular=BALL, **bodies):
    joint = Joint(body_a=ends[0], body_b=ends[1], anchor=origin, angular=angular)
    bob = body(position=np.add(origin, (0.5, 0.25, 0)))
    return world_of({"a": bob, **bodies}, {"j": joint}, gravity=-G * Z)


@pytest.mark.parametrize("ends", [("world", "a"), ("a", "post"), ("post", "a")])
@pytest.mark.parametrize("motion", ["static", "kinematic"])
def test_any_fixed_body_at_either_end_holds_as_the_world_does(ends, motion):
    post = Body(motion=motion, position=(3, 2, 1), rotation=LINEAR_FRAME)
    world = run(pendulum(Z, ends, post=post), 1)
    assert world.positions[0] == approx(run(pendulum(Z), 1).positions[0], abs=1e-3)
    assert world.positions[1] == approx((3, 2, 1), abs=1e-6)


def test_angles_are_those_of_a_relative_to_b_when_a_is_the_world():
    joint = Joint(body_a="world", body_b="a", angular={"swing": "limited_hinge", "swing_limit": span(-10, 35)})
    world = run(world_of({"a": body()}, {"j": joint}), 1, torque=Y)
    assert read(world).swing_y == approx(-10, abs=0.1)
    assert world.rotations[0] == approx(turn(Y, 10), abs=1e-3)


@pytest.mark.parametrize("ends", [("a", "b"), ("b", "a")])
def test_a_kinematic_body_carries_its_load_and_is_not_slowed(ends):
    carrier = Body(motion="kinematic", velocity=X, angular_velocity=np.pi / 2 * Z)
    joint = Joint(body_a=ends[0], body_b=ends[1], anchor=0.2 * X)
    world = run(world_of({"a": body(position=0.5 * X, mass=50, inertia=(2, 2, 2)), "b": carrier}, {"j": joint}), 1)
    assert world.positions == approx(np.array([X + 0.5 * Y, X]), abs=1e-3)
    assert spin(world) == approx(np.pi / 2 * Z, abs=1e-2)


@pytest.mark.parametrize("ends", [("a", "world"), ("world", "a")])
@pytest.mark.parametrize("far", [(1000, -1000, 1000), (1000.0123, 999.9871, 0.3)])
def test_a_joint_a_kilometre_away_is_as_tight_as_at_the_origin(ends, far):
    near, away = pendulum((0, 0, 0), ends), pendulum(far, ends)
    for _ in zip(frames(near, 2), frames(away, 2), strict=True):
        assert read(away).gap == approx(read(near).gap, abs=0.002)
    assert distance(away.rotations[0], near.rotations[0]) < 2e-4
    assert distance(away.positions[0] - np.array(far), near.positions[0]) < 2e-4
