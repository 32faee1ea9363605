"""`rigsim export` and `export_rig`: scenes, options, files and errors."""

import json
from pathlib import Path

import numpy as np
import pytest
from exchange.exporting.physics_glb import PhysicsGlb
from exchange.exporting.rigs import apart_in_rigsim, approx, rig_named

import rigsim

SCENE = """
format: scene/1
friction: 0.8
characters:
  other: {rig: skateboard, position: [3, 0, 0]}
  hero:
    rig: humanoid
    position: [5, 0, 0]
    mode: normal
    clip: walk
    strength: 0.5
    limbs: {hip_l: 0.5, knee_l: 0.5}
    overrides:
      knee_l:
        anchor_b: [0, 0, -0.5]
        angular_source: authored
        angular: {swing: limited_hinge, swing_limit: [0, 20deg]}
      wrist_l: {enabled: false}
      wrist_r: {body_b: head}
      lumbar: {collide: true}
joints:
  leash: {type: distance, body_a: hero.head, body_b: world}
no_collide: [[hero.hand_l, hero.head], [hero.head, other.deck]]
"""


def test_a_character_has_its_overrides_strengths_and_filters():
    Path("scene.yaml").write_text(SCENE)
    exported = rigsim.export_rig("scene.yaml", "out.glb", character="hero", mode="normal")
    rig, file = rig_named("humanoid"), PhysicsGlb("out.glb")
    links, parts = file.links(rig), file.parts(rig)
    assert "wrist_l" not in links and links["wrist_r"].ends == ("hand_r", "head")
    assert np.degrees(links["knee_l"].angular[0]) == approx([0, 20])
    assert all(link.frames[0][:3, 3] == approx(link.frames[1][:3, 3]) for link in links.values())
    assert parts["foot_l"].pose[2, 3] == approx(0.01) and parts["foot_r"].pose[2, 3] == approx(0.08)
    assert parts["head"].shapes[0][1] == 0.8 and file.apart() == apart_in_rigsim(
        rigsim.load_scene("scene.yaml"), "hero"
    )
    for joint, share in {"hip_r": 0.5, "hip_l": 0.25, "ankle_l": 0.125}.items():
        drive = rig.joints[joint].drive
        assert links[joint].drives[0][::2] == [drive.stiffness * share, drive.max_torque * share]
    named = set(exported.losses.values())
    assert {("wrist_l",), ("leash",), ("clip",), ("shin_l", "foot_l", "toe_l", "hand_r")} <= named


def test_an_override_that_changes_nothing_gets_a_warning(cli):
    Path("scene.yaml").write_text(SCENE.replace("        angular_source: authored\n", ""))
    status, _, err = cli("export", "scene.yaml", "-o", "hero.xml", "--character", "hero")
    assert status == 0 and "scene.yaml:16:9: characters.hero.overrides.knee_l.angular: is not used" in err
    assert cli("export", "scene.yaml", "-o", "other.xml", "--character", "other").err == ""


def test_profiles_are_applied_and_no_file_that_was_read_is_overwritten(cli):
    files = {
        "knees.yaml": "format: profile/1\nslots: {knee_*: {ragdoll_angular: {swing_limit: [0, 110deg]}}}",
        "head.yaml": "format: profile/1\nbodies: {head: {mass: 7}}",
        "base.yaml": "format: rig/1\nextends: humanoid",
        "rig.yaml": "format: rig/1\nextends: base.yaml\nprofiles: [knees.yaml]",
        "scene.yaml": "format: scene/1\ncharacters: {hero: {rig: rig.yaml, profiles: [head.yaml]}}",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    for name, text in files.items():
        Path(f"{name}.glb").hardlink_to(name)
        status, _, err = cli("export", "scene.yaml", "-o", f"{name}.glb")
        assert status == 2 and "is an input" in err and Path(name).read_text() == text
    rigsim.export_rig("scene.yaml", "out.glb")
    rig, file = rig_named("humanoid"), PhysicsGlb("out.glb")
    assert np.degrees(file.links(rig)["knee_r"].angular[0]) == approx([0, 110]) and file.parts(rig)["head"].mass[0] == 7


def test_a_loop_that_an_override_makes_leaves_every_body_in_the_file():
    overrides = {"sternal": {"body_a": "pelvis", "body_b": "spine_2"}}
    scene = rigsim.Scene(characters={"c": rigsim.Character("humanoid", overrides=overrides)})
    exported = rigsim.export_rig(scene, "out.xml")
    text = Path("out.xml").read_text()
    assert (text.count("<body "), text.count("<freejoint"), text.count("<connect")) == (23, 2, 1)
    assert [row["form"] for row in exported.limits.values()].count("connect") == 1


def test_the_command_prints_the_report_or_its_json(cli):
    status, out, err = cli("export", "drop", "-o", "out.glb")
    facts = json.loads(cli("export", "humanoid", "-o", "out2.glb", "--json").out)
    assert (status, err) == (0, "") and out.startswith("out.glb: 23 bodies and 22 joints in ragdoll mode, as glTF\n")
    hip = facts["limits"]["hip_l"]
    assert f"hip_l pyramid {hip['gained_deg']} deg 0.0 deg" in " ".join(out.split()) and "knee_l" not in out
    assert len(facts["limits"]) == 22 and all(
        remark in out and len(names) == 22 for remark, names in facts["losses"].items()
    )
    ball = rigsim.Rig(bodies={"ball": rigsim.Body(shapes=[rigsim.Sphere(radius=0.1)])})
    assert str(rigsim.export_rig(ball, "ball.xml")).endswith("\nNothing is lost.")


def test_the_same_export_is_quiet_and_another_keeps_the_old_file(cli):
    assert [cli("export", "skateboard", "-o", "out.xml").err for _ in range(2)] == ["", ""]
    first = Path("out.xml").read_bytes()
    assert "out.xml.old" in cli("export", "skateboard", "-o", "out.xml", "--mode", "normal").err
    assert Path("out.xml.old").read_bytes() == first != Path("out.xml").read_bytes()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("humanoid -o out.usd", "must end in .glb"),
        ("humanoid -o missing/out.glb", "no folder"),
        ("humanoid -o out.xml --shapes", "no effect on a .xml"),
        ("humanoid -o out.glb --skeleton hero.glb", "not imported"),
        ("humanoid -o out.glb --skeleton hero.glb --shapes", "Keep one"),
        ("humanoid -o out.glb --character rider", "not a scene"),
        ("skate -o out.glb", "Choose one with --character"),
        ("skate -o out.glb --character ridder", "Did you mean rider"),
        ("gears -o out.glb", "has no characters"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(cli, line, message):
    status, _, err = cli("export", *line.split())
    assert status == 2 and message in err and not list(Path().iterdir())


@pytest.mark.parametrize("keys", [{"rig": 3}, {"mode": "limp"}, {"character": 1}])
def test_bad_arguments_are_named(keys):
    with pytest.raises(rigsim.UsageError, match=f"^{next(iter(keys))}: "):
        rigsim.export_rig(**{"rig": "drop", "output": "out.glb"} | keys)
