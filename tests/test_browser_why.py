"""From Play to a drawn explanation, live, in a saved page and in the lesson."""

import numpy as np
import pytest
from driving import PATIENCE, App, new_context
from playwright.sync_api import expect
from test_browser_layers import CANVAS, picture

from lpdg_viz import example, record


def has_cycle(app):
    return (np.asarray(picture(app.read(CANVAS))) == [0xFF, 0x4F, 0x8B]).all(axis=2).sum() > 20


@pytest.mark.parametrize("name", ["motorcycle", "deconv-text"])
def test_three_clicks_lead_from_play_to_a_drawn_explanation(visit, name):
    app = visit(f"?example={name}").settle()
    app.read("store.send({do: 'speed', speed: 16})")
    app.click("Play")
    app.settle("store.frame.status === 'optimal'")
    app.click("Why?")
    app.until("store.explanation && !store.why.isWorking")
    expect(app.page.locator(".answer")).to_contain_text("less here than any real labelling can")
    expect(app.page.locator(".answer svg.cycle")).to_be_visible()
    app.read("store.camera.move(1, 0, 0)")
    app.page.wait_for_timeout(500)
    assert has_cycle(app)

    app.click("Add this cycle")
    app.until("store.explanation && store.frame.rounds === 1")
    app.page.keyboard.press("Escape")
    expect(app.page.locator(".answer")).to_be_hidden()
    app.tab("Rounds")
    app.page.locator(".rounds tbody tr").first.click()
    expect(app.page.locator(".rounds")).to_contain_text("LPDG when chosen")
    expect(app.page.locator(".main .legend")).to_contain_text("Label changed")


def test_a_saved_page_explains_its_hot_spots_and_says_what_it_lacks(browser, tmp_path):
    record(example("coffee")).save(tmp_path / "run.html")
    with new_context(browser, offline=True) as context:
        app = App(browser, (tmp_path / "run.html").as_uri(), None, context).settle()
        app.page.keyboard.press("w")
        expect(app.page.locator(".answer")).to_contain_text("segments half of each of two labels")
        expect(app.page.get_by_role("button", name="Add this cycle")).to_be_hidden()
        app.read("store.askWhy([0])")
        expect(app.page.locator(".answer")).to_contain_text("only for the largest hot spots")
        assert not app.faults


def test_the_lesson_carries_its_triangle_over_to_a_real_hot_spot(visit):
    page = visit("lesson?scene=9").page
    expect(page.locator(".says")).to_contain_text("Why are they there?", timeout=1000 * PATIENCE)
    expect(page.locator(".lesson .sentence")).to_contain_text("stopped rising")
    page.get_by_role("button", name="Next", exact=True).click()
    expect(page.locator(".says")).to_contain_text("half of each of two disparities")
    expect(page.locator("svg.cycle")).to_be_visible()
    page.get_by_role("button", name="Back", exact=True).click()
    expect(page.locator("svg.cycle")).to_be_hidden()
