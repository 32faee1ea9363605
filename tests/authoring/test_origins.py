"""`slots --explain` and `check` lead to the line that set a value."""

import json
from pathlib import Path

import pytest
import yaml

import rigsim

FILES = {
    "base.yaml": """format: rig/1
mirror: {from: _l, to: _r}
bodies:
  trunk: {mass: 9, position: [0, 0, 1], shapes: [{type: sphere, radius: 0.1}]}
  arm_l: {mass: 1, position: [0, 0.3, 1], shapes: [{type: sphere, radius: 0.1}]}
joints:
  pin_l:
    body_a: arm_l
    body_b: trunk
    anchor: [0, 0.15, 1]
    angular: {swing: cone, swing_limit: 40deg}
    drive:
      stiffness: 100
      damping: 5
""",
    "hero.yaml": "format: rig/1\nextends: base.yaml\njoints:\n  pin_l: {collide: true}\nprofiles: [soft.yaml]\n",
    "soft.yaml": """format: profile/1
mirror: {from: _l, to: _r}
slots:
  pin_l:
    ragdoll_angular: {friction: 2}
    drive: {stiffness: {times: 0.5}}
bodies:
  trunk: {mass: 8}
""",
    "scene.yaml": """format: scene/1
characters:
  ann:
    rig: hero.yaml
    profiles: [{slots: {1: {drive: {max_torque: 50}}}}]
    overrides:
      0: {anchor_a: [0, -0.1, 0]}
  bob: {rig: base.yaml, position: [2, 0, 0]}
  cat: {rig: base.yaml, position: [4, 0, 0]}
""",
}


@pytest.fixture(autouse=True)
def _files(_in_an_empty_folder):
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("slot", "key", "origin"),
    [
        ("pin_l", "drive.damping", ["base.yaml", 14, ""]),
        ("pin_l", "anchor_b", ["base.yaml", 10, ""]),
        ("pin_r", "anchor_a", ["base.yaml", 10, "mirrored from pin_l"]),
        ("pin_l", "collide", ["hero.yaml", 4, ""]),
        ("pin_r", "collide", [None, None, "default"]),
        ("pin_l", "drive.stiffness", ["soft.yaml", 6, "0.5 times base.yaml:13"]),
        ("pin_l", "angular.friction", ["soft.yaml", 5, ""]),
        ("pin_r", "ragdoll_angular.friction", ["soft.yaml", 5, "mirrored from pin_l"]),
        ("pin_l", "ragdoll_angular.swing_limit", ["base.yaml", 11, ""]),
        ("pin_r", "drive.max_torque", ["scene.yaml", 5, ""]),
        ("pin_l", "anchor_a", ["scene.yaml", 7, ""]),
    ],
)
def test_each_value_has_its_file_and_line(cli, slot, key, origin):
    ann = json.loads(cli("slots", "scene.yaml", "--explain", "--json").out)["characters"]["ann"]
    assert list(ann["origins"][slot][key].values()) == origin
    assert ann["masses"]["trunk"] == {"mass": 8, "file": "soft.yaml", "line": 8, "note": ""}


@pytest.mark.parametrize("file", ["scene.yaml", "hero.yaml", "humanoid"])
def test_an_explained_listing_can_still_be_pasted(cli, file):
    text = cli("slots", file, "--explain").out
    assert yaml.safe_load(text) == yaml.safe_load(cli("slots", file).out)
    assert [line for line in text.splitlines() if not line.endswith(":") and "# " not in line] == []


def test_the_comment_names_the_line(cli):
    assert "stiffness: 50.0  # soft.yaml:6, 0.5 times base.yaml:13\n" in cli("slots", "hero.yaml", "--explain").out


def test_repeated_options_list_them_all(cli):
    listed = yaml.safe_load(cli("slots", "humanoid", "--slot", "knee_l", "--slot", 8, "--slot", 15).out)
    assert list(listed["overrides"]) == ["elbow_l", "knee_l"]
    listed = yaml.safe_load(cli("slots", "scene.yaml", "--character", "ann", "--character", "cat").out)
    assert list(listed["characters"]) == ["ann", "cat"]
    assert cli("slots", "humanoid", "--slot", "nose", "--slot", 8).status == 2


def findings(*lines, section="slots"):
    Path("p.yaml").write_text(f"format: profile/1\n{section}:\n" + "".join(f"  {x}\n" for x in lines), encoding="utf-8")
    Path("r.yaml").write_text("format: rig/1\nextends: humanoid\nprofiles: [p.yaml]\n", encoding="utf-8")
    return rigsim.check("r.yaml")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("section", "entry", "code", "suggested"),
    [
        ("slots", "knee_*: {angular: {swing_limit: [20deg, 135deg]}}", "outside-limit", "knee_l.angular.swing_limit"),
        ("slots", "knee_l: {angular: {swing_limit: [0, 90deg]}}", "asymmetry", "knee_l.angular.swing_limit"),
        ("slots", "knee_r: {anchor_b: [0, 0, -0.4]}", "anchor-gap", "knee_r.anchor_b"),
        ("slots", "wrist_*: {drive: {max_torque: {times: 0.001}}}", "weak-drive", "wrist_l.drive.max_torque"),
        ("slots", "kne_*: {enabled: false}", "unused-profile", None),
        ("bodies", "head: {mass: 100}", "mass-ratio", "head.mass"),
        ("bodies", "hand_l: {mass: 2}", "asymmetry", "hand_l.mass"),
    ],
)
def test_a_finding_blames_the_profile_and_its_suggestion_mends_it(section, entry, code, suggested):
    found = [
        finding for finding in findings(entry, section=section) if finding.code != "weak-drive" or code == "weak-drive"
    ]
    assert {(finding.code, finding.file, finding.line) for finding in found} == {(code, "p.yaml", 3)}
    assert found[0].suggested_key == ((section, *suggested.split(".")) if suggested else ())
    if suggested:
        fixes = []
        for finding in found:
            value = finding.suggested_value
            for key in reversed(finding.suggested_key):
                value = {key: value}
            fixes.append(value)
        assert rigsim.check(rigsim.Rig(extends="r.yaml", profiles=fixes)) == []


def test_a_moved_body_answers_for_the_gap_in_its_joint():
    (finding,) = findings("toe_r: {position: [0.15, -0.09, 0.03]}", section="bodies")
    assert (finding.code, finding.key, finding.suggested_key) == ("anchor-gap", "bodies.toe_r.position", ())


def test_a_mistake_in_the_base_is_blamed_there_once(cli):
    Path("base.yaml").write_text(FILES["base.yaml"].replace("40deg", "1.57deg"), encoding="utf-8")
    found = [(each.file, each.line, each.key) for each in rigsim.check("scene.yaml") if each.code == "angle-unit"]
    assert found == [("base.yaml", 11, "joints.pin_l.angular.swing_limit")]


def test_a_profile_is_checked_alone(cli):
    assert cli("check", "soft.yaml") == (0, "1 file checked: nothing found.\n", "")
    findings("a: {angular: {swing_limit: [0, 1.57deg]}}", "b: {angular: {twist_speed_limit: 0}}")
    assert [(each.code, each.line) for each in rigsim.check("p.yaml")] == [("angle-unit", 3), ("zero-speed-limit", 4)]
    findings("a: {angular: {swing_limit: [0, 90]}}")
    assert cli("check", "p.yaml").status == 2


@pytest.mark.parametrize(
    ("override", "cause"),
    [({}, "cannot set the limits of ragdoll mode alone"), ({"angular_source": "authored"}, "holds in both modes")],
)
def test_an_overrides_limp_limits_are_refused_for_the_true_reason(override, cause):
    override = override | {"ragdoll_angular": {"swing": "hinge"}}
    scene = rigsim.Scene(characters={"c": rigsim.Character("humanoid", overrides={"knee_l": override})})
    (finding,) = rigsim.check(scene)
    assert cause in finding.message and "`profiles`" in finding.message
    with pytest.warns(rigsim.RigsimWarning, match=cause):
        rigsim.World(scene)


@pytest.mark.parametrize(
    ("drive", "dropped"),
    [
        ({"stiffness": 600}, "damping of 70 and max_torque of 300"),
        ({"stiffness": 600, "damping": 0, "max_torque": 100}, None),
        ({}, None),
    ],
)
def test_a_drive_that_drops_the_rigs_gains_is_found(drive, dropped):
    scene = rigsim.Scene(characters={"c": rigsim.Character("humanoid", overrides={"knee_l": {"drive": drive}})})
    assert [dropped in finding.message for finding in rigsim.check(scene)] == [True] * bool(dropped)
