"""Each island's count, and whether its frame is redone, depends on nothing but itself."""

import ctypes
import platform
import sys

import numpy as np
import pytest
from builders import NO_GRAVITY, ball, block, state_of, tumbling, world_of
from cases import case_of
from watch import push
from watch import world_of as world_of_case

import rigsim
from rigsim import Batch, Character, Scene, World


def crowd(threads):
    figures = {f"c{i}": tumbling(i, 4 * i, velocity=(0, 0, -2 * i)) for i in range(12)}
    car = block((4, 1.8, 0.7), (-4, 0, 0.45), "kinematic", velocity=(8, 0, 0))
    return world_of(threads, ground=True, characters=figures, bodies={"car": car})


def test_threads_change_no_bit_while_islands_redo_their_frames():
    one, many = crowd(1), crowd(3)
    for _ in range(90):
        one.step()
        many.step()
        assert (state_of(one), one.substeps, one.interventions) == (state_of(many), many.substeps, many.interventions)


def test_a_calm_character_is_unchanged_by_a_neighbour_that_needs_many_substeps():
    """The two are near enough to share an island, and never touch."""
    calm, wild = Character("humanoid", position=(0, 0, 3)), Character("humanoid", position=(0.32, 0, 3))

    def run(**others):
        world, counts = world_of(gravity=NO_GRAVITY, characters={"calm": calm} | others), []
        world.bodies["calm.hand_l"].apply_impulse((-0.05, 0, 0))
        for frame in range(20):
            if others and frame % 4 == 0:
                world.bodies["wild.head"].apply_impulse((3, 0, 60))
            world.step()
            counts.append(world.substeps)
            assert not any({a.partition(".")[0], b.partition(".")[0]} == {"calm", "wild"} for a, b, _ in world.contacts)
        return state_of(world, "calm."), np.mean(counts)

    (alone, few), (beside, many) = run(), run(wild=wild)
    assert alone == beside
    assert many > 2 * few


def test_added_inertia_changes_no_bit_of_a_character_in_the_same_lanes():
    def run(*names):
        figures = {name: Character("humanoid", position=(5 * "ab".index(name), 0, 0)) for name in names}
        world, raised = world_of(ground=True, characters=figures, substeps=4), set()
        if "a" in names:
            world.bodies["a.toe_r"].apply_torque((18, 19, 14))
        for _ in range(30):
            world.step()
            raised |= {name for name, _ in world.interventions}
        assert ("a" in raised) == ("a" in names)
        return [state_of(world, f"{name}.") for name in names]

    assert run("a", "b") == run("a") + run("b")


@pytest.mark.parametrize("seed", range(12))
def test_any_snapshot_continues_with_the_same_bits(seed):
    """The soak's cases refine, redo, give way and give up, so every word of that state is in use."""
    case = case_of(seed)
    world, other = world_of_case(case), world_of_case(case)
    for _ in range(60):
        other.restore(world.snapshot())
        assert (other.substeps, other.misses) == (world.substeps, world.misses)
        for each in (world, other):
            push(case, each)
            each.step()
        assert state_of(world) == state_of(other)


def test_a_reset_copy_forgets_its_count():
    scene = Scene(ground=True, characters={"a": tumbling(2, velocity=(0, 0, -10))})
    batch, world = Batch(scene, 2), World(scene)
    batch.step(8)
    assert batch.substeps[0] > 16
    batch.reset([1])
    batch.step(30)
    world.step(30)
    assert batch.positions[1].tobytes() == world.positions.tobytes()


def test_adding_a_body_keeps_the_others_counts():
    plain, joined = (world_of(ground=True, characters={"a": tumbling(2, velocity=(0, 0, -10))}) for _ in range(2))
    for frame in range(20):
        joined.add_body(f"far{frame}", ball(position=(20 + frame, 0, 1)))
        plain.step()
        joined.step()
    assert state_of(plain, "a.") == state_of(joined, "a.")


@pytest.mark.skipif(
    (sys.platform, platform.machine(), platform.libc_ver()[0]) != ("linux", "x86_64", "glibc"),
    reason="it sets the mode through glibc's x86-64 fenv_t",
)
@pytest.mark.parametrize("threads", [1, 2])
def test_another_librarys_flush_to_zero_changes_no_bit_and_is_put_back(threads):
    def run():
        world = World(rigsim.load_scene("gears"), threads=threads)
        world.add_body("dust", ball(position=(9, 0, 9), angular_velocity=(0, 1e-39, 0)))
        world.step(60)
        return state_of(world)

    libm, (before, flushing) = ctypes.CDLL("libm.so.6"), ((ctypes.c_uint32 * 8)() for _ in range(2))
    wanted = run()
    libm.fegetenv(before)
    flushing[:] = [*before[:7], before[7] | 0x8040]
    libm.fesetenv(flushing)
    try:
        found, is_flushing = run(), np.float32(1e-30) * np.float32(1e-10) == 0
    finally:
        libm.fesetenv(before)
    assert found == wanted
    assert is_flushing


def test_a_large_pile_has_the_same_bits_in_blocks_as_in_one():
    """A joint to another cluster makes its island one block, even if it is switched off."""
    lying = {"euler": [0, 1.57, 0]}
    pile = {
        f"c{n}": Character(
            "humanoid", position=(0.5 * (n // 18), 0.4 * (n % 18), 0.2 + 0.3 * (n // 18)), rotation=lying
        )
        for n in range(54)
    }
    kerb, idle = block((0.2, 9, 0.1), (1, 3, 0)), rigsim.Distance("c0.pelvis", "world", enabled=False)
    worlds = [world_of(ground=True, characters=pile, bodies={"kerb": kerb}, joints=j) for j in ({}, {"idle": idle})]
    batches = []
    for world in worlds:
        world.step(25)
        batches.append(world._simulation.state.arrays.counts[0].batches)
    assert batches[0] > batches[1]
    assert state_of(worlds[0]) == state_of(worlds[1])
