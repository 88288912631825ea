"""The explorer's main path, in a real browser."""

import contextlib
import re
import sys
import tomllib

import pytest
from driving import ROOT, running
from playwright.sync_api import expect
from proxying import proxy

from lpdg_viz import Options, Solver, example
from lpdg_viz.hosts.streamlit.server import CONFIG
from lpdg_viz.problems.examples import EXAMPLES

# On every animation frame, look at the page as a person would.
WATCH = """() => {
  const root = document.querySelector(".explorer");
  const canvas = root.querySelector(".main .picture");
  const probe = new OffscreenCanvas(16, 16).getContext("2d", {willReadFrequently: true});
  const seen = (window.seen = {looks: 0, blank: 0, dimmed: 0, remounted: 0, zooms: new Set(), relaxed: null});
  root.store.on("frame", () => {
    const {frame} = root.store;
    if (frame.rounds === 0) seen.relaxed = frame.decoded?.errorPercent;
  });
  (function look() {
    seen.looks++;
    probe.clearRect(0, 0, 16, 16);
    probe.drawImage(canvas, 0, 0, 16, 16);
    const colours = new Set(new Uint32Array(probe.getImageData(0, 0, 16, 16).data.buffer)).size;
    seen.blank += colours < (root.store.showsOutcome ? 2 : 8); // restored text has two
    seen.remounted += !canvas.isConnected || document.querySelector(".main .picture") !== canvas;
    for (let element = canvas; element; element = element.parentElement) {
      seen.dimmed += getComputedStyle(element).opacity < 1;
    }
    seen.zooms.add([root.store.camera.zoom, root.store.camera.x, root.store.camera.y].join());
    requestAnimationFrame(look);
  })();
}"""


def play_zoomed_and_watched(app):
    app.page.mouse.move(*app.screen_point(20, 10))
    app.page.mouse.wheel(0, -200)
    app.until("store.camera.zoom > 1.2")
    app.page.evaluate(WATCH)
    app.click("Play")
    app.until("store.frame.step > 5")
    app.tab("Pursuit")
    app.enter("Tolerance", 0.00009)
    app.settle("store.frame.status")
    expect(app.page.locator(".stages .current")).to_have_text("Certified optimal")
    seen = app.page.evaluate("({...seen, zooms: seen.zooms.size})")
    assert seen["looks"] > 20
    assert (seen["blank"], seen["dimmed"], seen["remounted"], seen["zooms"]) == (0, 0, 0, 1)
    return seen


def test_one_click_takes_the_opening_demo_from_broken_to_certified(app):
    assert app.read("store.scene.title") == "Blurred text"
    assert play_zoomed_and_watched(app)["relaxed"] > 10
    assert float(app.page.locator(".labelling .caption span").inner_text().split("%")[0]) < 2


def test_motorcycle_certifies_with_a_cluster(app):
    play_zoomed_and_watched(app.open("Motorcycle"))
    assert int(app.page.locator(".stat.clusters b").inner_text()) >= 1
    energy = app.page.locator(".stat.energy b").inner_text()  # it lies halfway between two last digits
    expect(app.page.locator(".stat.bound b")).to_have_text(energy)
    expect(app.page.locator(".sentence")).to_contain_text(energy)


def test_the_transport_buttons(app):
    assert app.step().read("store.frame.phase") == "relax"
    assert app.next_round().read("store.frame.phase") == "score"
    assert app.step().read("store.frame.phase") == "add"
    app.click("Play")
    app.until("store.frame.phase === 'tighten'")
    app.click("Pause")
    paused = app.settle().read("store.frame.step")
    app.page.wait_for_timeout(400)
    assert app.read("[store.frame.step, store.frame.status]") == [paused, None]
    assert app.finish().read("store.frame.status") == "optimal"
    app.click("Reset")
    app.settle("store.frame.step === 0 && store.state.head === 0")


def test_a_new_batch_takes_effect_at_the_next_scoring(app):
    app.next_round().step().tab("Pursuit")
    app.enter("Batch", 7)
    app.until("store.state.changes.length")
    app.next_round().step()
    expect(app.page.locator(".stat.clusters b")).to_have_text("107")


def test_a_step_of_a_number_suits_its_size(visit):
    app = visit("?example=triangle").settle()
    app.tab("Pursuit")
    app.click("More: Tolerance")
    app.until("store.share.query.includes('tolerance=0.0002')")


def test_hovering_shows_the_librarys_values(app):
    app.next_round()
    solver = Solver(example("deconv-text").mrf, Options(**EXAMPLES["deconv-text"].options))
    shares = next(frame for frame in solver.steps() if frame.phase == "score").decoded_gaps.per_pixel
    row, column = divmod(int(shares.argmax()), 50)
    app.page.mouse.move(*app.screen_point(column + 0.5, row + 0.5))
    lines = app.page.locator(".main .tooltip").inner_text().splitlines()
    assert lines[0] == f"Pixel ({column}, {row})"
    assert float(lines[lines.index("Share of the gap") + 1]) == pytest.approx(shares.max(), rel=0.01)


def test_every_layer_has_a_switch_and_an_opacity_that_change_the_picture(app):
    app.next_round().step().step().tab("Layers")
    app.page.get_by_label("Best labelling", exact=True).check()
    rows = app.page.locator(".layer", has_not_text=re.compile("Core|changed|Pin")).all()  # this step has none of those
    for row in rows:
        row.get_by_role("checkbox").uncheck()
    bare = app.read("panel.canvas.toDataURL()")
    assert len(rows) >= 7
    for row in rows:
        expect(row.get_by_role("slider")).to_be_hidden()
        row.get_by_role("checkbox").check()
        shown = app.read("panel.canvas.toDataURL()")
        row.get_by_role("slider").fill("0.3")
        assert len({bare, shown, app.read("panel.canvas.toDataURL()")}) == 3, row.inner_text()
        expect(app.page.locator(".main .legend .key").first).to_be_visible()
        row.get_by_role("checkbox").uncheck()


def test_a_bad_setting_is_explained_and_keeps_the_run(app):
    app.step().page.get_by_text("Crop and scale").click()
    app.enter("Crop: left", 900)
    expect(app.page.get_by_role("alert")).to_contain_text("crop begins outside the picture")
    assert app.read("store.frame.step") == 1


def test_streamlit_run_works_in_the_checkout(visit):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true", "--server.port"]
    with running(command) as server:
        assert visit(url=server.url).open("Frustrated").finish().read("store.frame.best.energy") == 5


@pytest.mark.parametrize("keeps_prefix", [False, True])
def test_behind_a_proxy_with_a_prefix(visit, server, keeps_prefix):
    own = running(extra=["--base-url", "/user/ada"]) if keeps_prefix else contextlib.nullcontext(server)
    with own as backend, proxy(backend.url, "/user/ada", keeps_prefix) as url:
        app = visit("?example=triangle", url).settle()
        app.click("Play")
        assert app.settle("store.frame.status").read("store.frame.status") == "optimal"
        expect(app.page.locator(".side .area .line[d^=M]").first).to_be_attached()
        app.tab("Share")
        with app.page.expect_download():
            app.choose("Export", "Trace").click("Download")
        app.page.get_by_role("link", name="Lesson").click()
        app.page.locator(".lesson .term").first.wait_for()
        app.page.reload()
        app.page.locator(".lesson .term").first.wait_for()
        app.page.goto("about:blank")


def test_the_checkout_and_the_package_configure_streamlit_alike():
    def flatten(table, prefix=""):
        for name, value in table.items():
            yield from (flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)])

    assert dict(flatten(tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text()))) == CONFIG
    assert CONFIG["server.address"] == "127.0.0.1" and not CONFIG["browser.gatherUsageStats"]
