"""Links, exports, saved runs and presenting, in a real browser."""

import shlex

import av
import nbformat
import numpy as np
import pytest
from driving import App, new_context
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from lpdg_viz import example, record
from lpdg_viz.exports import EXPORTS

LOOK = "[store.frame.step, store.frame.bound, store.against, store.layers, store.palette.range]"
CAMERA = "[store.camera.zoom, store.camera.x, store.camera.y]"
FRAME = "[store.frame.step, store.frame.bound, store.frame.sentence, store.frame.arrays['best.share'].join()]"


def download(app, name, folder):
    app.tab("Share")
    app.choose("Export", EXPORTS[name].title)
    with app.page.expect_download(timeout=120_000) as event:
        app.click("Download")
    event.value.save_as(path := folder / event.value.suggested_filename)
    return path


def steer(app):
    """Leave the defaults in every way that a link holds."""
    app.enter("Noise", 0.04)
    app.until("location.search.includes('noise')")
    app.settle().next_round().tab("Pursuit")
    app.enter("Batch", 170)
    app.until("store.state.changes.length")
    app.next_round().step().tab("Layers")
    app.page.get_by_label("Best labelling", exact=True).check()
    app.page.get_by_label("Ambiguity", exact=True).check()
    app.page.mouse.move(*app.screen_point(20, 10))
    app.page.mouse.wheel(0, -300)
    app.until("location.search.includes('view=') && location.search.endsWith(`step=${store.frame.step}`)")


def test_a_link_reopens_the_same_frame_and_the_command_the_same_run(app, visit, lpdg):
    steer(app)
    app.tab("Share")
    app.click("Copy link")
    link = app.page.get_by_label("Text to copy").input_value()
    assert link == app.page.url and app.read("sessionStorage['lpdg-token']") not in link
    other = visit(link.removeprefix(f"{app.url}/")).settle("store.frame.step")
    assert (other.read(LOOK), other.read(FRAME)) == (app.read(LOOK), app.read(FRAME))
    assert other.read(CAMERA) == pytest.approx(app.read(CAMERA), rel=1e-5)
    app.click("Copy as command")
    result = lpdg(*shlex.split(app.page.get_by_label("Text to copy").input_value())[1:])
    step, bound, *_ = app.read(LOOK)
    # The command stops at the step on show, where the check takes its allowance for rounding off the bound.
    assert len(result["trace"]) == step + 1 and 0 <= bound - result["trace"][step][1] < 1e-8
    app.page.get_by_label("Timeline").fill(str(step - 1))
    assert app.settle(f"store.frame.step === {step - 1}").read("store.frame.bound") == result["trace"][step - 1][1]


def test_a_bad_parameter_falls_back_with_a_notice(visit):
    app = visit("?example=triangle&batch=*a*<b>&step=2").settle("store.frame.step === 2")
    expect(app.page.get_by_role("alert")).to_contain_text("*a*<b>")
    assert app.read("store.scene.title") == "Frustrated triangle"


def test_a_reload_keeps_an_uploaded_run(app, tmp_path):
    (model := tmp_path / "three.uai").write_text("MARKOV 3 2 2 2 3 2 0 1 2 1 2 2 0 2" + " 4 1 3 3 1" * 3)
    app.pick("Your UAI model")
    app.upload("Model", model)
    before = app.settle("store.scene.title === 'three.uai'").next_round().read(FRAME)
    app.page.reload()
    assert app.settle().read(FRAME) == before
    assert app.finish().read("store.frame.status") == "optimal"


def test_a_saved_run_is_downloaded_uploaded_and_continued(app, visit, tmp_path):
    steer(app)
    saved, frame = download(app, "run.lpdg", tmp_path), app.read(FRAME)
    other = visit().settle()
    other.pick("Your saved run")
    (cut := tmp_path / "cut.lpdg").write_bytes(saved.read_bytes()[:9999])
    other.upload("Saved run", cut)
    expect(other.page.get_by_role("alert")).to_contain_text("cut short")
    other.upload("Saved run", saved)
    assert other.settle("store.frame.step").read(FRAME) == frame
    other.tab("Pursuit")
    expect(batch := other.page.get_by_role("spinbutton", name="Batch")).to_have_value("170")
    for tab in (app, other):
        tab.page.get_by_label("Timeline").fill("200")
    assert other.settle("store.frame.step === 200").read(FRAME) == app.settle("store.frame.step === 200").read(FRAME)
    expect(batch).to_have_value("100")
    assert other.read("store.state.changes")[0] > 200
    other.enter("Batch", 200)
    other.until("store.state.head === 200")
    assert other.finish().read("store.frame.status") == "optimal"


def test_downloads_are_of_the_step_on_show(app, tmp_path):
    app.next_round().click("Step back")
    step = app.settle("store.frame.phase === 'relax'").read("store.frame.step")
    with np.load(download(app, "gaps.npz", tmp_path)) as gaps:
        assert (gaps["step"], gaps["lower_bound"]) == (step, app.read("store.frame.bound"))
    assert download(app, "figure.pdf", tmp_path).read_bytes().startswith(b"%PDF")
    assert app.read("store.frame.step") == step


@pytest.mark.parametrize("name", ["deconv-text", "motorcycle"])
def test_the_exported_page_plays_from_a_file_with_no_network(name, browser, lpdg, tmp_path):
    result = lpdg("example", name, "--save-figure", page := tmp_path / "run.html")
    assert page.stat().st_size < 4 * 10**6
    app = App(browser, page.as_uri(), None, new_context(browser, offline=True)).settle()
    app.page.get_by_label("Speed").select_option("16")
    app.click("Play")
    app.settle("store.frame.status")
    expect(app.page.locator(".stages .current")).to_have_text("Certified optimal")
    assert app.read("store.frame.best.energy") == pytest.approx(result["energy"])
    expect(app.page.locator(".side .area .line[d^=M]").first).to_be_attached()
    app.page.get_by_label("Timeline").fill("20")
    app.settle("store.frame.step <= 20 && store.frame.step")
    pictures = {app.read("panel.canvas.toDataURL()")}
    app.tab("Layers")
    app.page.get_by_label("Labelling", exact=True).check()
    pictures.add(app.read("panel.canvas.toDataURL()"))
    app.page.mouse.move(*app.screen_point(20.5, 10.5))
    expect(app.page.locator(".main .tooltip")).to_contain_text("Pixel (20, 10)")
    app.page.mouse.wheel(0, -300)
    app.until("store.camera.zoom > 1.5")
    app.context.close()
    assert (len(pictures), app.faults) == (2, [])


def test_a_clicker_drives_presenter_mode(app):
    width = app.page.locator(".main .panel").bounding_box()["width"]
    app.page.keyboard.press("p")
    expect(app.page.get_by_test_id("stSidebar")).to_be_hidden()
    assert app.page.locator(".main .panel").bounding_box()["width"] > max(1.5 * width, 1200)
    for key, rounds in [("PageDown", 0), ("PageDown", 1), ("PageUp", 0)]:
        app.page.keyboard.press(key)
        app.settle(f"store.frame.phase === 'score' && store.frame.rounds === {rounds}")
    app.page.keyboard.press("Escape")
    expect(app.page.get_by_test_id("stSidebar")).to_be_visible()


def test_a_movie_downloads_as_mp4(visit, tmp_path):
    app = visit("?example=triangle&first_sweeps=2").settle().finish()
    with av.open(str(download(app, "figure.mp4", tmp_path))) as movie:
        first, *_, last = (frame.to_ndarray() for frame in movie.decode(video=0))
    assert (first != last).any()


def test_an_infeasible_model_offers_no_labelling(app, tmp_path):
    (model := tmp_path / "none.uai").write_text("MARKOV 2 2 2 2 1 0 2 0 1 2 1 0 4 0 0 1 1")
    app.pick("Your UAI model").upload("Model", model)
    app.settle("store.scene.nodeCount === 2").finish().tab("Share")
    app.choose("Export", "Best labelling (MPE)")
    expect(app.page.locator(".share")).to_contain_text("none to save")
    expect(app.page.get_by_role("button", name="Download")).to_be_hidden()


def test_a_recorded_run_plays_in_a_notebook_that_was_exported_to_html(browser, tmp_path):
    shown = nbformat.v4.new_output("display_data", {"text/html": record(example("triangle"))._repr_html_()})
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("run", outputs=[shown])])
    (path := tmp_path / "notebook.html").write_text(HTMLExporter().from_notebook_node(notebook)[0], encoding="utf-8")
    app = App(browser, path.as_uri(), None, new_context(browser, offline=True))
    viewer = app.page.frame_locator("iframe")
    viewer.get_by_label("Speed").select_option("16")
    viewer.get_by_role("button", name="Play", exact=True).click()
    expect(viewer.locator(".stages .current")).to_have_text("Certified optimal")
    app.context.close()


def test_a_figure_is_shaped_in_the_share_tab_and_a_movie_shows_progress(visit, tmp_path):
    app = visit("?example=triangle&step=20").settle("store.frame.step")
    page = app.page
    app.tab("Share")
    expect(page.get_by_label("Input picture")).to_have_count(0)
    page.get_by_label("Width in inches").fill("99")
    app.click("Download")
    expect(page.get_by_role("alert").filter(has_text="from 2 to 20")).to_be_visible()
    page.get_by_label("Width in inches").fill("3.3")
    page.get_by_label("Bounds chart").uncheck()
    page.get_by_label("Zoomed inset").fill("auto")
    app.choose("Charts along", "Seconds")
    svg = download(app, "figure.svg", tmp_path).read_text(encoding="utf-8")
    assert 'width="237.6pt"' in svg and "Seconds" in svg and "Lower bound" not in svg
    bar = page.get_by_label("Progress of the download")
    page.route("**/_lpdg/progress/*", lambda route: route.fulfill(json=["drawing frames", 0.25]))
    held = []
    page.route("**/_lpdg/download/*", lambda route: held.append(route))
    app.choose("Export", EXPORTS["figure.gif"].title).click("Download")
    expect(page.get_by_text("Drawing frames, 25%")).to_be_visible()
    assert bar.evaluate("bar => bar.value") == 0.25
    with page.expect_download(timeout=120_000):
        held[0].continue_()
    expect(bar).to_be_hidden()
    app.choose("Export", "Trace")
    expect(page.get_by_label("Width in inches")).to_be_hidden()
