"""Rigs that are hard on the solver: thin bodies, far anchors, great mass ratios and hard landings."""

import numpy as np
import pytest

from rigsim import Body, Capsule, Joint, SimulationError

from .rigs import BALL, G, Z, body, energy, frames, read, run, turn, world_of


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


def beads(skew, **keys):
    """Each anchor is 30 radii of gyration from its bead, and the last bead weighs as much as 100 others."""
    masses, names = [0.1, 0.1, 0.1, 0.1, 10], ["world", *"abcde"]
    bodies = {
        name: body(position=(0.3 * n + 0.15, skew * n, 0), mass=mass, inertia=np.full(3, mass * 0.005**2))
        for n, (name, mass) in enumerate(zip(names[1:], masses, strict=True))
    }
    joints = {
        names[n + 1]: Joint(body_a=names[n + 1], body_b=names[n], anchor=(0.3 * n, 0, 0), angular=BALL)
        for n in range(5)
    }
    return world_of(bodies, joints, gravity=-G * Z, **keys)


@pytest.mark.parametrize("skew", [0.02, 0.021, 0.022, 0.023])
@pytest.mark.parametrize("keys", [{"substeps": 16}, {"max_substeps": 1000}], ids=str)
def test_a_chain_of_beads_far_from_their_anchors_gains_no_energy(skew, keys):
    world = beads(skew, **keys)
    assert max(energy(world) for _ in frames(world, 5)) < 0.01 * (10 * G * 1.35)


@pytest.mark.parametrize("skew", [0.02, 0.021, 0.022, 0.023])
def test_a_chain_that_misses_does_not_fling_its_load_as_the_gaps_close(skew):
    world = beads(skew)
    energies, misses = zip(*((energy(world), world.misses) for _ in frames(world, 5)), strict=True)
    assert any(misses)
    assert max(energies) < 0.05 * (10 * G * 1.35)


def test_a_turn_that_overflows_is_reported():
    world = world_of({"a": body(inertia=(1e-6, 1e-6, 1e-6))}, substeps=1)
    world.bodies["a"].apply_torque((1e6, 0, 0))
    with pytest.raises(SimulationError, match="state of a "):
        world.step()


@pytest.mark.parametrize("substeps", [None, 40, 128])
def test_a_slender_body_that_spins_about_an_anchor_off_its_axis_gains_no_energy(substeps):
    rod = Body(mass=0.1, shapes=[Capsule((-0.25, 0, 0), (0.25, 0, 0), 0.035)], angular_velocity=(430, 0, 0))
    partner = body(position=(0.35, 0, 0), mass=0.2, inertia=(0.0014,) * 3)
    joint = Joint("a", "b", anchor=(0.24, -0.05, -0.04), angular=BALL)
    world = world_of({"a": rod, "b": partner}, {"j": joint}, substeps=substeps)
    start = energy(run(world, 0.1))
    assert max(energy(world) for _ in frames(world, 2)) < 1.005 * start
