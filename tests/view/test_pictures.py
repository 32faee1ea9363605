"""What Chromium shows of a skinned character, in the offline page and the live one."""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from view.dressed import write_figure, write_scene
from view.driving import choose, expect, open_paused, press, type_in


def until(page, is_right, clip):
    """Wait for a picture whose red pixels, as rows of x and y, pass a test."""
    for _ in range(12):
        red, green, blue = np.array(Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB"), int).T
        if is_right(pixels := np.argwhere(red - np.maximum(green, blue) > 30)):
            return pixels
    raise AssertionError(f"{len(pixels)} red pixels, from {pixels.min(0, initial=999)} to {pixels.max(0, initial=0)}")


def stands(pixels):
    return len(pixels) > 500 and np.ptp(pixels[:, 1]) > 150


def lies(pixels):
    return len(pixels) > 500 and np.ptp(pixels[:, 1]) < 100


def quiet(page):
    """Hide viser's notice about software rendering, which has a red bar."""
    page.add_style_tag(content=".mantine-Notifications-root { display: none }")


def test_the_offline_page_has_skins_frame_numbers_and_layers(page, cli):
    write_figure()
    write_scene(frames=100)
    assert cli("view", "scene.yaml", "--from", "2", "--html", "run.html").status == 0
    page.set_viewport_size({"width": 640, "height": 480})
    page.context.set_offline(True)
    page.goto(Path("run.html").resolve().as_uri() + "?fixedDpr=0.4")
    quiet(page)
    frame, clip = page.get_by_label("Frame", exact=True), {"x": 0, "y": 90, "width": 640, "height": 350}
    expect(frame).to_be_enabled()
    frame.select_text()
    page.keyboard.type("100\n")
    expect(page.get_by_text("of 100 · 1.67 s")).to_be_visible()
    until(page, lies, clip)
    frame.select_text()
    page.keyboard.type("1\n")
    assert frame.evaluate("box => box.validity.rangeUnderflow")
    expect(page.get_by_text("of 100 · 1.67 s")).to_be_visible()
    page.get_by_label("Timeline").fill("0")
    press(page, "Next")
    expect(frame).to_have_value("3")
    until(page, stands, clip)
    expect(page.get_by_label("Limits")).to_be_visible()
    page.get_by_label("Skin off").dispatch_event("click")
    until(page, lambda pixels: not len(pixels), clip)


def test_a_fall_stays_between_the_panels_at_1024_by_768(page, serve):
    write_figure()
    write_scene(frames=100)
    page.set_viewport_size({"width": 1024, "height": 768})
    open_paused(page, serve("scene.yaml"))
    quiet(page)
    choose(page, "Skin", "solid")
    type_in(page, "Frame", "100")
    clip = {"x": 315, "y": 0, "width": 380, "height": 768}
    until(page, lambda pixels: lies(pixels) and 10 < pixels[:, 0].min() < 110 and 270 < pixels[:, 0].max() < 370, clip)
    Path("puppet.glb").unlink()
    expect(page.get_by_text("c0 is drawn without its skin")).to_be_visible()
    until(page, lambda pixels: not len(pixels), clip)
