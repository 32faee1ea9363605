"""Clips from BVH and glTF files, in scenes, recordings and bakes."""

import pickle
import re
import shlex
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from exchange.baked import DATA, Bvh, Glb, recorded, validate, worst_miss
from exchange.figures import Figure
from exchange.test_importing import dropped
from scipy.spatial.transform import Rotation

import rigsim

REAL = sorted(path for path in DATA.rglob("*") if path.suffix in (".bvh", ".glb", ".gltf"))


def walker(rig="humanoid", **keys):
    return rigsim.Character(rig, mode="normal", root="follow", **keys)


def world_of(character, **keys):
    return rigsim.World(rigsim.Scene(ground=True, characters={"c": character}, **keys))


def falling(rig, clip, frame):
    shove = [
        rigsim.Cue(frame=frame, character="c", mode="ragdoll"),
        rigsim.Cue(frame=frame, body="c.chest", impulse=(30, 50, 0)),
    ]
    return rigsim.Scene(ground=True, characters={"c": walker(rig, clip=clip)}, timeline=shove)


def joint_errors(world):
    """Return the degrees between each joint and its target."""
    turns = dict(zip(world.body_names, Rotation.from_quat(world.rotations), strict=True))
    joints = world.scene.characters["c"].rig.joints.values()
    a = Rotation.concatenate([turns[f"c.{j.body_a}"] * Rotation.from_quat(j.rotation_a) for j in joints])
    b = Rotation.concatenate([turns[f"c.{j.body_b}"] * Rotation.from_quat(j.rotation_b) for j in joints])
    return np.degrees(((b * Rotation.from_quat(np.array(world.characters["c"].targets))).inv() * a).magnitude())


def test_a_leading_t_pose_does_not_launch_the_character():
    with_pose, without = (
        world_of(walker(clip=Figure("cmu", rate=120, lead_in=flag).bvh(Path(f"{flag}.bvh")))) for flag in (True, False)
    )
    assert with_pose.positions == pytest.approx(without.positions, abs=0.005)
    assert abs(with_pose.velocities - without.velocities).max() < 0.3


def test_a_clip_stands_hulls_on_the_floor_as_it_does_boxes():
    humanoid, turn = rigsim.load_rig("humanoid"), Rotation.from_euler("xy", (30, 40), degrees=True)
    corners = turn.apply(np.array(list(product((-0.5, 0.5), repeat=3))) * (0.5, 0.1, 0.3))
    heights = []
    for shape in (rigsim.Box(size=(0.5, 0.1, 0.3), rotation=turn.as_quat()), rigsim.Hull(points=corners)):
        feet = {name: humanoid.bodies[name].replace(shapes=[shape]) for name in ("foot_l", "foot_r")}
        rig = humanoid.replace(bodies=dict(humanoid.bodies) | feet)
        heights.append([key.offset[2] for key in rigsim.load_clip(Figure("cmu").bvh(Path("walk.bvh")), rig).keys])
    assert heights[1] == pytest.approx(heights[0])


def test_a_clip_is_fitted_to_whoever_plays_it():
    small = rigsim.import_rig(Figure("biovision").bvh(Path("walk.bvh")), height=0.9)
    clip, own = rigsim.load_clip("walk.bvh"), rigsim.load_clip("walk.bvh", small)
    assert own.keys[-1].offset[0] == pytest.approx(clip.keys[-1].offset[0] / 2, rel=0.05)
    scene = rigsim.Scene(
        clips={"go": "walk.bvh"},
        characters={"a": walker(small, clip=clip), "b": {"rig": "humanoid", "clip": "go"}},
        timeline=[{"frame": 5, "character": "a", "clip": "go"}],
    )
    assert [scene.characters["a"].clip, scene.timeline[0].clip, scene.characters["b"].clip] == [own, own, clip]
    assert pickle.loads(pickle.dumps(scene)) == scene == rigsim.Scene.from_document(scene.to_document())


@pytest.mark.parametrize("name", ["walk", "walk.bvh"])
def test_start_end_and_speed(name):
    Figure(rate=50).bvh(Path("walk.bvh"))
    whole, part = (world_of(walker(clip=name, clip_start=0.2, clip_speed=0.5, clip_end=end)) for end in (None, 0.75))
    for world in (whole, part):
        world.step(65)
    assert part.characters["c"].clip_time == pytest.approx(0.2 + 65 / 120)
    assert part.positions == pytest.approx(whole.positions, abs=1e-3)
    whole.step()
    part.step(120)
    assert part.characters["c"].clip_time == pytest.approx(0.75)
    assert part.positions[0] == pytest.approx(whole.positions[0], abs=1e-3)
    for keys, words in (({"end": 9}, "past the end"), ({"start": 0.5, "end": 0.4}, "before clip_start")):
        with pytest.raises(rigsim.DefinitionError, match=f"clip_end: is {words}"):
            part.characters["c"].play(name, **keys)


def test_a_cycle_loops_and_other_motion_holds():
    assert [rigsim.load_clip(Figure(seconds=s).bvh(Path("walk.bvh"))).loop for s in (1, 1.5)] == [True, False]


def test_recordings_and_snapshots_need_no_source(cli):
    Figure().glb(Path("hero.glb"), clips=("Walk", "Run"))
    Figure("daz").bvh(Path("walk.bvh"))
    cue = rigsim.Cue(frame=10, character="c", clip="hero.glb#Run", clip_end=1)
    world = world_of(walker(rigsim.import_rig("hero.glb"), clip="hero.glb#0"), timeline=[cue])
    with rigsim.record(world, "run.rigrec"):
        world.step(20)
        world.characters["c"].play("walk.bvh", start=0.3, end=1.2, speed=2)
        world.step(20)
    saved, copied = world.snapshot(), pickle.dumps(world)
    Path("hero.glb").unlink()
    Path("walk.bvh").unlink()
    assert cli("replay", "run.rigrec").status == 0
    others = [rigsim.World(rigsim.Recording("run.rigrec").scene), pickle.loads(copied)]
    others[0].restore(saved)
    for each in (world, *others):
        each.step(20)
    assert all((other.positions == world.positions).all() for other in others)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (
            "rig: humanoid, clip: hero.glb",
            "scene.yaml:3:28: characters.c.clip: hero.glb: it has several clips: Walk, Run",
        ),
        ("rig: humanoid, clip: hero.glb#Rum", "no clip named Rum. Did you mean Run"),
        ("rig: humanoid, clip: still.glb", "it has no motion"),
        ("rig: hero.glb", "Make a rig from it with `rigsim import`"),
    ],
)
def test_a_wrong_reference_is_explained(cli, keys, words):
    Figure("stick").glb(Path("hero.glb"), clips=("Walk", "Run"))
    Figure("stick").glb(Path("still.glb"), animated=False)
    Path("scene.yaml").write_text(f"format: scene/1\ncharacters:\n  c: {{{keys}}}\n")
    outcome = cli("run", "scene.yaml")
    assert outcome.status == 2
    assert words in outcome.err


def test_the_walk_through(cli):
    Figure("cmu", lead_in=True).bvh(Path("walk.bvh"))
    page = (Path(__file__).parents[2] / "docs" / "importing.md").read_text(encoding="utf-8").partition("## Options")[0]
    Path("fall.yaml").write_text(re.search(r"(# fall.yaml.*?)```", page, re.DOTALL)[1])
    for command in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        assert cli(*shlex.split(command)[1:]).status == 0
    heights = Bvh("fall.bvh").world["Head"][:, 1, 3]
    assert heights[0] > 150 > 40 > heights[-1]


def test_a_skin_is_baked_with_its_loose_bones():
    rig = rigsim.import_rig(Figure("rigify_deform", "z", 0.01, "A").glb(Path("hero.glb")))
    gaps = recorded(falling(rig, "hero.glb", 20), "fall.rigrec", 100)
    rigsim.bake("fall.rigrec", "fall.glb")
    placed = Glb("fall.glb").world
    assert worst_miss("fall.rigrec", gaps, placed) < 0.002
    apart = np.linalg.norm((placed["DEF-breast.L"] - placed["DEF-spine.003"])[:, :3, 3], axis=1)
    assert apart == pytest.approx(np.hypot(0.1, 0.08), abs=float(np.max([*gaps.values()])) + 1e-4)
    validate("fall.glb")


@pytest.mark.filterwarnings("ignore:.*is a guess")
@pytest.mark.parametrize("path", REAL, ids=[path.name for path in REAL])
def test_real_files_import_check_and_settle(path):
    rig = rigsim.import_rig(path)
    assert rigsim.check(rig) == []
    assert ("knee_l" in rig.joints) == (path.stem != "Fox")
    world = dropped(rig)
    assert abs(world.velocities).max() < 0.02
    assert 0 < world.positions[:, 2].min() < world.positions[:, 2].max() < 0.6
    if path.suffix == ".bvh":  # With every name hidden, the same bones are chosen.
        mark = re.compile(r"((?:ROOT|JOINT)\s+)(\S+)")
        Path("nameless.bvh").write_text(mark.sub(lambda m: f"{m[1]}j{m[2].encode().hex()[::-1]}", path.read_text()))
        assert rigsim.import_rig("nameless.bvh").bodies == rig.bodies
    else:
        recorded(rigsim.Scene(characters={"c": walker(rig, clip=f"{path}#0")}), "run.rigrec", 10)
        validate(rigsim.bake("run.rigrec", "run.glb").file)


@pytest.mark.skipif(not DATA.is_dir(), reason="the real files are not here")
def test_the_cmu_walker_walks_falls_and_is_baked():
    shutil.copyfile(DATA / "bvh" / "cmu_12_01_walk.bvh", "walk.bvh")
    scene = falling(rigsim.import_rig("walk.bvh"), "walk.bvh", 240)
    world, errors = rigsim.World(scene), []
    for _ in range(60):
        world.step(4)
        errors.append(joint_errors(world))
    assert np.mean(errors) < 3
    gaps = recorded(scene, "fall.rigrec", 400)
    for name in ("fall.bvh", "fall.glb"):
        rigsim.bake("fall.rigrec", name)
    source, baked = Bvh("walk.bvh"), Bvh("fall.bvh")
    assert baked.joints == source.joints
    assert worst_miss("fall.rigrec", gaps, baked.world) < 0.002
    assert baked.world["Head"][-1, 1, 3] < baked.world["Head"][0, 1, 3] / 4
    for upper, lower in (("LeftUpLeg", "LeftLeg"), ("RightLeg", "RightFoot"), ("LeftForeArm", "LeftHand")):
        ours, theirs = ((each.world[lower] - each.world[upper])[:, :3, 3] for each in (baked, source))
        ours, theirs = ours[1:240], theirs[2:480:2]
        cosines = (ours * theirs).sum(axis=1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
        assert np.degrees(np.arccos(cosines.clip(-1, 1))).mean() < 3
    validate("fall.glb")
