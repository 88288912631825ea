"""`explore`, in a real JupyterLab and from a script."""

import subprocess
import sys

from driving import PATIENCE, ROOT, running
from jupyterlab_driving import notebook, run_cell
from playwright.sync_api import expect

CELLS = [
    "from lpdg_viz import *\nimport dataclasses\n"
    "one = explore(example('deconv-rings', crop_width=24, crop_height=20), Options(batch=30), height=420)\none",
    "two = explore(example('triangle').mrf, height=360)\ntwo",
    "print(one.frame.status, one.frame.step == one.step, one.selection, one.options.batch, two.step)",
    "two.options = dataclasses.replace(two.options, batch=3)\ntwo.step = 2",
]


def test_two_widgets_in_jupyterlab(browser, tmp_path):
    with notebook(browser, tmp_path, CELLS) as tab:
        one, two = (run_cell(tab, index).locator(".explorer") for index in (0, 1))
        for viewer in (one, two):
            expect(viewer).to_have_attribute("data-exact", "true", timeout=1000 * PATIENCE)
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
        expect(one.locator(".inspector .costs .bars")).to_have_count(2)
        expect(run_cell(tab, 2)).to_contain_text("optimal True (252,) 77 0")
        run_cell(tab, 3)
        expect(two).to_have_attribute("data-step", "2")
        two.get_by_role("tab", name="Options").click()
        expect(two.get_by_label("Batch", exact=True)).to_have_value("3")
        # The viewer's keys are not the notebook's, where B would insert a cell.
        two.locator(".caption b").first.click()
        tab.page.keyboard.press("b")
        expect(two.locator(".totals")).to_contain_text("own decoding")
        expect(tab.page.locator(".jp-CodeCell")).to_have_count(len(CELLS))
        assert tab.faults == []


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
