"""What the explorer brings forward: the phase's own layer, named views, the outcome and the gallery."""

from playwright.sync_api import expect

from lpdg_viz.problems.examples import EXAMPLES
from lpdg_viz.viewer import THUMBNAILS

IN_FRONT = """panel.layers().filter(({key, marks}) => store.strength(marks[0].scale) === 1 &&
  !['core', 'edited', 'pins'].includes(key)).map(({key}) => key)"""


def test_each_phase_brings_its_layer_forward_until_the_layers_are_set(visit):
    app = visit("?first_sweeps=20&step=5").settle("store.frame.step === 5")
    assert app.read(IN_FRONT) == ["share"]
    assert app.next_round().read(IN_FRONT) == ["share", "candidates"]
    assert app.step().read(f"[{IN_FRONT}, store.strength('chosen')]") == [["share"], 1]
    app.choose("View", "Gaps")
    assert app.read(IN_FRONT) == ["share", "edge"]
    app.page.wait_for_url("**/*layers=share,edge,core*")
    app.page.reload()
    expect(app.field("View")).to_have_value("Gaps")
    app.settle().tab("Layers")
    app.field("Labelling").check()
    expect(app.field("View")).to_have_value("Your layers")
    app.page.locator(".stats").click()
    app.page.keyboard.press("v")
    expect(app.field("View")).to_have_value("Follow the phases")
    assert app.step().read(IN_FRONT) == ["share"]


def test_a_certified_run_ends_on_before_and_after(visit):
    app = visit("?example=junction").settle().finish()
    assert app.read("store.before.phase") == "score" and app.read("store.before.gap") > 0.1
    app.page.mouse.move(*app.screen_point(*app.read("store.geometry.at(store.scene.width * 5 + 2)")))
    assert app.read("panel.seenAt(store.camera.pointer).store.frame === store.before")
    divider = app.page.get_by_role("slider", name="Before and after")
    divider.press("ArrowRight")
    expect(divider).to_have_attribute("aria-valuenow", "55")
    divider.hover()
    app.page.mouse.down()
    app.page.mouse.move(0, 300)
    app.page.mouse.up()
    expect(divider).to_have_attribute("aria-valuenow", "0")
    assert app.read("store.frame.status") == "optimal"
    divider.hover()
    app.page.mouse.down()
    app.page.mouse.move(1300, 300)
    app.page.mouse.up()
    last, place = app.read("store.frame.step"), app.screen_point(2.5, 5.5)
    app.page.mouse.dblclick(*place)
    app.field("Speed").select_option("2")  # once this is answered, so is all that the double-click sent
    app.settle(f"store.state.speed === 2 && store.frame.step === {last} && !store.selection.length")
    app.page.mouse.click(*place)
    app.settle("store.inspection.step === store.before.step && store.frame.step === store.before.step")
    assert app.read("store.selection") == [5 * app.read("store.scene.width") + 2]
    expect(divider).to_be_hidden()


def test_the_gallery_has_a_picture_and_a_line_for_each_example(app):
    assert {path.stem for path in THUMBNAILS.iterdir()} == set(EXAMPLES)
    app.page.locator("button.opener").click()
    for kind in EXAMPLES.values():
        card = app.page.locator(".gallery button", has_text=kind.description)
        card.scroll_into_view_if_needed()
        expect(card.locator("img")).to_have_js_property("naturalWidth", 440)
    app.page.keyboard.press("Escape")
    expect(app.page.locator(".gallery")).to_be_hidden()
    expect(app.page.locator("button.opener")).to_be_focused()
