"""The bundled scenes do what they say, and joints built from rows are replayed and blamed like the rest."""

import pytest
from builders import ball, state_of, world_of

import rigsim


def after(name, frames):
    world = rigsim.World(rigsim.load_scene(name))
    world.step(frames)
    return world


def test_the_pulley_lifts_the_ragdoll_off_the_floor():
    world = after("pulley", 300)
    assert min(part.center_of_mass[2] for part in world.characters["rider"].bodies.values()) > 0.15


def test_the_bungee_stretches_and_snaps():
    world, breaks = after("bungee", 48), []
    cord = world.joints["cord"]
    cord.on("break", breaks.append)
    assert cord.current_length > 3.1
    assert not cord.broken
    world.step(150)
    assert (cord.broken, len(breaks)) == (True, 1)
    assert world.bodies["jumper.pelvis"].position[2] < 0.5


def test_the_gears_turn_at_their_ratios():
    assert after("gears", 120).angular_velocities[:, 1] == pytest.approx((4, -2, 1), abs=1e-3)


def test_the_bead_stays_on_its_helix():
    x, y, z = after("custom", 300).bodies["bead"].position
    assert (x * x + y * y, z < 3) == (pytest.approx(0.36, abs=1e-3), True)


@pytest.mark.parametrize("name", ["pulley", "bungee", "gears", "custom"])
def test_a_scene_replays_and_continues_from_a_snapshot(name, tmp_path):
    world = after(name, 0)
    with rigsim.record(world, tmp_path / "r.rigrec"):
        world.step(50)
        other = rigsim.World(world.scene, threads=2)
        other.restore(world.snapshot())
        world.step(50)
    other.step(50)
    assert state_of(other) == state_of(world)
    assert rigsim.replay_recording(tmp_path / "r.rigrec").to_document()["verdict"] == "identical"


def test_an_edited_spring_is_blamed_by_its_own_word(tmp_path):
    spring = rigsim.Spring(body_a="a", body_b="world", stiffness=200, rest_length=0.5)
    world = world_of(bodies={"a": ball(position=(0, 0, -1))}, joints={"coil": spring})
    with rigsim.record(world, tmp_path / "r.rigrec"):
        world.step(5)
    edited = world.scene.replace(joints={"coil": spring.replace(stiffness=201)})
    report = str(rigsim.replay_recording(tmp_path / "r.rigrec", scene=edited))
    assert "joint coil" in report
    assert "row_0.bias" in report
    assert "joints.coil.stiffness" in report


def test_linked_joints_sleep_and_a_neighbour_changes_no_bit():
    def hanging(x):
        return {f"b{x}": ball(position=(x, 0, -1))}, {
            f"j{x}": rigsim.Distance(body_a=f"b{x}", body_b="world", anchor_b=(x, 0, 0))
        }

    bodies, joints = hanging(0)
    alone = world_of(sleep=True, bodies=bodies, joints=joints)
    passer = {"p": ball(position=(0, 0.204, 9))}
    crowded = world_of(sleep=True, bodies=bodies | hanging(3)[0] | passer, joints=joints | hanging(3)[1])
    for world in (alone, crowded):
        world.step(120)
        assert world.bodies["b0"].asleep
        world.bodies["b0"].apply_impulse((1, 0, 0))
        world.step(30)
    assert state_of(alone, "b0") == state_of(crowded, "b0")
