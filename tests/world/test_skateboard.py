"""The bundled skateboard rests, rolls, steers and keeps its wheels on."""

import numpy as np
import pytest
from builders import crate, rotate, speeds, world_of, worst_gap

from rigsim import Character, load_rig

BOARD = load_rig("skateboard")
WHEELS = [name for name in BOARD.joints if name.startswith("wheel_")]
RADIUS, DECK_TOP, WHEELBASE = 0.03, 0.1, 0.44


def rolling(speed=0.0, load=0.0, rig=BOARD, mode="normal", ahead=0.0, **settings):
    """The board with its wheels already turning, under a box of `load` kg that is `ahead` of its middle."""
    velocity = (speed, 0, 0)
    cargo = (
        {"load": crate((0.5, 0.2, 0.2), load, position=(ahead, 0, DECK_TOP + 0.1), velocity=velocity)} if load else {}
    )
    board = Character(rig, velocity=velocity, mode=mode)
    world = world_of(ground=True, bodies=cargo, characters={"board": board}, **settings)
    for wheel in WHEELS if speed else ():
        world.bodies[f"board.{wheel}"].set_state(angular_velocity=(0, speed / RADIUS, 0))
    return world


def axis(world, part, local):
    return rotate(world.bodies[f"board.{part}"].rotation, local)


def worst_tilt(world):
    """The largest angle between a wheel's axis and its axle, in degrees."""
    pairs = [(axis(world, wheel, (0, 1, 0)), axis(world, BOARD.joints[wheel].body_b, (0, 1, 0))) for wheel in WHEELS]
    return max(np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b)), a @ b)) for a, b in pairs)


def tilt_under_side_load(rig):
    """Roll under 75 kg for 3 s, with each wheel's contact patch carrying 25 N sideways."""
    world, tilt, gap = rolling(3, load=75, rig=rig), 0, 0
    for _ in range(180):
        for wheel in WHEELS:
            world.bodies[f"board.{wheel}"].apply_force((0, 25, 0))
        world.step()
        tilt, gap = max(tilt, worst_tilt(world)), max(gap, worst_gap(world))
    return tilt, gap


def test_wheels_stay_on_their_axles_under_side_load():
    tilt, gap = tilt_under_side_load(BOARD)
    assert tilt < 0.5
    assert gap < 0.002


def test_free_wheels_would_not():
    loose = {name: BOARD.joints[name].replace(angular={"swing": "free"}) for name in WHEELS}
    tilt, _ = tilt_under_side_load(BOARD.replace(joints={**BOARD.joints, **loose}))
    assert tilt > 30


@pytest.mark.parametrize("mode", ["normal", "ragdoll"])
@pytest.mark.parametrize(("speed", "load"), [(0.5, 0), (3, 0), (10, 0), (3, 75), (6, 75)])
def test_it_coasts(speed, load, mode):
    world = rolling(speed, load, mode=mode)
    world.step(300)
    deck = world.bodies["board.deck"]
    assert np.linalg.norm(deck.velocity) == pytest.approx(speed, rel=0.01)
    assert deck.position[0] == pytest.approx(5 * speed, rel=0.01)
    assert mode == "ragdoll" or abs(deck.position[1]) < 0.1  # slack bushings let a fast board wander
    for wheel in WHEELS:
        spin = world.bodies[f"board.{wheel}"].angular_velocity @ axis(world, wheel, (0, 1, 0))
        assert spin * RADIUS == pytest.approx(speed, rel=0.02)


def wobble_after_a_nudge(speed, ahead, substeps):
    """The deck's fastest spin in the fifth second."""
    world = rolling(speed, load=75, ahead=ahead, substeps=substeps)
    deck, spins = world.bodies["board.deck"], []
    deck.apply_torque((5, 0, 0))
    for _ in range(300):
        world.step()
        spins.append(np.linalg.norm(deck.angular_velocity))
    return max(spins[240:])


@pytest.mark.parametrize(
    ("speed", "ahead", "substeps"),
    [(2, 0.05, None), (4, 0.05, None), (10, 0.05, None), (20, 0.05, None), (10, 0, None), (10, 0.05, 16)],
)
def test_it_runs_true_at_speed(speed, ahead, substeps):
    assert wobble_after_a_nudge(speed, ahead, substeps) < 0.05


@pytest.mark.parametrize(("mode", "load"), [("normal", 0), ("normal", 75), ("ragdoll", 0), ("ragdoll", 75)])
def test_it_is_still_at_rest(mode, load):
    world = rolling(load=load, mode=mode)
    world.step(300)
    assert speeds(world).max() < 0.001
    top = world.bodies["board.deck"].position + axis(world, "deck", (0, 0, 0.01))
    assert top == pytest.approx((0, 0, DECK_TOP), abs=0.002)


@pytest.mark.parametrize("side", [1, -1])
def test_leaning_steers_into_the_lean(side):
    world = rolling(1)
    deck = world.bodies["board.deck"]
    lean = 0.0
    for _ in range(60):  # A rider's weight, and ankles that spring towards a lean to the left or right.
        deck.apply_force((0, 0, -300))
        deck.apply_torque(axis(world, "deck", (80 * (lean - 0.15 * side), 0, 0)))
        world.step()
        lean = -np.arcsin(axis(world, "deck", (0, 1, 0))[2])
    assert side * lean > np.radians(1)
    speed = np.linalg.norm(deck.velocity)
    assert deck.angular_velocity[2] == pytest.approx(2 * speed * np.sin(lean) / WHEELBASE, rel=0.1)
