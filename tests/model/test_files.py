"""Files as people type them."""

import json
import subprocess
import sys
import time

import pytest

from rigsim.documents import bounds
from rigsim.errors import DefinitionError
from rigsim.model import Scene, load_rig, load_scene

CLEAN = """\
format: scene/1
bodies:
  ball:
    position: [0, -0.5, 1]
    mass: 2
    shapes: [{type: sphere, radius: 0.1}]
joints:
  pin:
    body_a: ball
    body_b: world
    angular: {swing: cone, swing_limit: 30deg}
"""
RIG = "format: rig/1\nbodies:\n  a: {shapes: [{type: sphere, radius: 0.1}]}\n"


@pytest.mark.parametrize(
    ("typed", "value"), [("1e6", 1e6), ("1e-3", 0.001), ("-.5", -0.5), ("045", 45), ("090", 90), ("0x10", 16)]
)
def test_numbers_follow_yaml_1_2(write, typed, value):
    assert load_scene(write(CLEAN.replace("-0.5", typed))).bodies["ball"].position[1] == value


@pytest.mark.parametrize("typed", ["2:1", "true", ".nan", ".inf", "1e999", "", "null", "-1", "0", "2,5", "2 kg", "[2]"])
def test_a_bad_mass_is_refused_by_name(problems, typed):
    (problem,) = problems(CLEAN.replace("mass: 2", f"mass: {typed}"))
    assert (problem.key, problem.line) == ("bodies.ball.mass", 5)


@pytest.mark.parametrize("name", ["no", "on", "1", "045", "1e3", "true", "épaule"])
def test_names_stay_as_typed(write, name):
    scene = load_scene(write(CLEAN.replace("ball", name)))
    assert list(scene.bodies) == [name] == [scene.joints["pin"].body_a]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("cone", "Cone"),
        CLEAN.replace("cone", "1"),
        CLEAN.replace("30deg", "30 deg"),
        CLEAN.replace("30deg", "30°"),
        CLEAN.replace("-", "−"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace("joints:", "\t\njoints:"),
        f"---\n{CLEAN}---\n",
    ],
    ids=range(12),
)
def test_other_spellings_equal_the_clean_file(write, content):
    assert load_scene(write(content)) == load_scene(write(CLEAN))


def test_json_with_tabs_and_escapes(write):
    scene = load_scene(write(CLEAN.replace("ball", "ball🏀")))
    assert load_scene(write(json.dumps(scene.to_document(), indent="\t"), "scene.json")) == scene


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("    mass", "\tmass", 5, "Indent with spaces"),
        ("    mass: 2", "    mass: 2\n    mass: 3", 6, "lines 5 and 6"),
        ("mass: 2", "mass:2", 5, "no space follows the colon"),
        ("30deg", "{min:-30}", 11, "min: -30"),
        ("[0, -0.5, 1]", "[0,5, 1, 2]", 4, "0.5, not 0,5"),
        ("radius: 0.1", "radius: 1,5", 6, "0.5, not 0,5"),
        ("mass", "mas", 5, "Did you mean mass?"),
        ("body_a: ball", "body_a: bal", 9, "Did you mean ball?"),
        ("sphere", "spere", 6, "Did you mean sphere?"),
        ("1]", "1", 5, "bracket at line 4"),
        ("mass: 2", "rotation: [0, 1, 0, 1]", 5, "1.414"),
        ("mass: 2", "mass: !!python/name:os.getcwd 2", 5, "not supported"),
        ("mass: 2", "mass: *heavy", 5, "Define &heavy"),
        ("mass: 2", "mass: \x00", 5, "U+0000"),
        ("format: scene/1\n", "", 1, "format: scene/1"),
        ("scene/1", "scene/2", 1, "Write scene/1"),
        ("joints:", "---\njoints:", 7, "second document"),
        (CLEAN, "# nothing\n", 1, "empty"),
        (CLEAN, f"```yaml\n{CLEAN}```", 1, "Remove the line"),
        ("bodies:", "// props\nbodies:", 2, "start a comment with #"),
        (CLEAN, RIG, 1, "this is a rig"),
    ],
    ids=range(21),
)
def test_mistakes_get_a_place_and_a_fix(problems, old, new, line, words):
    found = problems(CLEAN.replace(old, new))
    assert any(p.line == line and p.column and p.file.endswith("scene.yaml") and words in p.message for p in found)


def test_the_form_of_a_message(problems, tmp_path):
    (problem,) = problems(CLEAN.replace("30deg", "140"))
    assert str(problem) == (
        f"{tmp_path}/scene.yaml:11:41: joints.pin.angular.swing_limit: 140 has no unit. Write 140deg or 140rad."
    )


def test_all_mistakes_come_at_once_in_file_order(problems):
    text = CLEAN.replace("-0.5", "x").replace("mass", "mas").replace("a: ball", "a: bal").replace("30deg", "30")
    assert [problem.line for problem in problems(text)] == [4, 5, 9, 11]


def test_a_rounded_quaternion_is_normalised(write):
    scene = load_scene(write(CLEAN.replace("mass: 2", "rotation: [0, 0.707, 0, 0.707]")))
    assert scene.bodies["ball"].rotation == pytest.approx((0, 0.5**0.5, 0, 0.5**0.5), abs=1e-15)


def test_overriding_one_user_of_an_anchor_leaves_the_other(write):
    text = CLEAN.replace("  ball:", "  ball: &side").replace("joints:", "  other: {<<: *side, mass: 5}\njoints:")
    bodies = load_scene(write(text)).bodies
    assert bodies["ball"].mass == 2
    assert bodies["other"] == bodies["ball"].replace(mass=5)


@pytest.mark.parametrize(
    "content",
    [
        "a: " + "[" * 200_000,
        "a0: &a0 [1]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 20)),
        "a0: &a0 [1]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 100)),
        "#" * (bounds.FILE_BYTES + 1),
    ],
    ids=["nesting", "aliases", "nested aliases", "size"],
)
def test_limits_refuse_quickly(problems, content):
    start = time.process_time()
    assert "limit" in problems(content)[0].message
    assert time.process_time() - start < 2


def test_too_many_bodies(problems):
    swarm = ", ".join(f"b{n}: {{motion: static}}" for n in range(500))
    crowd = "".join(f"  c{n}: {{rig: swarm}}\n" for n in range(bounds.SCENE_BODIES // 500 + 1))
    text = f"format: scene/1\nrigs: {{swarm: {{bodies: {{{swarm}}}}}}}\ncharacters:\n{crowd}"
    assert "limit is 1,000,000" in problems(text)[0].message


def test_paths_are_relative_to_the_file_and_a_rig_is_shared(write):
    write(RIG, "sub/rig.yaml")
    text = "format: scene/1\ncharacters: {a: {rig: rig.yaml}, b: {rig: rig.yaml}}"
    characters = load_scene(write(text, "sub/scene.yaml")).characters
    assert characters["a"].rig is characters["b"].rig


def test_an_edited_rig_is_read_again(write):
    assert load_rig(write(RIG)) != load_rig(write(RIG.replace("0.1", "0.2")))


def test_a_broken_rig_is_reported_once_in_its_own_file(write, problems):
    path = write(RIG.replace("0.1", "-1"), "rig.yaml")
    (problem,) = problems("format: scene/1\ncharacters: {a: {rig: rig.yaml}, b: {rig: rig.yaml}}")
    assert (problem.file, problem.line) == (str(path), 3)


def test_a_missing_rig_is_blamed_on_the_key(problems):
    (problem,) = problems("format: scene/1\ncharacters:\n  a: {rig: humaniod}")
    assert (problem.key, problem.line) == ("characters.a.rig", 3)
    assert "Did you mean humanoid?" in problem.message


@pytest.mark.parametrize(
    ("name", "words"),
    [("humanoid", "bundled rig"), ("dorp", "Did you mean drop"), ("a/b.yaml", "no such file"), (".", "folder")],
)
def test_what_is_not_a_scene(name, words):
    with pytest.raises(DefinitionError, match=words):
        load_scene(name)


def test_keys_can_be_located_after_loading(write):
    source = load_scene(write(CLEAN)).source
    assert source.locate(("bodies", "ball", "shapes", 0, "radius")) == (6, 37)
    assert source.locate(("bodies", "ball", "density")) == (3, 3)
    assert Scene().source is None


def test_loading_never_imports_numba():
    code = "import sys, rigsim.model as m; m.load_scene('drop'); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
