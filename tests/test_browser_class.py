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
                expect(page.locator(".live .sentence")).to_contain_text("candidate clusters", timeout=1000 * PATIENCE)
        for row, first in enumerate(firsts.get(scene, [])):
            expect(values(page, row).first).to_have_text(first)
        if scene > 6:
            page.get_by_label("Speed").select_option("16")
            expect(caption).to_contain_text("Optimal labelling", timeout=1000 * PATIENCE)
            page.get_by_label("Speed").select_option("1")
    for _ in range(3):
        page.keyboard.press("PageUp")
    expect(page.locator(".lesson[data-scene='7']")).to_have_attribute("data-beat", "2")
    page.wait_for_function("document.querySelector('.lesson').store.state.mode === 'play'")
    page.keyboard.press(".")
    page.wait_for_function("document.querySelector('.lesson').store.state.mode === 'paused'")
    expect(page.locator(".live .sentence")).not_to_contain_text("Certified")
    step = page.locator(".live .step").inner_text()
    page.reload()
    expect(page.locator(".lesson[data-scene='7'][data-beat='2'] .step")).to_have_text(step)


def test_the_lessons_sentence_follows_its_controls_and_outlasts_a_reload(visit):
    page = open_lesson(visit, "?scene=6")
    says, flip = page.locator(".says"), page.get_by_title("Flip this label").nth(1)
    page.locator(".control input").focus()
    for _ in range(10):
        page.keyboard.press("ArrowRight")
    expect(says).to_contain_text("certified optimal")
    flip.press("Enter")
    expect(flip).to_be_focused()
    for _ in range(2):
        expect(says).to_have_text("The energy is 7 and the bound is 5, which leaves a gap of 2.")
        page.reload()
    page.locator(".dot").nth(4).click()
    page.locator(".offer").first.click()
    expect(says).to_contain_text("closes the gap")
    page.locator(".dot").first.click()
    flip.click(), page.get_by_title("Flip this label").nth(2).click()
    expect(says).to_contain_text("energy 9")
    size = "parseFloat(getComputedStyle(document.querySelector('.says')).fontSize)"
    before = page.evaluate(size)
    page.keyboard.press("p")
    assert page.evaluate(size) > 1.15 * before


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
    expect(page.locator(".live .sentence")).to_contain_text("candidate clusters", timeout=1000 * PATIENCE)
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
        first.page.goto("about:blank")
        first.page.go_back()
        assert first.settle().read("store.frame.status") == "optimal"
        first.page.goto(f"{server.url}/?example=deconv-maze")
        first.settle("store.scene.title === 'Blurred maze'")


def test_tabs_come_back_after_a_restart_of_the_server(visit):
    with running() as server:
        linked, uploaded, compare = (visit(path, server.url) for path in ("?example=triangle&step=2", "", "compare"))
        uploaded.pick("Your UAI model")
        uploaded.upload("Model", {"name": "m.uai", "mimeType": "text/plain", "buffer": b"MARKOV 1 2 0"})
        uploaded.settle("store.scene.title === 'm.uai'"), linked.settle()
    expect(compare.page.get_by_text("The server does not answer")).to_be_visible()
    with running(port=server.port):
        expect(uploaded.page.get_by_text("The server has forgotten this tab")).to_be_visible(timeout=1000 * PATIENCE)
        uploaded.settle("store.scene.title === 'Blurred text'")
        assert linked.settle().step().read("[store.scene.title, store.frame.step]") == ["Frustrated triangle", 3]
        compare.pick("Frustrated").click("Start")
        compare.page.wait_for_function("document.querySelector('.compare').page.state.done === 1")
        for leave in (compare.page.reload, lambda: (compare.page.goto("about:blank"), compare.page.go_back())):
            leave()
            expect(compare.page.locator(".lanes section:visible")).to_have_count(5)
