"""Sliders, the YAML that comes of them, and reloading."""

from pathlib import Path

import numpy as np
import pytest
import yaml

import rigsim
from rigsim.model import Cue
from rigsim.view import readings
from rigsim.view.drawing import place_of
from rigsim.view.edits import Edits
from rigsim.view.session import Session
from rigsim.view.slot_controls import controls_of
from rigsim.view.sources import Source

ELBOW = ("robot", "elbow")


def angle(session):
    return readings.measures(session.history.frames[-1], "robot.elbow")[0]


def limit(session, degrees):
    slot = session.history.frames[0].contents.characters["robot"].slot("elbow")
    (control,) = [control for control in controls_of(slot) if control.label == "Swing, deg"]
    session.edit(session.edits.overriding(session.source.scene, ELBOW, control.changes((control.value[0], degrees))))


def paste(session):
    document = yaml.safe_load(session.edits.to_yaml())
    document["characters"]["robot"]["rig"] = "arm.yaml"
    Path("scene.yaml").write_text(yaml.safe_dump({"format": "scene/1", "frames": 90, **document}))


def test_the_yaml_gives_the_same_run_and_takes_over_on_saving(arm):
    session = Session([Source.open("scene.yaml")])
    limit(session, 17)
    session.edit(session.edits.cueing(Cue(frame=20, body="robot.limb", impulse=(0, 0, 2))))
    assert angle(session) == pytest.approx(17, abs=0.1)
    assert "[-10deg, 17deg]" in session.edits.to_yaml()
    tuned = [state.bodies.position.tobytes() for state in session.history.frames]
    paste(session)
    assert session.reload()
    assert not session.edits
    assert [state.bodies.position.tobytes() for state in session.history.frames] == tuned


@pytest.mark.parametrize("name", ["shoulder_l", "knee_r", "lumbar"])
def test_every_dial_changes_its_own_value_only(name):
    world = rigsim.World(rigsim.load_scene("drop"))
    slot = world.characters["rider"].slots[name]
    controls = controls_of(slot.definition)
    for control in controls:
        if control.choices:
            values = [choice for choice in control.choices if choice != control.value]
        elif isinstance(control.value, tuple):
            values = [(control.value[0], control.value[1] + 1)]
        else:
            values = [False if control.value is True else control.span[1]]
        for value in values:
            slot.clear_override()
            slot.override(**control.changes(value))
            world.step()
            now = {other.label: other.value for other in controls_of(slot.definition)}
            assert now[control.label] == value
            assert control.choices or now == {other.label: other.value for other in controls} | {control.label: value}


def test_a_bad_save_keeps_the_last_run_and_the_edits(arm):
    session = Session([Source.open("scene.yaml")])
    limit(session, 17)
    history = session.history
    assert not session.reload()
    arm(limit="40")
    assert not session.reload()
    assert "arm.yaml:9:" in session.file_error
    assert session.history is history
    arm(limit="50deg")
    assert session.reload()
    assert (session.file_error, round(angle(session))) == ("", 17)
    session.edit(Edits())
    assert round(angle(session)) == 50


def test_a_rig_that_is_named_before_it_exists_loads_once_it_does(arm):
    session = Session([Source.open("scene.yaml")])
    Path("scene.yaml").write_text(Path("scene.yaml").read_text().replace("arm.yaml", "other.yaml"))
    assert not session.reload()
    Path("other.yaml").write_text(Path("arm.yaml").read_text().replace("40deg", "30deg"))
    assert session.reload()
    assert round(angle(session)) == 30


def test_edits_that_do_not_fit_are_reported(arm):
    session = Session([Source.open("scene.yaml")])
    session.edit(Edits().cueing(Cue(frame=1, character="nobody", recover=True)))
    assert "nobody" in session.edit_error
    assert not session.edits
    session.edit(Edits().cueing(Cue(frame=1, character="robot", mode="normal")))
    arm(character="android")
    assert session.reload()
    assert "were dropped" in session.edit_error


def record(name, frames=60, push=0):
    world = rigsim.World(rigsim.load_scene("scene.yaml"))
    with rigsim.record(world, name):
        world.step(10)
        world.bodies["robot.limb"].apply_impulse((0, 0, push))
        world.step(frames - 10)


def test_a_recording_can_be_tuned(arm):
    record("run.rigrec", 90, push=1)
    session = Session([Source.open("run.rigrec")])
    start = session.history.at(12).bodies.position
    limit(session, 30)
    assert angle(session) == pytest.approx(30, abs=0.1)
    np.testing.assert_allclose(session.history.at(12).bodies.position, start, atol=1e-5)


def test_a_difference_in_a_body_is_marked_on_it(arm):
    for name, push in (("a.rigrec", 0), ("b.rigrec", 1)):
        record(name, push=push)
    session = Session([Source.open("a.rigrec"), Source.open("b.rigrec")])
    assert session.pair.blame.frame == 11
    assert place_of(session.history.at(11), *session.pair.blame[:2]) is not None


def test_a_run_that_blows_up_shows_the_frames_before():
    ball = "{velocity: [1, 0, 0], shapes: [{type: sphere, radius: 0.1}]}"
    Path("scene.yaml").write_text(f"format: scene/1\nbodies: {{ball: {ball}}}\n")
    session = Session([Source.open("scene.yaml")])
    shove = Cue(frame=20, body="ball", angular_impulse=(1e9, 1e9, 1e9))
    session.edit(Edits(cues=(shove,) * 50))
    assert session.history.last == 20
    assert "The run ends at frame 20" in session.notes[0]
