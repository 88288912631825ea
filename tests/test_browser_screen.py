"""What the explorer's screen says, and what fingers, keys and double-clicks do to it."""

import re

import numpy as np
import pytest
from driving import App, new_context
from playwright.sync_api import expect

from lpdg_viz.history.packing import decode_gaps

SMALL = "?example=deconv-text&crop_width=20&first_sweeps=9"
PARTS = ".stages li:not([hidden]), .stat:not([hidden]), .transport > *, .tools, .zoom, .sentence"
MIDDLE = (
    "store.geometry.scopes('%s').outline(%s).reduce((a, b, _, all) => a.map((v, i) => v + b[i] / all.length), [0, 0])"
)


def boxes(page, selector):
    """Find and measure in one call: between a locator's two, a chart may redraw, and its old parts then measure 0."""
    measure = "(all) => [...document.querySelectorAll(all)].map((each) => each.getBoundingClientRect().toJSON())"
    found = page.evaluate(measure, selector)
    assert found
    return found


def plane(app, name):
    return decode_gaps(np.array(app.read(f"[...store.plane('{name}')]")))


def hover(app, x, y):
    """The tooltip's lines, each with the one after it."""
    app.page.mouse.move(*app.screen_point(x, y))
    lines = app.page.locator(".main .tooltip").inner_text().replace("−", "-").splitlines()
    return dict(zip(lines, [*lines[1:], ""], strict=True))


def only(app, *keys):
    app.read(f"store.scene.layers.forEach(({{key}}) => store.setLayer(key, {{visible: {list(keys)}.includes(key)}}))")


def test_every_layer_tells_its_own_values(visit):
    app = visit(SMALL).settle().next_round()
    totals, width = app.page.locator(".totals"), app.read("store.scene.width")
    for keys, name, words in [(["share"], "decoded", "relaxation's own decoding"), (["truth"], "truth", "truth")]:
        only(app, *keys)
        total = re.fullmatch(f"Local gaps sum to (?:about )?(.+), the gap of the {words}", totals.inner_text())[1]
        assert float(total.replace(",", "")) == pytest.approx(plane(app, f"{name}.share").sum(), rel=0.01)
    for key, name, row in [
        ("truth", "truth.share", "Share against the truth"),
        ("doubt", "margin", "Margin to the next label"),
        ("change", "{}.change", "Change in the gap"),
    ]:
        only(app, key)
        y, x = divmod(int(plane(app, name).argmax()), width)
        rows = hover(app, x + 0.5, y + 0.5)
        assert abs(float(rows[row])) == pytest.approx(plane(app, name).max(), rel=0.01)
        assert ("Share of the gap" in rows) == (key != "truth")
    for key, name, row in [
        ("candidates", "candidates.lpdg", "LPDG"),
        ("sontag", "candidates.sontag", "Sontag's score"),
    ]:
        only(app, key)
        scores = plane(app, name)
        assert float(hover(app, *app.read(MIDDLE % ("candidates", scores.argmax())))[row]) == pytest.approx(
            scores.max(), rel=0.01
        )
    expect(app.page.locator(".main .legend .key:has(.bar)")).to_contain_text("Sontag's score")
    only(app.step(), "clusters")
    assert "Its own gap" in hover(app, *app.read(MIDDLE % ("clusters", 0)))
    title, ticks = (boxes(app.page, f".side .area text[{part}]") for part in ("transform", "text-anchor=end"))
    assert min(tick["left"] for tick in ticks) - title[0]["right"] > 4


def test_double_clicks_and_keys(visit):
    app = visit("?example=triangle").settle().next_round()
    page, press = app.page, app.page.keyboard.press
    app.click("Zoom in")
    page.mouse.dblclick(*app.screen_point(*app.read("store.geometry.at(2)")))
    assert app.read("[store.camera.zoom, store.selection]") == [1, []]
    app.read("store.select([0, 1, 2])")
    expect(page.locator(".inspector .tables tr")).to_have_count(9)
    page.get_by_role("tab", name="Inspector", selected=True).wait_for()
    page.get_by_role("button", name="Add this cluster").dblclick()
    app.settle("store.state.trial?.chosen !== undefined")
    assert app.read("store.state.notice") == ""
    step = app.read("store.frame.step")
    page.get_by_role("button", name="Step back").press(" ")
    app.settle(f"store.frame.step === {step - 1}")
    app.tab("Pursuit")
    app.enter("Batch", 7)
    app.until("store.form.undo.includes('Batch')")
    for key, is_undone in [("Control+z", True), ("Control+Shift+Z", False), ("Meta+z", True), ("Control+y", False)]:
        press(key)
        app.until(f"{'' if is_undone else '!'}store.form.redo")
        assert (app.field("Batch").input_value() != "7") == is_undone
    page.keyboard.type("5")
    press("Control+z")
    expect(app.field("Batch")).to_have_value("7")
    page.locator(".sidebar select:visible").first.press("Control+z")
    app.until("store.form.redo?.includes('Batch')")
    page.get_by_role("button", name="Keyboard shortcuts").dblclick()
    expect(page.get_by_role("dialog")).to_contain_text("Redo")


def test_a_tablet_has_room_values_and_pinch(browser, server):
    tablet = new_context(browser, viewport={"width": 1024, "height": 768}, has_touch=True)
    app = App(browser, server.url, SMALL, tablet).settle().finish()
    page = app.page
    expect(page.get_by_role("tab", name="Pursuit")).to_be_in_viewport()
    [whole] = boxes(page, ".explorer")
    for part in boxes(page, PARTS):
        assert part["width"] and whole["left"] <= part["left"] and part["right"] <= whole["right"] + 1 <= 1024
        assert part["bottom"] <= 768
    assert page.get_by_label("Timeline").bounding_box()["width"] > 300
    x, y = app.screen_point(10.5, 8.5)
    session = tablet.new_cdp_session(page)
    for kind, reach in [("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", 0)]:
        fingers = [{"x": x + side * reach, "y": y} for side in (-1, 1) if reach]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    app.until("Math.abs(store.camera.zoom - 2) < 0.01")
    assert app.screen_point(10.5, 8.5) == pytest.approx((x, y), abs=12)
    page.touchscreen.tap(*app.screen_point(11.5, 8.5))
    app.until("store.selection.length === 1")
    expect(page.locator(".main .tooltip")).to_contain_text("Pixel (11, 8)")
    expect(page.locator(".main .tooltip")).to_be_visible()
    tablet.close()
    assert not app.faults


def test_inequalities_and_the_core_are_shown_in_their_own_words(visit):
    app = visit("?example=spin-glass&step=6").settle("store.frame.step === 6")
    page = app.page
    expect(page.locator(".beyond")).to_contain_text("semidefinite")
    app.read("store.select([3])")
    expect(page.locator(".inspector")).to_contain_text("Multiplier")
    app.tab("Layers")
    app.tab("Hot spots")
    expect(page.get_by_label("Violated inequalities", exact=True)).to_be_checked()
    assert not any(word in page.locator("body").inner_text() for word in ("LPDG", "Sontag"))
    app.tab("Problem")
    app.open("Frustrated").tab("Pursuit")
    app.choose("Solve the loose core", "At once").finish()
    expect(page.locator(".main .legend")).to_contain_text("Core")
    expect(page.locator(".sentence")).to_contain_text("by elimination of the core")
