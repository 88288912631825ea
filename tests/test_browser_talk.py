"""The explorer in a talk: the room that the picture gets, the numbers beside it, and a clicker's keys."""

import pytest
from playwright.sync_api import expect
from test_browser_screen import SMALL, boxes

DRAWN = "panel.scale ** 2 * store.scene.width * store.scene.height / (innerWidth * innerHeight)"
IS_FITTED = "panel.width === panel.element.clientWidth && panel.height === panel.element.clientHeight"
SMALLEST_TYPE = """Math.min(...[...document.querySelectorAll('.inspector *')]
  .filter((each) => each.checkVisibility() && [...each.childNodes].some((node) => node.data?.trim()))
  .map((each) => parseFloat(getComputedStyle(each).fontSize)))"""


def is_on_screen(box, width=1366, height=768):
    return box["width"] > 0 and min(box["left"], box["top"]) >= 0 and box["right"] <= width and box["bottom"] <= height


@pytest.mark.parametrize("name", ["deconv-text", "motorcycle"])
def test_linked_panels_are_alike_and_present_gives_the_picture_the_screen(visit, name):
    app = visit(f"?example={name}&first_sweeps=9").settle().next_round()
    page = app.page
    for width, height in [(1920, 1080), (1024, 768), (1024, 1366), (400, 800), (1366, 768)]:
        page.set_viewport_size({"width": width, "height": height})
        main, other = boxes(page, ".main > .panel, .labelling > .panel")
        assert (main["width"], main["height"]) == pytest.approx((other["width"], other["height"]), abs=0.1)
        assert main["left"] == other["left"] or main["top"] == other["top"]
    app.click("Present")
    app.until(f"{IS_FITTED} && {DRAWN} > 0.6", seconds=20)
    numbers = boxes(page, ".stat:not([hidden])")
    assert len({round(box["bottom"]) for box in numbers}) == 1
    assert all(map(is_on_screen, numbers + boxes(page, ".main > .panel, .main .key, .sentence span, .present")))
    app.choose("View", "Gaps").tab("Hot spots")
    page.locator(".spots tbody tr").first.click()
    expect(page.locator(".inspector h4").first).to_contain_text("at step")
    page.keyboard.press("Escape")
    expect(page.locator(".spots")).to_be_visible()


def test_a_second_gap_is_named_beside_the_first(visit):
    app = visit("?example=triangle").settle().next_round()
    numbers, totals = app.page.locator(".stat:visible"), app.page.locator(".totals")
    first = ["Best energy5.000", "Lower bound3.000", "Gap2.000"]
    expect(numbers).to_have_text([*first, "Decoding's gap3.000", "Clusters0"])
    expect(totals).to_have_text("Local gaps sum to 3.000, the gap of the relaxation's own decoding")
    app.page.keyboard.press("b")
    expect(numbers).to_have_text([*first, "Clusters0"])
    expect(totals).to_have_text("Local gaps sum to 2.000, the gap of the best labelling")


def test_a_clicker_is_never_trapped(visit):
    app = visit("?example=deconv-text&first_sweeps=9").settle()
    page, press, speed = app.page, app.page.keyboard.press, app.field("Speed")
    speed.select_option("0.25")
    speed.press("PageDown")
    app.settle("store.frame.phase === 'score'")
    app.tab("Layers")
    slider = page.locator(".layer input[type=range]:visible").first
    slider.click()
    opacity, step = slider.input_value(), app.read("store.frame.step")
    press("ArrowLeft")
    app.settle(f"store.frame.step === {step - 1}")
    slider.click()
    for key in ["PageDown"] * 4 + ["PageUp"] * 2:
        press(key)
    app.settle("store.frame.phase === 'score' && store.frame.rounds === 1")
    assert (speed.input_value(), slider.input_value()) == ("0.25", opacity)
    app.click("Present")
    press(" ")
    app.until("store.state.mode === 'play'")
    for _ in range(3):
        press(" ")
    app.settle()
    expect(page.locator("button.present")).to_have_text("Exit")


def test_a_click_acts_at_once_and_the_tooltip_keeps_to_its_panel(visit):
    app = visit(SMALL).settle().next_round().step()
    page = app.page
    page.evaluate(
        "addEventListener('pointerup', () => (window.picked = document.querySelector('.explorer').store.selection))"
    )
    page.mouse.click(*app.screen_point(10.5, 9.5))
    assert len(page.evaluate("picked")) == 1
    app.read("store.setLayers(store.offeredLayers.map(({key}) => key))")
    page.set_viewport_size({"width": 1366, "height": 600})
    app.until(IS_FITTED)
    page.mouse.move(*app.screen_point(9.5, 14.5))
    expect(page.locator(".main .tooltip")).to_contain_text("Share of the gap")
    panel, tooltip = boxes(page, ".main > .panel, .main .tooltip")
    assert panel["top"] <= tooltip["top"] < tooltip["bottom"] <= panel["bottom"] + 1


def test_the_inspector_writes_names_and_numbers_that_can_be_read(visit):
    app = visit("?example=coffee").settle().step()
    app.page.set_viewport_size({"width": 1024, "height": 768})
    names, tables = app.read("store.scene.labelNames"), app.page.locator(".inspector .tables")
    for nodes, cells in [("[5]", 2 * len(names)), ("store.geometry.ends(5)", 2 * len(names) ** 2)]:
        app.read(f"store.select({nodes})")
        expect(tables.locator("td")).to_have_count(cells)
        assert tables.locator("th[scope=row]").all_inner_texts()[: len(names)] == names
        assert app.read(SMALLEST_TYPE) >= 11
    written = tables.locator("td").all_inner_texts()
    costs = app.read("['original', 'reparameterised'].flatMap((name) => [...store.inspection.arrays[name]])")
    assert [float(text.replace("−", "-")) for text in written] == pytest.approx(costs, abs=0.0051)
    assert len({len(text.split(".")[1]) for text in written}) == 1
    expect(app.page.locator(".equation")).to_contain_text(f"cost at {names[app.read('store.inspection.labels[0]')]}")
    app.open("Motorcycle").read("store.select([5, 6])")
    expect(app.page.locator(".inspector .costs image")).to_have_count(2)
    assert app.read(SMALLEST_TYPE) >= 11
