"""The brush, the sliders and the typed costs, in a real browser."""

import numpy as np
import pytest
from driving import App, new_context
from PIL import Image
from playwright.sync_api import expect
from test_segmentation import DISC, PHOTO

EDITS = "(store.state.arrays.edits?.length ?? 0)"


def editing(app, act):
    """Do something that makes one edit, and wait until the run has ended."""
    before = app.read(EDITS)
    act()
    app.settle(f"{EDITS} === {before + 1} && store.frame.status && store.frame.step === store.state.head")


def draw(app, *points):
    app.page.mouse.move(*app.screen_point(*points[0]))
    app.page.mouse.down()
    for point in points[1:]:
        app.page.mouse.move(*app.screen_point(*point), steps=4)
    editing(app, app.page.mouse.up)


def pins(app):
    return np.array(app.read("Array.from(store.plane('pins') ?? [])")) - 1


def test_a_photograph_three_strokes_a_correction_and_a_certified_mask(app, tmp_path):
    Image.fromarray(PHOTO).resize((900, 600), Image.Resampling.NEAREST).save(tmp_path / "photo.jpg", quality=95)
    app.pick("Your photograph").upload("Photograph", tmp_path / "photo.jpg")
    app.settle("store.scene.title === 'photo.jpg' && store.tool === 'brush' && store.scene.width === 450")
    draw(app, (150, 150), (250, 150))
    draw(app, (350, 270), (420, 200))  # with the wrong label
    app.click("background")
    draw(app, (20, 20), (430, 20))
    assert app.read("store.plane('best.labels')[235 * 450 + 385]") == 1
    app.field("Size of the brush").fill("12")
    draw(app, (350, 270), (420, 200))
    expect(app.page.locator(".stages .current")).to_have_text("Certified with pins")
    app.page.reload()
    app.settle("store.frame.status === 'optimal'").tab("Share")
    app.choose("Export", "Segmentation mask (PNG)")
    with app.page.expect_download() as download:
        app.click("Download")
    mask = np.asarray(Image.open(download.value.path()))
    assert mask.shape == (600, 900) and (mask[5::10, 5::10] == 255 * DISC).mean() > 0.99


def test_dragging_smoothness_solves_as_it_moves_and_is_undone_at_once(visit):
    app = visit("?example=motorcycle&scale=0.1").settle().finish()
    app.field("Go on to the proof").uncheck()
    box, scene = (
        app.field("Slider: Smoothness").bounding_box(),
        app.page.evaluate_handle("document.querySelector('.explorer').store.scene"),
    )
    app.page.mouse.move(box["x"] + 0.22 * box["width"], middle := box["y"] + box["height"] / 2)
    app.page.mouse.down()
    for moves, part in enumerate((0.4, 0.6, 1), 1):
        app.page.mouse.move(box["x"] + part * box["width"], middle)
        app.until(f"{EDITS} >= {moves} && store.plane('edited')?.includes(1)")
    app.page.mouse.up()
    app.settle("store.frame.status && store.share.query.includes('smoothness%3D50')")
    assert scene.evaluate("(scene) => scene === document.querySelector('.explorer').store.scene")
    expect(app.page.locator(".main .legend")).to_contain_text("Changed by the edit")
    app.click("Undo")
    expect(app.field("Smoothness")).to_have_value("10")
    expect(app.field("Slider: Smoothness")).to_have_value("10")


def test_pins_and_costs_by_keyboard_alone(visit):
    app = visit("?example=motorcycle&scale=0.1").settle().finish()
    keys, optimum = app.page.keyboard, app.read("store.frame.best.energy")
    for key in "dll":
        keys.press(key)
    keys.down("Shift")
    for _ in range(5):
        keys.press("ArrowRight")
    editing(app, lambda: keys.up("Shift"))
    stroke = np.flatnonzero(pins(app) == 3)
    assert len(stroke) > 5 and app.read("store.frame.pinsCost") == pytest.approx(
        app.read("store.frame.best.energy") - optimum
    )
    expect(app.page.locator(".stat.pins")).to_contain_text("Cost of the pins")
    keys.press("e")
    editing(app, lambda: keys.press("Enter"))
    assert 0 < (pins(app) == 3).sum() < len(stroke)
    for key in ("Escape", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
        keys.press(key)
    app.page.get_by_text("Change these costs").press("Enter")
    app.field("Cost of 15").fill("-500")
    editing(app, lambda: keys.press("Enter"))
    assert app.read("store.plane('best.labels')[store.selection[0]]") == 15


def test_a_finger_draws_and_two_fingers_only_zoom(browser, server):
    with new_context(browser, has_touch=True, is_mobile=True, viewport={"width": 390, "height": 844}) as context:
        app = App(browser, server.url, "?example=coffee", context).settle()
        app.click("Brush")
        touch, before = context.new_cdp_session(app.page), pins(app)

        def gesture(*moments):
            kinds = ["touchStart", *["touchMove"] * (len(moments) - 1), "touchEnd"]
            for kind, points in zip(kinds, [*moments, []], strict=True):
                places = [
                    dict(zip("xy", app.screen_point(*point), strict=True), id=at) for at, point in enumerate(points)
                ]
                touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": places})

        editing(app, lambda: gesture([(3, 12)], [(3, 14)], [(3, 18)]))
        assert (pins(app) == 1).sum() > (before == 1).sum() + 3
        gesture([(15, 10), (19, 10)], [(12, 10), (22, 10)])
        app.until("store.camera.zoom > 1")
        assert app.settle().read(EDITS) == 1 and app.faults == []
