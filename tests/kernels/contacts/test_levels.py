"""Shapes on meshes, height fields and hulls, against answers that can be worked out by hand."""

from itertools import product

import numpy as np
import pytest
from builders import (
    NO_GRAVITY,
    G,
    ball,
    block,
    crate,
    rod,
    rotate,
    speeds,
    state_of,
    tumbling,
    turn,
    world_of,
    worst_gap,
)
from levels import cuboid, joined, mesh, room, scenery, stairs, terrain

from rigsim import Body, Character, HeightField, Hull, World, load_rig
from rigsim.kernels.data.tables import HULL, LOAD
from rigsim.kernels.dynamics.constraint import FIXED, MESH_FACE, MESH_POINT


def cube_hull(size=0.2, mass=1.0, **settings):
    return Body(mass=mass, shapes=[Hull(points=list(product((-size / 2, size / 2), repeat=3)))], **settings)


def slab_hull(low, high, motion="static", **settings):
    return Body(motion=motion, shapes=[Hull(points=cuboid(low, high)[0])], **settings)


def capsule(**settings):
    return rod(radius=0.1, **settings)


def flat(cells=96, size=24, at=(0, 0, 0)):
    vertices, triangles = terrain(cells, size, 0)
    return vertices + at, triangles


def strip(profile, width=4):
    """A line through some (x, z), swept along Y."""
    vertices = np.array([(x, y, z) for x, z in profile for y in (-width / 2, width / 2)], float)
    return vertices, (2 * np.arange(len(profile) - 1)[:, None] + [0, 2, 3, 0, 3, 1]).reshape(-1, 3)


def unwelded(level):
    corners = level[0][level[1]].reshape(-1, 3)
    return corners + np.random.default_rng(0).uniform(-1e-6, 1e-6, corners.shape), np.arange(len(corners)).reshape(
        -1, 3
    )


def spoilt(level):
    """Flipped in places, doubled, and with triangles of no area."""
    vertices, triangles = level
    flipped = np.where(np.random.default_rng(0).random((len(triangles), 1)) < 0.5, triangles[:, ::-1], triangles)
    return vertices, np.concatenate([flipped, triangles[::3, ::-1], triangles[::5, [0, 1, 1]]])


EACH_SHAPE = pytest.mark.parametrize("make", [ball, capsule, crate, cube_hull])
"""Each rests with its centre 0.1 m up."""
TILES = [((x, -3, -0.2), (x + 1, 5, 0)) for x in range(-1, 12)]
FLOORS = {
    "welded": lambda: {"bodies": {"floor": scenery(flat())}},
    "unwelded": lambda: {"bodies": {"floor": scenery(unwelded(flat()))}},
    "spoilt": lambda: {"bodies": {"floor": scenery(spoilt(flat()))}},
    "mirrored": lambda: {"bodies": {"floor": Body(motion="static", shapes=[mesh(flat(), scale=(-1, 1, 1))])}},
    "T-junctions": lambda: {
        "bodies": {"floor": scenery(joined(flat(7, 6), flat(24, 6, (6, 0, 0)), flat(5, 6, (12, 0, 0))))}
    },
    "two meshes": lambda: {"bodies": {"near": scenery(flat(24, 6)), "far": scenery(flat(13, 12), position=(9, 0, 0))}},
    "closed tiles": lambda: {"bodies": {"floor": scenery(joined(*(cuboid(*tile) for tile in TILES)))}},
    "hull tiles": lambda: {"bodies": {f"tile{n}": slab_hull(*tile) for n, tile in enumerate(TILES)}},
    "sunk in the ground": lambda: {"ground": True, "bodies": {"floor": scenery(cuboid((3, -3, -1), (6, 3, 0)))}},
}


def on(floor, body, **settings):
    keys = FLOORS[floor]()
    world = world_of(**keys | {"bodies": keys["bodies"] | {"it": body}} | settings)
    return world, world.bodies["it"]


@pytest.mark.parametrize("floor", FLOORS)
@EACH_SHAPE
def test_it_rests_as_high_as_on_the_ground(make, floor):
    world, body = on(floor, make(position=(3, 0.25, 0.3)))
    plain = world_of(ground=True, bodies={"it": make(position=(3, 0.25, 0.3))})
    world.step(120)
    plain.step(120)
    assert body.position[2] == pytest.approx(plain.positions[0, 2], abs=2e-4)
    assert speeds(world).max() < 2e-3


@pytest.mark.parametrize("make", [capsule, crate, cube_hull])
def test_friction_stops_it_where_it_should(make):
    world, body = on("welded", make(position=(0, 0.1, 0.1), velocity=(4, 0, 0)), friction=0.4)
    world.step(120)
    assert body.position[0] == pytest.approx(4**2 / (2 * 0.4 * G), rel=0.02)


@pytest.mark.parametrize("floor", FLOORS)
@EACH_SHAPE
def test_seams_do_not_snag(make, floor):
    world, body = on(floor, make(position=(0, 0, 0.1), velocity=(5, 1, 0), rotation=turn((0, 0, 1), 20)), friction=0)
    for _ in range(120):
        world.step()
        assert abs(body.position[2] - 0.1) < 5e-4
    assert body.velocity == pytest.approx((5, 1, 0), abs=0.01)


@pytest.mark.parametrize(("degrees", "acceleration"), [(30, 0), (35, 0.805)])
@pytest.mark.parametrize("make", [capsule, crate, cube_hull])
def test_a_slope_holds_up_to_its_friction(make, degrees, acceleration):
    tilt = np.array([0, np.sin(np.radians(degrees / 2)), 0, np.cos(np.radians(degrees / 2))])
    slope = rotate(tilt, flat()[0]), flat()[1]
    body = make(position=rotate(tilt, (0, 0.1, 0.1)), rotation=tilt)
    world = world_of(friction=0.6, bodies={"it": body, "slope": scenery(slope)})
    world.step(30)
    before = speeds(world)[0]
    world.step(60)
    assert speeds(world)[0] - before == pytest.approx(acceleration, abs=0.01)
    assert acceleration or before < 1e-3


@pytest.mark.parametrize("degrees", [15, 30, 60, 88])
def test_a_sphere_rests_in_a_v(degrees):
    x, z = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    world = world_of(
        bodies={"it": ball(position=(0.001, 0, 0.1 / x + 0.01)), "v": scenery(strip([(-x, z), (0, 0), (x, z)]))}
    )
    world.step(240)
    assert world.positions[0, 2] == pytest.approx(0.1 / x, abs=5e-4)


@pytest.mark.parametrize("drop", [0.02, 0.5, 5])
@pytest.mark.parametrize("make", [capsule, crate, cube_hull])
def test_it_rests_across_a_ridge(make, drop):
    world = world_of(
        bodies={"it": make(position=(0, 0, 0.1)), "ridge": scenery(strip([(-1, -drop), (0, 0), (1, -drop)]))}
    )
    world.step(20)
    assert world.positions[0] == pytest.approx((0, 0, 0.1), abs=1e-3)


@pytest.mark.parametrize("is_on_ground", [False, True])
@EACH_SHAPE
def test_it_climbs_a_ramp(make, is_on_ground):
    """The kink takes the speed along the ramp's normal, and what is left carries it up."""
    profile = [(-3, 0), (0, 0), (6, 6 * np.tan(np.radians(15)))][is_on_ground:]
    bodies = {"it": make(position=(-1, 0, 0.1), velocity=(4, 0, 0)), "ramp": scenery(strip(profile))}
    world, highest = world_of(friction=0, ground=is_on_ground, bodies=bodies), 0
    for _ in range(130):
        world.step()
        highest = max(highest, world.positions[0, 2] - 0.1)
    assert 0.95 * (4 * np.cos(np.radians(15))) ** 2 / (2 * G) < highest < 4**2 / (2 * G)


def test_a_large_box_rests_level_on_tiny_triangles():
    world = world_of(bodies={"it": crate((1, 1, 1), position=(0, 0, 0.51)), "floor": scenery(flat(120, 1.2))})
    world.step(30)
    assert world.positions[0] == pytest.approx((0, 0, 0.5), abs=5e-4)
    assert abs(world.rotations[0, :3]).max() < 2e-4
    assert speeds(world).max() < 1e-3


@pytest.mark.parametrize("cells", [1, 96, 400])
@pytest.mark.parametrize("side", [1, -1])
@EACH_SHAPE
def test_nothing_crosses_a_sheet(make, side, cells):
    sheet, random = scenery(flat(cells, 40)), np.random.default_rng(cells)
    for _ in range(4):
        body = make(
            position=(0, 0, side * random.uniform(0.5, 3)),
            velocity=(*random.uniform(-20, 20, 2), -100 * side),
            rotation=turn(random.normal(size=3), 70),
            angular_velocity=random.uniform(-10, 10, 3),
        )
        world = world_of(gravity=NO_GRAVITY, bodies={"it": body, "sheet": sheet})
        for _ in range(10):
            world.step()
            assert side * world.positions[0, 2] > 0.07


def links_across(world, level):
    """Count the joints at which the line between the two bodies' centres meets a level."""
    (name, character), starts, ends = *world.scene.characters.items(), [], []
    for joint in character.rig.joints.values():
        a, b = (world.bodies[f"{name}.{end}"] for end in (joint.body_a, joint.body_b))
        starts.append(a.center_of_mass)
        ends.append(b.center_of_mass)
    ways = np.array(ends) - starts
    hits = world.cast_rays(starts, ways, np.linalg.norm(ways, axis=1), ignore=name)
    return int((hits.body == level).sum())


@pytest.mark.parametrize("seed", range(6))
def test_a_ragdoll_thrown_at_an_edge_is_not_cut_by_it(seed):
    sheet = scenery(strip([(1.5, 1.5), (9, 1.5)], 12))
    world = world_of(bodies={"sheet": sheet}, characters={"hero": tumbling(seed, velocity=(15, 0, 0.5))})
    for _ in range(40):
        world.step()
        assert worst_gap(world) < 0.0031
    world.step(120)
    assert links_across(world, "sheet") == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_thrown_ragdoll_stays_in_a_room(seed):
    velocity = np.random.default_rng(seed).normal(size=3)
    hero = tumbling(seed, velocity=20 * velocity / np.linalg.norm(velocity))
    world = world_of(bodies={"room": scenery(room(4, 4, 3))}, characters={"hero": hero})
    for _ in range(90):
        world.step()
        centres = np.array([body.center_of_mass for body in world.bodies.values()][1:])
        assert (abs(centres - (0, 0, 1.5)) < (2, 2, 1.5)).all()


@pytest.mark.parametrize("is_baked", [False, True])
def test_a_far_level_is_as_tight_and_still(is_baked):
    far, (vertices, triangles) = np.array([5000, -5000, 0]), terrain(40, 10, 0.1)
    level = scenery((vertices + far, triangles)) if is_baked else scenery((vertices, triangles), position=far)
    world = world_of(bodies={"level": level}, characters={"hero": tumbling(1, *far[:2])})
    world.step(480)
    assert worst_gap(world) < 5e-4
    assert speeds(world).max() < 0.02
    assert world.positions[1:, 2].min() > -0.1


@EACH_SHAPE
def test_a_height_field_is_the_mesh_of_its_triangles(make):
    field = HeightField(heights=np.random.default_rng(2).random((9, 12)), size=(4, 3), height=0.1)
    ends = []
    for shape in (field, mesh([np.asarray(table) for table in field.surface])):
        world = world_of(bodies={"it": make(position=(0.1, 0.2, 0.5)), "level": Body(motion="static", shapes=[shape])})
        world.step(120)
        ends.append(state_of(world))
        assert 0.1 < world.positions[0, 2] < 0.25
    assert ends[0] == ends[1]


def test_far_triangles_change_no_bit():
    states = []
    for level in (stairs(), joined(cuboid((-90, -90, -9), (-80, -80, 70)), stairs(), flat(50, 20, (60, 60, 30)))):
        bodies = {"level": scenery(level), "hull": cube_hull(position=(2.5, 0.5, 3)), "box": crate(position=(2, 0, 4))}
        world = world_of(ground=True, bodies=bodies, characters={"hero": tumbling(3, -0.6, velocity=(6, 0, 2))})
        world.step(150)
        states.append(state_of(world))
    assert states[0] == states[1]


def test_a_hull_of_a_cube_is_a_box():
    world = world_of(ground=True, bodies={"hull": cube_hull(position=(0, 0, 0.3)), "box": crate(position=(1, 0, 0.3))})
    world.step(90)
    assert world.bodies["hull"].inertia == pytest.approx(world.bodies["box"].inertia, abs=1e-8)
    assert world.positions[0, 2] == pytest.approx(world.positions[1, 2], abs=2e-5)


@pytest.mark.parametrize("under", [crate, cube_hull])
@EACH_SHAPE
def test_hulls_stack_with_the_other_shapes(make, under):
    bodies = {
        "low": under(position=(0, 0, 0.1)),
        "middle": cube_hull(position=(0.02, 0, 0.3), rotation=turn((0, 0, 1), 30)),
    }
    world = world_of(ground=True, bodies=bodies | {"top": make(position=(0, 0.01, 0.5))})
    world.step(120)
    assert world.positions == pytest.approx(np.array([(0, 0, 0.1), (0.02, 0, 0.3), (0, 0.01, 0.5)]), abs=3e-3)


@pytest.mark.parametrize(
    "support", [block((2, 2, 0.2), (0, 0, -0.1)), rod(2, 0.1, None, motion="static", position=(0, 0, -0.1))]
)
def test_a_hull_rests_on_static_boxes_and_capsules(support):
    world = world_of(bodies={"it": cube_hull(position=(0, 0, 0.12)), "support": support})
    world.step(20)
    assert world.positions[0] == pytest.approx((0, 0, 0.1), abs=1e-3)


@pytest.mark.parametrize("make", [capsule, crate, cube_hull])
def test_a_kinematic_mesh_carries_what_stands_on_it(make):
    lift = Body(motion="kinematic", shapes=[mesh(flat(8, 4))], velocity=(0.5, 0, 0.5))
    world = world_of(bodies={"it": make(position=(0, 0, 0.1)), "lift": lift})
    world.step(120)
    assert world.velocities[0] == pytest.approx((0.5, 0, 0.5), abs=5e-3)
    assert world.positions[0, 2] == pytest.approx(1.1, abs=1e-3)


@pytest.mark.parametrize("make", [crate, cube_hull])
def test_a_turning_mesh_carries_it_round(make):
    table = Body(motion="kinematic", shapes=[mesh(flat(8, 4))], angular_velocity=(0, 0, 1))
    world = world_of(bodies={"it": make(position=(1, 0, 0.1), velocity=(0, 1, 0)), "table": table})
    world.step(120)
    assert world.positions[0] == pytest.approx((np.cos(2), np.sin(2), 0.1), abs=0.02)


@EACH_SHAPE
def test_a_fast_kinematic_sheet_sweeps_it_along(make):
    bat = Body(motion="kinematic", shapes=[mesh(flat(8, 4))], velocity=(0, 0, 50), position=(0, 0, -2))
    world = world_of(gravity=NO_GRAVITY, bodies={"it": make(), "bat": bat})
    world.step(10)
    assert world.positions[0, 2] > world.positions[1, 2] + 0.09


@pytest.mark.parametrize("floor", ["welded", "hull tiles"])
@EACH_SHAPE
def test_what_starts_sunk_comes_out_on_the_side_of_its_middle(make, floor):
    world, body = on(floor, make(position=(0.5, 0, 0.02), rotation=turn((0, 1, 0), 30)))
    world.step(120)
    assert body.position[2] == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize("floor", ["welded", "hull tiles"])
def test_a_wheel_rolls_on_every_corner(floor):
    angles = np.arange(24) * np.pi / 12
    points = np.array([(0.2 * np.cos(angle), y, 0.2 * np.sin(angle)) for angle in angles for y in (-0.05, 0.05)])
    wheel = Body(shapes=[Hull(points=points)], position=(0, 1, 0.2), velocity=(3, 0, 0), angular_velocity=(0, 15, 0))
    world, body = on(floor, wheel)
    for _ in range(120):
        world.step()
        assert (rotate(body.rotation, points) + body.position)[:, 2].min() > -1e-3
    assert body.position[0] > 4


def test_a_rig_of_hulls_tumbles_down_stairs_and_sleeps():
    def faceted(shape):
        ball = np.array([corner for corner in product((-1, 0, 1), repeat=3) if any(corner)])
        ball = shape.radius * ball / np.linalg.norm(ball, axis=1, keepdims=True)
        return Hull(points=np.concatenate([ball + shape.start, ball + shape.end]))

    rig = load_rig("humanoid")
    rig = rig.replace(bodies={name: b.replace(shapes=list(map(faceted, b.shapes))) for name, b in rig.bodies.items()})
    hero = Character(rig, position=(3.2, 0, 2.1), velocity=(-2, 0, 0), angular_velocity=(0, -2, 0))
    world = world_of(ground=True, sleep=True, bodies={"level": scenery(stairs())}, characters={"hero": hero})
    for _ in range(600):
        world.step()
        assert worst_gap(world) < 0.0031
    for part in list(world.bodies.values())[1:]:
        x, y, z = (rotate(part.rotation, part.definition.shapes[0].points) + part.position).T
        assert (
            z > np.where((abs(y) < 0.998) & (x < 3.358), 0.17 * np.ceil((x - 0.002) / 0.28).clip(0), 0) - 0.002
        ).all()
    assert world.bodies["hero.pelvis"].asleep
    assert world.bodies["hero.pelvis"].position[2] < 1.5


def test_a_snapshot_on_a_level_goes_on_with_the_same_bits():
    world, other = World("stairs"), World("stairs")
    world.step(70)
    other.restore(world.snapshot())
    world.step(40)
    other.step(40)
    assert state_of(world) == state_of(other)


@pytest.mark.parametrize("gap", [1e-4, 1e-3, 1.9e-3, 0.01])
@EACH_SHAPE
def test_cracks_between_tiles_do_not_snag(make, gap):
    tiles = scenery(joined(*(cuboid(low, np.subtract(high, (gap, 0, 0))) for low, high in TILES)))
    world = world_of(friction=0, bodies={"it": make(position=(-gap / 2, 0, 0.1), velocity=(4, 0, 0)), "floor": tiles})
    world.step(90)
    assert world.velocities[0, 0] == pytest.approx(4, rel=0.01)


@pytest.mark.parametrize("speed", [2, 8, 25])
@EACH_SHAPE
def test_it_slides_along_the_foot_of_a_wall_of_blocks(make, speed):
    wall = scenery(joined(*(cuboid((x, 0.1, 0), (x + 1, 0.4, 1)) for x in range(-1, 26))))
    bodies = {"it": make(position=(0.3, 0, 0.1), velocity=(speed, 0, 0)), "wall": wall}
    world = world_of(ground=True, friction=0, gravity=(0, 3, -G), bodies=bodies)
    world.step(55)
    assert world.velocities[0] == pytest.approx((speed, 0, 0), abs=0.02)


@pytest.mark.parametrize("speed", [1, 2, 4])
def test_a_ball_runs_on_finely_divided_rails(speed):
    vertices, triangles = strip([(x, 0) for x in np.arange(-1, 9, 0.02)], 0.1)
    rails = joined(*((vertices[:, [0, 2, 1]] + (0, y, -0.05), triangles) for y in (-0.06, 0.06)))
    world = world_of(
        friction=0, bodies={"it": ball(position=(0, 0, 0.08), velocity=(speed, 0, 0)), "rails": scenery(rails)}
    )
    world.step(120)
    assert world.velocities[0] == pytest.approx((speed, 0, 0), abs=0.01)


@pytest.mark.parametrize("cells", [2, 200])
@EACH_SHAPE
def test_it_falls_untouched_past_a_ledge(make, cells):
    bodies = {"it": make(position=(0, -0.16, 0.8), velocity=(0, 0, -30)), "ledge": scenery(flat(cells, 4, (0, 2, 0)))}
    world = world_of(gravity=NO_GRAVITY, bodies=bodies)
    world.step(5)
    assert world.velocities[0] == pytest.approx((0, 0, -30))


@pytest.mark.parametrize("height", [2, 8])
@pytest.mark.parametrize("size", [(1, 0.008, 0.008), (1, 0.05, 0.006), (0.6, 0.6, 0.01)])
def test_long_thin_things_stay_on_curved_ground(size, height):
    land, random = scenery(terrain(200, 50, height)), np.random.default_rng(0)
    for _ in range(12):
        keys = {"rotation": turn(random.normal(size=3), 90), "velocity": (0, 0, -random.uniform(0, 10))}
        world = world_of(bodies={"it": crate(size, position=(*random.uniform(-3, 3, 2), 3), **keys), "land": land})
        world.step(150)
        assert world.cast_rays(world.positions[0], (0, 0, -1), ignore="it").body == "land"


def test_a_capsule_gains_no_energy_in_a_fine_cone():
    angles, rim = np.arange(128) * np.pi / 64, np.arange(128)
    vertices = np.vstack([np.c_[np.cos(angles), np.sin(angles), np.full(128, 1.5)], [(0, 0, 0)]])
    cone = scenery((vertices, np.c_[rim, (rim + 1) % 128, np.full(128, 128)]))
    world = world_of(bodies={"it": capsule(position=(0.1, 0.03, 1.2)), "cone": cone})
    body, energies = world.bodies["it"], []
    for _ in range(25):
        world.step(60)
        spin = body.angular_velocity
        energies.append(G * body.position[2] + (body.velocity @ body.velocity + spin @ body.inertia @ spin) / 2)
    assert np.diff(energies).max() < 1e-3


def test_threads_give_the_same_bits():
    states = []
    for threads in (1, 3):
        heroes = {f"hero{n}": tumbling(n, 3 * n - 6) for n in range(5)}
        world = world_of(threads, bodies={"level": scenery(terrain(60, 20, 0.3))}, characters=heroes)
        world.step(60)
        states.append(state_of(world))
    assert states[0] == states[1]


@pytest.mark.parametrize(("scene", "is_loaded"), [("skate", False), ("stairs", True)])
def test_only_a_scene_with_facets_loads_their_kernels(scene, is_loaded):
    w = World(scene)._simulation.state.arrays
    loaded = w.path_test, w.pair_functions[HULL:], w.kinds[MESH_FACE : MESH_POINT + FIXED + 1, LOAD]
    assert [addresses.any() for addresses in loaded] == [is_loaded] * 3
