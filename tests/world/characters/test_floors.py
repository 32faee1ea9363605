"""A following root on floors and at walls, and where `recover` stands a character."""

import warnings

import numpy as np
import pytest
from builders import G, ball, block, crate, rod, rotate, state_of, turn, world_of
from levels import cuboid, room, scenery, stairs

import rigsim
from rigsim import Body, Box, Character, Clip, HeightField, RigsimWarning, Scene

PELVIS = 0.97
ABOUT = turn((0, 0, 1), 180)


def walker(**settings):
    return Character("humanoid", **{"mode": "normal", "clip": "walk", "root": "follow"} | settings)


def path_of(*offsets, loop=False):
    return Clip(keys=[{"time": time, "offset": offset} for time, offset in enumerate(offsets)], loop=loop)


GLIDE = path_of((0, 0, 0), (1.2, 0, 0), loop=True)


def level(hero=None, **bodies):
    return world_of(ground=True, bodies=bodies, characters={"c": hero or walker()})


def slope(degrees, x=0.0):
    shapes = [Box((20, 8, 1), center=(10 if x else 0, 0, -0.5))]
    return Body(motion="static", position=(x, 0, 0), rotation=turn((0, 1, 0), -degrees), shapes=shapes)


def run(world, frames):
    """Return the root's path, the widest gap of a joint, and the warnings."""
    hero, path, gap = world.characters["c"], [], 0.0
    with warnings.catch_warnings(record=True, action="always") as caught:
        for _ in range(frames):
            world.step()
            path.append(hero.bodies[hero.rig.root].position)
            gap = max(gap, hero.measure().gap.max())
    return np.array(path, float), gap, [str(each.message) for each in caught if each.category is RigsimWarning]


@pytest.mark.parametrize("degrees", [-30, 15, 40])
def test_it_keeps_its_height_above_a_slope(degrees):
    world = world_of(bodies={"slope": slope(degrees)}, characters={"c": walker(clip=GLIDE)})
    path, gap, said = run(world, 120)
    assert (path[60:, 2] - path[60:, 0] * np.tan(np.radians(degrees))) == pytest.approx(PELVIS, abs=0.003)
    assert (path[-1, 0], said, gap < 0.01) == (pytest.approx(2.4, abs=1e-4), [], True)


@pytest.mark.parametrize("start", [{"position": (-1, 0, 0)}, {"position": (3.2, 0, 2.04), "rotation": ABOUT}])
def test_stairs_are_a_smooth_path_and_no_wall(start):
    path, gap, said = run(level(walker(clip=GLIDE, **start), stairs=scenery(stairs())), 200)
    middle = path[(path[:, 0] > 0.7) & (path[:, 0] < 2.4)]
    assert middle[:, 2] - PELVIS == pytest.approx(0.085 + middle[:, 0] * 0.17 / 0.28, abs=0.025)
    assert (abs(np.diff(path[:, 2])).max() < 0.02, gap < 0.01, said) == (True, True, [])


def test_it_crosses_a_height_field():
    hill = Body(motion="static", shapes=[HeightField((8, 4), heights=[[0, 0, 0, 0.5, 0.5]] * 2)])
    assert run(level(walker(clip=GLIDE), hill=hill), 160)[0][-1, 2] == pytest.approx(PELVIS + 0.5, abs=0.002)


@pytest.mark.parametrize("height", [0, 0.03, 0.5])
def test_a_level_floor_a_bridge_and_a_height_in_the_air_move_no_bit(height):
    hero = walker(position=(0, 0, height))
    bare, built = world_of(ground=True, characters={"c": hero}), level(hero, bridge=block((2, 4, 0.2), (2, 0, 2.6)))
    assert np.array_equal(run(bare, 150)[0], run(built, 150)[0])
    assert built._simulation.state.arrays.clocks[0].anchor[2] == height


def test_it_leaves_a_ledge_no_faster_than_it_would_fall():
    path, gap, _ = run(level(walker(clip=GLIDE, position=(0, 0, 3)), ledge=block((2, 2, 3), (0, 0, 1.5))), 180)
    assert path[path[:, 0] < 1, 2] == pytest.approx(PELVIS + 3, abs=1e-5)
    assert np.diff(path[:, 2], 2).min() * 3600 == pytest.approx(-G, abs=0.01)
    assert (path[:, 2].min(), gap < 0.01) == (pytest.approx(PELVIS, abs=1e-3), True)


def test_it_keeps_its_height_over_a_crack_and_past_the_end_of_the_world():
    planks = {f"p{n}": block((0.8, 2, 0.1), (n, 0, -0.05)) for n in range(2)}
    for below in ({}, {"pit": block((3, 3, 1), (-0.8, 0, -3))}):
        world = world_of(bodies=planks | below, characters={"c": walker(clip=GLIDE)})
        assert run(world, 150)[0][:, 2] == pytest.approx(PELVIS, abs=1e-5)


def test_a_lift_carries_one_that_stands_still():
    world = level(walker(clip=None), lift=block((2, 2, 0.2), (0, 0, -0.1), "kinematic"))
    world.step(60)
    world.bodies["lift"].set_state(velocity=(0, 0, 0.5))
    assert run(world, 120)[0][-1, 2] == pytest.approx(PELVIS + 1, abs=0.003)


def test_a_clip_that_climbs_or_leaps_keeps_its_own_heights():
    climb, leap = path_of((0, 0, 0), (1.12, 0, 0.68)), path_of((0, 0, 0), (0.2, 0, 0.5), (2, 0, 0.5), (2.2, 0, 0))
    world = level(walker(clip=climb, position=(-0.14, 0, 0)), stairs=scenery(stairs()))
    assert run(world, 80)[0][-1] == pytest.approx((0.98, 0, PELVIS + 0.68), abs=1e-4)
    world.characters["c"].hold()
    assert run(world, 60)[0][-1, 2] == pytest.approx(PELVIS + 0.68, abs=1e-4)
    banks = {f"b{x:.0f}": block((1, 2, 3), (x, 0, 1.5)) for x in (0, 2.2)}
    assert run(level(walker(clip=leap, position=(0, 0, 3)), **banks), 180)[0][:, 2].min() > PELVIS + 2.999


@pytest.mark.parametrize("frame", [60, 200])
def test_after_a_fall_it_resumes_on_the_floor_where_it_is(frame):
    hero = walker(clip=None, mode="ragdoll", position=(0, 0, 8), velocity=(3, 0, 0))
    world = level(hero, ledge=block((0.6, 1, 8), (0, 0, 4)))
    world.step(frame)
    world.characters["c"].mode = "normal"
    path = run(world, 150)[0]
    assert (path[-1, 2], abs(np.diff(path[:, 2])).max() < 0.25) == (pytest.approx(PELVIS, abs=1e-3), True)


def test_one_that_rides_a_dynamic_body_resumes_on_it():
    raft = crate((5, 5, 0.3), mass=200, position=(0, 0, 0.15))
    world = level(walker(clip=None, mode="ragdoll", position=(0, 0, 0.3)), raft=raft)
    world.step(120)
    world.characters["c"].mode = "normal"
    assert run(world, 60)[0][-1, 2] == pytest.approx(PELVIS + 0.3, abs=1e-4)


WALLS = {
    "thick": block((2, 4, 2), (2.5, 0, 1)),
    "thin": block((0.005, 4, 2), (1.5, 0, 1)),
    "room": scenery(room(length=3)),
    "mesh": scenery(cuboid((1.5, -2, 0), (2, 2, 0.6))),
    "slanted": block((0.1, 20, 2), (2, 0, 1), rotation=turn((0, 0, 1), 65)),
    "steep": slope(65, x=1.2),
    **{f"bar at {z}": block((0.03, 4, 0.03), (1.5, 0, z)) for z in (0.55, 1.3, 1.65)},
}


@pytest.mark.parametrize("wall", WALLS)
def test_it_stops_at_a_wall_with_one_warning_and_goes_on_when_that_goes(wall):
    world = level(wall=WALLS[wall])
    path, gap, said = run(world, 200)
    frame = 1 + np.flatnonzero(np.diff(path[:, 0], prepend=0) < 0.0199)[0]
    assert (1 < path[-1, 0] < 1.5, gap < 0.005, len(said)) == (True, True, 1)
    assert said[0].startswith(f"c meets wall in frame {frame},")
    world.remove_body("wall")
    assert run(world, 30)[0][-1, 0] == pytest.approx(path[-1, 0] + 0.6, abs=1e-3)


def test_it_leaves_a_wall_when_its_clip_leads_away_and_passes_through_a_door():
    world = level(walker(clip=path_of((0, 0, 0), (2, 0, 0), (1, 0, 0))), wall=WALLS["thin"])
    path = run(world, 120)[0]
    assert path[-1, 0] == pytest.approx(path[:, 0].max() - 1, abs=1e-4)
    path, _, said = run(level(**{f"post{y}": block((0.2, 1, 2), (1, y / 10, 1)) for y in (-8, 8)}), 100)
    assert (path[-1, 0], said) == (pytest.approx(2, abs=1e-3), [])


def test_a_long_rig_stops_by_its_nose():
    bodies = {"back": rod(position=(0, 0, 0.4)), "nose": rod(position=(0.5, 0, 0.4))}
    rig = rigsim.Rig(bodies=bodies, joints={"neck": {"body_a": "nose", "body_b": "back", "anchor": (0.25, 0, 0.4)}})
    path, gap, said = run(level(Character(rig, mode="normal", root="follow", clip=GLIDE), wall=WALLS["thin"]), 90)
    assert (path[-1, 0], gap < 0.003, len(said)) == (pytest.approx(0.74, abs=0.02), True, 1)


def test_snapshots_and_batches_keep_the_bits_and_warn_once():
    bodies = {"stairs": scenery(stairs(4), position=(0.4, 0, 0)), "wall": WALLS["thin"]}
    scene = Scene(ground=True, bodies=bodies, characters={"c": walker()})
    world, later, batch = rigsim.World(scene), rigsim.World(scene), rigsim.Batch(scene, 3)
    said = []
    for _ in range(6):
        later.restore(world.snapshot())
        said += run(world, 20)[2] + run(later, 20)[2]
        assert state_of(world) == state_of(later)
    with pytest.warns(RigsimWarning) as caught:
        batch.step(120)
    assert said == 2 * [str(each.message) for each in caught] == 2 * said[:1]
    assert batch.positions[2].tobytes() == world.positions.tobytes()


@pytest.mark.parametrize("floor", [slope(25), scenery(stairs(12, 6), position=(-1.5, 0, -1))], ids=["slope", "stairs"])
def test_recovery_leaves_no_part_inside_the_floor(floor):
    lying = Character("humanoid", position=(0, 0, 0.4), rotation=turn((0, 1, 0), 65))
    world = world_of(friction=1.5, bodies={"floor": floor}, characters={"c": lying})
    world.step(120)
    hero = world.characters["c"]
    hero.recover()
    world.step()
    balls = [
        (body.position + rotate(body.rotation, end), shape.radius)
        for body in hero.bodies.values()
        for shape in body.definition.shapes
        for end in ((shape.start, shape.end) if hasattr(shape, "start") else (shape.center,))
    ]
    ignored = [f"c.{name}" for name in hero.bodies]
    gaps = [
        world.cast_rays(np.add(at, (0, 0, 1)), (0, 0, -1), radius=size, ignore=ignored).distance - 1
        for at, size in balls
    ]
    assert min(gaps) == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize("is_fixed", [False, True])
def test_recovery_brings_welded_props_unless_they_are_fixed(is_fixed):
    def weld(a, b, anchor):
        return {"type": "weld", "body_a": a, "body_b": b, "anchor_b": anchor}

    props = {
        name: ball(0.02, 0.2, relative_to="c.hand_r", position=(x, -0.1, 0)) for name, x in (("hilt", 0), ("gem", 0.2))
    }
    world = world_of(
        ground=True,
        bodies=props,
        characters={"c": Character("humanoid")},
        joints={"grip": weld("hilt", "c.hand_r", (0, -0.1, 0)), "mount": weld("gem", "hilt", (0.2, 0, 0))},
    )
    standing = world.positions[:2] - world.bodies["c.pelvis"].position
    world.step(150)
    if is_fixed:
        world.add_joint("nail", weld("gem", "world", world.bodies["gem"].position))
        world.step()
    lying = world.positions[:2]
    world.characters["c"].recover()
    world.step()
    wanted = lying if is_fixed else standing + world.bodies["c.pelvis"].position
    assert world.positions[:2] == pytest.approx(wanted, abs=0.01)
