import numpy as np
import pytest
from headless import Tab
from oracles import random_grid, random_model

from lpdg_viz import MRF, InputError, Options, Problem, Solver, example, plot, record, solve
from lpdg_viz.figures.layers import LAYERS
from lpdg_viz.figures.payloads import timeline_payload
from lpdg_viz.figures.positions import graph_positions


@pytest.mark.parametrize("plain", [random_grid(0, 5, 6), random_model(0)], ids=["grid", "graph"])
def test_the_notebook_figure_holds_the_shares_and_the_labelling(plain):
    mrf = plain.mrf()
    frame = Solver(mrf).step()
    figure = plot(Problem("<b>bold</b>", mrf), frame)
    shares, labels = (np.ravel(trace.customdata) for trace in figure.data if trace.customdata is not None)
    assert shares == pytest.approx(frame.gaps.per_pixel, rel=1e-3, abs=1e-8) and (labels == frame.labelling).all()
    assert "<b>" not in figure.layout.title.text
    assert figure.layout.annotations[0].text == f"Gap {round(frame.gap, 3):g} against the best labelling"
    assert "Certified optimal" in plot(mrf, solve(mrf)).to_json()


def test_plot_takes_a_run_and_has_all_of_its_layers():
    run = record(example("deconv-text", crop_width=20), Options(first_sweeps=9), against=np.zeros((20, 20)))
    first = run.record.trace.first_stop
    assert f"Step {first};" in plot(run).layout.title.text and "Certified" in plot(run, -1).layout.title.text
    figure = plot(run, first, layers=[key for key in LAYERS if key != "occluded"], against=np.ones((20, 20)))
    assert {"Margin to the next label", "Differs from the best", "Sontag&#x27;s score"} <= {
        each.name for each in figure.data
    }
    assert "Change in the gap" in {each.name for each in plot(run, first, layers="change").data}
    for layer, words in (("occluded", "a stereo problem"), ("change", "a recorded run")):
        with pytest.raises(InputError, match=f"the layer {layer} needs {words}"):
            plot(run.problem, run.result, layers=layer)


@pytest.mark.parametrize("count", [1, 2, 5, 60, 1200])
def test_any_graph_gets_distinct_finite_positions(count):
    chain = [((node, node + 1), np.eye(2)) for node in range(count - 1) if node % 7 != 3]
    points = graph_positions(MRF.from_factors([2] * count, chain))
    assert np.isfinite(points).all() and len(np.unique(points, axis=0)) == count


def test_only_rounds_that_added_clusters_are_ticked():
    tab = Tab("example=triangle").send("end")
    run = tab.page.playback.run
    [step] = run.trace.steps_of("add")
    assert timeline_payload(run)[1]["additions"].tolist() == [step]
    run.trace.rows["clusters"] = 0
    marks = timeline_payload(run)[1]
    assert (marks["rounds"].tolist(), marks["additions"].tolist()) == ([step], [])
