"""Loops that turn, and travel for clips that run in place."""

import numpy as np
import pytest
from builders import ball, rotate, state_of, turn, world_of

import rigsim
from rigsim import Character, Clip, Scene

WALK = rigsim.load_clip("walk")
IN_PLACE = WALK.replace(keys=[key.replace(offset=key.offset and (0, *key.offset[1:])) for key in WALK.keys])
RUN = (1.2, 0, 0)


def walker(clip, **settings):
    return Character("humanoid", **{"mode": "normal", "clip": clip, "root": "follow"} | settings)


def loop(*headings, travel=(1, 0, 0), seconds=1):
    shares = np.linspace(0, 1, len(headings))
    return Clip(
        keys=[
            {"time": seconds * share, "offset": share * np.array(travel), "rotation": turn((0, 0, 1), heading)}
            for share, heading in zip(shares, headings, strict=True)
        ]
    )


def heading_of(world):
    x, y, _ = rotate(world.rotations[0], (1, 0, 0))
    return np.degrees(np.arctan2(y, x))


def test_four_quarter_turns_come_home_without_a_jump():
    world, path = world_of(characters={"c": walker(loop(20, 110, travel=(1, 1, 0)), position=(2, 3, 0))}), []
    for _ in range(240):
        world.step()
        path.append([*world.positions[0], heading_of(world)])
    path = np.array(path)
    assert np.diff(np.unwrap(path[:, 3], period=360)) == pytest.approx(1.5, abs=0.01)
    assert np.linalg.norm(np.diff(path[:, :3], axis=0), axis=1) == pytest.approx(2**0.5 / 60, abs=1e-4)
    assert path[-1] == pytest.approx((2, 3, 0.97, 20), abs=1e-3)


@pytest.mark.parametrize(
    ("headings", "per_lap"),
    [
        ((0, 0.5), 0),
        ((0, 3), 3),
        ((0, 6, -4, 5), 0),
        ((0, 8, 5, 14), 14),
        ((0, 80, -40, -30), -30),
        ((0, 120, 240), 240),
    ],
)
def test_a_loop_turns_unless_its_ends_differ_only_by_its_sway(headings, per_lap):
    world = world_of(characters={"c": walker(loop(*headings))})
    world.step(10)
    first = heading_of(world)
    world.step(120)
    assert (heading_of(world) - first - 2 * per_lap + 180) % 360 == pytest.approx(180, abs=0.01)


def test_many_laps_in_a_frame_end_where_they_would_one_at_a_time():
    worlds = [
        world_of(rate=rate, characters={"c": walker(loop(0, 7, travel=(0.002, 0, 0), seconds=0.003), root="free")})
        for rate in (60, 600)
    ]
    ends = []
    for world, frames in zip(worlds, (4, 40), strict=True):
        world.step(frames)
        w = world._simulation.state.arrays
        ends.append([*w.clocks[0].anchor, *w.root_aims[0].facing])
    assert ends[0] == pytest.approx(ends[1], abs=1e-5)
    assert 2 * np.degrees(np.arctan2(*ends[0][-2:])) == pytest.approx(22 * 7, abs=0.01)


def test_the_next_clip_goes_on_in_the_heading_that_a_turning_loop_has_reached():
    world = world_of(characters={"c": walker(loop(0, 90))})
    world.step(90)
    world.characters["c"].play(loop(0, 0))
    world.step(60)
    assert heading_of(world) == pytest.approx(135, abs=0.01)


def test_velocity_is_in_rig_space_and_scales_with_the_speed():
    hero = walker(IN_PLACE, clip_velocity=RUN, clip_speed=2, rotation=turn((0, 0, 1), 90))
    world = world_of(characters={"c": hero})
    assert world.velocities[0, :2] == pytest.approx((0, 2.4), abs=1e-5)
    world.step(120)
    assert world.positions[0, :2] == pytest.approx((0, 4.8), abs=1e-4)


def test_a_clip_with_no_offsets_travels_until_its_end():
    clip = Clip(keys=[{"time": 0}, {"time": 2}])
    world = world_of(characters={"c": walker(clip, clip_velocity=(1, 2, 0.5), clip_end=0.5)})
    world.step(60)
    assert world.positions[0] == pytest.approx((0.5, 1, 1.22), abs=1e-5)


def test_a_prop_starts_in_the_hand_of_a_clip_that_travels():
    world = world_of(
        characters={"c": walker(IN_PLACE, clip_velocity=RUN, clip_start=0.5)},
        bodies={"ball": ball(relative_to="c.hand_r", collide=False)},
        joints={"grip": {"type": "weld", "body_a": "ball", "body_b": "c.hand_r", "anchor_b": (0, 0, 0)}},
    )
    world.step(30)
    assert world.bodies["ball"].position == pytest.approx(world.bodies["c.hand_r"].position, abs=0.003)


def test_python_the_timeline_snapshots_recordings_and_sweeps_agree(tmp_path):
    cue = {"frame": 5, "character": "c", "clip": IN_PLACE, "clip_velocity": RUN}
    scene = Scene(ground=True, characters={"c": walker(None)})
    scripted, by_hand, later = rigsim.World(scene.replace(timeline=[cue])), rigsim.World(scene), rigsim.World(scene)
    with rigsim.record(by_hand, tmp_path / "run.rigrec"):
        by_hand.step(5)
        by_hand.characters["c"].play(IN_PLACE, velocity=RUN)
        by_hand.step(25)
        later.restore(by_hand.snapshot())
        by_hand.step(60)
    scripted.step(90)
    later.step(60)
    assert state_of(scripted) == state_of(by_hand) == state_of(later)
    assert scripted.positions[0, 0] == pytest.approx(85 / 60 * 1.2, abs=1e-3)
    assert rigsim.replay_recording(tmp_path / "run.rigrec").verdict == "identical"
    where = {"measure": "position", "body": "c.pelvis", "axis": "x", "statistic": "max"}
    scene = scene.replace(characters={"c": walker(IN_PLACE, clip_velocity=RUN)})
    result = rigsim.sweep(scene, {"c.clip_velocity.x": [1, 2]}, [where], frames=60)
    assert [row[key] for row in result.rows for key in row if "position" in key] == pytest.approx((1, 2), abs=1e-3)


@pytest.mark.parametrize(
    ("clip", "velocity", "message"),
    [
        (None, RUN, "without `clip`"),
        (IN_PLACE, (1, 0, 1), "only along the floor"),
        (IN_PLACE, 4, "clip_velocity"),
        (IN_PLACE, (0, 1, 0), "leaves the XZ plane"),
        (Clip(keys=[{"time": 0}]), RUN, "one key"),
        (Clip(keys=[{"time": 0}, {"time": 9000}]), (900, 0, 0), "the limit is"),
    ],
)
def test_a_velocity_that_cannot_be_used_is_refused(clip, velocity, message):
    with pytest.raises(rigsim.DefinitionError, match=message):
        Scene(dimension="2d", characters={"c": walker(clip, clip_velocity=velocity)})


def test_check_suggests_the_speed_of_the_planted_foot():
    def findings(clip, **keys):
        return [each for each in rigsim.check(Scene(characters={"c": walker(clip, **keys)})) if each.code == "in-place"]

    (finding,) = findings(IN_PLACE)
    assert finding.suggested_key == ("characters", "c", "clip_velocity")
    assert finding.suggested_value == pytest.approx(RUN, abs=0.1)
    wave = Clip(keys=[{"time": 0, "joints": {"elbow_l": 0}}, {"time": 1, "joints": {"elbow_l": 1}}, {"time": 2}])
    assert findings(WALK) == findings(wave) == findings(IN_PLACE, clip_velocity=(0, 0, 0)) == []
