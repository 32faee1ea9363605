"""Angular limits, against answers known from mechanics."""

import numpy as np
import pytest
from pytest import approx

from rigsim import Body, Capsule, Character, Joint, Rig, RigsimWarning, Scene, World
from rigsim.kernels.data.tuning import EASE_SPIN

from .rigs import (
    HINGE,
    LOPSIDED_MASS,
    X,
    Y,
    Z,
    body,
    compose,
    distance,
    energy,
    frames,
    mounted,
    read,
    rotate,
    run,
    span,
    spin,
    turn,
    world_of,
)

CONE = {"swing": "cone", "swing_limit": {"y": span(-20, 120), "z": span(-10, 45)}}


def hinge(low, high, **keys):
    return {"swing": "limited_hinge", "swing_limit": span(low, high), **keys}


@pytest.mark.parametrize("swing", [170, 179.9, 180])
@pytest.mark.parametrize("nudge", [Z, -Z, X, Y, (Y + Z) / np.sqrt(2)])
def test_limited_twist_gives_no_kick_where_the_swing_is_a_half_turn(swing, nudge):
    """Leaving that pose sideways makes any twist at all, which is eased back without adding speed."""
    angular = {"swing": "free", "twist": "limited", "twist_limit": span(-20, 20)}
    world = run(mounted(angular, body(rotation=turn(Y, swing))), 0.2)
    assert spin(world) == approx(0, abs=1e-3)
    world.bodies["a"].set_state(angular_velocity=0.5 * nudge)
    before = world.rotations[0]
    for _ in frames(world, 3):
        assert np.linalg.norm(spin(world)) <= 0.5 * 1.001
        assert 2 * distance(world.rotations[0], before) * 60 < EASE_SPIN
        before = world.rotations[0]


@pytest.mark.parametrize(("low", "high", "speed"), [(-200, 45, -90), (-720, 720, -90), (-720, 720, 90)])
def test_a_hinge_stops_at_a_limit_past_a_half_turn(low, high, speed):
    stop = low if speed < 0 else high
    world = run(mounted(hinge(low, high), body(angular_velocity=np.radians(speed) * Y)), stop / speed + 1)
    assert read(world).swing_y == approx(stop, abs=0.5)
    assert spin(world) == approx(0, abs=1e-3)
    assert abs(world.rotations[0] @ turn(Y, stop)) == approx(1, abs=1e-5)


def test_a_snapshot_keeps_the_turn_count():
    first = run(mounted(hinge(-200, 45), body(angular_velocity=-np.pi / 2 * Y)), 190 / 90)
    second = World(first.scene)
    second.restore(first.snapshot())
    assert read(second).swing_y == approx(-190, abs=1)
    assert read(run(second, 1)).swing_y == approx(-200, abs=0.5)
    assert run(first, 1).snapshot() == second.snapshot()


@pytest.mark.parametrize("torque", [5 * X, 5 * Z])
def test_a_wheel_keeps_its_axle_and_its_speed_under_a_side_torque(torque):
    world = mounted(HINGE, body(inertia=(0.05, 0.1, 0.05), angular_velocity=60 * Y))
    for _ in frames(world, 10, torque):
        assert np.degrees(distance(rotate(world.rotations[0], Y), Y)) < 0.5
    assert spin(world)[1] == approx(60, rel=1e-3)
    assert read(world).swing_y == approx(np.degrees(600), rel=1e-3)


@pytest.mark.parametrize(("push", "rest"), [(Y, (120, 0)), (-Y, (-20, 0)), (Z, (0, 45)), (-Z, (0, -10))])
def test_a_lopsided_cone_rests_on_each_authored_value(push, rest):
    reading = read(run(mounted(CONE), 2, torque=5 * push))
    assert (reading.swing_y, reading.swing_z) == approx(rest, abs=0.5)


@pytest.mark.filterwarnings("ignore::rigsim.RigsimWarning")
@pytest.mark.parametrize("kind", ["cone y", "cone z", "hinge", "twist"])
@pytest.mark.parametrize(("sign", "rest"), [(1, 20), (-1, 10)])
def test_a_range_that_excludes_zero_rests_on_each_end(kind, sign, rest):
    angular, axis, name = {
        "cone y": ({"swing": "cone", "swing_limit": {"y": span(10, 20), "z": span(-10, 45)}}, Y, "swing_y"),
        "cone z": ({"swing": "cone", "swing_limit": {"y": span(-20, 120), "z": span(10, 20)}}, Z, "swing_z"),
        "hinge": (hinge(10, 20), Y, "swing_y"),
        "twist": ({"twist": "limited", "twist_limit": span(10, 20)}, X, "twist"),
    }[kind]
    assert getattr(read(run(mounted(angular), 2, torque=5 * sign * axis)), name) == approx(rest, abs=0.5)


@pytest.mark.parametrize("push", [X, -X, Y, -Y, Z, -Z, X + Y - Z])
def test_a_mirrored_limb_moves_as_the_mirror_image(push):
    angular = CONE | {"twist": "limited", "twist_limit": span(-5, 60), "damping": 0.5}
    rig = Rig(
        bodies={"root": Body(motion="static"), "arm_l": body(position=(0, 0.3, 0))},
        joints={"j_l": Joint(body_a="arm_l", body_b="root", anchor=(0, 0.2, 0), twist_axis=(1, 2, 0), angular=angular)},
        mirror={"from": "_l", "to": "_r"},
    )
    world = World(Scene(gravity=(0, 0, 0), characters={"c": Character(rig=rig)}))
    left, right = world.bodies["c.arm_l"], world.bodies["c.arm_r"]
    for _ in range(90):
        left.apply_torque(5 * push)
        right.apply_torque(5 * push * (-1, 1, -1))
        world.step()
    assert abs(left.rotation[3]) < 0.9995
    assert right.position == approx(left.position * (1, -1, 1), abs=1e-4)
    assert right.rotation == approx(left.rotation * (-1, 1, -1, 1), abs=1e-3)


@pytest.mark.parametrize("limit", ["30deg", {"y": span(-30, 30), "z": span(-30, 30)}])
def test_a_round_cone_is_round(limit):
    for angle in np.arange(16) * np.pi / 8:
        push = np.cos(angle) * Y + np.sin(angle) * Z
        world = run(mounted({"swing": "cone", "swing_limit": limit}), 1, torque=5 * push)
        assert np.degrees(np.arccos(rotate(world.rotations[0], X)[0])) == approx(30, abs=0.5)


def rod(start):
    return Body(position=start * X, mass=2, shapes=[Capsule(start=(0, 0, 0), end=0.3 * X, radius=0.04)])


@pytest.mark.parametrize("base", ["fixed", "pushed back"])
def test_two_rods_hold_a_corner_of_their_limits(base):
    """One rod is held, or takes the opposite torque. With neither, the pair would spin up without bound."""
    angular = {"swing": "cone", "swing_limit": "60deg", "twist": "limited", "twist_limit": span(-4, 135)}
    joints = {"j": Joint(body_a="a", body_b="b", anchor=0.3 * X, angular=angular)}
    if base == "fixed":
        joints["base"] = Joint(body_a="b", body_b="world")
    world, torque, readings = world_of({"a": rod(0.3), "b": rod(0)}, joints), np.full(3, 5 / np.sqrt(3)), []
    for _ in range(360):
        world.bodies["b"].apply_torque(-torque * (base != "fixed"))
        readings.append(read(run(world, 1 / 60, torque=torque)))
    excess = [reading.excess for reading in readings]
    assert max(excess) < 1
    assert max(excess[-60:]) <= max(excess[:-60]) + 0.01
    assert max(reading.gap for reading in readings) < 1
    assert max(reading.swing for reading in readings) > 59.5


@pytest.mark.parametrize("kind", ["cone", "lopsided", "slit", "hinge", "twist"])
def test_a_narrowing_limit_tends_to_the_locked_joint(kind):
    def path(angular):
        world = mounted(angular, body(center_of_mass=(0.2, 0.05, 0)), gravity=(0, 4, -9))
        return np.array([world.rotations[0] for _ in frames(world, 1, torque=X)])

    locked = path({})
    for width in (0, 0.001, 0.5, 2):
        both = span(-width / 2, width / 2)
        angular = {
            "cone": {"swing": "cone", "swing_limit": f"{width / 2}deg"},
            "lopsided": {"swing": "cone", "swing_limit": {"y": both, "z": span(0, width / 2)}},
            "slit": {"swing": "cone", "swing_limit": {"y": both, "z": span(0, 0)}},
            "hinge": {"swing": "limited_hinge", "swing_limit": both},
            "twist": {"twist": "limited", "twist_limit": both},
        }[kind]
        apart = np.degrees(2 * np.linalg.norm(path(angular) - locked, axis=1)).max()
        assert apart == approx(width / 2, abs=0.02)


@pytest.mark.parametrize("angular", [{}, hinge(-5, 5), CONE | {"twist": "limited", "twist_limit": span(-5, 5)}])
@pytest.mark.parametrize("signs", [(1, 1, 1), (-1, 1, 1), (1, -1, 1), (-1, -1, 1), (1, 1, -1), (-1, 1, -1)])
def test_a_satisfied_joint_moves_nothing_whatever_the_signs_of_its_quaternions(angular, signs):
    turn_a, turn_b, frame = turn((1, 2, 3), 140), turn((-2, 1, 0), 250), turn((0, 1, 1), 77)
    local_a, local_b = (compose(own * (-1, -1, -1, 1), frame) for own in (turn_a, turn_b))
    joint = Joint(
        body_a="a", body_b="b", anchor=0.2 * X, rotation_a=signs[2] * local_a, rotation_b=local_b, angular=angular
    )
    bodies = {"a": body(position=0.5 * X, rotation=signs[0] * turn_a), "b": body(rotation=signs[1] * turn_b)}
    world = world_of(bodies, {"j": joint})
    positions, rotations = world.positions, world.rotations
    run(world, 2)
    assert world.positions == approx(positions, abs=1e-5)
    assert world.rotations == approx(rotations, abs=1e-5)


@pytest.mark.parametrize("mass", [{}, LOPSIDED_MASS])
def test_a_knee_that_starts_outside_its_range_is_named_and_eased_back(mass):
    shin = body(rotation=turn(Y, -30), center_of_mass=0.2 * X, **mass)
    knee = Joint(body_a="shin", body_b="thigh", angular=hinge(0, 140))
    with pytest.warns(RigsimWarning, match=r"knee starts 30\.0deg outside"):
        world = world_of({"shin": shin, "thigh": body(center_of_mass=-0.2 * X)}, {"knee": knee})
    assert max(energy(world) for _ in frames(world, 1)) < 1e-3
    assert read(world).excess < 0.01
    assert read(world).swing_y == approx(0, abs=0.5)


@pytest.mark.parametrize(
    ("angular", "axis"), [(hinge(-90, 40), Y), ({"twist": "limited", "twist_limit": span(0, 40)}, X)]
)
def test_a_stop_does_not_bounce_however_the_principal_axes_lie(angular, axis):
    world = run(mounted(angular, body(angular_velocity=10 * axis, **LOPSIDED_MASS)), 1)
    assert spin(world) == approx(0, abs=0.01)
    assert world.rotations[0] == approx(turn(axis, 40), abs=0.005)


@pytest.mark.filterwarnings("ignore::rigsim.RigsimWarning")
@pytest.mark.parametrize("angular", [{}, HINGE, hinge(0, 140), CONE, {"twist": "free"}])
@pytest.mark.parametrize("axis", [X, Y, Z, (1, 2, 3), (0.01, 0, 1)], ids=str)
@pytest.mark.parametrize("angle", [-90, 135, 180])
def test_a_joint_comes_back_from_any_pose(angular, axis, angle):
    """It is gentle too, except from where a limited angle has no meaning: docs/joints.md lists those two poses."""
    world = mounted(angular, body(rotation=turn(axis, angle), **LOPSIDED_MASS))
    start = rotate(world.rotations[0], X)
    singular = start[0] < -0.999 if angular is CONE else "swing_limit" in angular and abs(start[1]) > 0.999
    assert max(np.linalg.norm(spin(world)) for _ in frames(world, 2)) < EASE_SPIN * (3 if singular else 1)
    assert read(world).excess < 0.01
