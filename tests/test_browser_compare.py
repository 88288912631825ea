"""The Compare page, in a real browser."""

import re

import pytest
from driving import running
from playwright.sync_api import expect


@pytest.fixture
def tab(visit):
    app = visit("compare")
    app.page.get_by_text("press Start").wait_for(timeout=90_000)
    return app


def until(tab, condition):
    scoped = f"() => {{ const {{page}} = document.querySelector('.compare'); return {condition}; }}"
    return tab.page.wait_for_function(scoped, timeout=90_000).json_value()


def test_all_five_race_with_linked_zoom_and_one_timeline_and_can_be_cancelled(tab):
    tab.enter("Seconds each", 300)
    tab.enter("Batch", 5)
    tab.click("Start")
    until(tab, "page.state.head > 60")
    expect(tab.page.locator(".lanes section:visible")).to_have_count(5)
    expect(tab.page.locator(".plots .area .line[d^=M]")).to_have_count(15)
    tab.page.locator(".lanes .overlay").nth(3).hover()
    tab.page.mouse.wheel(0, -300)
    until(tab, "page.state.isRunning && page.lanes.every(({store}) => store.camera.zoom > 1.5)")
    tab.click("Fit")
    until(tab, "page.camera.zoom === 1")
    tab.click("Cancel")
    head = until(tab, "!page.state.isRunning && page.state.head")
    expect(tab.page.get_by_text("Cancelled")).to_be_visible()
    assert until(tab, "page.state.lanes.every((lane) => lane.search_seconds > 0 && lane.message_passing_seconds > 0)")
    tab.page.get_by_label("Timeline").fill("0")
    until(tab, "page.lanes.every(({store}) => store.frame.bound === page.state.arrays['curve.0'][2])")
    assert until(tab, "page.state.head") == head
    expect(tab.page.locator(".times")).to_contain_text("Level so far")
    tab.page.set_viewport_size({"width": 1024, "height": 768})
    assert tab.page.locator(".times").evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_two_sets_of_options_race_to_the_end(tab):
    tab.pick("Frustrated")
    tab.page.get_by_text("Two sets of options").click()
    expect(tab.field("Score")).to_have_count(2)
    tab.click("Start")
    lanes = until(tab, "page.state.done === 1 && page.state.lanes")
    gaps = tab.page.locator(".times td:nth-child(3)")
    for step in ("0", str(until(tab, "page.state.head"))):
        tab.page.get_by_label("Timeline").fill(step)
        until(tab, f"page.state.position === {step}")
        totals = [f"Local gaps sum to {gap}" for gap in gaps.all_inner_texts()]
        expect(tab.page.locator(".lanes .totals:visible")).to_have_text(totals)
    assert [(lane["name"], lane["status"]) for lane in lanes] == [("A: hybrid", "optimal"), ("B: sontag", "optimal")]


def test_a_point_of_the_quality_plot_leads_to_its_place(tab):
    tab.page.get_by_text("Is the score any good?").click()
    tab.enter("Candidates to try", 12)
    tab.click("Start")
    until(tab, "!page.state.isRunning && page.state.samples?.length === 12")
    points = tab.page.locator(".quality .plot").first.locator(".dots")
    expect(points).to_have_attribute("d", re.compile("^(M[^M]+){12}$"))
    expect(tab.page.locator(".quality")).to_contain_text("rank correlation")
    place = points.evaluate(
        "(dots) => DOMPoint.fromPoint(dots.getPointAtLength(0)).matrixTransform(dots.getScreenCTM())"
    )
    tab.page.mouse.move(place["x"], place["y"])
    expect(tab.page.locator(".quality .plot .tooltip").first).to_contain_text("gain")
    tab.page.mouse.click(place["x"], place["y"])
    until(tab, "page.camera.zoom > 2")


def test_a_sweep_shows_progress_and_can_be_cancelled(tab):
    tab.page.get_by_text("Sweep a parameter").click()
    tab.enter("Seeds", 50)
    tab.enter("Seconds each", 0.1)
    tab.click("Start")
    until(tab, "page.state.runs?.length >= 2")
    expect(tab.page.get_by_text("of 200 runs.")).to_be_visible()
    tab.click("Cancel")
    assert until(tab, "!page.state.isRunning && page.state.runs.length") < 200
    expect(tab.page.locator(".sweep .area .dots[d^=M]").first).to_be_visible()
    expect(tab.page.locator(".sweep .legend").first).to_contain_text("Mean")
    expect(tab.page.locator(".sentence")).to_contain_text("Cancelled after")


def test_the_explorers_run_outlasts_a_visit_to_another_page(app):
    app.enter("Noise", 0.15)
    app.until("store.form.undo")
    bound = app.settle().step().read("store.frame.bound")
    app.page.get_by_role("link", name="Compare").click()
    app.page.get_by_text("press Start").wait_for()
    app.page.get_by_role("link", name="Explore").click()
    expect(app.page.get_by_role("spinbutton", name="Noise", exact=True)).to_have_value("0.15")
    assert app.settle().read("[store.frame.step, store.frame.bound]") == [1, bound]


def test_twelve_scores_leave_the_table_and_the_plots_readable(visit, tmp_path):
    (plugin := tmp_path / "scores.py").write_text(
        "from lpdg_viz import register_score\n"
        "for name in [*'abcdef', 'a-score-with-a-very-long-name-that-no-cell-could-hold']:\n"
        "    register_score(name, lambda them: them.lpdg)\n"
    )
    with running(extra=["--plugin", plugin]) as server:
        tab = visit("compare", url=server.url)
        tab.page.get_by_text("press Start").wait_for(timeout=90_000)
        tab.pick("Frustrated").click("Start")
        assert len(set(until(tab, "page.state.done === 1 && page.state.colours")[:12])) == 12
        expect(tab.page.locator(".times tr")).to_have_count(13)
        for width in (1366, 1024, 400):
            tab.page.set_viewport_size({"width": width, "height": 768})
            box = tab.page.locator(".times")
            assert box.evaluate("(box) => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight")
            assert box.locator("table").evaluate("(table) => parseFloat(getComputedStyle(table).fontSize)") >= 10
            assert tab.page.locator(".lanes .panel").last.bounding_box()["height"] >= 60
        tab.page.set_viewport_size({"width": 1366, "height": 768})
        tab.page.get_by_text("Is the score any good?").click()
        tab.click("Start")
        expect(tab.page.locator(".quality .plot")).to_have_count(9)
        assert tab.page.locator(".quality .plot").last.bounding_box()["height"] >= 120
