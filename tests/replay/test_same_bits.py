"""The same bits whatever the threads, the neighbours, the processor, the C library or the compiler."""

import os
import subprocess
import sys

import numpy as np
import pytest
from builders import ball, block, crate, rod, tumbling
from levels import mesh, stairs
from replay import eventful

import rigsim
from rigsim import Character, Scene
from rigsim.kernels.collision.broad_phase import ID_BITS, ID_MASK
from rigsim.kernels.collision.contact_cache import cached_rows
from rigsim.kernels.dynamics import constraint


@pytest.mark.parametrize("sleep", [False, True])
def test_threads(make, sleep):
    pile = {f"pile{n}": tumbling(n, 0.1 * n) for n in range(4)}
    pile = {name: c.replace(position=np.add(c.position, (0, 0, 1.9 * n))) for n, (name, c) in enumerate(pile.items())}
    apart = {f"apart{n}": tumbling(n, 5 + 4 * n) for n in range(14)}
    props = {f"crate{n}": crate(position=(0.1 * n, 0, 0.1 + 0.21 * n)) for n in range(2)}
    belt = block((1, 1, 0.1), (4, 0, 0.05), "kinematic", velocity=(1, 0, 0))
    scene = Scene(ground=True, sleep=sleep, characters=pile | apart, bodies=props | {"belt": belt})
    path, world = make(scene, 150, "hashes"), rigsim.World(scene, threads=2)
    world.step(100)
    assert world._simulation.state.arrays.options[0].groups >= 2
    pairs = {tuple(end.partition(".")[0] for end in contact[:2]) for contact in world.contacts}
    assert any(a != b and a in pile and b in pile for a, b in pairs)
    for threads in (2, 3):
        found = rigsim.replay_recording(path, threads=threads)
        assert found.verdict == "identical", str(found)


@pytest.mark.parametrize("sleep", [False, True])
def test_alone_and_in_a_crowd_that_it_never_touches(tmp_path, sleep):
    """A walker passes close by, and balls skim it, both while it falls and once it lies still."""
    hero, frames = Character("humanoid", position=(0, 0, 0.3), rotation={"axis": (0, 1, 0), "angle": 1.4}), 420
    alone = rigsim.World(Scene(ground=True, sleep=sleep, characters={"hero": hero}))
    with rigsim.record(alone, tmp_path / "alone"):
        alone.step(frames)
    lone = rigsim.Recording(tmp_path / "alone").read()
    side = lone.positions[..., 1].max() + 0.25
    walker = Character("humanoid", mode="normal", clip="walk", root="follow", position=(-4, side + 0.2, 0))
    crowd = {"before": tumbling(1, -3, -4), "hero": hero, "walker": walker, "after": tumbling(2, 3, -4)}
    balls = {
        "early": ball(0.05, position=(0.9, -2, 0.9), velocity=(0, 12, 0)),
        "late": ball(0.05, position=(0.9, -3, 0.05)),
    }
    world, met = rigsim.World(Scene(ground=True, sleep=sleep, characters=crowd, bodies=balls), threads=2), set()
    w, cluster = world._simulation.state.arrays, world._simulation.state.packed.characters["hero"].cluster
    with rigsim.record(world, tmp_path / "crowd"):
        for frame in range(frames):
            if frame == 380:
                world.bodies["late"].apply_impulse((0, 15, 3))
            world.step()
            assert not any(("hero" in a) != ("hero" in b) and "world" not in (a, b) for a, b, _ in world.contacts)
            if (w.clusters["first_pair"] < w.clusters["last_pair"]).any():
                pairs = w.pairs[: w.clusters["last_pair"].max()]
                if cluster in (*(pairs >> ID_BITS), *(pairs & ID_MASK)):
                    met.add(world.bodies["hero.head"].asleep)
    assert met == {False, sleep}, "it should be solved together with others, awake and asleep"
    among = rigsim.Recording(tmp_path / "crowd").read()
    bodies = [among.body_names.index(name) for name in lone.body_names]
    joints = [among.joint_names.index(name) for name in lone.joint_names]
    for table in ("workspaces", "positions", "rotations", "velocities", "angular_velocities"):
        theirs = getattr(among, table)[:, joints if table == "workspaces" else bodies]
        unlike = (getattr(lone, table).view(np.uint32) != theirs.view(np.uint32)).any(axis=(1, 2))
        assert not unlike.any(), f"{table} from frame {unlike.argmax()}"


def replay_elsewhere(path, **environment):
    command = [sys.executable, "-m", "rigsim", "replay", str(path)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout[:10]) == (0, "identical:"), done.stdout + done.stderr


@pytest.fixture(scope="module")
def eventful_run(tmp_path_factory):
    world, path = rigsim.World(eventful.scene()), tmp_path_factory.mktemp("bits") / "run.rigrec"
    with rigsim.record(world, path):
        eventful.run(world, 200)
    return path


@pytest.mark.parametrize(
    "environment",
    [
        {"NUMBA_CPU_NAME": "generic", "PYTHONHASHSEED": "1"},
        {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2,-AVX512F", "PYTHONHASHSEED": "2"},
    ],
    ids=["generic processor", "glibc without FMA"],
)
def test_another_process(eventful_run, environment):
    replay_elsewhere(eventful_run, **environment)


def test_uncompiled(tmp_path):
    bodies = {
        "table": block((1, 1, 0.2), (3, 0, 0.1)),
        "crate": crate(position=(3.2, 0.2, 0.3), velocity=(0.3, 0, -1)),
        "loose": crate(position=(5, 0, 0.1), angular_velocity=(1, 2, 3)),
        "rod": rod(position=(2.6, -0.2, 0.25), velocity=(0, 0, -1)),
        "across": rod(position=(2.65, -0.2, 0.35), rotation={"axis": (0, 0, 1), "angle": 1}, velocity=(0, 0, -2)),
        "slider": ball(position=(7, 0, 1), velocity=(3, 1, 0)),
    }
    rail = rigsim.Joint(body_a="slider", body_b="world", anchor=(7, 0, 1), linear={"x": (0, 0.05)})
    walker = Character("humanoid", mode="normal", clip="walk", root="follow")
    scene = Scene(
        ground=True, restitution=0.2, substeps=4, bodies=bodies, joints={"rail": rail}, characters={"walker": walker}
    )
    world, kinds = rigsim.World(scene), set()
    with rigsim.record(world, tmp_path / "run.rigrec"):
        for _ in range(4):
            world.step()
            w = world._simulation.state.arrays
            kinds |= set(w.cache["kind"][cached_rows(w)].tolist())
    assert kinds == set(range(constraint.FLOOR, constraint.BOX_FACE + 1))
    replay_elsewhere(tmp_path / "run.rigrec", NUMBA_DISABLE_JIT="1")


def test_meshes_and_hulls_uncompiled(tmp_path):
    def rock(**keys):
        return rigsim.Body(shapes=[rigsim.Hull(points=np.random.default_rng(0).uniform(-0.1, 0.1, (9, 3)))], **keys)

    bodies = {"ground_rock": rock(position=(-3, 0, 0.11), velocity=(0, 0, -2))}
    for y, motion in ((0, "static"), (5, "kinematic")):
        bodies |= {
            f"steps{y}": rigsim.Body(motion=motion, shapes=[mesh(stairs(4))], position=(0, y, 0)),
            f"ball{y}": ball(position=(-0.05, y - 0.7, 0.26), velocity=(0, 0, -1)),
            f"rod{y}": rod(position=(1, y - 0.3, 0.73), velocity=(0, 0, -1)),
            f"crate{y}": crate(position=(1, y + 0.3, 0.79), velocity=(0, 0, -4), angular_velocity=(1, 2, 0)),
            f"rock{y}": rock(position=(1, y + 0.3, 0.98), velocity=(0, 0, -5)),
        }
    hero = Character("humanoid", position=(0.1, 0.6, 0.18), velocity=(0, 0, -1))
    world, kinds = rigsim.World(Scene(ground=True, substeps=3, bodies=bodies, characters={"hero": hero})), set()
    with rigsim.record(world, tmp_path / "run.rigrec"):
        for _ in range(3):
            world.step()
            w = world._simulation.state.arrays
            kinds |= set(w.cache["kind"][cached_rows(w)].tolist())
    assert kinds >= set(range(constraint.MESH_FACE, constraint.MESH_POINT + constraint.FIXED + 1))
    replay_elsewhere(tmp_path / "run.rigrec", NUMBA_DISABLE_JIT="1")
