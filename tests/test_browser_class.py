"""The lesson, and several visitors at once, in a real browser. `visit` blocks every outside request."""

import pytest
from driving import PATIENCE, running
from playwright.sync_api import expect


def open_lesson(visit, query=""):
    page = visit(f"lesson{query}").page
    page.locator(".lesson .term").first.wait_for(timeout=1000 * PATIENCE)
    return page


def values(page, row):
    return page.locator(".formula").nth(row).locator(".term b")


def test_the_keyboard_walks_the_lesson(visit):
    page = open_lesson(visit)
    # The first number of each formula, at the last beat. The triangle's LP has the value 3, and its optimum is 5.
    firsts = {1: ["5"], 2: ["3"], 3: ["5", "3"], 4: ["18", "15"], 5: ["2", "0", "5"], 6: ["5", "5"]}
    root, caption = page.locator(".lesson"), page.locator(".live .caption").last
    for scene, beats in enumerate([3, 2, 2, 3, 3, 2, 3, 3], 1):
        for beat in range(beats):
            if (scene, beat) != (1, 0):
                page.keyboard.press("PageDown")
            expect(root).to_have_attribute("data-scene", str(scene))
            expect(root).to_have_attribute("data-beat", str(beat))
            if scene > 6 and beat == 1:
                expect(page.locator(".live .sentence")).to_contain_text("solved but loose", timeout=1000 * PATIENCE)
        for row, first in enumerate(firsts.get(scene, [])):
            expect(values(page, row).first).to_have_text(first)
        if scene > 6:
            expect(caption).to_contain_text("Optimal labelling", timeout=1000 * PATIENCE)
    page.keyboard.press("PageDown")
    for _ in range(3):
        page.keyboard.press("PageUp")
    expect(root).to_have_attribute("data-scene", "7")


def test_a_term_lights_its_place_and_a_flip_changes_the_numbers(visit):
    page = open_lesson(visit)
    expect(values(page, 0)).to_have_text(["12", "0", "0", "0", "4", "4", "4"])
    expect(page.locator(".card[data-region='02'] .cells span")).to_have_text(["4", "0", "0", "4"])
    page.get_by_title("Flip this label").nth(2).click()
    expect(values(page, 0)).to_have_text(["7", "0", "0", "3", "4", "0", "0"])
    page.locator(".term[data-lights='02']").hover()
    expect(page.locator(".card.lit")).to_have_attribute("data-region", "02")


def test_a_term_of_a_live_scene_shows_its_layer(visit):
    page = open_lesson(visit, "?scene=7")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".live .sentence")).to_contain_text("solved but loose", timeout=1000 * PATIENCE)
    picture = "document.querySelector('.lesson').panel.canvas.toDataURL()"
    before = page.evaluate(picture)
    page.locator(".term.energy").first.hover()
    assert page.evaluate(picture) != before


@pytest.mark.parametrize("path", ["", "lesson", "compare"])
def test_every_page_renders_with_no_network(visit, path):
    page = visit(path).page
    page.locator(".lpdg :is(.picture, .card):visible").first.wait_for(timeout=1000 * PATIENCE)
    assert page.evaluate("[...document.fonts].filter((font) => font.status === 'error').length") == 0


def test_visitors_are_isolated_and_a_newcomer_past_the_cap_is_told(visit):
    with running(extra=["--max-visitors", 2]) as server:
        first, second = (visit(url=server.url).settle() for _ in range(2))
        first.open("Frustrated").finish()
        assert second.step().read("[store.scene.title, store.state.head]") == ["Blurred text", 1]
        third = visit(url=server.url)
        expect(third.page.get_by_text("all 2 places are taken")).to_be_visible(timeout=1000 * PATIENCE)
        first.page.reload()
        assert first.settle().read("store.frame.status") == "optimal"
