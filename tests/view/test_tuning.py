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
from rigsim.view.session import Workbench
from rigsim.view.slot_controls import dials_of
from rigsim.view.sources import Source

ELBOW = ("robot", "elbow")


def angle(bench):
    return readings.measures(bench.film.shots[-1], "robot.elbow")[0]


def limit(bench, degrees):
    slot = bench.film.shots[0].cast.roles["robot"].slot("elbow")
    (dial,) = [dial for dial in dials_of(slot) if dial.label == "Swing, deg"]
    bench.edit(bench.edits.overriding(bench.source.scene, ELBOW, dial.changes((dial.value[0], degrees))))


def paste(bench):
    document = yaml.safe_load(bench.edits.to_yaml())
    document["characters"]["robot"]["rig"] = "arm.yaml"
    Path("scene.yaml").write_text(yaml.safe_dump({"format": "scene/1", "frames": 90, **document}))


def test_the_yaml_gives_the_same_run_and_takes_over_on_saving(arm):
    bench = Workbench([Source.open("scene.yaml")])
    limit(bench, 17)
    bench.edit(bench.edits.cueing(Cue(frame=20, body="robot.limb", impulse=(0, 0, 2))))
    assert angle(bench) == pytest.approx(17, abs=0.1)
    assert "[-10deg, 17deg]" in bench.edits.to_yaml()
    tuned = [shot.bodies.position.tobytes() for shot in bench.film.shots]
    paste(bench)
    assert bench.reload()
    assert not bench.edits
    assert [shot.bodies.position.tobytes() for shot in bench.film.shots] == tuned


@pytest.mark.parametrize("name", ["shoulder_l", "knee_r", "lumbar"])
def test_every_dial_changes_its_own_value_only(name):
    world = rigsim.World(rigsim.load_scene("drop"))
    slot = world.characters["rider"].slots[name]
    dials = dials_of(slot.definition)
    for dial in dials:
        if dial.choices:
            values = [choice for choice in dial.choices if choice != dial.value]
        elif isinstance(dial.value, tuple):
            values = [(dial.value[0], dial.value[1] + 1)]
        else:
            values = [False if dial.value is True else dial.span[1]]
        for value in values:
            slot.clear_override()
            slot.override(**dial.changes(value))
            world.step()
            now = {other.label: other.value for other in dials_of(slot.definition)}
            assert now[dial.label] == value
            assert dial.choices or now == {other.label: other.value for other in dials} | {dial.label: value}


def test_a_bad_save_keeps_the_last_run_and_the_edits(arm):
    bench = Workbench([Source.open("scene.yaml")])
    limit(bench, 17)
    film = bench.film
    assert not bench.reload()
    arm(limit="40")
    assert not bench.reload()
    assert "arm.yaml:9:" in bench.file_error
    assert bench.film is film
    arm(limit="50deg")
    assert bench.reload()
    assert (bench.file_error, round(angle(bench))) == ("", 17)
    bench.edit(Edits())
    assert round(angle(bench)) == 50


def test_a_rig_that_is_named_before_it_exists_loads_once_it_does(arm):
    bench = Workbench([Source.open("scene.yaml")])
    Path("scene.yaml").write_text(Path("scene.yaml").read_text().replace("arm.yaml", "other.yaml"))
    assert not bench.reload()
    Path("other.yaml").write_text(Path("arm.yaml").read_text().replace("40deg", "30deg"))
    assert bench.reload()
    assert round(angle(bench)) == 30


def test_edits_that_do_not_fit_are_reported(arm):
    bench = Workbench([Source.open("scene.yaml")])
    bench.edit(Edits().cueing(Cue(frame=1, character="nobody", recover=True)))
    assert "nobody" in bench.edit_error
    assert not bench.edits
    bench.edit(Edits().cueing(Cue(frame=1, character="robot", mode="normal")))
    arm(character="android")
    assert bench.reload()
    assert "were dropped" in bench.edit_error


def record(name, frames=60, push=0):
    world = rigsim.World(rigsim.load_scene("scene.yaml"))
    with rigsim.record(world, name):
        world.step(10)
        world.bodies["robot.limb"].apply_impulse((0, 0, push))
        world.step(frames - 10)


def test_a_recording_can_be_tuned(arm):
    record("run.rigrec", 90, push=1)
    bench = Workbench([Source.open("run.rigrec")])
    start = bench.film.shot(12).bodies.position
    limit(bench, 30)
    assert angle(bench) == pytest.approx(30, abs=0.1)
    np.testing.assert_allclose(bench.film.shot(12).bodies.position, start, atol=1e-5)


def test_a_difference_in_a_body_is_marked_on_it(arm):
    for name, push in (("a.rigrec", 0), ("b.rigrec", 1)):
        record(name, push=push)
    bench = Workbench([Source.open("a.rigrec"), Source.open("b.rigrec")])
    assert bench.pair.comparison.first.frame == 11
    assert place_of(bench.film.shot(11), *bench.pair.blame) is not None


def test_a_run_that_blows_up_shows_the_frames_before():
    ball = "{velocity: [1, 0, 0], shapes: [{type: sphere, radius: 0.1}]}"
    Path("scene.yaml").write_text(f"format: scene/1\nbodies: {{ball: {ball}}}\n")
    bench = Workbench([Source.open("scene.yaml")])
    shove = Cue(frame=20, body="ball", angular_impulse=(1e9, 1e9, 1e9))
    bench.edit(Edits(cues=(shove,) * 50))
    assert bench.film.last == 20
    assert "The run ends at frame 20" in bench.notes[0]
