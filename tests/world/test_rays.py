"""Rays and sphere casts, the floor beneath a point, and where contacts are."""

import copy
import pickle
import re

import numpy as np
import pytest
from builders import ball, block, crate, rod, state_of, tumbling, turn, world_of
from levels import cuboid, mesh, scenery, stairs, terrain

import rigsim
from rigsim import Body, Character, HeightField, Hull, UsageError
from rigsim.kernels.dynamics.scalar_vectors import put, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.jit.loader import runner
from rigsim.kernels.spatial.queries import floor_beneath

DOWN = (0, 0, -1)
CUBE = cuboid((-0.1,) * 3, (0.1,) * 3)
SHAPES = {
    "sphere": ball,
    "capsule": lambda **keys: rod(radius=0.1, **keys),
    "box": crate,
    "hull": lambda **keys: Body(shapes=[Hull(points=CUBE[0])], **keys),
    "mesh": lambda **keys: scenery(CUBE, **keys),
    "heightfield": lambda **keys: Body(motion="static", shapes=[HeightField((1, 1), heights=[[0.1] * 3] * 3)], **keys),
}


@pytest.mark.parametrize("radius", [0, 0.3])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_ray_finds_the_top_of_each_shape(shape, radius):
    world = world_of(ground=True, bodies={"it": SHAPES[shape](position=(4, 5, 1), rotation=turn((0, 0, 1), 25))})
    hits = world.cast_rays([(4, 5, 3), (9, 9, 3)], (0, 0, -7), radius=radius)
    assert hits.body.tolist() == ["it", "world"]
    assert hits.distance == pytest.approx([1.9 - radius, 3 - radius], abs=1e-6)
    assert hits.point == pytest.approx(np.array([(4, 5, 1.1), (9, 9, 0)]), abs=1e-6)
    assert hits.normal == pytest.approx(np.array([(0, 0, 1)] * 2), abs=1e-6)


@pytest.mark.parametrize("radius", [0, 0.07])
def test_a_box_its_hull_and_its_mesh_agree_with_marching(radius):
    random = np.random.default_rng(0)
    origins = random.normal(size=(500, 3))
    origins *= 0.6 / np.linalg.norm(origins, axis=1, keepdims=True)
    ways = random.uniform(-0.2, 0.2, (500, 3)) - origins
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    steps = np.linspace(0, 1.2, 6001)
    is_in = np.linalg.norm((abs(origins[:, None] + ways[:, None] * steps[:, None]) - 0.1).clip(0), axis=2) <= radius
    marched = np.where(is_in.any(axis=1), steps[is_in.argmax(axis=1)], np.inf)
    assert 100 < np.isfinite(marched).sum() < 490
    for shape in ("box", "hull", "mesh"):
        hits = world_of(bodies={"it": SHAPES[shape]()}).cast_rays(origins, ways, radius=radius)
        assert hits.distance == pytest.approx(marched, abs=3e-4)


def test_no_ray_slips_between_triangles():
    level = terrain(30, 12, 1)
    targets = np.concatenate([level[0], level[0][level[1][:, :2]].mean(axis=1)]) + np.array([5000, 0, 0])
    hits = world_of(bodies={"land": scenery(level, position=(5000, 0, 0))}).cast_rays(np.add(targets, (0, 0, 9)), DOWN)
    assert hits.distance == pytest.approx(9, abs=1e-6)


def test_a_mesh_is_hit_from_both_sides_and_a_solid_from_inside():
    world = world_of(bodies={"mesh": scenery(CUBE), "box": crate(position=(1, 0, 0))})
    hits = world.cast_rays([(0, 0, 0), (1, 0, 0)], DOWN)
    assert hits.distance == pytest.approx([0.1, 0])
    assert hits.normal.tolist() == [[0, 0, 1]] * 2


def test_misses_limits_and_shapes():
    world = world_of(ground=True)
    one = world.cast_rays((0, 0, 2), DOWN)
    assert (one.distance, one.body, one.point.shape) == (2, "world", (3,))
    hits = world.cast_rays((0, 0, 2), DOWN, max_distance=[1.9, 2.1])
    assert (hits.distance.tolist(), hits.body.tolist()) == ([np.inf, 2], [None, "world"])
    assert np.isnan([hits.point[0], hits.normal[0]]).all()
    assert world.cast_rays(np.ones((4, 5, 3)), DOWN).normal.shape == (4, 5, 3)
    assert world.cast_rays(np.zeros((0, 3)), DOWN).body.shape == (0,)


def test_ignoring():
    world = world_of(
        ground=True, bodies={"lid": block((1, 1, 0.1), (0, 0, 3))}, characters={"hero": Character("humanoid")}
    )

    def first(ignore):
        return world.cast_rays((0, 0, 5), DOWN, ignore=ignore).body

    assert first(()) == "lid"
    assert first("lid") == first(world.bodies["lid"]) == "hero.head"
    assert first(["lid", "hero.head"]).startswith("hero.neck")
    assert first({"lid", "hero"}) == first(["lid", world.characters["hero"]]) == "world"
    assert first(["lid", "hero", "world"]) is None
    with pytest.raises(rigsim.UnknownNameError, match="lid"):
        first("lit")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"origins": [1, 2]}, "origins: an array shaped (2,) is not [x, y, z]"),
        ({"origins": [[1, 2, 3], [1]]}, "is not [x, y, z]"),
        ({"origins": [[0, 0, 1], [0, np.nan, 0]]}, "origins[1]: [0.0, nan, 0.0]"),
        ({"directions": (0, 0, 0)}, "directions: [0.0, 0.0, 0.0] is not a direction"),
        ({"max_distance": -1}, "max_distance: -1.0 is not 0 or more"),
        ({"radius": "wide"}, "radius: "),
        ({"origins": np.ones((2, 3)), "directions": np.ones((3, 3))}, "origins (2,), directions (3,)"),
        ({"ignore": 3}, "ignore: 3 is not a body"),
    ],
)
def test_bad_rays_are_named(keys, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        world_of().cast_rays(**{"origins": (0, 0, 1), "directions": DOWN} | keys)


def test_rays_follow_the_world_and_change_nothing():
    worlds = [world_of(bodies={"level": scenery(terrain())}, characters={"hero": tumbling(0)}) for _ in range(2)]
    for _ in range(60):
        for world in worlds:
            world.step()
        centres = [body.center_of_mass for body in worlds[0].bodies.values()][1:]
        assert (worlds[0].cast_rays(centres, DOWN).distance == 0).all()
    assert state_of(worlds[0]) == state_of(worlds[1])
    worlds[0].add_body("roof", Body(motion="kinematic", shapes=[mesh(CUBE)], position=(9, 9, 5), velocity=(0, 0, 60)))
    worlds[0].step()
    assert worlds[0].cast_rays((9, 9, 10), DOWN).distance == pytest.approx(3.9, abs=1e-5)


@scalar_kernel
def find_floors(w, _, __):
    for ray in w.rays:
        ray.distance, normal, ray.body = floor_beneath(w, 0, vec3d(ray.origin), (0.0, 0.0, -1.0), 10.0)
        put(ray.normal, normal)
    return 0


def test_compiled_code_finds_the_floor_under_loose_bodies():
    world = world_of(ground=True, bodies={"steps": scenery(stairs()), "loose": crate(position=(0.4, 0, 1))})
    w = world._simulation.state.arrays
    w.allocate(rays=3)
    w.rays["origin"] = [(0.4, 0, 2), (-1, 0, 2), (-1, 0, 20)]
    runner(find_floors)(w, 0, 0)
    assert w.rays["distance"] == pytest.approx([2 - 0.34, 2, np.inf])
    assert w.rays["body"].tolist() == [1, 0, -1]


FLOORS = {
    "ground": {"ground": True},
    "box": {"bodies": {"floor": block((4, 4, 1), (0, 0, -0.5))}},
    "mesh": {"bodies": {"floor": scenery(terrain(8, 4, 0))}},
    "hull": {"bodies": {"floor": Body(motion="static", shapes=[Hull(points=cuboid((-2, -2, -1), (2, 2, 0))[0])])}},
}


@pytest.mark.parametrize("is_later", [False, True])
@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("shape", ["sphere", "capsule", "box", "hull"])
def test_a_contact_is_under_what_rests(shape, floor, is_later):
    own, others = {"it": SHAPES[shape](position=(0.3, 0.2, 0.1))}, FLOORS[floor].get("bodies", {})
    world = world_of(**FLOORS[floor] | {"bodies": others | own if is_later else own | others})
    world.step(60)
    (contact,) = world.contacts
    up = (0, 0, 1 if contact.body_a == "it" else -1)
    assert contact.point == pytest.approx((0.3, 0.2, 0), abs=2e-3)
    assert contact.normal == pytest.approx(up, abs=1e-4)
    assert contact.normals == pytest.approx(np.tile(up, (len(contact.points), 1)), abs=1e-4)
    assert abs(contact.points[:, 2]).max() < 1e-3


def test_a_contact_is_still_three_fields_and_keeps_its_moment():
    world = world_of(ground=True, bodies={"it": ball(position=(0, 0, 0.1), velocity=(1, 0, 0))})
    world.step(5)
    (contact,), place = world.contacts, world.positions[0] - (0, 0, 0.1)
    world.step(30)
    a, b, impulse = contact
    assert contact == (a, b, impulse) == rigsim.Contact("it", "world", impulse)
    assert repr(contact).startswith("Contact(body_a='it'")
    for same in (pickle.loads(pickle.dumps(contact)), copy.deepcopy(contact), contact):
        assert same.points == pytest.approx(place[None], abs=1e-3)
    assert rigsim.Contact("it", "world", 1).points.shape == (0, 3)


def test_the_floor_is_what_a_ray_finds_in_a_level_of_many_bodies_that_move():
    random = np.random.default_rng(3)
    bodies = {f"b{n}": block((1.5, 1, 0.4), tuple(random.uniform((-6, -6, 0), (6, 6, 2)))) for n in range(37)}
    bodies["lift"] = Body(motion="kinematic", shapes=[mesh(CUBE)], position=(0, 0, 3), velocity=(30, 0, 0))
    world, origins = world_of(ground=True, bodies=bodies), random.uniform((-7, -7, 5), (7, 7, 5), (500, 3))
    start, state = world.snapshot(), world._simulation.state

    def move():
        world.bodies["b5"].set_state(position=(-3, 3, 4))

    for change in (world.step, move, lambda: world.remove_body("b0"), lambda: world.restore(start)):
        change()
        world.step()
        wanted = world.cast_rays(origins, DOWN).distance
        state.fit_scenery()
        state.arrays.allocate(rays=len(origins))
        state.arrays.rays["origin"] = origins
        runner(find_floors)(state.arrays, 0, 0)
        assert state.arrays.rays["distance"] == pytest.approx(wanted, abs=1e-5)
