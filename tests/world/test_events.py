"""Which events a world reports, and how listeners get them."""

import copy

import pytest
from builders import ball, tumbling, world_of

import rigsim
from rigsim import UsageError
from rigsim.world.stepping import contact_events


def dropped():
    return world_of(ground=True, sleep=True, bodies={"ball": ball(mass=2, position=(0, 0, 0.6))})


def listen(world):
    heard = []
    for kind in world.EVENTS:
        world.on(kind, lambda event: heard.append((world.frame, event)))
    return heard


def test_a_ball_lands_sleeps_wakes_and_leaves():
    world = dropped()
    heard = listen(world)
    world.step(90)
    world.bodies["ball"].apply_impulse((0, 0, 10))
    world.step(2)
    begin, sleep, wake, end = (event for _, event in heard)
    assert (begin.type, begin.body_a, begin.body_b) == ("contact_begin", "ball", "world")
    assert begin.impulse == pytest.approx(2 * 3.13, rel=0.1)
    assert (end.type, end.body_a, end.body_b) == ("contact_end", "ball", "world")
    assert [(event.type, event.body) for event in (sleep, wake)] == [("sleep", "ball"), ("wake", "ball")]


def test_removal_ends_a_contact_and_a_repack_begins_none():
    world = world_of(ground=True, bodies={name: ball(position=(x, 0, 0.1)) for x, name in enumerate("ab")})
    world.step(10)
    heard = listen(world)
    world.remove_body("a")
    world.step(3)
    assert [(event.type, event.body_a) for _, event in heard] == [("contact_end", "a")]
    assert heard[0][1].impulse == pytest.approx(9.81 / 60, rel=1e-2)


def test_events_do_not_depend_on_when_listening_began_or_on_snapshots(tmp_path):
    early, late = (world_of(ground=True, sleep=True, characters={"rider": tumbling(1)}) for _ in range(2))
    heard = listen(early)
    with rigsim.record(early, tmp_path / "run.rigrec"):
        early.step(40)
        late.step(40)
        saved, twin = late.snapshot(), copy.deepcopy(late)
        assert early.snapshot() == saved
        early.step(40)
    expected = [entry for entry in heard if entry[0] > 40]
    recorded = rigsim.Recording(tmp_path / "run.rigrec").read().events
    assert [(frame, rigsim.Event(**event)) for frame, events in recorded.items() for event in events] == heard
    for world in (late, twin):
        theirs = listen(world)
        world.step(40)
        world.restore(saved)
        world.step(40)
        assert theirs == expected * 2 != []


def test_nothing_is_looked_for_unless_it_is_wanted(monkeypatch):
    looks, look = [], contact_events.ContactSnapshot.__init__
    monkeypatch.setattr(contact_events.ContactSnapshot, "__init__", lambda *given: looks.append(1) or look(*given))
    world = dropped()
    world.on("break", print)
    world.on("sleep", print)()
    world.step(30)
    assert looks == []
    world.on("sleep", print)
    world.step(3)
    assert len(looks) == 4


def test_order_duplicates_off_and_unsubscribing():
    world, calls = dropped(), []
    a, b = (lambda _, name=name: calls.append(name) for name in "ab")
    stops = [world.on("wake", listener) for listener in (a, b, a, b)]
    world.once("wake", a)
    world.on("sleep", a)
    world.emit("wake")
    assert (calls, world.listener_count("wake"), world.listener_count()) == (list("ababa"), 4, 5)
    world.off("wake", a)
    world.off("wake", print)
    stops[3]()
    stops[3]()
    stops[0]()
    calls.clear()
    world.emit("wake")
    assert calls == list("ba")
    world.clear_listeners("wake")
    stops[1]()
    assert world.listener_count() == 1
    world.clear_listeners()
    assert world.listener_count() == 0


def test_emitting_a_type_inside_its_own_delivery_is_deferred():
    world, calls = dropped(), []
    world.once("wake", lambda _: (world.emit(rigsim.Event("wake", body="inner")), world.emit("sleep")))
    world.on("wake", lambda event: calls.append(event.body))
    world.on("sleep", lambda event: calls.append(event.type))
    world.emit(rigsim.Event("wake", body="outer"))
    assert calls == ["sleep", "outer", "inner"]


def test_a_listener_may_queue_changes_but_not_step():
    world, heard = dropped(), []
    saved = world.snapshot()
    world.on("contact_begin", lambda _: world.step())
    world.on("contact_begin", lambda _: world.restore(saved))
    world.on("contact_begin", lambda event: (world.remove_body(event.body_a), heard.append(len(world.bodies))))
    with pytest.raises(UsageError, match="listener cannot call step"):
        world.step(60)
    assert (heard, world.frame > 10) == ([1], True)
    world.step()
    assert world.body_names == []


def test_mistakes():
    world = dropped()
    with pytest.raises(UsageError, match="Did you mean contact_begin"):
        world.on("contact_began", print)
    with pytest.raises(UsageError, match="is a function"):
        world.on("sleep", None)
