"""What `compare` finds in frames that are read rightly."""

from pathlib import Path

import numpy as np
import pytest
from exchange import fbx_files
from exchange.comparing.tables import drop_text, parsed, record, write
from exchange.exporting.test_jolt import DROP, node
from exchange.figures import Figure

import rigsim


def poses_of(profile, name="drop", frames=100):
    """Return the frames of an engine in which a bundled scene's character is tuned otherwise."""
    scene = rigsim.load_scene(name)
    characters = {key: each.replace(profiles=[profile]) for key, each in scene.characters.items()}
    rigsim.bake(record(scene.replace(characters=characters), frames), "poses.csv", poses=True)
    return "poses.csv"


@pytest.mark.filterwarnings("ignore:.*eased shut")
def test_a_gap_is_audited_and_blamed():
    x, y, z = rigsim.load_rig("humanoid").joints["elbow_r"].anchor_b
    found = rigsim.compare_frames(poses_of({"slots": {"elbow_r": {"anchor_b": [x, y, z - 0.04]}}}), "drop")
    assert found.audit.gaps_mm[0].name == found.windows.ranking[0].name == "rider.elbow_r"
    assert not found and found.audit.gaps_mm[0].amount == pytest.approx(40, abs=3)


def test_a_limit_that_the_frames_pass_is_audited_and_blamed():
    Path("poses.csv").write_text(drop_text())
    scene = rigsim.load_scene("drop")
    stiff = scene.characters["rider"].replace(
        profiles=[{"slots": {"knee_r": {"ragdoll_angular": {"swing_limit": [0, "10deg"]}}}}]
    )
    found = rigsim.compare_frames("poses.csv", scene.replace(characters={"rider": stiff}))
    assert not found and found.audit.limits_deg[0].name == found.windows.ranking[0].name == "rider.knee_r"


def test_a_narrower_limit_in_the_frames_is_blamed():
    poses = poses_of({"slots": {"knee_l": {"angular": {"swing_limit": [0, "20deg"]}}}}, "walk", 170)
    found = rigsim.compare_frames(poses, "walk")
    assert not found and found.windows.ranking[0].name == "walker.knee_l"
    assert (found.audit.stops[0].name, found.audit.stops[0].at_deg) == ("walker.knee_l", pytest.approx(20, abs=1))


def test_sinking_is_audited():
    keys, numbers = parsed(drop_text())
    numbers[:, 2] -= 0.04
    found = rigsim.compare_frames(write(keys, numbers), "drop")
    assert found.audit.sinking_mm[0].amount == pytest.approx(40, abs=4)


def test_sinking_into_a_level_is_audited():
    rigsim.bake(record("stairs", 80), "poses.csv", poses=True)
    assert max((peak.amount for peak in rigsim.compare_frames("poses.csv", "stairs").audit.sinking_mm), default=0) < 6
    keys, numbers = parsed(Path("poses.csv").read_text())
    numbers[:, 2] -= 0.03
    assert rigsim.compare_frames(write(keys, numbers), "stairs").audit.sinking_mm[0].amount > 25


def imported(kind):
    figure, path = Figure(), Path(f"hero.{kind}")
    writers = {"bvh": figure.bvh, "glb": figure.glb, "fbx": lambda path: fbx_files.character(figure).write(path)}
    writers[kind](path)
    return rigsim.import_rig(path)


@pytest.mark.parametrize(("source", "baked"), [("bvh", "bvh"), ("glb", "glb"), ("fbx", "glb"), ("bvh", "glb")])
def test_a_fall_on_a_characters_own_bones_agrees(source, baked):
    hero = rigsim.Character(imported(source), position=(0, 0, 0.5), rotation={"euler": [0.2, 0.4, 0]})
    scene = rigsim.Scene(ground=True, characters={"hero": hero})
    rigsim.bake(record(scene, 70), f"fall.{baked}")
    found = rigsim.compare_frames(f"fall.{baked}", scene)
    assert found and found.frames == 70 and all(peak.amount < 6 for peak in found.audit.gaps_mm), found


def test_a_walk_in_fbx_fits_its_rig_but_is_no_fall():
    found = rigsim.compare_frames("hero.fbx", imported("fbx"))
    assert not found and np.median([peak.amount for peak in found.audit.gaps_mm] or [0]) < 2


@pytest.mark.parametrize("joint", [None, "knee_l", "knee_r"])
def test_a_limit_that_is_changed_in_jolt_is_named(joint, cli):
    cli("export", "humanoid", "-o", "ragdoll.glb")
    assert node(DROP, "ragdoll.glb", "jolt.csv", *(["--limit", f"{joint}=0,20"] if joint else [])).returncode == 0
    status, out, _ = cli("compare", "jolt.csv", "humanoid", "--up", "y")
    assert (status, out.startswith(f"different at rig.{joint}" if joint else "close")) == (bool(joint), True), out
