"""How far ahead a body looks for the floor, and how often a frame is done again because that was not far enough."""

import numpy as np
import pytest
from builders import ball, block, crate, state_of, world_of
from levels import cuboid, scenery, terrain

from rigsim import Body, Box, Character, Hull, Sphere
from rigsim.kernels.collision.contact_cache import cached_rows
from rigsim.kernels.data.tables import DYNAMIC

FLOORS = {
    "ground": {"ground": True},
    "box": {"bodies": {"floor": block((40, 40, 1), (0, 0, -0.5))}},
    "mesh": {"bodies": {"floor": scenery(terrain(48, 24, 0))}},
}
SHAPES = {"ball": Sphere(0.05), "box": Box((0.1, 0.1, 0.1)), "hull": Hull(cuboid((-0.05,) * 3, (0.05,) * 3)[0])}


def arrays(world):
    return world._simulation.state.arrays


def pile(side, layers):
    places = np.ndindex(layers, side, side)
    return {
        f"c{i}": Character("humanoid", position=(x, 0.8 * y, 0.3 + 0.5 * z), rotation={"euler": [0, 1.57, 1.57 * z]})
        for i, (z, y, x) in enumerate(places)
    }


@pytest.mark.parametrize("floor", FLOORS)
def test_a_pile_is_seldom_solved_twice_for_a_limb_that_was_jolted(floor):
    world, redone = world_of(characters=pile(5, 8), substeps=16, **FLOORS[floor]), 0
    for _ in range(60):
        world.step()
        redone += arrays(world).attempts["judged"].max() > 1
    assert redone <= 4
    assert world.positions[len(FLOORS[floor].get("bodies", ())) :, 2].min() > 0


@pytest.mark.parametrize(("floor", "most"), [("ground", 0), ("box", 3), ("mesh", 12)])
def test_a_pile_is_seldom_solved_twice_for_a_crate_that_was_knocked_along_the_floor(floor, most):
    random, level = np.random.default_rng(0), FLOORS[floor]
    crates = {
        f"b{i}": crate(
            (0.36, 0.24, 0.2), position=(x / 2, y / 2, 0.4 + 0.55 * z), rotation={"euler": random.random(3) * 3}
        )
        for i, (z, y, x) in enumerate(np.ndindex(8, 10, 10))
    }
    world, redone = world_of(substeps=16, **level | {"bodies": crates | level.get("bodies", {})}), 0
    for _ in range(90):
        world.step()
        redone += arrays(world).attempts["judged"].max() > 1
        assert world.positions[: len(crates), 2].min() > 0.07
    assert redone <= most


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_body_that_is_struck_towards_a_floor_beyond_its_margin_stops_there(floor, shape):
    """One end rests on the floor, so it has contacts already. They are not those that it needs."""
    foot, head = Sphere(0.02, center=(1, 0, -0.1)), SHAPES[shape]
    level, struck = FLOORS[floor], Body(mass=1, position=(0, 0, 0.12), shapes=[foot, head])
    bodies = {"struck": struck, "hammer": ball(0.05, mass=5, position=(0, 0, 0.3), velocity=(0, 0, -15))}
    world = world_of(substeps=64, **level | {"bodies": bodies | level.get("bodies", {})})
    world.step()
    assert arrays(world).attempts["widenings"].max() > 0
    assert 0.04 < world.bodies["struck"].position[2] < 0.07


def test_contacts_between_characters_are_cached_before_the_rest():
    world = world_of(characters=pile(2, 3), **FLOORS["mesh"])
    world.step(50)
    w = arrays(world)
    a, b = (
        w.body_topology["cluster"][w.shapes["body"][w.cache[end][cached_rows(w)]]] for end in ("shape_a", "shape_b")
    )
    is_between = (a != b) & (w.clusters["motion"][a] == DYNAMIC) & (w.clusters["motion"][b] == DYNAMIC)
    runs = [list(run) for run in np.split(is_between, np.cumsum(w.clusters["cached"]))]
    assert any(len(set(run)) == 2 for run in runs)
    assert all(run == sorted(run, reverse=True) for run in runs)


def test_a_bullet_that_misses_changes_no_bit_of_a_pile_on_a_mesh():
    """A wider margin would find more triangles, and change the order in which a limb meets them."""
    hills = {"floor": scenery(terrain(96, 12, 0.1))}
    alone, shot = (world_of(characters=pile(1, 3), bodies=hills) for _ in range(2))
    for frame in range(60):
        if frame >= 30:
            above = alone.positions[:, 2].max() + 0.5
            shot.add_body(f"bullet{frame}", ball(0.01, position=(-0.5, 0, above), velocity=(60, 0, 0)))
        alone.step()
        shot.step()
    assert state_of(alone, "c") == state_of(shot, "c")
