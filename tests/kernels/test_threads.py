"""A crew of threads: whoever takes which share, the bits are those of one thread."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from builders import ball, tumbling
from levels import scenery, terrain

import rigsim
from rigsim import Character, Cue, Scene, World

ALL = ("balance", "brace", "get_up")


@cache
def scene():
    kinds = (
        {"reflexes": ALL},
        {"clip": "walk", "root": "follow"},
        {"clip": "walk", "root": "assisted", "reflexes": ALL},
    )
    characters = {
        f"c{n}": Character("humanoid", position=(n % 6 * 4 - 10, n // 6 * 4 - 10, 0), mode="normal", **kinds[n % 3])
        for n in range(18)
    }
    return Scene(
        characters=characters | {f"limp{n}": tumbling(n, 3 * n - 9, 5) for n in range(6)},
        bodies={"land": scenery(terrain(20, 40, 0.01)), "shot": ball(position=(-10, -11, 1.2), velocity=(0, 9, 0))},
        timeline=[Cue(frame=5 + n, body=f"c{n}.chest", impulse=(15 * n, 0, 0)) for n in range(18)],
    )


def end_of(threads):
    world = World(scene(), threads=threads)
    world.step(70)
    return world.snapshot(), len(world._simulation.state.solver._busy)


@cache
def expected():
    return end_of(1)[0]


@pytest.mark.parametrize("threads", [2, 5, 64])
def test_animation_reflexes_and_contacts_keep_their_bits(threads):
    snapshot, busy = end_of(threads)
    assert snapshot == expected()
    assert min(threads, 8) <= busy <= threads


def test_threaded_worlds_step_side_by_side():
    with ThreadPoolExecutor(3) as pool:
        assert [snapshot for snapshot, _ in pool.map(end_of, (2, 3, 4))] == [expected()] * 3


def test_one_island_wakes_no_thread():
    world = World(rigsim.load_scene("drop"), threads=8)
    world.step(5)
    assert len(world._simulation.state.solver._busy) == 1


def test_worlds_that_come_and_go_leave_no_more_threads():
    end_of(4)
    before = threading.active_count()
    for _ in range(5):
        World(scene(), threads=4).step(2)
    assert threading.active_count() == before


def test_python_ends_cleanly_while_the_crew_waits():
    script = (
        "import rigsim; crowd = {f'c{i}': rigsim.Character('humanoid', position=(3 * i, 0, 1)) for i in range(32)};"
        "rigsim.World(rigsim.Scene(characters=crowd), threads=16).step(3)"
    )
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert (ended.returncode, ended.stdout) == (0, "")
