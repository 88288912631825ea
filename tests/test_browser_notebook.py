"""`explore`, in a real JupyterLab and from a script."""

import io
import os
import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from driving import PATIENCE, ROOT, new_context, running
from jupyterlab_driving import add_cell, command, finish, notebook, start_over
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from PIL import Image
from playwright.sync_api import expect

IMPORTS = "from lpdg_viz import *\nimport dataclasses"
RINGS = "one = explore(example('deconv-rings', crop_width=24, crop_height=20), Options(batch=30), height=420)\none"
TRIANGLE = "two = explore(example('triangle').mrf, height=360)\ntwo"
RECORDED = "record(example('triangle'))"


@pytest.fixture(scope="module")
def jupyterlab(browser, tmp_path_factory):
    with notebook(browser, tmp_path_factory.mktemp("notebook"), [IMPORTS]) as tab:
        yield tab


@pytest.fixture
def tab(jupyterlab):
    """The one JupyterLab, with a notebook in which only the library has been imported."""
    start_over(jupyterlab, IMPORTS)
    jupyterlab.faults.clear()
    yield jupyterlab
    assert jupyterlab.faults == []


def live_viewer(tab, source):
    viewer = add_cell(tab, source).locator(".explorer")
    expect(viewer).to_have_attribute("data-exact", "true", timeout=1000 * PATIENCE)
    return viewer


def either_viewer(tab, source):
    if source != RECORDED:
        return live_viewer(tab, source)
    viewer = add_cell(tab, source).frame_locator("iframe").locator(".explorer")
    expect(viewer).to_have_attribute("data-step", "0")
    return viewer


def test_two_widgets_in_jupyterlab(tab):
    one, two = live_viewer(tab, RINGS), live_viewer(tab, TRIANGLE)
    one.get_by_role("tab", name="Options").click()
    one.get_by_label("Batch", exact=True).fill("77")
    one.get_by_label("Batch", exact=True).press("Enter")
    one.get_by_label("Speed").select_option("16")
    one.get_by_role("button", name="Play").click()
    expect(one.locator(".stages .current")).to_have_text("Certified optimal", timeout=1000 * PATIENCE)
    one.get_by_label("View", exact=True).select_option("Gaps")  # the divider lies over the middle
    scale = one.evaluate("(root) => root.panel.scale")
    box = one.locator(".main .overlay").bounding_box()
    tab.page.mouse.click(box["x"] + (box["width"] + scale) / 2, box["y"] + (box["height"] + scale) / 2)
    expect(one.locator(".inspector h4").first).to_contain_text("Pixel (12, 10)")
    expect(one.locator(".inspector .tables td")).to_have_count(4)
    report = "print(one.frame.status, one.frame.step == one.step, one.selection, one.options.batch, two.step)"
    expect(add_cell(tab, report)).to_contain_text("optimal True (252,) 77 0")
    add_cell(tab, "two.options = dataclasses.replace(two.options, batch=3)\ntwo.step = 2")
    expect(two).to_have_attribute("data-step", "2")
    two.get_by_role("tab", name="Options").click()
    expect(two.get_by_label("Batch", exact=True)).to_have_value("3")
    # The viewer's keys are not the notebook's, where B would insert a cell.
    two.locator(".caption b").first.click()
    tab.page.keyboard.press("b")
    expect(two.locator(".totals")).to_contain_text("own decoding")
    expect(tab.page.locator(".jp-CodeCell")).to_have_count(5)


@pytest.mark.parametrize("place", ["on show", "behind another tab"])
def test_the_viewer_follows_each_change_of_theme(tab, place):
    viewer = live_viewer(tab, RINGS)
    for theme, text in (("Dark", "rgb(240, 242, 245)"), ("Light", "rgb(29, 35, 44)")):
        if place != "on show":
            command(tab, "launcher:create")
            expect(viewer).to_be_hidden()
        command(tab, "apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(tab.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
        expect(tab.page.locator("#jupyterlab-splash")).to_have_count(0)
        tab.page.get_by_role("tab", name="a.ipynb").click()
        expect(viewer).to_have_css("color", text)


def test_jupyterlab_shows_a_plot_and_not_its_still_picture(tab):
    output = add_cell(tab, "problem = example('triangle')\nplot(problem, solve(problem))")
    expect(output.locator(".main-svg").first).to_be_visible()
    expect(output.get_by_alt_text("Frustrated triangle")).to_have_count(0)


@pytest.mark.parametrize("source", [TRIANGLE, RECORDED], ids=["live", "recorded"])
def test_the_notebooks_commands_work_while_the_viewer_has_the_focus(tab, source):
    viewer, cells, keyboard = either_viewer(tab, source), tab.page.locator(".jp-CodeCell"), tab.page.keyboard
    viewer.locator(".caption b").first.click()
    for key in ("x", "ArrowRight", "a"):  # in the notebook, X cuts a cell and A adds one
        keyboard.press(key)
    expect(viewer).to_have_attribute("data-step", "1")
    expect(cells).to_have_count(2)
    with tab.page.expect_request(lambda request: request.method == "PUT" and "contents/a.ipynb" in request.url):
        keyboard.press("Control+s")
    viewer.locator(".caption b").first.click()
    keyboard.press("Shift+Enter")  # runs the cell again, and adds one after it
    expect(cells).to_have_count(3)
    expect(viewer).to_have_attribute("data-step", "0")
    viewer.locator(".caption b").first.click()
    keyboard.press("Escape")
    keyboard.press("a")
    expect(cells).to_have_count(4)


@pytest.mark.parametrize("source", [TRIANGLE, RECORDED], ids=["live", "recorded"])
def test_present_covers_the_whole_window(tab, source):
    viewer = either_viewer(tab, source)
    before = viewer.bounding_box()
    viewer.get_by_role("button", name="Present").click()
    tab.page.wait_for_function(
        """() => [[5, 5], [innerWidth - 5, innerHeight - 5]].every((corner) =>
             document.elementFromPoint(...corner).matches(".lpdg-presenting, iframe"))"""
    )
    expect(viewer.locator(".sentence")).to_be_in_viewport(ratio=1)
    viewer.get_by_role("button", name="Exit").click()
    expect(viewer).to_have_css("height", f"{before['height']:g}px")


def test_a_saved_notebook_has_a_picture_of_the_step_that_a_live_viewer_shows(tab):
    live_viewer(tab, TRIANGLE)
    add_cell(tab, "two.step = 2")
    still = tab.page.get_by_alt_text("Model at step 2")
    expect(still).to_be_attached()
    expect(still).to_be_hidden()
    saved = tab.page.evaluate("JSON.stringify(jupyterapp.shell.currentWidget.content.model.toJSON())")
    assert 'alt="Model at step 2"' in HTMLExporter().from_notebook_node(nbformat.reads(saved, 4))[0]


KERNEL_ENDINGS = {
    "restart": "session.restartKernel()",
    "shutdown": "session.shutdown()",
    "crash": "session.session.kernel.requestExecute({code: 'import os; os._exit(1)'}).done.catch(() => {})",
}


@pytest.mark.parametrize("ending", KERNEL_ENDINGS)
def test_the_viewer_says_when_its_kernel_is_gone(tab, ending):
    viewer = live_viewer(tab, RINGS)
    viewer.get_by_label("Speed").select_option("0.25")
    viewer.get_by_role("button", name="Play").click()
    expect(viewer).to_have_attribute("data-mode", "play")
    finish(tab, KERNEL_ENDINGS[ending])
    try:
        expect(tab.page.locator(".lpdg-kernel")).to_contain_text("no longer works. Run its cell again")
        expect(viewer).to_have_attribute("data-mode", "paused")
    finally:
        if ending == "crash":
            tab.page.locator(".jp-Dialog").get_by_role("button").last.click()
        finish(tab, "session.changeKernel({name: 'python3'})")
        finish(tab, "session.session.kernel.info")
        tab.faults.clear()  # JupyterLab reports the messages that were cut off


def test_the_tutorial_exported_to_html_shows_its_heatmaps_offline(browser, tmp_path):
    tutorial = nbformat.read(ROOT / "docs" / "tutorial.ipynb", 4)
    NotebookClient(tutorial, resources={"metadata": {"path": tmp_path}}).execute(
        env=os.environ | {"PYTHONPATH": str(ROOT)}
    )
    (path := tmp_path / "tutorial.html").write_text(HTMLExporter().from_notebook_node(tutorial)[0], encoding="utf-8")
    with new_context(browser, offline=True) as context:
        (page := context.new_page()).goto(path.as_uri())
        pictures = page.locator(".jp-OutputArea img").all()
        assert len(pictures) == 4  # two viewers and two plots
        for picture in pictures[:2]:  # those of the viewers
            pixels = np.asarray(Image.open(io.BytesIO(picture.screenshot())).convert("RGB"))
            gap_panel = pixels[: len(pixels) // 2, : pixels.shape[1] // 3]
            assert (np.ptp(gap_panel, axis=2) > 60).sum() > 200  # the photograph under the heatmap is grey


def test_a_script_serves_the_app_on_its_problem(visit, tmp_path):
    (script := tmp_path / "mine.py").write_text(
        "import sys\nfrom lpdg_viz import *\n"
        "problem = Problem('Mine', example('triangle').mrf)\n"
        "explore(problem, Options(batch=9), port=int(sys.argv[1]), open_browser=False)\n"
    )
    with running([sys.executable, script], cwd=tmp_path, env={"PYTHONPATH": str(ROOT)}) as server:
        app = visit(url=server.url).open("Layered").open("Mine").finish()
        assert app.read("[store.frame.best.energy, store.form.pursuit[1].value]") == [5, 9]


def test_the_app_opens_on_a_model_or_a_saved_run(visit, lpdg, refusal, tmp_path):
    (model := tmp_path / "m.uai").write_text("MARKOV 2 2 2 1 2 0 1 4 4 1 1 2")
    (evidence := tmp_path / "e.evid").write_text("1 0 1")
    lpdg("solve", model, "--evidence", evidence, "--save-run", saved := tmp_path / "a.lpdg")
    for extra in ([model, "--evidence", evidence], [saved]):
        with running(extra=extra) as server:
            app = visit(url=server.url).settle().finish()
            assert app.read("[store.scene.title, ...store.frame.arrays['best.labels']]") == ["m.uai", 1, 1]
            app.page.goto("about:blank")
    assert "No such file" in refusal("app", tmp_path / "missing.uai")
    assert "goes with a UAI model" in refusal("app", saved, "--evidence", evidence)


def test_importing_the_library_imports_no_host():
    code = "import sys, lpdg_viz; sys.exit(bool({'streamlit', 'anywidget', 'IPython'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_the_readmes_example_has_a_working_slider(tab):
    codes = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    shared = codes[0].rstrip().rpartition("\n")[0]
    assert len(codes[1].strip().splitlines()) <= 3  # in place of the last line
    viewer = live_viewer(tab, f"{shared}\n{codes[1]}")
    viewer.get_by_label("Slider: Smoothness").fill("0")
    expect(viewer).to_have_attribute("data-status", "optimal", timeout=1000 * PATIENCE)
    energy = viewer.evaluate("(root) => root.store.frame.best.energy")
    expect(add_cell(tab, f"bool(np.isclose(costs.min(axis=2).sum(), {energy}))")).to_contain_text("True")
