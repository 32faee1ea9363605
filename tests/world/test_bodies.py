"""Free bodies, what Python can do to them, and the world's own surface."""

import numpy as np
import pytest
from builders import NO_GRAVITY, G, ball, block, crate, momentum, tumbling, turn, world_of

import rigsim
from rigsim import Body, Sphere


def test_free_fall():
    world = world_of(bodies={"ball": ball(position=(0, 0, 10), velocity=(1, 0, 0))})
    world.step(60)
    assert (world.frame, world.time) == (60, 1.0)
    assert world.positions[0] == pytest.approx((1, 0, 10 - G / 2), abs=0.006)
    assert world.velocities[0] == pytest.approx((1, 0, -G), abs=1e-3)


def test_a_force_acts_for_one_frame():
    world = world_of(gravity=NO_GRAVITY, bodies={"ball": ball(0.5, 10)})
    world.bodies["ball"].apply_force((600, 0, 0))
    world.bodies["ball"].apply_torque((0, 0, 120))
    world.step(10)
    assert world.velocities[0] == pytest.approx((1, 0, 0), abs=1e-5)
    assert world.angular_velocities[0] == pytest.approx((0, 0, 2), abs=1e-5)


def test_an_impulse_off_centre_also_turns():
    world = world_of(
        gravity=NO_GRAVITY, bodies={"box": crate((1, 2, 3), 12, position=(5, 0, 0), rotation=turn((0, 0, 1), 90))}
    )
    box = world.bodies["box"]
    assert box.inertia == pytest.approx(np.diag([10, 13, 5]), abs=1e-5)
    box.apply_impulse((0, 6, 0), point=(6, 0, 0))
    box.apply_angular_impulse((0, 0, 4))
    assert not box.velocity.any()
    world.step()
    assert box.velocity == pytest.approx((0, 0.5, 0), abs=1e-6)
    assert box.angular_velocity == pytest.approx((0, 0, 2), abs=1e-5)


def test_state_is_the_authored_frame_and_not_the_centre_of_mass():
    lollipop = Body(position=(1, 2, 3), rotation=turn((0, 0, 1), 90), shapes=[Sphere(radius=0.1, center=(1, 0, 0))])
    world = world_of(gravity=NO_GRAVITY, bodies={"b": lollipop})
    body = world.bodies["b"]
    assert body.position == pytest.approx((1, 2, 3))
    assert body.center_of_mass == pytest.approx((1, 3, 3))
    body.set_state(position=(0, 0, 0), rotation=(0, 0, 0, 1), velocity=(0, 0, 60))
    world.step()
    assert body.position == pytest.approx((0, 0, 1), abs=1e-6)
    assert body.center_of_mass == pytest.approx((1, 0, 1), abs=1e-6)


def test_a_character_starts_as_one_rigid_motion_about_its_centre_of_mass():
    world = world_of(characters={"c": tumbling(4, velocity=(2, 0, 1))})
    assert momentum(world) == pytest.approx((150, 0, 75), abs=1e-3)


def test_state_arrays_are_read_only_copies():
    world = world_of(bodies={"step": block((1, 1, 1), (9, 0, 0))}, characters={"rider": tumbling(0)})
    assert world.body_names[:2] == ["step", "rider.pelvis"]
    arrays = world.positions, world.rotations, world.velocities, world.angular_velocities
    before = [array.copy() for array in arrays]
    world.step()
    for array, copy, columns in zip(arrays, before, (3, 4, 3, 3), strict=True):
        assert (array.shape, array.dtype, array.flags.writeable) == ((24, columns), np.float32, False)
        assert (array == copy).all()
    assert world.characters["rider"].workspaces.shape == (22, 96)


def test_an_empty_world_steps():
    world = world_of()
    world.step(2)
    assert (world.positions.shape, world.contacts) == ((0, 3), [])


@pytest.mark.parametrize("threads", [1, 2])
def test_a_state_that_stops_being_finite_names_the_body_and_the_frame(threads):
    world = world_of(threads, bodies={"calm": ball(position=(9, 0, 0)), "speck": ball(0.01, 1e-6)})
    world.step(3)
    saved = world.snapshot()
    world.bodies["speck"].apply_angular_impulse((1e12, 1e12, 0))
    for _ in range(2):
        with pytest.raises(rigsim.SimulationError, match="speck stopped being finite in frame 4"):
            world.step()
    assert np.isfinite(world.bodies["calm"].position).all()
    world.restore(saved)
    world.step()


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda w: w.step(-1), "frames"),
        (lambda w: w.step(1.5), "frames"),
        (lambda w: w.bodies["bal"], "Did you mean ball"),
        (lambda w: w.characters["ball"], "No character"),
        (lambda w: w.bodies["ball"].apply_force((1, 2)), "force: needs 3 values"),
        (lambda w: w.bodies["ball"].apply_impulse((1, 2, float("nan"))), r"impulse\[2\]"),
        (lambda w: w.bodies["wall"].apply_force((1, 2, 3)), "wall is static"),
        (lambda w: w.bodies["wall"].set_state(velocity=(1, 2, 3)), "kinematic"),
        (lambda w: w.bodies["ball"].set_state(rotation=(0, 0, 0, 5)), "length 1"),
        (lambda w: rigsim.World(rigsim.load_rig("humanoid")), "of a Character"),
        (lambda w: rigsim.World(w.scene, threads=0), "threads"),
    ],
)
def test_misuse_is_explained(misuse, message):
    world = world_of(bodies={"ball": ball(), "wall": block((1, 1, 1), (5, 0, 0))})
    with pytest.raises(rigsim.RigsimError, match=message):
        misuse(world)


def test_a_bundled_name_stands_for_its_scene():
    assert rigsim.World("drop").scene == rigsim.Batch("drop", 1).scene == rigsim.load_scene("drop")


def test_an_assignment_that_would_change_nothing_is_refused():
    world = rigsim.World("drop")
    rider = world.characters["rider"]
    head, knee = rider.bodies["head"], rider.slots["knee_l"]
    writes = (world, "gravity"), (rider, "strength"), (knee, "break_force"), (head, "motion"), (head, "velocity")
    for thing, key in writes:
        with pytest.raises(rigsim.UsageError, match=f"{key} cannot be assigned"):
            setattr(thing, key, 0)
    head.label = "mine"
    assert world.bodies["rider.head"].label == "mine"
