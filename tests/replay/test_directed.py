"""Replays of timelines, overrides, clips and calls from Python, and of edits to them."""

import pytest
from replay import eventful
from replay.eventful import TIMELINE, scene

import rigsim

KNEE, ELBOW = 15, 12
SEEKS = [{}, {"first": 30}, {"rebuild": True}, {"first": 30, "rebuild": True}]


@pytest.fixture(scope="module", params=[0, 25], ids=["from the start", "begun late"])
def recording(request, tmp_path_factory):
    world, path = rigsim.World(scene()), tmp_path_factory.mktemp("directed") / "run.rigrec"
    eventful.run(world, request.param)
    with rigsim.record(world, path):
        eventful.run(world, 260)
    return rigsim.Recording(path)


def retimed(index, **changes):
    return scene(timeline=[cue | changes if place == index else cue for place, cue in enumerate(TIMELINE)])


@pytest.mark.parametrize("today", [None, scene()], ids=["recorded", "today"])
def test_it_replays_as_identical_from_anywhere(recording, today):
    for options in [*SEEKS, *({"first": first} for first in (31, 32, 46, 61, 111, 116, 241, 250))]:
        last = min(options["first"] + 20, 260) if "first" in options else eventful.FRAMES if options else None
        found = rigsim.replay_recording(recording, today, last=last, **options)
        assert (found.verdict, found.edits) == ("identical", ()), f"{options}: {found}"


@pytest.mark.parametrize("options", SEEKS, ids=str)
@pytest.mark.parametrize(
    ("today", "since", "slot", "word", "key"),
    [
        (scene(knee=-0.45), 1, KNEE, "anchor_b", "characters.ann.overrides.knee_l.anchor_b"),
        (
            retimed(0, overrides={"elbow_r": {"anchor_b": (0, 0, -0.32)}}),
            9,
            ELBOW,
            "anchor_b",
            "timeline[0].overrides.elbow_r.anchor_b",
        ),
        (retimed(0, frame=35), 9, ELBOW, "anchor_b", "timeline[0].frame"),
        (retimed(4, frame=75), 71, ELBOW, "anchor_b", "timeline[4].frame"),
        (retimed(1, limbs={"shoulder_l": 0.5}), 16, 7, "drive_", "timeline[1].limbs.shoulder_l"),
        (scene(strength=0.5), 1, 0, "drive_", "characters.ann.strength"),
    ],
    ids=["override", "timeline override", "later", "cleared later", "limb", "strength"],
)
def test_an_edit_is_blamed_on_its_slot_word_and_field(recording, options, today, since, slot, word, key):
    frame = max(since, options.get("first", 1), recording.first_frame + 1)
    found = rigsim.replay_recording(recording, today, last=frame + 10, **options)
    assert (found.verdict, found.first.frame, found.first.character) == ("different", frame, "ann")
    assert found.first.slot == slot and found.first.word.startswith(word)
    assert [edit.key for edit in found.edits] == [key]
    if options.get("rebuild") and word == "anchor_b":
        assert [entry.first.slot for entry in found.affected] == [slot]


@pytest.mark.parametrize("options", SEEKS, ids=str)
def test_a_clip_that_left_the_scene_is_still_there_for_the_recorded_calls(recording, options):
    found = rigsim.replay_recording(recording, scene(clip=eventful.WAVE), last=60, **options)
    assert (found.first.character, found.notes) == ("ann", ())
    assert all(edit.key.startswith("characters.ann.clip") for edit in found.edits)
    assert not any(entry.first.character == "bob" for entry in found.affected if options.get("rebuild"))


def test_an_edit_to_a_held_pose_shows_after_seeking(make):
    def holding(angle):
        cue = {"frame": 2, "character": "ann", "pose": {"joints": {"elbow_r": angle}}, "blend": 0}
        return scene(clip=None, timeline=[cue])

    first = rigsim.replay_recording(make(holding(0.5), 45), holding(0.6), first=40).first
    assert (first.frame, first.slot, first.word[:11]) == (40, ELBOW, "drive_speed")


def test_an_entry_that_clashes_with_a_recorded_call_is_reported(tmp_path):
    world = rigsim.World(scene(timeline=[]))
    with rigsim.record(world, tmp_path / "run.rigrec"):
        world.characters["bob"].slots["knee_l"].override(body_b="foot_l")
        world.step(5)
    cue = {"frame": 2, "character": "bob", "overrides": {"knee_l": {"body_a": "foot_l"}}}
    with pytest.warns(rigsim.RigsimWarning, match="knee_l at frame 2 is skipped.*at both ends"):
        found = rigsim.replay_recording(tmp_path / "run.rigrec", scene(timeline=[cue]))
    assert (found.verdict, found.frames) == ("identical", 5)
