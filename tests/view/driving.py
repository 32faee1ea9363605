"""Using the served viewer's controls, as a person does."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="The browser tests need Playwright.").expect


def field(page, label):
    return page.locator(f'xpath=//label[text()="{label}"]/ancestor::div[.//input][1]//input[not(@type="hidden")]')


def press(page, name, view="button"):
    page.get_by_role(view, name=name, exact=True).dispatch_event("click")


def choose(page, label, option):
    field(page, label).dispatch_event("click")
    press(page, option, "option")


def open_paused(page, address):
    page.goto(f"{address}?fixedDpr=0.5")
    press(page, "Pause")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def box(page, label):
    return page.locator(f'input[aria-label="{label}"]')


def type_in(page, label, keys, last="Enter", delay=0):
    """Replace what a number box holds, key by key."""
    expect(box(page, label)).not_to_have_value("")
    box(page, label).select_text()
    page.keyboard.type(keys, delay=delay)
    if last:
        page.keyboard.press(last)
