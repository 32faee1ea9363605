"""How far ahead a body looks for the floor, and how often a frame is done again because that was not far enough."""

import numpy as np
import pytest
from builders import ball, block, state_of, world_of
from levels import scenery, terrain

from rigsim import Character
from rigsim.kernels.collision.contact_cache import cached_rows
from rigsim.kernels.data.tables import DYNAMIC

FLOORS = {
    "ground": {"ground": True},
    "box": {"bodies": {"floor": block((40, 40, 1), (0, 0, -0.5))}},
    "mesh": {"bodies": {"floor": scenery(terrain(48, 24, 0))}},
}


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
