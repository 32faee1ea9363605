"""The viewer in Chromium. The scenes are small, as it renders in software."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from levels import room, write_obj
from view.driving import box, choose, expect, field, open_paused, press, type_in

import rigsim
from rigsim.cli import main

Image = pytest.importorskip("PIL.Image", reason="The viewer's tests need the view extra.")

TAG, SUM = "<img src=x onerror=alert(1)>", "{1+1}"


def lit(page):
    """Return the (x, y) of the bright pixels in the middle of the page."""
    picture = page.screenshot(clip={"x": 200, "y": 160, "width": 500, "height": 480})
    return np.argwhere(np.array(Image.open(io.BytesIO(picture)).convert("L")) > 120)[:, ::-1]


def test_the_offline_page_plays(page, arm):
    Path("scene.yaml").rename(name := f"{TAG}.yaml")
    with pytest.raises(SystemExit):
        main(["run", name, "--html", "run.html"])
    page.context.set_offline(True)
    page.goto(Path("run.html").resolve().as_uri())
    frame = page.get_by_label("Frame", exact=True)
    expect(frame).to_have_value(re.compile("^[1-9]"))
    expect(page.get_by_text(name)).to_be_visible()
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    for number, hangs in (("1", False), ("84", True)):
        frame.fill(number)
        frame.press("Enter")
        pictures = (lit(page) for _ in range(20))
        assert any(len(pixels) > 2000 and (np.ptp(pixels[:, 1]) > 160) == hangs for pixels in pictures)


def test_tuning_and_reloading(page, serve, arm):
    arm(joint=TAG, character=SUM)
    open_paused(page, serve("scene.yaml"))
    type_in(page, "Frame", "80")
    press(page, "Next")
    expect(box(page, "Frame")).to_have_value("81")
    choose(page, "Slot", f"{SUM}.{TAG}")
    expect(page.get_by_text("Y 40.0°")).to_be_visible()
    expect(page.get_by_text("at its limit", exact=True)).to_be_visible()
    expect(page.locator(".uplot")).to_have_count(3)

    good = Path("arm.yaml").read_text()
    Path("arm.yaml").write_text(good.replace("40deg", "40"))
    expect(page.get_by_role("status").filter(has_text="arm.yaml:9:")).to_contain_text(f"{TAG}")
    expect(page.get_by_text("Y 40.0°")).to_be_visible()
    Path("arm.yaml").write_text(good.replace("40deg", "25deg"))
    expect(page.get_by_text("Y 25.0°")).to_be_visible()
    expect(page.get_by_text("arm.yaml:9:")).to_have_count(0)

    page.get_by_role("tab", name="Tune").press("Enter")
    type_in(page, "Friction", "8")
    expect(page.get_by_text("Y 0.0°")).to_be_visible()
    page.get_by_role("tab", name="Direct").press("Enter")
    press(page, "Normal")
    expect(page.locator("pre")).to_contain_text("timeline")
    page.get_by_role("button", name="Copy YAML").click()
    copied = yaml.safe_load(page.evaluate("navigator.clipboard.readText()"))
    assert copied["characters"] == {SUM: {"profiles": [{"slots": {TAG: {"angular": {"friction": 8}}}}]}}
    assert copied["timeline"] == [{"frame": 81, "character": SUM, "mode": "normal"}]
    assert page.locator('img[src="x"]').count() == 0
    press(page, "Undo every change")
    expect(page.get_by_text("Y 25.0°")).to_be_visible()
    expect(box(page, "Friction")).to_have_value("0")


def test_two_recordings_jump_to_their_first_difference(page, serve, arm):
    for name in ("before", "after"):
        world = rigsim.World(rigsim.load_scene("scene.yaml"))
        with rigsim.record(world, f"{name}.rigrec"):
            world.step(30)
            if name == "after":
                world.characters["robot"].slots["elbow"].override(anchor_b=(0, 0, 0.1))
            world.step(30)
    open_paused(page, serve("before.rigrec", "after.rigrec"))
    expect(page.get_by_text("First difference: frame 31, character robot, slot 0, joint elbow")).to_be_visible()
    press(page, "Jump to the first difference")
    expect(box(page, "Frame")).to_have_value("31")
    expect(field(page, "Slot")).to_have_value("robot.elbow")
    expect(page.get_by_role("status").filter(has_text="commands in frame")).to_contain_text("anchor_b")
    expect(page.locator('span:text-is("Anchor B") + span')).to_have_text("0, 0, 0 m0, 0, 0.1 m")


def test_a_level_that_comes_to_hide_the_action_is_seen_through(page, serve):
    write_obj(Path("level.obj"), room(12, 12, 4))
    Path("scene.yaml").write_text("""format: scene/1
frames: 2
bodies:
  level: {motion: static, shapes: [{type: mesh, file: level.obj}]}
  rock: {position: [0, 0, 1], shapes: [{type: hull, points: [[0, 0, 0], [0.9, 0, 0], [0, 0.9, 0], [0, 0, 0.9]]}]}
""")
    open_paused(page, serve("scene.yaml"))
    expect(field(page, "See through levels")).not_to_be_checked()
    write_obj(Path("level.obj"), room(3, 3, 2.5))
    expect(field(page, "See through levels")).to_be_checked()


def test_reflexes_are_turned_on_and_their_events_listed(page, serve):
    Path("scene.yaml").write_text(f"""format: scene/1
ground: true
frames: 40
characters: {{"{TAG}": {{rig: humanoid, mode: normal}}}}
timeline: [{{frame: 10, body: "{TAG}.chest", impulse: [200, 0, 0]}}]
""")
    open_paused(page, serve("scene.yaml"))
    press(page, "Start")
    expect(box(page, "Frame")).to_have_value("0")
    page.get_by_role("tab", name="Direct").press("Enter")
    field(page, "brace").dispatch_event("click")
    expect(page.locator("pre")).to_contain_text("brace")
    press(page, "Later")
    expect(page.get_by_text(f"{TAG} is hit by 200 N·s")).to_be_visible()
    type_in(page, "Frame", "30")
    expect(page.get_by_text("falling", exact=True)).to_be_visible()
    choose(page, "Root", "assisted")
    press(page, "Get up now")
    expect(page.locator("pre")).to_contain_text("get_up: true")
    press(page, "Next")
    expect(page.get_by_text("getting_up", exact=True)).to_be_visible()
    cues = yaml.safe_load(page.locator("pre").inner_text())["timeline"]
    wanted = [(0, {"reflexes": ["brace"]}), (30, {"root": "assisted"}), (30, {"get_up": True})]
    assert cues == [{"frame": frame, "character": TAG, **keys} for frame, keys in wanted]
    press(page, "Undo every change")
    expect(field(page, "brace")).not_to_be_checked()
    assert page.locator('img[src="x"]').count() == 0
