"""Sliders, the YAML that comes of them, and reloading."""

import html
from pathlib import Path

import numpy as np
import pytest
import yaml

import rigsim
from rigsim.model import Cue
from rigsim.model.characters.overrides import effective_slot
from rigsim.view import readings
from rigsim.view.drawing import place_of
from rigsim.view.edits import Edits
from rigsim.view.session import Session
from rigsim.view.slot_controls import controls_of
from rigsim.view.snippets import snippets_of
from rigsim.view.sources import Source
from rigsim.view.trunk import trunk_of

ELBOW = ("robot", "elbow")


def angle(session):
    return readings.measures(session.history.frames[-1], "robot.elbow")[0]


def controls_in(session, slot, frame=0):
    view = session.history.at(frame).contents.characters[slot[0]]
    return view.mode, {control.label: control for control in controls_of(view.slot(slot[1]))}


def tune(session, slot, label, value, frame=0):
    mode, controls = controls_in(session, slot, frame)
    session.edit(session.edits.changing(session.source.scene, slot, mode, controls[label].changes(value)))
    assert not session.edit_error


def limit(session, degrees):
    tune(session, ELBOW, "Swing, deg", (-10, degrees))


def texts(session):
    return [snippet.text for snippet in snippets_of(session.source, session.edits)]


def bits(session):
    return [state.bodies.position.tobytes() for state in session.history.frames]


def paste(session):
    document = yaml.safe_load(texts(session)[0])
    document["characters"]["robot"]["rig"] = "arm.yaml"
    Path("scene.yaml").write_text(yaml.safe_dump({"format": "scene/1", "frames": 90, **document}))


def test_the_yaml_gives_the_same_run_and_takes_over_on_saving(arm):
    session = Session([Source.open("scene.yaml")])
    limit(session, 17)
    session.edit(session.edits.cueing(Cue(frame=20, body="robot.limb", impulse=(0, 0, 2))))
    assert angle(session) == pytest.approx(17, abs=0.1)
    assert "[-10deg, 17deg]" in texts(session)[0]
    tuned = bits(session)
    paste(session)
    assert session.reload()
    assert not session.edits
    assert bits(session) == tuned


@pytest.mark.parametrize(("name", "mode"), [("shoulder_l", "normal"), ("knee_r", "ragdoll"), ("lumbar", "ragdoll")])
def test_every_dial_changes_its_own_value_only_and_keeps_the_other_modes_limits(name, mode):
    scene, slot, other = rigsim.load_scene("drop"), ("rider", name), "ragdoll" if mode == "normal" else "normal"

    def shown(edits, mode):
        native = edits.applied(scene).characters["rider"].rig.joints[name]
        return {control.label: control for control in controls_of(effective_slot(name, native, None, mode))}

    def values(edits, mode):
        return {label: control.value for label, control in shown(edits, mode).items()}

    before, kept = values(Edits(), mode), values(Edits(), other)
    for label, control in shown(Edits(), mode).items():
        if control.choices:
            tried = [choice for choice in control.choices if choice != control.value]
        elif isinstance(control.value, tuple):
            tried = [(control.value[0], control.value[1] + 1.125)]
        else:
            tried = [False if control.value is True else control.span[1]]
        for value in tried:
            edits = Edits().changing(scene, slot, mode, control.changes(value))
            now = values(edits, mode)
            assert now[label] == value
            assert control.choices or now == before | {label: value}
            is_limit = control.choices or label.endswith("deg")
            assert values(edits, other) == (kept if is_limit else kept | {label: value})
            if not control.choices and control.group != "Anchors":  # which are shown rounded
                assert not edits.changing(scene, slot, mode, control.changes(control.value))


def test_friction_that_passes_the_other_modes_leaves_it_alone():
    Path("hero.yaml").write_text(
        "format: rig/1\nextends: humanoid\njoints: {knee_l: {ragdoll_angular: {friction: 2}}}\n"
    )
    session = Session([Source.open("hero.yaml", last=1)])
    for friction in (2, 3):
        tune(session, ("rig", "knee_l"), "Friction", friction)
    assert yaml.safe_load(texts(session)[0])["slots"] == {"knee_l": {"angular": {"friction": 3}}}


def test_a_rig_gets_a_profile_that_repeats_the_run_and_takes_over():
    Path("hero.yaml").write_text("format: rig/1\nextends: humanoid\n")
    session, knee, hip = Session([Source.open("hero.yaml", last=30)]), ("rig", "knee_l"), ("rig", "hip_r")
    untuned = bits(session)
    tune(session, knee, "Friction", 3)
    assert yaml.safe_load(texts(session)[0]) == {
        "format": "profile/1",
        "slots": {"knee_l": {"angular": {"friction": 3}, "ragdoll_angular": {"friction": 3}}},
    }
    for change in [(knee, "anchor_b.z", -0.45), (knee, "Stiffness", 30000), (hip, "Swing", "limited_hinge")]:
        tune(session, *change)
    tuned, (profile,) = bits(session), texts(session)
    assert tuned != untuned
    Path("tuned.yaml").write_text(profile)
    Path("hero.yaml").write_text("format: rig/1\nextends: humanoid\nprofiles: [tuned.yaml]\n")
    assert session.reload()
    assert (bool(session.edits), bits(session)) == (False, tuned)


def test_a_rig_that_is_directed_gets_a_scene_too():
    session = Session([Source.open("humanoid", last=30)])
    session.edit(Edits().cueing(Cue(frame=2, character="rig", mode="ragdoll")))
    tune(session, ("rig", "knee_l"), "Swing, deg", (-3, 5.5), frame=10)
    profile, scene = texts(session)
    assert yaml.safe_load(profile)["slots"] == {"knee_l": {"ragdoll_angular": {"swing_limit": ["-3deg", "5.5deg"]}}}
    Path("scene.yaml").write_text(scene)
    assert bits(Session([Source.open("scene.yaml", last=30)])) == bits(session)


def test_a_key_that_the_scene_overrides_is_changed_in_that_override(arm):
    override = "{angular_source: authored, angular: {swing: limited_hinge, swing_limit: [-10deg, 30deg]}}"
    written = Path("scene.yaml").read_text().replace("arm.yaml", f"arm.yaml, overrides: {{0: {override}}}")
    Path("scene.yaml").write_text(written)
    session = Session([Source.open("scene.yaml")])
    limit(session, 17)
    tune(session, ELBOW, "Stiffness", 7)
    assert angle(session) == pytest.approx(17, abs=0.1)
    own = yaml.safe_load(texts(session)[0])["characters"]["robot"]
    assert own["profiles"] == [{"slots": {"elbow": {"drive": {"stiffness": 7}}}}]
    tuned = bits(session)
    paste(session)
    assert session.reload()
    assert (bool(session.edits), bits(session)) == (False, tuned)


def test_the_trunk_is_where_most_limbs_meet():
    def rig(parents, masses):
        ball = [{"type": "sphere", "radius": 0.1}]
        bodies = {name: {"mass": masses.get(name, 1), "shapes": ball} for name in ("a", *parents)}
        return rigsim.Rig(bodies=bodies, joints={f"to_{a}": {"body_a": a, "body_b": b} for a, b in parents.items()})

    assert trunk_of(rigsim.load_rig("humanoid")) == "chest"
    legs, fingers = dict.fromkeys("bcd", "a"), dict.fromkeys("efghi", "b")
    assert trunk_of(rig(legs | fingers, {"c": 5} | dict.fromkeys(fingers, 0.01))) == "a"
    assert trunk_of(rig({"b": "a", "c": "b"}, {"c": 5})) == "b"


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


def test_two_recordings_name_the_edit_between_them(arm):
    record("a.rigrec", 12)
    arm(limit="25deg")
    record("b.rigrec", 12)
    caption = Session([Source.open("a.rigrec"), Source.open("b.rigrec")]).pair.caption()
    assert 'elbow.angular.swing_limit: ["-10deg", "40deg"] -> ["-10deg", "25deg"]' in html.unescape(caption)


def test_a_run_that_blows_up_shows_the_frames_before():
    ball = "{velocity: [1, 0, 0], shapes: [{type: sphere, radius: 0.1}]}"
    Path("scene.yaml").write_text(f"format: scene/1\nbodies: {{ball: {ball}}}\n")
    session = Session([Source.open("scene.yaml")])
    shove = Cue(frame=20, body="ball", angular_impulse=(1e9, 1e9, 1e9))
    session.edit(Edits(cues=(shove,) * 50))
    assert session.history.last == 20
    assert "The run ends at frame 20" in session.notes[0]
