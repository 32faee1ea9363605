"""Definitions survive being written out, and no document causes anything but a DefinitionError."""

import json
import math
import pickle

import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rigsim.errors import DefinitionError
from rigsim.model import Angular, Body, Box, Capsule, Character, Cone, Drive, Joint, Linear, Rig, Scene, Sphere
from rigsim.model import load_scene as load

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

numbers, sizes, angles = st.floats(-3, 3), st.floats(0.01, 2), st.floats(-math.pi, math.pi)
points = st.tuples(numbers, numbers, numbers)
ranges = st.tuples(angles, angles).map(sorted)
rotations = st.fixed_dictionaries({"euler": st.tuples(angles, angles, angles)})
shapes = st.one_of(
    st.builds(Sphere, radius=sizes, center=points, friction=st.none() | sizes),
    st.tuples(points, points, sizes).map(lambda values: Capsule(*values)),
    st.builds(Box, size=st.tuples(sizes, sizes, sizes), rotation=rotations),
)
bodies = st.builds(
    Body, position=points, rotation=rotations, mass=st.none() | sizes, shapes=st.lists(shapes, min_size=1, max_size=3)
)
angulars = st.one_of(
    st.builds(Angular, swing=st.just("cone"), swing_limit=sizes | st.builds(Cone, y=ranges, z=ranges)),
    st.builds(Angular, swing=st.just(2), swing_limit=ranges, twist=st.just(1), twist_limit=ranges, friction=sizes),
)
joints = st.builds(
    Joint,
    body_a=st.just("arm_l"),
    body_b=st.just("no"),
    anchor=points,
    rotation_a=rotations,
    linear_rotation_b=st.none() | rotations,
    linear=st.builds(Linear, y=st.just("free") | ranges),
    angular=angulars,
    ragdoll_angular=st.none() | st.just(Angular()) | angulars,
    drive=st.none() | st.just(Drive()) | st.builds(Drive, stiffness=sizes),
)
rigs = st.builds(
    Rig,
    bodies=st.fixed_dictionaries({"no": bodies, "arm_l": bodies}),
    joints=st.fixed_dictionaries({"joint_l": joints}),
    mirror=st.just({"from": "_l", "to": "_r"}),
)


@st.composite
def scenes(draw):
    shared, single = draw(rigs), draw(rigs)
    characters = {
        name: Character(rig=rig, rotation=draw(rotations), velocity=draw(points))
        for name, rig in {"a": shared, "b": single, "c": shared}.items()
    }
    tie = Joint(body_a="a.arm_r", body_b="045", anchor=draw(points), twist_axis=(1, 2, 3))
    return Scene(gravity=draw(points), bodies={"045": draw(bodies)}, characters=characters, joints={"tie": tie})


@settings(seeded, max_examples=25)
@given(scenes())
def test_round_trips_keep_every_bit(write, scene):
    document = scene.to_document()
    for copy in (
        Scene.from_document(json.loads(json.dumps(document))),
        load(write(yaml.safe_dump(document, sort_keys=False))),
        pickle.loads(pickle.dumps(scene)),
        scene.replace(),
    ):
        assert copy == scene
        assert hash(copy) == hash(scene)
        assert repr(copy) == repr(scene)


def test_a_shared_rig_is_written_once_and_defaults_are_left_out():
    scene = Scene(characters={name: Character(rig="humanoid") for name in "ab"})
    document = scene.to_document()
    assert document["characters"] == {"a": {"rig": "rig_1"}, "b": {"rig": "rig_1"}}
    assert set(document) == {"format", "rigs", "characters"}
    characters = Scene.from_document(document).characters
    assert characters["a"].rig is characters["b"].rig


def slots_of(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from slots_of(node[key])


SAMPLE = """
format: scene/1
rigs:
  r:
    mirror: {from: _l, to: _r}
    bodies:
      a: {mass: 1, inertia: [1, 1, 1], rotation: {euler: [0, 0, 1deg], order: xyz}}
      b_l: {shapes: [{type: box, size: [1, 1, 1], rotation: {axis: [0, 0, 1], angle: 1rad}}]}
    joints:
      j_l: {slot: 1, body_a: b_l, body_b: a, anchor: [0, 0, 0], angular: {swing: cone, swing_limit: 1deg}}
    no_collide: [[a, b_l]]
characters: {c: {rig: r}}
bodies: {p: {motion: static}}
joints: {t: {body_a: c.a, body_b: p, linear: {x: [0, 1]}}}
no_collide: [[c.b_r, p]]
"""


def test_any_value_anywhere_is_read_or_refused_with_a_reason():
    document = yaml.safe_load(SAMPLE)
    Scene.from_document(document)
    for node, key in list(slots_of(document)):
        original = node[key]
        for junk in (None, True, -1, 1e6, 1e300, math.nan, "", "a", "world", "c.", [], [[1, 2]], {}, {1: None}):
            node[key] = junk
            try:
                scene = Scene.from_document(document)
            except DefinitionError as error:
                assert error.problems and all(problem.message.endswith((".", "?")) for problem in error.problems)
            else:
                assert Scene.from_document(scene.to_document()) == scene
        node[key] = original


@settings(seeded, max_examples=300)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 5), st.text("[]{}:,&*!|>'\"%?#-<\t\n\\ a1\u2028", max_size=4))
def test_any_typo_is_read_or_refused_with_a_place(write, start, length, typed):
    try:
        load(write(SAMPLE[:start] + typed + SAMPLE[start + length :]))
    except DefinitionError as error:
        assert error.problems and all(problem.line and problem.column for problem in error.problems)
