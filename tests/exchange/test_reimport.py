"""Tuning outlives an import, and a tuned rig is still an imported one."""

from pathlib import Path

import pytest
from exchange.figures import Figure

import rigsim

PROFILE = """format: profile/1
slots:
  knee_*: {ragdoll_angular: {swing_limit: [0, 110deg]}}
  "*": {drive: {stiffness: {times: 0.5}}}
bodies:
  head: {mass: 6}
"""
HAT = """bodies:
  hat: {position: [0, 0, 1.9], mass: 0.2, shapes: [{type: sphere, radius: 0.03}]}
joints:
  strap: {body_a: hat, body_b: head, anchor: [0, 0, 1.9]}
"""


@pytest.fixture(autouse=True)
def _tuned(cli, _in_an_empty_folder):
    Path("art").mkdir()
    Figure().glb(Path("art/hero.glb"))
    assert cli("import", "art/hero.glb", "-o", "art/base.yaml").status == 0
    Path("soft.yaml").write_text(PROFILE, encoding="utf-8")
    Path("hero.yaml").write_text(
        f"format: rig/1\nextends: art/base.yaml\nprofiles: [soft.yaml]\n{HAT}", encoding="utf-8"
    )


def test_tuning_outlives_a_new_import(cli):
    before = rigsim.load_rig("hero.yaml")
    assert cli("import", "art/hero.glb", "-o", "art/base.yaml", "--height", 1.5, "--mass", 50).status == 0
    rig, base = rigsim.load_rig("hero.yaml"), rigsim.load_rig("art/base.yaml")
    assert before.bodies["pelvis"] != rig.bodies["pelvis"] == base.bodies["pelvis"]
    assert (rig.bodies["head"].mass, rig.skeleton, "strap" in rig.joints) == (6, base.skeleton, True)
    assert rig.joints["knee_r"].drive.stiffness == base.joints["knee_r"].drive.stiffness / 2
    assert rig.joints["knee_r"].ragdoll_angular.swing_limit == pytest.approx((0, 1.919862))


@pytest.mark.parametrize("ending", ["glb", "bvh"])
def test_a_tuned_rig_plays_its_files_clip_and_is_baked_on_its_bones(cli, ending):
    turned = "[{slots: {knee_l: {hinge_axis: [0.2, 1, 0]}}}]"
    hero = f"{{rig: hero.yaml, profiles: {turned}, mode: normal, root: follow, clip: walk}}"
    text = f"format: scene/1\nframes: 5\nclips: {{walk: art/hero.glb}}\ncharacters: {{hero: {hero}}}"
    Path("scene.yaml").write_text(text, encoding="utf-8")
    character = rigsim.load_scene("scene.yaml").characters["hero"]
    assert (
        character.clip
        == rigsim.load_clip("art/hero.glb", character.rig)
        != rigsim.load_clip("art/hero.glb", "hero.yaml")
    )
    assert cli("run", "scene.yaml", "--record", "run.rigrec").status == 0
    assert cli("bake", "run.rigrec", "-o", f"baked.{ending}").status == 0
    assert character.rig.skeleton.bones["head"].bone.rpartition(":")[2].encode() in Path(f"baked.{ending}").read_bytes()
