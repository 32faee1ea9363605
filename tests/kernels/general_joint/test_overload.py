"""Rigs that are hard on the solver: thin bodies, far anchors, great mass ratios and hard landings."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from rigsim import Body, Capsule, Joint, SimulationError

from .rigs import BALL, G, Z, body, energy, frames, read, run, turn, world_of

SOAK = runpy.run_path(Path(__file__).parents[3] / "tools" / "soak.py")


def test_random_rigs_survive_being_thrown_at_the_ground():
    outcomes = list(SOAK["soak"](range(64), frames=90))
    assert len(outcomes) == 64
    assert SOAK["faults"](outcomes) == {"not finite": [], "fell through": [], "gained energy": []}


def test_the_soak_singles_out_a_rig_that_is_not_finite():
    outcomes = list(SOAK["soak"](range(3), frames=30, rate=1, substeps=1))
    assert [one.seed for one in outcomes] == [0, 1, 2]
    assert any(SOAK["faults"](outcomes).values())


def test_an_overloaded_rigs_bits_do_not_depend_on_its_neighbours():
    drops = [SOAK["random_drop"](seed) for seed in range(8, 13)]
    alone, together = (run(SOAK["world_of"](some), 1) for some in (drops[-1:], drops))
    assert together.angular_velocities[-len(alone.bodies) :].tobytes() == alone.angular_velocities.tobytes()


@pytest.mark.parametrize("linear", [{"x": "free"}, {"y": (-0.05, 0.1)}, {"x": (0, 0.02), "z": "free"}])
def test_a_thin_rod_that_slides_with_locked_angles_gains_no_energy(linear):
    rod = Body(
        mass=1,
        shapes=[Capsule(start=(-0.25, 0, 0), end=(0.25, 0, 0), radius=0.01)],
        rotation=turn((1, 2, 3), 40),
        velocity=(0.1, 0.2, -0.1),
        angular_velocity=(3, -2, 1),
    )
    slide = Joint(
        body_a="a",
        body_b="world",
        anchor=(0.2, -0.1, 0.15),
        twist_axis=(1, 0, 0),
        linear=linear,
        linear_rotation_b=turn((3, 1, 2), 70),
    )
    world = world_of({"a": rod}, {"j": slide})
    start = energy(world)
    assert max(energy(world) for _ in frames(world, 3)) < start
    assert read(world).excess < 0.01
    assert read(world).gap < 0.01


def test_a_chain_of_beads_far_from_their_anchors_gains_no_energy():
    """Each anchor is 30 radii of gyration from its bead, and the last bead weighs as much as 100 others."""
    masses, names = [0.1, 0.1, 0.1, 0.1, 10], ["world", *"abcde"]
    bodies = {
        name: body(position=(0.3 * n + 0.15, 0.02 * n, 0), mass=mass, inertia=np.full(3, mass * 0.005**2))
        for n, (name, mass) in enumerate(zip(names[1:], masses, strict=True))
    }
    joints = {
        names[n + 1]: Joint(body_a=names[n + 1], body_b=names[n], anchor=(0.3 * n, 0, 0), angular=BALL)
        for n in range(5)
    }
    world = world_of(bodies, joints, gravity=-G * Z)
    assert max(energy(world) for _ in frames(world, 5)) < 0.01 * (10 * G * 1.35)


@pytest.mark.parametrize("substeps", [14, 16, 18])
def test_a_bead_on_a_long_spinning_slide_is_not_whipped_through_the_ground(substeps):
    """This seed hangs 73 kg on a 0.1 kg sphere, from which another 30 kg slides 8 m away."""
    (outcome,) = SOAK["soak"](range(7185, 7186), substeps=substeps)
    assert outcome.finite and not outcome.fell


def test_a_turn_that_overflows_is_reported():
    world = world_of({"a": body(inertia=(1e-6, 1e-6, 1e-6))}, substeps=1)
    world.bodies["a"].apply_torque((1e6, 0, 0))
    with pytest.raises(SimulationError, match="state of a "):
        world.step()
