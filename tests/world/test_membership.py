"""Adding and removing while a world runs: nothing else moves a bit, and it all replays and restores."""

import copy

import pytest
from builders import G, ball, block, crate, state_of, tumbling, world_of

import rigsim
from rigsim import Character, Distance, Hinge, RigsimWarning, UnknownNameError
from rigsim.world.packing.packed_world import PackedWorld


def busy(threads=1, **settings):
    walker = Character("humanoid", position=(0, 9, 0), mode="normal", clip="walk", root="follow")
    return world_of(
        threads,
        ground=True,
        bodies={"early": ball(position=(20, 0, 1)), "door": crate(position=(-9, 0, 2))},
        characters={"other": tumbling(2, x=30), "rider": tumbling(1), "walker": walker},
        joints={
            "first": Distance("early", "world", anchor_b=(21, 0, 2)),
            "post": Hinge("door", "world", anchor=(-9.5, 0, 2), axis=(0, 1, 0), break_force=1e4, break_window=0.1),
        },
        **settings,
    )


def change_things(world):
    if world.frame == 10:
        world.add_body("late", crate(position=(40, 0, 0.5))).apply_impulse((0, 0, 1))
        world.add_joint("leash", Distance("late", "world", anchor_b=(41, 0, 1), break_force=60)).collide = True
    elif world.frame == 35:
        world.remove_body("early")
        world.add_character("new", tumbling(3, x=-30)).mode = "normal"
        world.add_joint("grip", Distance("new.hand_l", "world", anchor_b=(-30, 0, 3)))
    elif world.frame == 45:
        world.remove_character("other")
        world.joints["leash"].break_force = 1
        world.joints["grip"].set_length(0, 3)
    elif world.frame == 55:
        world.remove_joint("leash")
        world.remove_body("late")
        world.add_body("late", ball(position=(40, 0, 1)))


def run(world, last):
    while world.frame < last:
        change_things(world)
        world.step()


@pytest.mark.parametrize("threads", [1, 2])
def test_unrelated_changes_move_no_bit(threads):
    plain, changed = busy(), busy(threads)
    for frame in range(1, 90):
        plain.step()
        run(changed, frame)
        for name in ("rider.", "walker.", "door"):
            assert state_of(plain, name) == state_of(changed, name), (frame, name)
    assert list(changed.joints) == ["post", "grip"]
    assert [name for name in changed.body_names if "." not in name] == ["door", "late"]


def test_a_step_repacks_once(monkeypatch):
    world, packs, pack = busy(), [], PackedWorld.pack
    monkeypatch.setattr(PackedWorld, "pack", lambda layout: packs.append(pack(layout)))
    for n in range(5):
        world.add_body(f"b{n}", ball(position=(50 + n, 0, 5))).apply_impulse((0, n, 0))
    world.remove_body("b2")
    world.add_body("wall", block((1, 1, 1), (90, 0, 0)))
    world.remove_body("early")
    world.step(2)
    assert len(packs) == 1
    assert world.velocities[-5:-1, 1].tolist() == [0, 1, 3, 4]


@pytest.mark.parametrize("frame", [5, 10, 35, 46, 55, 60])
def test_snapshots_hold_what_came_and_went(frame):
    world = busy()
    run(world, frame)
    change_things(world)
    saved, twin = world.snapshot(), copy.deepcopy(world)
    assert twin.snapshot() == saved
    ends = []
    for each in (world, twin, world):
        each.step()
        run(each, 70)
        ends.append((each.snapshot(), [joint.id for joint in each.joints.values()]))
        each.restore(saved)
        assert each.snapshot() == saved
    assert ends[0] == ends[1] == ends[2]
    assert ends[0][1] == [2, 4]


@pytest.mark.parametrize("level", ["full", "hashes"])
def test_it_all_replays(level, tmp_path):
    world = busy()
    with rigsim.record(world, tmp_path / "run.rigrec", level):
        run(world, 70)
    for keys in ({}, {"first": 50}, {"first": 50, "scene": world.scene}, {"threads": 2}):
        assert (report := rigsim.replay_recording(tmp_path / "run.rigrec", **keys)), report


def test_a_restore_lets_go_of_a_joint_that_was_added_since():
    world = busy()
    saved, post = world.snapshot(), world.joints["post"]
    added = world.add_joint("j", Distance("door", "early"))
    world.step()
    world.restore(saved)
    assert (added.id, post.id, world.joints["post"] is post) == (None, 2, True)


def test_removing_a_support_wakes_the_stack_on_it():
    bodies = {"shelf": block((1, 1, 0.2), (0, 0, 1))} | {f"c{n}": crate(position=(0, 0, 1.2 + 0.2 * n)) for n in (0, 1)}
    world = world_of(sleep=True, ground=True, bodies=bodies | {"apart": crate(position=(5, 0, 0.1))})
    world.step(60)
    assert all(world.bodies[name].asleep for name in ("c0", "c1", "apart"))
    world.remove_body("shelf")
    world.step(10)
    assert (world.velocities[:2, 2] < -1.4).all()
    assert world.bodies["apart"].asleep
    world.add_body("step", block((1, 1, 0.1), (5, 0, 0)))
    world.step(30)
    assert world.bodies["apart"].position[2] == pytest.approx(0.15, abs=0.005)


@pytest.mark.parametrize("order", [1, -1])
def test_a_removal_wakes_its_neighbour_whichever_caches_their_contact_and_leaves_a_sleepers_contacts(order):
    stack = [("under", crate(position=(0, 0, 0.1))), ("over", crate(position=(0, 0, 0.3)))][::order]
    apart = {"base": crate(position=(5, 0, 0.1)), "top": crate(position=(5, 0, 0.3))}
    world = world_of(sleep=True, ground=True, bodies=dict(stack) | apart)
    world.step(90)
    assert all(body.asleep for body in world.bodies.values())
    kept = [repr(contact) for contact in world.contacts if {"base", "top"} & set(contact[:2])]
    world.remove_body("under")
    world.step(3)
    assert world.bodies["over"].velocity[2] == pytest.approx(-3 * G / 60)
    assert world.bodies["top"].asleep
    assert [repr(contact) for contact in world.contacts] == kept != []


def test_the_timeline_skips_what_has_gone():
    cues = [{"body": "early", "impulse": (1, 0, 0)}, {"character": "other", "mode": "normal"}]
    world = busy(timeline=[{"frame": 1} | cue for cue in [*cues, {"joint": "first", "set": {"length": 1}}]])
    world.remove_body("early")
    world.remove_character("other")
    world.add_body("early", block((1, 1, 1), (20, 0, 0)))
    world.step()
    with pytest.warns(RigsimWarning, match="skipped: it has been removed") as caught:
        world.step(2)
    assert len(caught) == 3


def test_what_has_gone_or_not_yet_come_says_so():
    world = busy()
    early, other, late = world.bodies["early"], world.characters["other"], world.add_body("late", ball())
    knee = other.slots["knee_l"]
    world.remove_body(early)
    world.remove_character(other)
    calls = [lambda: early.apply_force((1, 0, 0)), other.recover, knee.clear_override]
    for call in [*calls, lambda: late.position]:
        with pytest.raises(UnknownNameError):
            call()
    world.step()
    world.remove_body(early)
    for call in [*calls, lambda: early.position, lambda: other.mode, lambda: world.remove_body("early")]:
        with pytest.raises(UnknownNameError):
            call()
    assert world.pending == []


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda world: world.add_body("rider", ball()), "has this name already"),
        (lambda world: world.add_body("a.b", ball()), "a dot separates"),
        (lambda world: world.add_body("world", ball()), "reserved"),
        (lambda world: world.add_body("b", Character("humanoid")), "cannot stand here"),
        (lambda world: world.add_character("c", {"rig": "humanoid", "overrides": {0: {"body_a": "x"}}}), "no part"),
        (lambda world: world.remove_body("rider.head"), "is a part"),
        (lambda world: world.remove_body("rider"), "Use remove_character"),
        (lambda world: world.remove_body("world"), "No body is named"),
    ],
)
def test_refusals(call, words):
    world = busy()
    with pytest.raises(rigsim.RigsimError, match=words):
        call(world)
    assert world.pending == []


def test_a_world_can_be_emptied_and_filled():
    world = world_of()
    world.add_body("b", {"shapes": [{"type": "sphere", "radius": 0.1}]})
    world.step()
    world.remove_body("b")
    world.step()
    assert world.positions.shape == (0, 3)


def test_two_dimensions_refuse_calls_that_leave_the_plane():
    world = world_of(dimension="2d", bodies={"b": ball()})
    body = world.bodies["b"]
    for call in (
        lambda: body.apply_force((0, 1, 0)),
        lambda: body.apply_angular_impulse((1, 0, 0)),
        lambda: body.set_state(rotation={"axis": (1, 0, 0), "angle": 1}),
        lambda: world.add_body("c", ball(velocity=(0, 1, 0))),
    ):
        with pytest.raises(rigsim.RigsimError, match="leaves the XZ plane"):
            call()
    body.apply_impulse((1, 0, 0), point=(0, 1, 0.004))
    world.step()
    assert body.angular_velocity == pytest.approx((0, 1, 0))


def test_a_joint_is_not_taken_for_the_body_of_its_name():
    world = world_of(bodies={"bob": ball()}, joints={"bob": Distance("bob", "world", anchor_b=(0, 0, 1))})
    with pytest.raises(rigsim.UsageError, match="is not a body"):
        world.remove_body(world.joints["bob"])
    assert world.pending == []


def test_a_body_that_is_leaving_or_has_left_cannot_be_moved():
    world = world_of(bodies={"bob": ball()})
    bob = world.bodies["bob"]
    world.remove_body(bob)
    for _ in range(2):
        with pytest.raises(UnknownNameError, match="has been removed"):
            bob.set_state(position=(0, 0, 1))
        world.step()
