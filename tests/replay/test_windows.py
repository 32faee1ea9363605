"""Replays in windows: chaos passes, and an edit fails with its slot first."""

import json
from pathlib import Path

import pytest
from replay import eventful

import rigsim

FIRST_RELEASE = Path(__file__).with_name("earlier") / "drop_revision_8.rigrec"
STIFF_KNEE = {"slots": {"knee_l": {"angular": {"swing_limit": [0, "20deg"]}}}}


def tuned(scene, profile):
    ((name, character),) = scene.characters.items()
    return scene.replace(characters={name: character.replace(profiles=[profile])})


def longer(scene, joint):
    x, y, z = rigsim.load_rig("humanoid").joints[joint].anchor_b
    return tuned(scene, {"slots": {joint: {"anchor_b": [x, y, z - 0.02]}}})


@pytest.mark.parametrize("window", [2, 10, 30])
def test_a_gram_on_the_head_drifts_but_passes(window, drop, make):
    mass = rigsim.model.mass_frame(drop.characters["rider"].rig.bodies["head"]).mass
    stored, heavier = make(drop, 150), tuned(drop, {"bodies": {"head": {"mass": mass + 0.001}}})
    assert not rigsim.replay_recording(stored, heavier, tolerance_mm=1)
    found = rigsim.replay_recording(stored, heavier, window=window)
    assert (found.verdict, found.windows.count) == ("close", 150 // window)
    assert max(entry.mm for entry in found.windows.ranking) < 0.5


@pytest.mark.parametrize("window", [2, 10, 30])
def test_the_first_releases_fall_passes_on_this_solver(window):
    assert not rigsim.replay_recording(FIRST_RELEASE)
    found = rigsim.replay_recording(FIRST_RELEASE, window=window)
    assert (found.verdict, found.solver_changed) == ("close", True), found


def test_an_edit_shows_through_a_change_of_solver(drop):
    found = rigsim.replay_recording(FIRST_RELEASE, longer(drop, "knee_r"), window=10)
    assert not found and found.windows.ranking[0].name == "rider.knee_r"


@pytest.mark.parametrize("joint", ["knee_l", "elbow_r", "ankle_r"])
def test_a_moved_anchor_fails_with_its_slot_first(joint, drop, make):
    found = rigsim.replay_recording(make(drop, 120), longer(drop, joint), window=10)
    first = found.windows.ranking[0]
    assert (found.verdict, first.name, first.passed) == ("different", f"rider.{joint}", False)
    assert first.mm == pytest.approx(20, abs=1.5) and "its anchors differ by 20 mm" in str(found)


@pytest.mark.parametrize("window", [2, 10, 30])
def test_a_cut_limit_fails_with_its_slot_first(window, make):
    walk = rigsim.load_scene("walk")
    stored = make(walk, 170)
    found = rigsim.replay_recording(stored, tuned(walk, STIFF_KNEE), window=window)
    assert not found and found.windows.ranking[0].name == "walker.knee_l" and found.windows.ranking[0].deg > 12
    assert rigsim.replay_recording(stored, tuned(walk, STIFF_KNEE), window=window, tolerance_deg=90, tolerance_mm=90)


def test_an_unchanged_run_is_identical_in_windows_whatever_happens_in_it():
    world = rigsim.World(eventful.scene())
    with rigsim.record(world, "run.rigrec"):
        eventful.run(world)
    found = rigsim.replay_recording("run.rigrec", window=7)
    assert (found.verdict, found.frames) == ("identical", eventful.FRAMES)


def test_a_reshaped_body_starts_each_window_where_it_was(drop, make):
    """Its centre of mass moves, which must not be taken for a motion."""
    head = drop.characters["rider"].rig.bodies["head"].to_document()
    shapes = [*head["shapes"], {"type": "sphere", "radius": 0.06, "center": [0.05, 0, 0.2]}]
    found = rigsim.replay_recording(make(drop, 10), tuned(drop, {"bodies": {"head": {"shapes": shapes}}}), window=2)
    assert found and max(entry.mm for entry in found.windows.ranking) < 1


def test_replay_and_diff_say_the_same_and_point_into_the_profile(cli):
    Path("knee.yaml").write_text("format: profile/1\nslots:\n  knee_l: {anchor_b: [0, 0, -0.45]}\n")
    scene = "format: scene/1\nground: true\ncharacters: {rider: {rig: humanoid, position: [0, 0, 1]%s}}\n"
    Path("a.yaml").write_text(scene % "")
    Path("b.yaml").write_text(scene % ", profiles: [knee.yaml]")
    for name in "ab":
        cli("run", f"{name}.yaml", "--frames", 80, "--record", f"{name}.rigrec")
    status, out, _ = cli("replay", "a.rigrec", "--scene", "b.yaml", "--window", 10)
    assert status == 1 and "knee.yaml:3)" in out
    replayed = json.loads(cli("replay", "a.rigrec", "--scene", "b.yaml", "--window", 10, "--json").out)
    status, out, _ = cli("diff", "a.rigrec", "b.rigrec", "--window", 10, "--json")
    assert status == 1 and json.loads(out)["windows"] == replayed["windows"]
    assert replayed["windows"]["ranking"][0]["name"] == "rider.knee_l"


@pytest.mark.parametrize(
    ("level", "options", "cause"),
    [
        ("hashes", {"window": 5}, "full"),
        ("full", {"window": 0}, "window"),
        ("full", {"window": 2.5}, "window"),
        ("full", {"window": 5, "rebuild": True}, "rebuild"),
    ],
)
def test_windows_that_cannot_be_run_are_refused(level, options, cause, drop, make):
    with pytest.raises(rigsim.RigsimError, match=cause):
        rigsim.replay_recording(make(drop, 10, level), **options)


@pytest.mark.filterwarnings("ignore:.*eased shut")
def test_the_fixture_takes_a_window(check_recording, drop, make):
    stored = make(drop, 120)
    nudged = tuned(drop, {"bodies": {"head": {"mass": {"times": 1.0002}}}})
    check_recording(nudged, stored, frames=120, window=10)
    with pytest.raises(pytest.fail.Exception, match="knee_l"):
        check_recording(longer(drop, "knee_l"), stored, frames=120, window=10)
    with pytest.raises(pytest.fail.Exception, match="different"):
        check_recording(nudged, stored, frames=120)
