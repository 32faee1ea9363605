"""Reading and writing a joint in a world and out of one, and its life from addition to disposal."""

import json

import numpy as np
import pytest
from builders import NO_GRAVITY, ball, state_of, world_of

import rigsim
from rigsim import DefinitionError, Distance, Hinge, LiveJoint, Pulley, Spring, UnknownNameError, UsageError

ROPE = Distance("bob", "world", anchor_b=(0, 0, 1), length=(0, 1))


def roped(joint=ROPE, **settings):
    world = world_of(bodies={"bob": ball()}, joints={"rope": joint}, **settings)
    return world, world.joints["rope"]


def test_a_write_waits_for_the_step_and_the_same_value_queues_nothing():
    world, rope = roped()
    rope.length, rope.collide, rope.anchor_b = (0, 1), False, np.array([0, 0, 1])
    assert world.pending == []
    rope.set_length(0, 2)
    rope.length = [0, 2]
    assert rope.length == (0, 1)
    assert [command["values"] for command in rope.pending] == [{"changes": {"length": [0, 2]}}]
    world.pending[0]["values"]["changes"].clear()
    world.step()
    assert (rope.length, rope.slack, world.pending) == ((0, 2), True, [])
    world.step(120)
    assert rope.current_length == pytest.approx(2, abs=1e-3)
    assert (rope.slack, rope.impulse) == (False, pytest.approx(-9.81 / 60, rel=1e-3))


def test_writing_back_the_old_value_undoes_a_waiting_write():
    world, rope = roped()
    rope.length = 3
    rope.length = (0, 1)
    world.step()
    assert rope.length == (0, 1)


def test_switching_off_and_on_wakes_the_body():
    world, rope = roped(sleep=True)
    world.step(60)
    rope.enabled = False
    world.step(12)
    assert rope.current_length > 1.15
    rope.enabled = True
    world.step(90)
    assert rope.current_length == pytest.approx(1, abs=1e-3)


def test_motor_and_limit_are_live():
    world, hinge = roped(Hinge("bob", "world", axis=(0, 0, 1)))
    hinge.motor = {"speed": 2}
    world.step(10)
    assert world.angular_velocities[0, 2] == pytest.approx(2, rel=1e-3)
    hinge.set(motor=None, limit=(-1, 1))
    world.step(60)
    assert world.rotations[0, 2] == pytest.approx(np.sin(0.5), abs=2e-3)


def test_collide_is_live():
    bodies = {"a": ball(), "b": ball(position=(0.1, 0, 0))}
    world = world_of(gravity=NO_GRAVITY, bodies=bodies, joints={"j": Distance("a", "b", length=(0, 1))})
    world.step(30)
    assert world.joints["j"].current_length == pytest.approx(0.1)
    world.joints["j"].collide = True
    world.step(30)
    assert world.joints["j"].current_length > 0.195


@pytest.mark.parametrize(
    ("joint", "key", "value", "words"),
    [
        (Hinge("bob", "world", axis=(0, 1, 0)), "axis", (1, 0, 0), "Remove the joint, and add it again"),
        (Spring("bob", "world", stiffness=1), "stiffness", 2, "frozen"),
        (Pulley("bob", "bob", fixed_a=(0, 0, 1), fixed_b=(1, 0, 1)), "ratio", 2, "frozen"),
        (Pulley("bob", "bob", fixed_a=(0, 0, 1), fixed_b=(1, 0, 1)), "length", (0, -1), "current_length"),
        (ROPE, "anchor", (0, 0, 0), "anchor_a and anchor_b"),
        (ROPE, "length", (2, 1), "rope.length: the minimum"),
        (ROPE, "length", 0, "use pivot"),
        (ROPE, "lenght", 1, "Did you mean length"),
        (ROPE, "broken", False, "not written"),
    ],
)
def test_bad_writes_are_refused_and_queue_nothing(joint, key, value, words):
    world, live = roped(joint)
    with pytest.raises(UsageError, match=words):
        setattr(live, key, value)
    assert world.pending == []


def test_a_life_from_outside_a_world_to_disposal():
    joint = LiveJoint(Distance("bob", "world", world_anchor_a=(1, 0, 2), anchor_b=(1, 0, 5)))
    joint.break_force = 500
    assert (joint.id, joint.break_force, joint.anchor_space, joint.pending) == (None, 500, "world", [])
    world, _ = roped(gravity=NO_GRAVITY)
    world.remove_joint("rope")
    world.bodies["bob"].set_state(position=(1, 0, 0))
    assert world.add_joint("rope", joint) is joint
    assert (joint.id, joint.anchor_space, joint.anchor_a, joint.length) == (2, "local", (0, 0, 2), (3, 3))
    joint.length = (0, 4)
    world.step()
    assert dict(world.bodies["bob"].joints) == dict(world.joints) == {"rope": joint}
    assert LiveJoint(json.loads(json.dumps(joint.to_document()))).definition == joint.definition
    with pytest.raises(UsageError, match="is in a world"):
        world.add_joint("again", joint)
    world.remove_joint(joint)
    world.step()
    assert (joint.id, joint.length, len(world.joints)) == (None, (0, 4), 0)
    joint.length = (0, 5)
    assert world.add_joint("again", joint).id == 3
    joint.on("break", print)
    joint.dispose()
    joint.dispose()
    world.step()
    assert (joint.id, joint.valid, joint.listener_count(), len(world.joints)) == (None, False, 0, 0)
    with pytest.raises(UsageError, match="disposed"):
        world.add_joint("rope", joint)


def test_a_broken_joint_stays_broken_and_cannot_be_added():
    world, rope = roped(ROPE.replace(break_force=1))
    world.step(3)
    rope.set(break_force=None, enabled=True, length=(0, 0.5))
    world.step(30)
    assert rope.current_length > 2
    world.remove_joint(rope)
    world.step()
    assert rope.broken
    with pytest.raises(UsageError, match="broken"):
        world.add_joint("rope", rope)


def test_removing_a_body_invalidates_its_joints():
    world, rope = roped()
    world.remove_body("bob")
    world.remove_joint("rope")
    with pytest.raises(UsageError, match="leaves its world"):
        rope.length = 2
    world.step()
    world.remove_joint(rope)
    assert (rope.valid, rope.id, rope.length, rope.impulse, world.pending) == (False, None, (0, 1), 0, [])
    with pytest.raises(UsageError, match="bob was removed"):
        rope.length = 2
    with pytest.raises(UnknownNameError):
        world.remove_joint("rope")


@pytest.mark.parametrize(
    ("name", "joint", "words"),
    [
        ("rope", ROPE, "already"),
        ("7", ROPE, "all digits"),
        ("j", ROPE.replace(body_a="bbo"), "Did you mean bob"),
        ("j", Hinge("bob", "world"), "j.axis: is missing"),
        ("j", {"type": "custom", "bodies": ["bob"], "law": "unheard_of"}, "unheard_of"),
        ("j", "rope", "not a joint"),
    ],
)
def test_bad_joints_are_refused_at_the_call(name, joint, words):
    world, _ = roped()
    with pytest.raises(rigsim.RigsimError, match=words):
        world.add_joint(name, joint)
    assert world.pending == []


def test_the_timeline_sets_fields_as_python_does():
    hinge = Hinge("bob", "world", anchor=(1, 0, 0), axis=(0, 1, 0), limit=(0, 0))
    cues = [
        {"frame": 3, "joint": "rope", "set": {"limit": (-0.5, 0)}},
        {"frame": 40, "joint": "rope", "set": {"limit": None}},
    ]
    cued, _ = roped(hinge, timeline=cues)
    assert rigsim.Scene.from_document(json.loads(json.dumps(cued.scene.to_document()))) == cued.scene
    called, joint = roped(hinge)
    for frames, limit in ((3, (-0.5, 0)), (37, None)):
        called.step(frames)
        joint.limit = limit
    called.step(20)
    cued.step(60)
    assert state_of(cued) == state_of(called)
    assert cued.positions[0, 2] < -0.6


@pytest.mark.parametrize(
    ("cue", "words"),
    [
        ({"joint": "rop", "set": {"length": 1}}, "Did you mean rope"),
        ({"joint": "rope", "set": {"body_a": "bob"}}, r"timeline\[0\].set.body_a: is frozen"),
        ({"joint": "rope", "set": {"length": "far"}}, "not a number"),
        ({"joint": "rope"}, "does nothing"),
        ({"body": "bob", "set": {"length": 1}}, "applies to a `joint`"),
    ],
)
def test_bad_entries_are_refused_on_loading(cue, words):
    with pytest.raises(DefinitionError, match=words):
        roped(timeline=[{"frame": 1} | cue])
