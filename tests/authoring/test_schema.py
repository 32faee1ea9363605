"""The JSON Schema takes what the manual and the bundled files write, and refuses the usual slips."""

import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

import rigsim
from rigsim.authoring.schema import json_schema
from rigsim.cli import main
from rigsim.model import files

KINDS = ("rig", "scene", "clip", "profile")
VALIDATORS = {kind: Draft7Validator(json_schema(kind)) for kind in (*KINDS, None)}
TEXTS = {f"{kind} {name}": path.read_text("utf-8") for kind in KINDS for name, path in files.bundled(kind).items()} | {
    f"{page.name} {number}": text
    for page in sorted((Path(__file__).parents[2] / "docs").glob("*.md"))
    for number, text in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    if re.search("^format: (rig|scene|clip|profile)/", text, re.MULTILINE)
}


class Editor(yaml.SafeLoader):
    """Reads 1e6 as a number, as YAML 1.2 does."""


Editor.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^-?[0-9.]+e[-+]?[0-9]+$"), "-0123456789.")


def as_json(text):
    return json.loads(json.dumps(yaml.load(text, Editor)))


@pytest.mark.parametrize("kind", [*KINDS, None])
def test_the_command_prints_a_valid_schema(kind, capsys):
    with pytest.raises(SystemExit):
        main(["schema", *filter(None, [kind])])
    schema = json.loads(capsys.readouterr().out)
    Draft7Validator.check_schema(schema)
    assert schema == json_schema(kind)


@pytest.mark.parametrize("name", TEXTS)
def test_bundled_files_and_examples_are_accepted(name):
    document = as_json(TEXTS[name])
    own = document["format"].partition("/")[0]
    VALIDATORS[None].validate(document)
    assert [kind for kind in KINDS if VALIDATORS[kind].is_valid(document)] == [own]


def test_what_rigsim_writes_is_accepted():
    VALIDATORS["scene"].validate(rigsim.load_scene("knee").to_document())


def test_packed_tables_are_accepted():
    field = rigsim.HeightField(size=(9, 9), heights=[[0.5] * 60] * 60)
    document = rigsim.Scene(bodies={"land": rigsim.Body(motion="static", shapes=[field])}).to_document()
    assert document["bodies"]["land"]["shapes"][0]["heights"].startswith("packed:")
    VALIDATORS["scene"].validate(document)


def test_every_key_has_a_description_and_its_unit():
    definitions = json_schema()["definitions"]
    assert all(key["description"] for model in definitions.values() for key in model.get("properties", {}).values())
    mass = definitions["Body"]["properties"]["mass"]
    assert (mass["unit"], mass["minimum"], mass["maximum"]) == ("kg", 1e-6, 1e9)
    assert mass["description"].endswith("In kg.")


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        ("profile/1\nslots: {7: {drive: {max_torque: none}, angular: {swing_limit: {y: {times: 2}}}}}", True),
        ("profile/1\nbodies: {a: {shapes: {0: {radius: {times: 2}}}, inertia: {times: 2}}}", True),
        ("profile/1\nslots: {a: {drive: {times: 2}}}", False),
        ("profile/1\nslots: {a: {angular: {swing_limit: [0, 90]}}}", False),
        ("profile/1\nslots: {a: {body_a: b}}", False),
        ("profile/1\nbodies: {a: {mas: 1}}", False),
        ("rig/1\nextends: humanoid\nprofiles: a.yaml\njoints: {a: {drive: {damping: {times: 2}}}}", True),
        ("rig/1\nbodies: {a: {}}\njoints: {a: {drive: {damping: 2}}}", False),
        ("rig/1\nprofiles: [a.yaml]", False),
    ],
)
def test_changes_are_known(text, is_valid):
    assert VALIDATORS[None].is_valid(as_json(f"format: {text}")) == is_valid


def shape(keys):
    return f"bodies: {{a: {{motion: static, shapes: [{{{keys}}}]}}}}"


def joint(keys):
    return f"joints: {{j: {{body_a: a, body_b: world, {keys}}}}}"


@pytest.mark.parametrize(
    "text",
    [
        joint("angular: {swing: 2, swing_limit: [0, 90°], swing_speed_limit: 90deg/s}, linear_rotation_b: angular"),
        joint("type: hinge, axis: [0, -1, 0], limit: free, motor: none"),
        joint("type: pulley, length: [-1, current]"),
        joint("type: distance, length: 2"),
        shape("type: mesh, file: 'level.glb#Stairs', scale: 0.01, up: y"),
        shape("type: mesh, vertices: [[0, 0, 0], [1, 0, 0], [0, 1.5, 0]], triangles: [[0, 1, 2]], scale: [1, -1, 2]"),
        shape("type: heightfield, heights: [[0, 0.5], [1, 0]], size: [4, 4]"),
        shape("type: heightfield, file: land.png, size: [40, 40], height: 3"),
        shape("type: hull, points: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], friction: 0.2"),
        "joints: {j: {type: custom, bodies: [a], expression: a.x, limit: ['-.inf', 1], parameters: {p: [-1, 0, 1]}}}",
        "timeline: [{frame: 0, character: c, clear_override: 7}]",
        "timeline: [{frame: 0, joint: j, set: {limit: [0, 90deg], motor: {speed: 2}, max_force: null}}]",
    ],
)
def test_other_spellings_are_accepted(text):
    VALIDATORS[None].validate(as_json(f"format: scene/1\n{text}"))


@pytest.mark.parametrize(
    "text",
    [
        "gruond: true",
        "frames: 2.5",
        "gravity: [0, -9.81]",
        "bodies: [{mass: 1}]",
        "bodies: {a: {mass: -1}}",
        "bodies: {a: {mass: 5kg}}",
        "bodies: {a: {rotation: [0, 0, 90deg]}}",
        "bodies: {a: {shapes: {type: sphere, radius: 1}}}",
        "bodies: {a: {shapes: [{type: capsule, radius: 1}]}}",
        "bodies: {a: {shapes: [{radius: 1}]}}",
        "characters: {c: {mode: normal}}",
        "characters: {c: {rig: humanoid, mode: limp}}",
        "characters: {c: {rig: humanoid, pose: {joints: {knee_l: 30}}}}",
        "characters: {c: {rig: humanoid, overrides: {knee_l: {anchor: [0, 0, 0]}}}}",
        "timeline: [{character: c, recover: true}]",
        "timeline: [{frame: 0, joint: j, set: {body_a: b}}]",
        joint("angular: {swing: limited_hinge, swing_limit: [0, 140]}"),
        joint("angular: {swing: ball}"),
        joint("type: pivot, max_torque: 5"),
        joint("type: spring"),
        shape("type: mesh, file: level.obj, up: x"),
        shape("type: mesh, vertices: level.obj"),
        shape("type: mesh, vertices: [[0, 0, 0]], triangles: [[0, 1, 2.5]]"),
        shape("type: hull, points: [[0, 0], [1, 0]]"),
        shape("type: heightfield, file: land.png, height: 3"),
        shape("type: heightfield, file: land.png, size: [4, 4, 1]"),
    ],
)
def test_slips_are_refused(text):
    assert not VALIDATORS[None].is_valid(as_json(f"format: scene/1\n{text}"))
