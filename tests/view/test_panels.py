"""The served viewer's panels in Chromium: typed numbers, plots, the banner, and shoves."""

from pathlib import Path

import yaml
from view.driving import box, choose, expect, field, open_paused, press, type_in

MARKED_FRAMES = """() => Object.values(window.__viserTestpoints?.uplots ?? {})
    .map(({chart: {data}}) => data[0][data.at(-1).findIndex((value) => value > 1)]).join()"""
TYPED = {
    "Swing, deg, from": "-11.5",
    "Swing, deg, to": "12.345",
    "Friction": "12.5",
    "Damping": "0.075",
    "Drive damping": "1e3",
    **{f"anchor_a.{axis}": keys for axis, keys in zip("xyz", (".01", "-0.02", "+0.03"), strict=True)},
    **{f"anchor_b.{axis}": keys for axis, keys in zip("xyz", ("0.105", "-0.2", "-0.45"), strict=True)},
}
ENTER_AT_ONCE = """(typed) => {
    for (const [label, value] of Object.entries(typed)) {
        const box = Object.assign(document.querySelector(`input[aria-label="${label}"]`), {value});
        box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
    }
}"""


def said(page, words):
    return page.get_by_role("status").filter(has_text=words)


def test_numbers_are_applied_whole_and_never_clamped(page, serve, arm):
    open_paused(page, serve("arm.yaml", "--from", "100", "--to", "200"))
    choose(page, "Slot", "rig.elbow")
    type_in(page, "Frame", "150", delay=80)
    page.wait_for_function(f"({MARKED_FRAMES})() === '150,150,150'")
    type_in(page, "Frame", "250")
    expect(said(page, "250 is out of range. Type a number from 100 to 200.")).to_be_visible()
    expect(box(page, "Frame")).to_have_value("150")

    page.get_by_role("tab", name="Tune").press("Enter")
    press(page, "Reset this slot")
    expect(said(page, "Nothing to reset")).to_be_in_viewport(ratio=0.9)
    type_in(page, "Stiffness", "30000", last=None, delay=80)
    press(page, "Next")
    expect(box(page, "Frame")).to_have_value("151")
    assert (box(page, "Stiffness").input_value(), page.locator("pre").count()) == ("30000", 0)
    page.keyboard.press("Tab")
    expect(page.locator("pre")).to_contain_text("stiffness: 30000")
    page.get_by_text("Anchors", exact=True).first.dispatch_event("click")
    for label, keys in TYPED.items():
        type_in(page, label, keys, delay=20)
    expect(page.locator("pre")).to_contain_text("-0.45")
    for label, keys, words, kept in (
        ("Friction", "-1", "-1 is out of range", "12.5"),
        ("Damping", "<b>", "<b> is not a number", "0.075"),
        ("Swing, deg, from", "20", "backwards, from 20 to 12.345", "-11.5"),
    ):
        type_in(page, label, keys)
        expect(said(page, words)).to_be_visible()
        expect(box(page, label)).to_have_value(kept)
    type_in(page, "Stiffness", "7", last="Escape")
    expect(box(page, "Stiffness")).to_have_value("30000")
    tuned = {
        "anchor_a": [0.01, -0.02, 0.03],
        "anchor_b": [0.105, -0.2, -0.45],
        "angular": {"swing_limit": ["-11.5deg", "12.345deg"], "friction": 12.5, "damping": 0.075},
        "drive": {"stiffness": 3e4, "damping": 1e3},
    }
    assert yaml.safe_load(page.locator("pre").inner_text()) == {"format": "profile/1", "slots": {"elbow": tuned}}
    press(page, "Reset this slot")
    expect(box(page, "Stiffness")).to_have_value("500")


def test_no_number_is_lost_when_a_busy_page_sends_several_at_once(page, serve, arm):
    open_paused(page, serve("arm.yaml", "--to", "5"))
    choose(page, "Slot", "rig.elbow")
    page.get_by_role("tab", name="Tune").press("Enter")
    expect(box(page, "Drive damping")).to_have_value("20")
    page.evaluate(ENTER_AT_ONCE, {"Friction": "3", "Damping": "0.25", "Stiffness": "40", "Drive damping": "17"})
    expect(page.locator("pre")).to_contain_text("damping: 17")
    assert yaml.safe_load(page.locator("pre").inner_text())["slots"] == {
        "elbow": {"angular": {"friction": 3, "damping": 0.25}, "drive": {"stiffness": 40, "damping": 17}}
    }


def test_shoves_follow_the_character_and_errors_stay_in_sight(page, serve, arm):
    scene = (
        "format: scene/1\nframes: 5\ncharacters: {one: {rig: arm.yaml}, two: {rig: arm.yaml, position: [0, 2, 0]}}\n"
    )
    Path("scene.yaml").write_text(scene)
    page.set_viewport_size({"width": 900, "height": 400})
    open_paused(page, serve("scene.yaml"))
    page.get_by_role("tab", name="Direct").press("Enter")
    expect(field(page, "Body")).to_have_value("one.limb")
    choose(page, "Character", "two")
    expect(field(page, "Body")).to_have_value("two.limb")
    type_in(page, "Heading, deg", "-90", delay=80)
    type_in(page, "Heading, deg", "400")
    expect(said(page, "400 is out of range")).to_be_visible()
    type_in(page, "Impulse, N·s", "412.5", last=None, delay=80)
    page.get_by_role("button", name="Shove").click()
    (cue,) = yaml.safe_load(page.locator("pre").inner_text())["timeline"]
    assert (cue["body"], cue["impulse"]) == ("two.limb", [0, -412.5, 0])

    expect(page.get_by_text("scene.yaml", exact=True)).not_to_be_in_viewport()
    arm(limit="40")
    expect(said(page, "arm.yaml:9:")).to_be_in_viewport(ratio=0.9)
    for _ in range(2):
        page.get_by_role("button", name="Collapse panel area").first.click()
    expect(box(page, "Frame")).to_have_count(0)
    arm()
    expect(said(page, "arm.yaml:9:")).to_have_count(0)
    serve.stop()
    expect(said(page, "The connection to rigsim is lost")).to_be_in_viewport(ratio=0.9)
