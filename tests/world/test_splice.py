"""Loose bodies come and go without a repack, and the world is then just what a repack would have made."""

import numpy as np
import pytest
from builders import ball, block, crate, tumbling
from levels import cuboid, scenery, stairs

import rigsim
from rigsim import Body, Character, Hinge, Hull, Pulley, Scene, Sphere, Weld, World
from rigsim.kernels.collision.contact_cache import cached_rows
from rigsim.kernels.data.array_field import Use
from rigsim.kernels.data.arrays import Arrays
from rigsim.world.packing import state

BRICK = Hull(points=cuboid((-0.1, -0.05, -0.05), (0.1, 0.05, 0.05))[0])
SHOTS = (
    ball(0.06),
    crate((0.1, 0.1, 0.1)),
    Body(mass=1, shapes=[BRICK]),
    Body(mass=1, shapes=[Sphere(0.05, restitution=0.6), Sphere(0.05, center=(0.1, 0, 0))]),
    Body(mass=1, inertia=(1, 1, 1)),
)


def level(sleep):
    """Loose bodies stand before and among everything that refers to a row."""
    loose = [crate(position=(0.05 * n, -1, 0.1 + 0.2 * n)) for n in range(6)]
    others = {
        "steps": scenery(stairs(4)).replace(position=(1, 0, 0)),
        "lift": block((1, 1, 0.1), (-2, 0, 0.05), "kinematic", velocity=(0, 0, 0.1)),
        "door": Body(position=(0, 2, 1), mass=3, shapes=[BRICK]),
        "weight": ball(position=(0, 3, 1)),
        "sword": crate((0.04, 0.04, 0.5), relative_to="hero.hand_r"),
        "ghost": ball(position=(0, 0.1, 0.1)),
    }
    pairs = zip(enumerate(loose), others.items(), strict=True)
    return Scene(
        ground=True,
        sleep=sleep,
        bodies={name: body for (n, box), other in pairs for name, body in ((f"box{n}", box), other)},
        characters={
            "hero": Character("humanoid", mode="normal", reflexes=("balance", "brace")),
            "other": tumbling(1, x=1.5),
            "walker": Character("humanoid", position=(-1, 0, 0), mode="normal", clip="walk", root="follow"),
        },
        joints={
            "post": Hinge("door", "world", anchor=(0.2, 2, 1), axis=(0, 1, 0), break_force=100),
            "rope": Pulley("weight", "door", fixed_a=(0, 3, 2), fixed_b=(0, 0, 2), fixed_body_b="lift"),
            "grip": Weld("sword", "hero.hand_r"),
        },
        no_collide=[("ghost", "hero.foot_l"), ("door", "weight")],
    )


def contents(world):
    w = world._simulation.state.arrays
    loaded = ("kinds", "pair_functions", "behaviours", "path_test")  # Kernels stay loaded once they have been.
    fields = [f for f in Arrays.fields.values() if f.use is not Use.SCRATCH and f.name not in loaded]
    found = {field.name: w.held[field.name] for field in fields if len(w.held.get(field.name, ()))}
    found["cache"] = w.cache[cached_rows(w)][list(Arrays.fields["cache"].only)]
    layout = w.clusters.dtype.names[: w.clusters.dtype.names.index("first_cached")]
    found["clusters"] = w.clusters[[*layout, *Arrays.fields["clusters"].only]]
    found["options"] = w.options[[name for name in w.options.dtype.names if name not in ("groups", "threads")]]
    return {
        (name, column): (array[column] if column else array).tobytes()
        for name, array in found.items()
        for column in array.dtype.names or [""]
    }


def play(world, frames):
    random, loose = np.random.default_rng(5), [f"box{n}" for n in range(6)]
    for frame in range(frames):
        for shot in range(random.integers(3)):
            place = (random.uniform(-1, 2), -2 - 0.3 * shot, random.uniform(0.3, 1.5))
            loose.append(f"shot{frame}_{shot}")
            world.add_body(loose[-1], SHOTS[random.integers(len(SHOTS))].replace(position=place, velocity=(0, 9, 0)))
        for _ in range(random.integers(3) if len(loose) > 12 else 0):
            world.remove_body(loose.pop(random.integers(len(loose))))
        world.step()
        yield


@pytest.mark.parametrize(("sleep", "threads"), [(False, 2), (True, 1)])
def test_splicing_gives_what_repacking_does(monkeypatch, sleep, threads):
    scene, splice, outcomes = level(sleep), state.splice, []
    spliced, repacked = World(scene, threads=threads), World(scene)

    def splice_one_world(packed, leaving):
        if packed is repacked._simulation.state.packed:
            return False
        outcomes.append(splice(packed, leaving))
        return outcomes[-1]

    monkeypatch.setattr(state, "splice", splice_one_world)
    heard = {spliced: [], repacked: []}
    for world, events in heard.items():
        for kind in ("contact_begin", "contact_end", "sleep", "wake"):
            world.on(kind, events.append)
    for _ in zip(play(spliced, 100), play(repacked, 100), strict=True):
        ours, theirs = contents(spliced), contents(repacked)
        assert [key for key in ours | theirs if ours.get(key) != theirs.get(key)] == [], spliced.frame
        assert spliced.snapshot() == repacked.snapshot()
        for read in (
            lambda w: (
                w.body_names,
                w.substeps,
                w.misses,
                [joint.broken for joint in w.joints.values()],
                [tuple(contact[:2]) for contact in w.contacts],
            ),
            lambda w: [w.bodies[name].position.tolist() for name in w.body_names],
            lambda w: repr(w.cast_rays([(-3, -1, 0.3), (1.5, 0, 3)], [(1, 0, 0), (0, 0, -1)])),
        ):
            assert read(spliced) == read(repacked)
    assert repr(heard[spliced]) == repr(heard[repacked])
    assert sum(outcomes) > 0.9 * len(outcomes) > 60
    assert not any(f"box{n}" in spliced.bodies for n in range(3))


def test_a_spliced_run_replays(tmp_path):
    world = World(level(True))
    with rigsim.record(world, tmp_path / "run.rigrec"):
        list(play(world, 70))
    for first in (0, 65):
        assert (report := rigsim.replay_recording(tmp_path / "run.rigrec", first=first)), report
