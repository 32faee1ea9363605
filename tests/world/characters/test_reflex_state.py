"""A character that reacts has the same bits wherever it runs, and however it got there."""

import copy
import pickle
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from builders import ball, block, state_of, tumbling
from replay.test_same_bits import replay_elsewhere
from world.characters.reacting import ALL, FRAMES, ROOTS, scene
from world.test_snapshots import forge

import rigsim
from rigsim import Character, Cue, World
from rigsim.kernels.data import reflexes
from rigsim.replay.seeking import seek


class Run(NamedTuple):
    snapshots: list
    states: list
    activities: list

    def amid(self, activity):
        """A frame soon after an activity began."""
        return self.activities.index(activity) + 3


@cache
def run_of(root):
    world, run = World(scene(root)), Run([], [], [])
    for _ in range(FRAMES + 1):
        for kept, value in zip(
            run, (world.snapshot(), state_of(world, "hero"), world.characters["hero"].activity), strict=True
        ):
            kept.append(value)
        world.step()
    assert {"falling", "lying", "getting_up"} < set(run.activities)
    return run


def world_at(root, frame):
    world = World(scene(root))
    world.restore(run_of(root).snapshots[frame])
    return world


@pytest.mark.parametrize("root", ROOTS)
def test_it_goes_on_alike_from_a_snapshot_a_copy_or_a_pickle(root):
    (taken, _, activities), used = run_of(root), World(scene(root), threads=2)
    changes = [frame for frame in range(1, FRAMES - 3) if activities[frame] != activities[frame - 1]]
    turning = {frame + near for frame in changes for near in (-1, 0, 1)}
    for frame in np.random.default_rng(0).permutation(sorted({*turning, *range(0, FRAMES - 3, 9)})).tolist():
        used.restore(taken[frame])
        duplicate = copy.copy if frame % 2 else lambda world: pickle.loads(pickle.dumps(world))
        for world in (duplicate(used), used) if frame in changes or frame + 1 in changes else (used,):
            world.step(2)
            assert world.snapshot() == taken[frame + 2], f"from frame {frame}"


@pytest.mark.parametrize("root", ROOTS)
def test_far_things_come_and_go_and_a_near_miss_changes_nothing(root):
    """The others are packed before it, and use the same scratch."""
    creature = {"bodies": {"egg": ball()}}
    others = {
        "first": Character("humanoid", mode="normal", reflexes=ALL, position=(-9, 0, 0), velocity=(0, 2, 0)),
        "egg": Character(creature, mode="normal", root="assisted", position=(-9, 9, 1)),
    }
    world, states = World(scene(root, characters=others), threads=3), run_of(root).states
    for frame in range(FRAMES):
        if frame % 60 == 10:
            world.add_body("wall", block((1, 1, 1), (-20, 0, 0.5)))
            world.add_body("skimmer", ball(0.02, position=world.bodies["hero.pelvis"].position + np.array([0, 0, 1.2])))
            world.add_character("other", tumbling(frame, -5, -5, reflexes=ALL))
        elif frame % 60 == 18:
            world.remove_body("skimmer")
        elif frame % 60 == 40:
            world.remove_body("wall")
            world.remove_character("other")
        elif frame == 260:
            world.remove_character("first")
        world.step()
        assert state_of(world, "hero") == states[frame + 1], f"frame {frame + 1}"


@pytest.mark.parametrize("root", ROOTS)
def test_each_copy_of_a_batch_is_a_world_also_after_a_reset(root):
    run, batch = run_of(root), rigsim.Batch(scene(root), 3, threads=2)
    resets, rows = {run.amid("falling"): 1, run.amid("getting_up"): 2}, np.char.startswith(batch.body_names, "hero")
    for frame in range(FRAMES):
        batch.reset(resets.get(frame, []))
        batch.step()
        states = np.dstack([batch.positions, batch.rotations, batch.velocities, batch.angular_velocities])[:, rows]
        assert [state.tobytes() for state in states] == [run.states[own] for own in batch.frames], f"frame {frame}"


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """All three roots at once, with some direction from Python."""
    parts = {root: scene(root) for root in ROOTS}
    characters = {r: parts[r].characters["hero"].replace(position=(0, 5 * n, 0)) for n, r in enumerate(ROOTS)}
    timeline = [
        cue.replace(**({"body": f"{root}.chest"} if cue.body else {"character": root}))
        for root, part in parts.items()
        for cue in part.timeline
    ]
    world = World(parts["free"].replace(characters=characters, timeline=timeline))
    path = tmp_path_factory.mktemp("reflexes") / "run.rigrec"
    with rigsim.record(world, path):
        world.step(170)
        world.characters["follow"].get_up()
        world.characters["assisted"].assist = {"max_force": 400}
        world.step(FRAMES - 170)
    return rigsim.Recording(path)


@pytest.mark.parametrize("first", [0, 25, 100, 171, 300])
def test_a_recording_replays_from_any_frame(recording, first):
    found = rigsim.replay_recording(recording, first=first, last=FRAMES if first == 0 else first + 30, threads=2)
    assert found.verdict == "identical", str(found)


def test_a_recording_keeps_the_events(recording):
    assert {event["type"] for seen in recording.read().events.values() for event in seen} >= set(reflexes.EVENTS)


def test_each_phase_uncompiled(tmp_path):
    roots = {"carried": "assisted", "stepping": "free", "falling": "free"}
    characters = {
        name: scene(root).characters["hero"].replace(position=(0, 4 * n, 0))
        for n, (name, root) in enumerate(roots.items())
    }
    characters["rising"] = tumbling(0, 0, 12)
    timeline = [Cue(frame=60, body=f"{name}.chest", impulse=(40, 0, 0)) for name in ("carried", "stepping")]
    timeline += [
        Cue(frame=50, body="falling.chest", impulse=(250, 0, 0)),
        Cue(frame=64, character="rising", get_up=True),
    ]
    world = World(rigsim.Scene(ground=True, substeps=3, characters=characters, timeline=timeline))
    world.step(64)
    with rigsim.record(world, tmp_path / "run.rigrec"):
        world.step(2)
    phases = world._simulation.state.arrays.reactions["phase"].tolist()
    assert phases == [reflexes.CARRIED, reflexes.STANDING, reflexes.DOWN, reflexes.RISING]
    replay_elsewhere(tmp_path / "run.rigrec", NUMBA_DISABLE_JIT="1")


@pytest.mark.parametrize(
    ("root", "activity", "directions"),
    [
        ("free", "getting_up", [{"reflexes": ["balance"]}, {"mode": "ragdoll"}, {"mode": "normal"}]),
        ("free", "lying", [{"reflexes": ["balance"]}, {"get_up": True}, {"mode": "ragdoll"}]),
        ("free", "stepping", [{"reflexes": ["brace"]}]),
        ("free", "stepping", [{"reflexes": [], "root": "assisted"}]),
    ],
)
def test_a_reflex_that_is_taken_away_lets_go_at_once(root, activity, directions):
    world = world_at(root, run_of(root).amid(activity))
    for keys in directions:
        world.characters["hero"]._direct(**keys)
    for _ in range(3):
        twin = copy.copy(world)
        twin.step(), world.step()
        assert twin.snapshot() == world.snapshot()
        assert world.characters["hero"].activity not in ("getting_up", "stepping")


def setting(column, value):
    return lambda header, columns: columns[f"reactions.{column}"].fill(value)


def control(**keys):
    return lambda header, columns: header["contents"]["characters"]["hero"].update(keys)


@pytest.mark.parametrize(
    "change",
    [
        *(setting(column, value) for column in ("phase", "activity", "side", "swing", "stepped") for value in (-1, 99)),
        setting("get_up_time", -1),
        control(reflexes=["brace"], is_rising=False, is_planted=False),
        control(reflexes=["balance"], is_rising=False, is_planted=False),
        control(reflexes=["get_up", "get_up"]),
        control(reflexes=["fly"]),
        control(assist={"max_force": -1}),
        control(assist={"max_force": None}),
        control(is_rising=2),
    ],
)
def test_a_reaction_that_no_run_could_give_is_refused(change):
    run, world = run_of("free"), world_at("free", 5)
    with pytest.raises(rigsim.SnapshotError, match="does not fit"):
        world.restore(forge(run.snapshots[run.amid("getting_up")], change))
    world.step()
    assert world.snapshot() == run.snapshots[6]


def test_a_snapshot_cannot_give_a_reflex_to_a_rig_without_limbs():
    world = World(rigsim.Scene(characters={"hero": Character({"bodies": {"egg": ball()}})}))
    world.characters["hero"].mode = "normal"
    world.step()
    for keys in ({"reflexes": ["balance"]}, {"is_rising": True}):
        with pytest.raises(rigsim.SnapshotError, match="lacks the slots"):
            world.restore(forge(world.snapshot(), control(**keys)))


def taken_over(recording, frame, name, frames, cues=(), **keys):
    """Return a character's activity and help, some frames after an edited scene took over."""
    scene = recording.scene
    edited = {**scene.characters, name: scene.characters[name].replace(**keys)}
    simulation = seek(recording, frame, scene.replace(characters=edited, timeline=[*scene.timeline, *cues]), 1)
    for _ in range(frames):
        simulation.step()
    world = object.__new__(World)
    world._attach(simulation)
    return copy.copy(world).characters[name]


def test_an_edited_scene_takes_over_with_its_own_reflexes(recording):
    assert taken_over(recording, 22, "free", 2).activity == "stepping"
    for kept in ([], ["brace"]):
        assert taken_over(recording, 22, "free", 2, reflexes=kept).activity in ("animated", "falling")
    assert np.linalg.norm(taken_over(recording, 22, "assisted", 2).assist_force) > 20
    assert np.linalg.norm(taken_over(recording, 22, "assisted", 2, assist={"max_force": 5}).assist_force) <= 5
    assert np.linalg.norm(taken_over(recording, 22, "free", 2, root="assisted").assist_force) > 20
    cue = Cue(frame=100, character="free", get_up=True)
    assert [taken_over(recording, 120, "free", 2, cues).activity == "getting_up" for cues in ((), [cue])] == [
        False,
        True,
    ]
    slow = {side: rigsim.load_clip(f"get_up_{side}") for side in ("front", "back")}
    slow = {
        side: clip.replace(keys=[key.replace(time=2 * key.time) for key in clip.keys]) for side, clip in slow.items()
    }
    usual, edited = (taken_over(recording, 260, "free", 5, get_up_clips=clips) for clips in (None, slow))
    assert usual.activity == "getting_up" and not np.allclose(usual.measure().swing, edited.measure().swing)


@pytest.mark.parametrize("gravity", [(1, 0, -9.8), (0, -9.8, 0), (0, 0, 0), (0, 0, 9.8)])
def test_reflexes_need_gravity_straight_down(gravity):
    with pytest.raises(rigsim.DefinitionError, match=r"characters.hero.reflexes: needs gravity along -Z"):
        scene("free", gravity=gravity)
    plain = rigsim.Scene(gravity=gravity, characters={"hero": Character("humanoid", root="assisted")})
    with pytest.raises(rigsim.DefinitionError, match=r"timeline\[0\].get_up: needs gravity"):
        plain.replace(timeline=[Cue(frame=1, character="hero", get_up=True)])
    world = World(plain)
    for refused in (
        world.characters["hero"].get_up,
        lambda: world.add_character("b", Character("humanoid", reflexes=ALL)),
    ):
        with pytest.raises(rigsim.DefinitionError, match="needs gravity"):
            refused()


def test_it_steps_falls_and_gets_up_in_two_dimensions():
    cues = [Cue(frame=frame, body="hero.chest", impulse=(size, 0, 0)) for frame, size in ((5, 30), (90, 220))]
    world, seen = World(scene("free").replace(dimension="2d", bodies={}, timeline=cues)), []
    for kind in ("step", "fall", "stand"):
        world.once(kind, lambda event: seen.append(event.type))
    world.step(800)
    assert seen == ["step", "fall", "stand"] and world.bodies["hero.head"].position[2] > 1.5


@pytest.mark.parametrize("height", [0.002, 0.3])
def test_far_scenery_does_not_change_a_follower_that_is_off_the_ground(height):
    walker = {"a": Character("humanoid", mode="normal", root="follow", clip="walk", position=(0, 0, height))}
    far = {"wall": block((1, 1, 1), (-30, 0, 0.5))}
    worlds = [World(rigsim.Scene(ground=True, characters=walker, bodies=bodies)) for bodies in ({}, far)]
    for world in worlds:
        world.step(40)
    assert state_of(worlds[0], "a.") == state_of(worlds[1], "a.")
