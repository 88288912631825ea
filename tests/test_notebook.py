"""The notebook's viewer and figures, with no browser."""

import base64
import io
import threading
from dataclasses import replace

import numpy as np
import plotly.io
import pytest
from PIL import Image

from lpdg_viz import InputError, InputWarning, Options, Solver, example, open_run, plot, record, register_score
from lpdg_viz.history.packing import unpack
from lpdg_viz.history.record import RunRecord
from lpdg_viz.hosts.notebook import Viewer
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.solver.strategies.scores import SCORES
from lpdg_viz.workspace.explore import Explorer, opening_of


def viewer_of(options):
    return viewer_of_run(example("triangle"), RunRecord(options))


def viewer_of_run(problem, run_record):
    page = Explorer(opening_of(Recipe.holding(problem), problem, run_record))
    page.handle({"do": "arrive", "query": "", "isLink": False}, None)
    return Viewer(page, 400)


def ask(viewer, *requests):
    """Do as the browser does, and return the state that it is then shown."""
    viewer._answer(viewer, {"view": "a", "requests": requests}, [])
    return unpack(viewer._page.blocks["state"])[0]


def broken(candidates):
    raise ZeroDivisionError


@pytest.mark.slow
@pytest.mark.parametrize(
    "use",
    [
        lambda viewer: viewer.frame,
        lambda viewer: viewer.step,
        lambda viewer: setattr(viewer, "step", 0),
        lambda viewer: setattr(viewer, "options", Options(batch=2)),
    ],
    ids=["frame", "step", "set step", "set options"],
)
def test_a_cell_waits_for_the_step_that_the_widgets_thread_is_taking(use):
    is_scoring, may_go_on, order = threading.Event(), threading.Event(), []

    def slow(candidates):
        if not is_scoring.is_set():
            is_scoring.set()
            may_go_on.wait(0.5)  # only a cell that did not wait can end this early
            order.append("score")
        return candidates.lpdg

    def run_to_the_scoring():
        ask(viewer, {"do": "end"})
        while not is_scoring.is_set():
            ask(viewer)

    viewer = viewer_of(Options(score=slow))
    (widget_thread := threading.Thread(target=run_to_the_scoring, daemon=True)).start()
    assert is_scoring.wait(60)
    use(viewer)
    order.append("cell")
    may_go_on.set()
    widget_thread.join()
    assert order == ["score", "cell"]


def test_a_replaced_scores_error_is_neither_shown_nor_raised_again():
    viewer = viewer_of(Options(score=broken))
    for _ in range(2):
        with pytest.raises(InputError, match="'broken' raised ZeroDivisionError"):
            viewer.step = 1000
    viewer.options = replace(viewer.options, score="lpdg")
    assert ask(viewer)["notice"] == ""
    viewer.step = 1000
    assert viewer.frame.status == "optimal"


def test_an_old_error_is_not_raised_by_going_back_or_after_the_score_is_registered_anew(request):
    request.addfinalizer(lambda: SCORES.pop("mine"))
    register_score("mine", broken)
    viewer = viewer_of(Options(score="mine"))
    with pytest.raises(InputError, match="'mine' raised"):
        viewer.step = 1000
    viewer.step = 0
    register_score("mine", lambda candidates: candidates.lpdg)
    viewer.step = 1000
    assert viewer.frame.status == "optimal"


def test_a_step_of_a_saved_run_that_is_not_retraced_has_its_stored_frame(tmp_path, monkeypatch):
    (recorded := record(example("triangle"))).save(path := tmp_path / "run.lpdg")
    exact = recorded.frame(4)
    monkeypatch.setattr("lpdg_viz.history.trace.Trace.agrees_with", lambda *_: False)
    opened = open_run(path)
    viewer = viewer_of_run(opened.problem, opened.record)
    viewer.step = 4
    with pytest.warns(InputWarning):
        frame = viewer.frame
    assert (frame.step, frame.lower_bound) == (4, exact.lower_bound)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "layers"), [("triangle", None), ("potts-grid", "share,edge"), ("deconv-rings", "residual,share,errors")]
)
def test_a_plot_holds_a_picture_for_an_export_to_show(name, layers, monkeypatch, recwarn):
    monkeypatch.setattr(plotly.io.renderers, "default", "plotly_mimetype")
    problem = example(name)
    problem = replace(problem, title="$x_{ <b> 日本$")
    figure = plot(problem, Solver(problem.mrf).step(), layers)
    formats = figure._repr_mimebundle_()
    assert list(formats) == ["application/vnd.plotly.v1+json", "text/html"]
    assert "<b>" not in formats["text/html"] and not recwarn.list
    png = base64.b64decode(formats["text/html"].split("base64,")[1].removesuffix('">'))
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
    assert (np.ptp(pixels[:, : pixels.shape[1] // 3], axis=2) > 60).sum() > 200


def test_a_lack_of_memory_during_a_change_of_options_costs_no_step(monkeypatch):
    def fail(*_):
        raise MemoryError

    viewer = viewer_of(Options())
    viewer.step = 1000
    last = viewer.step
    viewer._page.playback.scrub_to(1)
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr("lpdg_viz.history.run.Run._cursor_at", fail)
        viewer.options = Options(batch=7)
    assert viewer._page.playback.head == last
    viewer.step = last
    assert (viewer.frame.status, viewer.options) == ("optimal", Options())
