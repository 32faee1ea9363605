"""Activities, events and help, as the viewer has them from a scene or a recording."""

from pathlib import Path

import numpy as np
import pytest
from builders import rotate
from world.characters.reacting import scene

import rigsim
from rigsim.view.draw_list import ASSIST, DrawList
from rigsim.view.drawing import draw
from rigsim.view.reactions import events_of, label_characters
from rigsim.view.sources import Source


@pytest.fixture
def world():
    world = rigsim.World(scene("assisted"))
    with rigsim.record(world, "run.rigrec"):
        world.step(80)
    return rigsim.World(world.scene)


def test_a_recording_shows_what_the_world_did(world):
    history, hero, arrows = Source.open("run.rigrec", 15).history(), world.characters["hero"], 0
    world.step(15)
    for state in history.frames:
        assert state.activity("hero") == hero.activity
        for look, copies in draw(state, [ASSIST]).copies().items():
            if look.layer == ASSIST:
                way, arrows = hero.assist_force / np.linalg.norm(hero.assist_force), arrows + 1
                assert rotate(copies.rotations[0], (1, 0, 0)) == pytest.approx(way, abs=1e-4)
        world.step()
    assert 30 < arrows < len(history.frames)
    told = [(frame, event["type"]) for frame, event in events_of(history)]
    assert (21, "hit") in told and told[-1][1] == "fall"
    label_characters(drawn := DrawList(), history, 23)
    ((words, place),) = drawn.labels
    assert words.startswith("hero: st") and ", is hit by 4" in words and 1.7 < place[2] < 2.2


def test_the_offline_page_lists_the_events(world, cli):
    pytest.importorskip("viser", reason="The viewer's tests need the view extra.")
    assert cli("view", "run.rigrec", "--from", 65, "--html", "run.html").status == 0
    assert "<span>hero falls</span>" in Path("run.html").read_text(encoding="utf-8")
